"""Anchors: elements that their tag and marks identify, whatever their ancestors are."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from roadrunner.grammar.terms import Element
from roadrunner.page.dom import Dom, children, marks_of
from roadrunner.page.regexes import regex
from roadrunner.page.repairs import repair
from roadrunner.page.tables import square_up

Run = tuple[Dom, Dom]  # the first and the last of some siblings
DEPTH = "data-depth"
_PLAIN_TAG = regex(r"[a-z][a-z0-9-]*")
_MARK = regex(r"[.#\[]")


def css_for(tag: str, marks: Iterable[str]) -> str:
    """A CSS selector that finds at least the elements with this tag and these marks."""
    return (tag if _PLAIN_TAG.fullmatch(tag) else "*") + "".join(map(_css_for_mark, sorted(marks)))


def _css_for_mark(mark: str) -> str:
    name, _, value = (
        mark[1:-1].partition("=") if mark[0] == "[" else ("class" if mark[0] == "." else "id", "", mark[1:])
    )
    # A 0 in a mark stands for any number, so only the longest piece between numbers can be asked for.
    piece = max(re.split(r'[0"\\\x00-\x1f]', value), key=len)
    if not piece or not _PLAIN_TAG.fullmatch(name):
        return ""
    return f'[{name}{"*=" if piece != value else "~=" if name == "class" else "="}"{piece}"]'


class _Query(NamedTuple):
    css: str
    marks: dict[str, set[str]]  # by tag, the marks of which a node needs one; the empty mark takes any node
    finds_more: bool  # the selector asks for less than the names do


@lru_cache(maxsize=1024)
def _query(names: frozenset[str]) -> _Query:
    marks: dict[str, set[str]] = {}
    for name in names:
        tag = _MARK.split(name, 1)[0]
        marks.setdefault(tag, set()).add(name[len(tag) :])
    css = ",".join(sorted(css_for(tag, filter(None, [mark])) for tag, own in marks.items() for mark in own))
    return _Query(css, marks, "*" in css or css.count("[") < sum(len(own - {""}) for own in marks.values()))


def named_under(parent: Dom, names: frozenset[str]) -> list[Dom]:
    """A name is a tag, alone or with one mark: `h1`, `div#story`."""
    css, marks, finds_more = _query(names)
    found = {node.mem_id: node for node in parent.css(css)}
    found.pop(parent.mem_id, None)
    if not finds_more:
        return [*found.values()]
    return [
        node
        for node in found.values()
        if (own := marks.get(node.tag or "")) and ("" in own or not own.isdisjoint(marks_of(node.attributes)))
    ]


def looked_through(element: Element, parent: Dom) -> set[int]:
    """The places in memory of the nodes under `parent` that are no slots of `element`, but only hold some."""
    return above(parent, named_under(parent, element.anchors)) if element.anchors else set()


def above(parent: Dom, inner: Sequence[Dom]) -> set[int]:
    """The places in memory of the nodes on the way from `parent` to the outermost of `inner`."""
    way: set[int] = set()
    top = parent.mem_id
    for node in inner:
        outer = node.parent
        while outer is not None and (identifier := outer.mem_id) != top and identifier not in way:
            way.add(identifier)
            outer = outer.parent
    return way.difference(node.mem_id for node in inner)


def opened(nodes: Iterable[Dom], holders: Collection[int]) -> Iterator[Dom]:
    """The nodes, with each of the `holders` replaced by its children."""
    stack = list(nodes)[::-1]
    while stack:
        if (node := stack.pop()).mem_id not in holders:
            yield node
            continue
        if node.tag == "table":
            square_up(node)
        stack += children(node)[::-1]


def lift_nested(parent: Dom, name: str) -> None:
    """Moves records out of the records that hold them, in place and in page order, and notes how deep they were."""
    records = named_under(parent, frozenset((name,)))
    found: dict[int, tuple[int, int]] = {}  # each record's depth, and the outermost record around it
    last: dict[int, Dom] = {}
    for record in records:
        outer = record.parent
        while outer is not None and outer.mem_id not in found and outer.mem_id != parent.mem_id:
            outer = outer.parent
        depth, top = found.get(outer.mem_id if outer else 0, (-1, record.mem_id))
        found[record.mem_id] = depth + 1, top
    for record in records:
        depth, top = found[record.mem_id]
        if DEPTH not in record.attributes:
            record.attrs[DEPTH] = str(depth)
        if depth:
            last[top].insert_after(record, move=True)
        last[top] = record


def content_of(element: Element, node: Dom) -> list[Dom]:
    """The children of a node, as the slot that it stands in reads them."""
    if element.tag == "table":
        square_up(node)
    if element.repairs:
        repair(node, element.repairs)
    if element.nested:
        lift_nested(node, element.nested)
    if element.anchors:
        return list(opened(children(node), looked_through(element, node)))
    return children(node)


def runs_of(nodes: Sequence[Dom]) -> list[Run]:
    """Where wrappers were looked through, neighbours need not be siblings."""
    groups = (list(group) for _, group in groupby(nodes, lambda node: node.parent and node.parent.mem_id))
    return [(group[0], group[-1]) for group in groups]
