"""Where records go: the choice of a format, and streamed writers for the text formats."""

from __future__ import annotations

import datetime
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from roadrunner.errors import RoadrunnerError
from roadrunner.io.files import output_folder, reporting, whole_file, whole_files
from roadrunner.io.layouts import Layout as Layout
from roadrunner.io.layouts import Sink, as_text
from roadrunner.page.currencies import SIGNS
from roadrunner.page.regexes import regex

FORMATS = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "sqlite")
_EXTENSIONS = {f".{name}": name for name in FORMATS} | {".ndjson": "jsonl", ".db": "sqlite", ".sqlite3": "sqlite"}
BINARY_FORMATS = ("parquet", "xlsx", "sqlite")
CONTAINER_FORMATS = ("xlsx", "sqlite")

_ROWS_AT_ONCE = 100

# Spreadsheets in East Asian locales also take the full-width signs.
_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# In cells that each follow a NUL. Some spreadsheets skip white space before the sign.
_SUSPECT_START = regex(rf"\x00[\s{re.escape(''.join(_FORMULA_SIGNS))}]")
# A signed number, or the dashes that pages show for "no value": nothing there can be run.
_HARMLESS = regex(rf"[+-][{SIGNS}]?[.,]?[0-9]+(?:[.,][0-9]+| [0-9]{{3}})*(?:[eE][+-]?[0-9]+)?(?: ?[%{SIGNS}])?|-+|\+")
_CONTROL = regex(r"[\x00-\x1f\x7f-\x9f]")
_SURROGATE = regex(r"[\ud800-\udfff]")
_UNSAFE_IN_FILE_NAME = regex(r'^\.|[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')


def choose_format(path: Path | None, format: str | None) -> str:
    """The format that was asked for, else that of the extension. With no extension to go by, CSV."""
    if format is not None:
        if format.lower() not in FORMATS:
            raise RoadrunnerError(f"There is no format {format!r}. Choose one of {', '.join(FORMATS)}.")
        return format.lower()
    if path is None or not path.suffix:
        return "csv"
    if path.suffix.lower() not in _EXTENSIONS:
        raise RoadrunnerError(
            f"The extension of {path} names no format. End it in one of .{', .'.join(FORMATS)}, or give --format."
        )
    return _EXTENSIONS[path.suffix.lower()]


def output_paths(path: Path, format: str, layouts: Sequence[Layout], *, folder: bool = False) -> list[Path]:
    """The files that `table_writer` writes for these arguments."""
    if not folder or format in CONTAINER_FORMATS:
        return [path]
    # Table names come from a wrapper file, and must not lead out of the folder.
    names = [f"{_UNSAFE_IN_FILE_NAME.sub('_', layout.name)}.{format}" for layout in layouts]
    folded = [name.casefold() for name in names]
    for name in names:
        if folded.count(name.casefold()) > 1:
            raise RoadrunnerError(f"Two tables would both be written to {path / name}. Rename one of them.")
    return [path / name for name in names]


@contextmanager
def table_writer(
    path: Path | None,
    format: str,
    layouts: Sequence[Layout],
    *,
    folder: bool = False,
    bom: bool = False,
    guard_formulas: bool = True,
    sites: Sequence[Sequence[Sequence[str]]] = ((),),
    append: bool = False,
) -> Iterator[_Tables]:
    """Write flat tables to a file, to a folder with one file a table, or (`path` None) to standard output.

    `sites` and `append` are for a database.
    """
    format = choose_format(path, format)
    with ExitStack() as stack:
        sinks: Sequence[Sink]
        if path is not None and folder and format not in CONTAINER_FORMATS:
            stack.enter_context(output_folder(path))
        paths = [] if path is None else output_paths(path, format, layouts, folder=folder)
        if format == "sqlite":
            from roadrunner.io.database import database

            sinks = stack.enter_context(database(paths[0], layouts, sites, append=append))
        elif format in BINARY_FORMATS:
            from roadrunner.io import binary

            opener = binary.parquet_files if format == "parquet" else binary.workbook
            sinks = stack.enter_context(opener(paths, layouts))
        else:
            streams: Sequence[BinaryIO | None] = [None] if path is None else stack.enter_context(whole_files(paths))
            sinks = [
                stack.enter_context(_text_table(_Text(stream), format, layout, bom, guard_formulas))
                for stream, layout in zip(streams, layouts, strict=True)
            ]
        yield _Tables({layout.name: sink for layout, sink in zip(layouts, sinks, strict=True)})


@contextmanager
def record_writer(path: Path | None, format: str) -> Iterator[_Records]:
    """Write nested records as JSON Lines, or as a JSON array with one record a line."""
    with ExitStack() as stack:
        records = _Records(_Text(None if path is None else stack.enter_context(whole_file(path))), format)
        yield records
        records.finish()


@contextmanager
def _text_table(text: _Text, format: str, layout: Layout, bom: bool, guard_formulas: bool) -> Iterator[Sink]:
    sink: _Delimited | _FlatRecords
    if format in ("json", "jsonl"):
        sink = _FlatRecords(_Records(text, format), layout.columns)
    else:
        sink = _Delimited(text, "," if format == "csv" else "\t", layout.columns, bom, guard_formulas)
    yield sink
    sink.finish()


