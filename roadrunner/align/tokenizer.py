"""The children of an element as tokens, with the marks and labels that its slots can tell apart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from roadrunner.align.likeness import NO_RECORD, Likeness, tag_of
from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Terms, Text, slots_of
from roadrunner.memo import Memo
from roadrunner.page.dom import MARK_ATTRIBUTES, NOT_CONTENT, TEXT, Dom, collapse, first_strings, string_at
from roadrunner.page.kinds import FILLER, WORDS, is_filler
from roadrunner.page.tables import COLUMN, HEADER
from roadrunner.page.tokens import Token, header_lead, labelled, lead_from, lead_of, may_melt, string_lead, text_class

# Tokens remembered for one element. Ids that differ on every page must not fill memory.
TOKENS_REMEMBERED = 2000
# Strings may be long, and those of the template come again soon.
STRINGS_REMEMBERED = 64
# A token as far as its start tag tells, and whether that settles it. If not, its content must be read.
_Known = tuple[Token, bool]
# Children that are no tokens of their own, or not always.
SPECIAL = NOT_CONTENT | {TEXT, "meta"}
_CELLS = ("td", "th")
_PLAIN_STRINGS = {kind: Token(TEXT, text=kind) for kind in ("", FILLER, WORDS)}


class Tokenizer:
    def __init__(self, element: Element, likeness: Likeness, new_labels: Iterable[tuple[str, str]] = ()) -> None:
        self._element, self._likeness = element, likeness
        slots = list(slots_of(element.content))
        self._elements = [slot for slot in slots if isinstance(slot, Element)]
        self._labels = {(tag_of(slot), slot.label) for slot in slots if slot.label}.union(new_labels)
        repeated = () if self._labels else _repeated(element.content)
        self._marked_records = {slot.id for slot in repeated if isinstance(slot, Element) and slot.marks}
        self.label_tags = {tag for tag, _ in self._labels}
        literals = [slot.literal for slot in slots if isinstance(slot, Text) and slot.literal]
        self._strings = {text: Token(TEXT, text=FILLER if is_filler(text) else '"' + text) for text in literals}
        self.marking = _marking(element, self._elements)
        self._by_class_alone = self.marking == ("class",)
        self._labelled = lru_cache(TOKENS_REMEMBERED)(partial(labelled, known=self._labels))
        self._known = Memo(self._by_values, TOKENS_REMEMBERED)
        self._known_by_marks = lru_cache(TOKENS_REMEMBERED)(self._by_marks)
        # Quick ways to a token, by tag. A marking is the value of `class` if that is all, or else a tuple of values.
        self.by_marking, self.by_start = _for_each_tag(self._if_settled), _for_each_tag(self._if_plain)
        self.by_text = Memo(self._string, STRINGS_REMEMBERED)
        self._has_labelled_strings = TEXT in self.label_tags

    def read(self, children: Iterable[Dom]) -> tuple[list[Dom], tuple[Token, ...]]:
        """Those of the parser's children that `dom.children` lists, and their tokens. One pass, for speed."""
        nodes: list[Dom] = []
        tokens: list[Token] = []
        known, by_class_alone = self._known, self._by_class_alone
        for node in children:
            tag = node.tag
            if tag in SPECIAL:
                if tag == TEXT:
                    if not nodes or not nodes[-1].is_text_node:
                        nodes.append(node)
                        tokens.append(self.by_text[string_at(node)])
                    continue
                if tag != "meta" or "itemprop" not in node.attributes:
                    continue
            values = node.attributes
            marking = (tag, values.get("class")) if by_class_alone else (tag, *map(values.get, self.marking))
            token, is_settled = known[marking]
            nodes.append(node)
            tokens.append(token if is_settled else self._with_content(token, node))
        return nodes, tuple(tokens)

    def key(self, nodes: Iterable[Dom]) -> tuple[Token, ...]:
        return tuple(map(self.token, nodes))

    def token(self, node: Dom) -> Token:
        if (tag := node.tag) == TEXT:
            return self.by_text[string_at(node)]
        values = node.attributes
        marking = (tag, values.get("class")) if self._by_class_alone else (tag, *map(values.get, self.marking))
        token, is_settled = self._known[marking]
        return token if is_settled else self._with_content(token, node)

    def is_settled(self, node: Dom) -> bool:
        """Whether the node's tag and the attributes in `marking` tell its token, whatever it holds."""
        return not node.is_text_node and self._known[node.tag, *map(node.attributes.get, self.marking)][1]

    def _if_settled(self, tag: str, marking: Any) -> Token | None:
        token, is_settled = self._known[(tag, marking) if self._by_class_alone else (tag, *marking)]
        return token if is_settled else None

    def _if_plain(self, tag: str, outset: tuple[Any, tuple[str, str] | None]) -> Token | None:
        """For a tag that may have a label, with this marking and this `plain_start`."""
        marking, start = outset
        token, is_settled = self._known[(tag, marking) if self._by_class_alone else (tag, *marking)]
        if is_settled or not (start and start[0]):
            return token if is_settled else None
        return self._labelled(token, lead_from(*start))

    def _string(self, text: str) -> Token:
        if text.isascii() and not self._strings and not self._has_labelled_strings:
            return _PLAIN_STRINGS[text_class(text.strip())]
        text = collapse(text)
        token = self._strings.get(text) or _PLAIN_STRINGS[text_class(text)]
        return self._labelled(token, string_lead(text)) if self._has_labelled_strings else token

    def _with_content(self, token: Token, node: Dom) -> Token:
        if token.text and not first_strings(node, 1):
            token = Token(token.tag, token.marks)
        return self._labelled(token, lead_of(node)) if token.tag in self.label_tags else token

    def _by_values(self, marking: tuple[str | None, ...]) -> _Known:
        """`marking` is a tag, and the values of the attributes that can matter."""
        values = dict(zip(self.marking, marking[1:], strict=True))
        return self._known_by_marks(marking[0] or "", self._likeness.marks_of(values), values.get(COLUMN))

    def _by_marks(self, tag: str, marks: frozenset[str], header: str | None) -> _Known:
        if tag == "tr" and header == HEADER:
            marks |= {NO_RECORD}
        fitting = [slot for slot in self._elements if slot.tag == tag and slot.marks <= marks]
        if len(fitting) == 1 and fitting[0].id in self._marked_records:
            # A record's further classes, such as its categories, would make every list a new string of tokens.
            marks = fitting[0].marks | self._kept(tag, marks)
        token = Token(tag, marks, WORDS if may_melt(tag, self._element.flow, self._element.keeps) else "")
        may_have_label = tag in self.label_tags and (
            not any(slot.marks for slot in fitting) or any(slot.label for slot in fitting)
        )
        if tag in _CELLS and (may_have_label or not fitting) and header is not None:
            # A header labels its cell whether that is a `td` or a `th`.
            labels = {(tag, label) for own, label in self._labels if own in _CELLS}
            token, may_have_label = labelled(token, header_lead(header), labels), False
        return token, not may_have_label and not token.text

    def _kept(self, tag: str, marks: frozenset[str]) -> set[str]:
        return {mark for mark in marks if mark == NO_RECORD or tag + mark in self._element.keeps}


def _marking(parent: Element, slots: Sequence[Element]) -> tuple[str, ...]:
    """The attributes that can matter here. Others, such as an id that differs on every page, would spoil the caches."""
    selectors = " ".join((*(mark for slot in slots for mark in slot.marks), *parent.keeps))
    return (
        "class",
        *["id"] * ("#" in selectors),
        *(name for name in MARK_ATTRIBUTES if f"[{name}=" in selectors),
        *[COLUMN] * any(slot.tag == "tr" or (slot.tag in _CELLS and slot.label) for slot in slots),
    )


def _for_each_tag(token_for: Callable[[str, Any], Token | None]) -> Memo[str, Memo[Any, Token | None]]:
    return Memo(lambda tag: Memo(partial(token_for, tag), TOKENS_REMEMBERED), TOKENS_REMEMBERED)


def _repeated(terms: Terms) -> Iterator[Slot]:
    for term in terms:
        if isinstance(term, Repeat | Option):
            yield from slots_of(term.body) if isinstance(term, Repeat) else _repeated(term.body)
