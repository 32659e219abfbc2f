"""A walk over the whole of a page, which notes everything that differs from the template."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from roadrunner.align.likeness import Surprises
from roadrunner.extract.walker import Walker
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat, Text
from roadrunner.page.dom import Dom
from roadrunner.page.kinds import FILLER
from roadrunner.schema.model import AND, RawRecord, Source


class Survey(NamedTuple):
    visited: Set[int]  # the elements that the page has
    texts: dict[int, list[str]]  # its strings, by slot
    template: float  # the share of the required template that is there
    changed: list[tuple[Place, str | None]]  # template text, with what stands there now
    unplaced: list[tuple[Element, list[Dom]]]  # content that has no slot, under the element that holds it


class Surveyor:
    def __init__(self, root: Element, places: dict[int, Place], values: Surprises | None = None) -> None:
        required = [place for place in places.values() if not place.optional]
        self._literals = [p for p in required if isinstance(p.term, Text) and p.literal and p.term.kind != FILLER]
        self._template = [place.term.id for place in required if not place.repeats and _is_telling(place)]
        texts = [Source(identifier) for identifier, place in places.items() if isinstance(place.term, Text)]
        repeats = {identifier for identifier, place in places.items() if isinstance(place.term, Repeat)}
        self._walker = Walker(root, texts, repeats, trace=True, values=values)

    def survey(self, root: Dom) -> Survey:
        walk = self._walker.walk(root)
        texts = _texts_in(walk.record)
        changed = [
            (place, now[0] if now else None)
            for place in self._literals
            if place.literal not in (now := texts.get(place.term.id, [])) and (now or not place.repeats)
        ]
        there = (walk.visited.keys() | texts.keys()) - {place.term.id for place, _ in changed}
        template = sum(slot in there for slot in self._template) / max(1, len(self._template))
        unplaced = [
            (deviation.element, list(_siblings(*run)))
            for deviation in walk.deviations
            for run in deviation.unplaced
            if run[0].mem_id not in walk.searched
        ]
        return Survey(walk.visited.keys(), texts, template, changed, unplaced)


def _is_telling(place: Place) -> bool:
    return bool(place.literal or (isinstance(place.term, Element) and (place.term.marks or place.term.content)))


def _texts_in(page: RawRecord) -> dict[int, list[str]]:
    texts: dict[int, list[str]] = {}
    for record in all_records(page):
        for source, text in record.items():
            if isinstance(source, Source):
                texts.setdefault(source.slot, []).append(text.partition(AND)[0] if len(text.runs) > 1 else str(text))
    return texts


def all_records(record: RawRecord) -> Iterator[RawRecord]:
    """A raw record and all those under it."""
    yield record
    for key, rows in record.items():
        for row in rows if isinstance(key, int) else ():
            yield from all_records(row)


def _siblings(first: Dom, last: Dom) -> Iterator[Dom]:
    node: Dom | None = first
    while node is not None:
        yield node
        node = None if node.mem_id == last.mem_id else node.next
