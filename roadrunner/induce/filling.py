"""The children of the samples, dealt out to the places that the search found for them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roadrunner.align.anchors import runs_of
from roadrunner.induce.optionals import Seat
from roadrunner.induce.pieces import Pieces, String
from roadrunner.induce.search import Seating
from roadrunner.induce.split_blocks import Child
from roadrunner.page.dom import TEXT, text_between
from roadrunner.page.tokens import Item, Token
from roadrunner.page.tree import Node

# A block is irregular when at least this many of its places, with this share of its text, are hardly ever filled.
IRREGULAR_PLACES = 6
IRREGULAR_SHARE = 0.5
HARDLY_EVER = 0.2


class Member(NamedTuple):
    """One item of one sample: an element, or a string with the node that it starts at."""

    token: Token
    node: Node
    text: str
    build: int = 0  # the same for records of one build, and 0 for the usual one


def members_of(parent: Node, items: Sequence[Item]) -> list[Member]:
    members = []
    for token, start, stop in items:
        first, last = parent.children[start], parent.children[stop - 1]
        whole = first is last and first.tag == TEXT
        text = "" if token.tag != TEXT else first.text if whole else _text(parent.children[start:stop])
        members.append(Member(token, first, text))
    return members


def _text(nodes: Sequence[Node]) -> str:
    return " ".join(filter(None, [text_between(*run) for run in runs_of([node.dom for node in nodes])]))


class Filling:
    """The samples' members, dealt out to the seats of a seating."""

    def __init__(
        self, pieces: Pieces, seating: Seating, numbered: Sequence[String], strings: Sequence[Sequence[Member]]
    ) -> None:
        self.pieces, self.seating, self._strings = pieces, seating, strings
        self.members: dict[Seat, list[Member]] = defaultdict(list)
        self.presence: dict[Seat, set[int]] = defaultdict(set)  # which of the seating's samples have the seat
        self.samples: dict[int, set[int]] = defaultdict(set)
        for numbers, string in zip(numbered, strings, strict=True):
            self._deal(seating, numbers, iter(string))

    def children(self) -> list[Child]:
        seats = {id(member): seat for seat, members in self.members.items() for member in members}
        outer = set(self.seating.seats)
        return [
            Child(sample, seats[id(member)], seats[id(member)] not in outer, member.node)
            for sample, string in enumerate(self._strings)
            for member in string
            if member.token.tag != TEXT and not member.token.label and not member.token.after
        ]

    def _deal(self, seating: Seating, string: String, members: Iterator[Member]) -> None:
        samples = self.samples[id(seating)]
        samples.add(sample := len(samples))
        folded = seating.folded[string]
        for seat, number in zip(seating.paths[folded], folded, strict=True):
            self.presence[seat].add(sample)
            if seat not in seating.bodies:
                self.members[seat].append(next(members))
            for square in self.pieces[number].squares:
                self._deal(seating.bodies[seat], square, members)

    def item_size(self, body: Seating) -> float:
        """The characters in an item of an iterator, on average, apart from those of lists beside its elements."""
        members = [member for seat in body.seats for member in self.members.get(seat, ())]
        return sum(len(member.text) or member.node.size for member in members) / len(self.samples[id(body)])

    def twins(self, seats: Sequence[Seat]) -> dict[Seat, list[Seat]]:
        """The seats of each labelled row or marked block that changes places: they are one slot."""
        by_symbol: dict[int, list[Seat]] = defaultdict(list)
        for seat in seats:
            by_symbol[seat.symbol].append(seat)
        return {
            seat: own
            for symbol, own in by_symbol.items()
            if symbol >= 0 and len(own) > 1 and self._are_never_together(own)
            for seat in own
            if self._is_named(seat)
        }

    def _are_never_together(self, seats: Sequence[Seat]) -> bool:
        presences = [self.presence[seat] for seat in seats]
        return sum(map(len, presences)) == len(set().union(*presences))

    def _is_named(self, seat: Seat) -> bool:
        token = (members := self.members[seat])[0].token
        is_marked = token.tag != TEXT and frozenset.intersection(*(member.node.marks for member in members))
        return bool(is_marked or token.label or token.after)

    def is_irregular(self, samples: int) -> bool:
        sizes = {
            seat: sum(len(member.text) or member.node.size for member in members)
            for seat, members in self.members.items()
        }
        rare = [
            sizes[seat]
            for seat, members in self.members.items()
            if len(members) <= max(1, HARDLY_EVER * samples) and sizes[seat] and not members[0].token.label
        ]
        return len(rare) >= IRREGULAR_PLACES and sum(rare) >= IRREGULAR_SHARE * sum(sizes.values())
