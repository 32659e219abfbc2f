"""The one measure of how like a node is to a slot, in points.

What a tag shows (its name, marks and label) gives the *outside* points. What it holds (tags, marks, template text
and kinds of value) gives the *inside* points, which grow with how much there is to compare. A match is *exact* if
tag, marks and label all agree. Any of them may change in a *near* match, at a price that the rest must make up for.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from math import sqrt
from typing import NamedTuple, Protocol

from roadrunner.align.anchors import content_of
from roadrunner.align.intruders import value_in
from roadrunner.grammar.terms import Element, Option, Slot, Terms, Text, inside, only_text, walk
from roadrunner.memo import Memo
from roadrunner.page.dom import HEADINGS, OPAQUE, TEXT, Dom, children, is_bare, looks_generated, marks_of, text_of
from roadrunner.page.kinds import FILLER, WORDS
from roadrunner.page.tokens import Token
from roadrunner.page.tree import text_traits

# The scale is the automaton's, where leaving a required slot empty costs 100.
SAME_TAG, KINDRED_TAG = 100, 75
# For all of a slot's marks or its label; for a slot that has none; and for a node that shares only some, at most.
IDENTIFIED, UNMARKED, SOME_MARKS = 300, 100, 250
# Against marks that no sample had in this slot: a little beside the slot's own, and more where it has none.
EXTRA_MARKS, ONLY_EXTRA_MARKS = -20, -80
# Against a node with none of the slot's marks: it has new ones, none at all, or those of another slot.
NEW_MARKS, NO_MARKS, OTHERS_MARKS = -20, -50, -150
# What a near match costs. A plain required slot can just afford one change; an optional one needs more evidence.
CHANGE = 220
# Inside points for each trait that is compared, and the most that traits can say.
A_TRAIT, MOST_INSIDE = 50, 500
SURE, PLAIN = SAME_TAG + IDENTIFIED, SAME_TAG + UNMARKED
# Matches this near each other in outside points are rivals, and their content decides.
RIVALRY = 150
# A large block is known by its upper levels, and reading all of it would be slow.
NODES_READ = 200
# So many records of a list are read, which leaves room for what is inside them.
LIKE_SIBLINGS_READ = 4
# Enough for the template text of what is read on each page.
TEXTS_REMEMBERED = 2000

# The surprise, in nats, of other words where the template has fixed ones.
OTHER_TEXT = 3.0
# Values of this length are running text, of which a further paragraph is more.
LONG_TEXT = 70

NO_RECORD = "[row=header]"  # stands among the marks of a table's headings and totals
_KINDRED = (HEADINGS, {"b", "strong"}, {"i", "em"}, {"td", "th"}, {"ul", "ol"}, {"s", "del", "strike"})
_EMPHASIS = ("a", "b", "br", "em", "i", "span", "strong")
# Traits that stand for marks that the grammar does not have, and for content that was not read.
_NEW_MARK, _MORE = "?", "…"
_FLAGS = frozenset((_NEW_MARK, _MORE))
Traits = frozenset[str]


class Expected(NamedTuple):
    """The traits of what a slot holds."""

    must: Traits
    may: Traits
    has_prose: bool = False  # which may hold any markup


class Surprises(Protocol):
    def surprise(self, slot: int, text: str) -> float | None:
        """How unlike the slot's sample values a text is, in nats, or None if nothing is known of them."""

    def are_kin(self, slot: int, other: int) -> bool:
        """Whether two slots have held the same words."""

    def length(self, slot: int) -> float:
        """The usual length of the slot's sample values, or 0."""


def tag_of(slot: Slot) -> str:
    return TEXT if isinstance(slot, Text) else slot.tag


def with_kindred(tags: frozenset[str]) -> frozenset[str]:
    return tags.union(*(kin for kin in _KINDRED if not tags.isdisjoint(kin)))


def is_partial(traits: Traits) -> bool:
    return _MORE in traits


def has_tag_and_labels(token: Token, slot: Slot) -> bool:
    return (token.tag, token.label, token.after) == (tag_of(slot), slot.label, slot.after)


def is_exact(token: Token, slot: Slot) -> bool:
    if not has_tag_and_labels(token, slot):
        return False
    return slot.marks <= token.marks if isinstance(slot, Element) else token.text == FILLER or slot.kind != FILLER


