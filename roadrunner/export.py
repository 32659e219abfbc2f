"""Writes an extraction to a file, a folder, a database or standard output."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from roadrunner.errors import RoadrunnerError
from roadrunner.extract.run import Result
from roadrunner.extraction import PAIRS, RECORDS, ROWS, Extraction, Part, Request
from roadrunner.io.files import check_writable
from roadrunner.io.layouts import Layout
from roadrunner.io.outputs import (
    BINARY_FORMATS,
    CONTAINER_FORMATS,
    FORMATS,
    choose_format,
    output_paths,
    record_writer,
    table_writer,
)
from roadrunner.io.pages import Input

STANDARD_OUTPUT = Path("-")


@dataclass
class Target:
    """Where the rows go."""

    output: Path | None = None
    format: str | None = None
    all_tables: bool = False
    pairs: bool = False
    db_table: str | None = None
    append: bool = False
    key: Sequence[str] | None = None
    changes: Path | None = None
    ignore: Sequence[str] | None = None
    bom: bool = False
    allow_formulas: bool = False

    def __post_init__(self) -> None:
        self.key, self.ignore = ([each] if isinstance(each, str) else each for each in (self.key, self.ignore))
        self.changes = None if self.changes is None else Path(self.changes)
        is_folder = self.all_tables and self.output is not None and self.output.is_dir()
        self.format = choose_format(None if is_folder else self.output, self.format)
        self.is_folder = self.all_tables and self.format not in CONTAINER_FORMATS

    def check(self, request: Request) -> None:
        """Refuses options that do not go together."""
        for is_wrong, message in (*self._rules_of_files(request), *self._rules_of_databases()):
            if is_wrong:
                raise RoadrunnerError(message)
        try:
            choose_format(self.changes, None)
        except RoadrunnerError:
            raise RoadrunnerError(f"--changes takes a file that ends in one of .{', .'.join(FORMATS)}, or -") from None

    def _rules_of_files(self, request: Request) -> list[tuple[object, str]]:
        output, format = self.output, self.format
        return [
            (
                self.all_tables and (output is None or request.table),
                "--all-tables needs -o with a folder, workbook or database, and no --table",
            ),
            (
                self.pairs and (self.all_tables or request.table or request.fields or request.text != "plain"),
                "--pairs makes its own table; leave out --table, --fields, --text and --all-tables",
            ),
            (
                output is None and format in BINARY_FORMATS,
                f"{format} cannot go to standard output; name a file with -o",
            ),
            (
                self.is_folder and output and not output.is_dir() and output.suffix.lower() == f".{format}",
                f"one {format} file holds one table; name a folder and add --format {format}",
            ),
        ]

    def _rules_of_databases(self) -> list[tuple[object, str]]:
        name, has_key = self.db_table, self.key is not None
        return [
            (
                (self.append or name is not None or has_key) and self.format != "sqlite",
                "--append, --db-table and --key are for a database; name a .sqlite file with -o",
            ),
            (
                name is not None and not (name.strip() and name.isprintable()),
                "--db-table takes a name of printable text",
            ),
            (has_key and not self.key, "--key takes the column that tells rows apart, such as url"),
            (has_key and self.all_tables, "--key keeps one table; leave out --all-tables"),
            (
                (self.changes or self.ignore) and not has_key,
                "--changes and --ignore compare rows by a key; add --key, and a .sqlite file with -o",
            ),
            (
                self.changes and self.output and self.changes.resolve() == self.output.resolve(),
                "--changes would overwrite the database; name another file",
            ),
        ]

    def check_writable(self) -> None:
        if self.output:
            check_writable(self.output, folder=self.is_folder)
        if self.changes_file:
            check_writable(self.changes_file)

    @property
    def changes_file(self) -> Path | None:
        return None if self.changes == STANDARD_OUTPUT else self.changes

    def form(self, request: Request, may_nest: bool) -> str:
        if self.all_tables and not may_nest:
            raise RoadrunnerError("--all-tables is for a single wrapper; leave it out, or name one wrapper file")
        is_nested = self.all_tables or (may_nest and self.format in ("json", "jsonl") and not request.table)
        return PAIRS if self.pairs else RECORDS if is_nested else ROWS


def export(
    extraction: Extraction, form: str, find: Callable[[Sequence[Path]], Iterable[Input]], target: Target
) -> dict[str, Any]:
    """`find` gives the pages, given the files about to be written. Returns the counts of the run."""
    layouts, split = _tables(extraction, target)
    path, format = target.output, target.format or "csv"
    paths = output_paths(path, format, layouts, folder=target.all_tables) if path else []
    sources = find([*paths, *filter(None, [target.changes_file])])
    with ExitStack() as stack:
        results = stack.enter_context(closing(extraction.results(sources)))
        if target.key:
            changes = _keep_by_key(extraction, results, layouts[0], target)
            return extraction.counts() | changes
        if form == RECORDS and not target.all_tables:
            records = stack.enter_context(record_writer(path, format))
            for result, _ in results:
                records.write(result.record())
        else:
            sites = _sites(extraction.parts) if format == "sqlite" else []
            options = {"folder": target.all_tables, "sites": sites, "append": target.append}
            tables = stack.enter_context(_writer(path, format, layouts, target, **options))
            for result, _ in results:
                for name, rows in () if result.error else split(result.name, result.data).items():
                    tables.write(name, rows)
        if path:
            _judge(extraction, path)  # before the file takes the place of an earlier one
    if not path:
        _judge(extraction, path)  # after the end of what was written, so that it is whole JSON or has its header
    return extraction.counts()


def _tables(extraction: Extraction, target: Target) -> tuple[list[Layout], Callable[[Any, Any], dict[str, Any]]]:
    """The tables to write, and what gives a page's rows for each from its name and data."""
    if schema := target.all_tables and extraction.parts[0].schema:
        from roadrunner.extract.linked_tables import LinkedTables

        linked = LinkedTables(schema, f"{target.db_table}_" if target.db_table else "")
        return [Layout(*each) for each in linked.layouts(extraction.request.typed)], linked.split
    layout = extraction.layout._replace(name=target.db_table or extraction.layout.name)
    return [layout], lambda source, rows: {layout.name: [(source, *row) for row in rows]}


