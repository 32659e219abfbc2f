"""Reads a table of labels, and the pages that it names."""

import csv
from collections.abc import Iterator
from os.path import exists
from pathlib import Path
from typing import NamedTuple

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.io.pages import one_page, open_page
from roadrunner.io.voice import Voice
from roadrunner.learn.cleaning import CleanPage, cleaned
from roadrunner.page.parser import Parsing
from roadrunner.schema.consistency import name_fault

_SOURCE = "_source"
_LONGEST_CELL = 2**30


class LabelledRows(NamedTuple):
    """One page, and the rows that name it."""

    name: str
    page: CleanPage
    rows: list[list[str]]


class LabelTable:
    def __init__(self, path: Path) -> None:
        self.path = path
        header, *rows = _rows(path) or [[]]
        header = [name.strip() for name in header]
        # Such columns as `_fit` are about the extraction, and are on no page.
        kept = [at for at, name in enumerate(header) if not name.startswith("_")]
        self.columns = [header[at] for at in kept]
        if _SOURCE not in header or not kept or not rows:
            raise RoadrunnerError(
                f"{path} holds no labels; it needs a header with {_SOURCE} and a column for each attribute,"
                " and a row for each page"
            )
        for name in self.columns:
            if fault := name_fault(name) or ("it stands twice" if self.columns.count(name) > 1 else None):
                raise RoadrunnerError(f"{path}: {name!r} cannot name a column: {fault}")
        self.rows: dict[str, list[list[str]]] = {}
        for number, row in enumerate(rows, 2):
            if any(row[len(header) :]):
                raise RoadrunnerError(f"{path}: row {number} has more cells than the header; quote cells with commas")
            row += [""] * len(header)
            self.rows.setdefault(row[header.index(_SOURCE)], []).append([row[at].strip() for at in kept])

    def _has_pages_in(self, folder: Path) -> bool:
        return any(name and exists(folder / name) for name in self.rows)  # noqa: PTH110 (pathlib fails on long names)

    def pages(self, how: Parsing, voice: Voice) -> Iterator[LabelledRows]:
        # `extract -o elsewhere/labels.csv` names its pages from where it ran.
        folder = self.path.parent if self._has_pages_in(self.path.parent) or not self._has_pages_in(Path()) else Path()
        for name, rows in self.rows.items():
            try:
                if not name:
                    raise PageError(f"its {_SOURCE} is empty")
                opened = open_page(one_page(folder / name, how), how)
                voice.guessed(opened.guessed_encoding, name)
                yield LabelledRows(name, cleaned(opened), rows)
            except RoadrunnerError as error:
                voice.left_out(name or "a row", str(error))


def _rows(path: Path) -> list[list[str]]:
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            # Spreadsheets part cells with semicolons in many countries.
            delimiter = max(",\t;", key=file.readline().count)
            file.seek(0)
            return [row for row in csv.reader(file, delimiter=delimiter) if any(row)]
    except OSError as error:
        raise RoadrunnerError(f"cannot read the labels {path}: {error.strerror}; name a CSV file") from None
    except (UnicodeError, csv.Error):
        raise RoadrunnerError(f"{path} is not CSV in UTF-8; save the labels in that form") from None
    finally:
        csv.field_size_limit(limit)
