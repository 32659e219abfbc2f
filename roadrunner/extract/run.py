"""The verdict on a run: what is wrong with each page, and then with all of them together."""

from collections import Counter
from typing import Any, NamedTuple

from roadrunner.errors import PageError
from roadrunner.extract.fill import Columns, Fill

# Examples enough to see what is wrong with a field; after these its faults are only counted.
EXAMPLES_OF_A_FAULT = 5


class Result(NamedTuple):
    """A page's verdict, with its name and its data."""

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
    def __init__(self, columns: Columns | None, *, strict: bool = False) -> None:
        """`columns` are those that the results hold, or None if they hold pairs."""
        self._columns, self._strict = columns, strict
        self._fill = Fill(columns) if columns else None
        self.pages = self.skipped = self.with_problems = self.without_records = self.rows = 0
        self.faults: Counter[str] = Counter()  # the pages that had a problem, by its subject

    def add(self, result: Result) -> list[str]:
        """The problems of a page. If the run is strict, a problem or a skipped page is an error."""
        self.pages += 1
        problems = result.problems
        if result.error:
            self.skipped += 1
        else:
            rows = len(result.data)
            if self._columns and self._fill:
                cells = self._columns.cells(result.data)
                self._fill.add(cells)
                rows, problems = cells.rows, problems + self._columns.unmet(cells)
            self.rows += rows
            self.without_records += not rows
            self.with_problems += bool(problems)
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

    def lost_columns(self) -> dict[str, str]:
        """The columns that are far emptier than in the sample, or hold something else, each with its warning."""
        return {column.name: fault for column, _, fault in self._fill.shares() if fault} if self._fill else {}

    def last_warnings(self) -> list[str]:
        """The counts of problems that were not shown, and the lost columns, which in a strict run are an error."""
        losses = list(self.lost_columns().values())
        if self._strict and losses:
            raise PageError(losses[0])
        more = [(subject, count - EXAMPLES_OF_A_FAULT) for subject, count in self.faults.items()]
        return [f"{count:,} more like that: {subject}" for subject, count in more if count > 0] + losses

    def summary(self) -> dict[str, Any]:
        shares = list(self._fill.shares()) if self._fill else []
        columns = {
            column.name: {"filled": share and round(share, 3), "sample": round(column.expected, 3), "lost": bool(fault)}
            for column, share, fault in shares
        }
        pages = {"pages": self.pages, "fitting": self.pages - self.skipped, "with_problems": self.with_problems}
        return pages | {"rows": self.rows, "columns": columns, "problems": [fault for *_, fault in shares if fault]}
