"""The user's changes to a schema. Nothing is deleted: a dropped field is hidden, and can be kept again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from roadrunner.errors import RoadrunnerError
from roadrunner.schema import mends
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
    if not found and name.removesuffix("_currency") in columns:
        raise RoadrunnerError(
            f"{name} comes only with --typed, beside a price; `edit --type NAME=decimal` leaves it out"
        )
    if not found:
        from difflib import get_close_matches

        offer = get_close_matches(name, [*columns, *(ref.field for ref in every)]) or list(columns)[:SUGGESTIONS]
        raise RoadrunnerError(
            f"the wrapper has no field {name!r}; try {', '.join(dict.fromkeys(offer))}, or see `roadrunner show --all`"
        )
    return found[0]


class Edits(NamedTuple):
    """What `Wrapper.edit` is asked for. Each may use a field's old name or its new one."""

    rename: Mapping[str, str]
    keep: Sequence[str] | None
    drop: Sequence[str]
    main: str | None
    merge: Sequence[Sequence[str]]
    first: Sequence[str]
    types: Mapping[str, str]
    require: Sequence[str]
    optional: Sequence[str]
    locale: str | None
    set: Mapping[str, str]
    add: Mapping[str, str]
    match: Mapping[str, str]


def edited(schema: Schema, edits: Edits) -> Schema:
    old_name, main = {new: old for old, new in edits.rename.items()}, edits.main
    if main is not None:
        schema = with_main(schema, main if any(t.name == main for t in schema.tables) else old_name.get(main, main))
    for name, text in edits.set.items():
        schema = mends.with_constant(schema, old_name.get(name, name), text)
    for name, selector in edits.add.items():
        schema = mends.with_selector(schema, old_name.get(name, name), selector)
    before = schema

    def refs(names: Iterable[str]) -> list[Ref]:
        return [find(before, old_name.get(name, name)) for name in names]

    for names in edits.merge:
        schema = _merged(schema, list(dict.fromkeys(refs(names))))
    for ref, pattern in zip(refs(edits.match), edits.match.values(), strict=True):
        schema = mends.with_pattern(schema, ref, pattern)
    schema = _typing(schema, dict(zip(refs(edits.types), edits.types.values(), strict=True)), edits.locale)
    if edits.keep is not None:
        schema = keeping(schema, refs(edits.keep))
    schema = _dropping(schema, set(refs(edits.drop)))
    if not schema.table().columns:
        raise RoadrunnerError("that would leave the main table with no columns; keep at least one field")
    _refuse_way_to_rows(schema, refs(edits.first))
    schema = _requiring(_changing(schema, refs(edits.first), first=True), refs(edits.require), refs(edits.optional))
    return renamed(schema, {find(before, old): new for old, new in edits.rename.items()})


def _typing(schema: Schema, types: Mapping[Ref, str], locale: str | None) -> Schema:
    if locale is not None and not types:
        raise RoadrunnerError("in an edit, --locale goes with --type; set a type, or give the locale to `extract`")
    for ref, wanted in types.items():
        from roadrunner.schema.column_types import reading_for

        reading = reading_for(schema.field(ref), wanted, locale, schema.tables[0].language)
        schema = _changing(schema, [ref], reading=reading, bare=wanted == "decimal")
    return schema


def _requiring(schema: Schema, required: Sequence[Ref], optional: Sequence[Ref]) -> Schema:
    if hidden := [ref for ref in required if not _is_written(schema, ref)]:
        raise RoadrunnerError(f"{hidden[0].field} is hidden, so it cannot be required; --keep it too")
    if both := set(required).intersection(optional):
        raise RoadrunnerError(f"{min(both).field} cannot be both required and optional; leave one out")
    schema = _changing(schema, required, required=True, optional=False)
    return _changing(schema, optional, required=False, optional=True)


def _refuse_way_to_rows(schema: Schema, refs: Iterable[Ref]) -> None:
    if needed := set(refs).intersection(_way_to(schema, schema.main)):
        raise RoadrunnerError(f"{min(needed).field} holds the main table's rows; choose another with --main first")


