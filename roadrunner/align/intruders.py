"""Markup inside a value where the sample had a plain string: a struck-out price or a badge is no part of the value."""

import re
from collections.abc import Callable, Sequence

from roadrunner.grammar.terms import Element, Slot, only_text
from roadrunner.page.dom import STRUCK, TEXT, Dom, children, text_between, text_of
from roadrunner.page.kinds import kind_of

# A badge is a word or two.
LONGEST_BADGE = 24
# Without it, the rest must be less surprising by this much, in nats, unless its markup says that it is a badge.
CLEARLY_BETTER = 1.0
_STRUCK = ",".join((*sorted(STRUCK), "[style*=line-through]", "[class*=line-through]"))
_BADGE = re.compile(r"(?i)(?<![a-z])(?:badge|tag|label|flag|pill|chip|ribbon|sticker|new|sale|promo|sr-only)(?![a-z])")
_HIGHLIGHT = re.compile(r"(?i)highlight|hilite|match|search|keyword|query|\bhl\b|\bhit\b")


def value_in(node: Dom, slot: Element, surprise: Callable[[str, Slot], float | None]) -> str:
    text, lone, parts = text_of(node), only_text(slot), children(node)
    if lone and lone.kind == "price":
        text = without_former(text, [node])
    if slot.flow != "none" or len(parts) < 2 or text != text_of(node):
        return text
    for edge, rest in (parts[-1], parts[:-1]), (parts[0], parts[1:]):
        if edge.tag == TEXT or not 0 < len(badge := text_of(edge)) <= LONGEST_BADGE:
            continue
        classes, value = edge.attributes.get("class") or "", text_between(rest[0], rest[-1])
        if not classes or _HIGHLIGHT.search(classes) or not any(part.tag == TEXT for part in rest):
            continue
        gain = (surprise(text, slot) or 0) - (surprise(value, slot) or 0)
        is_set_off = _BADGE.search(classes) or (badge.isupper() and not value.isupper() and badge.isalpha())
        if value and (gain >= CLEARLY_BETTER or (is_set_off and gain > -CLEARLY_BETTER)):
            return value
    return text


def without_former(text: str, nodes: Sequence[Dom]) -> str:
    """Where the sample had one price, a sale puts the former one beside it, struck out."""
    if kind_of(text) == "price":
        return text
    struck = (found for node in nodes if node.is_element_node and (found := node.css_first(_STRUCK)))
    rest = next((text.replace(text_of(former), "", 1).strip() for former in struck), "")
    return rest if kind_of(rest) == "price" else text