def _writer(path: Path | None, format: str, layouts: Sequence[Layout], target: Target, **options: Any) -> Any:
    return table_writer(path, format, layouts, bom=target.bom, guard_formulas=not target.allow_formulas, **options)


def _judge(extraction: Extraction, path: Path | None) -> None:
    """Raises if the run as a whole has failed."""
    extraction.finish()
    if extraction.skipped == extraction.pages:
        kept = f", so {path} was not written" if path else ""
        check = ", or see `roadrunner check`" * any(part.grammar for part in extraction.parts)
        raise RoadrunnerError(f"no page fits{kept}; fetch the pages again{check}")
    extraction.check_rows()


def _sites(parts: Iterable[Part]) -> list[list[list[str]]]:
    from roadrunner.io.fingerprints import fingerprint

    return [fingerprint(part.grammar) if part.grammar else [] for part in parts]


def _keep_by_key(
    extraction: Extraction, results: Iterable[tuple[Result, bool]], layout: Layout, target: Target
) -> dict[str, int]:
    from roadrunner.io.keyed import Keeping, keyed_table

    def write_changes(changes: Layout, rows: Iterable[Sequence[object]]) -> None:
        with _writer(target.changes_file, choose_format(target.changes_file, None), [changes], target) as tables:
            tables.write(changes.name, rows)

    assert target.output and target.key
    keeping = Keeping(layout, list(dict.fromkeys(target.key)), target.ignore or (), target.append)
    with keyed_table(target.output, keeping, _sites(extraction.parts), extraction.warn, extraction.voice.note) as table:
        for result, has_problem in results:
            table.add([(result.name, *row) for row in result.data or ()], has_problem)
        _judge(extraction, target.output)
        table.check(_sites(part for part in extraction.parts if part.run.pages > part.run.skipped))
        lost = [name for part in extraction.parts for name in part.run.lost_columns()]
        return table.merge(extraction.is_complete, lost, write_changes if target.changes else None)
