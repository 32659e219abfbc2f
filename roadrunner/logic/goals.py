"""What an export must select for a table: for each column its slots, and what is left to do with their nodes."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from roadrunner.grammar.parts import key_of, markup_part, selected_rows
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Terms, Text, only_text, slots_of, walk
from roadrunner.logic.nodes import NOT, attribute_label, spelled
from roadrunner.logic.positions import Content, Position, is_paragraph
from roadrunner.page.metadata import META, plain_key
from roadrunner.schema.model import PAGE, STRINGS, UNFOUND, WHOLE, Cut, Field, Schema, Source, Table, numbered

ROW = "row"


class Aim(NamedTuple):
    """The nodes in a slot that have a label; with the slot `PAGE`, those anywhere."""

    slot: int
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
        self.schema, self.places, self.root = schema, places_of(grammar), markup_part(grammar)
        self.selected = selected_rows(grammar)
        self.content = cache(self._content)
        # A slot or an iterator has several parents where records are built in several ways.
        self._parents: dict[int, dict[int, Element]] = defaultdict(dict)
        for element in (term for term in walk(grammar) if isinstance(term, Element)):
            for identifier in _ids(element.content):
                self._parents[identifier][element.id] = element
        self._shared = {identifier for identifier, own in self._parents.items() if len(own) > 1}
        self.table, self.columns = schema.table(), list[Goal]()
        self.rows = {each.name: spelled(ROW, each.name) for each in schema.lineage(self.table)[1:]}
        self.rows[self.table.name] = ROW
        for name, ref in zip(schema.headers(self.table), self.table.columns, strict=True):
            predicate = numbered(spelled("column", name), [goal.predicate for goal in self.columns])
            self.columns.append(self._goal(name, predicate, schema.table(ref.table), schema.field(ref)))

    def _content(self, slot: int) -> Content:
        element = self.root if slot == self.root.id else self.places[slot].term
        assert isinstance(element, Element)
        return Content(element, self._shared)

    def is_selected(self, slot: int) -> bool:
        """Whether it is the row that the user's selector finds, or the iterator over those."""
        return self.selected is not None and slot in (self.selected[0], self.selected[1].id)

    def around(self, term: int) -> list[Content]:
        """The contents that a slot or an iterator stands in. An element with a lone string is read whole."""
        parents = () if term in (PAGE, self.root.id) or self.is_selected(term) else self._parents[term].values()
        return [self.content(each.id) for each in parents if not (term in self._shared and only_text(each))]

    def way_to(self, slot: int) -> Iterator[tuple[Content, Position]]:
        """The positions of a slot and of the elements around it."""
        for content in self.around(slot):
            yield from ((content, each) for each in content.positions if each.slot.id == slot)
            yield from self.way_to(content.element.id)

    def positions_in(self, repeat: int) -> list[tuple[Content, Position]]:
        return [(own, each) for own in self.around(repeat) for each in own.positions if repeat in each.repeats]

    def body(self, table: Table) -> list[Slot]:
        repeat = self.places[table.repeat].term
        assert isinstance(repeat, Repeat)
        return list(slots_of(repeat.body))

    def is_in_markup(self, table: Table) -> bool:
        return table.repeat != PAGE and not self.places[table.repeat].is_embedded

    def openers(self) -> list[int]:
        """The slots at which a row may start."""
        repeat = self.table.repeat
        positions = [each for _, each in self.positions_in(repeat)] if self.is_in_markup(self.table) else []
        return [each.slot.id for each in positions if any(repeat in other.follow[each] for other in each.precede)]

    def row_of(self, goal: Goal) -> str:
        """The predicate for the records of which each has one cell of the column."""
        return next(
            (self.rows[each.name] for each in self.schema.lineage(goal.home)[::-1] if each.name in self.rows), ""
        )

    def row_note(self) -> str:
        lineage = self.schema.lineage(self.table)[1:]
        if not all(map(self.is_in_markup, lineage)):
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
        is_first = any(each.first for each in fields) or any(self._recurs(source, home) for source, _ in parts)
        rest += ["take only the first value"] * is_first
        rest += ["some nodes hold it in another attribute than others, or in their text"] * (len(reads) > 1)
        rest += ["take only the items of the picked pattern"] * (bool(home.take) and home.name not in self.rows)
        aims = [aim for source, _ in parts for aim in self.aims(source)]
        return Goal(
            name, predicate, home, aims, list(filter(None, reads)), "; ".join(filter(None, dict.fromkeys(rest)))
        )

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
            return [Aim(PAGE, spelled("meta", key.removeprefix(META)) if is_meta else spelled("data", key))]
        place = self.places[source.slot]
        if place.is_embedded:
            name = key_of(place.elements[min(2, len(place.elements) - 1)])
            return [Aim(PAGE, attribute_label(name[1:]) if name.startswith("@") else spelled("data", name))]
        if isinstance(place.term, Repeat):
            return [Aim(slot.id, NOT + "filler") for slot in slots_of(place.term.body)]
        if source.read.startswith("@"):
            return [Aim(source.slot, attribute_label(source.read[1:]))]
        term, slots = place.term, [source.slot]
        if isinstance(term, Text):
            # An element with a lone string gives its whole text, whatever markup it holds.
            slots = sorted({each.id if only_text(each) else term.id for each in self._parents[term.id].values()})
        elif source.read == STRINGS and not only_text(term):
            slots = [slot.id for slot in slots_of(term.content) if is_paragraph(slot, term)]
        return [Aim(slot, NOT + "blank") for slot in slots]


def _ids(terms: Terms) -> Iterator[int]:
    """Of the slots and iterators of one element's content."""
    for term in terms:
        yield from () if isinstance(term, Option) else (term.id,)
        yield from _ids(term.body) if isinstance(term, Option | Repeat) else ()


def _cutting(cut: Cut) -> Iterator[str]:
    yield from (f"remove {text!r} at the {end}" for text, end in ((cut.prefix, "start"), (cut.suffix, "end")) if text)
    if cut.delimiters:
        yield f"split at {list(cut.delimiters)}, and take part {cut.part + 1}{' from the end' * cut.from_end}"
    if cut.pattern:
        yield f"keep what {cut.pattern!r} matches"
