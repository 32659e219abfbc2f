"""Where each slot and iterator stands in a grammar: what is around it, and what is said just before it."""

from dataclasses import dataclass, field

from roadrunner.grammar.parts import JSON
from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Terms, Text
from roadrunner.page.kinds import FILLER


@dataclass(eq=False)
class Place:
    term: Slot | Repeat
    order: int
    ancestors: tuple[Element, ...]  # from the root down
    repeats: tuple[int, ...]  # the iterators around it, from the outermost
    row_depth: int  # how many of the ancestors are outside the innermost iterator
    optional: bool  # it may be absent from its row
    before: "Place | None"  # the string before it, apart from punctuation
    following: "Place | None" = field(default=None, repr=False)

    @property
    def elements(self) -> tuple[Element, ...]:
        """The elements that it is or is in, from the root down."""
        return (*self.ancestors, self.term) if isinstance(self.term, Element) else self.ancestors

    @property
    def literal(self) -> str:
        return (isinstance(self.term, Text) and self.term.literal) or ""

    @property
    def is_embedded(self) -> bool:
        """Whether it is in a script's data, and not in the page's markup."""
        return len(elements := self.elements) > 1 and elements[1].tag == JSON

    def is_in(self, tags: frozenset[str] | tuple[str, ...]) -> bool:
        return any(element.tag in tags for element in self.elements)

    def is_under(self, term: Slot | Repeat) -> bool:
        return any(element.id == term.id for element in self.ancestors)

    def shared_depth(self, other: "Place") -> int:
        pairs = zip(self.elements, other.elements, strict=False)
        return sum(a.id == b.id for a, b in pairs)


def places_of(root: Element) -> dict[int, Place]:
    """By id, in page order."""
    places: dict[int, Place] = {}
    waiting: list[Place] = []
    last: Place | None = None

    def visit(
        terms: Terms, ancestors: tuple[Element, ...], repeats: tuple[int, ...], depth: int, optional: bool
    ) -> None:
        nonlocal last
        for term in terms:
            if isinstance(term, Option):
                visit(term.body, ancestors, repeats, depth, True)
                continue
            if term.id in places:
                continue
            place = places[term.id] = Place(term, len(places), ancestors, repeats, depth, optional, last)
            if isinstance(term, Repeat):
                visit(term.body, ancestors, (*repeats, term.id), len(ancestors), False)
            elif isinstance(term, Element):
                visit(term.content, (*ancestors, term), repeats, depth, optional)
            elif term.kind != FILLER or term.literal is None:
                for earlier in waiting:
                    earlier.following = place
                waiting[:] = [place]
                last = place

    visit((root,), (), (), 0, False)
    return places
