"""The children of an element as tokens, with the marks and labels that its slots can tell apart."""

from collections.abc import Hashable, Iterable
from functools import lru_cache, partial

from roadrunner.align.likeness import NO_RECORD, Likeness, tag_of
from roadrunner.grammar.terms import Element, Text, slots_of
from roadrunner.page.dom import MARK_ATTRIBUTES, NOT_CONTENT, TEXT, Dom, first_strings, string_at
from roadrunner.page.kinds import FILLER, WORDS, is_filler
from roadrunner.page.tables import COLUMN, HEADER
from roadrunner.page.tokens import Token, header_lead, labelled, lead_of, may_melt, text_class

# Tokens remembered for one element. Ids that differ on every page must not fill memory.
TOKENS_REMEMBERED = 2000
# A token as far as its tag tells, and, if its content cannot change it, a name that is quick to compare.
_Known = tuple[Token, str]
_CELLS = ("td", "th")
_PLAIN_STRINGS = {kind: Token(TEXT, text=kind) for kind in ("", FILLER, WORDS)}


class Tokenizer:
    def __init__(self, element: Element, likeness: Likeness, new_labels: Iterable[tuple[str, str]] = ()) -> None:
        self._element, self._likeness = element, likeness
        slots = list(slots_of(element.content))
        self._elements = [slot for slot in slots if isinstance(slot, Element)]
        self._labels = {(tag_of(slot), slot.label) for slot in slots if slot.label}.union(new_labels)
        self._label_tags = {tag for tag, _ in self._labels}
        literals = [slot.literal for slot in slots if isinstance(slot, Text) and slot.literal]
        self._strings = {text: Token(TEXT, text=FILLER if is_filler(text) else '"' + text) for text in literals}
        selectors = " ".join((*(mark for slot in self._elements for mark in slot.marks), *element.keeps))
        # The attributes that can matter here. Others, such as an id that differs on every page, would spoil the caches.
        self._marking = (
            "class",
            *["id"] * ("#" in selectors),
            *(name for name in MARK_ATTRIBUTES if f"[{name}=" in selectors),
            *[COLUMN] * any(slot.tag == "tr" or (slot.tag in _CELLS and slot.label) for slot in self._elements),
        )
        self._by_class_alone = self._marking == ("class",)
        self._labelled = lru_cache(TOKENS_REMEMBERED)(partial(labelled, known=self._labels))
        self._known: dict[object, _Known] = {}
        # Children that are no tokens of their own, or not always.
        self._special = NOT_CONTENT | {TEXT, "meta"}

    def read(self, parent: Dom) -> tuple[list[Dom], tuple[Hashable, ...]]:
        """The children, and a key that is equal for equal tokens. This is the extractor's innermost loop."""
        nodes: list[Dom] = []
        key: list[Hashable] = []
        known, special, by_class_alone = self._known, self._special, self._by_class_alone
        for node in parent.iter(True, True):
            tag = node.tag
            if tag in special:
                if tag == TEXT:
                    if not nodes or not nodes[-1].is_text_node:
                        nodes.append(node)
                        key.append(self._string(node))
                    continue
                if tag != "meta" or "itemprop" not in node.attributes:
                    continue
            values = node.attributes
            marking = (tag, values.get("class")) if by_class_alone else (tag, *map(values.get, self._marking))
            token, name = known.get(marking) or self._remember(marking, tag or "", values)
            nodes.append(node)
            key.append(name or self._with_content(token, node))
        return nodes, tuple(key)

    def key(self, nodes: Iterable[Dom]) -> tuple[Hashable, ...]:
        return tuple(map(self.token, nodes))

    def token(self, node: Dom) -> Token:
        if (tag := node.tag or "") == TEXT:
            return self._string(node)
        values = node.attributes
        marking = (tag, *map(values.get, self._marking))
        token, name = self._known.get(marking) or self._remember(marking, tag, values)
        return token if name else self._with_content(token, node)

    def _string(self, node: Dom) -> Token:
        text = string_at(node).strip()
        token = (self._strings and self._strings.get(" ".join(text.split()))) or _PLAIN_STRINGS[text_class(text)]
        return self._labelled(token, lead_of(node)) if TEXT in self._label_tags else token

    def _with_content(self, token: Token, node: Dom) -> Token:
        if token.text and not first_strings(node, 1):
            token = Token(token.tag, token.marks)
        return self._labelled(token, lead_of(node)) if token.tag in self._label_tags else token

    def _remember(self, marking: object, tag: str, values: dict[str, str | None]) -> _Known:
        if len(self._known) > TOKENS_REMEMBERED:
            self._known.clear()
        marks = self._likeness.marks_of({name: values.get(name) for name in self._marking})
        if tag == "tr" and values.get(COLUMN) == HEADER:
            marks |= {NO_RECORD}
        token = Token(tag, marks, WORDS if may_melt(tag, self._element.flow, self._element.keeps) else "")
        fitting = [slot for slot in self._elements if slot.tag == tag and slot.marks <= marks]
        may_have_label = tag in self._label_tags and (
            not any(slot.marks for slot in fitting) or any(slot.label for slot in fitting)
        )
        if tag in _CELLS and (may_have_label or not fitting) and (header := values.get(COLUMN)) is not None:
            # A header labels its cell whether that is a `td` or a `th`.
            labels = {(tag, label) for own, label in self._labels if own in _CELLS}
            token, may_have_label = labelled(token, header_lead(header), labels), False
        is_settled = not may_have_label and not token.text
        known = self._known[marking] = (token, repr((tag, sorted(marks), *token[2:])) if is_settled else "")
        return known