class _Tables:
    def __init__(self, sinks: Mapping[str, Sink]) -> None:
        self._sinks = sinks

    def write(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        self._sinks[table].write(rows)


class _Text:
    """UTF-8 text into a stream, or (None) into standard output."""

    def __init__(self, stream: BinaryIO | None) -> None:
        if stream is None:
            if not hasattr(sys.stdout, "buffer"):
                raise RoadrunnerError("Standard output is closed, or takes no bytes. Name a file with -o.")
            self._attempt(sys.stdout.flush)
        self.is_terminal = (stream or sys.stdout).isatty()
        self._stream = stream or sys.stdout.buffer

    def write(self, text: str) -> None:
        # A file name that is not UTF-8 brings lone surrogates, which are spelled out as \udcXX.
        self._attempt(self._stream.write, text.encode("utf-8", "backslashreplace"))
        if self.is_terminal:
            self.flush()

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    @staticmethod
    def _attempt(action: Callable[..., object], *arguments: bytes) -> None:
        try:
            action(*arguments)
        except OSError:
            with reporting("standard output"):  # Files report their own failures.
                raise


class _Delimited:
    """CSV or TSV with RFC 4180 quoting. Each check runs on the whole row first, since few cells need any work.

    The `csv` module looks at each character, which takes four to seven times as long, and in Python 3.11 it leaves a
    carriage return unquoted when lines end in a line feed.
    """

    def __init__(self, text: _Text, delimiter: str, columns: Sequence[str], bom: bool, guard_formulas: bool) -> None:
        self._text = text
        self._delimiter = delimiter
        self._guard_formulas = guard_formulas
        self._header = ("\ufeff" if bom else "") + self._line(columns)

    def write(self, rows: Iterable[Sequence[object]]) -> None:
        made = map(self._line, rows)
        while lines := "".join(islice(made, _ROWS_AT_ONCE)):
            self._text.write(self._header + lines)
            self._header = ""

    def finish(self) -> None:
        self._text.write(self._header)
        self._text.flush()

    def _line(self, row: Sequence[Any]) -> str:
        delimiter = self._delimiter
        cells = ["" if cell is None else cell if type(cell) is str else as_text(cell) for cell in row]
        if self._text.is_terminal:
            cells = [_CONTROL.sub(_spelled_out, cell) for cell in cells]
        whole = "\0" + "\0".join(cells)
        if self._guard_formulas and _SUSPECT_START.search(whole):
            cells = ["'" + cell if _is_formula(cell) else cell for cell in cells]
        if '"' in whole or "\n" in whole or "\r" in whole:
            cells = [_quoted(cell, delimiter) for cell in cells]
        elif delimiter in whole:
            cells = [f'"{cell}"' if delimiter in cell else cell for cell in cells]
        # Readers skip a blank line, which would lose a row of one empty cell.
        return (delimiter.join(cells) or '""') + "\n"


def _quoted(cell: str, delimiter: str) -> str:
    return (
        '"' + cell.replace('"', '""') + '"'
        if delimiter in cell or '"' in cell or "\n" in cell or "\r" in cell
        else cell
    )


def _is_formula(cell: str) -> bool:
    return cell.lstrip().startswith(_FORMULA_SIGNS) and not _HARMLESS.fullmatch(cell.strip())


def _spelled_out(control: re.Match[str]) -> str:
    return f"\\x{ord(control[0]):02x}"


class _Records:
    def __init__(self, text: _Text, format: str) -> None:
        self._text = text
        self._is_array = format == "json"
        self._started = False

    def write(self, record: Mapping[str, Any]) -> None:
        line = _json(record)
        if self._text.is_terminal:
            line = _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", line)
        if not line.isascii():
            # Strict JSON readers refuse the escape of a lone surrogate, so it becomes the same text as in CSV.
            line = _SURROGATE.sub(lambda surrogate: f"\\\\u{ord(surrogate[0]):04x}", line)
        self._text.write((",\n" if self._started else "[\n") + line if self._is_array else line + "\n")
        self._started = True

    def finish(self) -> None:
        if self._is_array:
            self._text.write("\n]\n" if self._started else "[]\n")
        self._text.flush()


class _FlatRecords:
    def __init__(self, records: _Records, columns: Sequence[str]) -> None:
        self._records = records
        self._columns = columns

    def write(self, rows: Iterable[Sequence[object]]) -> None:
        for row in rows:
            self._records.write(dict(zip(self._columns, row, strict=True)))

    def finish(self) -> None:
        self._records.finish()


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _json(value: object) -> str:
    """The fast standard encoder where it can; it has no way to write a Decimal as a number with all its digits."""
    if isinstance(value, Decimal):
        return format(value, "f") if value.is_finite() else "null"
    if isinstance(value, datetime.date):
        return f'"{value.isoformat()}"'
    if isinstance(value, float) and not math.isfinite(value):
        return "null"
    try:
        return _encode(value)
    except (TypeError, ValueError):
        if isinstance(value, Mapping):
            return "{" + ", ".join(f"{_encode(key)}: {_json(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(_json, value)) + "]"
        raise
