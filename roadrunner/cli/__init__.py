"""The command. Each module here holds a few subcommands, and imports the library only when one runs."""

import gc
import os
import signal
import sys
from typing import NoReturn

import click

from roadrunner.cli import edit, extract, infer, report, show
from roadrunner.cli.messages import say
from roadrunner.errors import RoadrunnerError

FAILED = 1
# What shells report for a process that the signal ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="roadrunner-wrapper", prog_name="roadrunner")
def roadrunner() -> None:
    """Turn same-template web pages into a table, with no labels or selectors.

    \b
    roadrunner run pages/ -o table.csv

    PAGES is any mix of files, folders, globs and archives. Exit status: 0 done; 1 failed, and nothing was
    written; 2 wrong usage; 3 done, but some pages were skipped, or data is missing.
    """


for _command in (
    *(infer.run, infer.infer, extract.extract, show.show, show.normalize),
    *(extract.check, infer.cluster, edit.pick, edit.edit, report.report, show.query),
):
    roadrunner.add_command(_command)


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt


def _run(arguments: list[str]) -> int:
    try:
        with roadrunner.make_context("roadrunner", arguments) as context:
            status = roadrunner.invoke(context) or 0
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except RoadrunnerError as error:
        say(f"error: {error}")
        return FAILED
    except KeyboardInterrupt:
        say("interrupted; no output file was written")
        return INTERRUPTED
    except MemoryError:
        say("error: out of memory; use fewer --jobs, or a smaller --sample or --max-page-size")
        return FAILED
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        say(
            f"error: {error.filename or 'standard output'}: {error.strerror}; check the path, its rights and free space"
        )
        return FAILED
    return int(status)


def main() -> NoReturn:
    # A scheduler may start us with a stream closed. Messages then go nowhere, and writing data fails.
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    # As an exception, so that unfinished files are removed.
    signal.signal(signal.SIGTERM, _interrupt)
    # Page trees are many small objects that live long; the default has the collector scan them over and over.
    gc.set_threshold(100_000, 10, 10)
    status = _run(sys.argv[1:])
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            # Python flushes again as it exits, which would fail again, aloud and with another status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # Spares the collections on the way out, which cost a tenth of a short run.
    sys.exit(status)
