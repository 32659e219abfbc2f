"""A page as a tree of `Node`s, each of which knows the shape of all that is under it."""

import re
from collections.abc import Container, Iterator
from copy import copy
from functools import cached_property

from roadrunner.page.dom import OPAQUE, TEXT, Dom, children, marks_of, text_of
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tables import square_up
from roadrunner.page.tokens import Lead, lead_of

# Deeper markup is read as text. Real templates end near 40 levels, and this keeps recursion safe.
DEEPEST_STRUCTURE = 90
# A shape of this many features is evidence by itself; a bare `<span>text</span>` looks like any other.
RICH = 5
# Attributes that can hold data.
DATA_ATTRIBUTES = (
    *("href", "src", "data-src", "data-lazy-src", "data-original"),
    *("alt", "title", "aria-label", "datetime", "content", "value"),
)
_LONGEST_WITH_CUES = 60
_DIGIT = re.compile(r"\d")
_CUE = re.compile(r"[^\W\d_]{2,}")
_NOTHING: frozenset[str] = frozenset()


class Node:
    """An element or a string.

    Its `shape` is a set of features of its content: `parent>child` for each pair of tags, each mark,
    and `parent:` for each tag that holds a string. Subtrees with the same `digest` are the same.
    """

    def __init__(self, dom: Dom, page: int = 0, depth: int = 0) -> None:
        self.dom = dom
        self.page = page
        self.tag = tag = dom.tag or ""
        self.children: list[Node] = []
        self.attributes: dict[str, str | None] = {}
        self.marks = self.shape = _NOTHING
        self._traits: frozenset[str] | None = None
        self.text = ""
        if tag == TEXT or depth > DEEPEST_STRUCTURE:
            self.tag, self.text = TEXT, text_of(dom)
            self.size: int = len(self.text)
            self.strings: int = int(bool(self.text))
            self.digest: int = hash(self.text)
            return
        if tag == "table":
            square_up(dom)
        self.attributes = attributes = dom.attributes
        self.marks = marks_of(attributes) if attributes and tag not in ("html", "body") else _NOTHING
        shape: set[str] = set()
        self.size = self.strings = 0
        for child_dom in () if tag in OPAQUE else children(dom):
            child = Node(child_dom, page, depth + 1)
            self.children.append(child)
            self.size += child.size
            self.strings += child.strings
            if child.tag != TEXT:
                shape.add(f"{tag}>{child.tag}")
                shape.update(child.marks, child.shape)
            elif child.text:
                shape.add(f"{tag}:")
        self.shape = frozenset(shape)
        data = tuple(map(attributes.get, DATA_ATTRIBUTES)) if attributes else ()
        self.digest = hash((tag, self.marks, data, *[child.digest for child in self.children]))

    def traits(self, landmarks: Container[str]) -> frozenset[str]:
        """The shape, with the kinds of the strings, and the strings that are landmarks behind a `"`."""
        if self._traits is None:
            if self.tag == TEXT:
                self._traits = text_traits(self.text, landmarks)
            else:
                self._traits = self.shape.union(*[child.traits(landmarks) for child in self.children])
        return self._traits

    def opened(self, selectors: frozenset[str]) -> "Node":
        """The node with the children that match a selector replaced by their own children."""
        if not selectors:
            return self
        node = copy(self)
        node.children = [
            inner
            for child in self.children
            for inner in (child.children if any(child.tag + mark in selectors for mark in child.marks) else [child])
        ]
        return node

    def forget_traits(self) -> dict[int, "Node"]:
        """Readies the tree for other landmarks, and gives its elements by their place in memory."""
        elements = {}
        for node in self.walk():
            node._traits = None
            if node.tag != TEXT:
                elements[node.dom.mem_id] = node
        return elements

    @cached_property
    def lead(self) -> Lead | None:
        return lead_of(self.dom) if self.size or self.tag in ("td", "th") else None

    def walk(self) -> Iterator["Node"]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack += node.children[::-1]


def text_traits(text: str, landmarks: Container[str]) -> frozenset[str]:
    if text in landmarks:
        return frozenset(('"' + text,))
    kind = kind_of(text)
    if kind == WORDS:
        return frozenset(cue for cue in cues_of(text) if cue in landmarks) or _NOTHING
    return _NOTHING if kind == FILLER else frozenset(("=" + kind,))


def cues_of(text: str) -> list[str]:
    """The words beside a number, each behind a `~`: `12 comments` is told from `3 hours ago` by them."""
    if len(text) > _LONGEST_WITH_CUES or not _DIGIT.search(text):
        return []
    return ["~" + word.removesuffix("s") for word in _CUE.findall(text)]


def resemblance(a: frozenset[str], b: frozenset[str]) -> float:
    """The share of two sets' members that both have; 1 if both are empty."""
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if a or b else 1.0
