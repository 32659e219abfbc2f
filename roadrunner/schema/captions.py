"""The template's words and marks that belong to one value, and to no other."""

from collections import Counter
from collections.abc import Iterator

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat, slots_of
from roadrunner.page.tokens import COLONS
from roadrunner.schema.candidates import USUAL, Candidate, Draft
from roadrunner.schema.model import LONGEST_NAME
from roadrunner.schema.vocabulary import FUNCTION_WORDS

# A label speaks for at most this many values.
VALUES_OF_A_LABEL = 3


class Captions:
    """For the fields of one table."""

    def __init__(self, draft: Draft) -> None:
        self._filled = {field.place: field.filled for field in draft.raw if field.is_text}
        self.depth = len(draft.place.ancestors) if draft.repeat else 0
        members = {field.place for field in draft.raw if field.is_text and (field.varies or not field.place.literal)}
        members |= {child.place for child in draft.children}
        # How many values each element holds: one that holds several cannot name any one of them.
        self.crowd = Counter(element.id for place in members for element in place.elements)
        # How many values have each mark: one that several have is their style.
        self.uses = Counter(mark for place in members for element in self.around(place) for mark in element.marks)

    def around(self, place: Place, crowd: int = 1) -> Iterator[Element]:
        """The elements around a place, from the inside, while they hold no more values than `crowd`."""
        for element in reversed(place.elements[self.depth :]):
            if self.crowd[element.id] > crowd or element.tag in ("body", "html"):
                return
            yield element

    def label(self, place: Place) -> str:
        """The page's own words for what stands in a place."""
        term = place.term
        own = [slot for slot in slots_of(term.body) if slot.after][:1] if isinstance(term, Repeat) else [term]
        for slot in (*own, *self.around(place, VALUES_OF_A_LABEL)):
            if (key := slot.label or slot.after) and key not in FUNCTION_WORDS:
                return _as_written(key, place)
        before = place.before
        if before and before.literal.endswith(COLONS) and self._is_near(place, before):
            return before.literal.rstrip(":： ")
        return ""

    def _is_near(self, place: Place, other: Place) -> bool:
        """Whether nothing else with a value stands between a place and the element that it shares with another."""
        below = place.elements[place.shared_depth(other) :]
        return other.repeats == place.repeats and (not below or self.crowd[below[0].id] <= 1)

    def beside(self, field: Candidate, other: Place | None) -> bool:
        """Whether a neighbouring string is a few words of template that come and go with the field."""
        if not other or not 0 < len(other.literal) <= LONGEST_NAME or not self._is_near(field.place, other):
            return False
        return self._filled.get(other, 1) >= USUAL * field.filled


def follows_label(field: Candidate) -> bool:
    """Whether a field is the value of its label, and not something further in the same row."""
    place = field.place
    is_cell = any(element.tag in ("td", "dd") and element.label for element in place.elements[-1:])
    said = field.cut.prefix or (place.before.literal if place.before else "")
    return bool(field.label) and (is_cell or field.label.casefold() in said.casefold())


def is_set_off(field: Candidate) -> bool:
    """Whether a colon or a cell makes plain that a field's label is one."""
    place = field.place
    is_cell = any(e.tag in ("td", "dd") or (e.label and len(e.content) == 2) for e in place.ancestors[-2:])
    has_colon = field.cut.prefix or (place.before and place.before.literal.endswith(COLONS))
    return bool(field.label and (is_cell or has_colon))


def _as_written(key: str, place: Place) -> str:
    """A label in its own case, if the string that holds it is at hand."""
    for nearby in (place, place.before):
        start = nearby.literal.casefold().find(key) if nearby else -1
        if nearby and start >= 0 and (words := nearby.literal[start : start + len(key)]).casefold() == key:
            return words
    return key
