"""A table with one row for each key, which each run brings up to date, and the differences that a run makes.

Rows go to a scratch database first, and are merged in one transaction. No row is ever deleted.
"""

import datetime
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from roadrunner.errors import RoadrunnerError
from roadrunner.io import db_tables
from roadrunner.io.db_tables import Note, Site, StoredTable, has_tables, not_among, opened, quoted, stored_table
from roadrunner.io.files import new_file, scratch_folder
from roadrunner.io.layouts import Layout

_TIMES = ("_first_seen", "_last_seen", "_gone")
# Rows with a missing or repeated key that are named. The rest are counted.
_EXAMPLES = 5
_PARSERS: dict[str, Callable[[str], object]] = {
    "decimal": Decimal,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
}

Say = Callable[[str], None]
WriteChanges = Callable[[Layout, Iterable[Sequence[object]]], None]


class Keeping(NamedTuple):
    layout: Layout
    key: Sequence[str]
    ignore: Sequence[str]
    append: bool  # the pages are only some of the table's, so nothing is gone

    @property
    def compared(self) -> list[str]:
        """Not `_source`, since a row that moves to the next page has not changed."""
        return [name for name in self.layout.columns if name not in ("_source", *self.key, *self.ignore)]


@contextmanager
def keyed_table(path: Path, keeping: Keeping, sites: Sequence[Site], warn: Say, note: Say) -> Iterator["KeyedTable"]:
    for option, names in ("--key", keeping.key), ("--ignore", keeping.ignore):
        if unknown := [name for name in names if name not in keeping.layout.columns]:
            columns = ", ".join(keeping.layout.columns)
            raise RoadrunnerError(f"{option} names {unknown[0]!r}, which is no column; choose from {columns}")
    if path.exists() and not path.is_file():
        raise RoadrunnerError(f"{path} is no file, so it cannot keep rows between runs; name a .sqlite file")
    with scratch_folder() as scratch, db_tables.reporting_sql(path):
        _sites_kept(path, keeping, sites)  # so that a refusal comes before the work
        with opened(scratch / "new.sqlite") as staged:
            yield KeyedTable(path, keeping, staged, warn, note)


def _sites_kept(path: Path, keeping: Keeping, sites: Sequence[Site]) -> Sequence[Site]:
    """The sites whose rows the table holds."""
    if not has_tables(path):
        return []
    with opened(path) as connection:
        table = _checked_table(connection, path, keeping, sites)
        return table.note.sites if table and table.has_rows() else []


def _checked_table(
    connection: sqlite3.Connection, path: Path, keeping: Keeping, sites: Sequence[Site]
) -> StoredTable | None:
    table = stored_table(connection, keeping.layout)
    if table and (fault := _fault(table, keeping, sites)):
        raise db_tables.refusal(table.name, path, fault)
    return table


def _fault(table: StoredTable, keeping: Keeping, sites: Sequence[Site]) -> str | None:
    if not table.is_ours:
        return "is one that roadrunner did not write. Drop or rename it"
    if "_id" in table.types:
        return "is linked to other tables, as --all-tables wrote it. Drop it"
    known = table.note.sites
    if known and not keeping.append and len(not_among(known, sites)) == len(known) and table.has_rows():
        return "holds the rows of another site or template. After a redesign, or to share it, run once with --append"
    if yours := [name for name in table.columns_of_user() if name in keeping.layout.columns and table.has_values(name)]:
        return f"would lose the values of your column {yours[0]!r}. Rename that column"
    is_keyed = list(table.note.key) == list(keeping.key)
    return table.fault_of_types(keeping.layout) or (None if is_keyed else _fault_of_key(table, keeping.key))


def _fault_of_key(table: StoredTable, key: Sequence[str]) -> str | None:
    """Why the rows that the table has cannot be told apart by this key."""
    names = ",".join(key)
    if not table.has_rows():
        return None
    if not all(name in table.types for name in key):
        return f"has no column {names!r} to tell its rows by. Choose another --key"
    if table.has_rows(" OR ".join(f"{quoted(name)} IS NULL" for name in key)):
        return f"has rows without {names}. Fill or delete those, choose another --key"
    if table.has_rows(f"1 GROUP BY {quoted(*key)} HAVING count(*) > 1"):
        return (
            f"has several rows with one {names}, as --append leaves them. Delete the extra ones, choose another --key"
        )
    return None


