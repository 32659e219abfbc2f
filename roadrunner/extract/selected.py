"""Reads the rows that the user's selector finds: each is one record, wherever it stands."""

from collections.abc import Callable

from roadrunner.extract.strays import Reader
from roadrunner.extract.walk import Walk
from roadrunner.grammar.terms import Element
from roadrunner.page.dom import Dom
from roadrunner.page.repairs import repair
from roadrunner.page.selectors import select_rows
from roadrunner.schema.model import RawRecord


class RowReader:
    def __init__(self, root: Element, repeat: int, row: Element, walker: Reader) -> None:
        """`walker` has the row for its root."""
        self._root, self._repeat, self._is_table = root, repeat, repeat in walker.tables
        self._actions = [walker.item_action(repeat)] if repeat in walker.item_texts else []
        self._actions.append(walker.action(row))

    def read(self, root: Dom, walk: Walk, read_markup: Callable[[], None]) -> None:
        """The rows come first, since reading the markup may reshape the page."""
        repair(root, self._root.repairs)
        nodes = select_rows(root, self._root.rows)
        for node in nodes:
            record: RawRecord = {} if self._is_table else walk.record
            if self._is_table:
                walk.record.setdefault(self._repeat, []).append(record)
            walk.scope = (node, None, [])
            for action in self._actions:
                action([node], 0, 1, record, walk)
        walk.scope = (root, None, [])
        own, rows = len(walk.deviations), {node.mem_id for node in nodes}
        read_markup()
        walk.searched |= rows  # a row inside another is no stray
        # To the markup a row is empty, so what it holds is no surprise.
        walk.deviations[own:] = [
            each._replace(unplaced=[run for run in each.unplaced if not _is_in(run[0], rows)])
            for each in walk.deviations[own:]
        ]


def _is_in(node: Dom | None, rows: set[int]) -> bool:
    while node is not None and node.mem_id not in rows:
        node = node.parent
    return node is not None
