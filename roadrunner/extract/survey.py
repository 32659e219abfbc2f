"""A walk over the whole of a page, which notes everything that differs from the template."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from roadrunner.extract.walk import Walk
from roadrunner.extract.walker import Walker
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat, Text
from roadrunner.page.dom import Dom
from roadrunner.page.kinds import FILLER
from roadrunner.schema.model import AND, RawRecord, Source

_NO_RESULTS = re.compile(
    r"(?i)\b(?:no|0) (?:\w+ )?(?:results|matches|items|products)|nothing (?:\w+ )?(?:found|match)|not match any"
    r"|^\D*\b0 [^\W\d]\D*$"
)


class Survey(NamedTuple):
    walk: Walk
    template: float  # the share of the required template that is there
    changed: list[tuple[Place, str | None]]  # template text, with what stands there now
    unplaced: list[tuple[Element, list[Dom]]]  # content that has no slot, under the element that holds it


class Surveyor:
    def __init__(self, root: Element, places: dict[int, Place]) -> None:
        self._literals = [place for place in places.values() if _is_template_text(place)]
        self._required = [place for place in places.values() if not place.repeats and not place.optional]
        texts = [Source(identifier) for identifier, place in places.items() if isinstance(place.term, Text)]
        repeats = {identifier for identifier, place in places.items() if isinstance(place.term, Repeat)}
        self._walker = Walker(root, texts, repeats, trace=True)

    def survey(self, root: Dom) -> Survey:
        walk = self._walker.walk(root)
        texts: dict[int, list[str]] = {}
        for record in all_records(walk.record):
            for source, text in record.items():
                if isinstance(source, Source):
                    texts.setdefault(source.slot, []).append(
                        str(text).partition(AND)[0] if len(text.runs) > 1 else str(text)
                    )
        changed: list[tuple[Place, str | None]] = []
        for place in self._literals:
            now = texts.get(place.term.id, [])
            if place.literal not in now and not place.optional and (now or not place.repeats):
                changed.append((place, now[0] if now else None))
        differing = {place.term.id for place, _ in changed}
        there = [
            place.term.id not in differing and (place.term.id in walk.visited or place.term.id in texts)
            for place in self._required
            if place.literal or (isinstance(place.term, Element) and (place.term.marks or place.term.content))
        ]
        unplaced = [
            (element, list(_siblings(*run)))
            for element, _, _, runs, _ in walk.deviations
            for run in runs
            if run[0].mem_id not in walk.searched
        ]
        return Survey(walk, sum(there) / max(1, len(there)), changed, unplaced)


def _is_template_text(place: Place) -> bool:
    return isinstance(place.term, Text) and bool(place.literal) and place.term.kind != FILLER


def says_no_results(text: str) -> bool:
    return bool(_NO_RESULTS.search(text))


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
