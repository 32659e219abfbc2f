"""Tables in a SQLite database, which may also hold the tables of other sites and the user's own work.

Rows go to a scratch database first. That becomes the file if there is none, or is merged into it in one short
transaction. What a merge would destroy, other than the rows that it is meant to replace, makes it refuse.
"""

import datetime
import json
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO, NamedTuple

from roadrunner.errors import RoadrunnerError
from roadrunner.io.files import check_writable, new_file, refuse_terminal, reporting, scratch_folder
from roadrunner.io.fingerprints import is_same_site
from roadrunner.io.layouts import Layout, Sink, encodable

_TYPES = {"text": "TEXT", "integer": "INTEGER", "decimal": "NUMERIC", "float": "REAL", "date": "TEXT"}
# SQLite keeps this comment in the table's definition. It tells our tables, which a later run replaces, from the user's.
_OUR_MARK = "/* written by roadrunner */"
# What a later run must know of a table is a comment in an empty index with this prefix. Unlike the table's
# definition it can be replaced, and unlike a table of notes it goes when the user drops the table.
_NOTE = "_roadrunner_"
# How long to wait for another run's merge, or for a reader.
_WAIT_SECONDS = 60
_ELSEWHERE = "or write another table with --db-table NAME"

Site = Sequence[Sequence[str]]


@contextmanager
def database(path: Path, layouts: Sequence[Layout], site: Site, *, append: bool) -> Iterator[Sequence[Sink]]:
    """`site` is the fingerprint of the wrapper."""

    def copy(stream: BinaryIO) -> None:
        refuse_terminal(stream, path)
        with staged.open("rb") as source:
            shutil.copyfileobj(source, stream)

    def has_tables() -> bool:
        with reporting(path):
            return path.is_file() and path.stat().st_size > 0

    with scratch_folder() as scratch, _reporting_sql(path):
        if has_tables():
            with _opened(path) as connection:  # so that a refusal comes before the work
                _Merge(connection, path, layouts, site, append).check()
        else:
            check_writable(path)
        staged = scratch / "new.sqlite"
        with _opened(staged) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("BEGIN")
            for layout in layouts:
                _create(connection, layout)
                _write_note(connection, layout.name, _Note(layout.columns, layout.parent, [site]))
            yield [_Rows(connection, layout) for layout in layouts]
            connection.execute("COMMIT")
        if has_tables() or not new_file(path, copy):
            with _opened(path) as connection:
                connection.execute("ATTACH ? AS staged", [str(staged)])
                connection.execute("BEGIN IMMEDIATE")
                _Merge(connection, path, layouts, site, append).apply()
                connection.execute("COMMIT")


def _opened(path: Path) -> closing[sqlite3.Connection]:
    """Closing without a commit rolls back."""
    return closing(sqlite3.connect(path.absolute(), timeout=_WAIT_SECONDS, isolation_level=None))


@contextmanager
def _reporting_sql(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OverflowError) as error:
        remedy = "Close the program that holds it" if "locked" in str(error) else "Check the file and its disk"
        if isinstance(error, sqlite3.IntegrityError) or str(error).startswith("no such"):
            remedy = "Check the constraints, indexes and triggers that you added"
        raise RoadrunnerError(
            f"Cannot write the database {path}: {error}. {remedy}, or choose another path."
        ) from error


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _types(layout: Layout) -> dict[str, str]:
    return {name: _TYPES[kind] for name, kind in zip(layout.columns, layout.types, strict=True)}


def _create(connection: sqlite3.Connection, layout: Layout) -> None:
    columns = [f"{_quoted(name)} {kind}{' PRIMARY KEY' * (name == '_id')}" for name, kind in _types(layout).items()]
    connection.execute(f"CREATE TABLE main.{_quoted(layout.name)} ({_OUR_MARK} {', '.join(columns)})")


