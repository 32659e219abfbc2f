"""Predicates that hold for an element, each of which can also be tried on the other elements of the grammar."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Slot, Text, slots_of, walk
from roadrunner.page.dom import looks_generated
from roadrunner.page.kinds import FILLER

# Longer template text makes a predicate that nobody wants to paste.
LONGEST_QUOTE = 40


class Condition(NamedTuple):
    text: str
    may_hold: Callable[[Element], bool]


def quoted(text: str) -> str:
    """A string literal. XPath 1.0 has no escapes."""
    if '"' not in text:
        return f'"{text}"'
    if "'" not in text:
        return f"'{text}'"
    return "concat(" + ", '\"', ".join(f'"{piece}"' for piece in text.split('"')) + ")"


def lowered(expression: str, wanted: str) -> str:
    """The expression with just those letters in lower case that are needed to compare it with `wanted`."""
    letters = "".join(dict.fromkeys(each for each in wanted if len(each.upper()) == 1 and each.upper() != each))
    return f"translate({expression}, {quoted(letters.upper())}, {quoted(letters)})" if letters else expression


def name_test(tag: str) -> str:
    # Such tags as `fb:like` are `fb_like` on a normalized page.
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.-]*", tag):
        return tag
    return f'*[translate(name(), ":", "_")={quoted(tag.replace(":", "_"))}]'


def texts_in(slot: Slot) -> list[Text]:
    return [term for term in walk(slot) if isinstance(term, Text)]


def attribute(name: str) -> str:
    return f"@{name}" if name_test(name) == name else f"@*[name()={quoted(name)}]"


def on_marks(element: Element, carriers: Mapping[str, int] | None = None) -> list[Condition]:
    """One for each mark, those that are most likely to last first.

    `carriers` counts the elements that have a mark. A class that many have is a style, and a rare one a name.
    """

    def frailty(mark: str) -> tuple[bool, bool, bool, int, str]:
        return looks_generated(mark), "0" in mark, mark[0] == ".", (carriers or {}).get(mark, 0), mark

    return list(map(on_mark, sorted(element.marks, key=frailty)))


def _parts(mark: str) -> tuple[str, str]:
    if mark[0] == "[":
        name, _, value = mark[1:-1].partition("=")
        return name, value
    return "id" if mark[0] == "#" else "class", mark[1:]


@lru_cache(maxsize=4096)
def on_mark(mark: str) -> Condition:
    name, value = _parts(mark)

    # A mark's 0 stands for any number.
    bare, bare_mark = value.replace("0", ""), mark.replace("0", "")
    text = f"@{name}" if bare == value else f'translate(@{name}, "0123456789", "")'

    def may_hold(other: Element) -> bool:
        if bare == value:
            return mark in other.marks or mark in other.variants
        return bare_mark in _without_numbers(other.marks) or bare_mark in _without_numbers(other.variants)

    if name != "class":
        return Condition(f"{text}={quoted(bare)}", may_hold)
    # The whole word, or `price` would also find `old-price`.
    return Condition(f'contains(concat(" ", normalize-space({text}), " "), {quoted(f" {bare} ")})', may_hold)


@lru_cache(maxsize=4096)
def _without_numbers(marks: frozenset[str]) -> frozenset[str]:
    return frozenset(mark.replace("0", "") for mark in marks)


def on_text(element: Element) -> Iterator[Condition]:
    """For the template text that the element always holds."""
    for term in element.content:
        if isinstance(term, Element):
            yield from on_text(term)
        elif isinstance(term, Text) and term.literal and term.kind != FILLER and len(term.literal) <= LONGEST_QUOTE:
            yield _containing(term.literal)


def _containing(words: str) -> Condition:
    return Condition(
        f"contains({'normalize-space()' if ' ' in words else '.'}, {quoted(words)})",
        lambda other: any(words in (text.literal or "") for text in texts_in(other)),
    )


def on_children(element: Element) -> Iterator[Condition]:
    """For the children that the element always has."""
    for child in element.content:
        if isinstance(child, Element) and child.tag != "tbody":
            yield _having(child.tag, None)
            yield from (_having(child.tag, mark) for mark in on_marks(child)[:1])


def _having(tag: str, mark: Condition | None) -> Condition:
    def may_hold(other: Element) -> bool:
        own = [slot for slot in slots_of(other.content) if isinstance(slot, Element) and slot.tag == tag]
        return any(not mark or mark.may_hold(slot) for slot in own) or (other.flow != "none" and not mark)

    return Condition(name_test(tag) + (f"[{mark.text}]" if mark else ""), may_hold)


class Wordings:
    """Tests for labels. The grammar has them in lower case, so their wording is looked up."""

    def __init__(self, places: Mapping[int, Place], written: Mapping[str, str]) -> None:
        self._places, self._written = places, written
        self._labels: dict[int, dict[str, Slot]] = {}
        self._conditions: dict[int, list[Condition]] = {}
        self._wordings: dict[int, str | None] = {}
        self._tests: dict[int, str | None] = {}

    def wording(self, slot: Slot) -> str | None:
        """The slot's label as the page writes it, with its colon; None if it stands elsewhere, as a header does."""
        if slot.id not in self._wordings:
            self._wordings[slot.id] = self._wording(slot) if slot.label else None
        return self._wordings[slot.id]

    def _wording(self, slot: Slot) -> str | None:
        texts = texts_in(slot)
        if isinstance(slot, Element) and slot.tag == "td" and self._places[slot.id].repeats:
            # The word of a column's header may recur in its cells, as in `3 points`.
            texts = [each for each in texts[:1] if each.label or (each.literal or "").casefold().startswith(slot.label)]
            texts = [each for each in texts if not self._places[each.id].optional or self._places[slot.id].optional]
        for text in texts:
            said = text.literal or ""
            start = said.casefold().find(slot.label)
            if start >= 0 and said[start : (stop := start + len(slot.label))].casefold() == slot.label:
                return said[: stop + said[stop:].startswith((":", "："))]
            if text.label == slot.label:
                return self._written.get(slot.label, "")
        return None

    def test(self, slot: Slot) -> str | None:
        """Holds for a node that starts with the slot's label."""
        if slot.id not in self._tests:
            self._tests[slot.id] = self._test(slot)
        return self._tests[slot.id]

    def _test(self, slot: Slot) -> str | None:
        wording = self.wording(slot)
        if wording is None:
            return None
        if not wording:
            return f"starts-with({lowered('normalize-space()', slot.label)}, {quoted(slot.label)})"
        start, beside = wording.casefold(), self._labels_in(self._places[slot.id].ancestors[-1])
        is_start = any(label != slot.label for label in beside if label.startswith(start))
        first = texts_in(slot)[0]
        if is_start and first.literal == wording:
            return f"descendant-or-self::text()[normalize-space()={quoted(wording)}]"
        if first.kind == FILLER:
            return f"contains(normalize-space(), {quoted(wording)})"
        return f"starts-with(normalize-space(), {quoted(wording)})"

    def head_of(self, slot: Slot) -> Slot | None:
        """The sibling that holds the label whose value the slot is."""
        return self._labels_in(self._places[slot.id].ancestors[-1]).get(slot.after) if slot.after else None

    def _labels_in(self, parent: Element) -> dict[str, Slot]:
        """The first of its slots that has each label."""
        if parent.id not in self._labels:
            self._labels[parent.id] = {slot.label: slot for slot in list(slots_of(parent.content))[::-1]}
        return self._labels[parent.id]

    def conditions(self, element: Element) -> list[Condition]:
        if element.id not in self._conditions:
            self._conditions[element.id] = list(self._on_labels(element)) if element.label or element.after else []
        return self._conditions[element.id]

    def _on_labels(self, element: Element) -> Iterator[Condition]:
        if test := self.test(element):
            yield Condition(test, lambda other: self._may_start_alike(other, element))
        parent = self._places[element.id].ancestors[-1]
        head = self.head_of(element)
        is_only_label = head and self._labels_in(parent).keys() <= {"", parent.label}
        if head and not (is_only_label and self.test(parent)) and (test := self.test(head)):
            string = 'text()[contains(., ":")]' if ":" in test else "text()[normalize-space()]"
            node = name_test(head.tag) if isinstance(head, Element) else string
            yield Condition(f"preceding-sibling::{node}[1][{test}]", lambda other: other.after == element.after)

    def _may_start_alike(self, other: Element, element: Element) -> bool:
        wording = self.wording(element) or ""
        if other.label and self.wording(other) is not None:
            return other.label.startswith(element.label) and self.test(other) == self.test(element)
        first = next((term for term in walk(other) if isinstance(term, Text)), None)
        if first and first.literal is None and not first.label:
            # Words without a colon may also start a record of some list.
            return not wording.endswith((":", "：")) and bool(self._places[other.id].repeats)
        return first is not None and (first.literal or first.label).casefold().startswith(wording.casefold())
