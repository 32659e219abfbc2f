"""What the writers of all formats share: the layout of a table, and what takes its rows."""

import datetime
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple, Protocol


class Layout(NamedTuple):
    """One table. Each type is "text", "integer", "decimal", "date" or "datetime"; any cell may be None."""

    name: str
    columns: tuple[str, ...]
    types: tuple[str, ...]
    parent: str | None = None  # the table whose `_id` its `_parent_id` holds


class Sink(Protocol):
    """Takes the rows of one table."""

    def write(self, rows: Iterable[Sequence[object]]) -> None: ...


def as_text(cell: object) -> str:
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return format(cell, "f") if isinstance(cell, Decimal) else str(cell)


def encodable(text: str) -> str:
    """The text with lone surrogates, from file names that are not UTF-8, spelled out as in the text formats."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()
