"""What must hold between a schema and its grammar. A file that was edited by hand is checked against it."""

from collections.abc import Sequence

from roadrunner.errors import RoadrunnerError
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element, Repeat
from roadrunner.page.metadata import LINKED_DATA, META
from roadrunner.page.repairs import REPAIRS
from roadrunner.schema.model import CONSTANT, PAGE, SELECT, STRINGS, Field, Schema, Source, Table
from roadrunner.schema.readings import is_reading


def name_fault(name: str) -> str | None:
    """Why a field cannot have this name."""
    if not name or name != name.strip() or not name.isprintable():
        return "a name is printable text with no white space around it"
    if name.startswith("_"):
        return "names that start with _ are kept for facts about the page"
    if any(mark in name for mark in ".,=/\\"):
        return "a name has none of . , = / \\"
    return None


def check_schema(schema: Schema, grammar: Element) -> None:
    """Raises ValueError, saying what is wrong."""
    places = places_of(grammar)
    repairs = {name for place in places.values() if isinstance(place.term, Element) for name in place.term.repairs}
    if not repairs <= REPAIRS.keys():
        raise ValueError(f"there is no repair {min(repairs - REPAIRS.keys())!r}")
    tables = _checked_tables(schema, places)
    repeats = {table.repeat for table in schema.tables}
    names = {(table.name, field.name) for table in schema.tables for field in table.fields}
    for table in schema.tables:
        if _has_twice([field.name for field in table.fields]) or _has_twice(table.columns):
            raise ValueError(f"table {table.name!r} has a name twice")
        if unknown := set(table.columns) - names:
            raise ValueError(f"table {table.name!r} has the column {'.'.join(min(unknown))!r}, which is no field")
        for field in table.fields:
            if fault := name_fault(field.name) or _field_fault(field, table, tables, places, repeats):
                raise ValueError(f"field {field.name!r}: {fault}")


def _has_twice(items: Sequence[object]) -> bool:
    return len(set(items)) < len(items)


def _checked_tables(schema: Schema, places: dict[int, Place]) -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for table in schema.tables:
        parent = tables.get(table.parent or "")
        is_taken = table.name in tables or any(table.repeat == other.repeat for other in tables.values())
        if is_taken or name_fault(table.name):
            raise ValueError(f"table {table.name!r} has no name or list of its own")
        if not (_is_under(table, parent, places) if tables else (table.repeat, table.parent) == (PAGE, None)):
            raise ValueError(f"table {table.name!r} is not a list of its parent")
        if table.take and not any(table.take):
            raise ValueError(f"table {table.name!r} takes no rows")
        tables[table.name] = table
    if schema.main not in tables or sum(table.core for table in schema.tables) != 1:
        raise ValueError("it has no main table, or not one core table")
    return tables


def _is_under(table: Table, parent: Table | None, places: dict[int, Place]) -> bool:
    place = places.get(table.repeat)
    if parent is None or place is None or not isinstance(place.term, Repeat):
        return False
    is_listed = any(field.is_list and field.name == table.name for field in parent.fields)
    return is_listed and parent.repeat in (PAGE, *place.repeats)


def _field_fault(
    field: Field, table: Table, tables: dict[str, Table], places: dict[int, Place], repeats: set[int]
) -> str | None:
    if field.is_list and (field.name not in tables or tables[field.name].parent != table.name or field.core):
        return "it has no sources, and is no list either"
    if field.reading is not None and not is_reading(field.reading):
        return f"there is no reading {field.reading!r}"
    if not 0 <= field.filled <= 1:
        return "its share is impossible"
    for source in field.sources:
        if not _is_in_table(source, table, places, repeats):
            return f"its source {list(source)} is not in its table's part of the grammar"
    return mending_fault(field) if field.is_mended else None


def _is_in_table(source: Source, table: Table, places: dict[int, Place], repeats: set[int]) -> bool:
    slot, read = source
    if read.startswith(SELECT):
        return slot == table.repeat
    place = places.get(slot)
    if place is None or isinstance(place.term, Repeat):
        return slot == table.repeat == PAGE and read.startswith((META, LINKED_DATA, CONSTANT))
    row = next((repeat for repeat in reversed(place.repeats) if repeat in repeats), PAGE)
    is_readable = not read or (isinstance(place.term, Element) and (read == STRINGS or read.startswith("@")))
    return is_readable and row == table.repeat


def mending_fault(field: Field) -> str | None:
    """What is wrong with a selector or pattern of the user's."""
    try:
        for source, cut in field.parts:
            if source.read.startswith(SELECT):
                from roadrunner.schema.queries import query_of

                query_of(source.read.removeprefix(SELECT))
            if cut.pattern:
                from roadrunner.schema.patterns import compiled

                compiled(cut.pattern)
    except RoadrunnerError as error:
        return str(error)
    return None
