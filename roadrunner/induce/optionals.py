"""Matches strings one after another against a growing wrapper, explaining each mismatch as an optional."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice
from math import fsum, log2
from operator import itemgetter

from roadrunner.induce.pieces import Pieces, Sample, String

# The bits that it takes to write down an optional.
OPTIONAL = 3
# Samples count up to this many. Beyond it any small regularity, such as striped rows, would outweigh the
# wrapper's size, and the same site would get another wrapper from more pages.
EVIDENCE = 8
# Different members of a seat that a piece is compared with. More would say the same.
MEMBERS_COMPARED = 32
# Two equal symbols always match if they can; likeness of content, worth up to 100, settles which ones do.
_MATCH = 30
_SCORE = itemgetter(0)


# A score, its last pair of seat and position, and the chain before that pair.
_Chain = tuple[int, int, int, "_Chain | None"]


class Seat:
    """One place in the wrapper, with the pieces that stand there and how many samples have each."""

    __slots__ = ("count", "members", "symbol")

    def __init__(self, symbol: int) -> None:
        self.symbol = symbol
        self.members: dict[int, int] = {}
        self.count = 0

    def add(self, number: int, weight: int) -> None:
        self.members[number] = self.members.get(number, 0) + weight
        self.count += weight

    def tally(self, pieces: Pieces) -> Counter[str]:
        """How many members have each trait."""
        counts: Counter[str] = Counter()
        for number, weight in self.members.items():
            counts.update(dict.fromkeys(pieces[number].traits, weight) if weight > 1 else pieces[number].traits)
        return counts

    def likeness(self, number: int, pieces: Pieces) -> int:
        """The percentage of their traits that a piece and the members share."""
        shared = either = 0
        masks = pieces.masks
        ours = masks[number]
        for member, weight in islice(self.members.items(), MEMBERS_COMPARED):
            theirs = masks[member]
            shared += weight * (ours & theirs).bit_count()
            either += weight * (ours | theirs).bit_count()
        return 100 * shared // either if either else 100

    def squares(self, pieces: Pieces) -> Sample:
        sample: Sample = Counter()
        for number, weight in self.members.items():
            for square in pieces[number].squares:
                sample[square] += weight
        return sample


def entropy(count: int, total: int) -> float:
    """The bits that it takes to say of each of `total` samples whether it is among the `count`."""
    share = count / total
    return 0.0 if count in (0, total) else -share * log2(share) - (1 - share) * log2(1 - share)


def presence_cost(seats: Sequence[Seat], total: int) -> float:
    """Saying, for each sample, whether each optional is there. Neighbours that are as frequent share one."""
    counts = [count for count, _ in groupby(seat.count for seat in seats) if count < total]
    return fsum(OPTIONAL + min(total, EVIDENCE) * entropy(count, total) for count in counts)


def line_up(sample: Sample, pieces: Pieces) -> tuple[list[Seat], dict[String, list[Seat]]]:
    """The wrapper's seats in order, and for each string the seat of each of its pieces."""
    seats: list[Seat] = []
    paths = {}
    # The order comes from the content: long and common strings say most about the template.
    for string in sorted(sample, key=lambda string: (-len(string), -sample[string], string)):
        matched = _match(seats, string, pieces)
        merged: list[Seat] = []
        path: list[Seat] = []
        done = 0
        for at, index in [*matched, (len(seats), len(string))]:
            new = [Seat(pieces[number].symbol) for number in string[len(path) : index]]
            merged += seats[done:at] + new + seats[at : at + 1]
            path += new + seats[at : at + 1]
            done = at + 1
        for seat, number in zip(path, string, strict=True):
            seat.add(number, sample[string])
        seats, paths[string] = merged, path
    return seats, paths


def _match(seats: list[Seat], string: String, pieces: Pieces) -> list[tuple[int, int]]:
    """The heaviest common subsequence, as pairs of seat and position."""
    symbols = pieces.symbols(string)
    places: dict[int, list[int]] = {}
    for at, seat in enumerate(seats):
        places.setdefault(seat.symbol, []).append(at)
    if symbols == [seat.symbol for seat in seats]:
        return [(index, index) for index in range(len(string))]
    counts = Counter(symbols)
    best: list[_Chain] = [(0, -1, -1, None)] * (len(seats) + 1)  # the best chain that ends before each seat
    for index, symbol in enumerate(symbols):
        options = places.get(symbol, [])
        in_doubt = len(options) > 1 or counts[symbol] > 1
        reached = 0
        for at, before in [(at, best[at]) for at in options]:
            if before[0] + _MATCH + 100 <= max(reached, best[at + 1][0]):
                continue  # it cannot win, however alike they are
            score = before[0] + _MATCH + (seats[at].likeness(string[index], pieces) if in_doubt else 100)
            # On a tie the earlier piece wins, and then the earlier seat.
            if score > reached:
                reached = score
                end = bisect_left(best, score, at + 1, key=_SCORE)
                best[at + 1 : end] = [(score, at, index, before)] * (end - at - 1)
    pairs = []
    _, at, index, chain = best[-1]
    while chain is not None:
        pairs.append((at, index))
        _, at, index, chain = chain
    return pairs[::-1]
