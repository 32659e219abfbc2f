"""`show` and `normalize`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from roadrunner.cli import messages
from roadrunner.cli.messages import printable
from roadrunner.cli.options import find_sources, reading_options, wrapper_argument
from roadrunner.errors import PageError, RoadrunnerError

if TYPE_CHECKING:
    from roadrunner.page.parser import Parsing
    from roadrunner.schema.model import Field, Schema, Table

# Characters of a line that is not for a terminal.
PIPED_WIDTH = 120


@click.command()
@wrapper_argument
@click.argument("pages", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Also list hidden fields and tables.")
@click.option("--why", is_flag=True, help="Tell why each field is shown or hidden, and where its name is from.")
@click.option("--grammar", is_flag=True, help="Print the union-free regular expression.")
@click.option("--xpath", is_flag=True, help="Print an XPath for each table's rows and each field.")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="Of --xpath.  [default: text]")
@reading_options
def show(
    wrapper_path: Path,
    pages: tuple[str, ...],
    everything: bool,
    why: bool,
    grammar: bool,
    xpath: bool,
    format: str,
    how: "Parsing",
) -> None:
    """List a wrapper's tables, fields and example values.

    With --xpath, the XPaths are tried on PAGES, if any are given.
    """
    from roadrunner.wrapper import load

    if everything + grammar + xpath > 1:
        raise click.UsageError("give one of --all, --grammar and --xpath")
    if why and (grammar or xpath):
        raise click.UsageError("--why is for the list of fields; leave out --grammar and --xpath")
    if format == "json" and not xpath:
        raise click.UsageError("--format json is for --xpath; the wrapper file itself is JSON")
    if pages and not xpath:
        raise click.UsageError("pages are only for --xpath; `extract` shows their values")
    wrapper = load(wrapper_path)
    if grammar:
        messages.show(wrapper.grammar)
        return
    if xpath:
        from roadrunner.cli.xpaths import show_xpaths

        show_xpaths(wrapper, format, pages, how)
        return
    schema = wrapper._schema
    tables = list(schema.tables if everything else schema.shown_tables())
    for table in sorted(tables, key=lambda table: table.name != schema.main):
        _show_table(schema, table, everything, why)
    hidden = sum(not field.shown for table in schema.tables for field in table.fields)
    if hidden and not everything:
        messages.show(f"{messages.counted(hidden, 'hidden field')}: --all lists them, --fields extracts them.")


def _show_table(schema: "Schema", table: "Table", everything: bool, why: bool) -> None:
    import shutil

    from rich.cells import cell_len, set_cell_size

    from roadrunner.schema.readings import type_of

    fields = dict(zip(schema.headers(table), map(schema.field, table.columns), strict=True))
    listed = {ref.field for ref in table.columns if ref.table == table.name}
    fields |= {f"({field.name})": field for field in table.fields if everything and field.name not in listed}
    unit = f"one row a record, in {table.parent}" if table.parent else "one row a page"
    messages.show(f"{table.name}{' (main table)' * (table.name == schema.main)}: {unit}")
    line_width = shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPED_WIDTH
    name_width = max(map(cell_len, fields), default=0)
    for name, field in fields.items():
        kind = "list" if field.is_list else type_of(field.reading) if field.reading else "text"
        examples = printable(", ".join(f'"{example}"' for example in field.examples))
        start = f"  {set_cell_size(name, name_width)}  {kind:7} {field.filled:4.0%}  "
        room = max(2, line_width - cell_len(start))
        messages.show(
            (start + (examples if cell_len(examples) <= room else set_cell_size(examples, room - 1) + "…")).rstrip()
        )
        for reason in _reasons(field) if why else ():
            messages.show(f"{'':{name_width + 4}}{reason}")
    messages.show("")


def _reasons(field: "Field") -> list[str]:
    """What inference found. An edit does not change that, so it is said apart."""
    return [*(["you chose or named it"] * field.chosen), *field.why] or [
        "no reasons were saved; infer again to get them"
    ]


@click.command()
@click.argument("page")
@click.option("--tokens", is_flag=True, help="Print the tags and strings, one a line.")
@reading_options
def normalize(page: str, tokens: bool, how: "Parsing") -> None:
    """Print a page as well-formed XHTML."""
    from itertools import islice

    from roadrunner.io.pages import open_page
    from roadrunner.page.xhtml import to_tokens, to_xhtml

    found = list(islice(find_sources([page], how), 2))
    if len(found) != 1:
        raise RoadrunnerError(f"{page} is not one page; name a single HTML file")
    try:
        parsed = open_page(found[0], how)
    except PageError as error:
        raise PageError(f"{page}: {error}") from None
    if parsed.guessed_encoding:
        messages.guessed(parsed.guessed_encoding, page)
    if tokens:
        messages.show("\n".join(to_tokens(parsed.root)))
    else:
        sys.stdout.buffer.write(to_xhtml(parsed.root).encode() + b"\n")
