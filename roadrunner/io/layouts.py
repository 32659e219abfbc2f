"""What the writers of all formats share: the layout of a table, and what takes its rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol


class Layout(NamedTuple):
    """One table. Each type is "text", "integer", "decimal", "float" or "date"; any cell may be None."""

    name: str
    columns: tuple[str, ...]
    types: tuple[str, ...]


class Sink(Protocol):
    """Takes the rows of one table."""

    def write(self, rows: Iterable[Sequence[object]]) -> None: ...
