"""The one reader of labels: which of the template's words and marks belong to one value, and to no other."""

from collections import Counter
from collections.abc import Collection, Iterator

from roadrunner.fields.vocabulary import FUNCTION_WORDS
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat, slots_of
from roadrunner.page.tokens import COLONS
from roadrunner.schema.model import LONGEST_NAME

# A label speaks for at most this many values.
VALUES_OF_A_LABEL = 3


class Captions:
    """For the values of one table, whose rows start `depth` elements down."""

    def __init__(self, values: Collection[Place], depth: int) -> None:
        self.depth = depth
        # How many values each element holds: one that holds several cannot name any one of them.
        self.crowd = Counter(element.id for place in values for element in place.elements)
        # How many values have each mark: one that several have is their style.
        self.uses = Counter(mark for place in values for element in self.around(place) for mark in element.marks)

    def around(self, place: Place, crowd: int = 1) -> Iterator[Element]:
        """The elements around a place, from the inside, while they hold no more values than it does, or `crowd`."""
        crowd = max(crowd, self.crowd[place.term.id])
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
        words = self.beside(place, place.before)
        return words.rstrip(":： ") if words.endswith(COLONS) else ""

    def beside(self, place: Place, other: Place | None) -> str:
        """The few words of template in a neighbouring place, if no other value stands between the two."""
        if not other or not 0 < len(other.literal) <= 2 * LONGEST_NAME or other.repeats != place.repeats:
            return ""
        below = place.elements[place.shared_depth(other) :]
        is_near = not below or self.crowd[below[0].id] <= max(1, self.crowd[place.term.id])
        return other.literal if is_near else ""


def _as_written(key: str, place: Place) -> str:
    """A label in its own case, if the string that holds it is at hand."""
    for nearby in (place, place.before):
        start = nearby.literal.casefold().find(key) if nearby else -1
        if nearby and start >= 0 and (words := nearby.literal[start : start + len(key)]).casefold() == key:
            return words
    return key
