"""`run`, `infer` and `cluster`."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roadrunner.cli.extract import output_options
from roadrunner.cli.messages import SOME_PAGES_SKIPPED, Messages, counted, say, show, with_progress
from roadrunner.cli.options import PATH, find_sources, pages_argument, reading_options, stacked, want_option
from roadrunner.cli.summary import describe
from roadrunner.cli.train import model_at
from roadrunner.errors import RoadrunnerError
from roadrunner.io.guards import guarded, refuse_to_replace

if TYPE_CHECKING:
    from roadrunner.api import Learnt, Lesson
    from roadrunner.io.sources import PageSource
    from roadrunner.page.parser import Parsing

# `run` goes over its pages twice. Up to this many are remembered, or all if a pipe, which cannot be reread, gives any.
REMEMBERED = 1000
OUTPUT_HELP = "The wrapper file to write, or with --all-classes a folder."

lesson_options = stacked(
    want_option,
    click.option("--like", type=PATH, metavar="WRAPPER", multiple=True, help="Give the columns of a wrapper or model."),
    click.option("--all-classes", is_flag=True, help="Make one table of several sites. Needs --want or --like."),
    click.option("--rows", metavar="SELECTOR", help="What a row is: a CSS selector, an XPath, or the word page."),
    click.option("--sample", type=click.IntRange(1), metavar="N", help="Learn from N pages.  [default: 20 or more]"),
)


def _lesson(options: dict[str, Any], update: Path | None = None, explain: bool = False) -> "Lesson":
    from roadrunner.api import Lesson
    from roadrunner.sites import Wrappers, load_all
    from roadrunner.wrapper import load

    want, paths = options["want"], options["like"]
    if update and (paths or want is not None or options["all_classes"]):
        raise click.UsageError("--update keeps the wrapper's own names; leave out --like, --want and --all-classes")
    if options["all_classes"] and want is None and not paths:
        raise click.UsageError("--all-classes needs the columns of its one table; add --want title,price or --like")
    like = [model_at(path) or (load_all(path) if path.is_dir() else load(path)) for path in paths]
    like = [each for one in like for each in (one.values() if isinstance(one, Wrappers) else [one])]
    earlier = load(update) if update else None
    return Lesson(want, like, options["rows"], options["sample"], earlier, show if explain else None)


def _learn(
    lesson: "Lesson", sources: Iterable["PageSource"], how: "Parsing", voice: Messages, is_run: bool
) -> "Learnt":
    """`run` leaves it to extraction to name the pages that do not fit."""
    from roadrunner.inference import Account

    account = Account()
    try:
        learnt = lesson.learn(with_progress(sources, "listing"), how, voice, account)
    except RoadrunnerError:
        for name, cause in account.left_out:
            voice.left_out(name, cause)
        raise
    learnt.tell(voice, left_out=not is_run)
    return learnt


def _learn_all(
    lesson: "Lesson", sources: Iterable["PageSource"], how: "Parsing", voice: Messages, is_run: bool
) -> tuple[dict[str, "Learnt"], bool]:
    """Also whether all pages and columns were found a place."""
    left_out: list[tuple[str, str]] = []
    try:
        classes = lesson.learn_all(with_progress(sources, "sorting"), how, voice, lambda *page: left_out.append(page))
    finally:
        for name, cause in left_out:
            voice.left_out(name, cause)
    for name, learnt in classes.items():
        say(f"{name}: learnt from {len(learnt.account.sample):,} of {counted(learnt.account.found, 'page')}")
        learnt.tell(voice, name, left_out=not is_run)
        left_out += learnt.account.left_out
    is_met = all(learnt.is_met for learnt in classes.values())
    return classes, is_met if is_run else not left_out and (is_met or lesson.want is None)


@click.command()
@pages_argument
@lesson_options
@output_options
@reading_options
def run(pages: tuple[str, ...], how: "Parsing", **options: Any) -> int:
    """Infer a wrapper and extract a table, in one step."""
    from roadrunner.cli.output import Output
    from roadrunner.io.sources import names_a_pipe
    from roadrunner.sites import Wrappers
    from roadrunner.tabular import Tabular

    output, lesson, voice = Output(options), _lesson(options), Messages()
    files = [output.target.output, output.target.changes_file]
    for path in options["like"]:
        refuse_to_replace(path, files)
    sources = find_sources(pages, how, files)
    first = list(sources if any(map(names_a_pipe, pages)) else islice(sources, REMEMBERED + 1))
    extractor: Tabular
    if options["all_classes"]:
        classes, is_met = _learn_all(lesson, chain(first, sources), how, voice, is_run=True)
        extractor = Wrappers({name: learnt.wrapper for name, learnt in classes.items()})
    else:
        learnt = _learn(lesson, chain(first, sources), how, voice, is_run=True)
        extractor, is_met = learnt.wrapper, learnt.is_met
        describe(learnt.wrapper, learnt.account)

    def find(outputs: Sequence[Path]) -> Iterable["PageSource"]:
        is_whole = len(first) <= REMEMBERED or any(map(names_a_pipe, pages))
        return guarded(first, outputs) if is_whole else find_sources(pages, how, outputs)

    return output.write(extractor, find, how, voice, is_complete=is_met)


@click.command()
@pages_argument
@click.option("-o", "--output", type=PATH, required=True, metavar="WRAPPER", help=OUTPUT_HELP)
@lesson_options
@click.option("--update", type=PATH, metavar="WRAPPER", help="Widen this wrapper, keeping its names and edits.")
@click.option("--no-examples", is_flag=True, help="Keep the pages' values out of the file.")
@click.option("--explain", is_flag=True, help="Print each mismatch, the candidates tried and the choice.")
@reading_options
def infer(pages: tuple[str, ...], output: Path, no_examples: bool, how: "Parsing", **options: Any) -> int:
    """Infer a wrapper from pages of one template."""
    from roadrunner.io.file_kinds import kind_by_name
    from roadrunner.io.files import check_writable

    lesson, voice = _lesson(options, options["update"], options["explain"]), Messages()
    # With `-o pages/*.html` the shell makes the first page the output, and no input.
    if kind_by_name(output.name) in ("page", "archive") and output.is_file():
        raise RoadrunnerError(f"the output {output} holds pages, which would be lost; name a file such as wrapper.json")
    check_writable(output, folder=options["all_classes"])
    if options["all_classes"]:
        sources = find_sources(pages, how, output.glob("*.json"))
        classes, is_complete = _learn_all(lesson, sources, how, voice, is_run=False)
        _save_all(classes, output, examples=not no_examples)
    else:
        learnt = _learn(lesson, find_sources(pages, how, [output]), how, voice, is_run=False)
        learnt.to_save().save(output, examples=not no_examples)
        describe(learnt.wrapper, learnt.account)
        has_faults = learnt.account.left_out or learnt.account.problems
        is_complete = not has_faults and (learnt.is_met or lesson.want is None)
    return 0 if is_complete else SOME_PAGES_SKIPPED


def _save_all(classes: dict[str, "Learnt"], folder: Path, examples: bool) -> None:
    from roadrunner.sites import Wrappers

    Wrappers({name: learnt.to_save() for name, learnt in classes.items()}).save(folder, examples=examples)
    say(f"wrote {', '.join(str(folder / f'{name}.json') for name in classes)}")
    if others := sorted(path.name for path in folder.glob("*.json") if path.stem not in classes):
        say(f"note: {folder} also has {', '.join(others)}, which `extract` will use too")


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


def _write_classes(classes: dict[str, list["PageSource"]], folder: Path, how: "Parsing") -> None:
    from roadrunner.api import Lesson
    from roadrunner.io.files import output_folder, whole_file
    from roadrunner.io.sources import list_entry

    files, voice = {}, Messages()
    for name, group in classes.items():
        files[folder / f"{name}.pages"] = "".join(list_entry(source) + "\n" for source in group).encode()
        try:
            files[folder / f"{name}.json"] = Lesson().learn(group, how, voice).wrapper._saved_form(examples=True)
        except RoadrunnerError as error:
            say(f"{name} gets no wrapper: {error}")
    list(guarded(chain.from_iterable(classes.values()), list(files)))
    with output_folder(folder):
        for path, data in files.items():
            with whole_file(path) as file:
                file.write(data)
