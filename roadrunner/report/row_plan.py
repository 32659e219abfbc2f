"""Every row that a table can have, whatever columns are chosen, so that the report's script only looks cells up.

A *record* is one item of a list, or the page. It has a cell for each offer in its own table and in those under it.
A *row* is the records from the page down to its table, and takes an offer's cell from the one at its *level*.

Some records and rows exist only for some columns. Their `when` is the number of a *condition*, a list of offers of
which one must be a column. A row's `unless` lists records, none of which may be taken.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from roadrunner.extract.records import is_rare
from roadrunner.fields.observed import ObservedField
from roadrunner.fields.rows import Row
from roadrunner.schema.model import Schema

Cells = dict[int, list[int]]  # the numbers of values, by the number of their offer
Entry = dict[str, Any]


class RowPlan:
    def __init__(self, schema: Schema, offers: Sequence[ObservedField]) -> None:
        self._schema, self._offers = schema, offers
        self._lineages = {table.name: [each.name for each in schema.lineage(table)] for table in schema.tables}
        self.offers_of = {
            name: [(number, offer) for number, offer in enumerate(offers) if offer.table.name == name]
            for name in self._lineages
        }
        # For the rows of each table, the level of each table's offers: that of the last table that both are in.
        self.levels = {
            name: [len(set(own) & set(other)) - 1 for other in self._lineages.values()]
            for name, own in self._lineages.items()
        }
        self._tables_of_offers = [list(self._lineages).index(offer.table.name) for offer in offers]
        self.conditions: dict[tuple[int, ...], int] = {}

    def records_and_rows(
        self, numbers: Mapping[Row, int], own_values: Callable[[Row], Cells]
    ) -> tuple[list[Entry], dict[str, list[Entry]]]:
        """Of one page. `numbers` has its records in page order."""
        records: list[Entry] = []
        rows: dict[str, list[Entry]] = {name: [] for name in self._lineages}

        def visit(record: Row, above: list[int]) -> None:
            chain, cells = [*above, numbers[record]], own_values(record)
            records.append({"table": record.table.name, "parent": above[-1] if above else None, "cells": cells})
            if above and not record.counts():
                records[-1]["when"] = self._condition(self._offers_that_fill(record))
            for outer in above:
                for offer, values in cells.items():
                    records[outer]["cells"].setdefault(offer, []).extend(values)
            rows[record.table.name].append({"records": chain})
            for name, items in record.lists.items():
                # Where its list is empty, a record still gets a row in the tables under it, if a column describes it.
                for table in [table for table, lineage in self._lineages.items() if above and name in lineage]:
                    if is_rare(self._schema, self._schema.lineage(self._schema.table(table))[len(chain) :]):
                        continue
                    when = self._condition(self._offers_at(table, len(above)))
                    rows[table].append({"records": chain, "when": when, "unless": [numbers[each] for each in items]})
                for item in items:
                    visit(item, chain)

        visit(next(iter(numbers)), [])
        return records, rows

    def _condition(self, offers: Iterable[int]) -> int:
        return self.conditions.setdefault(tuple(offers), len(self.conditions))

    def _offers_at(self, table: str, level: int) -> Iterable[int]:
        levels = self.levels[table]
        return (number for number, home in enumerate(self._tables_of_offers) if levels[home] == level)

    def _offers_that_fill(self, spacer: Row) -> Iterable[int]:
        for number, offer in enumerate(self._offers):
            way = self._lineages[offer.spec.name if offer.spec.is_list else offer.table.name]
            if spacer.counts(offer.spec.sources, way):
                yield number
