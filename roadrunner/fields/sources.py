"""Everything in a grammar that can be read as a value."""

from collections.abc import Iterable, Iterator
from itertools import islice

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Text, only_text, slots_of, walk
from roadrunner.page.kinds import FILLER
from roadrunner.page.metadata import linked_values, meta_values
from roadrunner.page.parser import Page
from roadrunner.page.tokens import COLONS
from roadrunner.page.tree import DATA_ATTRIBUTES
from roadrunner.schema.model import PAGE, STRINGS, Source

# A label speaks for a constant this many elements down.
LABEL_REACH = 3
# An element with more strings than this is a section of the page, and not one value in pieces.
STRINGS_IN_A_VALUE = 8


def sources_of(places: Iterable[Place]) -> Iterator[tuple[Place, Source]]:
    for place in places:
        term = place.term
        if isinstance(term, Text):
            if not _is_paragraph(term, place.ancestors[-1]) and (term.literal is None or _may_be_value(place)):
                yield place, Source(term.id)
        elif isinstance(term, Element) and not place.is_embedded:
            if any(_is_paragraph(slot, term) for slot in slots_of(term.content)):
                yield place, Source(term.id, STRINGS)
            elif _may_be_one_value(term):
                yield place, Source(term.id)
            yield from ((place, Source(term.id, "@" + name)) for name in term.attributes)
            if term.marks and term.tag != "img" and not _has_text(term):
                yield place, Source(term.id, "@class")


def every_source(places: Iterable[Place]) -> Iterator[Source]:
    """Constant text and attributes too, which can be picked."""
    for term in (place.term for place in places):
        if isinstance(term, Text):
            yield Source(term.id)
        elif isinstance(term, Element):
            if term.content and not only_text(term):
                yield Source(term.id)
            yield from (
                Source(term.id, "@" + name) for name in dict.fromkeys((*term.attributes, *DATA_ATTRIBUTES, "class"))
            )


def metadata_of(pages: Iterable[Page]) -> list[Source]:
    keys = dict.fromkeys(key for page in pages for key in (*meta_values(page.root), *linked_values(page.root)))
    return [Source(PAGE, key) for key in keys]


def _may_be_value(place: Place) -> bool:
    """Whether template text could be a value that happened not to vary. Most of it is the links of menus."""
    assert isinstance(place.term, Text)
    if place.term.kind == FILLER:
        return False
    is_labelled = any(element.label or element.after for element in place.ancestors[-LABEL_REACH:])
    is_labelled = is_labelled or (place.before is not None and place.before.literal.endswith(COLONS))
    return place.optional or bool(place.repeats) or is_labelled or not place.is_in(("a", "option"))


def _may_be_one_value(element: Element) -> bool:
    """Whether an element is the smallest around a few strings, some of which vary."""
    strings = (term for term in walk(element) if isinstance(term, Text) and term.kind != FILLER)
    first = list(islice(strings, STRINGS_IN_A_VALUE + 1))
    if not 1 < len(first) <= STRINGS_IN_A_VALUE or all(each.literal for each in first) or element.tag == "html":
        return False
    return sum(isinstance(slot, Text) or _has_text(slot) for slot in slots_of(element.content)) > 1


def _is_paragraph(slot: object, parent: Element) -> bool:
    return parent.flow == "prose" and isinstance(slot, Text) and not slot.label and not slot.after


def _has_text(element: Element) -> bool:
    return any(isinstance(slot, Text) or _has_text(slot) for slot in slots_of(element.content))