class KeyedTable:
    """Call `add` for each page, then `check`, then `merge`."""

    def __init__(self, path: Path, keeping: Keeping, staged: sqlite3.Connection, warn: Say, note: Say) -> None:
        self._path, self._keeping, self._staged, self._warn, self._note = path, keeping, staged, warn, note
        self._sites: Sequence[Site] = []
        self._faults: Counter[str] = Counter()
        columns, types = keeping.layout.columns, keeping.layout.types
        self._key_places = [columns.index(name) for name in keeping.key]
        self._same_places = [columns.index(name) for name in (*keeping.key, *keeping.compared)]
        same = " AND ".join(f"{quoted(columns[place])} IS ?" for place in self._same_places)
        self._find_same = f"SELECT 1 FROM new WHERE {same}"
        self._insert = f"INSERT OR IGNORE INTO new VALUES ({', '.join('?' * (len(columns) + 1))})"
        staged.execute("PRAGMA synchronous = OFF")
        staged.execute("BEGIN")
        db_tables.create(staged, Layout("new", (*columns, "_doubtful"), (*types, "integer")))
        staged.execute(f"CREATE UNIQUE INDEX by_key ON new ({quoted(*keeping.key)})")

    def add(self, rows: Iterable[Sequence[object]], is_doubtful: bool) -> None:
        """The rows of one page. If it is doubtful, its empty cells may be the page's fault."""
        names = ",".join(self._keeping.key)
        for row in rows:
            cells = list(map(db_tables.sql_value, row))
            key = [cells[place] for place in self._key_places]
            if None in key:
                self._report("missing", f"{row[0]}: a row has no {names}, and is left out")
            elif not self._staged.execute(self._insert, [*cells, is_doubtful]).rowcount:
                if self._staged.execute(self._find_same, [cells[place] for place in self._same_places]).fetchone():
                    self._faults["same"] += 1
                else:
                    text = f"{names} {', '.join(map(repr, key))} is repeated with other values; the first row counts"
                    self._report("repeated", f"{row[0]}: {text}")

    def _report(self, kind: str, text: str) -> None:
        self._faults[kind] += 1
        if self._faults[kind] <= _EXAMPLES:
            self._warn(text)

    def check(self, sites: Sequence[Site]) -> None:
        """Says what only all the rows show. `sites` are those that the pages came from."""
        self._staged.execute("COMMIT")
        self._sites, names = sites, ",".join(self._keeping.key)
        if self._faults["missing"] and not self._staged.execute("SELECT 1 FROM new").fetchone():
            raise RoadrunnerError(f"no row has {names}, so {self._path} was not written; choose another --key")
        for kind in "missing", "repeated":
            if self._faults[kind] > _EXAMPLES:
                self._warn(f"{self._faults[kind]:,} rows in all have a {kind} {names}; is another --key better?")
        if count := self._faults["same"]:
            self._note(f"{names} is repeated in {count:,} of the rows, with the same values; each is kept once")
        if not_among(_sites_kept(self._path, self._keeping, sites), sites) and not self._keeping.append:
            self._warn("the table has rows of a site that gave no page; if that is meant, run once with --append")

    def merge(self, is_complete: bool, lost: Sequence[str], write_changes: WriteChanges | None) -> dict[str, int]:
        """Counts the rows that are new, changed and gone. Empty cells of the `lost` columns overwrite nothing."""
        is_new = not self._path.exists() and new_file(self._path, lambda _: None)
        try:
            with opened(self._path) as connection:
                connection.execute("ATTACH ? AS staged", [self._staged.execute("PRAGMA database_list").fetchone()[2]])
                # Exclusive, so that no reader can make the commit fail once the changes are written.
                connection.execute("BEGIN EXCLUSIVE")
                update = _Update(connection, self._keeping, is_complete and not self._keeping.append)
                update.prepare(_checked_table(connection, self._path, self._keeping, self._sites), self._sites)
                counts = update.apply(lost)
                if write_changes:
                    write_changes(*update.changes())
                connection.execute("COMMIT")
        finally:
            if is_new and not has_tables(self._path):
                self._path.unlink(missing_ok=True)
        return counts


