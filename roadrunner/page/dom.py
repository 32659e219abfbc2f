"""Reading a parsed page: its children, its visible text, and the marks that identify a tag."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode as Dom

from roadrunner.page.digits import RAISED, joined

__all__ = ["Dom"]

TEXT = "-text"


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


NOT_CONTENT = _tags("-comment -doctype script style noscript template link base noembed noframes")
# Present on the page, but what they hold is not its text.
OPAQUE = _tags("svg iframe object canvas video audio textarea datalist")
INLINE = _tags(
    "a abbr acronym b bdi bdo big br cite code data del dfn em font i img ins kbd label mark nobr q rp rt ruby s samp"
    " small span strike strong sub sup svg time tt u var wbr"
)
HEADINGS = _tags("h1 h2 h3 h4 h5 h6")
MARGINS = _tags("aside nav footer")
STRUCK = _tags("s del strike")
_UNSPACED = INLINE - {"br"}

MARK_ATTRIBUTES = ("itemprop", "property", "data-testid", "data-test", "data-test-id", "data-qa", "data-cy")
_OTHER_MARKING = frozenset(("id", *MARK_ATTRIBUTES))
# Classes that tell an item's position or state, never what it is.
_STATE = re.compile(
    r"(?:^|[-_])(?:odd|even|first|last|active|selected|current|alt|alternate|light|dark|shaded|striped?|zebra|open|hover|lazyloaded|clearfix)$",
    re.I,
)
_DIGITS = re.compile(r"\d+")
_INVISIBLE = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
# Alone, as a further class may show the element again on a wide screen.
_HIDING_CLASS = re.compile(r"(?i)hidden|hide|d-none|.*sort-?key.*")
_KEY_TAGS = _tags("span div i b em small font")
_LONGEST_SORT_KEY = 40


def collapse(text: str) -> str:
    return " ".join(text.split())


def children(parent: Dom) -> list[Dom]:
    """Child elements and strings. A string that comments cut in pieces is listed once, by its first piece."""
    found = []
    in_string = False
    for child in parent.iter(True, True):
        if child.is_text_node:
            if not in_string:
                found.append(child)
            in_string = True
        elif (tag := child.tag) not in NOT_CONTENT and (tag != "meta" or "itemprop" in child.attributes):
            found.append(child)
            in_string = False
    return found


def string_at(first: Dom) -> str:
    """The whole string that starts at a text node, white space as written."""
    text = first.text_content or ""
    node = first.next
    while node is not None:
        tag = node.tag
        if tag == TEXT:
            text += node.text_content or ""
        elif tag not in NOT_CONTENT and (tag != "meta" or "itemprop" in node.attributes):
            break
        node = node.next
    return text


def text_of(node: Dom) -> str:
    """The visible text of an element or string, white space collapsed."""
    child = node.first_child
    if child is None:
        return " ".join(string_at(node).split()) if node.is_text_node else ""
    if child.next is None and child.is_text_node and node.tag not in OPAQUE:
        return " ".join((child.text_content or "").split())
    return text_between(node, node)


def text_between(first: Dom, last: Dom) -> str:
    """The visible text of a run of siblings. Blocks and line breaks part words; inline tags do not."""
    parts: list[str] = []
    stop = last.mem_id
    node: Dom | None = first
    while node is not None:
        at_end = node.mem_id == stop
        if node.is_text_node:
            parts.append(string_at(node) if at_end else node.text_content or "")
        else:
            _gather(node, parts, is_alone=at_end and not parts)
        node = None if at_end else node.next
    return " ".join(joined(parts).split())


def is_sort_key(node: Dom) -> bool:
    """Whether an element is a few hidden characters that would be glued to a value."""
    values = node.attributes
    is_hidden = "hidden" in values or _INVISIBLE.search(values.get("style") or "")
    if not (is_hidden or _HIDING_CLASS.fullmatch(values.get("class") or "")):
        return False
    if node.next is not None and node.next.text().strip() == node.text().strip() != "":
        return True  # a copy for machines of the value beside it
    if "itemprop" in values:
        return False
    if (
        node.tag not in _KEY_TAGS
        or node.parent is None
        or not 0 < len(text := node.text().strip()) <= _LONGEST_SORT_KEY
    ):
        return False
    if node.parent.tag in ("td", "th"):
        shown = (each for each in node.parent.iter(include_text=True) if each.mem_id != node.mem_id)
        if not (node.prev and node.next) and any(each.text().strip() for each in shown):
            return True
    before, after = (each.text_content or "" if each and each.is_text_node else "" for each in (node.prev, node.next))
    return any(map(str.isdigit, text)) and bool(before[-1:].strip() or after[:1].strip())


def _gather(element: Dom, parts: list[str], is_alone: bool) -> None:
    # A stack, not recursion: pages may nest deeper than Python does.
    stack: list[tuple[Iterator[Dom], str]] = [(iter((element,)), "")]
    while stack:
        for node in stack[-1][0]:
            tag = node.tag
            if tag == TEXT:
                parts.append(node.text_content or "")
            elif tag not in NOT_CONTENT and tag not in OPAQUE:
                gap = "" if tag in _UNSPACED else " "
                if tag == "span" and not (is_alone and len(stack) == 1) and is_sort_key(node):
                    continue
                parts.append(RAISED if tag == "sup" else gap)
                stack.append((node.iter(include_text=True), gap))
                break
        else:
            parts.append(stack.pop()[1])


def strings(node: Dom) -> Iterator[str]:
    """The visible strings under a node, in order, lazily."""
    if node.is_text_node:
        yield from filter(None, [text_of(node)])
        return
    # By hand, with no lists of children: callers mostly want the first string or two of a large subtree.
    above: list[Dom] = []
    child, in_string = None if node.tag in OPAQUE else node.first_child, False
    while child is not None or above:
        if child is None:
            child, in_string = above.pop(), False
        elif child.is_text_node:
            if not in_string and (text := " ".join(string_at(child).split())):
                yield text
            in_string = True
        elif (tag := child.tag) not in NOT_CONTENT and (tag != "meta" or "itemprop" in child.attributes):
            above.append(child)
            child, in_string = None if tag in OPAQUE else child.first_child, False
            continue
        child = child.next


def first_strings(node: Dom, most: int) -> list[str]:
    """The first of `strings`. Most labels are a lone string, and a generator would triple their cost."""
    child = node.first_child
    if child is not None and child.next is None and child.is_text_node and node.tag not in OPAQUE:
        return [text] if (text := " ".join((child.text_content or "").split())) else []
    return list(islice(strings(node), most))


def marks_of(attributes: Mapping[str, str | None]) -> frozenset[str]:
    """What may identify a tag: `.class`, `#id` and `[itemprop=name]`, with numbers levelled to 0."""
    marks = _class_marks(attributes.get("class") or "")
    if _OTHER_MARKING.isdisjoint(attributes):
        return marks
    extra = [f"[{name}={_DIGITS.sub('0', value)}]" for name in MARK_ATTRIBUTES if (value := attributes.get(name))]
    if identifier := attributes.get("id"):
        extra.append("#" + _DIGITS.sub("0", identifier))
    return marks.union(extra) if extra else marks


@lru_cache(maxsize=8192)
def _class_marks(classes: str) -> frozenset[str]:
    return frozenset("." + name for name in _DIGITS.sub("0", classes).split() if not _STATE.search(name))


_GENERATED = re.compile(
    r"[a-z]0+[a-z]"  # digits amid letters
    r"|[A-Z][a-z]?[A-Z][a-z]?[A-Z]?[a-z]|[a-z][A-Z][a-z]?(?:[A-Z]|$)"  # case that spells no words
    r"|^.(?:css|sc|jsx|svelte|emotion)-|^._"  # the prefixes of style compilers
    r"|[-_]0+[a-zA-Z]|[-_][a-z]{1,5}0+$|[bcdfghjklmnpqrstvwxz]{5}"
)


def looks_generated(mark: str) -> bool:
    """Whether a mark looks like a build tool's hash, which the next deployment will change."""
    return bool(_GENERATED.search(mark))
