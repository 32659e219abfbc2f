"""How full the columns of a run are, against the sample's.

A column is *lost* if the sample usually had it, the run has it far less often, and chance does not explain that.
Chance is that of Fisher's exact test. The rows of one page tend to have or lack a value together, so they count for
less than so many pages would.
"""

from collections.abc import Iterator, Sequence
from math import exp, lgamma, prod
from typing import Any, NamedTuple

from roadrunner.schema.model import Field, Schema, Table

# A value that fewer of the sample's rows had is often absent, and never missed.
USUALLY = 0.75
# A run is far emptier if it has at most this part of the sample's share. Lists beside the main table vary much
# from page to page, so a field that is not among its columns is lost only when no row has it.
FAR_EMPTIER = 0.5
# One or two rows may lack anything.
FEWEST_ROWS = 3
# Chance explains a gap that it makes more often than this. Three pages with a value against three without is 0.05.
BY_CHANCE = 0.051
# How far two rows of one page go together in having a value, from 0 (not at all) to 1 (always).
ROWS_ALIKE = 0.2
# A wrapper saved without examples does not tell the size of its sample. It is taken to have been small.
ASSUMED_PAGES = 4


class Column(NamedTuple):
    name: str
    field: Field
    table: Table  # whose rows have or lack it
    expected: float  # its share in the sample
    is_main: bool = True  # it is a column of the main table
    is_repeated: bool = False  # it is read once from the record or page around the rows, and written in each


class Count(NamedTuple):
    """Of one page: the main table's rows, and for each column how many cells it has and how many are empty."""

    rows: int
    cells: list[int]
    empty: list[int]


class Columns:
    """What one form of output writes: the main table's columns, or, if `nested`, every field that is shown."""

    def __init__(self, schema: Schema, nested: bool) -> None:
        self.schema, self._nested = schema, nested
        lineage = schema.lineage(schema.table())
        self._way = [schema.table(each.parent).field(each.name) for each in lineage if each.parent]
        self.all = list(self._of_records() if nested else self._of_rows(lineage))
        self._required = [(at, column) for at, column in enumerate(self.all) if column.field.required]
        self._places: dict[str, list[tuple[int, str, bool]]] = {}
        for at, column in enumerate(self.all if nested else ()):
            self._places.setdefault(column.table.name, []).append((at, column.field.name, column.field.is_list))

    def _of_rows(self, lineage: list[Table]) -> Iterator[Column]:
        schema, above = self.schema, {table.name for table in lineage}
        for name, ref in zip(schema.headers(lineage[-1]), lineage[-1].columns, strict=True):
            field, way = schema.field(ref), schema.lineage(schema.table(ref.table))
            # A cell that joins the values of a list needs that list too.
            lists = [schema.table(each.parent).field(each.name) for each in way if each.name not in above]
            home = [table for table in way if table.name in above][-1]
            yield Column(
                name,
                field,
                home,
                field.filled * prod(each.filled for each in lists),
                is_repeated=home is not lineage[-1],
            )

    def _of_records(self) -> Iterator[Column]:
        main = set(self.schema.table().columns)
        for table in self.schema.shown_tables():
            for field in table.fields:
                if field.shown:
                    name = field.name if table.name == self.schema.main else f"{table.name}.{field.name}"
                    yield Column(name, field, table, self._share_in_records(field), (table.name, field.name) in main)

    def _share_in_records(self, field: Field) -> float:
        if not field.is_list:
            return field.filled
        if any(field is each for each in self._way):
            return 0  # A page may have no records, so the lists that lead to them are never missed.
        # A list leaves out the items that have none of the fields shown.
        shown = [each.filled for each in self.schema.table(field.name).fields if each.shown]
        return field.filled * max(shown, default=0)

    def count(self, data: Any) -> Count:
        if not self._nested:
            empty = [cells.count(None) for cells in zip(*data, strict=True)] or [0] * len(self.all)
            return Count(len(data), [len(data)] * len(empty), empty)
        rows, cells, empty = 0, [0] * len(self.all), [0] * len(self.all)
        waiting = [(self.schema.tables[0].name, [data])]
        for table, items in waiting:
            rows += len(items) * (table == self.schema.main)
            # The items of a list with one field are bare values, and never empty.
            for at, name, is_list in self._places.get(table, ()) if items and isinstance(items[0], dict) else ():
                values = [item[name] for item in items]
                cells[at] += len(values)
                empty[at] += values.count([] if is_list else None)
                if is_list:
                    waiting.append((name, [item for value in values for item in value]))
        return Count(rows, cells, empty)

    def unmet(self, count: Count) -> list[str]:
        """The problems of a page that lacks what the user requires."""
        if not count.rows:
            return [f"{field.name}: it is required, but the page has none" for field in self._way if field.required]
        return [
            f"{column.name}: it is required, but empty"
            + (f" in {count.empty[at]:,} of {count.cells[at]:,} rows" if count.cells[at] > 1 else "")
            for at, column in self._required
            if count.empty[at]
        ]


