"""What can be picked: the wrapper's fields, and every other text, attribute and piece of metadata."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from roadrunner.choose.rows import Reader, Row
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element, Text, only_text
from roadrunner.page.metadata import linked_values, meta_values
from roadrunner.page.parser import Page
from roadrunner.page.tree import DATA_ATTRIBUTES
from roadrunner.schema.model import AND, ITEM_TEXT, PAGE, WHOLE, Cut, Field, Schema, Source


class Cell(NamedTuple):
    row: Row
    text: str


class Reading(NamedTuple):
    text: str
    whole: str  # the string that it is cut from
    source: Source = ITEM_TEXT
    cut: Cut = WHOLE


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
            return self.joined(each.item for each in row.lists[self.field.name])
        return self.read(row).text

    def uncut(self, row: Row) -> str:
        return self.read(row).whole

    def read(self, row: Row) -> Reading:
        whole = ""
        for source, cut in self.field.parts:
            if found := row.raw.get(source):
                whole = found.partition(AND)[0] if self.field.first else found
                if text := cut.apply(whole):
                    return Reading(text, whole, source, cut)
        return Reading("", whole)

    def joined(self, texts: Iterable[str]) -> str:
        return AND.join(islice(filter(None, texts), 1 if self.field.first else None))

    def cut_by(self, cut: Cut) -> "Offer":
        return replace(self, field=replace(self.field, cut=cut, cuts=()), is_new=True)


class Catalogue:
    """The offers that have a value on some pages, and those pages' rows by table."""

    def __init__(
        self, grammar: Element, schema: Schema, pages: Sequence[Page], only: Iterable[Source] | None = None
    ) -> None:
        """With `only`, nothing else is read beside the fields, and values do not know their nodes."""
        self.schema, self.places = schema, places_of(grammar)
        metadata = sorted({key for page in pages for key in (*meta_values(page.root), *linked_values(page.root))})
        sources = [*(sources_in(self.places) if only is None else only), *(Source(PAGE, key) for key in metadata)]
        reader = Reader(grammar, schema, sources, located=only is None)
        self.results = [reader.extract(page, even_if_unfit=True) for page in pages]
        self.rows: list[dict[str, list[Row]]] = [{table.name: [] for table in schema.tables} for _ in pages]
        seen: set[object] = set()
        for rows, result in zip(self.rows, self.results, strict=True):
            for row in result.data.family():
                rows[row.table.name].append(row)
                seen.update(row.raw)
        self.offers = [Offer(t.name, f, place_of(f, schema, self.places)) for t in schema.tables for f in t.fields]
        known = {source for offer in self.offers for source, cut in offer.field.parts if not any(cut)}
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
        place = self.places.get(source.slot)
        tables = {table.repeat: table.name for table in self.schema.tables}
        repeat = next((each for each in reversed(place.repeats if place else ()) if each in tables), PAGE)
        return Offer(tables[repeat], Field(address, (source,)), place, is_new=True)

    def cells(self, offer: Offer, page: int = 0) -> list[Cell]:
        return [Cell(row, offer.value(row)) for row in self.rows[page][offer.table]]

    def joined_cells(self, offer: Offer) -> list[Cell]:
        """A list's column as one value, for each row above it on the first page."""
        parent = self.schema.table(offer.table).parent
        rows = self.rows[0][parent] if parent else []
        return [Cell(row, offer.joined(map(offer.value, row.lists[offer.table]))) for row in rows]


def place_of(field: Field, schema: Schema, places: Mapping[int, Place]) -> Place | None:
    return places.get(schema.table(field.name).repeat if field.is_list else field.sources[0].slot)


def sources_in(places: Mapping[int, Place]) -> Iterator[Source]:
    for identifier, place in places.items():
        term = place.term
        if isinstance(term, Text):
            yield Source(identifier)
        elif isinstance(term, Element):
            if term.content and not only_text(term):
                yield Source(identifier)
            names = dict.fromkeys((*term.attributes, *DATA_ATTRIBUTES, "class"))
            yield from (Source(identifier, "@" + name) for name in names)
