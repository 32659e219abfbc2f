"""Places the children of an element in the slots of its grammar, on a page that may deviate.

Tags, labels and marks usually settle it, and then the result depends on the tokens alone and can be cached.
Where they leave doubt, the content of the children is compared with the content of the slots.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import NamedTuple

from roadrunner.align.automaton import Alignment, Automaton
from roadrunner.grammar.terms import Element, Option, Slot, Term, Terms, Text, slots_of, walk
from roadrunner.page.dom import (
    INLINE,
    MARK_ATTRIBUTES,
    TEXT,
    Dom,
    looks_generated,
    marks_of,
    string_at,
    strings,
    text_between,
)
from roadrunner.page.kinds import FILLER, WORDS, is_filler
from roadrunner.page.tokens import Item, Token, labelled, lead_of, may_melt, read_items, text_class
from roadrunner.page.tree import RICH, Node, text_traits

# What a match is worth, on the scale where a missing slot costs 100.
SURE = 400  # a label, template text or marks agree
PLAIN = 200  # nothing speaks for it or against it
WEAK = 120  # the child has marks that the slot never had, or other text
DOUBTFUL = 40  # the slot's marks are missing, so the content must vouch for it
CONTENT = 150  # added for content that is just like the slot's
# How like its slot's content a doubtful child's must be.
CONVINCING = 0.6
# How much more like a record a child must be, to leave a required place beside the list empty.
PLAINLY_BETTER = 0.3
# Tokens remembered for one element. Ids that differ on every page must not fill memory.
TOKENS_REMEMBERED = 2000
_PLAIN_STRINGS = {kind: Token(TEXT, text=kind) for kind in ("", FILLER, WORDS)}


class Placement(NamedTuple):
    items: list[Item]
    alignment: Alignment
    gains: list[dict[int, int]]
    inspected: list[Item]  # the same tokens, and the same traits of these items, always give this placement


class Likeness:
    """Compares the content of nodes with the content of slots, for one grammar."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._literals: frozenset[str] | None = None
        self._profiles: dict[int, tuple[frozenset[str], frozenset[str]]] = {}

    @property
    def literals(self) -> frozenset[str]:
        if self._literals is None:
            texts = [term for term in walk(self._root) if isinstance(term, Text) and term.kind in (WORDS, FILLER)]
            self._literals = frozenset(each for text in texts for each in (text.literal, *text.cues) if each)
        return self._literals

    def profile(self, slot: Slot) -> tuple[frozenset[str], frozenset[str]]:
        """The traits that the slot's content must have, and all that it may have."""
        if slot.id not in self._profiles:
            if isinstance(slot, Element):
                self._profiles[slot.id] = self._gather(slot.content, slot.tag)
            else:
                special = frozenset(("=" + slot.kind,) if slot.kind not in (WORDS, FILLER) else slot.cues)
                own = text_traits(slot.literal, self.literals) if slot.literal else special
                self._profiles[slot.id] = own, own
        return self._profiles[slot.id]

    def _gather(self, terms: Terms, parent: str) -> tuple[frozenset[str], frozenset[str]]:
        needed: set[str] = set()
        allowed: set[str] = set()
        for term in terms:
            must, may = self._of_term(term, parent)
            needed.update(() if isinstance(term, Option) else must)
            allowed.update(may)
        return frozenset(needed), frozenset(allowed)

    def _of_term(self, term: Term, parent: str) -> tuple[frozenset[str], frozenset[str]]:
        if not isinstance(term, Slot):
            return self._gather(term.body, parent)
        own = {f"{parent}:"} if isinstance(term, Text) else {f"{parent}>{term.tag}", *term.marks}
        must, may = self.profile(term)
        return must | own, may | own

    def of(self, traits: frozenset[str], slot: Slot) -> float:
        must, may = self.profile(slot)
        return sqrt((len(traits & must) + 1) / (len(must) + 1) * (len(traits & may) + 1) / (len(traits) + 1))


def tag_of(slot: Slot) -> str:
    return TEXT if isinstance(slot, Text) else slot.tag


