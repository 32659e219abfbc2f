"""Extraction over many pages, in this process or in workers. A bad page is a result, not an exception."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from roadrunner.errors import PageError
from roadrunner.extraction.extractor import Extracted, Style
from roadrunner.io.pages import Input, open_page
from roadrunner.io.workers import ordered_map
from roadrunner.page.parsing import Page, Parsing


class Extracts(Protocol):
    def extract(self, page: Page) -> Extracted: ...


class Compiles(Protocol):
    def _extractor(self, form: str, style: Style) -> Extracts: ...


class Result(NamedTuple):
    name: str | None
    fit: float
    error: str | None
    data: Any = None
    problems: list[str] = []  # noqa: RUF012 (never changed)
    guessed_encoding: str | None = None

    def record(self) -> dict[str, Any]:
        """The page as JSON Lines gives it."""
        about = {"_source": self.name, "_fit": self.fit}
        return about | ({"_error": self.error} if self.error else self.data)


@dataclass(frozen=True)
class Job:
    """All that a worker needs, sent to it once."""

    wrapper: Compiles
    form: str
    style: Style
    how: Parsing

    def __call__(self, source: Input) -> Result:
        try:
            page = open_page(source, self.how)
        except PageError as error:
            return Result(source.name, 0.0, str(error))
        return Result(source.name, *self.wrapper._extractor(self.form, self.style).extract(page), page.guessed_encoding)

    def results(
        self, sources: Iterable[Input], jobs: int | None = 1, executor: object = None
    ) -> Generator[Result, None, None]:
        self.wrapper._extractor(self.form, self.style)  # compiled before workers fork, so that each need not
        with closing(ordered_map(self, sources, jobs=jobs, executor=executor)) as results:
            yield from results
