"""Repairs, in place, of markup whose tree hides its records. A grammar says which element needs which."""

from collections.abc import Callable, Iterable

from roadrunner.page.dom import INLINE, TEXT, Dom, children
from roadrunner.page.grids import spread, spread_figures, turn
from roadrunner.page.hidden import PAGE_REPAIRS
from roadrunner.page.icons import write_labels
from roadrunner.page.widgets import WIDGET_REPAIRS

_SWAPPED = "data-roadrunner-swapped"


def wrap_first_paragraph(parent: Dom) -> None:
    """Where `<p>` stands between records, the parser wraps each record in one, except the first."""
    nodes = children(parent)
    at = next((index for index, node in enumerate(nodes) if node.tag == "p"), 0)
    start = at
    while start and (nodes[start - 1].tag == TEXT or nodes[start - 1].tag in INLINE):
        start -= 1
    opener = next((child.tag for child in children(nodes[at])), None) if at else None
    first = next((node for node in nodes[start:at] if opener in (None, node.tag)), None)
    if first is None:
        return
    first.insert_before(parent.parser.create_node("p"))
    paragraph = first.prev
    assert paragraph is not None
    while (node := paragraph.next) is not None and node.tag != "p":
        paragraph.insert_child(node, move=True)


def break_lines(parent: Dom) -> None:
    """In `<pre>`, the end of a line is a `<br>`."""
    for node in [
        node for node in parent.iter(include_text=True) if "\n" in ((node.is_text_node and node.text_content) or "")
    ]:
        for index, line in enumerate((node.text_content or "").split("\n")):
            if index:
                node.insert_before(parent.parser.create_node("br"))
            if line:
                node.insert_before(line)
        node.remove()


def close_records(parent: Dom) -> None:
    """Where the end tag of a record is missing, each record is inside the one before."""
    node = parent.first_child
    while node is not None:
        if node.is_element_node and (inner := unclosed(node)) is not None:
            node.insert_after(inner, move=True)
        node = node.next


def unclosed(node: Dom) -> Dom | None:
    """A last child that is like its parent, and follows other content."""
    *others, last = children(node) or [node]
    is_like = last.tag == node.tag and last.attributes.get("class") == node.attributes.get("class")
    return last if others and is_like else None


def put_labels_first(parent: Dom) -> None:
    """Where each row is a value and then its label, as in `12 km` above `Distance`, the two change places."""
    # A page may be read several times, and is repaired only once.
    if _SWAPPED in parent.attributes:
        return
    parent.attrs[_SWAPPED] = ""
    for row in children(parent):
        parts = [part for part in children(row) if part.text().strip()] if row.tag != TEXT else []
        if len(parts) == 2 and TEXT not in (parts[0].tag, parts[1].tag):
            parts[0].insert_before(parts[1], move=True)


REPAIRS: dict[str, Callable[[Dom], object]] = {
    "first paragraph": wrap_first_paragraph,
    "lines": break_lines,
    "unclosed": close_records,
    "sideways": turn,
    "spans": spread,
    "icons": write_labels,
    "labels last": put_labels_first,
    "figures": spread_figures,
    **PAGE_REPAIRS,
    **WIDGET_REPAIRS,
}


def repair(parent: Dom, names: Iterable[str]) -> None:
    for name in names:
        REPAIRS[name](parent)
