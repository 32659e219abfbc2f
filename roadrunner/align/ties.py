"""Where markup leaves a choice, the values decide.

If one of several bare siblings is missing, or one is added, the others could stand in more than one way. Each reading
loses points for how surprising its values are, and the best is taken. A slot for which another reading is nearly as
good is left empty.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from roadrunner.align.automaton import MISSING, Automaton, Step
from roadrunner.align.likeness import PLAIN, RIVALRY, Likeness
from roadrunner.align.near import has_list
from roadrunner.align.placement import A_NAT, A_STEP, UNKNOWN, Gains, Placement
from roadrunner.grammar.terms import Slot, Text, walk
from roadrunner.page.kinds import FILLER

# A value is odd from this cost on. One in a slot of which nothing is known costs a little.
ODD, IF_UNKNOWN = 3 * A_NAT, A_NAT
# One reading is chosen over another if it leads by so many points.
CLEAR_LEAD = 2 * A_STEP
# More bare siblings than this are paragraphs or cells, not facts, and would have too many readings.
MOST_ALIKE, STRINGS_IN_A_FACT = 8, 2

_ENUMERATED = ("a", "li", "dd")

Reading = dict[int, int]  # the item in each position


def _is_enumerated(placement: Placement, index: int) -> bool:
    return placement.items[index].token.tag in _ENUMERATED


def _kind_in(slot: Slot) -> tuple[str, frozenset[str]] | None:
    """What the first string in a small slot is like."""
    texts = [term for term in walk(slot) if isinstance(term, Text) and term.kind != FILLER]
    return (texts[0].kind, texts[0].cues) if 0 < len(texts) <= STRINGS_IN_A_FACT and not has_list(slot) else None


class TieBreak:
    def __init__(self, automaton: Automaton, likeness: Likeness, placement: Placement, wanted: set[int]) -> None:
        self._likeness = likeness
        self._automaton, self._placement, self._wanted, self._surprise = automaton, placement, wanted, placement.costs

    def settle(self) -> None:
        for items, positions in list(self._runs_of_alike()):
            if self._wanted.isdisjoint(positions) or not any(_kind_in(self._automaton.slots[at]) for at in positions):
                continue
            if len(positions) > 1:
                self._take_best(items, positions)
            elif len(items) == 2:
                self._take_one(items, positions[0])

    def _runs_of_alike(self) -> Iterator[tuple[list[int], list[int]]]:
        """Neighbours that are rivals for the same slots, with those slots, where the two differ in number."""
        placement, automaton = self._placement, self._automaton
        order = [index for index in placement.in_order() if index not in placement.moved]
        filled = {step.position for step in placement.steps.values() if not automaton.repeats[step.position]}
        for items, claimed in self._rivals(order):
            steps = [placement.steps[index] for index in items if index in placement.steps]
            placed = {step.position for step in steps}
            # In a list, they must all be within one record, and not start it.
            lists = {automaton.repeats[at] for at in placed}
            if len(lists) != 1 or any(step.turns for step in steps) or (len(items) == 1 and claimed <= filled):
                continue
            seats = placement.between(items[0], items[-1], len(automaton.slots))
            free = (at for at in claimed - filled if at in seats and automaton.repeats[at] in lists)
            positions = sorted(placed.union(free))
            if len(items) != len(positions) and max(len(items), len(positions)) <= MOST_ALIKE:
                yield items, positions

    def _rivals(self, order: list[int]) -> list[tuple[list[int], set[int]]]:
        runs: list[tuple[list[int], set[int]]] = []
        for index in order:
            gains = self._placement.gains[index]
            least = max(0, max(gains.values(), default=0) - RIVALRY - MISSING)
            claimed = {at for at, gain in gains.items() if gain > least}
            if not runs or runs[-1][1].isdisjoint(claimed):
                runs.append(([], set()))
            runs[-1][0].append(index)
            runs[-1][1].update(claimed)
        return runs

    def _take_best(self, items: list[int], positions: list[int]) -> None:
        placement, readings = self._placement, self._readings(items, positions)
        present = {placement.steps[index].position: index for index in items if index in placement.steps}
        deviates = len(items) > len(positions) or not set(placement.missing).isdisjoint(positions)
        if len(readings) < 2 or present not in readings or not deviates:
            return
        costs = {index: self._surprise(index, index, positions) for index in items}
        points = partial(self._points, costs, positions)
        best = max(readings, key=points)
        good = [each for each in readings if points(each) > points(best) - CLEAR_LEAD]
        if len(items) < len(positions) and self._likeness.hold_the_same(
            [self._automaton.slots[at] for at in positions]
        ):
            good = readings[:1]
        elif self._goes_by_order(present, good, len(items) > len(positions)):
            return
        self._take(items, positions, good)
        if len(good) == 1:  # a further item or link that is like its neighbours is more of the same
            placement.refused -= {n for n in items if _is_enumerated(placement, n) and min(costs[n].values()) < ODD}

    def _goes_by_order(self, present: Reading, readings: list[Reading], has_more: bool) -> bool:
        """Values say nothing of large blocks, nor of which paragraph of a text or line of a list is meant."""
        doubtful = [
            self._automaton.slots[at] for at in present if any(each.get(at) != present[at] for each in readings)
        ]
        if doubtful and not any(map(_kind_in, doubtful)):
            return True
        is_line = len(doubtful) == 1 and isinstance(doubtful[0], Text) and present in readings
        return has_more and (is_line or any(map(self._likeness.holds_long_text, doubtful)))

    def _readings(self, items: list[int], positions: list[int]) -> list[Reading]:
        """The ways to place as many items as there is room for, in their order."""
        size = min(len(items), len(positions))
        return [
            dict(zip(some_positions, some_items, strict=True))
            for some_items in combinations(items, size)
            for some_positions in combinations(positions, size)
            if all(at in self._placement.gains[index] for index, at in zip(some_items, some_positions, strict=True))
        ]

    def _points(self, costs: dict[int, Gains], positions: list[int], reading: Reading) -> int:
        own = ((self._placement.gains[index][at], costs[index][at]) for at, index in reading.items())
        worth = sum(gain - (IF_UNKNOWN if cost == UNKNOWN else cost) for gain, cost in own)
        return worth - MISSING * sum(not self._automaton.may_lack(at) for at in positions if at not in reading)

    def _take_one(self, items: list[int], at: int) -> None:
        """Of two children for one slot, one is passed over if it is odd and the other is not.

        Two links, two items or two values with marks of their own are more of the same. So are two paragraphs that
        read well as one.
        """
        tokens = [self._placement.items[index].token for index in items]
        has_twins = len(self._placement.gains[items[0]]) > 1
        if any((token.marks and not has_twins) or token.after or token.tag in _ENUMERATED for token in tokens):
            return
        if any(self._placement.gains[index].get(at, 0) < PLAIN // 2 for index in items):
            return
        (least, usual), (most, _) = sorted((self._surprise(index, index, [at])[at], index) for index in items)
        if least + CLEAR_LEAD > ODD or most < ODD:
            return
        if tokens[0].tag != "p" or self._surprise(items[0], items[1], [at])[at] >= least + CLEAR_LEAD:
            self._take(items, [at], [{at: usual}])

    def _take(self, items: list[int], positions: list[int], readings: list[Reading]) -> None:
        """Keeps what the readings agree on."""
        placement = self._placement
        for index in items:
            placement.steps.pop(index, None)
        placement.refused.update(items)
        placement.missing = [at for at in placement.missing if at not in positions]
        for at in positions:
            first, *others = {reading.get(at) for reading in readings}
            if others:
                placement.tied.append(at)
            elif first is not None:
                placement.steps[first] = Step(first, at, ())
            elif not self._automaton.may_lack(at):
                placement.missing.append(at)
