"""`run`, `infer` and `cluster`."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roadrunner.cli.extract import output_options
from roadrunner.cli.messages import SOME_PAGES_SKIPPED, counted, guessed, say, show, with_progress
from roadrunner.cli.options import (
    PATH,
    find_sources,
    guarded,
    pages_argument,
    reading_options,
    rows_option,
    sample_option,
    want_option,
)
from roadrunner.cli.summary import describe
from roadrunner.errors import RoadrunnerError

if TYPE_CHECKING:
    from roadrunner.choose.wishes import Wish
    from roadrunner.inference import Account
    from roadrunner.io.sources import Source
    from roadrunner.page.parser import Parsing
    from roadrunner.wrapper import Wrapper

# `run` goes over its pages twice. Up to this many are remembered, or all if a pipe, which cannot be reread, gives any.
REMEMBERED = 1000


def _infer(
    sources: Iterable["Source"],
    how: "Parsing",
    sample: int | None,
    rows: str | None,
    update: "Wrapper | None" = None,
    explain: bool = False,
) -> tuple["Wrapper", "Account"]:
    from roadrunner.inference import Account, infer_from
    from roadrunner.wrapper import Wrapper

    account = Account()
    earlier = (update._grammar, update._schema) if update else None
    try:
        learned = infer_from(
            with_progress(sources, "listing"), how, account, sample, earlier, show if explain else None, rows
        )
    except RoadrunnerError:
        _name_left_out(account)
        raise
    for encoding, name in account.guessed.items():
        guessed(encoding, name)
    return Wrapper(*learned), account


def _with_wishes(wrapper: "Wrapper", wishes: Sequence["Wish"], account: "Account") -> tuple["Wrapper", bool]:
    """Also whether every column was found."""
    from roadrunner.api import with_wishes

    wrapper, pairings = with_wishes(wrapper, wishes, account)
    for pairing in pairings:
        say("warning: " * (not pairing.found) + "note: " * pairing.is_close + pairing.description)
    return wrapper, all(pairing.found for pairing in pairings)


def _name_left_out(account: "Account") -> None:
    for name, cause in account.left_out:
        say(f"left out {name}: {cause}")


@click.command()
@pages_argument
@output_options
@want_option
@rows_option
@sample_option
@reading_options
def run(
    pages: tuple[str, ...], want: list[str] | None, rows: str | None, sample: int | None, how: "Parsing", **options: Any
) -> int:
    """Infer a wrapper and extract a table, in one step."""
    from roadrunner.api import wishes_in
    from roadrunner.cli.output import Request, write_output
    from roadrunner.io.sources import names_a_pipe

    request, wishes = Request(**options), wishes_in(want, [])
    sources = find_sources(pages, how, [request.output])
    first = list(sources if any(map(names_a_pipe, pages)) else islice(sources, REMEMBERED + 1))
    wrapper, account = _infer(chain(first, sources), how, sample, rows)
    wrapper, is_met = _with_wishes(wrapper, wishes, account)
    describe(wrapper, account)

    def find(outputs: Sequence[Path]) -> Iterable["Source"]:
        if account.found > len(first):
            return find_sources(pages, how, outputs)
        return guarded(first, outputs)

    return write_output(wrapper, find, request, how, account.guessed) or (0 if is_met else SOME_PAGES_SKIPPED)


@click.command()
@pages_argument
@click.option("-o", "--output", type=PATH, required=True, metavar="WRAPPER", help="The wrapper file to write.")
@want_option
@rows_option
@click.option("--like", type=PATH, metavar="WRAPPER", multiple=True, help="Give the fields this wrapper's names.")
@click.option("--update", type=PATH, metavar="WRAPPER", help="Widen this wrapper, keeping its names and edits.")
@sample_option
@click.option("--no-examples", is_flag=True, help="Keep the pages' values out of the file.")
@click.option("--explain", is_flag=True, help="Print each mismatch, the candidates tried and the choice.")
@reading_options
def infer(
    pages: tuple[str, ...],
    output: Path,
    want: list[str] | None,
    rows: str | None,
    like: tuple[Path, ...],
    update: Path | None,
    sample: int | None,
    no_examples: bool,
    explain: bool,
    how: "Parsing",
) -> int:
    """Infer a wrapper from pages of one template."""
    from roadrunner.api import wishes_in
    from roadrunner.io.file_kinds import kind_by_name
    from roadrunner.io.files import check_writable
    from roadrunner.wrapper import load

    if update and (like or want is not None):
        other = "--like" if like else "--want"
        raise click.UsageError(f"--update keeps the wrapper's own names, so it cannot be combined with {other}")
    # With `-o pages/*.html` the shell makes the first page the output, and no input.
    if kind_by_name(output.name) in ("page", "archive") and output.is_file():
        raise RoadrunnerError(f"the output {output} holds pages, which would be lost; name a file such as wrapper.json")
    check_writable(output)
    earlier, wishes = load(update) if update else None, wishes_in(want, [load(path) for path in like])
    wrapper, account = _infer(find_sources(pages, how, [output]), how, sample, rows, earlier, explain)
    _name_left_out(account)
    wrapper, is_met = _with_wishes(wrapper, wishes, account)
    wrapper._with_checked_xpaths(account.sample, how).save(output, examples=not no_examples)
    describe(wrapper, account)
    return SOME_PAGES_SKIPPED if account.left_out or (want and not is_met) else 0


@click.command()
@pages_argument
@click.option("-o", "--output", type=PATH, metavar="FOLDER", help="Write a wrapper and a list of pages for each class.")
@click.option("--format", type=click.Choice(["csv", "tsv", "json", "jsonl"]), default="csv", help="[default: csv]")
@reading_options
def cluster(pages: tuple[str, ...], output: Path | None, format: str, how: "Parsing") -> int:
    """Sort a mixed folder into classes, one a template.

    Prints each page with its class. With -o, class-1.json is the wrapper of the largest class, and
    class-1.pages lists its pages: roadrunner extract class-1.json class-1.pages
    """
    from roadrunner.api import group_sources
    from roadrunner.io.files import check_writable
    from roadrunner.io.outputs import Layout, table_writer

    if output:
        check_writable(output, folder=True)
    skipped = []

    def skip(name: str, cause: str) -> None:
        skipped.append(name)
        say(f"skipped {name}: {cause}")

    groups = group_sources(with_progress(find_sources(pages, how), "reading"), how, skip)
    classes = {f"class-{number}": group for number, group in enumerate(groups, 1)}
    if output:
        _write_classes(classes, output, how)
    with table_writer(None, format, [Layout("classes", ("_source", "class"), ("text", "text"))]) as writer:
        writer.write("classes", [(source.name, name) for name, group in classes.items() for source in group])
    say(", ".join(f"{name}: {counted(len(group), 'page')}" for name, group in classes.items()) or "no classes")
    return SOME_PAGES_SKIPPED if skipped else 0


def _write_classes(classes: dict[str, list["Source"]], folder: Path, how: "Parsing") -> None:
    from roadrunner import wrapper_file
    from roadrunner.inference import Account, infer_from
    from roadrunner.io.files import output_folder, whole_file
    from roadrunner.io.sources import list_entry

    files = {}
    encodings: dict[str, str] = {}
    for name, group in classes.items():
        files[folder / f"{name}.pages"] = "".join(list_entry(source) + "\n" for source in group)
        try:
            files[folder / f"{name}.json"] = wrapper_file.dumps(*infer_from(group, how, Account(guessed=encodings)))
        except RoadrunnerError as error:
            say(f"{name} gets no wrapper: {error}")
    for encoding, name in encodings.items():
        guessed(encoding, name)
    existing = [path for path in files if path.exists()]
    list(guarded(chain.from_iterable(classes.values()), existing))
    with output_folder(folder):
        for path, text in files.items():
            with whole_file(path) as file:
                file.write(text.encode())
