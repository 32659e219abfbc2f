"""`report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from roadrunner.cli.messages import SOME_PAGES_SKIPPED, counted, guessed, say, with_progress
from roadrunner.cli.options import (
    PATH,
    find_sources,
    pages_argument,
    reading_options,
    refuse_to_replace,
    wrapper_argument,
)

if TYPE_CHECKING:
    from roadrunner.page.parser import Parsing


@click.command()
@wrapper_argument
@pages_argument
@click.option("-o", "--output", type=PATH, metavar="REPORT.html", required=True, help="Write the report here.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Show N pages.  [default: 20]")
@reading_options
def report(wrapper_path: Path, pages: tuple[str, ...], output: Path, sample: int | None, how: "Parsing") -> int:
    """Show pages beside their table, in one HTML file."""
    from roadrunner.io.files import whole_file
    from roadrunner.report.document import report_of
    from roadrunner.report.page_checks import PageChecks
    from roadrunner.wrapper import load

    refuse_to_replace(wrapper_path, [output])
    wrapper, sources = load(wrapper_path), with_progress(find_sources(pages, how, [output]), "listing")
    checks = PageChecks(wrapper._grammar, wrapper._schema, sources, how, sample)
    html = report_of(wrapper._grammar, wrapper._schema, checks, how, str(wrapper_path), pages)
    with whole_file(output) as file:
        file.write(html.encode())
    for encoding, name in checks.guessed.items():
        guessed(encoding, name)
    faults = [f"{page.name}: {fault}" for page in checks.checked for fault in (page.error, *page.problems) if fault]
    for fault in (*faults, *checks.problems):
        say(fault)
    checked = f", of which {len(checks.checked):,} were checked" if len(checks.checked) < checks.found else ""
    say(f"wrote {output}: it shows {len(checks.shown):,} of {counted(checks.found, 'page')}{checked}")
    return SOME_PAGES_SKIPPED if faults or checks.problems else 0
