"""Matches strings one after another against a growing wrapper, explaining each mismatch as an optional."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from math import fsum, log2
from operator import itemgetter
from typing import NamedTuple

from roadrunner.induce.pieces import Piece, Pieces, Sample, String

# The bits that it takes to write down an optional.
OPTIONAL = 3
# Samples count up to this many. Beyond it any small regularity, such as striped rows, would outweigh the
# wrapper's size, and the same site would get another wrapper from more pages.
EVIDENCE = 8
# Two equal symbols always match if they can; likeness of content, worth up to 100, settles which ones do.
_MATCH = 30
_SCORE = itemgetter(0)


class _Chain(NamedTuple):
    score: int
    column: int
    position: int
    before: "_Chain | None"


class Column:
    """One place in the wrapper, with the pieces that stand there."""

    def __init__(self, symbol: int) -> None:
        self.symbol = symbol
        self.members: Counter[int] = Counter()
        self.traits: Counter[str] = Counter()
        self.count = self._trait_total = 0
        self._pending: list[tuple[int, int]] = []

    def add(self, number: int, weight: int) -> None:
        self.members[number] += weight
        self._pending.append((number, weight))
        self.count += weight

    def tally(self, pieces: Pieces) -> Counter[str]:
        """How many members have each trait. Counted late, as most columns are never in doubt."""
        for number, weight in self._pending:
            traits = _traits(pieces[number], pieces)
            self.traits.update(dict.fromkeys(traits, weight) if weight > 1 else traits)
            self._trait_total += weight * len(traits)
        self._pending.clear()
        return self.traits

    def likeness(self, number: int, pieces: Pieces) -> int:
        if self.members[number] == self.count:
            return 100
        own, other = self.tally(pieces), _traits(pieces[number], pieces)
        shared = sum(map(own.__getitem__, other))
        either = self._trait_total + self.count * len(other) - shared
        return 100 * shared // either if either else 100

    def squares(self, pieces: Pieces) -> Sample:
        sample: Sample = Counter()
        for number, weight in self.members.items():
            for square in pieces[number].squares:
                sample[square] += weight
        return sample


def _traits(piece: Piece, pieces: Pieces) -> frozenset[str]:
    if not piece.squares:
        return piece.traits
    return frozenset().union(*(pieces[number].traits for number in piece.squares[0]))


def entropy(count: int, total: int) -> float:
    """The bits that it takes to say of each of `total` samples whether it is among the `count`."""
    share = count / total
    return 0.0 if count in (0, total) else -share * log2(share) - (1 - share) * log2(1 - share)


def presence_cost(columns: Sequence[Column], total: int) -> float:
    """Saying, for each sample, whether each optional is there. Neighbours that are as frequent share one."""
    counts = [count for count, _ in groupby(column.count for column in columns) if count < total]
    return fsum(OPTIONAL + min(total, EVIDENCE) * entropy(count, total) for count in counts)


def line_up(sample: Sample, pieces: Pieces) -> tuple[list[Column], dict[String, list[Column]]]:
    """The wrapper's columns in order, and for each string the column of each of its pieces."""
    columns: list[Column] = []
    paths = {}
    # The order comes from the content: long and common strings say most about the template.
    for string in sorted(sample, key=lambda string: (-len(string), -sample[string], string)):
        matched = _match(columns, string, pieces)
        merged: list[Column] = []
        path: list[Column] = []
        done = 0
        for at, index in [*matched, (len(columns), len(string))]:
            new = [Column(pieces[number].symbol) for number in string[len(path) : index]]
            merged += columns[done:at] + new + columns[at : at + 1]
            path += new + columns[at : at + 1]
            done = at + 1
        for column, number in zip(path, string, strict=True):
            column.add(number, sample[string])
        columns, paths[string] = merged, path
    return columns, paths


def _match(columns: list[Column], string: String, pieces: Pieces) -> list[tuple[int, int]]:
    """The heaviest common subsequence, as pairs of column and position."""
    symbols = pieces.symbols(string)
    places: dict[int, list[int]] = {}
    for at, column in enumerate(columns):
        places.setdefault(column.symbol, []).append(at)
    if symbols == [column.symbol for column in columns]:
        return [(index, index) for index in range(len(string))]
    counts = Counter(symbols)
    best = [_Chain(0, -1, -1, None)] * (len(columns) + 1)  # the best chain that ends before each column
    for index, symbol in enumerate(symbols):
        options = places.get(symbol, [])
        in_doubt = len(options) > 1 or counts[symbol] > 1
        chains = [
            _Chain(
                best[at].score + _MATCH + (columns[at].likeness(string[index], pieces) if in_doubt else 100),
                at,
                index,
                best[at],
            )
            for at in options
        ]
        reached = 0
        for chain in chains:
            # On a tie the earlier piece wins, and then the earlier column.
            if chain.score > reached:
                reached = chain.score
                end = bisect_left(best, chain.score, chain.column + 1, key=_SCORE)
                best[chain.column + 1 : end] = [chain] * (end - chain.column - 1)
    pairs, chain = [], best[-1]
    while chain.before is not None:
        pairs.append((chain.column, chain.position))
        chain = chain.before
    return pairs[::-1]
