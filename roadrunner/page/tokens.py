"""The children of one element as a string of tokens.

Inference and extraction read an element in the same two steps. Each child becomes a `Token`. Then
`read_items` joins the strings and the markup inside prose into single items, and ties each value to the
label before it. The second step sees tokens only, so its result can be cached on them.
"""

from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import dropwhile, islice
from typing import Literal, NamedTuple

from roadrunner.memo import Memo
from roadrunner.page.dom import INLINE, NOT_CONTENT, OPAQUE, TEXT, Dom, collapse, first_strings, strings, tag_ids
from roadrunner.page.kinds import FILLER, WORDS, is_filler
from roadrunner.page.regexes import regex
from roadrunner.page.tables import COLUMN

# Which children melt into the strings around them: none, inline markup, or blocks as well.
Flow = Literal["none", "inline", "prose"]
UNKNOWN_LABEL = "?"
# A label is a few words.
LONGEST_LABEL = 50
_COLON = regex(rf"([^:：]{{1,{LONGEST_LABEL}}}?)\s*(?:：|:(?!//)(?!(?<=\d:)\d))\s*")
COLONS = (":", "：")
_LETTER = regex(r"[^\W\d_]")
_COLON_AND_WORD = regex(r"\s*[:：]\s*\w")
_UNREAD = tag_ids(NOT_CONTENT | OPAQUE)
_WITHIN_A_STRING = tag_ids(NOT_CONTENT | {TEXT, "meta"})
_LABEL_EDGE = " :：|•·*-–—,;"


class Lead(NamedTuple):
    """The words that a node starts with, which may be its label."""

    words: str
    key: str  # the words, casefolded
    explicit: bool  # a colon or a table header says so
    bare: bool  # nothing follows them inside the node


class Token(NamedTuple):
    tag: str
    marks: frozenset[str] = frozenset()
    text: str = ""  # empty, FILLER, WORDS, or template text behind a `"`
    label: str = ""  # the label that it starts with
    bare: bool = False
    after: str = ""  # the label, in a sibling, whose value it is


class Item(NamedTuple):
    """A token that stands for the children `start` to `stop`."""

    token: Token
    start: int
    stop: int


def split_label(text: str) -> tuple[str, str] | None:
    """`ISBN: 123` as its label and its value."""
    found = (":" in text or "：" in text) and _COLON.match(text)
    if found and _LETTER.search(found[1]):
        return found[1].strip(_LABEL_EDGE), text[found.end() :]
    return None


def header_lead(header: str) -> Lead | None:
    words = header.strip(_LABEL_EDGE)
    return Lead(words, words.casefold(), True, False) if words else None


def lead_of(node: Dom) -> Lead | None:
    tag = node.tag
    if tag in ("td", "th") and (header := node.attributes.get(COLUMN)) is not None:
        return header_lead(header)
    if tag == "tr" and COLUMN in node.attributes:
        return None
    return lead_from(*(plain_start(node) or _start(node)))


def string_lead(text: str) -> Lead | None:
    """The same for a string whose text is at hand."""
    return lead_from(text[: 2 * LONGEST_LABEL], "") if text_class(text) == WORDS else None


def _start(node: Dom) -> tuple[str, str]:
    """A node's first string, after any bullets, and what follows it."""
    texts = first_strings(node, 2)
    if texts and (text_class(texts[0]) == FILLER or texts[-1] in COLONS):
        texts = list(islice(dropwhile(lambda text: text_class(text) == FILLER, strings(node)), 3))
    first = texts[0][: 2 * LONGEST_LABEL] if texts else ""
    if len(texts) < 2:
        return first, _beside(node)
    is_alone = texts[1] in COLONS and len(texts) == 2
    return first, "colon alone" if is_alone else "colon" if texts[1][0] in COLONS else "more"


def plain_start(node: Dom) -> tuple[str, str] | None:
    """The same, much more quickly, in the usual case: no string is hidden or in pieces, and none is a bullet."""
    first = ""
    for each in node.traverse(True, True):
        if (text := each.text_content) is None:
            if each.tag_id in _UNREAD and each.text().strip():
                return None
        elif not first:
            is_whole = (after := each.next) is None or after.tag_id not in _WITHIN_A_STRING
            if not is_whole or not (first := _FIRST_WORDS[text]):
                return None
        elif (start := text.lstrip()[:1]) in COLONS:
            return (first, "colon") if _COLON_AND_WORD.match(text) else None
        else:
            return (first, "more") if start and start.isprintable() else None
    return first, _beside(node)


