"""Reading a parsed page: its children, its visible text, and the marks that identify a tag."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Dom

from roadrunner.memo import Memo
from roadrunner.page.digits import RAISED, joined
from roadrunner.page.regexes import regex

__all__ = ["Dom"]

TEXT = "-text"
_BLANK_PAGE = LexborHTMLParser("<!doctype html><body>a<!---->")
_PSEUDO_TAGS = {node.tag: node.tag_id for node in _BLANK_PAGE.root.parent.traverse(True)}  # type: ignore[union-attr]
TEXT_ID = _PSEUDO_TAGS[TEXT]


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


def tag_ids(tags: Iterable[str]) -> frozenset[int]:
    """For the busiest loops: a node's `tag_id` is read in half the time of its `tag`."""
    return frozenset(_PSEUDO_TAGS.get(tag) or _BLANK_PAGE.create_node(tag).tag_id for tag in tags)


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
READINGS = _tags("rt rp rtc")
_UNSPACED = INLINE - {"br"} | {"rb"}
_MAY_BE_UNSEEN = NOT_CONTENT | OPAQUE | READINGS
_MAY_BE_NO_CHILD, OPAQUE_IDS = tag_ids(NOT_CONTENT | {TEXT, "meta"}), tag_ids(OPAQUE)
# Set on a drop-down list whose choice has been written out beside it.
SHOWN_BESIDE = "data-roadrunner-shown"

