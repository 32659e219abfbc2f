"""A page as both languages see it: numbered nodes, two relations between them, and labels."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import product

from roadrunner.page.attributes import BACKGROUND, LARGEST, REAL, attribute
from roadrunner.page.dom import INLINE, OPAQUE, TEXT, Dom, children, collapse, marks_of, text_of
from roadrunner.page.embedded import embedded_data
from roadrunner.page.kinds import is_filler
from roadrunner.page.metadata import linked_values, meta_values
from roadrunner.page.tables import COLUMN, HEADER, square_up
from roadrunner.page.tokens import lead_of

RELATIONS = ("firstchild", "nextsibling")
NOT = "not_"
# So much of a text makes its label.
LONGEST_SPELLING = 60
_CARRIERS = "meta[content]:not([itemprop]), link[rel=canonical], script:not([src])"
_CONTROL = re.compile("[\x00-\x1f\ud800-\udfff]")


@lru_cache(maxsize=4096)
def spelled(prefix: str, text: str) -> str:
    """A predicate's name. It has only ASCII letters, digits and `_`, so no text of a page can end it."""
    plain = re.sub(r"[^0-9A-Za-z\x80-\U0010ffff]", "_", text[:LONGEST_SPELLING])
    return f"{prefix}_" + re.sub(r"[^\x00-\x7f]", lambda found: f"u{ord(found[0]):x}", plain)


def mark_label(mark: str) -> str:
    return spelled({".": "class", "#": "id"}.get(mark[0], "mark"), mark[1:].removesuffix("]"))


def lead_label(words: str) -> str:
    return spelled("starts", words.removesuffix("(s)").removesuffix("s"))


def attribute_label(name: str) -> str:
    """A value in an attribute's JSON is known by the attribute."""
    return spelled("has", name if name in (REAL, LARGEST, BACKGROUND) else name.partition("/")[0])


def _filled_attributes(node: Dom) -> Iterator[str]:
    names = (*node.attributes, "href", "src", REAL, LARGEST, BACKGROUND)
    return (attribute_label(name) for name in names if attribute(node.attributes, name))


def _data_names(node: Dom) -> Iterable[str]:
    return (*embedded_data(node), *linked_values(node)) if node.tag == "script" else ()


# A node's labels, by their first word.
_FAMILIES: dict[str, Callable[[Dom], Iterable[str]]] = {
    "label": lambda node: [spelled("label", node.tag or "")] * node.is_element_node,
    **dict.fromkeys(("class", "id", "mark"), lambda node: map(mark_label, marks_of(node.attributes))),
    "is": lambda node: [spelled("is", f"{node.tag}{mark}") for mark in ("", *marks_of(node.attributes))],
    "starts": lambda node: [lead_label(lead.key)] if (lead := lead_of(node)) else [],
    "says": lambda node: [spelled("says", text_of(node))] if node.is_text_node else [],
    "has": _filled_attributes,
    "data": lambda node: [spelled("data", name) for name in _data_names(node)],
}
_FLAGS: dict[str, Callable[["Facts", int], bool]] = {
    "root": lambda page, node: node == 0,
    "leaf": lambda page, node: page.down[node] is None,
    "firstsibling": lambda page, node: page.left[node] is None,
    "lastsibling": lambda page, node: page.right[node] is None,
    "string": lambda page, node: page.nodes[node].tag == TEXT,
    "inline": lambda page, node: page.nodes[node].tag == TEXT or page.nodes[node].tag in INLINE,
    "blank": lambda page, node: node not in page.with_text,
    "filler": lambda page, node: node not in page.with_words,
    "heading_row": lambda page, node: page.nodes[node].attributes.get(COLUMN) == HEADER,
    "selected": lambda page, node: page.nodes[node].mem_id in page.selected,
}


def is_label(name: str) -> bool:
    family, _, rest = (name := name.removeprefix(NOT)).partition("_")
    return name in _FLAGS or (family in (*_FAMILIES, "meta") and bool(rest))


