"""A page's nested record as rows of several tables, linked by keys."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from roadrunner.schema import readings
from roadrunner.schema.model import Field, Schema, Table


class LinkedTables:
    """Each row has an `_id`, counted from 1 within its table, and the `_parent_id` of the row that holds it."""

    def __init__(self, schema: Schema, prefix: str) -> None:
        """The tables' names start with `prefix`."""
        self._schema, self._prefix = schema, prefix
        self._counts: Counter[str] = Counter()

    def layouts(self, typed: bool) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...], str | None]]:
        """Each table's name, columns, types and parent."""
        prefix = self._prefix
        for table in self._schema.shown_tables():
            keys = {"_source": "text", "_id": "integer"} | ({"_parent_id": "integer"} if table.parent else {})
            columns = keys | {
                field.name: _type(field, typed) for field in table.fields if field.shown and not field.is_list
            }
            yield prefix + table.name, tuple(columns), tuple(columns.values()), table.parent and prefix + table.parent

    def split(self, source: str | None, record: dict[str, Any]) -> dict[str, list[list[Any]]]:
        rows: dict[str, list[list[Any]]] = {}

        def add(table: Table, item: Any, parent: tuple[int, ...]) -> None:
            self._counts[table.name] += 1
            identifier = self._counts[table.name]
            # An item of a list with one field is that field's value.
            values = item if isinstance(item, dict) else {"": item}
            plain = [value for value in values.values() if not isinstance(value, list)]
            rows.setdefault(self._prefix + table.name, []).append([source, identifier, *parent, *plain])
            for name, value in values.items():
                for inner in value if isinstance(value, list) else ():
                    add(self._schema.table(name), inner, (identifier,))

        add(self._schema.tables[0], record, ())
        return rows


def _type(field: Field, typed: bool) -> str:
    return readings.type_of(field.reading) if typed and field.reading and field.reading != readings.CURRENCY else "text"
