"""Arguments and options that several commands share."""

import math
import re
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import click

from roadrunner.cli.messages import counted, say
from roadrunner.errors import RoadrunnerError
from roadrunner.io.guards import guarded
from roadrunner.io.guards import refuse_to_replace as refuse_to_replace

if TYPE_CHECKING:
    from roadrunner.io.fetches import Absences
    from roadrunner.io.sources import PageSource
    from roadrunner.page.parser import Parsing

Command = Callable[..., Any]
PATH = click.Path(path_type=Path, readable=False)
pages_argument = click.argument("pages", nargs=-1, required=True)
wrapper_argument = click.argument("wrapper_path", metavar="WRAPPER", type=PATH)
# A size that no disk reaches, and that still counts in bytes without overflow.
_MOST_MEGABYTES = 1e9


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def names(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> list[str] | None:
    """`--keep a,b --keep c` as one list; None if the option is not given."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()] if values else None


def _wanted(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> list[str] | None:
    """As `names`, but inside a question a comma and a space part nothing."""
    wish = re.compile(r"[^,=]*=(?:[^,]|(?<!\?), (?![^,=]*=))*|[^,=]+")
    return [each for value in values for each in wish.findall(value) if each.strip()] if values else None


want_option = click.option(
    "--want", multiple=True, callback=_wanted, metavar="A,B", help="Give just these columns. NAME=QUESTION says more."
)


def reading_options(command: Command) -> Command:
    """Adds the options on how pages are read, and passes them on as `how`."""

    @click.option("--encoding", metavar="NAME", help="Read all pages in this encoding.")
    @click.option("--url-column", metavar="NAME", help="Of JSON Lines or Parquet input.  [default: url]")
    @click.option("--html-column", metavar="NAME", help="Of JSON Lines or Parquet input.  [default: html]")
    @click.option("--parser", type=click.Choice(["lexbor", "html5lib"]), default="lexbor", help="The HTML parser.")
    @click.option("--max-page-size", type=float, metavar="MB", help="Skip larger pages.  [default: 32]")
    @click.option("--max-depth", type=click.IntRange(1), metavar="N", help="Skip deeper pages.  [default: 512]")
    @click.option("--max-unpacked-size", type=float, metavar="MB", help="Stop at archive bombs.  [default: 512]")
    @wraps(command)
    def with_how(
        encoding: str | None,
        url_column: str | None,
        html_column: str | None,
        parser: str,
        max_page_size: float | None,
        max_depth: int | None,
        max_unpacked_size: float | None,
        **others: object,
    ) -> Any:
        from roadrunner.page import charset
        from roadrunner.page.limits import MB, Limits
        from roadrunner.page.parser import Parsing

        if not all(size is None or 0 < size <= _MOST_MEGABYTES for size in (max_page_size, max_unpacked_size)):
            raise click.UsageError("a size is a number of megabytes, such as 64")
        usual = Limits()
        limits = Limits(
            math.ceil(max_page_size * MB) if max_page_size else usual.page_bytes,
            max_depth or usual.depth,
            math.ceil(max_unpacked_size * MB) if max_unpacked_size else usual.unpacked_bytes,
        )
        try:
            how = Parsing(parser, encoding, limits, url_column, html_column)
        except RoadrunnerError as error:
            raise click.UsageError(str(error)) from None
        charset.import_dammit = _import_dammit
        return command(how=how, **others)

    return with_how


@cache
def _import_dammit() -> Any:
    """Beautiful Soup imports parsers that the command never uses, and a guesser that few pages need. Both are slow."""
    guesser = SimpleNamespace(detect=lambda data: import_module("chardet").detect(data))
    stand_ins = {"html5lib": None, "lxml": None, "soupsieve": None, "chardet": guesser}
    hidden: dict[str, Any] = {name: each for name, each in stand_ins.items() if name not in sys.modules}
    sys.modules.update(hidden)
    try:
        with warnings.catch_warnings(action="ignore"):  # that selectors are missing
            return import_module("bs4.dammit")
    finally:
        for name in hidden:
            del sys.modules[name]


def find_sources(pages: Sequence[str], how: "Parsing", outputs: Iterable[Path | None] = ()) -> Iterator["PageSource"]:
    """The pages that the arguments name. Meeting one that an output would replace is an error."""
    from roadrunner.io.sources import ColumnNames, find_pages

    existing = [output for output in outputs if output and output.is_file()]
    for argument in pages if existing else ():
        refuse_to_replace(argument.removeprefix("@"), existing)
    absences: Absences = Counter()
    sources = find_pages(pages, how.limits, ColumnNames(how.url_column, how.html_column), absences)
    # `run` goes through the pages twice, and should tell of them once.
    context = click.get_current_context(silent=True)
    said = context.meta.setdefault("roadrunner.notes", set()) if context else set()
    return _noting(guarded(sources, existing) if existing else sources, absences, said)


def _noting(sources: Iterable["PageSource"], absences: "Absences", said: set[str]) -> Iterator["PageSource"]:
    yield from sources
    counts = [counted(absences["redirect"], "redirect"), f"{counted(absences['not found'], 'page')} not found"]
    note = "note: passed over " + " and ".join(count for count in counts if not count.startswith("0"))
    if absences and note not in said:
        said.add(note)
        say(note)
