"""Everything in a grammar that can be read as a value."""

from collections.abc import Iterable, Iterator

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Text, slots_of
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import COLONS
from roadrunner.schema.model import STRINGS, Source

# A label speaks for a constant this many elements down.
LABEL_REACH = 3


def sources_of(places: Iterable[Place]) -> Iterator[tuple[Place, Source]]:
    for place in places:
        term = place.term
        if isinstance(term, Text):
            if not _is_paragraph(term, place.ancestors[-1]) and (term.literal is None or _may_be_value(place)):
                yield place, Source(term.id)
        elif isinstance(term, Element) and not place.is_embedded:
            if any(_is_paragraph(slot, term) for slot in slots_of(term.content)):
                yield place, Source(term.id, STRINGS)
            yield from ((place, Source(term.id, "@" + name)) for name in term.attributes)
            if term.marks and term.tag != "img" and not _has_text(term):
                yield place, Source(term.id, "@class")


def _may_be_value(place: Place) -> bool:
    """Whether template text could be a value that happened not to vary. Most of it is the links of menus."""
    assert isinstance(place.term, Text)
    if place.term.kind == FILLER:
        return False
    is_labelled = any(element.label or element.after for element in place.ancestors[-LABEL_REACH:])
    is_labelled = is_labelled or (place.before is not None and place.before.literal.endswith(COLONS))
    return place.optional or bool(place.repeats) or is_labelled or not place.is_in(("a", "option"))


def _is_paragraph(slot: object, parent: Element) -> bool:
    return parent.flow == "prose" and isinstance(slot, Text) and not slot.label and not slot.after


def _has_text(element: Element) -> bool:
    return any(isinstance(slot, Text) or _has_text(slot) for slot in slots_of(element.content))
