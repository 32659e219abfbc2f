"""Builds the table of observed fields from a saved wrapper and some pages, or none."""

from collections.abc import Sequence

from roadrunner.fields.observed import ObservedField, ObservedTable
from roadrunner.fields.outline import Outline
from roadrunner.fields.rows import Row, WholeReader, reading_of
from roadrunner.fields.sources import every_source, metadata_of
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element, Text
from roadrunner.page.parser import Page
from roadrunner.schema.model import AND, PAGE, STRINGS, Field, Schema, Source, Table
from roadrunner.schema.profiles import saved_profile


class Observation:
    """The wrapper's fields, and as `others` every other text, attribute and piece of metadata that the pages have."""

    def __init__(self, grammar: Element, schema: Schema, pages: Sequence[Page]) -> None:
        self.schema, self.places = schema, places_of(grammar)
        sources = [*every_source(self.places.values()), *metadata_of(pages)]
        reader = WholeReader(grammar, schema, sources) if pages else None
        self.results = [reader.extract(page, even_if_unfit=True) for page in pages if reader]
        self.tables: dict[str, ObservedTable] = {}
        self.rows: dict[ObservedTable, list[Row]] = {}
        for table in schema.tables:
            self._add_table(table)
        self.fields = [self._saved(self.tables[table.name], field) for table in schema.tables for field in table.fields]
        self._homes = {table.repeat: table for table in self.tables.values()}
        every = [self._new(source) for source in sources]
        self._by_address = {field.address: field for field in (*every, *self.fields)}
        self._add_others(every)
        self.outline = Outline(self.tables[schema.tables[0].name], self.places)

    def _add_others(self, every: Sequence[ObservedField]) -> None:
        known = {source for field in self.fields if field.saved for source, cut in field.saved.parts if not any(cut)}
        for field in every:
            if isinstance(field.place.term, Text) or field.read == STRINGS or field.is_metadata or field.is_url:
                field.table.raw.append(field)
            if field.present and field.sources[0] not in known:
                field.table.others.append(field)
                self.fields.append(field)
        for field in self.fields:
            field.label = field.label or ("" if field.keys else field.table.captions.label(field.place))

    def field_at(self, address: str) -> ObservedField | None:
        """Even one that has no value on these pages."""
        return self._by_address.get(address)

    def _add_table(self, saved: Table) -> None:
        if parent := self.tables.get(saved.parent or ""):
            found = [(at, row) for at, outer in enumerate(self.rows[parent]) for row in outer.lists[saved.name]]
            owners, rows = [at for at, _ in found], [row for _, row in found]
            pages, place = [parent.pages[at] for at in owners], self.places[saved.repeat]
        else:
            owners, rows = [], [result.data for result in self.results]
            pages, place = list(range(len(rows))), next(iter(self.places.values()))
        table = ObservedTable(place, saved.repeat, [row.raw for row in rows], pages, owners, parent, name=saved.name)
        self.tables[saved.name], self.rows[table] = table, rows
        if parent:
            parent.children.append(table)

    def _saved(self, table: ObservedTable, saved: Field) -> ObservedField:
        if saved.is_list:
            inner = self.tables[saved.name]
            items = [[item.item for item in row.lists[saved.name] if item.item] for row in self.rows[table]]
            values = [AND.join(each[: 1 if saved.first else None]) for each in items]
            field = inner.cell = ObservedField(table, inner.place, (), values, inner=inner)
        else:
            place = self.places.get(saved.sources[0].slot, table.place)
            values = [reading_of(saved, row).text for row in table.rows]
            table.fields.append(field := ObservedField(table, place, saved.sources, values, saved.cut))
        field.saved, field.name, field.label, field.first = saved, saved.name, saved.label, saved.first
        judged = saved_profile(saved)
        field.names = dict(judged.names) if judged.names and not saved.chosen else {saved.name: 1.0}
        field.shown, field.fact = saved.shown, [field]
        return field

    def _new(self, source: Source) -> ObservedField:
        place = self.places.get(source.slot, self._homes[PAGE].place)
        table = next(self._homes[repeat] for repeat in reversed((PAGE, *place.repeats)) if repeat in self._homes)
        return ObservedField(table, place, (source,), [row.get(source, "") for row in table.rows])
