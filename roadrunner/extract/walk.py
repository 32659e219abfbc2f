"""The state of one walk over a page: its values, where it deviates, and the record being read."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from roadrunner.align.anchors import Run
from roadrunner.grammar.terms import Element, Slot
from roadrunner.page.dom import Dom
from roadrunner.schema.model import RawRecord


class Deviation(NamedTuple):
    element: Element
    missing: list[Slot]
    changed: list[Slot]  # filled by a near match
    unplaced: list[Run]
    tied: list[Slot]  # left empty, as two readings are equally good
    relabelled: list[Slot]  # filled by a usual value under a new label
    record: RawRecord


class Interruption(NamedTuple):
    """A child with no place that stands in or beside a list. It may hold further records, or be a heading for them."""

    node: Dom
    repeat: int
    record: RawRecord  # the one that holds the list
    before: int  # how many records the list had until then
    held: list[Dom]


# The record being read, or the page: its node, outside which no lost slot is looked for; its slot; and further records
# that were found inside it, the next one last.
_Scope = tuple[Dom, Element | None, list[Dom]]


class Walk:
    """The result of walking one page."""

    __slots__ = (
        "deviations",
        "found_elsewhere",
        "interruptions",
        "is_renamed",
        "record",
        "rows",
        "scope",
        "searched",
        "visited",
    )

    def __init__(self, root: Dom) -> None:
        self.record: RawRecord = {}
        self.deviations: list[Deviation] = []
        self.visited: dict[int, RawRecord] = {}  # each element that was read, with the last record that it was for
        self.searched: set[int] = set()  # the places in memory of unplaced nodes in which records were found
        self.interruptions: list[Interruption] = []
        self.is_renamed = False
        # Labelled values that stood in another block, each with the record that gets them unless it has its own.
        self.found_elsewhere: list[tuple[RawRecord, RawRecord]] = []
        self.scope: _Scope = (root, None, [])
        self.rows: list[RawRecord] = []  # those of the table that last got a new record


# Reads one child, or the run from `start` to `stop`, into a record.
Action = Callable[[Sequence[Dom], int, int, RawRecord, Walk], None]


def records_under(page: RawRecord, repeats: Iterable[int]) -> list[RawRecord]:
    """The records of a list, given the iterators from the outermost down to its own."""
    records = [page]
    for repeat in repeats:
        records = [record for outer in records for record in outer.get(repeat, ())]
    return records


def in_own_scope(action: Action, slot: Element) -> Action:
    def read(nodes: Sequence[Dom], start: int, stop: int, record: RawRecord, walk: Walk) -> None:
        outer, rows = walk.scope, walk.rows
        nested: list[Dom] = []
        walk.scope = (nodes[start], slot, nested)
        action(nodes, start, stop, record, walk)
        while nested:
            if rows and rows[-1] is record:
                rows.append(record := {})
            walk.scope = (node := nested.pop(), slot, nested)
            action([node], 0, 1, record, walk)
        walk.scope = outer

    return read
