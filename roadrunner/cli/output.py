"""Extracts pages and writes the output, for `run` and `extract`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import click

from roadrunner.batch import Job, Result, Run, check_base_url
from roadrunner.cli.messages import SOME_PAGES_SKIPPED, counted, guessed, say, with_progress
from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extract.extractor import Style, column_types
from roadrunner.extract.linked_tables import LinkedTables
from roadrunner.io.files import check_writable
from roadrunner.io.fingerprints import fingerprint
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


@dataclass
class Request:
    """The output options of the command line."""

    output: Path | None
    format: str | None
    table: str | None
    fields: list[str] | None
    all_tables: bool
    db_table: str | None
    append: bool
    pairs: bool
    typed: bool
    locale: str | None
    text: str
    absolute_urls: bool
    base_url: str | None
    list_separator: str
    bom: bool
    allow_formulas: bool
    strict: bool
    min_rows: int
    jobs: int | None
    scheduler: str | None

    def __post_init__(self) -> None:
        if self.all_tables and (self.output is None or self.table):
            raise click.UsageError("--all-tables needs -o with a folder, workbook or database, and no --table")
        if self.pairs and (self.all_tables or self.table or self.fields or self.text != "plain"):
            raise click.UsageError("--pairs makes its own table; leave out --table, --fields, --text and --all-tables")
        if self.base_url and not self.absolute_urls:
            raise click.UsageError("--base-url is for --absolute-urls; add that, or leave it out")
        if self.locale is not None and not self.typed:
            raise click.UsageError("--locale is for --typed; add that, or leave it out")
        try:
            if self.locale is not None:
                from roadrunner.schema.locales import conventions

                conventions(self.locale)
            check_base_url(self.base_url, self.absolute_urls)
            is_folder = self.all_tables and self.output is not None and self.output.is_dir()
            self.chosen_format = choose_format(None if is_folder else self.output, self.format)
        except RoadrunnerError as error:
            raise click.UsageError(str(error)) from None
        if self.output is None and self.chosen_format in BINARY_FORMATS:
            raise click.UsageError(f"{self.chosen_format} cannot go to standard output; name a file with -o")
        if (self.append or self.db_table is not None) and self.chosen_format != "sqlite":
            raise click.UsageError("--append and --db-table are for a database; name a .sqlite file with -o")
        if self.db_table is not None and not (self.db_table.strip() and self.db_table.isprintable()):
            raise click.UsageError("--db-table takes a name of printable text")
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
    view = wrapper._in_locale(request.locale, request.typed)._view(request.table, request.fields)
    path, format = request.output, request.chosen_format
    is_nested = format in ("json", "jsonl") and not (request.table or request.all_tables or request.pairs)
    form = PAIRS if request.pairs else RECORDS if is_nested or request.all_tables else ROWS
    linked = LinkedTables(view._schema, request.typed)
    prefix = f"{request.db_table}_" if request.db_table else ""
    layouts = [Layout(*each) for each in linked.layouts(prefix)] if request.all_tables else [_layout(view, request)]
    sources = find(output_paths(path, format, layouts, folder=request.all_tables) if path else [])
    style = Style(request.list_separator, request.typed, request.absolute_urls, request.base_url, text=request.text)
    tally = _Tally(view._run(form, request.strict, request.min_rows), request, set(said))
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
            site = fingerprint(view._grammar) if format == "sqlite" else ()
            writer = table_writer(
                path,
                format,
                layouts,
                folder=request.all_tables,
                bom=request.bom,
                guard_formulas=guard,
                site=site,
                append=request.append,
            )
            tables = stack.enter_context(writer)
            for result in results:
                if request.all_tables and not result.error:
                    for name, rows in linked.split(result.name, result.data).items():
                        tables.write(prefix + name, rows)
                elif not result.error:
                    tables.write(layouts[0].name, [(result.name, *row) for row in result.data])
        if path:
            tally.judge()  # before the file takes the place of an earlier one
    if not path:
        tally.judge()  # after the end of what was written, so that it is whole JSON or has its header
    return tally.sum_up(view if form == ROWS else None, path)


def _layout(view: Wrapper, request: Request) -> Layout:
    columns = ["label", "value"] if request.pairs else view.columns()
    typed = request.typed and not request.pairs
    types = column_types(view._schema, view._schema.table()) if typed else ["text"] * len(columns)
    name = request.db_table or ("pairs" if request.pairs else view.main_table)
    return Layout(name, ("_source", *columns), ("text", *types))


class _Tally:
    """Says what is wrong as the results pass."""

    def __init__(self, run: Run, request: Request, encodings: set[str]) -> None:
        self._run, self._request, self._encodings = run, request, encodings
        self._has_warned = False

    def watch(self, results: Iterable[Result]) -> Iterator[Result]:
        run = self._run
        try:
            for result in results:
                if result.guessed_encoding and result.guessed_encoding not in self._encodings:
                    self._encodings.add(result.guessed_encoding)
                    guessed(result.guessed_encoding, str(result.name))
                if lines := run.warnings(result):
                    self._warn(lines)
                if result.error:
                    say(f"skipped {result.name}: {result.error}")
                yield result
        except PageError as error:
            raise self._stopped(error) from None

    def _stopped(self, error: PageError) -> RoadrunnerError:
        return RoadrunnerError(f"{error} (stopped by --strict)") if self._request.strict else error

    def judge(self) -> None:
        """Raises if the run as a whole has failed."""
        run = self._run
        try:
            self._warn(run.last_warnings())
        except PageError as error:
            raise self._stopped(error) from None
        if run.skipped == run.pages:
            kept = f", so {self._request.output} was not written" if self._request.output else ""
            raise RoadrunnerError(f"no page fits{kept}; fetch the pages again, or see `roadrunner check`")
        run.check_rows()

    def _warn(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._has_warned = True
            say(f"warning: {line}")

    def sum_up(self, view: Wrapper | None, path: Path | None) -> int:
        run = self._run
        if run.faults and self._request.typed and self._request.chosen_format == "parquet":
            say(
                "warning: in Parquet, a value that stays text is null in its typed column; leave out --typed to keep it"
            )
        summary = counted(run.pages - run.skipped, "page")
        if view:
            unit = "page" if view.main_table == view.tables[0] else f"record of {view.main_table}"
            summary = f"{counted(run.rows, 'row')}, one a {unit}, from {summary}"
        if run.without_records:
            summary += f"; {run.without_records:,} had no records"
        if run.skipped:
            summary += f"; {run.skipped:,} skipped"
        say(f"wrote {path}: {summary}" if path else summary)
        return SOME_PAGES_SKIPPED if run.skipped or self._has_warned else 0
