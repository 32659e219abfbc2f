"""Where markup leaves a choice, the values decide.

If one of several bare siblings is missing, or one is added, the others could stand in more than one way. The reading
whose values are least surprising is taken. A slot for which another reading is nearly as good is left empty.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, groupby

from roadrunner.align.automaton import Automaton, Step
from roadrunner.align.placement import UNKNOWN, Gains, Placement, Question
from roadrunner.page.kinds import FILLER

# Surprise is counted in so many steps to a nat, and up to a most, so that like pages share a plan.
STEPS_IN_A_NAT, MOST_STEPS = 3, 24
# One reading is chosen over another if it is less surprising by so many steps.
CLEAR_LEAD = 2
# A value is odd from so many steps on.
ODD_STEPS = 9
# More bare siblings than this are paragraphs or cells, not facts, and would have too many readings.
MOST_ALIKE = 8

Reading = dict[int, int]  # the item in each position


def in_steps(surprise: float | None) -> int:
    return UNKNOWN if surprise is None else min(MOST_STEPS, round(surprise * STEPS_IN_A_NAT))


class TieBreak:
    def __init__(self, automaton: Automaton, placement: Placement, ask: Callable[[Question], Gains]) -> None:
        self._automaton, self._placement, self._ask = automaton, placement, ask

    def settle(self) -> None:
        for items, positions in list(self._runs_of_alike()):
            costs = {index: self._surprise(index, index, positions) for index in items}
            if any(UNKNOWN in own.values() for own in costs.values()):
                continue
            if len(positions) > 1:
                self._take_best(items, positions, costs)
            elif len(items) == 2:
                self._take_one(items, positions[0], costs)

    def _runs_of_alike(self) -> Iterator[tuple[list[int], list[int]]]:
        """Neighbours that markup cannot tell apart, with their slots, where the two differ in number."""
        placement, automaton = self._placement, self._automaton
        order = [n for n, (token, _, _) in enumerate(placement.items) if token.text != FILLER and token.tag != "br"]
        settled = {index: placement.steps[index].position for index in order if index in placement.steps}
        for _, group in groupby(order, lambda index: placement.items[index].token):
            items = list(group)
            placed = [settled[index] for index in items if index in settled]
            if not placed or any(automaton.repeats[at] for at in placed):
                continue
            low = max((at for index, at in settled.items() if index < items[0]), default=-1)
            high = min((at for index, at in settled.items() if index > items[-1]), default=len(automaton.slots))
            empty = [at for at in placement.missing if low < at < high and any(at in placement.gains[n] for n in items)]
            positions = sorted({*placed, *empty})
            if len(items) != len(positions) and max(len(items), len(positions)) <= MOST_ALIKE:
                yield items, positions

    def _surprise(self, first: int, last: int, positions: list[int]) -> Gains:
        items = self._placement.items
        return self._ask(Question(items[first].start, items[last].stop, tuple(positions), of_values=True))

    def _take_best(self, items: list[int], positions: list[int], costs: dict[int, Gains]) -> None:
        gains, size = self._placement.gains, min(len(items), len(positions))
        readings = [
            dict(zip(some_positions, some_items, strict=True))
            for some_items in combinations(items, size)
            for some_positions in combinations(positions, size)
            if all(at in gains[index] for index, at in zip(some_items, some_positions, strict=True))
        ]
        points = [sum(gains[index][at] for at, index in reading.items()) for reading in readings]
        most = max(points, default=0)
        tied = [reading for reading, own in zip(readings, points, strict=True) if own == most]
        if len(tied) > 1:
            totals = [sum(costs[index][at] for at, index in reading.items()) for reading in tied]
            good = [reading for reading, own in zip(tied, totals, strict=True) if own < min(totals) + CLEAR_LEAD]
            self._take(items, positions, good)

    def _take_one(self, items: list[int], at: int, costs: dict[int, Gains]) -> None:
        """Of two children for one slot, one is passed over if it is odd and the other is not.

        Two links, two items or two values with marks are more of the same. So are two paragraphs that read well as one.
        """
        usual, odd = sorted(items, key=lambda index: costs[index][at])
        token, least = self._placement.items[usual].token, costs[usual][at]
        if token.marks or token.after or token.tag in ("a", "li", "dd") or at not in self._placement.gains[usual]:
            return
        is_one_text = token.tag == "p" and self._surprise(items[0], items[1], [at])[at] < least + CLEAR_LEAD
        if least + CLEAR_LEAD <= ODD_STEPS <= costs[odd][at] and not is_one_text:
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
