"""Places the children of an element in the slots of its grammar, on a page that may deviate.

Exact matches come first: in the grammar's order, then wherever they stand. Near matches take what is left. The
outside of the children usually settles all of it, and then the result depends on their tokens alone. Content is
read only where there is doubt, and the placement says which, so that it can be cached all the same.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby, pairwise

from roadrunner.align.automaton import MISSING, Automaton, Step
from roadrunner.align.doubts import doubtful_items
from roadrunner.align.likeness import (
    A_TRAIT,
    CHANGE,
    MOST_INSIDE,
    NO_RECORD,
    PLAIN,
    RIVALRY,
    Likeness,
    has_tag_and_labels,
    is_exact,
    is_partial,
    tag_of,
)
from roadrunner.align.placement import Answer, Gains, Placement, Question
from roadrunner.align.ties import A_NAT, TieBreak, cost_of
from roadrunner.align.tokenizer import TOKENS_REMEMBERED, Tokenizer
from roadrunner.grammar.terms import Element, Repeat, Slot, Text, only_text, slots_of, walk
from roadrunner.page.dom import MARGINS, TEXT, Dom, children, text_between
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import Item, Token, read_items
from roadrunner.page.tree import RICH

# So many nodes mostly tell a child's place. More are read unless the best slot then leads by this much agreement.
GLANCE, CLEAR_LEAD = 16, 0.25
# A block's labels were reworded, and not replaced by other facts, if so many and such a share of them are gone.
REWORDED, REWORDED_SHARE = 2, 0.5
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
        self._required = frozenset(self.automaton.required)
        self._afters = sorted({slot.after for slot in self.slots})
        self.tokenizer = Tokenizer(element, likeness, new_labels)
        self.token = self.tokenizer.token
        self.exact = lru_cache(TOKENS_REMEMBERED)(self._exact)
        self.alike = lru_cache(TOKENS_REMEMBERED)(self._alike)
        self._near = lru_cache(TOKENS_REMEMBERED)(self._near_outside)

    def _exact(self, token: Token) -> Gains:
        """The positions that a token matches exactly, with their outside points."""
        return {
            at: self.likeness.outside(token, slot)
            for at, slot in self._open_to(token)
            if is_exact(token._replace(after=slot.after) if at in self._known_by_marks else token, slot)
        }

    @cached_property
    def _known_by_marks(self) -> set[int]:
        """The positions of values that their marks tell from their like siblings, whichever label they follow."""
        elements = [(at, slot) for at, slot in enumerate(self.slots) if isinstance(slot, Element) and not slot.label]
        return {
            at
            for at, slot in elements
            if slot.after and (like := [other for _, other in elements if other.tag == slot.tag and other is not slot])
            if not any(slot.marks <= other.marks | other.variants for other in like)
        }

    def _open_to(self, token: Token) -> Iterator[tuple[int, Slot]]:
        """A row that its table shows to be a heading or a total is no record, however like one it is."""
        for at, slot in enumerate(self.slots):
            is_record = self._repeats[at] and isinstance(slot, Element) and any(s.label for s in slots_of(slot.content))
            if not (is_record and NO_RECORD in token.marks):
                yield at, slot

    def _alike(self, token: Token) -> Gains:
        """The same for a token that was read alone, and so does not know which label it follows."""
        return {at: gain for after in self._afters for at, gain in self.exact(token._replace(after=after)).items()}

    def answer(self, nodes: Sequence[Dom], question: Question) -> Answer:
        start, stop, positions, of_values = question
        if of_values:
            text = text_between(nodes[start], nodes[stop - 1])
            return tuple(cost_of(self.likeness.surprise(text, self.slots[at])) for at in positions)
        content = nodes[start:stop] if stop else children(nodes[start])
        traits = self.likeness.traits(content, GLANCE)
        if is_partial(traits):
            *_, second, best = [0.0, *sorted(self.likeness.agreement(traits, self.slots[at]) for at in positions)]
            if best > CLEAR_LEAD / 2 and (best - second < CLEAR_LEAD or len(positions) == 1 or best < 1 - CLEAR_LEAD):
                traits = self.likeness.traits(content)
        points = [self.likeness.inside(traits, self.slots[at]) for at in positions]
        # Rounded, with the order of the best two kept, so that like pages give the same answers and share a plan.
        top = max(points)
        return tuple(_rounded(top) - (each < top and max(A_TRAIT // 2, _rounded(top - each, True))) for each in points)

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
        items = read_items(tokens, self.element.flow, self.element.keeps)
        if not widening:
            self._retie(items)
        placement = Placement(items, [self.exact(item.token) for item in items], answers=dict(known or {}))
        is_tied = self._align(placement)
        if doubtful := doubtful_items(self.automaton, placement, is_tied):
            for index in doubtful:
                placement.gains[index] = self._weighed(nodes, placement, index)
            self._align(placement)
        if len(placement.steps) == len(items) and not placement.missing and not doubtful:
            if not widening:
                TieBreak(self.automaton, placement, self._wanted, partial(self._ask, nodes, placement)).settle()
            return placement
        moved = {} if widening else self._moved(nodes, placement)
        if not widening:
            self._find_bare(nodes, placement, moved)
        if self._add_near(nodes, placement, moved, widening) or moved or placement.bare:
            self._align(placement, moved)
        if not widening:
            TieBreak(self.automaton, placement, self._wanted, partial(self._ask, nodes, placement)).settle()
            self._add_further_parts(nodes, placement)
            self._settle_rivals(placement)
        return placement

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

    def _align(self, placement: Placement, moved: dict[int, Step] | None = None) -> bool:
        """Sets the steps, and tells whether another alignment is as good."""
        moved = moved or {}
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

    def _inside(self, nodes: Sequence[Dom], placement: Placement, run: tuple[int, int], among: Iterable[int]) -> Gains:
        return self._ask(nodes, placement, Question(*run, tuple(among)))

    def _ask(self, nodes: Sequence[Dom], placement: Placement, question: Question) -> Gains:
        if question not in placement.answers:
            placement.answers[question] = self.answer(nodes, question)
        return dict(zip(question.positions, placement.answers[question], strict=True))

    def _weighed(self, nodes: Sequence[Dom], placement: Placement, index: int) -> Gains:
        """Content ranks exact matches. It refuses only a child with new marks, and where the slot can do without."""
        weighed, own = {}, placement.gains[index]
        for at, points in self._inside(nodes, placement, run_of(placement.items[index]), own).items():
            outside = own[at]
            gain = outside + points
            if gain > 0 or outside >= PLAIN or isinstance(self.slots[at], Text) or not self.automaton.may_lack(at):
                weighed[at] = max(gain, outside // 10)
        return weighed

    def _moved(self, nodes: Sequence[Dom], placement: Placement) -> dict[int, Step]:
        """Children that match an empty slot exactly, though out of order, and nothing else as well."""
        moved: dict[int, Step] = {}
        filled = {step.position for step in placement.steps.values()}
        for index, (token, start, stop) in enumerate(placement.items):
            exact, step = self.exact(token), placement.steps.get(index)
            if token.text == FILLER or (step and exact[step.position] >= PLAIN):
                continue
            better = (at for at, gain in placement.gains[index].items() if gain > placement.gain(index))
            free = [at for at in better if at not in filled and (step is None or exact[at] >= PLAIN)]
            if free and len(self._repeats[at := max(free, key=placement.gains[index].__getitem__)]) < 2:
                is_known = exact[at] > PLAIN + RIVALRY or token.after or (len(free) == 1 and at in self._required)
                if not is_known and step is None and len(free) == 1 and exact[at] >= PLAIN:
                    cost = self._ask(nodes, placement, Question(start, stop, (at,), of_values=True))[at]
                    is_known = 0 <= cost < A_NAT
                if is_known and all(len(repeat.body) == 1 for repeat in self._repeats[at]):
                    moved[index] = Step(index, at, self._repeats[at])
                    filled.update(() if self._repeats[at] else (at,))
        return moved

    def _find_bare(self, nodes: Sequence[Dom], placement: Placement, moved: dict[int, Step]) -> None:
        """Runs of children that stand where one required element is missing, and are like its content."""
        items, steps = placement.items, placement.steps
        missing = set(placement.missing) - {step.position for step in moved.values()}
        for is_placed, group in groupby(range(len(items)), lambda index: index in steps or index in moved):
            run = list(group)
            low = max((step.position for index, step in steps.items() if index < run[0]), default=-1)
            high = min((step.position for index, step in steps.items() if index > run[-1]), default=len(self.slots))
            between = [] if is_placed else [at for at in missing if low < at < high]
            if len(between) != 1 or not isinstance(slot := self.slots[at := between[0]], Element) or self._repeats[at]:
                continue
            points = self._inside(nodes, placement, (items[run[0]].start, items[run[-1]].stop), [at])[at]
            # A lone string may be a link or emphasis that lost its tag, but not a value with marks of its own.
            is_unmarked_text = only_text(slot) and (slot.tag == "a" or not slot.marks)
            is_string = len(run) == 1 and items[run[0]].token.tag == TEXT and items[run[0]].token.text != FILLER
            is_convincing = points >= 2 * A_TRAIT or (is_unmarked_text and is_string)
            inner = [items[index] for index in run if items[index].token.tag != TEXT]
            rivals = (self._inside(nodes, placement, run_of(item), [at])[at] for item in inner)
            if is_convincing and all(each < points + (len(run) > 1) for each in rivals):
                placement.bare[run[0]] = (run[-1] + 1, at)

    def _add_near(self, nodes: Sequence[Dom], placement: Placement, moved: dict[int, Step], widening: bool) -> bool:
        """Offers the slots that no child is sure of to the children that have no firm place."""
        steps = placement.steps | moved
        outside = {index: self.exact(placement.items[index].token)[step.position] for index, step in steps.items()}
        taken = {steps[i].position for i, points in outside.items() if points > PLAIN + RIVALRY}
        gone = {self.slots[at].label for at in placement.missing if at not in taken} - {""}
        labels = {self.slots[at].label for at in self._required} - {""}
        is_reworded = len(gone) >= max(REWORDED, REWORDED_SHARE * len(labels))
        # A child that only just matches its slot may belong in a missing one, if another is there to take its place.
        firm, is_added = PLAIN + RIVALRY * bool(placement.missing and placement.strays()), False
        for index, item in enumerate(placement.items):
            token = item.token
            if outside.get(index, 0) >= firm or token.text == FILLER:
                continue
            offers = {
                at: points
                for at, points in self._near(token, is_reworded and not widening).items()
                if (at not in taken or self._repeats[at])
                and (not widening or has_tag_and_labels(token, self.slots[at]))
                if points + self.likeness.most_inside(self.slots[at]) > self._least(at)
            }
            for at, points in self._inside(nodes, placement, run_of(item), offers).items() if offers else ():
                if (gain := offers[at] + points) > self._least(at):
                    placement.gains[index] = placement.gains[index] | {at: gain}
                    is_added = True
        return is_added

    def _least(self, position: int) -> int:
        """Below these points a slot is better left empty."""
        return 0 if self.automaton.may_lack(position) else -MISSING

    def _near_outside(self, token: Token, is_reworded: bool) -> Gains:
        return {
            at: self.likeness.outside(token, slot) - CHANGE + self._among_records(at)
            for at, slot in self._open_to(token)
            if (token.tag == TEXT) == isinstance(slot, Text) and not is_exact(token, slot)
            if self._label_allows(token, slot, is_reworded)
            if token.tag not in MARGINS or token.tag == tag_of(slot) or self._repeats[at] or not _has_list(slot)
        }

    def _among_records(self, position: int) -> int:
        """A list expects a further record as much as an element expects a required slot."""
        is_record = self._repeats[position] and len(self.likeness.profile(self.slots[position]).must) >= RICH
        return MISSING if is_record else 0

    def _label_allows(self, token: Token, slot: Slot, is_reworded: bool) -> bool:
        """A label is the strongest evidence there is, so it may change only where more than position vouches."""
        own, theirs = token.label or token.after, slot.label or slot.after
        if own == theirs or not theirs:
            return token.label == slot.label
        if own or (isinstance(slot, Text) and slot.label):
            return False
        around = [self.element] * (len({each.label for each in self.slots} - {""}) == 1)
        marks = [mark for each in (slot, *around) if isinstance(each, Element) for mark in each.marks]
        return is_reworded or theirs == self.element.label or any(self.likeness.slots_by_mark[m] == 1 for m in marks)

    def _add_further_parts(self, nodes: Sequence[Dom], placement: Placement) -> None:
        """A list, or a block of labelled rows, may go on in a second element like its first."""
        parts = {step.position: index for index, step in placement.steps.items() if not self._repeats[step.position]}

        def is_incomplete(at: int) -> bool:
            return self._inside(nodes, placement, run_of(placement.items[parts[at]]), [at])[at] < MOST_INSIDE - RIVALRY

        for index in placement.strays():
            item = placement.items[index]
            among = [
                at
                for at, points in self.exact(item.token).items()
                if at in parts and points >= self.exact(placement.items[parts[at]].token).get(at, PLAIN)
                if _has_list(self.slots[at]) or (_has_rows(self.slots[at]) and is_incomplete(at))
            ]
            if among:
                inside = self._inside(nodes, placement, run_of(item), among)
                if inside[at := max(inside, key=inside.__getitem__)] > -RIVALRY:
                    placement.steps[index] = Step(index, at, ())

    def _settle_rivals(self, placement: Placement) -> None:
        """A child that is as like a slot as its neighbour in it is a further value, or leaves no clear winner."""
        for index, neighbour in list(_beside_placed(placement)):
            if (
                (step := placement.steps.get(neighbour)) is None
                or index in placement.steps
                or index in placement.refused
            ):
                continue
            slot, token = self.slots[at := step.position], placement.items[index].token
            if self._repeats[at] or not isinstance(slot, Element) or at not in placement.gains[index]:
                continue
            if self.exact(token).get(at, 0) < max(PLAIN, self.exact(placement.items[neighbour].token).get(at, 0)):
                continue
            if placement.gains[index][at] < min(self.exact(token)[at], placement.gain(neighbour)):
                continue  # its content speaks against it
            is_text = bool(only_text(slot))
            if slot.tag in _ENUMERATED or slot.after or (slot.marks and is_text):
                placement.steps[index] = Step(index, at, ())
            elif is_text and slot.tag not in ("td", "th") and placement.gains[index][at] == placement.gain(neighbour):
                del placement.steps[neighbour]
                placement.tied.append(at)


def _rounded(points: int, is_gap: bool = False) -> int:
    if is_gap and points > RIVALRY:
        return 2 * RIVALRY if points < MOST_INSIDE else MOST_INSIDE + RIVALRY
    step = A_TRAIT * (1 if abs(points) <= RIVALRY else 2)
    return step * round(points / step)


def run_of(item: Item) -> tuple[int, int]:
    return item.start, item.stop if item.token.tag == TEXT else 0


def _beside_placed(placement: Placement) -> Iterator[tuple[int, int]]:
    """Each item with the one before it, and then with the one after it, separators apart."""
    items = placement.items
    order = [index for index, (token, _, _) in enumerate(items) if token.text != FILLER and token.tag != "br"]
    yield from zip(order[1:], order, strict=False)
    yield from reversed(list(pairwise(order)))


def _has_list(slot: Slot) -> bool:
    return any(isinstance(term, Repeat) for term in walk(slot))


def _has_rows(slot: Slot) -> bool:
    return len({term.label for term in walk(slot) if isinstance(term, Slot) and term.label}) > 1