class Fill:
    """Adds up the counts of a run. Pages without records say nothing about columns."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._pages = 0
        self._cells = self._empty = [0] * len(columns.all)

    def add(self, count: Count) -> None:
        if count.rows:
            self._pages += 1
            self._cells = list(map(int.__add__, self._cells, count.cells))
            self._empty = list(map(int.__add__, self._empty, count.empty))

    def shares(self) -> Iterator[tuple[Column, float | None, bool]]:
        """Each column, the share of its cells that have a value, and whether it is lost."""
        for column, cells, empty in zip(self._columns.all, self._cells, self._empty, strict=True):
            share = 1 - empty / cells if cells else None
            yield column, share, share is not None and self._is_lost(column, cells, share)

    def losses(self) -> list[str]:
        return [
            (f"only {max(share, 0.01):.0%} of the rows have" if share else "no row has")
            + f" {column.name}, which {column.expected:.0%} of the sample's had; see `roadrunner check`"
            for column, share, is_lost in self.shares()
            if is_lost
        ]

    def _is_lost(self, column: Column, cells: int, share: float) -> bool:
        if column.field.optional or column.expected < USUALLY or share > FAR_EMPTIER * column.expected * column.is_main:
            return False
        schema = self._columns.schema
        rows = self._pages if column.is_repeated else cells
        if rows < FEWEST_ROWS:
            return False
        pages = _sample_rows(schema.tables[0].fields) or ASSUMED_PAGES
        all_rows = _sample_rows(column.table.fields) or pages * rows / self._pages
        # A field that `pick` made knows only the pages that it was picked on.
        known = _sample_rows([column.field]) if column.field in column.table.fields else 0
        sampled = min(known or all_rows, all_rows)
        sample = _worth(sampled, pages * sampled / all_rows)
        return _chance(sample, column.expected, _worth(rows, self._pages), share) <= BY_CHANCE


def _sample_rows(fields: Sequence[Field]) -> float:
    """How many rows these fields were seen in, as their profiles tell; or 0."""
    from roadrunner.schema.profiles import saved_profile

    usual = [field for field in fields if field.profile and field.filled >= USUALLY]
    return max((saved_profile(field).count / field.filled for field in usual), default=0)


def _worth(rows: float, pages: float) -> float:
    """The number of independent rows that say as much as these do (Kish's design effect)."""
    return rows / (1 + max(0, rows / pages - 1) * ROWS_ALIKE)


def _chance(sample: float, expected: float, run: float, share: float) -> float:
    """That the values of sample and run, dealt out to their rows at random, fall as they did."""

    def log_ways(rows: float, filled: float) -> float:
        return lgamma(rows + 1) - lgamma(filled + 1) - lgamma(rows - filled + 1)

    before, now = sample * expected, run * share
    return exp(log_ways(sample, before) + log_ways(run, now) - log_ways(sample + run, before + now))
