"""The grammar of pages whose rows the user selects.

The rows are aligned with each other wherever they stand. The rest is learnt from a copy of each page in which
they are empty, so nothing is learnt twice.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace

from roadrunner.align.likeness import Likeness
from roadrunner.errors import RoadrunnerError
from roadrunner.grammar.parts import selected_rows, with_rows
from roadrunner.grammar.terms import Element, last_id
from roadrunner.induce.matcher import Matcher
from roadrunner.induce.widener import Widener, accepts, widen
from roadrunner.page.dom import MARK_ATTRIBUTES, TEXT, Dom
from roadrunner.page.repairs import repair
from roadrunner.page.selectors import select_rows
from roadrunner.page.tables import COLUMN
from roadrunner.page.tree import Node

_Explain = Callable[[str], None] | None


def match_selected(roots: Sequence[Dom], selector: str, explain: _Explain) -> Element:
    pages, frames, rows = _apart(roots, selector)
    if not rows:
        raise RoadrunnerError(
            f"the selector {selector!r} matches no row on the pages; try it on a saved page's source,"
            " which lacks what scripts add"
        )
    grammar = replace(Matcher(frames, explain=explain).element(frames), rows=selector)
    identifier = last_id(grammar) + 2
    tag = Counter(row.tag for row in rows).most_common(1)[0][0]
    return with_rows(grammar, identifier, Matcher(pages, identifier + 1, explain).record(_tagged(rows, tag)))


def widen_selected(grammar: Element, roots: Sequence[Dom], explain: _Explain) -> Element:
    identifier, row, pages, frames, rows = _as_read(grammar, roots)
    grammar = widen(grammar, frames, explain)
    widener = Widener(Matcher(pages, last_id(grammar) + 1, explain), Likeness(row))
    return with_rows(grammar, identifier, widener.element(row, rows))


def accepts_selected(grammar: Element, root: Dom) -> bool:
    _, row, _, [frame], rows = _as_read(grammar, [root])
    return accepts(grammar, frame) and all(accepts(row, node) for node in rows)


def _as_read(grammar: Element, roots: Sequence[Dom]) -> tuple[int, Element, list[Node], list[Node], list[Node]]:
    selected = selected_rows(grammar)
    assert selected
    for root in roots:
        repair(root, grammar.repairs)
    pages, frames, rows = _apart(roots, grammar.rows)
    return *selected, pages, frames, _tagged(rows, selected[1].tag)


def _apart(roots: Sequence[Dom], selector: str) -> tuple[list[Node], list[Node], list[Node]]:
    """The whole pages, the pages with their rows emptied, and the rows."""
    pages, frames, rows = [], [], []
    for number, root in enumerate(roots):
        found = select_rows(root, selector)
        selected = {node.mem_id for node in found}
        frames.append(Node(_emptied(root, selected), number))
        pages.append(Node(root, number))
        nodes = {node.dom.mem_id: node for node in pages[-1].walk() if node.tag != TEXT}
        own = [nodes.get(node.mem_id) or Node(node, number) for node in found]
        # A row inside another, such as a reply, is no part of it.
        for node in (node for row in own for node in row.walk()):
            node.children = [child for child in node.children if child.dom.mem_id not in selected]
        rows += own
    return pages, frames, rows


def _emptied(root: Dom, rows: set[int]) -> Dom:
    frame = root.clone()
    twins = [twin for node, twin in zip(root.traverse(), frame.traverse(), strict=True) if node.mem_id in rows]
    for twin in reversed(twins):  # a row inside another comes first
        for child in list(twin.iter(include_text=True)):
            child.remove()
        for name in twin.attributes.keys() - {"class", "id", COLUMN, *MARK_ATTRIBUTES}:
            del twin.attrs[name]
    return frame


def _tagged(rows: Sequence[Node], tag: str) -> list[Node]:
    """A selector may take elements of several tags. They are rows all the same."""
    alike = [copy(row) for row in rows]
    for row in alike:
        row.tag = tag
    return alike
