"""Markup inside a value that is no part of it: a struck-out price, or a badge where the sample's values had none."""

from collections.abc import Callable, Sequence

from roadrunner.grammar.terms import Element, Slot, only_text
from roadrunner.page.dom import STRUCK, TEXT, Dom, children, text_between, text_of
from roadrunner.page.kinds import WORDS, kind_of
from roadrunner.page.regexes import regex
from roadrunner.page.tokens import COLONS

# A badge is a word or two, beside a name or another short value.
LONGEST_BADGE, LONGEST_WITH_BADGE = 24, 200
# Without it, the value may be more surprising by this many nats, as a short one is. By more, the sample had it too.
TOLERANCE = 0.75
_STRUCK = ",".join((*sorted(STRUCK), "[style*=line-through]", "[class*=line-through]"))
_BADGE = regex(
    r"(?i)(?<![a-z])(?:badge|tag|label|lbl|flag|pill|chip|ribbon|sticker|new|sale|promo|status|stock|kicker|rounded"
    r"|sr-only)(?![a-z])"
)
_SHOUT = regex(
    r"[A-Z]{3}[A-Z ]*!?|[-−]\d+ ?%|(?i:best ?seller|sold(?: out)?|featured|sponsored|exclusive|urgent|hot|sale|top"
    r"|new|neu|nouveau|nuevo|nuovo|novo|nieuw|nowość|новинка)!?"
)
_HIGHLIGHT = regex(r"(?i)highlight|hilite|match|search|keyword|query|\bhl\b|\bhit\b")


def value_in(node: Dom, slot: Element, surprise: Callable[[str, Slot], float | None]) -> str:
    text, lone = text_of(node), only_text(slot)
    if lone and lone.kind == "price" and (price := without_former(text, [node])) != text:
        return price
    parts = children(node) if slot.flow != "prose" and len(text) <= LONGEST_WITH_BADGE else []
    for edge, rest in ((parts[-1], parts[:-1]), (parts[0], parts[1:])) if len(parts) > 1 else ():
        if edge.tag == TEXT or not any(part.tag == TEXT for part in rest):
            continue
        if _is_badge(edge, value := text_between(rest[0], rest[-1])):
            with_it, without = surprise(text, slot), surprise(value, slot)
            if with_it is not None and without is not None and without <= with_it + TOLERANCE:
                return value
    return text


def _is_badge(node: Dom, rest: str) -> bool:
    """Whether an element is set off from the words beside it: by its class, its wording or its capitals."""
    classes = node.attributes.get("class") or ""
    if not (classes or node.tag in ("sup", "small")) or _HIGHLIGHT.search(classes):
        return False
    if not 0 < len(text := text_of(node)) <= LONGEST_BADGE:
        return False
    if _BADGE.search(classes):
        return bool(rest) and not text.endswith(COLONS)
    return rest != rest.upper() and kind_of(rest) == WORDS and bool(_SHOUT.fullmatch(text))


def without_former(text: str, nodes: Sequence[Dom]) -> str:
    """Where the sample had one price, a sale puts the former one beside it, struck out."""
    if kind_of(text) == "price":
        return text
    struck = (found for node in nodes if node.is_element_node and (found := node.css_first(_STRUCK)))
    rest = next((text.replace(text_of(former), "", 1).strip() for former in struck), "")
    return rest if kind_of(rest) == "price" else text
