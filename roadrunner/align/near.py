"""Near matches: children that take a slot although their tag, marks or label have changed, or their element is gone."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby

from roadrunner.align.automaton import MISSING, Automaton
from roadrunner.align.likeness import (
    A_TRAIT,
    CHANGE,
    NO_RECORD,
    PLAIN,
    RIVALRY,
    Likeness,
    has_tag_and_labels,
    is_exact,
    tag_of,
)
from roadrunner.align.placement import A_NAT, Gains, Placement, Question
from roadrunner.align.tokenizer import TOKENS_REMEMBERED
from roadrunner.grammar.terms import Element, Repeat, Slot, Text, only_text, slots_of, walk
from roadrunner.page.dom import MARGINS, TEXT, looks_generated
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import Token
from roadrunner.page.tree import RICH

# A block's labels were reworded, and not replaced by other facts, if so many and such a share of them are gone.
REWORDED, REWORDED_SHARE = 2, 0.5
# A child may stand in for a required slot if its value costs less than this there.
USUAL = 2 * A_NAT


def has_list(slot: Slot) -> bool:
    return any(isinstance(term, Repeat) for term in walk(slot))


def is_open_to(token: Token, slot: Slot, is_repeated: bool) -> bool:
    """A row that its table shows to be a heading or a total is no record, however like one it is."""
    is_heading = NO_RECORD in token.marks and is_repeated
    return not (is_heading and isinstance(slot, Element) and any(each.label for each in slots_of(slot.content)))


class NearMatches:
    def __init__(
        self, element: Element, automaton: Automaton, likeness: Likeness, exact: Callable[[Token], Gains]
    ) -> None:
        self._element, self._automaton, self._likeness, self._exact = element, automaton, likeness, exact
        self._slots, self._repeats = automaton.slots, automaton.repeats
        self._outside = lru_cache(TOKENS_REMEMBERED)(self._outside_points)

    def find_bare(self, placement: Placement) -> None:
        """Runs of children that stand where one required element is missing, and are like its content."""
        steps = placement.steps
        missing = set(placement.missing) - {step.position for step in placement.moved.values()}
        placed = steps.keys() | placement.moved.keys()
        for run in (list(run) for key, run in groupby(range(len(placement.items)), placed.__contains__) if not key):
            low = max((step.position for index, step in steps.items() if index < run[0]), default=-1)
            high = min((step.position for index, step in steps.items() if index > run[-1]), default=len(self._slots))
            between = [at for at in missing if low < at < high]
            if len(between) == 1 and self._is_content_of(placement, run, between[0]):
                placement.bare[run[0]] = (run[-1] + 1, between[0])

    def _is_content_of(self, placement: Placement, run: list[int], at: int) -> bool:
        slot, items = self._slots[at], [placement.items[index] for index in run]
        if not isinstance(slot, Element) or self._repeats[at]:
            return False
        points = placement.ask(Question(items[0].start, items[-1].stop, (at,)))[at]
        # A lone string may be a link or emphasis that lost its tag, but not a value with marks of its own.
        is_unmarked_text = only_text(slot) and (slot.tag == "a" or not slot.marks)
        is_string = len(run) == 1 and items[0].token.tag == TEXT and items[0].token.text != FILLER
        if points < 2 * A_TRAIT and not (is_unmarked_text and is_string):
            return False
        rivals = (placement.inside(index, [at])[at] for index in run if placement.items[index].token.tag != TEXT)
        return all(each < points + (len(run) > 1) for each in rivals)

    def offer(self, placement: Placement, widening: bool) -> bool:
        """Offers the slots that no child is sure of to the children that have no firm place."""
        steps = placement.steps | placement.moved
        outside = {index: self._exact(placement.items[index].token)[step.position] for index, step in steps.items()}
        taken = {steps[i].position for i, points in outside.items() if points > PLAIN + RIVALRY}
        is_reworded = not widening and self._is_reworded({at for at in placement.missing if at not in taken})
        # A child that only just matches its slot may belong in a missing one, if another is there to take its place.
        firm, is_added = PLAIN + RIVALRY * bool(placement.missing and placement.strays()), False
        for index, (token, _, _) in enumerate(placement.items):
            if outside.get(index, 0) >= firm or token.text == FILLER:
                continue
            offers = {
                at: points
                for at, points in self._outside(token, is_reworded).items()
                if (at not in taken or self._repeats[at])
                and (not widening or has_tag_and_labels(token, self._slots[at]))
            }
            if offers:
                is_added |= self._add_gains(placement, index, offers)
        return is_added

    def _add_gains(self, placement: Placement, index: int, offers: Gains) -> bool:
        """Of the offers that are worth taking, once the item's content is counted."""
        token, is_added = placement.items[index].token, False
        for at, points in placement.inside(index, offers).items():
            is_retagged = self._is_retagged(token, at)
            if (gain := offers[at] + (max(0, points) if is_retagged else points)) > self._least(at):
                placement.gains[index] = ({} if is_retagged else placement.gains[index]) | {at: gain}
                is_added = True
        return is_added

    def _is_retagged(self, token: Token, position: int) -> bool:
        """Whether it has the marks of one value and of no other slot. Then it is that value, whatever its words."""
        slot = self._slots[position]
        if not isinstance(slot, Element) or slot.marks != token.marks or has_list(slot) or token.tag == slot.tag:
            return False
        return any(self._likeness.slots_by_mark[mark] == 1 for mark in slot.marks)

    def _is_reworded(self, missing: set[int]) -> bool:
        gone, labels = ({self._slots[at].label for at in each} - {""} for each in (missing, self._automaton.required))
        return len(gone) >= max(REWORDED, REWORDED_SHARE * len(labels))

    def _least(self, position: int) -> int:
        """Below these points a slot is better left empty."""
        return 0 if self._automaton.may_lack(position) else -MISSING

    def _outside_points(self, token: Token, is_reworded: bool) -> Gains:
        """For each slot that the right content could win."""
        offers = {
            at: self._likeness.outside(token, slot) - CHANGE + self._among_records(at)
            for at, slot in enumerate(self._slots)
            if (token.tag == TEXT) == isinstance(slot, Text) and self._label_allows(token, slot, is_reworded)
            if is_open_to(token, slot, bool(self._repeats[at])) and not is_exact(token, slot)
            if token.tag not in MARGINS or token.tag == tag_of(slot) or self._repeats[at] or not has_list(slot)
        }
        most = self._likeness.most_inside
        return {at: points for at, points in offers.items() if points + most(self._slots[at]) > self._least(at)}

    def _among_records(self, position: int) -> int:
        """A list expects a further record as much as an element expects a required slot."""
        is_record = self._repeats[position] and len(self._likeness.content(self._slots[position]).must) >= RICH
        return MISSING if is_record else 0

    def _label_allows(self, token: Token, slot: Slot, is_reworded: bool) -> bool:
        """A label is the strongest evidence there is, so it may change only where more than position vouches."""
        own, theirs = token.label or token.after, slot.label or slot.after
        if own == theirs or not theirs:
            return token.label == slot.label
        if own or (isinstance(slot, Text) and slot.label):
            return False
        around = [self._element] * (len({each.label for each in self._slots} - {""}) == 1)
        marks = [mark for each in (slot, *around) if isinstance(each, Element) for mark in each.marks]
        is_unique = any(self._likeness.slots_by_mark[mark] == 1 for mark in marks)
        return is_reworded or theirs == self._element.label or is_unique

    def offer_by_value(self, placement: Placement, wanted: set[int]) -> bool:
        """Offers a required slot that is still empty to the children that have no place, and a usual value for it."""
        empty = [at for at in placement.missing if at in wanted and not self._repeats[at]]
        strays = placement.strays() if empty else []
        gone = {self._slots[at].label for at in placement.missing} - {""}
        for index in strays:
            token = placement.items[index].token
            seats = placement.between(index, index, len(self._slots))
            among = [at for at in empty if at in seats and self._may_stand_in(token, self._slots[at], gone)]
            for at, cost in placement.costs(index, index, among).items() if among else ():
                if 0 <= cost < USUAL and at not in placement.gains[index]:
                    placement.gains[index] = placement.gains[index] | {at: USUAL - cost}
                    placement.stand_ins[index, at] = self._is_relabelled(token, self._slots[at], gone)
        return bool(placement.stand_ins)

    def _may_stand_in(self, token: Token, slot: Slot, gone: set[str]) -> bool:
        """A child with marks of its own, or another slot's label, is something else. `gone` are the missing labels."""
        known = slot.marks | slot.variants if isinstance(slot, Element) else frozenset()
        if not all(map(looks_generated, token.marks - known)) or (token.tag == TEXT) != isinstance(slot, Text):
            return False
        if not self._is_relabelled(token, slot, gone):
            return True
        has_new_label = not (token.label or token.after) and (slot.label or slot.after) in gone
        return has_new_label and token.tag == tag_of(slot)

    def _is_relabelled(self, token: Token, slot: Slot, gone: set[str]) -> bool:
        """A value with the slot's marks, whose label is still there, was only parted from it, as by a badge."""
        own, theirs = token.label or token.after, slot.label or slot.after
        has_marks = isinstance(slot, Element) and bool(slot.marks) and slot.marks <= token.marks
        is_parted = not own and bool(slot.after) and slot.after not in gone and has_marks
        return own != theirs and not is_parted and not (theirs and theirs == self._element.label)
