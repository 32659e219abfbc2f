"""`edit` and `pick`."""

from collections.abc import Sequence
from pathlib import Path

import click

from roadrunner.cli.messages import say
from roadrunner.cli.options import PATH, names, wrapper_argument


def assignments(_context: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[tuple[str, str]]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} is not of the form {parameter.metavar}")
    return [(name, value) for name, _, value in (each.partition("=") for each in values)]


@click.command()
@wrapper_argument
@click.option("--rename", metavar="OLD=NEW", multiple=True, callback=assignments, help="Rename a field or a list.")
@click.option("--keep", metavar="A,B", multiple=True, callback=names, help="Keep only these fields, in this order.")
@click.option("--drop", metavar="A,B", multiple=True, callback=names, help="Hide these fields.")
@click.option("--main", metavar="TABLE", help="Make this the main table.")
@click.option("-o", "--output", type=PATH, metavar="WRAPPER", help="Write here.  [default: in place]")
def edit(
    wrapper_path: Path,
    rename: list[tuple[str, str]],
    keep: list[str] | None,
    drop: list[str] | None,
    main: str | None,
    output: Path | None,
) -> None:
    """Rename, keep, drop or order fields, or set the main table."""
    from roadrunner.wrapper import load

    if not (rename or drop or main) and keep is None:
        raise click.UsageError("nothing to change; give --rename, --keep, --drop or --main")
    wrapper = load(wrapper_path).edit(rename=dict(rename), keep=keep, drop=drop or (), main=main)
    wrapper.save(output or wrapper_path)
    say(f"wrote {output or wrapper_path}: {wrapper.main_table} has {', '.join(wrapper.columns())}")
