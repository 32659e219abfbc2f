"""Whether a download ended before the page's data did."""

from functools import cached_property

from roadrunner.align.anchors import content_of
from roadrunner.align.likeness import Likeness
from roadrunner.align.placer import Placer
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Slot, Text, walk
from roadrunner.page.kinds import FILLER
from roadrunner.page.parser import Ending, Page
from roadrunner.schema.model import Schema


class Endings:
    def __init__(self, root: Element, schema: Schema, places: dict[int, Place]) -> None:
        self._root, self._schema, self._places, self._likeness = root, schema, places, Likeness(root)
        self._placers: dict[int, Placer] = {}

    def is_cut_off(self, page: Page) -> bool:
        """Follows the page's last children down. End tags are optional, so the template must say what is missing."""
        if page.ending is Ending.CLOSED:
            return False
        element, node, lacks_end = self._root, page.root, self._root.closed and page.ending is Ending.ABRUPT
        while True:
            if element.id not in self._placers:
                self._placers[element.id] = Placer(element, self._likeness)
            placer, nodes = self._placers[element.id], content_of(element, node)
            placement = placer.place(nodes, list(map(placer.token, nodes)))
            # A child that moved says nothing about how far the page goes.
            filled = {step.position for index, step in placement.steps.items() if index not in placement.moved}
            required = filled.intersection(placer.automaton.required)
            if any(self._places[placer.slots[at].id].order > self._end_of_data for at in required):
                return False
            reached = max(filled, default=-1)
            lacks_end |= any(at > reached and _shows_something(placer.slots[at]) for at in placement.missing)
            last = placement.steps.get(len(placement.items) - 1)
            if last is None or not isinstance(slot := placer.slots[last.position], Element):
                return lacks_end
            element, node = slot, nodes[placement.items[-1].start]

    @cached_property
    def _end_of_data(self) -> int:
        """The order of the last slot that is read, or that is in a list that is."""
        shown = (field for table in self._schema.shown_tables() for field in table.fields if field.shown)
        read = [self._places[source.slot] for field in shown for source in field.sources if source.slot]
        lists = {repeat for place in read for repeat in place.repeats}
        inner = {term.id for place in read for term in walk(place.term) if isinstance(term, Slot)}
        ends = (place for place in self._places.values() if place.term.id in inner or lists.intersection(place.repeats))
        return max((place.order for place in ends), default=0)


def _shows_something(slot: Slot) -> bool:
    return any(isinstance(term, Text) and term.kind != FILLER for term in walk(slot))
