"""What is wrong with a page that fits: it was cut off, records gave no row, or a value had no clear place."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from roadrunner.align.anchors import content_of
from roadrunner.align.placer import Placer
from roadrunner.align.recovery import LIST_REACH
from roadrunner.extract.walk import Walk
from roadrunner.extract.walker import Walker
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat, Slot, Text, slots_of, walk
from roadrunner.page.dom import MARGINS, TEXT, Dom, children
from roadrunner.page.kinds import FILLER
from roadrunner.page.parser import Ending, Page
from roadrunner.page.tables import COLUMN, HEADER
from roadrunner.page.tree import RICH
from roadrunner.schema.model import RawRecord, Schema, Table

# A child with no place is a lost record if it agrees this well with the records. Advertisements stay well below.
LIKE_A_RECORD = 0.5
# So is a record that lacks its core fields, but has so many of those that this share of the sample's had.
VALUES_OF_A_RECORD, USUAL_FIELD = 2, 0.5
CUT_OFF = "it is cut off before the end of its data; download it again"
RENAMED = "its classes: all have new names, so values were placed by structure alone; check them, and infer again"


class Inspector:
    def __init__(self, root: Element, schema: Schema, core: Table, places: dict[int, Place], walker: Walker) -> None:
        self._root, self._schema, self._core, self._places, self._walker = root, schema, core, places, walker
        self._placers: dict[int, Placer] = {}

    def is_cut_off(self, page: Page) -> bool:
        """Follows the page's last children down. End tags are optional, so the template must say what is missing."""
        if page.ending is Ending.CLOSED:
            return False
        element, node, lacks_end = self._root, page.root, self._root.closed and page.ending is Ending.ABRUPT
        while True:
            placer = self._placers.get(element.id) or self._placers.setdefault(
                element.id, Placer(element, self._walker.likeness)
            )
            nodes = content_of(element, node)
            placement = placer.place(nodes, list(map(placer.token, nodes)))
            reached = max((step.position for step in placement.steps.values()), default=-1)
            required = {step.position for step in placement.steps.values()}.intersection(placer.automaton.required)
            if any(self._places[placer.slots[at].id].order > self._end_of_data for at in required):
                return False
            lacks_end |= any(at > reached and _shows_something(placer.slots[at]) for at in placement.missing)
            last = placement.steps.get(len(placement.items) - 1)
            if last is None or not isinstance(slot := placer.slots[last.position], Element):
                return lacks_end
            element, node = slot, nodes[placement.items[-1].start]

    @cached_property
    def _end_of_data(self) -> int:
        """The order of the last slot that is read, or that is in a list that is."""
        read = {
            source.slot
            for table in self._schema.shown_tables()
            for f in table.fields
            if f.shown
            for source in f.sources
        }
        lists = {repeat for slot in read if slot for repeat in self._places[slot].repeats}
        inner = {term.id for slot in read if slot for term in walk(self._places[slot].term) if isinstance(term, Slot)}
        return max(
            (p.order for id_, p in self._places.items() if id_ in inner or lists.intersection(p.repeats)), default=0
        )

    def problems(self, walked: Walk, parents: Sequence[RawRecord], rows: Sequence[RawRecord]) -> list[str]:
        """`rows` are the core table's, and `parents` the records that hold them."""
        found = [RENAMED] * walked.is_renamed
        placed = [record for parent in parents for record in parent.get(self._core.repeat, ())]
        lost = 0
        if len(placed) > len(rows):
            kept = set(map(id, rows))
            lost = sum(self._has_usual_values(record) for record in placed if id(record) not in kept)
        for deviation in walked.deviations:
            for slot in deviation.tied:
                found += [
                    f"{name}: two values stand where the sample had one, so it is left empty; see `roadrunner check`"
                    for name in self._fields_in(slot)
                ]
            if (holder := self._holders.get(deviation.element.id)) and not walked.is_renamed:
                lost += sum(
                    self._is_like(node, holder) for node, _ in deviation.unplaced if node.mem_id not in walked.searched
                )
        if lost:
            found.append(
                f"{self._core.name}: {lost:,} like its records gave no row; see `roadrunner check`, or `infer --update`"
            )
        return found

    def _has_usual_values(self, record: RawRecord) -> bool:
        """Whether a record without its core fields is one all the same, and no spacer or advertisement."""
        usual = (field for field in self._core.fields if field.shown and field.filled >= USUAL_FIELD)
        keys = (field.sources or (self._schema.table(field.name).repeat,) for field in usual)
        return sum(any(map(record.get, own)) for own in keys) >= VALUES_OF_A_RECORD

    def _fields_in(self, slot: Slot) -> Iterator[str]:
        inner = {term.id for term in walk(slot) if isinstance(term, Slot)}
        for table in self._schema.shown_tables():
            yield from (f.name for f in table.fields if f.shown and any(source.slot in inner for source in f.sources))

    @cached_property
    def _holders(self) -> dict[int, Element]:
        """For the main list's container and the elements just above it, the slot that is or holds the records."""
        if not self._core.repeat or self._root.rows:
            return {}
        place = self._places[self._core.repeat]
        assert isinstance(place.term, Repeat)

        def size(slot: Element) -> int:
            return len(self._walker.likeness.profile(slot).must)

        records = sorted((slot for slot in slots_of(place.term.body) if isinstance(slot, Element)), key=size)[-1:]
        if not records or size(records[0]) < RICH:
            return {}
        way = [*place.ancestors, records[0]][-LIST_REACH - 2 :]
        return {outer.id: inner for outer, inner in pairwise(way) if size(inner) >= size(records[0])}

    def _is_like(self, node: Dom, slot: Element) -> bool:
        likeness = self._walker.likeness
        if node.tag == TEXT or node.attributes.get(COLUMN) == HEADER:
            return False
        if node.tag in MARGINS and not self._places[slot.id].repeats:
            return False
        return likeness.agreement(likeness.traits(children(node)), slot) >= LIKE_A_RECORD


def _shows_something(slot: Slot) -> bool:
    return any(isinstance(term, Text) and term.kind != FILLER for term in walk(slot))
