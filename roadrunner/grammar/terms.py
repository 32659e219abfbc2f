"""The terms of a union-free regular expression over well-formed pages.

Because pages are trees, an `Element` stands for a start tag, its content and its end tag at once. Strings
and elements are *slots*: places where something stands on the page. Each has an id that never changes, by
which fields refer to it. A labelled row that changes places stands once in each, with the same id. So does
a value of records that are built in several ways.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True, slots=True)
class Text:
    """A string: template text if `literal` is set, else `#PCDATA`."""

    id: int
    literal: str | None = None
    kind: str = "words"  # what its sample values were: price, date, number, ...
    label: str = ""  # the label that it starts with
    after: str = ""  # the label, in a sibling, whose value it is
    cues: frozenset[str] = frozenset()  # words that nearly all its values had beside a number


@dataclass(frozen=True, slots=True)
class Element:
    id: int
    tag: str
    content: "Terms" = ()
    marks: frozenset[str] = frozenset()  # the classes, id and the like that all its samples had
    label: str = ""
    after: str = ""
    attributes: tuple[str, ...] = ()  # those whose value varies
    flow: Literal["none", "inline", "prose"] = "none"  # which children melt into its strings
    keeps: frozenset[str] = frozenset()  # and which of those do not
    repairs: tuple[str, ...] = ()  # what its markup needs first, by the names of `page.repairs`
    variants: frozenset[str] = frozenset()  # marks that only some of its samples had
    anchors: frozenset[str] = frozenset()  # slots, by tag and mark, at any depth: what is around them is looked through
    nested: str = ""  # the anchor that stands inside itself, as replies do. It is lifted out first
    closed: bool = False  # on the root: all samples had the end tag of `body` or `html`
    rows: str = ""  # on the root: the user's selector for the rows


@dataclass(frozen=True, slots=True)
class Option:
    """`( body )?`"""

    body: "Terms"


@dataclass(frozen=True, slots=True)
class Repeat:
    """`( body )+`"""

    id: int
    body: "Terms"


Slot: TypeAlias = Text | Element
Term: TypeAlias = Text | Element | Option | Repeat
Terms: TypeAlias = tuple[Term, ...]


def slots_of(terms: Terms) -> Iterator[Slot]:
    """The slots of one element's content, in order."""
    for term in terms:
        if isinstance(term, Option | Repeat):
            yield from slots_of(term.body)
        else:
            yield term


def inside(term: Term) -> Terms:
    return () if isinstance(term, Text) else term.content if isinstance(term, Element) else term.body


def walk(term: Term) -> Iterator[Term]:
    """The term and all terms under it, in page order."""
    stack = [term]
    while stack:
        yield (term := stack.pop())
        stack.extend(reversed(inside(term)))


def last_id(term: Term) -> int:
    return max(each.id for each in walk(term) if not isinstance(each, Option))


def are_builds(a: Slot, b: Slot) -> bool:
    """Whether two slots are ways to build one record. They share slots, so no turn of an iterator has both."""
    if a.id == b.id or isinstance(a, Text) or isinstance(b, Text):
        return False
    own, other = ({term.id for term in walk(slot) if isinstance(term, Slot)} for slot in (a, b))
    return not own.isdisjoint(other)


def only_text(element: Element) -> Text | None:
    """The slot of an element that holds one string and nothing else."""
    slots = list(slots_of(element.content))
    return slots[0] if len(slots) == 1 and isinstance(slots[0], Text) and not slots[0].label else None
