"""What `infer` and `run` say about a new wrapper."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import click

from roadrunner.cli.messages import counted, printable, say

if TYPE_CHECKING:
    from roadrunner.inference import Account
    from roadrunner.wrapper import Wrapper

COLUMNS_NAMED = 8
# On a terminal: the rows and other tables that are shown, and the characters of a cell.
ROWS_SHOWN, TABLES_SHOWN = 5, 4
WIDEST_CELL = 24


def describe(wrapper: "Wrapper", account: "Account") -> None:
    from roadrunner.fields.builder import UNSURE_COLUMNS, doubt

    columns, others = wrapper.columns(), [name for name in wrapper.tables if name != wrapper.main_table]
    unit = "page" if wrapper.main_table == wrapper.tables[0] else "record"
    named = ", ".join(columns[:COLUMNS_NAMED]) + ", …" * (len(columns) > COLUMNS_NAMED)
    say(f"learnt from {len(account.sample):,} of {counted(account.found, 'page')}")
    say(f"main table: {wrapper.main_table}, one row a {unit}, {counted(len(columns), 'column')} ({named})")
    # `run` goes on to give the table itself.
    is_saved = click.get_current_context().command.name == "infer"
    if is_saved and sys.stderr.isatty():
        for line in (*_preview(wrapper, account), *_other_tables(wrapper, account, others)):
            say(_fitted(line, shutil.get_terminal_size().columns))
    elif others:
        say(f"other tables, for --table: {', '.join(others)}")
    is_chosen = any(field.chosen for table in wrapper._schema.tables for field in table.fields)
    if not is_chosen and (reason := doubt(account.rivals)):
        if reason == UNSURE_COLUMNS:
            remedy = "`roadrunner report` shows all fields" if is_saved else "--want asks for columns by name"
        else:
            name, _, rows, *_ = account.rivals[1]
            choice = f"`roadrunner edit --main {name}`" if is_saved else f"--table {name}"
            remedy = f"the runner-up is {name} ({counted(rows, 'row')}), which {choice} chooses"
        say(f"note: the main table {reason}; {remedy}")


def _rows(wrapper: "Wrapper", account: "Account") -> Iterator[list[str]]:
    from roadrunner.extract.extractor import Extractor, Style
    from roadrunner.io.pages import open_page

    extractor = Extractor(wrapper._grammar, wrapper._schema, Style(), wrapper._schema.table())
    for source in sorted(account.sample, key=lambda source: source.name or ""):
        for row in extractor.extract(open_page(source, account.how)).data or ():
            yield [printable(cell or "").replace("\n", " ") for cell in row]


def _preview(wrapper: "Wrapper", account: "Account") -> list[str]:
    from rich.cells import cell_len, set_cell_size

    rows = [wrapper.columns(), *islice(_rows(wrapper, account), ROWS_SHOWN)]
    widths = [min(WIDEST_CELL, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    lines = [
        "".join("  " + set_cell_size(_fitted(cell, width), width) for cell, width in zip(row, widths, strict=True))
        for row in rows
    ]
    return ["", *map(str.rstrip, lines), ""]


def _other_tables(wrapper: "Wrapper", account: "Account", names: Sequence[str]) -> Iterator[str]:
    """The likeliest first, each with its rows in the sample and an example."""
    schema, rows = wrapper._schema, {rival.name: rival.rows for rival in account.rivals}
    names = [name for name in dict.fromkeys((*rows, *names)) if name in names and schema.table(name).columns]
    if names:
        yield "other tables, for --table:"
    for name in names[:TABLES_SHOWN]:
        examples = [example for ref in schema.table(name).columns for example in schema.field(ref).examples[:1]]
        size = f" ({counted(rows[name], 'row')})" if name in rows else ""
        yield printable(f"  {name}{size}: {', '.join(examples)}")
    if len(names) > TABLES_SHOWN:
        yield f"  and {len(names) - TABLES_SHOWN} more, which `roadrunner show` lists"


def _fitted(text: str, width: int) -> str:
    from rich.cells import cell_len, set_cell_size

    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