class _Update:
    """Brings the table `old` up to date with the staged table `new`, and notes the differences in `changes`."""

    def __init__(self, connection: sqlite3.Connection, keeping: Keeping, marks_gone: bool) -> None:
        self._connection, self._keeping, self._marks_gone = connection, keeping, marks_gone
        self._old, self._compared = f"main.{quoted(keeping.layout.name)}", keeping.compared
        self._same_key = " AND ".join(f"old.{quoted(name)} = new.{quoted(name)}" for name in keeping.key)

    def prepare(self, table: StoredTable | None, sites: Sequence[Site]) -> None:
        """Gives the table this run's columns, the times and the key."""
        layout, key, append = self._keeping.layout, self._keeping.key, self._keeping.append
        whole = Layout(layout.name, (*layout.columns, *_TIMES), (*layout.types, *["text"] * len(_TIMES)))
        note = Note(layout.columns, None, sites, key)
        if table is None:
            db_tables.create(self._connection, whole)
        else:
            others = not_among(table.note.sites, sites) if table.has_rows() and not append else []
            note = Note(list(dict.fromkeys([*table.note.columns, *layout.columns])), None, [*others, *sites], key)
            # A column that you have just added is no change in every row.
            self._compared = [name for name in self._compared if name in table.types]
            table.widen(whole)
        note.write(self._connection, layout.name)
        index = f"_key_of_{layout.name}"
        if table is None or list(table.note.key) != list(key) or index not in table.additions:
            self._connection.execute(f"DROP INDEX IF EXISTS main.{quoted(index)}")
            self._connection.execute(
                f"CREATE UNIQUE INDEX main.{quoted(index)} ON {quoted(layout.name)} ({quoted(*key)})"
            )

    def apply(self, lost: Sequence[str]) -> dict[str, int]:
        run, columns = self._connection.execute, self._keeping.layout.columns
        for name in columns:
            run(
                f"UPDATE staged.new AS new SET {quoted(name)} = (SELECT old.{quoted(name)} FROM {self._old} AS old"
                f" WHERE {self._same_key}) WHERE new.{quoted(name)} IS NULL AND (_doubtful OR {int(name in lost)})"
            )
        self._note_changes()
        now = {"now": datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")}
        settings = [f"{quoted(name)} = excluded.{quoted(name)}" for name in columns]
        run(
            f"INSERT INTO {self._old} ({quoted(*columns)}, _first_seen, _last_seen)"
            f" SELECT {quoted(*columns)}, :now, :now FROM staged.new WHERE 1 ORDER BY rowid"
            f" ON CONFLICT ({quoted(*self._keeping.key)}) DO UPDATE SET {', '.join(settings)},"
            " _first_seen = coalesce(_first_seen, :now), _last_seen = :now, _gone = NULL",
            now,
        )
        run(f"UPDATE {self._old} AS old SET _gone = :now WHERE {self._is_gone}", now)
        counts = dict(run("SELECT _change, count(*) FROM staged.changes GROUP BY _change").fetchall())
        return {kind: counts.get(kind, 0) for kind in ("new", "changed", "gone")}

    @property
    def _is_gone(self) -> str:
        is_absent = f"NOT EXISTS (SELECT 1 FROM staged.new AS new WHERE {self._same_key})"
        return f"{int(self._marks_gone)} AND old._gone IS NULL AND {is_absent}"

    def _note_changes(self) -> None:
        """Each row as it is now, and after that as it was if it has changed."""
        run, columns = self._connection.execute, self._keeping.layout.columns
        new, old = (", ".join(f"{table}.{quoted(name)}" for name in columns) for table in ("new", "old"))
        is_new = f"old.{quoted(self._keeping.key[0])} IS NULL OR old._gone IS NOT NULL"
        differences = [f"old.{quoted(name)} IS NOT new.{quoted(name)}" for name in self._compared]
        run(f"CREATE TABLE staged.changes (_change, {', '.join(f'c{at}' for at in range(2 * len(columns)))})")
        run(
            f"INSERT INTO staged.changes SELECT CASE WHEN {is_new} THEN 'new' ELSE 'changed' END, {new}, {old}"
            f" FROM staged.new AS new LEFT JOIN {self._old} AS old ON {self._same_key}"
            f" WHERE {' OR '.join([is_new, *differences])} ORDER BY new.rowid"
        )
        run(f"INSERT INTO staged.changes SELECT 'gone', {old}, {old} FROM {self._old} AS old WHERE {self._is_gone}")

    def changes(self) -> tuple[Layout, Iterator[list[object]]]:
        _, columns, types, _ = self._keeping.layout
        places = {name: columns.index(name) for name in self._keeping.compared}
        layout = Layout(
            "changes",
            ("_change", *columns, "_changed", *(f"_was_{name}" for name in places)),
            ("text", *types, "text", *(types[place] for place in places.values())),
        )

        def rows() -> Iterator[list[object]]:
            for change, *cells in self._connection.execute("SELECT * FROM staged.changes"):
                values = list(map(_typed, cells, types * 2))
                now, before = values[: len(columns)], values[len(columns) :]
                compared = self._compared if change == "changed" else ()
                changed = [name for name in compared if cells[places[name]] != cells[len(columns) + places[name]]]
                were = [before[place] if name in changed else None for name, place in places.items()]
                yield [change, *now, ",".join(changed) or None, *were]

        return layout, rows()


def _typed(cell: Any, kind: str) -> object:
    """A value as it was before SQLite stored it. One that did not parse then is still text."""
    if cell is not None and kind in _PARSERS and not (kind == "decimal" and isinstance(cell, str)):
        with suppress(ValueError):
            return _PARSERS[kind](str(cell))
    return cell
