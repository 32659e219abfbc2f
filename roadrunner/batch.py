"""Extraction over many pages, in this process or in workers. A bad page is a result, not an exception."""

import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extract.extractor import Extracted, Style
from roadrunner.io.pages import Input, open_page
from roadrunner.io.workers import ordered_map
from roadrunner.page.parser import Page, Parsing

# Examples enough to see what is wrong with a field; after these its faults are only counted.
EXAMPLES_OF_A_FAULT = 5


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


class Faults:
    """Words the values that could not be given as asked, without saying the same thousands of times."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def to_report(self, name: str, result: Result) -> list[str]:
        lines = []
        for problem in dict.fromkeys(result.problems):
            subject = problem.partition(": ")[0]
            self.counts[subject] += 1
            if self.counts[subject] <= EXAMPLES_OF_A_FAULT:
                lines.append(f"{name}: {problem}")
        return lines

    def unreported(self) -> Iterator[str]:
        for subject, count in self.counts.items():
            if count > EXAMPLES_OF_A_FAULT:
                yield f"{count - EXAMPLES_OF_A_FAULT:,} more like that: {subject}"


def check_base_url(base_url: str | None, absolute_urls: bool) -> None:
    """In either case URLs would stay relative, without a word."""
    if base_url is not None and not absolute_urls:
        raise RoadrunnerError("a base URL serves only absolute URLs; ask for those too, or leave it out")
    if base_url is not None and not re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*://", base_url.strip()):
        raise RoadrunnerError(f"the base URL {base_url!r} is not absolute; give one such as https://shop.example/")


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