class Placer:
    def __init__(self, element: Element, likeness: Likeness, new_labels: Iterable[tuple[str, str]] = ()) -> None:
        self.element = element
        self.automaton = Automaton(element.content)
        self.slots = slots = self.automaton.slots
        self._likeness = likeness
        self._labels = {(tag_of(slot), slot.label) for slot in slots if slot.label}.union(new_labels)
        self._label_tags = {tag for tag, _ in self._labels}
        literals = [slot.literal for slot in slots if isinstance(slot, Text) and slot.literal]
        self._strings = {text: Token(TEXT, text=FILLER if is_filler(text) else '"' + text) for text in literals}
        self._positions: dict[str, list[int]] = {}
        for position, slot in enumerate(slots):
            self._positions.setdefault(tag_of(slot), []).append(position)
        marks = [mark for slot in slots if isinstance(slot, Element) for mark in slot.marks]
        self._all_marks = frozenset(marks)
        selectors = " ".join((*marks, *element.keeps, *element.opens))
        # The attributes that can matter here. Others, such as an id that differs on every page, would spoil the caches.
        self._marking = (
            "class",
            *["id"] * ("#" in selectors),
            *(name for name in MARK_ATTRIBUTES if f"[{name}=" in selectors),
        )
        self._has_ids, self._has_others = "id" in self._marking, self._marking[-1] in MARK_ATTRIBUTES
        self._tokens: dict[object, tuple[Token, bool]] = {}
        self._gains: dict[Token, dict[int, int]] = {}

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
            self._tokens, self._gains = {}, {}
        marks = marks_of({name: attributes.get(name) for name in self._marking})
        melts = may_melt(tag, self.element.flow, self.element.keeps)
        fitting = [
            slot
            for at in self._positions.get(tag, ())
            if isinstance(slot := self.slots[at], Element) and slot.marks <= marks
        ]
        is_plainly_unlabelled = any(slot.marks for slot in fitting) and not any(slot.label for slot in fitting)
        known = self._tokens[key] = (
            Token(tag, marks, WORDS if melts else ""),
            tag in self._label_tags and not is_plainly_unlabelled,
        )
        return known

    def place(
        self, nodes: Sequence[Dom], tokens: Sequence[Token], known: dict[int, Node], look: bool = False
    ) -> Placement:
        """`known` holds the page's nodes that were looked into before. `look` asks for that even without doubt."""
        items = read_items(tokens, self.element.flow, self.element.keeps)
        gains = [self.gains(item.token) for item in items]
        alignment = self.automaton.align(gains)
        claims = Counter(position for options in gains for position in options)
        doubtful = any(gains[step.item][step.position] == DOUBTFUL for step in alignment.steps)
        exact = not alignment.missing and len(alignment.steps) == len(items)
        if exact and not (alignment.tied or doubtful or look):
            # A record fills the slot of a missing header or pager exactly, so what stands there is looked at.
            contested = [step.item for step in alignment.steps if self._may_be_record(step.position, gains[step.item])]
            before = list(gains)
            for index in contested:
                gains[index] = self._unless_a_record(gains[index], self.traits(nodes, items[index], known))
            if gains != before:
                alignment = self.automaton.align(gains)
            return Placement(items, alignment, gains, [items[index] for index in contested])
        contested = [
            index
            for index, options in enumerate(gains)
            if len(options) > 1
            or any(
                look or gain == DOUBTFUL or (claims[p] > 1 and not self.automaton.repeats[p])
                for p, gain in options.items()
            )
        ]
        if not contested:
            return Placement(items, alignment, gains, [])
        renamed = self._all_renamed(items)
        for index in contested:
            traits = self.traits(nodes, items[index], known)
            gains[index] = self._weighed(
                items[index].token, self._unless_a_record(gains[index], traits), traits, renamed
            )
        return Placement(items, self.automaton.align(gains), gains, [items[index] for index in contested])

    def _may_be_record(self, position: int, gains: dict[int, int]) -> bool:
        """Whether a child that may stand in a required place would do as well in a list beside it."""
        repeats = self.automaton.repeats
        if repeats[position] or position not in self.automaton.required or isinstance(self.slots[position], Text):
            return False
        return any(repeats[other] and gain >= gains[position] for other, gain in gains.items())

    def _unless_a_record(self, gains: dict[int, int], traits: frozenset[str]) -> dict[int, int]:
        """The gains, without the places beside a list for a child whose content is plainly a record's."""
        beside = [position for position in gains if self._may_be_record(position, gains)]
        if not beside:
            return gains
        likeness = {position: self._likeness.of(traits, self.slots[position]) for position in gains}
        as_record = max(like for position, like in likeness.items() if self.automaton.repeats[position])
        return {p: gain for p, gain in gains.items() if p not in beside or likeness[p] + PLAINLY_BETTER > as_record}

    def gains(self, token: Token) -> dict[int, int]:
        """The positions where a token may stand, and what each is worth."""
        gains = self._gains.get(token)
        if gains is None:
            gains = {p: gain for p in self._positions.get(token.tag, ()) if (gain := self._gain(token, self.slots[p]))}
            if any(gain >= SURE for gain in gains.values()):
                gains = {position: gain for position, gain in gains.items() if gain > DOUBTFUL}
            self._gains[token] = gains
        return gains

    def _gain(self, token: Token, slot: Slot) -> int:
        if (token.label, token.after) != (slot.label, slot.after):
            return 0
        if isinstance(slot, Text):
            if token.text == FILLER or slot.kind == FILLER:
                return PLAIN if token.text == slot.kind else DOUBTFUL + 1 if token.text == FILLER else 0
            if slot.label or token.text[1:] == slot.literal:
                return SURE
            return WEAK if slot.literal or token.text != WORDS else PLAIN
        if slot.marks <= token.marks:
            # Of `price` and `price old`, the one with nothing extra is the slot's.
            return (
                SURE + 2 * len(slot.marks) + (slot.marks == token.marks)
                if slot.marks or slot.label
                else WEAK
                if token.marks
                else PLAIN
            )
        return WEAK if slot.label or (slot.after and slot.tag not in INLINE) else DOUBTFUL

    def traits(self, nodes: Sequence[Dom], item: Item, known: dict[int, Node]) -> frozenset[str]:
        first = nodes[item.start]
        if item.token.tag == TEXT:
            return text_traits(text_between(first, nodes[item.stop - 1]), self._likeness.literals)
        if first.mem_id not in known:
            known.update(Node(first).forget_traits())
        return known[first.mem_id].traits(self._likeness.literals)

    def _all_renamed(self, items: list[Item]) -> bool:
        """Whether every marked child has new marks, as after a build that regenerates all class names."""
        marked = {item.token.marks for item in items if item.token.marks}
        is_alike = len(marked) == len({slot.marks for slot in self.slots if isinstance(slot, Element) and slot.marks})
        return len(marked) > 1 and is_alike and all(self._all_marks.isdisjoint(marks) for marks in marked)

    def _weighed(self, token: Token, gains: dict[int, int], traits: frozenset[str], renamed: bool) -> dict[int, int]:
        weighed = {}
        for position, gain in gains.items():
            slot = self.slots[position]
            likeness = self._likeness.of(traits, slot)
            if gain != DOUBTFUL or (
                isinstance(slot, Element) and self._vouched(token, position, slot, traits, renamed)
            ):
                weighed[position] = gain + round(CONTENT * likeness)
        return weighed

    def _vouched(self, token: Token, position: int, slot: Element, traits: frozenset[str], renamed: bool) -> bool:
        """Whether a child that lacks some of a slot's marks belongs there all the same."""
        lacking, foreign = slot.marks - token.marks, token.marks - slot.marks
        must, may = self._likeness.profile(slot)
        if (foreign and all(map(looks_generated, lacking))) or renamed:
            wanted, there = ({trait for trait in each if trait[0] not in ".#["} for each in (must, traits))
            return len(wanted) < RICH or len(wanted & there) >= CONVINCING * len(wanted)
        overlaps = len(lacking) < len(slot.marks)
        if overlaps and (not foreign or (position in self.automaton.required and 2 * len(lacking) <= len(slot.marks))):
            return True
        if not overlaps and foreign and foreign <= may and foreign.isdisjoint(traits):
            return False  # it is something inside the slot, with the slot's own element gone
        # Regenerated names inside must not count against the content.
        bare = frozenset(trait for trait in traits if trait[0] not in ".#" or trait in may)
        likeness = max(self._likeness.of(each, slot) for each in (traits, bare))
        return len(must) >= RICH and likeness >= (CONVINCING / 2 if overlaps else CONVINCING)


def only_text(element: Element) -> Text | None:
    """The slot of an element that holds one string and nothing else."""
    slots = list(slots_of(element.content))
    return slots[0] if len(slots) == 1 and isinstance(slots[0], Text) and not slots[0].label else None
