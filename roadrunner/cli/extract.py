"""`extract` and `check`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roadrunner.cli.messages import SOME_PAGES_SKIPPED, Messages, counted, say, show, with_progress
from roadrunner.cli.options import (
    PATH,
    find_sources,
    names,
    pages_argument,
    reading_options,
    refuse_to_replace,
    stacked,
    wrapper_argument,
)
from roadrunner.cli.train import model_at

if TYPE_CHECKING:
    from roadrunner.io.sources import PageSource
    from roadrunner.page.parser import Parsing
    from roadrunner.tabular import Tabular

# Changes of each kind that `check` prints for a page; JSON has them all.
CHANGES_SHOWN = 5

output_options = stacked(
    click.option("-o", "--output", type=PATH, help="Write here; the extension picks the format.  [default: stdout]"),
    click.option("--format", type=click.Choice(["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "sqlite"])),
    click.option("--table", metavar="NAME", help="Write this table, not the main one."),
    click.option("--fields", metavar="A,B", multiple=True, callback=names, help="Only these, in this order."),
    click.option("--all-tables", is_flag=True, help="Write every table, linked, to a folder, workbook or database."),
    click.option("--db-table", metavar="NAME", help="Name the table in a database; with --all-tables, a prefix."),
    click.option("--append", is_flag=True, help="Add to the table in a database, and keep its rows."),
    click.option(
        "--key", metavar="A,B", multiple=True, callback=names, help="Keep one row for each key in a database."
    ),
    click.option("--changes", type=PATH, help="With --key, write the rows that are new, changed or gone here."),
    click.option("--ignore", metavar="A,B", multiple=True, callback=names, help="Columns whose changes do not count."),
    click.option("--pairs", is_flag=True, help="Write every label and value found, one pair a row."),
    click.option("--typed", is_flag=True, help="Give numbers, prices and dates as such."),
    click.option(
        "--locale", metavar="NAME", help="How --typed reads 1.250, 01/02/2024 and months, such as de or en_US."
    ),
    click.option(
        "--text",
        type=click.Choice(["plain", "markdown", "html"]),
        default="plain",
        help="Keep the paragraphs, lists and links of values in this form.  [default: plain]",
    ),
    click.option("--absolute-urls", is_flag=True, help="Resolve relative URLs."),
    click.option("--base-url", metavar="URL", help="What --absolute-urls resolves against."),
    click.option("--list-separator", default=" | ", metavar="TEXT", help="Joins a list in a cell.  [default: ' | ']"),
    click.option("--bom", is_flag=True, help="Start CSV with a byte-order mark, for Excel."),
    click.option("--allow-formulas", is_flag=True, help="Leave CSV cells that a spreadsheet would run as they are."),
    click.option("--strict", is_flag=True, help="Fail at the first page that is bad or does not fit."),
    click.option("--min-rows", type=click.IntRange(0), default=0, metavar="N", help="Fail if there are fewer rows."),
    click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes.  [default: all that gain]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."),
)


@click.command()
@wrapper_argument
@pages_argument
@output_options
@reading_options
def extract(wrapper_path: Path, pages: tuple[str, ...], how: "Parsing", **options: Any) -> int:
    """Extract a table with a saved wrapper.

    WRAPPER may be a folder of wrappers. Each page then goes to the one that it fits, and all make one table.
    It may also be a model from `train`.
    """
    from roadrunner.cli.output import Output

    output = Output(options)
    extractor, files = _opened(wrapper_path)

    def find(outputs: Sequence[Path]) -> Iterator["PageSource"]:
        for file in files:
            refuse_to_replace(file, outputs)
        return find_sources(pages, how, outputs)

    return output.write(extractor, find, how, Messages())


def _opened(path: Path) -> tuple["Tabular", list[Path]]:
    """What extracts the pages, and the files that it is from."""
    if model := model_at(path):
        return model, list(path.iterdir())
    if path.is_dir():
        from roadrunner.sites import load_all

        return load_all(path), list(path.glob("*.json"))
    from roadrunner.wrapper import load

    return load(path), [path]


@click.command()
@wrapper_argument
@pages_argument
@click.option("-o", "--output", type=PATH, help="Write JSON or JSON Lines here.")
@click.option("--format", type=click.Choice(["text", "json", "jsonl"]), help="[default: text]")
@reading_options
def check(wrapper_path: Path, pages: tuple[str, ...], output: Path | None, format: str | None, how: "Parsing") -> int:
    """Tell how each page fits, and what has changed."""
    from contextlib import ExitStack

    from roadrunner.io.outputs import record_writer
    from roadrunner.wrapper import load

    by_extension = {"": "json", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}
    format = format or (by_extension.get(output.suffix.lower(), "text") if output else "text")
    if output and format == "text":
        raise click.UsageError("-o takes .json or .jsonl; redirect standard output to keep the text")
    refuse_to_replace(wrapper_path, [output])
    reports = load(wrapper_path)._check(find_sources(pages, how, [output]), how, Messages())
    summary: dict[str, Any] = {"pages": 0, "fitting": 0, "with_problems": 0, "problems": []}
    with ExitStack() as stack:
        write = _show_report if format == "text" else stack.enter_context(record_writer(output, format)).write
        for report in with_progress(reports, "checking") if output else reports:
            summary = report.get("summary", summary)
            write(report)
    for problem in summary["problems"]:
        say(f"warning: {problem}")
    damaged = summary["with_problems"]
    say(
        f"{summary['fitting']:,} of {counted(summary['pages'], 'page')} fit"
        + f", {damaged:,} with problems" * bool(damaged)
    )
    return SOME_PAGES_SKIPPED if summary["fitting"] < summary["pages"] or damaged or summary["problems"] else 0


def _show_report(report: Any) -> None:
    show(f"{report['fit']:.2f}  {report['source']}: {report['error'] or counted(report['rows'], 'row')}")
    if report["empty_fields"]:
        show(f"      empty: {', '.join(report['empty_fields'])}")
    changed = [
        f"changed: {each['was']!r} in {each['where']} is " + (f"now {each['now']!r}" if each["now"] else "gone")
        for each in sorted(report["changed_text"], key=lambda each: each["now"] is None)
    ]
    unplaced = [f"no place for: {each['text']!r} in {each['where']}" for each in report["unplaced"]]
    for lines in [f"problem: {problem}" for problem in report["problems"]], changed, unplaced:
        for line in lines[:CHANGES_SHOWN]:
            show("      " + line)
        if len(lines) > CHANGES_SHOWN:
            show(f"      and {len(lines) - CHANGES_SHOWN} more; --format json has all")
