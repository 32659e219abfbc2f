"""A page as a tree of `Node`s, each of which knows the shape of all that is under it."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal

from roadrunner.page.attributes import LAZY, PLAIN, data_of
from roadrunner.page.dom import OPAQUE, TEXT, Dom, children, marks_of, text_of
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.regexes import regex
from roadrunner.page.repairs import repair
from roadrunner.page.tables import square_up
from roadrunner.page.tokens import Lead, lead_of

# Deeper markup is read as text. Real templates end near 40 levels, and this keeps recursion safe.
DEEPEST_STRUCTURE = 90
# A shape of this many features is evidence by itself; a bare `<span>text</span>` looks like any other.
RICH = 5
# The attributes that hold data on any site.
DATA_ATTRIBUTES = (*PLAIN, *LAZY)
_LONGEST_WITH_CUES = 60
_SHORTEST_SENTENCE = 45
_STOPS = (".", "!", "?", "。", "…")
_SENTENCE, _CODE = "~.", "~A0"
_CODE_FORM = regex(r"[A-Z\d][A-Z\d_./-]{3,}")
_DIGIT = regex(r"\d")
_CUE = regex(r"[^\W\d_]{2,}")
_NO_ATTRIBUTES: Mapping[str, str | None] = {}
_NOTHING: frozenset[str] = frozenset()


class Node:
    """An element or a string.

    Its `shape` is a set of features of its content: `parent>child` for each pair of tags, each mark,
    and `parent:` for each tag that holds a string. Subtrees with the same `digest` are the same.
    """

    __slots__ = (
        "_lead",
        "_traits",
        "attributes",
        "children",
        "depth",
        "digest",
        "dom",
        "marks",
        "page",
        "shape",
        "size",
        "strings",
        "tag",
        "text",
    )

    def __init__(self, dom: Dom, page: int = 0, depth: int = 0) -> None:
        self.dom = dom
        self.page, self.depth = page, depth
        self.tag = tag = dom.tag or ""
        self.children: Sequence[Node] = ()
        self.attributes: Mapping[str, str | None] = _NO_ATTRIBUTES
        self.marks = self.shape = _NOTHING
        self._traits: frozenset[str] | None = None
        self._lead: Lead | Literal[False] | None = False
        if tag == TEXT or depth > DEEPEST_STRUCTURE:
            self.tag, self.text = TEXT, text_of(dom)
            self.size: int = len(self.text)
            self.strings: int = 1 if self.text else 0
            self.digest: int = hash(self.text)
            return
        self.text = ""
        if tag == "table":
            square_up(dom)
        data = None
        if attributes := dom.attributes:
            self.attributes, data = attributes, data_of(attributes) or None
            self.marks = marks_of(attributes) if tag not in ("html", "body") else _NOTHING
        size = strings = 0
        parts, digests = set(), []
        self.children = () if tag in OPAQUE else [Node(child, page, depth + 1) for child in children(dom)]
        for child in self.children:
            size += child.size
            strings += child.strings
            digests.append(child.digest)
            if child.tag != TEXT or child.text:
                parts.add((child.tag, child.marks, child.shape))
        self.size, self.strings = size, strings
        self.shape = _shape(tag, frozenset(parts))
        # Without text, an element may still differ in a `<noscript>`.
        self.digest = hash((tag, self.marks, data, size or dom.text().strip(), *digests))

    def traits(self, landmarks: Container[str]) -> frozenset[str]:
        """The shape, with the kinds of the strings, and the strings that are landmarks behind a `"`."""
        if self._traits is None:
            if self.tag == TEXT:
                self._traits = text_traits(self.text, landmarks)
            else:
                self._traits = _union(self.shape, frozenset([child.traits(landmarks) for child in self.children]))
        return self._traits

    def repaired(self, names: Sequence[str]) -> "Node":
        """The node after these repairs, which change the page itself."""
        if not names:
            return self
        repair(self.dom, names)
        return Node(self.dom, self.page, self.depth)

    @property
    def lead(self) -> Lead | None:
        if self._lead is False:
            self._lead = lead_of(self.dom) if self.size or self.tag in ("td", "th") else None
        return self._lead

    def walk(self) -> Iterator["Node"]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.children:
                stack += node.children[::-1]


# Like subtrees share one set, which saves most of the time and memory of a long list.
@lru_cache(maxsize=4096)
def _shape(tag: str, parts: frozenset[tuple[str, frozenset[str], frozenset[str]]]) -> frozenset[str]:
    pairs = [f"{tag}:" if child == TEXT else f"{tag}>{child}" for child, _, _ in parts]
    return frozenset(pairs).union(*[marks for _, marks, _ in parts], *[shape for _, _, shape in parts])


@lru_cache(maxsize=4096)
def _union(shape: frozenset[str], parts: frozenset[frozenset[str]]) -> frozenset[str]:
    return shape.union(*parts)


def text_traits(text: str, landmarks: Container[str]) -> frozenset[str]:
    if text in landmarks:
        return frozenset(('"' + text,))
    kind = kind_of(text)
    if kind == WORDS:
        return frozenset(cue for cue in cues_of(text) if cue in landmarks) or _NOTHING
    return _NOTHING if kind == FILLER else frozenset(("=" + kind,))


def cues_of(text: str) -> list[str]:
    """The words beside a number, each behind a `~`: `12 comments` is told from `3 hours ago` by them.

    A sentence and a code such as `KX-204` have a cue for their form.
    """
    if len(text) >= _SHORTEST_SENTENCE and text.endswith(_STOPS):
        return [_SENTENCE]
    if len(text) > _LONGEST_WITH_CUES or not _DIGIT.search(text):
        return []
    return ["~" + word.removesuffix("s") for word in _CUE.findall(text)] + [_CODE] * bool(_CODE_FORM.fullmatch(text))


def resemblance(a: frozenset[str], b: frozenset[str]) -> float:
    """The share of two sets' members that both have; 1 if both are empty."""
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if a or b else 1.0
