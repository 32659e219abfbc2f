"""Extracts pages and writes the output, for `run` and `extract`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import click

from roadrunner.batch import Faults, Job, Result, check_base_url
from roadrunner.cli.messages import SOME_PAGES_SKIPPED, counted, guessed, say, with_progress
from roadrunner.errors import RoadrunnerError
from roadrunner.extract.changes import gone_empty
from roadrunner.extract.extractor import Style, column_types
from roadrunner.extract.linked_tables import LinkedTables
from roadrunner.io.files import check_writable
from roadrunner.io.outputs import (
    BINARY_FORMATS,
    CONTAINER_FORMATS,
    Layout,
    choose_format,
    output_paths,
    record_writer,
    table_writer,
)
from roadrunner.io.sources import Source
from roadrunner.io.workers import scheduler_client
from roadrunner.page.parser import Parsing
from roadrunner.wrapper import PAIRS, RECORDS, ROWS, Wrapper

# A column that stays empty for this many rows, though the sample nearly always had it, is worth a warning.
ROWS_TO_MISS_A_COLUMN = 3


@dataclass
class Request:
    """The output options of the command line."""

    output: Path | None
    format: str | None
    table: str | None
    fields: list[str] | None
    all_tables: bool
    pairs: bool
    typed: bool
    absolute_urls: bool
    base_url: str | None
    list_separator: str
    bom: bool
    allow_formulas: bool
    strict: bool
    jobs: int | None
    scheduler: str | None

    def __post_init__(self) -> None:
        if self.all_tables and (self.output is None or self.table):
            raise click.UsageError("--all-tables needs -o with a folder, workbook or database, and no --table")
        if self.pairs and (self.all_tables or self.table or self.fields):
            raise click.UsageError("--pairs makes its own table; leave out --table, --fields and --all-tables")
        if self.base_url and not self.absolute_urls:
            raise click.UsageError("--base-url is for --absolute-urls; add that, or leave it out")
        try:
            check_base_url(self.base_url, self.absolute_urls)
            is_folder = self.all_tables and self.output is not None and self.output.is_dir()
            self.chosen_format = choose_format(None if is_folder else self.output, self.format)
        except RoadrunnerError as error:
            raise click.UsageError(str(error)) from None
        if self.output is None and self.chosen_format in BINARY_FORMATS:
            raise click.UsageError(f"{self.chosen_format} cannot go to standard output; name a file with -o")
        needs_folder = self.all_tables and self.chosen_format not in CONTAINER_FORMATS
        if needs_folder and self.output and not is_folder and self.output.suffix.lower() == f".{self.chosen_format}":
            raise click.UsageError(
                f"one {self.chosen_format} file holds one table; name a folder and add --format {self.chosen_format}"
            )
        if self.output:
            check_writable(self.output, folder=needs_folder)


def write_output(
    wrapper: Wrapper,
    find: Callable[[Sequence[Path]], Iterable[Source]],
    request: Request,
    how: Parsing,
    said: Iterable[str] = (),
) -> int:
    """`find` gives the pages, given the files about to be written. `said` are the encodings already announced."""
    view, path, format = wrapper._view(request.table, request.fields), request.output, request.chosen_format
    is_nested = format in ("json", "jsonl") and not (request.table or request.all_tables or request.pairs)
    form = PAIRS if request.pairs else RECORDS if is_nested or request.all_tables else ROWS
    linked = LinkedTables(view._schema, request.typed)
    layouts = [Layout(*each) for each in linked.layouts()] if request.all_tables else [_layout(view, request)]
    sources = find(output_paths(path, format, layouts, folder=request.all_tables) if path else [])
    style = Style(request.list_separator, request.typed, request.absolute_urls, request.base_url)
    tally = _Tally(request, set(said), list(range(len(view.columns()))) if form == ROWS else [])
    with ExitStack() as stack:
        client = stack.enter_context(scheduler_client(request.scheduler)) if request.scheduler else None
        found = stack.enter_context(closing(Job(view, form, style, how).results(sources, request.jobs, client)))
        results = tally.watch(stack.enter_context(closing(with_progress(found, "extracting"))))
        if is_nested:
            records = stack.enter_context(record_writer(path, format))
            for result in results:
                records.write(result.record())
        else:
            guard = not request.allow_formulas
            writer = table_writer(
                path, format, layouts, folder=request.all_tables, bom=request.bom, guard_formulas=guard
            )
            tables = stack.enter_context(writer)
            for result in results:
                if request.all_tables and not result.error:
                    for name, rows in linked.split(result.name, result.data).items():
                        tables.write(name, rows)
                elif not result.error:
                    tally.count_rows(result.data)
                    tables.write(layouts[0].name, [(result.name, *row) for row in result.data])
    return tally.sum_up(view if form == ROWS else None, path)


def _layout(view: Wrapper, request: Request) -> Layout:
    columns = ["label", "value"] if request.pairs else view.columns()
    typed = request.typed and not request.pairs
    types = column_types(view._schema, view._schema.table()) if typed else ["text"] * len(columns)
    return Layout("pairs" if request.pairs else view.main_table, ("_source", *columns), ("text", *types))


class _Tally:
    def __init__(self, request: Request, encodings: set[str], columns: list[int]) -> None:
        self._request, self._encodings, self._unseen = request, encodings, columns
        self._pages = self._skipped = self._rows = self._empty = 0
        self._faults = Faults()

    def watch(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self._pages += 1
            if result.guessed_encoding and result.guessed_encoding not in self._encodings:
                self._encodings.add(result.guessed_encoding)
                guessed(result.guessed_encoding, str(result.name))
            if result.error or result.problems:
                self._complain(result)
            yield result

    def _complain(self, result: Result) -> None:
        if self._request.strict:
            raise RoadrunnerError(f"{result.name}: {result.error or result.problems[0]} (stopped by --strict)")
        if result.error:
            self._skipped += 1
            say(f"skipped {result.name}: {result.error}")
        for line in self._faults.to_report(str(result.name), result):
            say(f"warning: {line}")

    def count_rows(self, rows: Sequence[Sequence[object]]) -> None:
        self._rows += len(rows)
        self._empty += not rows
        if self._unseen:
            self._unseen = [at for at in self._unseen if all(row[at] is None for row in rows)]

    def sum_up(self, view: Wrapper | None, path: Path | None) -> int:
        for line in self._faults.unreported():
            say(f"warning: {line}")
        if self._faults.counts and self._request.typed and self._request.chosen_format == "parquet":
            say(
                "warning: in Parquet, a value that stays text is null in its typed column; leave out --typed to keep it"
            )
        if (
            view
            and self._rows >= ROWS_TO_MISS_A_COLUMN
            and (gone := gone_empty(view._schema, self._unseen, self._rows))
        ):
            say(f"warning: no row has {', '.join(gone)}, which the sample had; see `roadrunner check`")
        summary = counted(self._pages - self._skipped, "page")
        if view:
            unit = "page" if view.main_table == view.tables[0] else f"record of {view.main_table}"
            summary = f"{counted(self._rows, 'row')}, one a {unit}, from {summary}"
        if self._empty:
            summary += f"; {self._empty:,} had no records"
        if self._skipped:
            summary += f"; {self._skipped:,} skipped"
        say(f"wrote {path}: {summary}" if path else summary)
        return SOME_PAGES_SKIPPED if self._skipped or self._faults.counts else 0