MARK_ATTRIBUTES = ("itemprop", "property", "data-testid", "data-test", "data-test-id", "data-qa", "data-cy")
_OTHER_MARKING = frozenset(("id", *MARK_ATTRIBUTES))
# Classes that tell an item's position or state, never what it is.
_STATE = regex(
    r"(?:^|[-_])(?:odd|even|first|last|active|selected|current|alt|alternate|light|dark|shaded|striped?|zebra|open|hover|lazyloaded|clearfix)$",
    re.I,
)
_DIGITS = regex(r"\d+")
# Soft hyphens, zero-width spaces and marks of direction. Zero-width joiners are part of spelling, but not in Latin.
_INVISIBLE = regex("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]|(?<![^\0-\u024f])[\u200c\u200d]+")
# Lexbor numbers the tags of HTML from 1, and gives any other an address in memory.
_KNOWN_TAGS = 1000
_HIDING_STYLE = regex(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
# Alone, as a further class may show the element again on a wide screen.
_HIDING_CLASS = regex(r"(?i)hidden|hide|d-none|.*sort-?key.*")
_KEY_TAGS = _tags("span div i b em small font")
_LONGEST_KEY = 40


def collapse(text: str) -> str:
    """Text as it looks: white space collapsed, and without the characters that only guide its layout."""
    text = text.strip()
    if "  " not in text and text.isprintable():
        return text
    text = " ".join(text.split())
    return text if text.isascii() or text.isprintable() else " ".join(visible(text).split())


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def children(parent: Dom) -> list[Dom]:
    """Child elements and strings. A string that comments cut in pieces is listed once, by its first piece."""
    found = []
    in_string = False
    for child in parent.iter(True, True):
        if (kind := child.tag_id) == TEXT_ID:
            if not in_string:
                found.append(child)
            in_string = True
        elif kind not in _MAY_BE_NO_CHILD or _is_microdata(child):
            found.append(child)
            in_string = False
    return found


def _is_microdata(node: Dom) -> bool:
    return node.tag == "meta" and "itemprop" in node.attributes


def string_at(first: Dom) -> str:
    """The whole string that starts at a text node, white space as written."""
    text = first.text_content or ""
    node = first.next
    while node is not None and (kind := node.tag_id) in _MAY_BE_NO_CHILD:
        if kind == TEXT_ID:
            text += node.text_content or ""
        elif _is_microdata(node):
            break
        node = node.next
    return text


def text_of(node: Dom) -> str:
    """The visible text of an element or string, white space collapsed."""
    child = node.first_child
    if child is None:
        return collapse(string_at(node)) if node.is_text_node else ""
    if child.next is None and (text := child.text_content) and node.tag_id not in OPAQUE_IDS:
        return collapse(text)
    return collapse(node.text()) if is_bare(node) else text_between(node, node)


def is_bare(node: Dom) -> bool:
    """Whether an element on show holds no other. React parts the pieces of one string with comments."""
    child = node.first_child
    while child is not None and not child.is_element_node:
        child = child.next
    return child is None and node.tag not in _MAY_BE_UNSEEN


def siblings(first: Dom, last: Dom) -> list[Dom]:
    nodes, stop = [first], last.mem_id
    while nodes[-1].mem_id != stop and (following := nodes[-1].next) is not None:
        nodes.append(following)
    return nodes


def text_between(first: Dom, last: Dom, may_be_folded: bool = True) -> str:
    """The visible text of a run of siblings. Blocks and line breaks part words; inline tags do not."""
    nodes = [first] if first is last else siblings(first, last)
    parts, has_hidden = _gather(nodes)
    if last.is_text_node and parts:
        parts[-1] = string_at(last)
    text = collapse(joined(parts))
    if may_be_folded and (has_hidden or (("..." in text or "…" in text) and _goes_on(parts))):
        from roadrunner.page.folds import unfolded_copy

        if (whole := unfolded_copy(nodes)) is not None:
            return text_between(whole, whole, False)
    return text


def _goes_on(parts: list[str]) -> bool:
    """Whether another string follows one that ends in an ellipsis."""
    strings = [text for part in parts if (text := part.strip())]
    return any(text.rstrip("])").endswith(("...", "…")) for text in strings[:-1])


def _gather(nodes: list[Dom]) -> tuple[list[str], bool]:
    """The strings of the nodes with the gaps between them, and whether any of them is hidden."""
    parts: list[str] = []
    has_hidden = False
    alone = nodes[0] if len(nodes) == 1 else None
    # A stack, not recursion: pages may nest deeper than Python does.
    stack: list[tuple[Iterator[Dom], str]] = [(iter(nodes), "")]
    while True:
        for node in stack[-1][0]:
            tag = node.tag or ""
            if tag == TEXT:
                parts.append(node.text_content or "")
                continue
            if tag == "span":
                if node is not alone and is_hidden(node):
                    if is_sort_key(node):
                        continue
                    has_hidden = True
            elif tag in _MAY_BE_UNSEEN and is_unseen(node, node is alone):
                continue
            gap = "" if tag in _UNSPACED or is_custom_inline(node) else " "
            parts.append(RAISED if tag == "sup" else gap)
            stack.append((iter(shown_options(node)) if tag == "select" else node.iter(True), gap))
            break
        else:
            if len(stack) == 1:
                return parts, has_hidden
            parts.append(stack.pop()[1])


def is_unseen(node: Dom, is_alone: bool = False) -> bool:
    """Whether an element adds nothing to the text around it. Alone, a ruby reading is a value like any other."""
    tag = node.tag
    return tag in NOT_CONTENT or tag in OPAQUE or (tag in READINGS and not is_alone)


def is_custom(node: Dom) -> bool:
    return node.tag_id > _KNOWN_TAGS


def is_custom_inline(node: Dom) -> bool:
    """A custom element is inline or a block as its styles say. Beside a string it is taken for inline."""
    return is_custom(node) and any(
        each and each.is_text_node and not each.is_empty_text_node for each in (node.prev, node.next)
    )


def shown_options(select: Dom) -> list[Dom]:
    """A drop-down list shows the option that is selected, or else its first."""
    options, values = select.css("option"), select.attributes
    chosen = [option for option in options if "selected" in option.attributes]
    return [] if SHOWN_BESIDE in values else (chosen or options) if "multiple" in values else chosen[-1:] or options[:1]


def is_hidden(node: Dom) -> bool:
    values = node.attributes
    return "hidden" in values or _is_hiding(values.get("style"), values.get("class"))


@lru_cache(maxsize=4096)
def _is_hiding(style: str | None, classes: str | None) -> bool:
    return bool(_HIDING_STYLE.search(style or "") or _HIDING_CLASS.fullmatch(classes or ""))


def is_sort_key(node: Dom) -> bool:
    """Whether a hidden element is a few characters that would be glued to a value."""
    text = node.text().strip()
    if text and node.next is not None and node.next.text().strip() == text:
        return True  # a copy for machines of the value beside it
    is_small = node.tag in _KEY_TAGS and 0 < len(text) <= _LONGEST_KEY and "itemprop" not in node.attributes
    return is_small and (_ends_cell(node, text) or (any(map(str.isdigit, text)) and touches(node, str.strip)))


def _ends_cell(node: Dom, text: str) -> bool:
    cell = node.parent
    return (
        cell is not None and cell.tag in ("td", "th") and not (node.prev and node.next) and cell.text().strip() != text
    )


def touches(node: Dom, test: Callable[[str], object]) -> bool:
    """Whether the character just before or after an element passes a test."""
    before, after = (each.text_content or "" if each and each.is_text_node else "" for each in (node.prev, node.next))
    return bool(test(before[-1:]) or test(after[:1]))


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
            if not in_string and (text := collapse(string_at(child))):
                yield text
            in_string = True
        elif (kind := child.tag_id) not in _MAY_BE_NO_CHILD or _is_microdata(child):
            above.append(child)
            child, in_string = None if kind in OPAQUE_IDS else child.first_child, False
            continue
        child = child.next


def first_strings(node: Dom, most: int) -> list[str]:
    """The first of `strings`. Most labels are a lone string, and a generator would triple their cost."""
    child = node.first_child
    if child is not None and child.next is None and child.is_text_node and node.tag not in OPAQUE:
        return [text] if (text := collapse(child.text_content or "")) else []
    return list(islice(strings(node), most))


def marks_of(attributes: Mapping[str, str | None]) -> frozenset[str]:
    """What may identify a tag: `.class`, `#id` and `[itemprop=name]`, with numbers levelled to 0."""
    marks = _CLASS_MARKS[attributes.get("class") or ""]
    for name in () if _OTHER_MARKING.isdisjoint(attributes) else _OTHER_MARKING.intersection(attributes):
        if value := attributes[name]:
            marks = marks | {_OTHER_MARKS[name, value]}
    return marks


def _class_marks(classes: str) -> frozenset[str]:
    return frozenset("." + name for name in _DIGITS.sub("0", classes).split() if not _STATE.search(name))


def _other_mark(attribute: tuple[str, str]) -> str:
    name, value = attribute[0], _DIGITS.sub("0", attribute[1])
    return "#" + value if name == "id" else f"[{name}={value}]"


_CLASS_MARKS, _OTHER_MARKS = Memo(_class_marks, 8192), Memo(_other_mark, 2048)
_GENERATED = regex(
    r"[a-z]0+[a-z]"  # digits amid letters
    r"|[A-Z][a-z]?[A-Z][a-z]?[A-Z]?[a-z]|[a-z][A-Z][a-z]?(?:[A-Z]|$)"  # case that spells no words
    r"|^.(?:css|sc|jsx|svelte|emotion)-|^._"  # the prefixes of style compilers
    r"|[-_]0+[a-zA-Z]|[-_][a-z]{1,5}0+$|[bcdfghjklmnpqrstvwxz]{5}"
)


@lru_cache(maxsize=4096)
def looks_generated(mark: str) -> bool:
    """Whether a mark looks like a build tool's hash, which the next deployment will change."""
    return bool(_GENERATED.search(mark))
