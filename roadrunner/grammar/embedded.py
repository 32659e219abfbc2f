"""How embedded data stands in a grammar: as elements with the tag `json`, in one optional at the end of the root.

An element's key is its mark, as in `.price`. An array is an iterator over elements without a mark. An object that
is keyed by ids holds one element for each type of its records, with the mark `ENTRIES` beside that of the type.
"""

from roadrunner.grammar.terms import Element, slots_of

JSON = "json"
ENTRIES = "[key=*]"


def embedded_part(root: Element) -> Element | None:
    return next((slot for slot in slots_of(root.content) if isinstance(slot, Element) and slot.tag == JSON), None)


def key_of(element: Element) -> str:
    return next((mark[1:] for mark in sorted(element.marks) if mark.startswith(".")), "")
