"""What the search works on: strings of interned pieces."""

import sys
from collections import Counter
from typing import NamedTuple

from roadrunner.memo import Memo

String = tuple[int, ...]  # indexes into `Pieces`
Sample = Counter[String]


class Piece(NamedTuple):
    """A child, reduced to what the search needs; or a run of squares folded into one."""

    symbol: int  # for a run, -1 less the symbol of its anchor
    traits: frozenset[str] = frozenset()
    labelled: bool = False
    cell: bool = False  # a plain table cell, whose meaning is its position
    filler: bool = False  # a separator or a line break
    sort: str = ""  # of its value, if it holds just one
    bulk: int = 0  # about how many strings it holds, if they are many
    squares: tuple[String, ...] = ()


class Pieces(list[Piece]):
    """Equal pieces share one number, so that strings are cheap to compare and to memoize on."""

    def __init__(self) -> None:
        super().__init__()
        self._numbers: dict[Piece, int] = {}
        self._bits: dict[str, int] = {}
        self.masks = Memo(self._mask, sys.maxsize)
        self.in_record = False  # whether the strings are parts of the records of a list
        self.weights: dict[int, dict[str, int]] = {}  # for each symbol, the traits that count in the cost

    def number(self, piece: Piece) -> int:
        number = self._numbers.setdefault(piece, len(self))
        if number == len(self):
            self.append(piece)
        return number

    def _mask(self, number: int) -> int:
        """A piece's traits as bits, which are quick to compare. A run has those of its first square."""
        return sum(1 << self._bits.setdefault(trait, len(self._bits)) for trait in self._traits(self[number]))

    def _traits(self, piece: Piece) -> frozenset[str]:
        return piece.traits.union(*(self[each].traits for each in piece.squares[0])) if piece.squares else piece.traits

    def squares_of(self, number: int) -> list[list[Piece]]:
        return [[self[each] for each in square] for square in self[number].squares]

    def symbols(self, string: String) -> list[int]:
        return [self[number].symbol for number in string]
