"""Reads the sources that the user has added to a table: constants and selectors."""

from collections.abc import Iterable, Sequence

from roadrunner.page.dom import Dom
from roadrunner.schema.model import CONSTANT, RawRecord, Source


def read_added(sources: Iterable[Source], row: Sequence[Dom], record: RawRecord) -> None:
    """`row` is the sibling nodes that make the record, or the page's root."""
    for source in sources:
        value = source.read.partition(":")[2]
        if not source.read.startswith(CONSTANT):
            from roadrunner.schema.queries import selected

            value = selected(value, row)
        if value:
            record[source] = value
