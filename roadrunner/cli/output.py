"""The output of `run` and `extract`, and the line that sums it up."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from roadrunner.cli.messages import SOME_PAGES_SKIPPED, Messages, counted, say, with_progress
from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.export import Target, export
from roadrunner.extraction import ROWS, Extraction, Request
from roadrunner.io.pages import Input
from roadrunner.page.parser import Parsing
from roadrunner.tabular import Tabular, taken


class Output:
    """Checks the output options at once, so that a mistake is told before any page is read."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._scheduler = options["scheduler"]
        try:
            self._request, self.target = Request(**taken(options, Request)), Target(**taken(options, Target))
            self.target.check(self._request)
        except RoadrunnerError as error:
            raise click.UsageError(str(error)) from None
        self.target.check_writable()

    def write(
        self,
        extractor: Tabular,
        find: Callable[[Sequence[Path]], Iterable[Input]],
        how: Parsing,
        voice: Messages,
        is_complete: bool = True,
    ) -> int:
        """`find` gives the pages, given the files about to be written. `is_complete` is inference's verdict."""
        request, form = self._request, self.target.form(self._request, extractor._has_records)

        def shown(sources: Iterable[Input]) -> Iterable[Input]:
            return stack.enter_context(closing(with_progress(sources, "extracting")))

        with ExitStack() as stack:
            if self._scheduler:
                from roadrunner.io.workers import scheduler_client

                request = replace(request, executor=stack.enter_context(scheduler_client(self._scheduler)))
            extraction = extractor._extraction(request, form, how, voice)
            extraction.is_complete = is_complete
            try:
                counts = export(extraction, form, lambda outputs: shown(find(outputs)), self.target)
            except PageError as error:
                raise (RoadrunnerError(f"{error} (stopped by --strict)") if request.strict else error) from None
        self._sum_up(extraction, form, counts)
        return 0 if extraction.is_complete else SOME_PAGES_SKIPPED

    def _sum_up(self, extraction: Extraction, form: str, counts: dict[str, Any]) -> None:
        parts, target = extraction.parts, self.target
        if extraction.request.typed and target.format == "parquet" and any(part.run.faults for part in parts):
            say("warning: in Parquet, a value that stays text is null in its column; leave out --typed to keep it")
        summary = counted(extraction.pages - extraction.skipped, "page")
        if form == ROWS:
            summary = f"{counted(extraction.rows, 'row')} from {summary}"
        if len(parts) > 1:
            summary += f" ({', '.join(f'{part.name}: {part.run.pages - part.run.skipped:,}' for part in parts)})"
        others = {"had no records": sum(part.run.without_records for part in parts), "skipped": extraction.skipped}
        summary += "".join(f"; {count:,} {what}" for what, count in others.items() if count)
        if target.key:
            gone = f"{counts['gone']:,} gone" if extraction.is_complete else "none marked as gone, as data is missing"
            summary += f"; {counts['new']:,} new, {counts['changed']:,} changed, {gone}"
        say(f"wrote {target.output}: {summary}" if target.output else summary)
