"""`train` and `ask`, which need the extra `learn`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from roadrunner.cli.messages import SOME_PAGES_SKIPPED, Messages, say
from roadrunner.cli.options import PATH, find_sources, pages_argument, reading_options

if TYPE_CHECKING:
    from roadrunner.learn import Model
    from roadrunner.page.parser import Parsing


def model_at(path: Path) -> "Model | None":
    """None if the path is something else, which is told without the extra."""
    if not (path / "model.safetensors").is_file():
        return None
    from roadrunner.learn import load

    return load(path)


@click.command()
@click.argument("labels", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="MODEL", help="The folder to write the model to.")
@click.option("--method", type=click.Choice(["freedom", "dom-lm"]), default="dom-lm", help="[default: dom-lm]")
@click.option("--encoder", metavar="NAME", help="DOM-LM's text encoder, on the model hub or in a folder.")
@click.option("--unlabelled", metavar="PAGES", multiple=True, help="More pages to pre-train DOM-LM on.")
@click.option("--pretraining-steps", type=click.IntRange(0), metavar="N", help="Pre-train DOM-LM for N steps.")
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="Go over the labelled pages N times.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Of all random choices.  [default: 0]")
@reading_options
def train(labels: Path, output: Path, unlabelled: tuple[str, ...], how: "Parsing", **options: Any) -> int:
    """Train a model that reads single pages of any site.

    LABELS is a CSV file as `extract` writes it: _source, relative to the file, and a column for each attribute.
    Use the model with `extract MODEL PAGES` or `infer PAGES --like MODEL`.
    """
    from roadrunner.learn.model_file import check_folder
    from roadrunner.learn.training import Course

    check_folder(output)
    course = Course(how=how, voice=Messages(), say=say, **options)
    course.model(labels, find_sources(unlabelled, how) if unlabelled else None).save(output)
    say(f"wrote {output}")
    return 0 if course.is_complete else SOME_PAGES_SKIPPED


@click.command()
@click.argument("model", type=PATH)
@pages_argument
@click.option("-q", "--question", required=True, multiple=True, metavar="TEXT", help="May be given several times.")
@click.option("-o", "--output", type=PATH, help="Write here; the extension picks the format.  [default: stdout]")
@reading_options
def ask(model: Path, pages: tuple[str, ...], question: tuple[str, ...], output: Path | None, how: "Parsing") -> int:
    """Answer questions about pages, with a model trained on some."""
    from roadrunner.cli.output import Output
    from roadrunner.learn.trained import Asked, load

    writer = Output({"output": output, "scheduler": None})
    return writer.write(
        Asked(load(model), question), lambda outputs: find_sources(pages, how, outputs), how, Messages()
    )
