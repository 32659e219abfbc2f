"""Extraction over many pages, in this process or in workers. A bad page is a result, not an exception."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from roadrunner.errors import PageError
from roadrunner.extract.extractor import Extracted, Style
from roadrunner.extract.run import Result
from roadrunner.io.pages import Input, open_page
from roadrunner.io.workers import ordered_map
from roadrunner.page.parser import Page, Parsing


class Extracts(Protocol):
    def extract(self, page: Page) -> Extracted: ...


class Compiles(Protocol):
    def _extractor(self, form: str, style: Style) -> Extracts: ...


@dataclass(frozen=True)
class Job:
    """All that a worker needs, sent to it once."""

    wrapper: Compiles
    form: str
    style: Style
    how: Parsing

    def __call__(self, source: Input) -> Result:
        try:
            page = open_page(source, self.how, quick=True)
            extracted = self.wrapper._extractor(self.form, self.style).extract(page)
            if extracted.error:
                # Measuring the depth adds a fifth to a parse, so it is done only where it may be the cause.
                open_page(source, self.how)
        except PageError as error:
            return Result(source.name, 0.0, str(error))
        return Result(source.name, *extracted, page.guessed_encoding)

    def results(
        self, sources: Iterable[Input], jobs: int | None = 1, executor: object = None
    ) -> Generator[Result, None, None]:
        self.wrapper._extractor(self.form, self.style)  # compiled before workers fork, so that each need not
        with closing(ordered_map(self, sources, jobs=jobs, executor=executor)) as results:
            yield from results
