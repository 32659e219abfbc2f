"""A page's nested record as rows of several tables, linked by keys."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from roadrunner.schema import readings
from roadrunner.schema.model import Field, Schema, Table


class LinkedTables:
    """Each row has an `_id`, counted from 1 within its table, and the `_parent_id` of the row that holds it."""

    def __init__(self, schema: Schema, typed: bool) -> None:
        self._schema, self._typed = schema, typed
        self._counts: Counter[str] = Counter()

    def layouts(self, prefix: str) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...], str | None]]:
        """Each table's name, columns, types and parent. The tables' names start with `prefix`."""
        for table in self._schema.shown_tables():
            keys = {"_source": "text", "_id": "integer"} | ({"_parent_id": "integer"} if table.parent else {})
            columns = keys | {
                field.name: self._type(field) for field in table.fields if field.shown and not field.is_list
            }
            yield prefix + table.name, tuple(columns), tuple(columns.values()), table.parent and prefix + table.parent

    def _type(self, field: Field) -> str:
        return readings.type_of(field.reading) if self._typed and field.reading else "text"

    def split(self, source: str | None, record: dict[str, Any]) -> dict[str, list[list[Any]]]:
        rows: dict[str, list[list[Any]]] = {}

        def add(table: Table, item: Any, parent: tuple[int, ...]) -> None:
            self._counts[table.name] += 1
            identifier = self._counts[table.name]
            # An item of a list with one field is that field's value.
            values = item if isinstance(item, dict) else {"": item}
            plain = [value for value in values.values() if not isinstance(value, list)]
            rows.setdefault(table.name, []).append([source, identifier, *parent, *plain])
            for name, value in values.items():
                for inner in value if isinstance(value, list) else ():
                    add(self._schema.table(name), inner, (identifier,))

        add(self._schema.tables[0], record, ())
        return rows
