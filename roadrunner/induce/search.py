"""The backtracking search for the cheapest expression that covers a sample of strings.

At each step the candidates are: explain all that is left with optionals; or fold one square into an iterator,
confirm it by matching its occurrences against each other (the same search, which gives nested lists), and go on
with the shorter strings. Candidates are tried cheapest first. The first choice may lead to a poor end, so the
runners-up are followed too, for as long as steps remain.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from roadrunner.induce import cost
from roadrunner.induce.optionals import EVIDENCE, Seat, line_up, presence_cost
from roadrunner.induce.pieces import Pieces, Sample, String
from roadrunner.induce.squares import Square, candidates, fold

# The work allowed for one element, in pairs of pieces compared, not seconds, so that results are repeatable. Past
# the first bound runners-up are dropped, and past the second only the likeliest square is tried.
BACKTRACKING_STEPS = 50_000
STEPS = 250_000
CHOICES_FOLLOWED = 2
# Candidates are ranked on this many strings, and the winner is then applied to all.
STRINGS_RANKED = 24
# Lining up is quadratic. Longer strings are surely lists that are not folded yet, so their cost is estimated.
LONGEST_COSTED = 80
LONGEST_LINED_UP = 1500


class Unexplained(Exception):
    """The strings are too long, and repeat too little, to be a template."""


@dataclass
class Seating:
    """A solution: its seats, where each string's pieces go, and the seating inside each iterator."""

    seats: list[Seat]
    paths: dict[String, list[Seat]]
    folded: dict[String, String]
    bodies: dict[Seat, "Seating"]


class Trial(NamedTuple):
    """One candidate that was tried, for `--explain`. No square stands for optionals alone."""

    square: Square | None
    bits: float
    chosen: bool


class _Solution(NamedTuple):
    bits: float
    squares: tuple[Square, ...]


def search(
    sample: Sample, pieces: Pieces, lists: bool, observe: Callable[[Sample, list[Trial]], None] | None = None
) -> Seating:
    """Without `lists`, or where nothing repeats, optionals are the only candidates."""
    if not lists or (not observe and all(len(set(pieces.symbols(string))) == len(string) for string in sample)):
        return Seating(*line_up(sample, pieces), {string: string for string in sample}, {})
    pieces.weights = cost.weigh_traits(sample, pieces)
    return _Search(pieces, observe).lay_out(sample)


class _Search:
    def __init__(self, pieces: Pieces, observe: Callable[[Sample, list[Trial]], None] | None = None) -> None:
        self.pieces = pieces
        self._observe = observe
        self._steps = 0
        self._solved: dict[frozenset[tuple[String, int]], tuple[_Solution, list[Trial]]] = {}
        self._costs: dict[frozenset[tuple[String, int]], float] = {}
        self._seat_costs: dict[frozenset[tuple[int, int]], float] = {}

    def lay_out(self, sample: Sample) -> Seating:
        folded = {string: string for string in sample}
        ranked = _thinned(sample)
        while True:
            solution, trials = self._solve(ranked)
            if self._observe and len(ranked) + len(trials) > 2:
                self._observe(ranked, trials)
            if not solution.squares:
                break
            ranked = _thinned(_apply(ranked, fold(ranked, solution.squares[0], self.pieces)))
            moves = fold(sample, solution.squares[0], self.pieces)
            sample, folded = _apply(sample, moves), {string: moves[now] for string, now in folded.items()}
        if len(sample) > 1 and max(map(len, sample)) > LONGEST_LINED_UP:
            raise Unexplained
        seats, paths = line_up(sample, self.pieces)
        bodies = {seat: self.lay_out(seat.squares(self.pieces)) for seat in seats if seat.symbol < 0}
        return Seating(seats, paths, folded, bodies)

    def _solve(self, sample: Sample) -> tuple[_Solution, list[Trial]]:
        key = frozenset(sample.items())
        if key not in self._solved:
            self._solved[key] = self._choose(sample)
        return self._solved[key]

    def _choose(self, sample: Sample) -> tuple[_Solution, list[Trial]]:
        options: list[tuple[float, Square, Sample]] = []
        for square in candidates(sample, self.pieces):
            if self._steps > STEPS and options:
                break
            folded = _apply(sample, fold(sample, square, self.pieces))
            if all(folded != other for _, _, other in options):
                options.append((self._cost(folded), square, folded))
        if not options:
            bits = self._cost(sample)
            return _Solution(bits, ()), [Trial(None, bits, True)]
        options.sort(key=lambda option: option[0])
        solutions = [_Solution(self._cost(sample), ())]
        for rank, (bits, square, folded) in enumerate(options):
            if rank == 0 or (rank < CHOICES_FOLLOWED and self._steps < BACKTRACKING_STEPS):
                rest, _ = self._solve(folded)
                solutions.append(_Solution(rest.bits, (square, *rest.squares)))
            else:
                solutions.append(_Solution(bits, (square,)))
        best = min(solutions, key=lambda solution: solution.bits)
        return best, [Trial(each.squares[0] if each.squares else None, each.bits, each is best) for each in solutions]

    def _cost(self, sample: Sample) -> float:
        """The cost with no further iterators at this level."""
        longest = max(sample, key=len)
        self._steps += len(sample) * (1 + min(len(longest), LONGEST_COSTED)) ** 2
        if (key := frozenset(sample.items())) not in self._costs:
            self._costs[key] = self._lined_up_cost(sample, longest)
        return self._costs[key]

    def _lined_up_cost(self, sample: Sample, longest: String) -> float:
        if len(longest) > LONGEST_COSTED:
            seats = [Seat(self.pieces[number].symbol) for number in longest]
            for seat, number in zip(seats, longest, strict=True):
                seat.add(number, 1)
            distinct = {seat.symbol for seat in seats}
            return sum(map(self._seat_cost, seats)) + 2 * EVIDENCE * (len(seats) - len(distinct))
        seats, _ = line_up(sample, self.pieces)
        return sum(map(self._seat_cost, seats)) + presence_cost(seats, sample.total())

    def _seat_cost(self, seat: Seat) -> float:
        """Most seats stay the same from one candidate to the next."""
        if (key := frozenset(seat.members.items())) not in self._seat_costs:
            if seat.symbol >= 0:
                self._seat_costs[key] = cost.content_cost(seat, self.pieces)
            else:
                body, _ = self._solve(_thinned(seat.squares(self.pieces)))
                # A list that is cut into equal stretches is no list of lists.
                is_cut = any(square.anchor == -1 - seat.symbol for square in body.squares)
                self._seat_costs[key] = body.bits + (cost.NO_LIST if is_cut else cost.repeat_cost(seat, self.pieces))
        return self._seat_costs[key]


def _apply(sample: Sample, moves: dict[String, String]) -> Sample:
    moved: Sample = Counter()
    for string, weight in sample.items():
        moved[moves[string]] += weight
    return moved


def _thinned(sample: Sample) -> Sample:
    """Strings at even steps from the longest to the shortest, with their shares about kept."""
    if len(sample) <= STRINGS_RANKED:
        return sample
    ordered = [string for string in sorted(sample, key=lambda s: (-len(s), s)) for _ in range(sample[string])]
    return Counter(ordered[step * (len(ordered) - 1) // (STRINGS_RANKED - 1)] for step in range(STRINGS_RANKED))
