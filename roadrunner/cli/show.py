"""`show`, `normalize` and `query`."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roadrunner.cli import messages
from roadrunner.cli.messages import printable
from roadrunner.cli.options import PATH, find_sources, reading_options, wrapper_argument
from roadrunner.errors import PageError, RoadrunnerError

if TYPE_CHECKING:
    from roadrunner.page.parser import Page, Parsing
    from roadrunner.wrapper import Wrapper

# Characters of a line that is not for a terminal.
PIPED_WIDTH = 120
# The flag that each further format is for.
_FORMATS = {"json": "xpath", "dot": "automaton"}


@click.command()
@wrapper_argument
@click.argument("pages", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Also list hidden fields and tables.")
@click.option("--why", is_flag=True, help="Tell why each field is shown or hidden, and where its name is from.")
@click.option("--grammar", is_flag=True, help="Print the union-free regular expression.")
@click.option("--xpath", is_flag=True, help="Print an XPath for each table's rows and each field.")
@click.option("--datalog", is_flag=True, help="Print the main table as a program of monadic Datalog.")
@click.option("--automaton", is_flag=True, help="Print the main table as a tree-walking automaton.")
@click.option(
    "--format", type=click.Choice(["text", *_FORMATS]), default="text", help="json for --xpath, dot for --automaton."
)
@reading_options
def show(wrapper_path: Path, pages: tuple[str, ...], why: bool, format: str, how: "Parsing", **flags: bool) -> None:
    """List a wrapper's tables, fields and example values.

    With --xpath, --datalog or --automaton, what is printed is tried on PAGES, if any are given.
    """
    from roadrunner.wrapper import load

    view = _view([name for name, is_given in flags.items() if is_given], why, format, bool(pages))
    wrapper, opened = load(wrapper_path), _opened(pages, how) if pages else None
    if view == "grammar":
        messages.show(wrapper.grammar)
    elif view == "xpath":
        _show_xpaths(wrapper._xpaths(opened, how), format)
    elif view in ("datalog", "automaton"):
        sys.stdout.buffer.write(wrapper._logic(view == "automaton").printed(opened, format == "dot").encode())
    else:
        _show_fields(wrapper, view == "everything", why)


def _view(flags: Sequence[str], why: bool, format: str, has_pages: bool) -> str:
    view, *others = flags or [""]
    is_export = view in ("xpath", "datalog", "automaton")
    if others:
        raise click.UsageError("give one of --all, --grammar, --xpath, --datalog and --automaton")
    if why and (is_export or view == "grammar"):
        raise click.UsageError(f"--why is for the list of fields; leave out --{view}")
    if view != _FORMATS.get(format, view):
        raise click.UsageError(f"--format {format} is for --{_FORMATS[format]}; the wrapper file itself is JSON")
    if has_pages and not is_export:
        raise click.UsageError("pages are only for --xpath, --datalog and --automaton; `extract` shows their values")
    return view


def _opened(pages: Sequence[str], how: "Parsing") -> Iterator["Page"]:
    from roadrunner.io.pages import open_page

    for source in find_sources(pages, how):
        try:
            yield open_page(source, how)
        except PageError as error:
            messages.say(f"skipped {source.name}: {error}")


def _show_fields(wrapper: "Wrapper", everything: bool, why: bool) -> None:
    schema, fields = wrapper._schema, wrapper.fields(hidden=everything)
    for name in dict.fromkeys(field["table"] for field in fields):
        parent = schema.table(name).parent
        unit = f"one row a record, in {parent}" if parent else "one row a page"
        messages.show(f"{name}{' (main table)' * (name == schema.main)}: {unit}")
        _show_table([field for field in fields if field["table"] == name], why)
    hidden = sum(not field.shown for table in schema.tables for field in table.fields)
    if hidden and not everything:
        messages.show(f"{messages.counted(hidden, 'hidden field')}: --all lists them, --fields extracts them.")


def _show_table(fields: Sequence[dict[str, Any]], why: bool) -> None:
    import shutil

    from rich.cells import cell_len, set_cell_size

    names = [field["name"] if field["shown"] else f"({field['name']})" for field in fields]
    line_width = shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPED_WIDTH
    name_width, type_width = max(map(cell_len, names)), max(7, *(len(field["type"]) for field in fields))
    for name, field in zip(names, fields, strict=True):
        examples = printable(", ".join(f'"{example}"' for example in field["examples"]))
        start = f"  {set_cell_size(name, name_width)}  {field['type']:{type_width}} {field['filled']:4.0%}  "
        room = max(2, line_width - cell_len(start))
        shortened = examples if cell_len(examples) <= room else set_cell_size(examples, room - 1) + "…"
        messages.show((start + shortened).rstrip())
        for reason in field["why"] if why else ():
            messages.show(f"{'':{name_width + 4}}{reason}")
    messages.show("")


def _show_json(value: object, indent: int | None = None) -> None:
    # Escaped as JSON, a control character survives; escaped for the terminal, it would not.
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    messages.show(text if printable(text) == text else json.dumps(value, indent=indent))


def _show_xpaths(tables: dict[str, dict[str, Any]], format: str) -> None:
    from rich.cells import cell_len, set_cell_size

    from roadrunner.xpath.findings import ROWS

    if format == "json":
        _show_json(tables, 2)
        return
    for number, (name, table) in enumerate(tables.items()):
        paths, notes = table["fields"], dict(table["notes"])
        messages.show(f"{name}{' (main table)' * (not number)}: {table['rows'] or 'no XPath'}")
        if ROWS in notes:
            messages.show(f"  not exact: {notes.pop(ROWS)}")
        width = max(map(cell_len, paths | notes), default=0)
        for column in paths | notes:
            path, note = paths.get(column), notes.get(column)
            messages.show(f"  {set_cell_size(column, width)}  {path or f'no XPath: {note}'}")
            if path and note:
                messages.show(f"  {' ' * width}  not exact: {note}")
        messages.show("")


def _one_page(page: str, how: "Parsing") -> "Page":
    from itertools import islice

    from roadrunner.io.pages import open_page

    found = list(islice(find_sources([page], how), 2))
    if len(found) != 1:
        raise RoadrunnerError(f"{page} is not one page; name a single HTML file")
    try:
        parsed = open_page(found[0], how)
    except PageError as error:
        raise PageError(f"{page}: {error}") from None
    if parsed.guessed_encoding:
        messages.guessed(parsed.guessed_encoding, page)
    return parsed


@click.command()
@click.argument("page")
@click.option("--tokens", is_flag=True, help="Print the tags and strings, one a line.")
@click.option("--facts", type=PATH, metavar="WRAPPER", help="Print the facts that `show WRAPPER --datalog` needs.")
@reading_options
def normalize(page: str, tokens: bool, facts: Path | None, how: "Parsing") -> None:
    """Print a page as well-formed XHTML."""
    from roadrunner.page.xhtml import to_tokens, to_xhtml
    from roadrunner.wrapper import load

    if tokens and facts:
        raise click.UsageError("give one of --tokens and --facts")
    parsed = _one_page(page, how)
    if tokens:
        messages.show("\n".join(to_tokens(parsed.root)))
    else:
        sys.stdout.buffer.write(
            (load(facts)._logic().facts(parsed) if facts else to_xhtml(parsed.root) + "\n").encode()
        )


@click.command()
@click.argument("program", type=PATH)
@click.argument("page")
@click.option("--wrapper", type=PATH, metavar="WRAPPER", help="Read the page as this wrapper does, for its exports.")
@reading_options
def query(program: Path, page: str, wrapper: Path | None, how: "Parsing") -> None:
    """Run monadic Datalog or a tree-walking automaton on a page.

    Prints each selected node as a line of JSON.
    """
    from roadrunner.logic.exports import selections
    from roadrunner.logic.nodes import Facts
    from roadrunner.wrapper import load

    text, parsed = program.read_text("utf-8-sig", "replace"), _one_page(page, how)
    for node in selections(text, load(wrapper)._logic().read(parsed)[0] if wrapper else Facts(parsed.root)):
        _show_json(node)
