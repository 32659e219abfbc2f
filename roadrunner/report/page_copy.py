"""A harmless copy of an untrusted page: known tags, a few plain attributes, and text.

The copy is a list of nodes, not markup. The report builds elements from it one by one, so no browser ever parses
anything that the page wrote. Text is cut into numbered pieces at the edges of values, for highlighting.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from roadrunner.grammar.parts import JSON
from roadrunner.page.dom import INLINE, NOT_CONTENT, OPAQUE, TEXT, Dom

_KEPT = frozenset(
    "a abbr b bdi big blockquote br caption cite code dd del div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i"  # noqa: SIM905
    " ins kbd li mark nav ol p pre q rp rt ruby s small span strike strong sub sup table tbody td tfoot th thead tr"
    " tt u ul".split()
)
_CONTROLS = frozenset(("button", "select", "option", "input"))
_ATTRIBUTES = {
    "colspan": re.compile(r"[0-9]{1,3}"),
    "rowspan": re.compile(r"[0-9]{1,3}"),
    "dir": re.compile("rtl|ltr|auto"),
    "lang": re.compile(r"[A-Za-z0-9-]{2,20}"),
}
# Of a picture's alternative text, which stands in for it.
LONGEST_CAPTION = 40
_VISIBLE = re.compile(r"\S")


class Span(NamedTuple):
    """A stretch of a page's text, counted in characters other than white space."""

    start: int
    stop: int


class Copy:
    def __init__(self, root: Dom) -> None:
        self._nodes: list[list[Any]] = []  # [parent, tag, attributes], or [parent, text]
        self._spans: dict[int, Span] = {}
        self._elements: dict[int, int] = {}
        self._length = 0
        self._starts: list[int] = []
        stack = [(root, self._open(root, -1), 0, _content(root))]
        while stack:
            element, index, start, rest = stack[-1]
            child = next(rest, None)
            if child is None:
                self._spans[element.mem_id] = Span(start, self._length)
                stack.pop()
            elif isinstance(child, list):
                self._add_string(child, index)
            else:
                stack.append((child, self._open(child, index), self._length, _content(child)))

    def _open(self, element: Dom, parent: int) -> int:
        tag, given = element.tag or "", element.attributes
        kept = {name: text for name, form in _ATTRIBUTES.items() if form.fullmatch(text := given.get(name) or "")}
        if tag == "img":
            kept |= {"class": "picture", "data-caption": (given.get("alt") or "")[:LONGEST_CAPTION]}
        elif tag in _CONTROLS or tag == "title":
            kept["class"] = tag
        safe = tag if tag in _KEPT else "span" if tag in INLINE or tag in (*_CONTROLS, "meta") else "div"
        self._elements[element.mem_id] = len(self._nodes)
        self._nodes.append([parent, safe, kept])
        return len(self._nodes) - 1

    def _add_string(self, parts: list[Dom], parent: int) -> None:
        text = "".join(part.text_content or "" for part in parts)
        span = Span(self._length, self._length + len("".join(text.split())))
        self._spans.update((part.mem_id, span) for part in parts)
        self._length = span.stop
        self._nodes.append([parent, text if span.stop > span.start else " "])

    def span(self, first: Dom, last: Dom) -> Span | None:
        """None for siblings that are not shown, or have no text."""
        a, b = self._spans.get(first.mem_id), self._spans.get(last.mem_id)
        return Span(a.start, b.stop) if a and b and a.start < b.stop else None

    def element(self, element: Dom) -> int | None:
        return self._elements.get(element.mem_id)

    def cut(self, spans: Iterable[Span]) -> list[list[Any]]:
        """The nodes, with each string as a list of pieces that lie wholly in or out of each span."""
        edges = sorted({edge for span in spans for edge in span})
        nodes, at = [], 0
        for node in self._nodes:
            if len(node) == 2 and node[1] != " ":
                offsets = [found.start() for found in _VISIBLE.finditer(node[1])]
                inner = edges[bisect_right(edges, at) : bisect_left(edges, at + len(offsets))]
                self._starts += [at, *inner]
                cuts = [0, *(offsets[edge - at] for edge in inner), len(node[1])]
                nodes.append([node[0], [node[1][a:b] for a, b in pairwise(cuts)]])
                at += len(offsets)
            else:
                nodes.append(node)
        return nodes

    def pieces(self, span: Span) -> tuple[int, int]:
        """The range of pieces that `cut` made of a span."""
        return bisect_left(self._starts, span.start), bisect_left(self._starts, span.stop)


def is_copied(tag: str | None) -> bool:
    """Embedded data is no part of what a reader sees."""
    return tag not in NOT_CONTENT and tag != JSON


def _content(element: Dom) -> Iterator[Dom | list[Dom]]:
    """Child elements, and strings as the text nodes that comments and scripts have cut them into."""
    string: list[Dom] = []
    for child in () if element.tag in OPAQUE else element.iter(include_text=True):
        if child.tag == TEXT:
            string.append(child)
        elif child.is_element_node and is_copied(child.tag) and (child.tag != "meta" or "itemprop" in child.attributes):
            if string:
                yield string
            string = []
            yield child
    if string:
        yield string
