"""Streamed writers for Parquet and XLSX. Each opener gives one sink for each layout."""

from __future__ import annotations

import datetime
import importlib
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from roadrunner.errors import RoadrunnerError
from roadrunner.io.files import refuse_terminal, reporting, scratch_folder, whole_file, whole_files
from roadrunner.io.layouts import Layout, Sink, as_text, encodable

# The cells and text held for one Parquet row group: some tens of megabytes, yet enough to compress well.
_GROUP_CELLS = 100_000
_GROUP_CHARACTERS = 4_000_000
# A Parquet schema is fixed before any value is seen. This holds every number that a typed column can give.
_DECIMAL_DIGITS, _DECIMAL_PLACES = 38, 18

# Excel's own limits.
_SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
_SHEET_NAME_CHARACTERS = 31
_EXCEL_DIGITS = 15
# Excel has no dates before 1900, and takes that year for a leap year.
_FIRST_EXCEL_DATE = datetime.date(1900, 3, 1)
_BAD_SHEET_NAME = re.compile(r"[][:*?/\\\x00-\x1f]|^'|'$|^$")


def _require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise RoadrunnerError(
            f'Writing {extra} needs the {extra} extra. Install it with `pip install ".[{extra}]"` in a clone.'
        ) from error


@contextmanager
def parquet_files(paths: Sequence[Path], layouts: Sequence[Layout]) -> Iterator[Sequence[Sink]]:
    arrow, parquet = _require("pyarrow", "parquet"), _require("pyarrow.parquet", "parquet")
    types = {
        "text": arrow.string(),
        "integer": arrow.int64(),
        "decimal": arrow.decimal128(_DECIMAL_DIGITS, _DECIMAL_PLACES),
        "date": arrow.date32(),
        "datetime": arrow.timestamp("us", "UTC"),
    }
    with whole_files(paths) as streams, ExitStack() as stack:
        sinks = []
        for path, stream, layout in zip(paths, streams, layouts, strict=True):
            refuse_terminal(stream, path)
            schema = arrow.schema(
                [(name, types[kind]) for name, kind in zip(layout.columns, layout.types, strict=True)]
            )
            sinks.append(_ParquetTable(arrow, parquet.ParquetWriter(stream, schema)))
            stack.callback(sinks[-1].abandon)
        yield sinks
        for sink in sinks:
            sink.finish()


class _ParquetTable:
    def __init__(self, arrow: Any, writer: Any) -> None:
        self._arrow = arrow
        self._writer = writer
        self._rows: list[Sequence[object]] = []
        self._characters = 0

    def write(self, rows: Iterable[Sequence[object]]) -> None:
        for row in rows:
            self._rows.append(tuple(row))
            self._characters += sum([len(cell) for cell in row if isinstance(cell, str)])
            if len(self._rows) * len(row) >= _GROUP_CELLS or self._characters >= _GROUP_CHARACTERS:
                self._write_group()

    def finish(self) -> None:
        if self._rows:
            self._write_group()
        self._writer.close()

    def abandon(self) -> None:
        # Left open, the writer would complain about its closed file when it is collected.
        with suppress(Exception):
            self._writer.close()
        self._writer.is_open = False

    def _write_group(self) -> None:
        schema = self._writer.schema
        arrays = [self._array(cells, field) for cells, field in zip(zip(*self._rows, strict=True), schema, strict=True)]
        self._rows, self._characters = [], 0
        self._writer.write_table(self._arrow.Table.from_arrays(arrays, schema=schema))

    def _array(self, cells: Sequence[Any], field: Any) -> Any:
        if field.type != self._arrow.string():
            # A column holds one type. A value that did not parse has been reported, and must not stop the batch.
            cells = [None if isinstance(cell, str) else cell for cell in cells]
        else:
            cells = [cell if cell is None or isinstance(cell, str) else as_text(cell) for cell in cells]
        try:
            return self._arrow.array(cells, field.type)
        except UnicodeError:
            return self._arrow.array([cell and encodable(cell) for cell in cells], field.type)
        except (ValueError, OverflowError) as error:
            raise RoadrunnerError(
                f"A value in column {field.name!r} does not fit Parquet's {field.type}. Write it without --typed."
            ) from error