def _first_words(text: str) -> str:
    return first if text_class(first := collapse(text)[: 2 * LONGEST_LABEL]) == WORDS else ""


_FIRST_WORDS = Memo(_first_words, 256)


def _beside(node: Dom) -> str:
    beside = None if node.is_text_node else node.next
    return "colon beside" if beside is not None and (beside.text_content or "").lstrip()[:1] in COLONS else ""


@lru_cache(maxsize=1024)
def lead_from(first: str, rest: str) -> Lead | None:
    """`rest` tells what follows the first string."""
    if parts := split_label(first):
        return Lead(parts[0], parts[0].casefold(), True, not parts[1] and rest in ("", "colon beside"))
    if len(first) > LONGEST_LABEL or not _LETTER.search(first):
        return None
    words = first.strip(_LABEL_EDGE)
    return Lead(words, words.casefold(), rest.startswith("colon"), rest not in ("colon", "more"))


def known_label(tag: str, lead: Lead, known: Container[tuple[str, str]]) -> str:
    """`Director`, `Directors` and `Director(s)` are one label."""
    key = lead.key
    if (tag, key) in known:
        return key
    stem = key.removesuffix("(s)").removesuffix("s")
    for form in stem, stem + "s", stem + "(s)":
        if (tag, form) in known:
            return form
    return ""


def labelled(token: Token, lead: Lead | None, known: Container[tuple[str, str]]) -> Token:
    """The token with its label, if its lead is among the known pairs of tag and label."""
    if lead is None:
        return token
    if key := known_label(token.tag, lead, known):
        return Token(token.tag, token.marks, token.text, key, lead.bare)
    if lead.explicit and lead.bare:
        return Token(token.tag, token.marks, token.text, UNKNOWN_LABEL, True)
    return token


def text_class(text: str) -> str:
    return "" if not text else WORDS if text[0].isupper() or not is_filler(text) else FILLER


def may_melt(tag: str, flow: Flow, keeps: frozenset[str]) -> bool:
    return (flow == "prose" or (flow == "inline" and tag in INLINE)) and tag not in keeps


def read_items(tokens: Sequence[Token], flow: Flow, keeps: frozenset[str]) -> list[Item]:
    """`keeps` names the children that never melt, each by its tag or by its tag and one mark."""
    items: list[Item] = []
    open_string = False
    for index, token in enumerate(_tie_values(tokens)):
        stands_alone = token.tag != TEXT and (
            token.label
            or not may_melt(token.tag, flow, keeps)
            or any(token.tag + mark in keeps for mark in token.marks)
        )
        label = "" if token.label == UNKNOWN_LABEL else token.label
        if stands_alone:
            items.append(Item(Token(token.tag, token.marks, "", label, False, token.after), index, index + 1))
            open_string = False
        elif not token.text:
            continue
        elif open_string and not token.label and token.after == (items[-1].token.label or items[-1].token.after):
            last = items[-1]
            text = FILLER if last.token.text == token.text == FILLER else WORDS
            items[-1] = Item(last.token._replace(text=text), last.start, index + 1)
        else:
            items.append(Item(Token(TEXT, text=token.text, label=label, after=token.after), index, index + 1))
            open_string = True
    return items


def _tie_values(tokens: Sequence[Token]) -> list[Token]:
    tied = list(tokens)
    for index, head in enumerate(tokens):
        is_head = head.tag == TEXT or (head.bare and head.tag not in ("li", "tr"))
        if is_head and head.label not in ("", UNKNOWN_LABEL):
            for value in range(index + 1, _value_end(tokens, index)):
                tied[value] = tokens[value]._replace(after=head.label)
    return tied


def _value_end(tokens: Sequence[Token], index: int) -> int:
    """Where the value of a label ends: with its line, or with its run of like blocks."""
    head = tokens[index]
    first = None if head.bare else head
    for end in range(index + 1, len(tokens)):
        token = tokens[end]
        if token.label or token.tag == "hr":
            return end
        if token.tag == TEXT and token.text in ("", FILLER):
            continue
        if first is None:
            first = None if token.tag == "br" else token
        elif first.tag == TEXT or first.tag in INLINE:
            alike = not token.marks or (token.tag, token.marks) == (first.tag, first.marks)
            if token.tag == "br" or not (token.tag == TEXT or (token.tag in INLINE and alike)):
                return end
        elif token.tag != first.tag or token.tag == head.tag or token.marks != first.marks:
            return end
    return len(tokens)