class _Rows:
    def __init__(self, connection: sqlite3.Connection, layout: Layout) -> None:
        self._connection = connection
        self._insert = f"INSERT INTO {_quoted(layout.name)} VALUES ({', '.join('?' * len(layout.columns))})"

    def write(self, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(self._insert, ([_sql_value(cell) for cell in row] for row in rows))


def _sql_value(cell: object) -> object:
    if isinstance(cell, str):
        return encodable(cell)
    return str(cell) if isinstance(cell, Decimal | datetime.date) else cell


class _Note(NamedTuple):
    columns: Sequence[str]  # ours; any others are the user's
    parent: str | None
    sites: Sequence[Site]  # those whose rows the table holds


def _write_note(connection: sqlite3.Connection, table: str, note: _Note) -> None:
    index, text = _quoted(_NOTE + table), json.dumps(note._asdict()).replace("/", "\\/")
    connection.execute(f"DROP INDEX IF EXISTS main.{index}")
    connection.execute(f"CREATE INDEX main.{index} ON {_quoted(table)} (/*{text}*/ {_quoted(note.columns[0])}) WHERE 0")


class _Table:
    """A table that the database has already."""

    def __init__(self, connection: sqlite3.Connection, name: str, definition: str) -> None:
        self._connection, self.name = connection, name
        self.is_ours = _OUR_MARK in definition
        described = "SELECT name, type, dflt_value, hidden FROM pragma_table_xinfo(?, 'main')"
        columns = connection.execute(described, [name]).fetchall()
        self.types: dict[str, str] = {column: kind for column, kind, _, _ in columns}
        self._defaults = {column: default or "NULL" for column, _, default, is_computed in columns if not is_computed}
        attached = "SELECT name, sql FROM main.sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND type != 'table'"
        self.additions = {each: sql for each, sql in connection.execute(attached, [name]) if sql}
        notes = [self.additions.pop(each) for each in list(self.additions) if each.startswith(_NOTE)]
        self.note = _read_note(notes[0]) if notes else None

    def has_rows(self, condition: str = "1") -> bool:
        query = f"SELECT 1 FROM main.{_quoted(self.name)} WHERE {condition} LIMIT 1"
        return self._connection.execute(query).fetchone() is not None

    def has_values(self, column: str) -> bool:
        """Other than those that a new row would get by itself."""
        return column in self._defaults and self.has_rows(f"{_quoted(column)} IS NOT ({self._defaults[column]})")

    def indexed(self) -> set[str]:
        query = "SELECT name FROM pragma_index_info(?, 'main') WHERE name IS NOT NULL"
        return {column for index in self.additions for (column,) in self._connection.execute(query, [index])}

    def columns_of_user(self, layout: Layout) -> list[str]:
        """A table of the first release has no note, so there any column that this run lacks may be the user's."""
        return [name for name in self.types if name not in (self.note.columns if self.note else layout.columns)]


def _read_note(definition: str) -> _Note | None:
    try:
        data = json.loads(definition.rpartition("(/*")[2].partition("*/")[0])
        return _Note(data["columns"], data["parent"], data["sites"])
    except (ValueError, KeyError, TypeError):
        return None


class _Merge:
    """Puts the tables of a run into a database that exists."""

    def __init__(
        self, connection: sqlite3.Connection, path: Path, layouts: Sequence[Layout], site: Site, append: bool
    ) -> None:
        self._connection, self._path, self._layouts, self._site, self._append = connection, path, layouts, site, append
        self._definitions = {
            name.lower(): (name, sql or "")
            for name, sql in connection.execute("SELECT name, sql FROM main.sqlite_master WHERE type != 'trigger'")
        }

    def _table(self, name: str) -> _Table | None:
        found = self._definitions.get(name.lower())
        return _Table(self._connection, *found) if found else None

    def check(self) -> None:
        for layout in self._layouts:
            table = self._table(layout.name)
            if table and (
                fault := (self._fault_of_adding if self._append else self._fault_of_replacing)(table, layout)
            ):
                raise RoadrunnerError(f"The table {table.name!r} in {self._path} {fault}, {_ELSEWHERE}.")

    def _fault_of_replacing(self, table: _Table, layout: Layout) -> str | None:
        if not table.is_ours:
            return "is one that roadrunner did not write. Drop or rename it"
        sites = table.note.sites if table.note else []
        if not all(is_same_site(site, self._site) for site in sites) and table.has_rows():
            return "holds the rows of another site or template. Delete them, add to them with --append"
        added = table.columns_of_user(layout)
        if filled := [name for name in added if table.has_values(name)]:
            return f"would lose the values of your column {filled[0]!r}. Move them to a table of yours, use --append"
        if not self._has_same_columns(table, layout):
            if added and table.note:
                return f"needs other columns now, and would lose your column {added[0]!r}. Drop that column"
            if lost := table.indexed().difference(layout.columns):
                return f"has your index on {min(lost)!r}, a column that this run does not write. Drop that index"
        if child := next(self._children_left(table), None):
            return f"has rows that those of {child!r} point to. Write both with --all-tables, drop {child!r}"
        return None

    def _fault_of_adding(self, table: _Table, layout: Layout) -> str | None:
        if table.is_ours and (
            ("_id" in table.types) != ("_id" in layout.columns) or (table.note and table.note.parent != layout.parent)
        ):
            return "is linked to other tables than this run's. Use --all-tables as in the run that wrote it"
        is_same = table.note is not None and any(is_same_site(site, self._site) for site in table.note.sites)
        for name, kind in _types(layout).items():
            if name not in table.types and not is_same:
                return f"has no column {name!r}. Add it, leave it out with --fields"
            if table.is_ours and table.types.get(name, kind) != kind:
                return f"has {name!r} as {table.types[name]}, not {kind}. Use --typed as in the run that wrote it"
        return None

    @staticmethod
    def _has_same_columns(table: _Table, layout: Layout) -> bool:
        added = table.columns_of_user(layout)
        return [each for each in table.types.items() if each[0] not in added] == list(_types(layout).items())

    def _children_left(self, parent: _Table) -> Iterator[str]:
        """The tables of an earlier run whose `_parent_id` would lead to the wrong rows."""
        written = {layout.name.lower() for layout in self._layouts}
        for key, (name, definition) in self._definitions.items() if "_id" in parent.types else ():
            if key not in written and _OUR_MARK in definition:
                table = _Table(self._connection, name, definition)
                # Without notes, any table with parents may have them in this one.
                is_child = (table.note.parent or "").lower() == parent.name.lower() if table.note else not parent.note
                if is_child and "_parent_id" in table.types and table.has_rows():
                    yield name

    def apply(self) -> None:
        self.check()  # again, since the database may have changed during the run
        last_ids = {layout.name: self._make_room(layout) for layout in self._layouts}
        for layout in self._layouts:
            shifts = {"_id": last_ids[layout.name], "_parent_id": last_ids.get(layout.parent or "", 0)}
            values = [_quoted(name) + (f" + {shifts[name]}" if shifts.get(name) else "") for name in layout.columns]
            self._connection.execute(
                f"INSERT INTO main.{_quoted(layout.name)} ({', '.join(map(_quoted, layout.columns))})"
                f" SELECT {', '.join(values)} FROM staged.{_quoted(layout.name)}"
            )

    def _make_room(self, layout: Layout) -> int:
        """Makes the table ready for the run's rows, and gives the last `_id` that stays in it."""
        run, table, target = self._connection.execute, self._table(layout.name), f"main.{_quoted(layout.name)}"
        note = _Note(layout.columns, layout.parent, [self._site])
        if table is None:
            _create(self._connection, layout)
        elif self._append:
            for name, kind in _types(layout).items():
                if name not in table.types:
                    run(f"ALTER TABLE {target} ADD COLUMN {_quoted(name)} {kind}")
            if table.note:
                others = [site for site in table.note.sites if not is_same_site(site, self._site)]
                columns = list(dict.fromkeys([*table.note.columns, *layout.columns]))
                note = _Note(columns, layout.parent, [*others, self._site])
        elif self._has_same_columns(table, layout):
            run(f"DELETE FROM {target}")
        else:
            run(f"DROP TABLE {target}")
            _create(self._connection, layout)
            for definition in table.additions.values():
                run(definition)
        if table is None or table.is_ours:
            _write_note(self._connection, layout.name, note)
        return int(run(f"SELECT max(_id) FROM {target}").fetchone()[0] or 0) if "_id" in layout.columns else 0
