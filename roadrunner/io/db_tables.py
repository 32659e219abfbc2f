"""The tables that a SQLite database has already, and the notes that roadrunner keeps about its own."""

import datetime
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from roadrunner.errors import RoadrunnerError
from roadrunner.io.files import reporting
from roadrunner.io.fingerprints import is_same_site
from roadrunner.io.layouts import Layout, as_text, encodable

_TYPES = {"integer": "INTEGER", "decimal": "NUMERIC"}
# SQLite keeps this comment in the table's definition. It tells our tables, which a later run replaces, from the user's.
_OUR_MARK = "/* written by roadrunner */"
# What a later run must know of a table is a comment in an empty index with this prefix. Unlike the table's
# definition it can be replaced, and unlike a table of notes it goes when the user drops the table.
_NOTE = "_roadrunner_"
# How long to wait for another run's merge, or for a reader.
_WAIT_SECONDS = 60

Site = Sequence[Sequence[str]]  # the fingerprint of a wrapper


def opened(path: Path) -> closing[sqlite3.Connection]:
    """Closing without a commit rolls back."""
    return closing(sqlite3.connect(path.absolute(), timeout=_WAIT_SECONDS, isolation_level=None))


def has_tables(path: Path) -> bool:
    with reporting(path):
        return path.is_file() and path.stat().st_size > 0


@contextmanager
def reporting_sql(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OverflowError) as error:
        remedy = "Close the program that holds it" if "locked" in str(error) else "Check the file and its disk"
        if isinstance(error, sqlite3.IntegrityError) or str(error).startswith("no such"):
            remedy = "Check the constraints, indexes and triggers that you added"
        raise RoadrunnerError(
            f"Cannot write the database {path}: {error}. {remedy}, or choose another path."
        ) from error


def refusal(table: str, path: Path, fault: str) -> RoadrunnerError:
    return RoadrunnerError(f"The table {table!r} in {path} {fault}, or write another table with --db-table NAME.")


def quoted(*names: str) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


def sql_types(layout: Layout) -> dict[str, str]:
    return {name: _TYPES.get(kind, "TEXT") for name, kind in zip(layout.columns, layout.types, strict=True)}


def sql_value(cell: object) -> object:
    if isinstance(cell, str):
        return encodable(cell)
    return as_text(cell) if isinstance(cell, datetime.date | Decimal) else cell


def create(connection: sqlite3.Connection, layout: Layout) -> None:
    columns = [f"{quoted(name)} {kind}{' PRIMARY KEY' * (name == '_id')}" for name, kind in sql_types(layout).items()]
    connection.execute(f"CREATE TABLE main.{quoted(layout.name)} ({_OUR_MARK} {', '.join(columns)})")


def not_among(sites: Sequence[Site], others: Sequence[Site]) -> list[Site]:
    return [site for site in sites if not any(is_same_site(site, other) for other in others)]


class Note(NamedTuple):
    columns: Sequence[str]  # that runs have written; any others are the user's
    parent: str | None
    sites: Sequence[Site]  # those whose rows the table holds
    key: Sequence[str] = ()

    def write(self, connection: sqlite3.Connection, table: str) -> None:
        index, text = quoted(_NOTE + table), json.dumps(self._asdict()).replace("/", "\\/")
        connection.execute(f"DROP INDEX IF EXISTS main.{index}")
        connection.execute(
            f"CREATE INDEX main.{index} ON {quoted(table)} (/*{text}*/ {quoted(self.columns[0])}) WHERE 0"
        )


class StoredTable:
    def __init__(self, connection: sqlite3.Connection, name: str, definition: str, layout: Layout) -> None:
        """`layout` is what the run would write there."""
        self._connection, self.name = connection, name
        self.is_ours = _OUR_MARK in definition
        described = "SELECT name, type, dflt_value, hidden FROM pragma_table_xinfo(?, 'main')"
        columns = connection.execute(described, [name]).fetchall()
        self.types: dict[str, str] = {column: kind for column, kind, _, _ in columns}
        self._defaults = {column: default or "NULL" for column, _, default, is_computed in columns if not is_computed}
        attached = "SELECT name, sql FROM main.sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND type != 'table'"
        self.additions = {each: sql for each, sql in connection.execute(attached, [name]) if sql}
        notes = [self.additions.pop(each) for each in list(self.additions) if each.startswith(_NOTE)]
        saved = _read_note(notes[0]) if notes else None
        # The first release wrote no notes. Its table is of any site, and a column that the run lacks may be the user's.
        self.note = saved or Note([each for each in self.types if each in layout.columns], layout.parent, [])
        self.is_noted = saved is not None

    def has_rows(self, condition: str = "1") -> bool:
        query = f"SELECT 1 FROM main.{quoted(self.name)} WHERE {condition} LIMIT 1"
        return self._connection.execute(query).fetchone() is not None

    def has_values(self, column: str) -> bool:
        """Other than those that a new row would get by itself."""
        return column in self._defaults and self.has_rows(f"{quoted(column)} IS NOT ({self._defaults[column]})")

    def indexed(self) -> set[str]:
        query = "SELECT name FROM pragma_index_info(?, 'main') WHERE name IS NOT NULL"
        return {column for index in self.additions for (column,) in self._connection.execute(query, [index])}

    def columns_of_user(self) -> list[str]:
        return [name for name in self.types if name not in self.note.columns]

    def fault_of_types(self, layout: Layout) -> str | None:
        for name, kind in sql_types(layout).items():
            if self.types.get(name, kind) != kind:
                return f"has {name!r} as {self.types[name]}, not {kind}. Use --typed as in the run that wrote it"
        return None

    def widen(self, layout: Layout) -> None:
        for name, kind in sql_types(layout).items():
            if name not in self.types:
                self._connection.execute(f"ALTER TABLE main.{quoted(self.name)} ADD COLUMN {quoted(name)} {kind}")


def stored_table(connection: sqlite3.Connection, layout: Layout) -> StoredTable | None:
    """Or a view or index that has the name."""
    query = "SELECT name, coalesce(sql, '') FROM main.sqlite_master WHERE name = ? COLLATE NOCASE AND type != 'trigger'"
    found = connection.execute(query, [layout.name]).fetchone()
    return StoredTable(connection, found[0], found[1], layout) if found else None


def _read_note(definition: str) -> Note | None:
    try:
        data = json.loads(definition.rpartition("(/*")[2].partition("*/")[0])
        return Note(data["columns"], data["parent"], data["sites"], data.get("key", ()))
    except (ValueError, KeyError, TypeError):
        return None