@contextmanager
def workbook(paths: Sequence[Path], layouts: Sequence[Layout]) -> Iterator[Sequence[Sink]]:
    xlsxwriter = _require("xlsxwriter", "xlsx")
    _check_sheets(layouts)
    with whole_file(paths[0]) as stream, scratch_folder() as scratch, ExitStack() as stack:
        refuse_terminal(stream, paths[0])
        # Packed in the scratch folder, since a failed zip file would write to our closed stream when collected.
        packed = scratch / "book.xlsx"
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sinks = []
        for layout in layouts:
            with reporting(scratch):
                sinks.append(_Sheet(book, layout, scratch))
            stack.callback(sinks[-1].abandon)
        yield sinks
        with reporting(scratch):
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise error.args[0] from None
            with packed.open("rb") as source:
                shutil.copyfileobj(source, stream)


def _check_sheets(layouts: Sequence[Layout]) -> None:
    names = [layout.name.lower() for layout in layouts]
    for name, columns, *_ in layouts:
        if len(name) > _SHEET_NAME_CHARACTERS or _BAD_SHEET_NAME.search(name) or names.count(name.lower()) > 1:
            raise RoadrunnerError(
                f"Table {name!r} cannot name an Excel sheet, which takes a unique name of up to "
                f"{_SHEET_NAME_CHARACTERS} characters without []:*?/\\. Rename the table, or write CSV or SQLite."
            )
        if len(columns) > _SHEET_COLUMNS:
            raise RoadrunnerError(
                f"Table {name!r} has more than Excel's {_SHEET_COLUMNS:,} columns. Choose some with --fields."
            )


class _Sheet:
    def __init__(self, book: Any, layout: Layout, scratch: Path) -> None:
        self._layout = layout
        self._scratch = scratch
        self._sheet = book.add_worksheet(layout.name)
        self._date_style = book.add_format({"num_format": "yyyy-mm-dd"})
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, kind in enumerate(layout.types):
            if kind == "date":  # Excel shows a date that is wider than its column as ####.
                self._sheet.set_column(column, column, len(" yyyy-mm-dd "))
        self._row = 0
        self.write([layout.columns])

    def write(self, rows: Iterable[Sequence[object]]) -> None:
        for row in rows:
            if self._row >= _SHEET_ROWS:
                raise RoadrunnerError(
                    f"Table {self._layout.name!r} has more than Excel's {_SHEET_ROWS:,} rows. "
                    "Write CSV, Parquet or SQLite."
                )
            with reporting(self._scratch):
                for column, cell in enumerate(row):
                    if cell is not None:
                        self._write_cell(column, cell)
            self._row += 1

    def abandon(self) -> None:
        with suppress(OSError):
            self._sheet.row_data_fh.close()

    def _write_cell(self, column: int, cell: object) -> None:
        # What Excel would round or misdate goes in as text, and so does a time with its zone.
        if type(cell) is datetime.date and cell >= _FIRST_EXCEL_DATE:
            self._sheet.write_datetime(self._row, column, cell, self._date_style)
        elif isinstance(cell, int | Decimal) and len(Decimal(cell).as_tuple().digits) <= _EXCEL_DIGITS:
            self._sheet.write_number(self._row, column, cell)
        else:
            self._write_text(column, encodable(as_text(cell)))

    def _write_text(self, column: int, text: str) -> None:
        # Excel counts UTF-16 units, of which a character has at most two.
        if len(text) > _CELL_CHARACTERS // 2 and len(text.encode("utf-16-le")) // 2 > _CELL_CHARACTERS:
            raise RoadrunnerError(
                f"Row {self._row} of column {self._layout.columns[column]!r} is longer than Excel's "
                f"{_CELL_CHARACTERS:,} characters a cell. Leave the column out, or write CSV, Parquet or SQLite."
            )
        self._sheet.write_string(self._row, column, text)
