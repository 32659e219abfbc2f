"""The list of subcommands, and the exit status for each way in which one can end."""

import sys
from importlib import import_module

import click

from roadrunner.cli.messages import say
from roadrunner.errors import RoadrunnerError

FAILED = 1
# What shells report for a process that SIGPIPE ended.
PIPE_CLOSED = 141

# Each subcommand with its module, in the order of `--help`. Only the one that runs is imported.
_MODULES = {
    "run": "infer",
    "infer": "infer",
    "extract": "extract",
    "show": "show",
    "normalize": "show",
    "check": "extract",
    "cluster": "infer",
    "pick": "edit",
    "edit": "edit",
    "report": "report",
    "query": "show",
    "train": "train",
    "ask": "train",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # After a misspelling, click suggests one of the commands that have been added.
        for name in [cmd_name] if cmd_name in _MODULES else _MODULES:
            self.add_command(getattr(import_module(f"roadrunner.cli.{_MODULES[name]}"), name))
        return self.commands.get(cmd_name)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="roadrunner-wrapper", prog_name="roadrunner")
def roadrunner() -> None:
    """Turn same-template web pages into a table, with no labels or selectors.

    \b
    roadrunner run pages/ -o table.csv

    PAGES is any mix of files, folders, globs and archives. Exit status: 0 done; 1 failed, and nothing was
    written; 2 wrong usage; 3 done, but some pages were skipped, or data is missing.
    """


def run(arguments: list[str]) -> int:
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
