"""What can be picked: the wrapper's fields, and every other text, attribute and piece of metadata."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from roadrunner.choose.rows import Reader, Row
from roadrunner.extract.walker import AND
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element, Text, only_text
from roadrunner.page.metadata import linked_values, meta_values
from roadrunner.page.parser import Page
from roadrunner.page.tree import DATA_ATTRIBUTES
from roadrunner.schema.model import PAGE, Field, Schema, Source


class Cell(NamedTuple):
    row: Row
    text: str


@dataclass(frozen=True, eq=False)
class Offer:
    """A field of the wrapper, or, if `is_new`, one that could be added. A new one is named by its source."""

    table: str
    field: Field
    place: Place | None  # metadata has none
    is_new: bool = False

    @property
    def address(self) -> str:
        """How an example pins it, after the `@`."""
        return self.field.name if self.is_new else f"{self.table}.{self.field.name}"

    def value(self, row: Row) -> str:
        if self.field.is_list:
            return AND.join(each.item for each in row.lists[self.field.name] if each.item)
        for source in self.field.sources:
            if (found := row.raw.get(source)) and (text := self.field.cut.apply(found)):
                return text
        return ""

    def uncut(self, row: Row) -> str:
        return next((row.raw[source] for source in self.field.sources if source in row.raw), "")


class Catalogue:
    """The offers that have a value on some pages, and those pages' rows by table."""

    def __init__(self, grammar: Element, schema: Schema, pages: Sequence[Page]) -> None:
        self.schema, self.places = schema, places_of(grammar)
        metadata = sorted({key for page in pages for key in (*meta_values(page.root), *linked_values(page.root))})
        sources = [*sources_in(self.places), *(Source(PAGE, key) for key in metadata)]
        reader = Reader(grammar, schema, sources)
        self.results = [reader.extract(page, even_if_unfit=True) for page in pages]
        self.rows: list[dict[str, list[Row]]] = [{table.name: [] for table in schema.tables} for _ in pages]
        seen: set[object] = set()
        for rows, result in zip(self.rows, self.results, strict=True):
            for row in result.data.family():
                rows[row.table.name].append(row)
                seen.update(row.raw)
        self.offers = list(self._fields())
        known = {source for offer in self.offers if not any(offer.field.cut) for source in offer.field.sources}
        unused = seen - known
        self._sources = {f"/{source.slot}/{source.read}".rstrip("/"): source for source in sources}
        self.offers += [self._new(name) for name, source in self._sources.items() if source in unused]

    def offer_at(self, address: str) -> Offer | None:
        """Even one that has no value on these pages."""
        if address in self._sources:
            return self._new(address)
        return next((offer for offer in self.offers if offer.address == address), None)

    def _new(self, address: str) -> Offer:
        source = self._sources[address]
        place = self._place(source)
        tables = {table.repeat: table.name for table in self.schema.tables}
        repeat = next((each for each in reversed(place.repeats if place else ()) if each in tables), PAGE)
        return Offer(tables[repeat], Field(address, (source,)), place, is_new=True)

    def _fields(self) -> Iterator[Offer]:
        for table in self.schema.tables:
            for field in table.fields:
                first = Source(self.schema.table(field.name).repeat) if field.is_list else field.sources[0]
                yield Offer(table.name, field, self._place(first))

    def _place(self, source: Source) -> Place | None:
        return None if source.slot == PAGE else self.places[source.slot]

    def cells(self, offer: Offer, page: int = 0) -> list[Cell]:
        return [Cell(row, offer.value(row)) for row in self.rows[page][offer.table]]

    def joined_cells(self, offer: Offer) -> list[Cell]:
        """A list's column as one value, for each row above it on the first page."""
        parent = self.schema.table(offer.table).parent
        rows = self.rows[0][parent] if parent else []
        return [Cell(row, AND.join(filter(None, map(offer.value, row.lists[offer.table])))) for row in rows]


def sources_in(places: dict[int, Place]) -> Iterator[Source]:
    for identifier, place in places.items():
        term = place.term
        if isinstance(term, Text):
            yield Source(identifier)
        elif isinstance(term, Element):
            if term.content and not only_text(term):
                yield Source(identifier)
            names = dict.fromkeys((*term.attributes, *DATA_ATTRIBUTES, "class"))
            yield from (Source(identifier, "@" + name) for name in names)
