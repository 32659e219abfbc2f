"""`edit` and `pick`."""

from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roadrunner.cli.messages import SOME_PAGES_SKIPPED, guessed, say
from roadrunner.cli.options import PATH, find_sources, names, reading_options, wrapper_argument

if TYPE_CHECKING:
    from roadrunner.page.parser import Parsing
    from roadrunner.wrapper import Wrapper

TYPE_HELP = "What --typed makes of a field: text, integer, decimal, price, date or datetime."
ADD_HELP = "Make a column from a CSS selector or an XPath, within the row."
MATCH_HELP = "Keep the first group of a regular expression, or its whole match."


def assignments(_context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[tuple[str, str]]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} is not of the form {parameter.metavar}")
    return [(name, value) for name, _, value in (each.partition("=") for each in values)]


@click.command()
@wrapper_argument
@click.option("--rename", metavar="OLD=NEW", multiple=True, callback=assignments, help="Rename a field or a list.")
@click.option("--keep", metavar="A,B", multiple=True, callback=names, help="Keep only these fields, in this order.")
@click.option("--drop", metavar="A,B", multiple=True, callback=names, help="Hide these fields.")
@click.option("--set", metavar="NAME=TEXT", multiple=True, callback=assignments, help="Make a constant column.")
@click.option("--add", metavar="NAME=SELECTOR", multiple=True, callback=assignments, help=ADD_HELP)
@click.option("--match", metavar="NAME=REGEX", multiple=True, callback=assignments, help=MATCH_HELP)
@click.option("--main", metavar="TABLE", help="Make this the main table.")
@click.option("--merge", metavar="A,B", multiple=True, help="Make one field A of these; the first with a value counts.")
@click.option("--first", metavar="A,B", multiple=True, callback=names, help="Give only the first item of these lists.")
@click.option("--type", "types", metavar="NAME=TYPE", multiple=True, callback=assignments, help=TYPE_HELP)
@click.option("--locale", metavar="NAME", help="How the site writes the values of --type, such as de or en_US.")
@click.option("--require", metavar="A,B", multiple=True, callback=names, help="Report every row without these.")
@click.option("--optional", metavar="A,B", multiple=True, callback=names, help="Never report these as missing.")
@click.option("-o", "--output", type=PATH, metavar="WRAPPER", help="Write here.  [default: in place]")
def edit(wrapper_path: Path, merge: tuple[str, ...], output: Path | None, **others: Any) -> None:
    """Rename, choose, add, mend or type a wrapper's columns."""
    from roadrunner.wrapper import load

    others |= {key: dict(others[key]) or None for key in ("rename", "types", "set", "add", "match")}
    given = {name: value for name, value in others.items() if value is not None}
    if not (merge or given):
        raise click.UsageError("nothing to change; give --rename, --keep, --drop or another option of `edit --help`")
    merged = [[name.strip() for name in each.split(",") if name.strip()] for each in merge]
    before = load(wrapper_path)
    wrapper = before.edit(merge=merged, **given)
    wrapper.save(output or wrapper_path)
    for name in filter(before.columns().__contains__, [*given.get("set", ()), *given.get("add", ())]):
        say(f"note: this takes the place of the earlier {name}")
    _show_matches(wrapper, given.get("match", ()))
    say(f"wrote {output or wrapper_path}: {wrapper.main_table} has {', '.join(wrapper.columns())}")


def _show_matches(wrapper: "Wrapper", names: Collection[str]) -> None:
    schema = wrapper._schema
    for field in map(schema.field, schema.table().columns):
        if field.name in names and field.shown_examples:
            say(f"{field.name} now has values such as {field.shown_examples[0]!r}")
        elif field.name in names and field.examples:
            say(f"note: the pattern finds nothing in the examples of {field.name}, such as {field.examples[0]!r}")


@click.command()
@wrapper_argument
@click.argument("page")
@click.argument("examples", metavar="NAME=VALUE...", nargs=-1, required=True, callback=assignments)
@click.option("-o", "--output", type=PATH, metavar="WRAPPER", required=True, help="Write the new wrapper here.")
@click.option("--pages", metavar="PAGES", multiple=True, help="More pages, to help choose between equal values.")
@click.option("--main", metavar="TABLE", help="Give a row for each record of this table.")
@reading_options
def pick(
    wrapper_path: Path,
    page: str,
    examples: list[tuple[str, str]],
    output: Path,
    pages: tuple[str, ...],
    main: str | None,
    how: "Parsing",
) -> int:
    """Choose fields by their values on one page.

    Repeat a name for examples from several rows; rows that follow a pattern select that pattern.
    NAME@FIELD=VALUE says which field is meant, and NAME@FIELD#3=VALUE also which row.
    """
    from roadrunner.errors import PageError, RoadrunnerError
    from roadrunner.fields.pick import MOST_OTHERS
    from roadrunner.fields.pick import pick as pick_fields
    from roadrunner.io.pages import open_page
    from roadrunner.wrapper import Wrapper, load

    wrapper = load(wrapper_path)
    first, *more = islice(find_sources([page], how, [output]), 2)
    if more:
        raise RoadrunnerError(f"{page} is not one page; name the page that the examples are from")
    try:
        opened = open_page(first, how)
    except PageError as error:
        raise PageError(f"{first.name}: {error}") from None
    if opened.guessed_encoding:
        guessed(opened.guessed_encoding, first.name)
    others, status = [], 0
    # All are listed, so that none is the output, though only the first are read.
    for source in list(find_sources(pages, how, [output]))[:MOST_OTHERS]:
        try:
            others.append(open_page(source, how))
        except PageError as error:
            say(f"skipped {source.name}: {error}")
            status = SOME_PAGES_SKIPPED
    values = {name: [value for each, value in examples if each == name] for name, _ in examples}
    schema, notes = pick_fields(wrapper._grammar, wrapper._schema, opened, values, others, main)
    for note in notes:
        say(f"note: {note}")
    picked = Wrapper(wrapper._grammar, schema)
    picked.save(output)
    say(f"wrote {output}: {picked.main_table} has {', '.join(picked.columns())}")
    return status
