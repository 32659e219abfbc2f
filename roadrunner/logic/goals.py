"""What an export must select for a table: for each column its positions, and what is left to do with their nodes."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from roadrunner.grammar.parts import key_of, markup_part, selected_rows
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element, Repeat, Slot, Text, only_text
from roadrunner.logic.nodes import NOT, attribute_label, spelled
from roadrunner.logic.positions import Position
from roadrunner.page.metadata import META, plain_key
from roadrunner.schema.model import PAGE, STRINGS, UNFOUND, WHOLE, Cut, Field, Schema, Source, Table, numbered

ROW = "row"


class Aim(NamedTuple):
    """The nodes at a position that have a label; with no position, those anywhere."""

    position: Position | None
    label: str


class Goal(NamedTuple):
    column: str
    predicate: str
    home: Table  # the table in whose records its nodes stand
    aims: list[Aim]
    attributes: list[str]  # that hold the value in place of the node's text
    rest: str  # what is left to do with the nodes


class Goals:
    """Of the main table."""

    def __init__(self, grammar: Element, schema: Schema) -> None:
        self.schema, self.table, self.places = schema, schema.table(), places_of(grammar)
        self.root = Position(markup_part(grammar), f"slot_{grammar.id}", ["root"])
        rows = selected_rows(grammar)  # by the user's selector
        self.selected = [Position(rows[1], f"slot_{rows[1].id}", ["selected"], repeats=rows[:1])] if rows else []
        # The predicate for the starts of the records of each table from the outermost to the main one.
        self.rows = {each.name: spelled(ROW, each.name) for each in schema.lineage(self.table)[1:]}
        self.rows[self.table.name] = ROW
        self.positions, self.columns = cache(self._positions), list[Goal]()
        for name, ref in zip(schema.headers(self.table), self.table.columns, strict=True):
            predicate = numbered(spelled("column", name), [goal.predicate for goal in self.columns])
            self.columns.append(self._goal(name, predicate, schema.table(ref.table), schema.field(ref)))

    def _positions(self, term: int) -> list[Position]:
        """Of a slot, or of the slots of an iterator's body. What is in JSON has none."""
        return [position for top in (self.root, *self.selected) for position in top.find(term)] if term else []

    def openers(self) -> list[Position]:
        """Where a row may start."""
        repeat = self.table.repeat
        return [own for own in self.positions(repeat) if any(repeat in each.follow[own] for each in own.precede)]

    def row_note(self) -> str:
        lineage = self.schema.lineage(self.table)[1:]
        if not all(self.positions(table.repeat) for table in lineage):
            return "the rows are in JSON, which has no nodes"
        return "keep only the rows of the picked pattern" * any(table.take for table in lineage)

    def _goal(self, name: str, predicate: str, home: Table, field: Field) -> Goal:
        fields = [field]
        if field.is_list:
            fields += (home := self.schema.table(field.name)).item_fields
        # With no fields to make it, an item of a list is its record's whole text.
        parts = [part for each in fields for part in each.parts] or [(Source(home.repeat), WHOLE)]
        reads = sorted({source.read[1:] if source.read.startswith("@") else "" for source, _ in parts})
        rest = [step for source, cut in parts for step in (self._reading(source), *_cutting(cut))]
        if any(each.first for each in fields) or any(self._recurs(source, home) for source, _ in parts):
            rest.append("take only the first value")
        if len(reads) > 1:
            rest.append("some nodes hold it in another attribute than others, or in their text")
        if home.take and home.name not in self.rows:
            rest.append("take only the items of the picked pattern")
        aims = [aim for source, _ in parts for aim in self.aims(source)]
        note = "; ".join(filter(None, dict.fromkeys(rest)))
        return Goal(name, predicate, home, aims, list(filter(None, reads)), note)

    def _recurs(self, source: Source, home: Table) -> bool:
        """Whether it is an attribute that one record may have several times. The extractor reads the first."""
        return source.read.startswith("@") and (PAGE, *self.places[source.slot].repeats)[-1] != home.repeat

    def _reading(self, source: Source) -> str:
        if source.is_added:
            return "it is your own constant or selector, which the export leaves out"
        if source == UNFOUND:
            return "nothing on this site matched it, so it is always empty"
        if source.slot == PAGE:
            key = source.read.partition(":")[2]
            return "" if source.read.startswith(META) else f"read {key} from the JSON-LD in the script"
        if (place := self.places[source.slot]).is_embedded:
            return f"read {'.'.join(key_of(each) or '*' for each in place.elements[2:])} from the node's JSON"
        attribute, _, key = source.read.partition("/")
        return f"read {key} from the JSON in the attribute" if key and attribute.startswith("@data-") else ""

    def aims(self, source: Source) -> list[Aim]:
        if source.is_added or source == UNFOUND:
            return []
        if source.slot == PAGE:
            is_meta, key = source.read.startswith(META), plain_key(source.read)
            return [Aim(None, spelled("meta", key.removeprefix(META)) if is_meta else spelled("data", key))]
        place = self.places[source.slot]
        if place.is_embedded:
            name = key_of(place.elements[min(2, len(place.elements) - 1)])
            return [Aim(None, attribute_label(name[1:]) if name.startswith("@") else spelled("data", name))]
        positions = self.positions(source.slot)
        if isinstance(place.term, Repeat):
            return [Aim(each, NOT + "filler") for each in positions]
        if source.read.startswith("@"):
            return [Aim(each, attribute_label(source.read[1:])) for each in positions]
        return [Aim(each, NOT + "blank") for each in _holders_of_text(place.term, source, positions)]


def _holders_of_text(slot: Slot, source: Source, positions: Sequence[Position]) -> Sequence[Position]:
    if isinstance(slot, Text):
        # An element with a lone string gives its whole text, whatever markup it holds.
        return [each.home.owner if each.home and only_text(each.home.element) else each for each in positions]
    if source.read == STRINGS and not only_text(slot):
        contents = [each.content for each in positions]
        return [each for own in contents for each in own.positions if own.is_paragraph(each.slot)]
    return positions


def _cutting(cut: Cut) -> Iterator[str]:
    yield from (f"remove {text!r} at the {end}" for text, end in ((cut.prefix, "start"), (cut.suffix, "end")) if text)
    if cut.delimiters:
        yield f"split at {list(cut.delimiters)}, and take part {cut.part + 1}{' from the end' * cut.from_end}"
    if cut.pattern:
        yield f"keep what {cut.pattern!r} matches"
