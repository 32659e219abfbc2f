"""The user's changes to a schema. Nothing is deleted: a dropped field is hidden, and can be kept again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from roadrunner.errors import RoadrunnerError
from roadrunner.schema.consistency import name_fault
from roadrunner.schema.model import Field, Ref, Schema, Table, numbered

# Names offered when one is not known.
SUGGESTIONS = 12


def find(schema: Schema, name: str) -> Ref:
    """A column of the main table, a field of any table if the name is unique, or `table.field`."""
    main = schema.table()
    columns = dict(zip(schema.headers(main), main.columns, strict=True))
    if name in columns:
        return columns[name]
    every = [Ref(table.name, field.name) for table in schema.tables for field in table.fields]
    found = [ref for ref in every if name in (ref.field, ".".join(ref))]
    for near in (main.name,), [table.name for table in schema.lineage(main)]:
        found = [ref for ref in found if ref.table in near] or found
    if len(found) > 1:
        raise RoadrunnerError(f"several tables have a field {name!r}; say {' or '.join(map('.'.join, found))}")
    if not found:
        from difflib import get_close_matches

        offer = get_close_matches(name, [*columns, *(ref.field for ref in every)]) or list(columns)[:SUGGESTIONS]
        raise RoadrunnerError(
            f"the wrapper has no field {name!r}; try {', '.join(dict.fromkeys(offer))}, or see `roadrunner show --all`"
        )
    return found[0]


def edited(
    schema: Schema,
    rename: Mapping[str, str],
    keep: Sequence[str] | None,
    drop: Sequence[str],
    main: str | None,
) -> Schema:
    """`keep`, `drop` and `main` may use the old names or the new."""
    old_name = {new: old for old, new in rename.items()}
    if main is not None:
        schema = with_main(schema, main if any(t.name == main for t in schema.tables) else old_name.get(main, main))
    renames = {find(schema, old): new for old, new in rename.items()}
    dropped = {find(schema, old_name.get(name, name)) for name in drop}
    if keep is not None:
        schema = keeping(schema, [find(schema, old_name.get(name, name)) for name in keep])
    schema = _dropping(schema, dropped)
    if not schema.table().columns:
        raise RoadrunnerError("that would leave the main table with no columns; keep at least one field")
    return renamed(schema, renames)


def _changing(schema: Schema, refs: Iterable[Ref], **changes: bool) -> Schema:
    refs = set(refs)

    def change(table: Table, field: Field) -> Field:
        return replace(field, **changes) if (table.name, field.name) in refs else field  # type: ignore[arg-type]

    tables = [replace(table, fields=tuple(change(table, field) for field in table.fields)) for table in schema.tables]
    return replace(schema, tables=tuple(tables))


def _way_to(schema: Schema, table: str) -> list[Ref]:
    """The list fields that lead from the page down to a table."""
    return [Ref(each.parent, each.name) for each in schema.lineage(schema.table(table)) if each.parent]


def with_main(schema: Schema, name: str) -> Schema:
    table = schema.table(name)
    if not table.columns:
        own = [field for field in table.fields if field.shown] or table.fields
        schema = schema.with_table(table := replace(table, columns=tuple(Ref(name, field.name) for field in own)))
    way = [ref for each in {name, *(column.table for column in table.columns)} for ref in _way_to(schema, each)]
    return replace(_changing(schema, [*way, *table.columns], shown=True), main=name)


def keeping(schema: Schema, refs: Sequence[Ref]) -> Schema:
    """Just these fields, in this order, as the main table's columns. A list that is kept keeps its own fields."""
    refs = list(dict.fromkeys(refs))
    lists = [schema.table(ref.field) for ref in refs if schema.field(ref).is_list]
    whole = {table.name for each in lists for table in schema.shown_tables(each)}
    way = {ref for table in (schema.main, *(ref.table for ref in refs)) for ref in _way_to(schema, table)}
    on_way = {schema.tables[0].name, *(ref.field for ref in way)} - whole
    # Tables off the way are hidden with their list, so their own columns can stay for `--table`.
    others = {Ref(table.name, field.name) for table in schema.tables if table.name in on_way for field in table.fields}
    schema = _hiding(schema, others - way - set(refs))
    schema = _changing(_changing(schema, way, shown=True), refs, shown=True, chosen=True)
    return schema.with_table(replace(schema.table(), columns=tuple(refs)))


def _hiding(schema: Schema, refs: set[Ref]) -> Schema:
    tables = [replace(table, columns=tuple(ref for ref in table.columns if ref not in refs)) for table in schema.tables]
    return _changing(replace(schema, tables=tuple(tables)), refs, shown=False, chosen=False)


def _dropping(schema: Schema, refs: set[Ref]) -> Schema:
    if needed := refs.intersection(_way_to(schema, schema.main)):
        raise RoadrunnerError(f"{min(needed).field} holds the main table's rows; choose another with --main first")
    lists = [schema.table(ref.field) for ref in refs if schema.field(ref).is_list]
    gone = {table.name for each in lists for table in schema.shown_tables(each)}
    schema = _hiding(schema, refs)
    # A list's cell then holds its remaining fields, not all its text.
    thinned = [
        schema.table(ref.table) for ref in refs if ref.table not in {t.name for t in schema.lineage(schema.table())}
    ]
    rest = [Ref(table.name, field.name) for table in thinned for field in table.fields if field.shown]
    main = schema.table()
    schema = schema.with_table(replace(main, columns=tuple(ref for ref in main.columns if ref.table not in gone)))
    return _changing(schema, rest, chosen=True)


def renamed(schema: Schema, renames: Mapping[Ref, str]) -> Schema:
    """All at once, so names can swap. A hidden field gives way to a new name; a shown one is an error."""
    names = {Ref(table.name, field.name): field.name for table in schema.tables for field in table.fields} | {**renames}
    in_main = {*schema.table().columns, *(Ref(schema.main, field.name) for field in schema.table().fields)}
    lists = {ref for ref in names if schema.field(ref).is_list}
    for ref, name in renames.items():
        if fault := name_fault(name):
            raise RoadrunnerError(f"{name!r} cannot be a name: {fault}")
        if ref in lists and name == schema.tables[0].name:
            raise RoadrunnerError(f"{name!r} is the name of the page's own table; choose another")
        for other in [other for other, taken in names.items() if taken == name and other != ref]:
            if other.table == ref.table or {ref, other} <= in_main or {ref, other} <= lists:
                if other in renames or (
                    schema.field(other).shown and other.table in {t.name for t in schema.shown_tables()}
                ):
                    raise RoadrunnerError(f"the name {name!r} is taken; rename or drop that field too")
                names[other] = numbered(name, set(names.values()))
    schema = _changing(schema, renames, chosen=True)
    table_names = {table.name: table.name for table in schema.tables} | {ref.field: names[ref] for ref in lists}
    tables = [
        replace(
            table,
            name=table_names[table.name],
            parent=table.parent and table_names[table.parent],
            fields=tuple(replace(field, name=names[Ref(table.name, field.name)]) for field in table.fields),
            columns=tuple(Ref(table_names[ref.table], names[ref]) for ref in table.columns),
        )
        for table in schema.tables
    ]
    return Schema(tuple(tables), table_names[schema.main])
