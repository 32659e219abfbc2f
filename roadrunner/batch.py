"""Extraction over many pages, in this process or in workers. A bad page is a result, not an exception."""

import re
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extract.extractor import Extracted, Style
from roadrunner.extract.fill import Columns, Fill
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


class Run:
    """Judges the results of one run: what is wrong with each page, and then with all of them together."""

    def __init__(self, columns: Columns | None, *, strict: bool = False, min_rows: int = 0) -> None:
        """`columns` are those that the results hold, or None if they hold pairs."""
        if type(min_rows) is not int or min_rows < 0:
            raise RoadrunnerError(f"{min_rows!r} is no number of rows; ask for 0 or more")
        self._columns, self._strict, self._min_rows = columns, strict, min_rows
        self.fill = Fill(columns) if columns else None
        self.pages = self.skipped = self.without_records = self.rows = 0
        self.faults: Counter[str] = Counter()  # the pages that had a problem, by its subject

    def add(self, result: Result) -> list[str]:
        """The problems of a page. If the run is strict, a problem or a skipped page is an error."""
        self.pages += 1
        problems = result.problems
        if result.error:
            self.skipped += 1
        else:
            rows = len(result.data)
            if self._columns and self.fill:
                count = self._columns.count(result.data)
                self.fill.add(count)
                rows, problems = count.rows, problems + self._columns.unmet(count)
            self.rows += rows
            self.without_records += not rows
        if self._strict and (result.error or problems):
            raise PageError(f"{self.name_of(result)}: {result.error or problems[0]}")
        return list(dict.fromkeys(problems)) if problems else problems

    def warnings(self, result: Result) -> list[str]:
        """Adds a page, and words its problems without saying the same thousands of times."""
        lines = []
        for problem in self.add(result):
            subject = problem.partition(": ")[0]
            self.faults[subject] += 1
            if self.faults[subject] <= EXAMPLES_OF_A_FAULT:
                lines.append(f"{self.name_of(result)}: {problem}")
        return lines

    def name_of(self, result: Result) -> str:
        return result.name or f"page {self.pages}"

    def last_warnings(self) -> list[str]:
        """The counts of problems that were not shown, and the lost columns, which in a strict run are an error."""
        losses = self.fill.losses() if self.fill else []
        if self._strict and losses:
            raise PageError(losses[0])
        more = [(subject, count - EXAMPLES_OF_A_FAULT) for subject, count in self.faults.items()]
        return [f"{count:,} more like that: {subject}" for subject, count in more if count > 0] + losses

    def check_rows(self) -> None:
        if self.rows < self._min_rows:
            raise RoadrunnerError(
                f"too few rows: {self.rows:,}, where at least {self._min_rows:,} were asked for;"
                " see `roadrunner check`, and whether all pages were fetched"
            )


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
