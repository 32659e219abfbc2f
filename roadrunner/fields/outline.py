"""Where things stand on a site's pages: the heading, the sections, the margins, and how much each element says."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from roadrunner.fields.mark_names import MarkNames
from roadrunner.fields.observed import LONG_TEXT, ObservedField, ObservedTable
from roadrunner.fields.scoring import Features
from roadrunner.fields.vocabulary import (
    ASIDE_HEADINGS,
    ASIDE_WORDS,
    DIALOG_WORDS,
    NAVIGATION_WORDS,
    OTHERS_WORDS,
    POST_WORDS,
)
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element
from roadrunner.page.dom import HEADINGS
from roadrunner.page.kinds import FILLER, WORDS
from roadrunner.page.words import words_in, words_of

# A section's heading is at most this many elements below the one that holds the section.
SECTION_DEPTH = 3
# A place's block is the smallest element around it with this many strings.
STRINGS_IN_A_BLOCK = 6
MARGIN, OTHER_THINGS = "in a menu, margin or dialog", "among related items or comments"
_ZONES = {
    MARGIN: NAVIGATION_WORDS | DIALOG_WORDS | (ASIDE_WORDS - OTHERS_WORDS),
    OTHER_THINGS: OTHERS_WORDS | POST_WORDS,
}


@lru_cache(maxsize=4096)
def mark_words(marks: frozenset[str]) -> frozenset[str]:
    return frozenset(word for mark in marks for word in words_of(mark))


class Outline:
    def __init__(self, page: ObservedTable, every_place: Mapping[int, Place]) -> None:
        self.page = page
        places = [place for place in every_place.values() if not place.is_embedded]
        elements = [place.term for place in places if isinstance(place.term, Element)]
        self.marks = MarkNames(elements)
        self.words = frozenset().union(*(mark_words(element.marks) for element in elements))
        fields = [field for table in page.family() for field in table.raw]
        self.texts = [field for field in fields if field.is_visible]
        self.links = {field.place.term.id: field for field in fields if field.read == "@href"}
        self._titles, self._summaries = _summaries_of(page)
        self.heading = self._find_heading()
        self._around_heading = {element.id for element in self.heading.place.elements} if self.heading else set()
        self._measure(places)
        # From 0 to 1: how nearly the markup says nothing, as on a page that scripts fill.
        self.bareness = math.exp(-self._mass[page.place.term.id] / max(1, len(page.rows)) / LONG_TEXT)

    def _find_heading(self) -> ObservedField | None:
        own = [field for field in self.page.raw if field.is_visible and (field.varies or len(self.page.rows) == 1)]
        headings = (field for field in own if "h1" in field.tags or (field.kind == WORDS and self.echo(field)))
        return max(headings, key=self._prominence, default=None)

    def _measure(self, places: list[Place]) -> None:
        self._orders = sorted(field.place.order for field in self.texts if field.varies)
        # On a lone page no text is known to be template, so all of it counts.
        is_lone = len(self.page.rows) == 1
        self._mass = _totals((f.place, sum(map(len, f.distinct)) if is_lone else f.mass) for f in self.texts)
        literals = [place for place in places if place.literal and getattr(place.term, "kind", "") != FILLER]
        strings = {*literals, *(field.place for field in self.texts)}
        self._strings = _totals((place, 1) for place in strings)
        self._links = _totals((place, 1) for place in strings if place.is_in(("a", "button")))
        self._sections = [place for place in literals if place.is_in(HEADINGS)]

    def echo(self, field: ObservedField) -> float:
        """How much of the window's title a field's value is, on average."""
        rows = [(page, words_in(value)) for page, value in zip(field.table.pages, field.values, strict=True) if value]

        def share(words: tuple[str, ...], title: str) -> float:
            whole = words_in(title)
            return len(words) / len(whole) if 0 < len(words) <= len(whole) and set(whole).issuperset(words) else 0.0

        shares = [sum(share(words, title.values[page]) for page, words in rows) for title in self._titles]
        return max(shares, default=0.0) / max(1, len(field.values))

    def mentioned(self, field: ObservedField) -> float:
        """The share of a field's values that the page's title, description or keywords have. They sum up a page."""
        rows = [(page, words_in(value)) for page, value in zip(field.table.pages, field.values, strict=True) if value]
        return sum(bool(words) and self._summaries[page].issuperset(words) for page, words in rows) / max(1, len(rows))

    def _prominence(self, field: ObservedField) -> float:
        tags = field.tags
        return field.filled * (("h1" in tags) + (not tags.isdisjoint(HEADINGS)) / 2) + self.echo(field)

    def share(self, element: Element) -> float:
        """The share of the page's data that an element holds."""
        return self._mass[element.id] / max(1, self._mass[self.page.place.term.id])

    def section(self, place: Place) -> Place | None:
        """The template's heading over a place."""
        at = bisect_left(self._sections, place.order, key=lambda each: each.order)
        for heading in reversed(self._sections[max(0, at - 2) : at]):
            depth = next(depth for depth, element in enumerate(heading.elements) if element.tag in HEADINGS)
            if heading.repeats != place.repeats:
                continue
            if max(1 + (depth > 2), depth - SECTION_DEPTH) < place.shared_depth(heading) <= depth:
                return heading
        return None

    def zones(self, place: Place, below: int = 2) -> Features:
        """A wrapper named `has-sidebar` is no sidebar, so one counts by how little it holds, the heading apart."""
        found = dict.fromkeys(_ZONES, 0.0)
        for element in place.elements[below:]:
            words = mark_words(element.marks) | {element.tag}
            for zone, marking in _ZONES.items():
                if not marking.isdisjoint(words) and element.id not in self._around_heading:
                    is_plain = element.tag in marking or (self.heading and not OTHERS_WORDS.isdisjoint(words))
                    found[zone] = max(found[zone], 1 if is_plain else 1 - self.share(element))
        section = None if place.is_embedded else self.section(place)
        is_announced = section is not None and not ASIDE_HEADINGS.isdisjoint(words_in(section.literal))
        return found | {OTHER_THINGS: max(found[OTHER_THINGS], is_announced)}

    def position(self, place: Place) -> Features:
        """Where a place stands among the page's values."""
        elements = place.elements
        block = next((e for e in reversed(elements) if self._strings[e.id] >= STRINGS_IN_A_BLOCK), elements[0])
        rank, strings = bisect_left(self._orders, place.order), max(1, self._strings[block.id])
        start = bisect_left(self._orders, self.heading.place.order) if self.heading else 0
        branch = elements[min(len(elements) - 1, place.shared_depth(self.heading.place) if self.heading else 2)]
        return {
            "far from the heading": math.log1p(abs(rank - start)) / 4,
            "is above the heading": rank < start,
            "late on the page": rank / (len(self._orders) + STRINGS_IN_A_BLOCK),
            "in a large part of the page": math.sqrt(self.share(branch)),
            "among links": self._links[block.id] / strings,
        }


def _summaries_of(page: ObservedTable) -> tuple[list[ObservedField], list[set[str]]]:
    """The window's titles, and for each page the words of those, its description and its keywords."""
    titles = [field for field in page.raw if field.read == "meta:og:title" or (field.is_text and "title" in field.tags)]
    fields = [*titles, *(field for field in page.raw if field.read in ("meta:description", "meta:keywords"))]
    return titles, [{word for field in fields for word in words_in(field.values[at])} for at in range(len(page.rows))]


def _totals(amounts: Iterable[tuple[Place, int]]) -> Counter[int]:
    """For each element, the sum of the amounts in it."""
    totals: Counter[int] = Counter()
    for place, amount in amounts:
        for element in place.elements if amount else ():
            totals[element.id] += amount
    return totals
