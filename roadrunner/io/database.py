"""Tables in a SQLite database, which may also hold the tables of other sites and the user's own work.

Rows go to a scratch database first. That becomes the file if there is none, or is merged into it in one short
transaction. What a merge would destroy, other than the rows that it is meant to replace, makes it refuse.
"""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from roadrunner.io import db_tables
from roadrunner.io.db_tables import Note, Site, StoredTable, has_tables, not_among, opened, quoted, stored_table
from roadrunner.io.files import check_writable, new_file, refuse_terminal, scratch_folder
from roadrunner.io.layouts import Layout, Sink


@contextmanager
def database(path: Path, layouts: Sequence[Layout], sites: Sequence[Site], *, append: bool) -> Iterator[Sequence[Sink]]:
    def copy(stream: BinaryIO) -> None:
        refuse_terminal(stream, path)
        with staged.open("rb") as source:
            shutil.copyfileobj(source, stream)

    with scratch_folder() as scratch, db_tables.reporting_sql(path):
        if has_tables(path):
            with opened(path) as connection:  # so that a refusal comes before the work
                _Merge(connection, path, layouts, sites, append).check()
        else:
            check_writable(path)
        staged = scratch / "new.sqlite"
        with opened(staged) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("BEGIN")
            for layout in layouts:
                db_tables.create(connection, layout)
                Note(layout.columns, layout.parent, sites).write(connection, layout.name)
            yield [_Rows(connection, layout) for layout in layouts]
            connection.execute("COMMIT")
        if has_tables(path) or not new_file(path, copy):
            with opened(path) as connection:
                connection.execute("ATTACH ? AS staged", [str(staged)])
                connection.execute("BEGIN IMMEDIATE")
                _Merge(connection, path, layouts, sites, append).apply()
                connection.execute("COMMIT")


class _Rows:
    def __init__(self, connection: sqlite3.Connection, layout: Layout) -> None:
        self._connection = connection
        self._insert = f"INSERT INTO {quoted(layout.name)} VALUES ({', '.join('?' * len(layout.columns))})"

    def write(self, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(self._insert, (list(map(db_tables.sql_value, row)) for row in rows))


class _Merge:
    """Puts the tables of a run into a database that exists."""

    def __init__(
        self, connection: sqlite3.Connection, path: Path, layouts: Sequence[Layout], sites: Sequence[Site], append: bool
    ) -> None:
        self._connection, self._path, self._layouts, self._sites = connection, path, layouts, sites
        self._append = append

    def check(self) -> None:
        for layout in self._layouts:
            table = stored_table(self._connection, layout)
            if table and (fault := self._fault(table, layout)):
                raise db_tables.refusal(table.name, self._path, fault)

    def _fault(self, table: StoredTable, layout: Layout) -> str | None:
        if table.note.key:
            return f"keeps the history of its rows. Add --key {','.join(table.note.key)}"
        return (self._fault_of_adding if self._append else self._fault_of_replacing)(table, layout)

    def _fault_of_replacing(self, table: StoredTable, layout: Layout) -> str | None:
        if not table.is_ours:
            return "is one that roadrunner did not write. Drop or rename it"
        if not_among(table.note.sites, self._sites) and table.has_rows():
            return "holds the rows of another site or template. Delete them, add to them with --append"
        added = table.columns_of_user()
        if filled := [name for name in added if table.has_values(name)]:
            return f"would lose the values of your column {filled[0]!r}. Move them to a table of yours, use --append"
        if not _has_same_columns(table, layout):
            if added:
                return f"needs other columns now, and would lose your column {added[0]!r}. Drop that column"
            if lost := table.indexed().difference(layout.columns):
                return f"has your index on {min(lost)!r}, a column that this run does not write. Drop that index"
        if child := next(self._children_left(table), None):
            return f"has rows that those of {child!r} point to. Write both with --all-tables, drop {child!r}"
        return None

    def _fault_of_adding(self, table: StoredTable, layout: Layout) -> str | None:
        if table.is_ours and (
            ("_id" in table.types) != ("_id" in layout.columns) or table.note.parent != layout.parent
        ):
            return "is linked to other tables than this run's. Use --all-tables as in the run that wrote it"
        missing = [name for name in layout.columns if name not in table.types]
        if missing and (not table.note.sites or not_among(self._sites, table.note.sites)):
            return f"has no column {missing[0]!r}. Add it, leave it out with --fields"
        return table.fault_of_types(layout) if table.is_ours else None

    def _children_left(self, parent: StoredTable) -> Iterator[str]:
        """The tables of an earlier run whose `_parent_id` would lead to the wrong rows."""
        written = {layout.name.lower() for layout in self._layouts}
        names = self._connection.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall()
        for (name,) in names if "_id" in parent.types else ():
            # Where neither has a note, this may be its parent.
            table = stored_table(self._connection, Layout(name, (), (), None if parent.is_noted else parent.name))
            if table and table.is_ours and name.lower() not in written and "_parent_id" in table.types:  # noqa: SIM102
                if (table.note.parent or "").lower() == parent.name.lower() and table.has_rows():
                    yield name

    def apply(self) -> None:
        self.check()  # again, since the database may have changed during the run
        last_ids = {layout.name: self._make_room(layout) for layout in self._layouts}
        for layout in self._layouts:
            shifts = {"_id": last_ids[layout.name], "_parent_id": last_ids.get(layout.parent or "", 0)}
            values = [quoted(name) + (f" + {shifts[name]}" if shifts.get(name) else "") for name in layout.columns]
            self._connection.execute(
                f"INSERT INTO main.{quoted(layout.name)} ({quoted(*layout.columns)})"
                f" SELECT {', '.join(values)} FROM staged.{quoted(layout.name)}"
            )

    def _make_room(self, layout: Layout) -> int:
        """Makes the table ready for the run's rows, and gives the last `_id` that stays in it."""
        run, table = self._connection.execute, stored_table(self._connection, layout)
        note, target = Note(layout.columns, layout.parent, self._sites), f"main.{quoted(layout.name)}"
        if table is None:
            db_tables.create(self._connection, layout)
        elif self._append:
            table.widen(layout)
            columns = list(dict.fromkeys([*table.note.columns, *layout.columns]))
            note = Note(columns, layout.parent, [*not_among(table.note.sites, self._sites), *self._sites])
        elif _has_same_columns(table, layout):
            run(f"DELETE FROM {target}")
        else:
            run(f"DROP TABLE {target}")
            db_tables.create(self._connection, layout)
            for definition in table.additions.values():
                run(definition)
        if table is None or table.is_ours:
            note.write(self._connection, layout.name)
        return int(run(f"SELECT max(_id) FROM {target}").fetchone()[0] or 0) if "_id" in layout.columns else 0


def _has_same_columns(table: StoredTable, layout: Layout) -> bool:
    ours = [(name, kind) for name, kind in table.types.items() if name in table.note.columns]
    return ours == list(db_tables.sql_types(layout).items())