def _strings_needed(terms: Terms) -> int:
    return sum(
        term.kind != FILLER if isinstance(term, Text) else _strings_needed(inside(term))
        for term in terms
        if not isinstance(term, Option)
    )


class Likeness:
    """Compares nodes with the slots of one grammar."""

    def __init__(self, root: Element, values: Surprises | None = None) -> None:
        self._root, self._values = root, values
        self._contents: dict[int, Expected] = {}

    marks_of: Callable[[Mapping[str, str | None]], frozenset[str]] = staticmethod(marks_of)

    def content_of(self, element: Element, node: Dom) -> list[Dom]:
        return content_of(element, node)

    @cached_property
    def slots_by_mark(self) -> Counter[str]:
        elements = {term.id: term for term in walk(self._root) if isinstance(term, Element)}
        return Counter(mark for element in elements.values() for mark in element.marks | element.variants)

    @cached_property
    def _literals(self) -> frozenset[str]:
        texts = [term for term in walk(self._root) if isinstance(term, Text) and term.kind in (WORDS, FILLER)]
        return frozenset(each for text in texts for each in (text.literal, *text.cues) if each)

    @cached_property
    def _text_traits(self) -> Memo[str, Traits]:
        return Memo(partial(text_traits, landmarks=self._literals), TEXTS_REMEMBERED)

    def outside(self, token: Token, slot: Slot) -> int:
        """The points for tag and marks, or for the wording of a string. Labels count only where they agree."""
        labelled = bool(slot.label) and slot.label == token.label
        if isinstance(slot, Text):
            if token.text == FILLER or slot.kind == FILLER:
                return PLAIN if token.text == slot.kind else PLAIN // 5
            if labelled or token.text[1:] == slot.literal:
                return SURE
            return PLAIN + ONLY_EXTRA_MARKS * bool(slot.literal or token.text != WORDS)
        is_kindred = any(token.tag in kin and slot.tag in kin for kin in _KINDRED)
        points = SAME_TAG if token.tag == slot.tag else KINDRED_TAG * is_kindred
        return points + self._for_marks(token, slot, labelled)

    def _for_marks(self, token: Token, slot: Element, labelled: bool) -> int:
        extra, lacking = token.marks - slot.marks - slot.variants - {NO_RECORD}, slot.marks - token.marks
        if labelled or (slot.marks and not lacking):
            # Of two slots that a node fits, the one with more marks is meant.
            return IDENTIFIED + 2 * (len(slot.marks) - 2 * len(lacking)) + EXTRA_MARKS * bool(extra)
        if not slot.marks:
            return UNMARKED + ONLY_EXTRA_MARKS * bool(extra)
        is_new = bool(extra) and not any(map(self.slots_by_mark.__contains__, extra))
        shared = 1 - len(lacking) / len(slot.marks)
        if is_new and all(map(looks_generated, lacking)):
            return max(UNMARKED, round(SOME_MARKS * shared))  # the next build of the site has other hashes
        if shared:
            return round(SOME_MARKS * shared) + ONLY_EXTRA_MARKS * bool(extra)
        return NEW_MARKS if is_new else OTHERS_MARKS if extra else NO_MARKS

    def inside(self, traits: Traits, slot: Slot) -> int:
        """The points for content: as many for full agreement as against none."""
        must, may, _ = self.content(slot)
        lead = 2 * self.agreement(traits, slot) - 1
        compared = traits & may if lead > 0 else must | traits - _FLAGS
        return round(min(MOST_INSIDE, A_TRAIT * len(compared)) * lead)

    def surprise(self, text: str, slot: Slot) -> float | None:
        """Of a text as the value of a slot, if the slot is small and its values are known."""
        if self._values is None or _strings_needed((slot,)) > 1 + 2 * bool(slot.label):
            return None
        if isinstance(slot, Element) and (lone := only_text(slot)) and lone.literal:
            return 0.0 if text == lone.literal else OTHER_TEXT
        inner = (self._values.surprise(term.id, text) for term in walk(slot) if isinstance(term, Slot))
        return min((found for found in inner if found is not None), default=None)

    def hold_the_same(self, slots: Sequence[Slot]) -> bool:
        """Whether these slots are in truth a list, of which every sample had as many items."""
        texts = [term.id for slot in slots for term in walk(slot) if isinstance(term, Text)]
        return self._values is not None and len(texts) > 1 and all(map(self._values.are_kin, texts, texts[1:]))

    def holds_long_text(self, slot: Slot) -> bool:
        values, inner = self._values, (term.id for term in walk(slot) if isinstance(term, Slot))
        return values is not None and max(map(values.length, inner)) >= LONG_TEXT

    def reader_of(self, slot: Element) -> Callable[[Dom], str]:
        """Reads an element's text."""
        lone = only_text(slot)
        if lone is None or (slot.flow == "prose" and lone.kind != "price"):
            return text_of
        return lambda node: text_of(node) if is_bare(node) else value_in(node, slot, self.surprise)

    def most_inside(self, slot: Slot) -> int:
        return min(MOST_INSIDE, A_TRAIT * len(self.content(slot).may))

    def agreement(self, traits: Traits, slot: Slot) -> float:
        """From 0 to 1: the share of what the slot must have that is there, times the share of that which it may."""
        must, may, has_prose = self.content(slot)
        own = traits - _FLAGS
        if _NEW_MARK in traits:
            hashes = frozenset(trait for trait in must if trait[0] == "." and looks_generated(trait))
            must -= hashes if hashes.isdisjoint(own) else frozenset()
        there = len(own & must) / len(must) if must else 1.0
        if _MORE in traits and 0 < there < 1:
            # What was not read may hold the rest.
            there = sqrt(there * min(1.0, there * len(may) / len(own & may)))
        allowed = len(own & may) / len(own) if own else 1.0
        return there * ((1 + allowed) / 2 if has_prose else allowed)

    def traits(self, content: Sequence[Dom], most: int = NODES_READ) -> Traits:
        """Of a run of siblings, level by level: `parent>child` for tags, `parent:` for strings, marks and kinds."""
        found: set[str] = set()
        marks: set[str] = set()
        levels: list[tuple[str, Dom | None]] = [("", None)]
        for parent, holder in levels:
            if most < 0:
                break
            nodes = content if holder is None else children(holder)
            alike: dict[object, int] = {}
            for node in nodes:
                tag, most = node.tag or "", most - 1
                if most < 0:
                    found.add(_MORE)
                    break
                if tag != TEXT:
                    own = self.marks_of(node.attributes)
                    alike[tag, own] = count = alike.get((tag, own), 0) + 1
                    if count > LIKE_SIBLINGS_READ and own:
                        most += 1
                        found.add(_MORE)
                        continue
                    found.add(f"{parent}>{tag}")
                    marks.update(own)
                    if tag not in OPAQUE and node.first_child is not None:
                        levels.append((tag, node))
                elif text := text_of(node):
                    found.add(parent + ":")
                    found.update(self._text_traits[text])
        known = self.slots_by_mark
        return frozenset(found).union(mark if mark in known else _NEW_MARK for mark in marks)

    def content(self, slot: Slot) -> Expected:
        """The slot's own tag is no part of it, so that the tag may change."""
        if slot.id not in self._contents:
            if isinstance(slot, Element):
                self._contents[slot.id] = self._of_content(slot, slot.content)
            else:
                special = frozenset(("=" + slot.kind,) if slot.kind not in (WORDS, FILLER) else slot.cues)
                own = (text_traits(slot.literal, self._literals) if slot.literal else special) | {":"}
                self._contents[slot.id] = Expected(own, own)
        return self._contents[slot.id]

    def _of_content(self, element: Element, terms: Terms) -> Expected:
        must: set[str] = set()
        may = {each for tag in _EMPHASIS for each in (f">{tag}", f"{tag}:")} if element.flow == "inline" else set()
        has_prose = element.flow == "prose"
        for term in terms:
            inner = self.content(term) if isinstance(term, Slot) else self._of_content(element, term.body)
            if isinstance(term, Element):
                own = {f">{term.tag}", *term.marks}
                needed, allowed = ({term.tag * (t[0] in ">:") + t for t in each} for each in (inner.must, inner.may))
                inner = Expected(frozenset(needed | own), frozenset(allowed | own | term.variants), inner.has_prose)
            # Prose has its strings in pieces at any depth, and what is looked through stands at any depth too.
            if not isinstance(term, Option):
                loose = '>:=~"' if element.flow == "prose" else ">:" if element.anchors else ""
                must.update(trait for trait in inner.must if trait[0] not in loose)
            may.update(inner.may)
            has_prose |= inner.has_prose
        return Expected(frozenset(must), frozenset(may), has_prose or bool(element.anchors))
