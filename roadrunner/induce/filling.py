"""The children of the samples, dealt out to the places that the search found for them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roadrunner.align.anchors import runs_of
from roadrunner.induce.anchors import LIKE_RECORDS, Child
from roadrunner.induce.optionals import Column
from roadrunner.induce.pieces import Pieces, String
from roadrunner.induce.search import Layout
from roadrunner.page.dom import TEXT, text_between
from roadrunner.page.tokens import Item, Token
from roadrunner.page.tree import RICH, Node, resemblance

# A block is irregular when at least this many of its places, with this share of its text, are hardly ever filled.
IRREGULAR_PLACES = 6
IRREGULAR_SHARE = 0.5
HARDLY_EVER = 0.2
# Members of each of two places that are compared. More would say the same.
SHAPES_COMPARED = 8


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
    """The samples' members, dealt out to the columns of a layout."""

    def __init__(
        self, pieces: Pieces, layout: Layout, numbered: Sequence[String], strings: Sequence[Sequence[Member]]
    ) -> None:
        self.pieces, self.layout, self._strings = pieces, layout, strings
        self.members: dict[Column, list[Member]] = defaultdict(list)
        self.presence: dict[Column, set[int]] = defaultdict(set)  # which of the layout's samples have the column
        self.samples: dict[int, set[int]] = defaultdict(set)
        for numbers, string in zip(numbered, strings, strict=True):
            self._deal(layout, numbers, iter(string))

    def children(self) -> list[Child]:
        columns = {id(member): column for column, members in self.members.items() for member in members}
        outer = set(self.layout.columns)
        return [
            Child(sample, columns[id(member)], columns[id(member)] not in outer, member.node)
            for sample, string in enumerate(self._strings)
            for member in string
            if member.token.tag != TEXT and not member.token.label and not member.token.after
        ]

    def _deal(self, layout: Layout, string: String, members: Iterator[Member]) -> None:
        samples = self.samples[id(layout)]
        samples.add(sample := len(samples))
        folded = layout.folded[string]
        for column, number in zip(layout.paths[folded], folded, strict=True):
            self.presence[column].add(sample)
            if column not in layout.bodies:
                self.members[column].append(next(members))
            for square in self.pieces[number].squares:
                self._deal(layout.bodies[column], square, members)

    def item_size(self, body: Layout) -> float:
        """The characters in an item of an iterator, on average, apart from those of lists beside its elements."""
        members = [member for column in body.columns for member in self.members.get(column, ())]
        return sum(len(member.text) or member.node.size for member in members) / len(self.samples[id(body)])

    def join_alternatives(self, layout: Layout) -> list[Column]:
        """The layout's columns, where neighbours that are never filled together and hold the same are one."""
        columns: list[Column] = []
        for column in layout.columns:
            if columns and self._are_alternatives(columns[-1], column):
                self.members[columns[-1]] += self.members[column]
                self.presence[columns[-1]] |= self.presence[column]
            else:
                columns.append(column)
        return columns

    def _are_alternatives(self, a: Column, b: Column) -> bool:
        if a.symbol < 0 or b.symbol < 0 or not self.presence[a].isdisjoint(self.presence[b]):
            return False
        first, second = (self.members[column][0].token for column in (a, b))
        if (first.tag, first.label, first.after) != (second.tag, second.label, second.after):
            return False
        shapes = [{member.node.shape for member in self.members[column][:SHAPES_COMPARED]} for column in (a, b)]
        return any(len(x) >= RICH and resemblance(x, y) >= LIKE_RECORDS for x in shapes[0] for y in shapes[1])

    def twins(self, column: Column, columns: Sequence[Column]) -> list[Column]:
        """The columns of a labelled row or a marked block that changes places: they are one slot."""
        members = self.members[column]
        is_marked = members[0].token.tag != TEXT and frozenset.intersection(*(member.node.marks for member in members))
        if not is_marked and not self.pieces[next(iter(column.members))].labelled:
            return [column]
        twins = [other for other in columns if other.symbol == column.symbol]
        presences = [self.presence[twin] for twin in twins]
        return twins if sum(map(len, presences)) == len(set().union(*presences)) else [column]

    def is_irregular(self, samples: int) -> bool:
        sizes = {
            column: sum(len(member.text) or member.node.size for member in members)
            for column, members in self.members.items()
        }
        rare = [
            sizes[column]
            for column, members in self.members.items()
            if len(members) <= max(1, HARDLY_EVER * samples) and sizes[column] and not members[0].token.label
        ]
        return len(rare) >= IRREGULAR_PLACES and sum(rare) >= IRREGULAR_SHARE * sum(sizes.values())
