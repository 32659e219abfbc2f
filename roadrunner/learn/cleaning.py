"""A page as the tree that both models read.

Only elements with visible text stay, and an element with one child is merged with it. What is left is of three kinds.
A *box* holds other boxes and lines. A *line* is the text between two breaks, such as a paragraph or a list item.
A *piece* is a link, span or string within a line. A value is made of lines or pieces.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import PurePath
from urllib.parse import urlsplit

from roadrunner.page.dom import HEADINGS, INLINE, OPAQUE, Dom, children, text_between, text_of
from roadrunner.page.kinds import is_filler
from roadrunner.page.metadata import meta_values
from roadrunner.page.parser import Page
from roadrunner.page.words import words_of

BOX, LINE, PIECE = "box", "line", "piece"
STRING = "text"  # the tag of what has none

# Deeper markup is read as text, which keeps recursion safe.
_DEEPEST = 90
# A longer line with words of its own is prose, whose links and bold words are not values.
_LONGEST_WITH_PIECES = 120
_DESCRIBING = ("itemprop", "rel", "property", "class", "id", "data-testid", "role")
# As in `/authors/ada`, which tells what a link leads to.
_FIRST_FOLDER = re.compile(r"^(?:[a-z]*:?//[^/]+)?/([a-z]+)\b")
_NOT_READ = OPAQUE | {"head", "select"}
_PLAIN_TAGS = frozenset(("div", "span", "section", STRING))
_NOT_SHOWN = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
# What stands between two facts in one string, as in `By Ada Byrne | May 2`.
_DIVIDER = re.compile(r" [|·•/–—-] |(?<=\D): ")


@dataclass(eq=False)
class CleanNode:
    kind: str
    tags: list[str]  # of the elements that were merged, the outermost first
    marks: list[str]  # the words of their classes, ids and the like, the innermost first
    text: str = ""  # empty in a box
    children: list["CleanNode"] = field(default_factory=list)
    parent: "CleanNode | None" = None
    index: int = 0  # in the page, in pre-order
    end: int = 0  # the index after its last descendant
    sibling: int = 0
    depth: int = 0
    xpath: str = ""
    path: int = 0  # the same for the nodes of a page that stand in like places, such as the items of a list

    @property
    def tag(self) -> str:
        """The one of its tags that says most."""
        telling = [tag for tag in self.tags if tag in HEADINGS] or [tag for tag in self.tags if tag not in _PLAIN_TAGS]
        return (telling or self.tags)[0]

    def lineage(self) -> Iterator["CleanNode"]:
        """Itself, then its ancestors."""
        node: CleanNode | None = self
        while node:
            yield node
            node = node.parent

    def holds(self, other: "CleanNode") -> bool:
        return self.index <= other.index < self.end


@dataclass(eq=False)
class CleanPage:
    nodes: list[CleanNode]  # in pre-order
    statements: dict[str, str]  # what its head says: the title, the host, and meta values by key
    site: str  # its host, or else its folder

    def __post_init__(self) -> None:
        self.texts = [node for node in self.nodes if node.text]
        self.lines = [node for node in self.nodes if node.kind == LINE]


def cleaned(page: Page) -> CleanPage:
    statements = meta_values(page.root)
    if title := page.root.css_first("head > title"):
        statements["title"] = text_of(title)
    nodes: list[CleanNode] = []
    if root := _element(page.root, 0):
        _number(root, nodes, {})
    statements["host"] = _host(page, statements)
    return CleanPage(nodes, statements, statements["host"] or str(PurePath(page.name or "").parent))


def _host(page: Page, statements: dict[str, str]) -> str:
    for address in page.url, statements.get("meta:canonical"), statements.get("meta:og:url"):
        try:
            if host := urlsplit(address or "").hostname:
                return host
        except ValueError:
            continue
    return ""


def _element(dom: Dom, depth: int) -> CleanNode | None:
    """A piece if it is inline and holds no break, else a line or a box. None if it shows no text."""
    tag = dom.tag or ""
    if dom.is_text_node or depth > _DEEPEST:
        return _string(text_of(dom))
    if tag in _NOT_READ:
        return None
    found = [(child, _element(child, depth + 1)) for child in children(dom)]
    runs = [(is_inline, list(run)) for is_inline, run in groupby(found, lambda each: _is_inline(*each))]
    parts: list[CleanNode] = []
    for is_inline, run in runs:
        inner = [node for _, node in run if node]
        if inner:
            parts += [_joined(inner, text_between(run[0][0], run[-1][0]))] if is_inline else inner
    if not parts:
        return None
    if tag not in INLINE or len(parts) > 1:
        for part in parts:
            part.kind = LINE if part.kind == PIECE else part.kind
    node = parts[0] if len(parts) == 1 else CleanNode(BOX, [], [], children=parts)
    node.tags = [tag, *(each for each in node.tags if each != STRING)]
    node.marks = list(dict.fromkeys(node.marks + _marks(dom)))
    return node


def _is_inline(dom: Dom, node: CleanNode | None) -> bool:
    return node.kind == PIECE if node else dom.is_text_node or (dom.tag != "br" and dom.tag in INLINE | {"meta"})


def _string(text: str) -> CleanNode | None:
    if not text:
        return None
    parts = _DIVIDER.split(text) if len(text) <= _LONGEST_WITH_PIECES else []
    pieces = [CleanNode(PIECE, [STRING], [], part) for part in parts if len(parts) > 1 and not is_filler(part)]
    return CleanNode(PIECE, [STRING], [], text, pieces)


def _joined(pieces: Sequence[CleanNode], text: str) -> CleanNode:
    if len(pieces) == 1:
        return pieces[0]
    pieces = [piece for piece in pieces if not is_filler(piece.text)]
    # Two elements that touch in the middle of a word are parted by a style sheet.
    for before, after in pairwise(pieces):
        are_elements = STRING not in (before.tags[0], after.tags[0])
        if are_elements and len(before.text) > 1 and before.text[-1].isalnum() and after.text[0].isalpha():
            text = text.replace(before.text + after.text, f"{before.text} {after.text}", 1)
    is_prose = len(text) > _LONGEST_WITH_PIECES and any(piece.tags == [STRING] for piece in pieces)
    marks = [mark for piece in pieces for mark in piece.marks] if len(pieces) == 1 else []
    return CleanNode(PIECE, [STRING], marks, text or " ".join(each.text for each in pieces), [] if is_prose else pieces)


def _marks(dom: Dom) -> list[str]:
    if dom.tag in ("html", "body"):  # their classes describe the whole page
        return []
    values = dom.attributes
    described = [values.get(name) or "" for name in _DESCRIBING] + _FIRST_FOLDER.findall(values.get("href") or "")
    words = [word for text in described for word in words_of(text) if len(word) > 2]
    return ["hidden", *words] if "hidden" in values or _NOT_SHOWN.search(values.get("style") or "") else words


def _number(node: CleanNode, nodes: list[CleanNode], paths: dict[object, int]) -> None:
    node.index = len(nodes)
    nodes.append(node)
    seen: dict[str, int] = {}
    for sibling, child in enumerate(node.children):
        seen[child.tags[0]] = seen.get(child.tags[0], 0) + 1
        child.parent, child.sibling, child.depth = node, sibling, node.depth + 1
        child.xpath = f"{node.xpath}/{child.tags[0]}[{seen[child.tags[0]]}]"
        # Boxes are told apart by their marks. A list item may have a mark that the next lacks.
        step = (node.path, child.tags[0], child.kind == PIECE, *(node.marks if node.kind == BOX else ()))
        child.path = paths.setdefault(step, len(paths) + 1)
        _number(child, nodes, paths)
    node.end = len(nodes)
