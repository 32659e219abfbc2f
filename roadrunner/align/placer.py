"""Places the children of an element in the slots of its grammar, on a page that may deviate.

Exact matches come first: in the grammar's order, then wherever they stand. Near matches take what is left. The
outside of the children usually settles all of it, and then the result depends on their tokens alone. Content is
read only where there is doubt, and the placement says which, so that it can be cached all the same.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import pairwise

from roadrunner.align.automaton import Automaton, Step
from roadrunner.align.doubts import doubtful_items
from roadrunner.align.likeness import (
    A_TRAIT,
    MOST_INSIDE,
    PLAIN,
    RIVALRY,
    Likeness,
    Traits,
    is_exact,
    is_partial,
    tag_of,
    with_kindred,
)
from roadrunner.align.near import NearMatches, has_list, is_open_to
from roadrunner.align.placement import A_NAT, Answer, Gains, Placement, Question, cost_of
from roadrunner.align.ties import ODD, TieBreak
from roadrunner.align.tokenizer import TOKENS_REMEMBERED, Tokenizer
from roadrunner.grammar.terms import Element, Repeat, Slot, Text, only_text, walk
from roadrunner.memo import Memo
from roadrunner.page.dom import Dom, children, text_between
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import Item, Token, lead_of, read_items

# So many nodes mostly tell a child's place. More are read unless the best slot then leads by this much agreement.
GLANCE, CLEAR_LEAD = 16, 0.25
ANSWERS_REMEMBERED = 200
# Tags of which a second one is more of the same value: a further author or paragraph.
_ENUMERATED = ("li", "p", "dd", "a")


class Placer:
    def __init__(
        self,
        element: Element,
        likeness: Likeness,
        new_labels: Iterable[tuple[str, str]] = (),
        wanted: Container[int] = (),
    ) -> None:
        """Values are consulted only for the slots that are `wanted`."""
        self.element, self.likeness = element, likeness
        self.automaton = Automaton(element.content)
        self.slots, self._repeats = self.automaton.slots, self.automaton.repeats
        self._wanted = {at for at, slot in enumerate(self.slots) if slot.id in wanted}
        self._afters = sorted({slot.after for slot in self.slots})
        self._positions: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, slot in enumerate(self.slots):
            self._positions[tag_of(slot), slot.label].append(at)
        # A block that is empty where it has no label is known by its content, whatever its label has become.
        elements = [(at, slot) for at, slot in enumerate(self.slots) if isinstance(slot, Element) and slot.marks]
        empty = {(slot.tag, slot.marks) for _, slot in elements if not slot.content}
        for at, slot in elements:
            if slot.label and (slot.tag, slot.marks) in empty:
                self._positions[slot.tag, ""].append(at)
        self.tokenizer = Tokenizer(element, likeness, new_labels)
        self.token = self.tokenizer.token
        self.exact = lru_cache(TOKENS_REMEMBERED)(self._exact)
        self.alike = lru_cache(TOKENS_REMEMBERED)(self._alike)
        self._answers = Memo(self._answer, ANSWERS_REMEMBERED)

    @cached_property
    def _near(self) -> NearMatches:
        return NearMatches(self.element, self.automaton, self.likeness, self.exact)

    def _exact(self, token: Token) -> Gains:
        """The positions that a token matches exactly, with their outside points."""
        gains = {}
        for at in self._positions.get((token.tag, token.label), ()):
            slot = self.slots[at]
            own = (
                token._replace(after=slot.after) if token.after != slot.after and self._is_known_by_marks(at) else token
            )
            if is_exact(own._replace(label=slot.label), slot) and is_open_to(token, slot, bool(self._repeats[at])):
                gains[at] = self.likeness.outside(token, slot)
        return gains

    def _is_known_by_marks(self, position: int) -> bool:
        """Whether its marks tell a value from its like siblings, whichever label it follows."""
        slot = self.slots[position]
        if not isinstance(slot, Element) or not slot.marks or slot.label:
            return False
        like = [each for at in self._positions[slot.tag, ""] if isinstance(each := self.slots[at], Element)]
        return len(like) > 1 and sum(slot.marks <= each.marks | each.variants for each in like) == 1

    def _alike(self, token: Token) -> Gains:
        """The same for a token that was read alone, and so does not know which label it follows."""
        return {at: gain for after in self._afters for at, gain in self.exact(token._replace(after=after)).items()}

    def answer(self, nodes: Sequence[Dom], question: Question) -> Answer:
        start, stop, positions, of_values = question
        if of_values:
            return tuple(self._cost(nodes[start], nodes[stop - 1], self.slots[at]) for at in positions)
        content = nodes[start:stop] if stop else children(nodes[start])
        traits = self.likeness.traits(content, GLANCE)
        answer = self._answers[traits, positions, True]
        return answer or self._answers[self.likeness.traits(content), positions, False]

    def _answer(self, asked: tuple[Traits, tuple[int, ...], bool]) -> Answer:
        """For these traits in these positions. Empty if they are from a glance, and that leaves doubt."""
        traits, positions, is_glance = asked
        if is_glance and is_partial(traits):
            *_, second, best = [0.0, *sorted(self.likeness.agreement(traits, self.slots[at]) for at in positions)]
            if best > CLEAR_LEAD / 2 and (best - second < CLEAR_LEAD or len(positions) == 1 or best < 1 - CLEAR_LEAD):
                return ()
        points = [self.likeness.inside(traits, self.slots[at]) for at in positions]
        # Rounded, with the order of the best two kept, so that like pages give the same answers and share a plan.
        top = max(points)
        return tuple(_rounded(top) - (each < top and max(A_TRAIT // 2, _rounded(top - each, True))) for each in points)

    def _cost(self, first: Dom, last: Dom, slot: Slot) -> int:
        """The value of a labelled row is what follows its first words."""
        text = text_between(first, last)
        if slot.label:
            lead = lead_of(first)
            text = text.partition(lead.words)[2].lstrip(" :：") if lead else ""
        return cost_of(self.likeness.surprise(text, slot) if text else None)

    def place(
        self,
        nodes: Sequence[Dom],
        tokens: Sequence[Token],
        *,
        widening: bool = False,
        known: Mapping[Question, Answer] | None = None,
    ) -> Placement:
        """For `widening`, children keep their order, tags and labels, as the wider grammar must accept them.

        `known` are the first answers about content, if the caller has them already.
        """
        items = read_items(tokens, self.element.flow, self.element.keeps if widening else self._keeps(tokens))
        if not widening:
            self._retie(items)
        gains = [self.exact(item.token) for item in items]
        placement = Placement(items, gains, partial(self.answer, nodes), dict(known or {}))
        if doubtful := doubtful_items(self.automaton, placement, self._align(placement)):
            for index in doubtful:
                gains[index] = self._weighed(placement, index)
            self._align(placement)
        deviates = doubtful or placement.missing or len(placement.steps) < len(items)
        if widening:
            if deviates and self._near.offer(placement, widening):
                self._align(placement)
            return placement
        if deviates:
            self._mend(placement)
            TieBreak(self.automaton, self.likeness, placement, self._wanted).settle()
            self._find_moved_in_records(placement)
            self._add_further_parts(placement)
            self._settle_rivals(placement)
        return placement

    def _keeps(self, tokens: Sequence[Token]) -> frozenset[str]:
        """If no `strong` is there where one is required, a `b` takes its place, and must not melt into the text."""
        required = (tag_of(self.slots[at]) for at in self.automaton.required) if self.element.keeps else ()
        return self.element.keeps | with_kindred(frozenset(required).difference(token.tag for token in tokens))

    def _mend(self, placement: Placement) -> None:
        """Finds places for children that moved or changed, from the strongest evidence to the weakest."""
        self._find_moved(placement)
        self._near.find_bare(placement)
        if self._near.offer(placement, widening=False) or placement.moved or placement.bare:
            self._align(placement)
            if placement.missing and self._find_moved(placement):  # a near match may have pushed an exact one out
                self._align(placement)
        if self._near.offer_by_value(placement, self._wanted):
            self._align(placement)

    def _retie(self, items: list[Item]) -> None:
        """A badge or an old price between a label and its value must not take the label from the value."""
        label, best = "", 0  # the last label, and the points of the best match for its value so far
        for index, item in enumerate(items) if any(self._afters) else ():
            own = max(self.exact(token := item.token).values(), default=0)
            if token.label or token.after:
                best = max(own, best * (label == token.after)) if token.after else 0
                label = token.label or token.after
                continue
            points = max(self.exact(tied := token._replace(after=label)).values(), default=0)
            if label and points > best and points >= own + (token.text == FILLER):
                items[index], best = item._replace(token=tied), points
            elif own >= PLAIN and token.text != FILLER:
                label = ""

    def _align(self, placement: Placement) -> bool:
        """Sets the steps, and tells whether another alignment is as good."""
        moved = placement.moved
        taken = {step.position for step in moved.values()} | {at for _, at in placement.bare.values()}
        apart = {*moved, *(index for start, (stop, _) in placement.bare.items() for index in range(start, stop))}
        gains = [
            {} if index in apart else {at: gain for at, gain in own.items() if at not in taken} if taken else own
            for index, own in enumerate(placement.gains)
        ]
        alignment = self.automaton.align(gains)
        placement.steps = {step.item: step for step in alignment.steps} | moved
        placement.missing = [at for at in alignment.missing if at not in taken]
        return alignment.tied

    def _weighed(self, placement: Placement, index: int) -> Gains:
        """Content ranks exact matches. It refuses only a child with new marks, and where the slot can do without."""
        weighed, own = {}, placement.gains[index]
        for at, points in placement.inside(index, own).items():
            outside = own[at]
            gain = outside + points
            if gain > 0 or outside >= PLAIN or isinstance(self.slots[at], Text) or not self.automaton.may_lack(at):
                weighed[at] = max(gain, outside // 10)
        return weighed

    def _find_moved(self, placement: Placement) -> bool:
        """Children that match an empty slot exactly, though out of order, and nothing else as well."""
        before = len(placement.moved)
        filled = {step.position for step in placement.steps.values()} | {at for _, at in placement.bare.values()}
        strays = set(placement.strays())
        for index, (token, _, _) in enumerate(placement.items):
            exact, step, gains = self.exact(token), placement.steps.get(index), placement.gains[index]
            if index not in strays and not (step and token.text != FILLER and exact.get(step.position, PLAIN) < PLAIN):
                continue
            better = (at for at in exact if gains.get(at, 0) > placement.gain(index))
            free = [at for at in better if at not in filled and (step is None or exact[at] >= PLAIN)]
            if free and self._may_move(placement, index, at := max(free, key=gains.__getitem__), len(free) == 1):
                placement.moved[index] = Step(index, at, self._repeats[at])
                filled.update(() if self._repeats[at] else (at,))
        return len(placement.moved) > before

    def _may_move(self, placement: Placement, index: int, at: int, is_only_one: bool) -> bool:
        """Out of order, a child must be known by its marks, its label or its value, or be the one that is missing."""
        token, repeats = placement.items[index].token, self._repeats[at]
        points = self.exact(token)[at]
        if len(repeats) > 1 or any(len(repeat.body) > 1 for repeat in repeats):
            return False
        if points > PLAIN + RIVALRY or token.after or (is_only_one and at in self.automaton.required):
            return True
        is_plain_stray = index not in placement.steps and points >= PLAIN and at in self._wanted
        return is_only_one and is_plain_stray and 0 <= placement.costs(index, index, [at])[at] < A_NAT

    def _find_moved_in_records(self, placement: Placement) -> None:
        """The same where a record is a run of siblings. The child must stand inside the run to be known as its own."""
        starts = sorted(index for index, step in placement.steps.items() if step.turns)
        for start, stop in pairwise([*starts, len(placement.items)]):
            repeats = self._repeats[placement.steps[start].position]
            steps = (step for index in range(start, stop) if (step := placement.steps.get(index)))
            own = {step.position: step.item for step in steps if self._repeats[step.position] == repeats}
            for index in range(start, max(own.values())):
                if index not in placement.steps and (at := self._free_slot(placement, index, own, repeats)) is not None:
                    placement.steps[index], own[at] = Step(index, at, ()), index
                    if at in placement.missing:
                        placement.missing.remove(at)

    def _free_slot(
        self, placement: Placement, index: int, filled: Container[int], repeats: tuple[Repeat, ...]
    ) -> int | None:
        """The one that a child's marks or label name, or else the one for which its value is usual."""
        exact = self.exact(placement.items[index].token)
        free = [at for at in exact if at not in filled and at in self._wanted and self._repeats[at] == repeats]
        places = [at for at in free if exact[at] > PLAIN + RIVALRY]
        if free and not places:
            places = [at for at, cost in placement.costs(index, index, free).items() if 0 <= cost < A_NAT]
        return places[0] if len(places) == 1 else None

    def _add_further_parts(self, placement: Placement) -> None:
        """A list, or a block of labelled rows, may go on in a second element like its first."""
        parts = {step.position: index for index, step in placement.steps.items() if not self._repeats[step.position]}

        def is_incomplete(at: int) -> bool:
            return placement.inside(parts[at], [at])[at] < MOST_INSIDE - RIVALRY

        for index in placement.strays():
            among = [
                at
                for at, points in self.exact(placement.items[index].token).items()
                if at in parts and points >= self.exact(placement.items[parts[at]].token).get(at, PLAIN)
                if has_list(self.slots[at]) or (_has_rows(self.slots[at]) and is_incomplete(at))
            ]
            if among:
                inside = placement.inside(index, among)
                if inside[at := max(inside, key=inside.__getitem__)] > -RIVALRY:
                    placement.steps[index] = Step(index, at, ())

    def _settle_rivals(self, placement: Placement) -> None:
        """A child that is as like a slot as its neighbour in it is a further value, or leaves no clear winner."""
        pairs = list(pairwise(placement.in_order()))
        for index, neighbour in [*((later, earlier) for earlier, later in pairs), *reversed(pairs)]:
            if not self._is_rival(placement, index, neighbour):
                continue
            slot = self.slots[at := placement.steps[neighbour].position]
            assert isinstance(slot, Element)
            is_text = bool(only_text(slot))
            if slot.tag == "p" and self._is_odd_fact(placement, index, at):
                continue
            if slot.tag in _ENUMERATED or slot.after or (slot.marks and is_text):
                placement.steps[index] = Step(index, at, ())
            elif is_text and slot.tag not in ("td", "th") and placement.gains[index][at] == placement.gain(neighbour):
                del placement.steps[neighbour]
                placement.tied.append(at)

    def _is_odd_fact(self, placement: Placement, index: int, at: int) -> bool:
        """A further paragraph is more of a running text, but no part of a price or a name that it is unlike."""
        is_short = at in self._wanted and not self.likeness.holds_long_text(self.slots[at])
        return is_short and placement.costs(index, index, [at])[at] >= ODD

    def _is_rival(self, placement: Placement, index: int, neighbour: int) -> bool:
        if neighbour not in placement.steps or index in placement.steps or index in placement.refused:
            return False
        at = placement.steps[neighbour].position
        if not isinstance(slot := self.slots[at], Element) or at not in placement.gains[index]:
            return False
        if self._repeats[at] and slot.tag not in ("li", "dd"):
            return False
        own, theirs = (self.exact(placement.items[each].token).get(at, 0) for each in (index, neighbour))
        # Its content, if that was read, must not speak against it.
        return own >= max(PLAIN, theirs) and placement.gains[index][at] >= min(own, placement.gain(neighbour))


def _rounded(points: int, is_gap: bool = False) -> int:
    if is_gap and points > RIVALRY:
        return 2 * RIVALRY if points < MOST_INSIDE else MOST_INSIDE + RIVALRY
    step = A_TRAIT * (1 if abs(points) <= RIVALRY else 2)
    return step * round(points / step)


def _has_rows(slot: Slot) -> bool:
    return len({term.label for term in walk(slot) if isinstance(term, Slot) and term.label}) > 1
