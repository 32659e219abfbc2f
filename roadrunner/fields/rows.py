"""Reads everything on a page that could be picked, into rows that keep the nesting of the wrapper's tables."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from roadrunner.extract.extractor import Extractor, Style
from roadrunner.grammar.terms import Element
from roadrunner.schema.model import AND, ITEM_TEXT, WHOLE, Cut, Field, RawRecord, Schema, Source, Table


class Reading(NamedTuple):
    text: str
    whole: str  # the string that it is cut from
    source: Source = ITEM_TEXT
    cut: Cut = WHOLE


def reading_of(field: Field, record: RawRecord) -> Reading:
    whole = ""
    for source, cut in field.parts:
        if found := record.get(source):
            whole = found.partition(AND)[0] if field.first else found
            if text := cut.apply(whole):
                return Reading(text, whole, source, cut)
    return Reading("", whole)


@dataclass(eq=False)
class Row:
    table: Table
    raw: RawRecord
    item: str  # what it adds to its list's cell
    lists: dict[str, list["Row"]]

    def family(self) -> Iterator["Row"]:
        yield self
        for rows in self.lists.values():
            for row in rows:
                yield from row.family()

    def counts(self, sources: Collection[Source] = (), tables: Collection[str] = ()) -> bool:
        """Whether an extractor that reads these sources and tables sees a row here, and not a spacer."""
        core = [field for field in self.table.fields if field.core]
        if (core and self.table.core) or ITEM_TEXT in self.raw:
            return True
        links = [source for field in core if field.is_url for source in field.sources]
        return any(source in self.raw for source in (*sources, *links)) or any(map(self.lists.get, tables))


class WholeReader(Extractor):
    """An extractor whose data is the page's `Row`: every table, every row, and `extra` sources beside the fields'."""

    def __init__(self, grammar: Element, schema: Schema, extra: Iterable[Source]) -> None:
        self._extra = list(extra)
        super().__init__(grammar, taking_all(schema), Style(located=True))

    def shape_of(self, table: Table) -> Callable[[RawRecord, Any], Row]:
        self.sources += [source for field in table.fields for source in field.sources]
        if table.parent is None:
            self.sources += self._extra
        item = self.item_of(table) if table.parent else None
        children = [self._schema.table(field.name) for field in table.fields if field.is_list]
        lists = [(child.name, self.rows_of(child), self.shape_of(child)) for child in children]

        def read(record: RawRecord, context: Any) -> Row:
            below = {name: [row(raw, context) for raw in rows_of(record)] for name, rows_of, row in lists}
            return Row(table, record, (item and item(record, context)) or "", below)

        return read


def taking_all(schema: Schema) -> Schema:
    return replace(schema, tables=tuple(replace(table, take=()) for table in schema.tables))
