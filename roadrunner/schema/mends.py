"""The edits that give a column values of the user's: a constant, a selector, or a part that a pattern matches."""

from dataclasses import replace

from roadrunner.errors import RoadrunnerError
from roadrunner.schema.consistency import mending_fault, name_fault
from roadrunner.schema.model import CONSTANT, PAGE, SELECT, Field, Ref, Schema, Source, Table, numbered
from roadrunner.schema.readings import TEXT, choose_reading


def with_constant(schema: Schema, name: str, text: str) -> Schema:
    """It is a field of the page, and so stands in each row."""
    if not text.strip():
        raise RoadrunnerError(f"the value for {name} is empty; give one, as in --set {name}=Nord")
    field = Field(name, (Source(PAGE, CONSTANT + text),), examples=(text,))
    return _with_column(schema, schema.tables[0], replace(field, reading=choose_reading([text], name)))


def with_selector(schema: Schema, name: str, selector: str) -> Schema:
    main = schema.table()
    return _with_column(schema, main, Field(name, (Source(main.repeat, SELECT + selector.strip()),)))


def _with_column(schema: Schema, home: Table, field: Field) -> Schema:
    """In the place of the column of that name, which stays as a hidden field; or else at the end."""
    if fault := name_fault(field.name):
        raise RoadrunnerError(f"{field.name!r} cannot be a name: {fault}")
    if fault := mending_fault(field):
        raise RoadrunnerError(fault)
    if any(table.name == field.name for table in schema.tables[1:]):
        raise RoadrunnerError(f"{field.name!r} is the name of a list; choose another, or rename the list first")
    main, new = schema.table(), Ref(home.name, field.name)
    columns = dict(zip(schema.headers(main), main.columns, strict=True))
    # Chosen only among chosen columns, since `--like` takes those alone if there are any.
    field = replace(field, chosen=any(schema.field(ref).chosen for ref in main.columns))
    if old := columns.get(field.name):
        field = replace(field, required=schema.field(old).required, optional=schema.field(old).optional)
    for ref in dict.fromkeys(filter(None, (old, new, Ref(main.name, field.name)))):
        schema = put_aside(schema, ref)
    home = schema.table(home.name)
    schema = schema.with_table(replace(home, fields=(*home.fields, field)))
    return schema.with_table(replace(schema.table(), columns=tuple((columns | {field.name: new}).values())))


def put_aside(schema: Schema, ref: Ref) -> Schema:
    """Hides the field, if there is one, under another name. One that holds nothing from the sample is removed."""
    table = schema.table(ref.table)
    name = numbered(ref.field, {each.name for other in schema.tables for each in other.fields})
    fields = []
    for field in table.fields:
        if field.name != ref.field:
            fields.append(replace(field, same_as=name) if field.same_as == ref.field else field)
        elif not field.is_unfound and not all(source.is_added for source in field.sources):
            fields.append(replace(field, name=name, shown=False, chosen=False, required=False))
    tables = [
        replace(each, columns=tuple(column for column in each.columns if column != ref))
        for each in schema.with_table(replace(table, fields=tuple(fields))).tables
    ]
    return replace(schema, tables=tuple(tables))


def with_pattern(schema: Schema, ref: Ref, pattern: str) -> Schema:
    """It takes the place of an earlier pattern. An empty one gives the whole value again."""
    old, table = schema.field(ref), schema.table(ref.table)
    if old.is_list:
        inner = ", ".join(f"{old.name}.{each.name}" for each in schema.table(old.name).fields if not each.is_list)
        raise RoadrunnerError(f"{old.name} is a list; match a field in it: {inner}")
    cuts = tuple(cut._replace(pattern=pattern) for cut in old.cuts)
    # A list's cell holds its items' whole text, unless a field in it is chosen.
    is_in_list = table not in schema.lineage(schema.table())
    new = replace(old, cut=old.cut._replace(pattern=pattern), cuts=cuts, chosen=old.chosen or is_in_list)
    if fault := mending_fault(new):
        raise RoadrunnerError(fault)
    if old.reading != TEXT and old.examples:
        new = replace(new, reading=None if new.is_url else choose_reading(new.shown_examples, new.name))
    return schema.with_table(replace(table, fields=tuple(new if each is old else each for each in table.fields)))
