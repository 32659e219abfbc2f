"""The children of an element as tokens, with the marks and labels that its slots can tell apart."""

from collections.abc import Iterable

from roadrunner.align.likeness import Likeness, tag_of
from roadrunner.grammar.terms import Element, Text, slots_of
from roadrunner.page.dom import MARK_ATTRIBUTES, TEXT, Dom, string_at, strings
from roadrunner.page.kinds import FILLER, WORDS, is_filler
from roadrunner.page.tokens import Token, labelled, lead_of, may_melt, text_class

# Tokens remembered for one element. Ids that differ on every page must not fill memory.
TOKENS_REMEMBERED = 2000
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
        )
        self._has_ids, self._has_others = "id" in self._marking, self._marking[-1] in MARK_ATTRIBUTES
        self._tokens: dict[object, tuple[Token, bool]] = {}

    def token(self, node: Dom) -> Token:
        """Called for every child on the way to the data, so what depends on the tag alone is remembered."""
        tag = node.tag or ""
        if tag == TEXT:
            text = " ".join(string_at(node).split())
            token = self._strings.get(text) or _PLAIN_STRINGS[text_class(text)]
            return labelled(token, lead_of(node), self._labels) if TEXT in self._label_tags else token
        attributes = node.attributes
        key: object = tag
        if attributes:
            key = (tag, attributes.get("class"), attributes.get("id") if self._has_ids else None)
            if self._has_others:
                key = (tag, *map(attributes.get, self._marking))
        token, look_for_label = self._tokens.get(key) or self._remember(key, tag, attributes)
        if token.text and not next(strings(node), ""):
            token = Token(tag, token.marks)
        return labelled(token, lead_of(node), self._labels) if look_for_label else token

    def _remember(self, key: object, tag: str, attributes: dict[str, str | None]) -> tuple[Token, bool]:
        if len(self._tokens) > TOKENS_REMEMBERED:
            self._tokens = {}
        marks = self._likeness.marks_of({name: attributes.get(name) for name in self._marking})
        melts = may_melt(tag, self._element.flow, self._element.keeps)
        fitting = [slot for slot in self._elements if slot.tag == tag and slot.marks <= marks]
        is_plainly_unlabelled = any(slot.marks for slot in fitting) and not any(slot.label for slot in fitting)
        known = self._tokens[key] = (
            Token(tag, marks, WORDS if melts else ""),
            tag in self._label_tags and not is_plainly_unlabelled,
        )
        return known