def _is_written(schema: Schema, ref: Ref) -> bool:
    return schema.field(ref).shown and any(table.name == ref.table for table in schema.shown_tables())


def _merged(schema: Schema, refs: Sequence[Ref]) -> Schema:
    """The first field also reads what the others do, where it has no value itself. The others are hidden."""
    fields = [schema.field(ref) for ref in refs]
    if len(refs) < 2:
        raise RoadrunnerError("a merge takes two fields or more; name them as A,B")
    names = " and ".join(field.name for field in fields)
    if len({ref.table for ref in refs}) > 1 or any(field.is_list for field in fields):
        raise RoadrunnerError(f"{names} are not plain fields of one table, so they cannot be merged; see `show --all`")
    schema = _changing(schema, refs[:1], shown=True, chosen=True, **_in_common(fields))
    tables = [
        replace(table, columns=tuple(dict.fromkeys(refs[0] if ref in refs else ref for ref in table.columns)))
        for table in schema.tables
    ]
    return _changing(replace(schema, tables=tuple(tables)), refs[1:], shown=False, chosen=False, core=False)


def _in_common(fields: Sequence[Field]) -> dict[str, Any]:
    """The attributes of a field that reads what all of these do."""
    sources, cuts = zip(*dict.fromkeys(part for field in fields for part in field.parts), strict=True)
    readings = {field.reading for field in fields}
    examples = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*(field.examples for field in fields)))))
    return {
        "sources": sources,
        "cut": cuts[0],
        "cuts": cuts if len(set(cuts)) > 1 else (),
        "core": any(field.core for field in fields),
        "required": any(field.required for field in fields),
        # The sample does not tell how often they stood together, so the share may be higher.
        "filled": max(field.filled for field in fields),
        "examples": tuple(examples)[: max(len(field.examples) for field in fields)],
        "reading": readings.pop() if len(readings) == 1 else None,
    }


def _changing(schema: Schema, refs: Iterable[Ref], **changes: Any) -> Schema:
    refs = set(refs)

    def change(table: Table, field: Field) -> Field:
        return replace(field, **changes) if (table.name, field.name) in refs else field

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
    _refuse_way_to_rows(schema, refs)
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
    """All at once, so names can swap."""
    names = _new_names(schema, renames)
    schema = _changing(schema, renames, chosen=True)
    table_names = {table.name: names.get(Ref(table.parent or "", table.name), table.name) for table in schema.tables}

    def field_renamed(table: Table, field: Field) -> Field:
        same_as = names.get(Ref(table.name, field.same_as), "")
        return replace(field, name=names[Ref(table.name, field.name)], same_as=same_as)

    tables = [
        replace(
            table,
            name=table_names[table.name],
            parent=table.parent and table_names[table.parent],
            fields=tuple(field_renamed(table, field) for field in table.fields),
            columns=tuple(Ref(table_names[ref.table], names[ref]) for ref in table.columns),
        )
        for table in schema.tables
    ]
    return Schema(tuple(tables), table_names[schema.main])


def _new_names(schema: Schema, renames: Mapping[Ref, str]) -> dict[Ref, str]:
    """Of every field. A hidden field gives way to a new name; a shown one is an error."""
    names = {Ref(table.name, field.name): field.name for table in schema.tables for field in table.fields} | {**renames}
    in_main = {*schema.table().columns, *(Ref(schema.main, field.name) for field in schema.table().fields)}
    lists = {Ref(table.parent, table.name) for table in schema.tables if table.parent}
    for ref, name in renames.items():
        if fault := name_fault(name):
            raise RoadrunnerError(f"{name!r} cannot be a name: {fault}")
        if ref in lists and name == schema.tables[0].name:
            raise RoadrunnerError(f"{name!r} is the name of the page's own table; choose another")
        for other in [other for other, taken in names.items() if taken == name and other != ref]:
            if other.table == ref.table or {ref, other} <= in_main or {ref, other} <= lists:
                if other in renames or _is_written(schema, other):
                    raise RoadrunnerError(f"the name {name!r} is taken; rename or drop that field too")
                names[other] = numbered(name, set(names.values()))
    return names