class Facts:
    """Nodes are numbered in page order. Scripts and metadata are no content, and follow as the root's last children."""

    def __init__(self, root: Dom, selected: Iterable[Dom] = ()) -> None:
        self.selected: set[int] = {node.mem_id for node in selected}
        self.nodes: list[Dom] = []
        self.up: list[int | None] = []
        self._meta: dict[str, int] = {}
        self._labels = cache(lambda family, node: frozenset(_FAMILIES[family](self.nodes[node])))
        stack: list[tuple[Dom, int | None]] = [*((each, 0) for each in root.css(_CARRIERS)[::-1]), (root, None)]
        self.with_text: set[int] = set()
        self.with_words: set[int] = set()
        while stack:
            stack += self._add(*stack.pop())
        self.down: list[int | None] = [None] * len(self.nodes)
        self.left: list[int | None] = self.down[:]
        self.right: list[int | None] = self.down[:]
        for node in reversed(range(1, len(self.nodes))):
            parent = self.up[node] or 0
            self.right[node], self.down[parent] = self.down[parent], node
            if (following := self.right[node]) is not None:
                self.left[following] = node
            for group in self.with_text, self.with_words:
                group.update([parent] * (node in group))
        above = [up if left is None else None for up, left in zip(self.up, self.left, strict=True)]
        # Where each relation leads from a node, forwards and backwards.
        self.beside = dict(
            zip(product(RELATIONS, (True, False)), (self.down, above, self.right, self.left), strict=True)
        )

    def _add(self, dom: Dom, parent: int | None) -> list[tuple[Dom, int | None]]:
        """Numbers a node, unless it is white space, and gives its children from the last."""
        node = len(self.nodes)
        if dom.is_text_node:
            if not (text := text_of(dom)):
                return []
            self.with_text.add(node)
            self.with_words.update([node] * (not is_filler(text)))
        elif dom.tag == "table":
            square_up(dom)
        elif dom.tag in ("meta", "link"):
            for key in meta_values(dom):
                self._meta.setdefault(spelled("meta", key.partition(":")[2]), node)
        self.nodes.append(dom)
        self.up.append(parent)
        return [] if dom.tag in (TEXT, "script", *OPAQUE) else [(child, node) for child in reversed(children(dom))]

    def holds(self, label: str, node: int) -> bool:
        if label.startswith(NOT):
            return not self.holds(label.removeprefix(NOT), node)
        if label in _FLAGS:
            return _FLAGS[label](self, node)
        family = label.partition("_")[0]
        return self._meta.get(label) == node if family == "meta" else label in self._labels(family, node)

    def text(self, node: int) -> str:
        dom = self.nodes[node]
        if dom.tag in ("meta", "link"):
            return attribute(dom.attributes, "content") or attribute(dom.attributes, "href")
        return collapse(dom.text()) if dom.tag == "script" else text_of(dom)

    def printed(self, labels: Collection[str], attributes: Collection[str]) -> str:
        """With each node's tag and text, and those of these labels and attributes that it has."""
        lines = (" ".join(self._about(node, labels, attributes)) for node in range(len(self.nodes)))
        return "\n".join([*(f"#defined {name}/1." for name in labels), *lines, ""])

    def _about(self, node: int, labels: Collection[str], attributes: Collection[str]) -> Iterator[str]:
        true = [*self._labels("label", node), *(name for name in labels if self.holds(name, node))]
        yield from (f"{name}({node})." for name in dict.fromkeys(true))
        for name, other in zip(RELATIONS, (self.down[node], self.right[node]), strict=True):
            if other is not None:
                yield f"{name}({node},{other})."
        for name in attributes:
            if value := attribute(self.nodes[node].attributes, name):
                yield f"attribute({node},{_quoted(name)},{_quoted(value)})."
        yield f"text({node},{_quoted(self.text(node))})."


def _quoted(text: str) -> str:
    return '"' + _CONTROL.sub("\ufffd", text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def comment(text: str) -> str:
    return "% " + "".join(each if each.isprintable() else " " for each in text)
