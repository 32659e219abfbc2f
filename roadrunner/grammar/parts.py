"""The parts of a grammar. After the page's markup, the root's content may have two optionals that stand for no child.

The first holds the rows that the root's `rows` selects: an element with the tag `rows`, around an iterator over one
element. In the markup those rows are empty elements.

The second holds embedded data, as elements with the tag `json`. An element's key is its mark, as in `.price`. An array
is an iterator over elements without a mark. An object that is keyed by ids holds one element for each type of its
records, with the mark `ENTRIES` beside that of the type.
"""

from dataclasses import replace

from roadrunner.grammar.terms import Element, Option, Repeat, slots_of

ROWS = "rows"
# As the root's `rows`, this says that the page is the row.
WHOLE_PAGE = "page"
JSON = "json"
ENTRIES = "[key=*]"


def embedded_part(root: Element) -> Element | None:
    return next((slot for slot in slots_of(root.content) if isinstance(slot, Element) and slot.tag == JSON), None)


def key_of(element: Element) -> str:
    return next((mark[1:] for mark in sorted(element.marks) if mark.startswith(".")), "")


def selected_rows(root: Element) -> tuple[int, Element] | None:
    """The id of the iterator over the selected rows, and the element that stands for a row."""
    for part in slots_of(root.content) if root.rows else ():
        match part:
            case Element(tag="rows", content=(Repeat(identifier, (Element() as row,)),)):
                return identifier, row
    return None


def stated_table(root: Element) -> int | None:
    """The iterator that the user says makes the main table, or 0 for the page."""
    if selected := selected_rows(root):
        return selected[0]
    return 0 if root.rows == WHOLE_PAGE else None


def markup_part(root: Element) -> Element:
    others = bool(embedded_part(root)) + bool(selected_rows(root))
    return replace(root, content=root.content[:-others]) if others else root


def with_rows(root: Element, identifier: int, row: Element) -> Element:
    """The grammar with these rows in place of any that it had. Their part takes the id before their iterator's."""
    markup = markup_part(root).content
    embedded = root.content[-1:] if embedded_part(root) else ()
    part = Element(identifier - 1, ROWS, (Repeat(identifier, (row,)),))
    return replace(root, content=(*markup, Option((part,)), *embedded))
