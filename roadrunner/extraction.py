"""One pass over many pages, with one wrapper or several. The library's rows and the command's output come from it."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extract.extractor import Style
from roadrunner.extract.run import Result, Run
from roadrunner.grammar.terms import Element
from roadrunner.io.layouts import Layout
from roadrunner.io.pages import Input
from roadrunner.io.voice import Voice
from roadrunner.schema.model import AND, Schema

# The forms of a page's data: one nested record, the rows of one table, or labels with their values.
RECORDS, ROWS, PAIRS = "records", "rows", "pairs"


@dataclass(frozen=True)
class Request:
    """Which values are asked for, and in what form."""

    table: str | None = None
    fields: Sequence[str] | None = None
    typed: bool = False
    locale: str | None = None
    text: str = "plain"
    absolute_urls: bool = False
    base_url: str | None = None
    list_separator: str = AND
    strict: bool = False
    min_rows: int = 0
    jobs: int | None = 1
    executor: object = None

    def __post_init__(self) -> None:
        # In either case URLs would stay relative, without a word.
        if self.base_url is not None and not self.absolute_urls:
            raise RoadrunnerError("a base URL serves only absolute URLs; ask for those too, or leave it out")
        if (url := self.base_url) is not None and not re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*://", url.strip()):
            raise RoadrunnerError(f"the base URL {url!r} is not absolute; give one such as https://shop.example/")
        if self.text not in ("plain", "markdown", "html"):
            raise RoadrunnerError(f"there is no form of text {self.text!r}; choose plain, markdown or html")
        if isinstance(self.fields, str):
            raise RoadrunnerError('fields are named in a list, not in one str; pass ["title", "price"]')
        if type(self.min_rows) is not int or self.min_rows < 0:
            raise RoadrunnerError(f"{self.min_rows!r} is no number of rows; ask for 0 or more")
        if self.locale is not None:
            from roadrunner.schema.column_types import conventions_of

            if not self.typed:
                raise RoadrunnerError("a locale serves only typed values; add --typed, or leave it out")
            conventions_of(self.locale)

    @property
    def style(self) -> Style:
        return Style(self.list_separator, self.typed, self.absolute_urls, self.base_url, text=self.text)


class Part(NamedTuple):
    """One wrapper's share of an extraction."""

    layout: Layout  # of its rows, which start with `_source`; a column that is always empty has the type ""
    run: Run
    name: str = ""  # where there are several
    grammar: Element | None = None
    schema: Schema | None = None
    notes: Sequence[str] = ()


# Each page's result, with the index of the part that gave it.
Results = Callable[[Iterable[Input]], Generator[tuple[int, Result], None, None]]


class Extraction:
    """Passes the results on, and says what is wrong with them."""

    def __init__(self, parts: Sequence[Part], results: Results, request: Request, voice: Voice) -> None:
        self.parts, self._results, self.request, self.voice = parts, results, request, voice
        self.layout = _joined([part.layout for part in parts], request.fields if len(parts) > 1 else None)
        self._notes = [_of(part, note) for part in parts for note in part.notes] + list(_clashes(parts, self.layout))
        self.pages = self.skipped = 0
        self.is_complete = True

    @property
    def rows(self) -> int:
        return sum(part.run.rows for part in self.parts)

    def counts(self) -> dict[str, Any]:
        return {"pages": self.pages, "skipped": self.skipped, "rows": self.rows, "complete": self.is_complete}

    def results(self, sources: Iterable[Input]) -> Generator[tuple[Result, bool], None, None]:
        """Each with whether its page had a problem. Rows have the columns of `layout`, without `_source`."""
        while self._notes:
            self.voice.note(self._notes.pop(0))
        arrangers = [_arranger(part.layout, self.layout) for part in self.parts]
        with closing(self._results(sources)) as results:
            for index, result in results:
                has_problem = self._judge(self.parts[index].run, result)
                arrange = None if result.error else arrangers[index]
                yield result._replace(data=list(map(arrange, result.data))) if arrange else result, has_problem

    def _judge(self, run: Run, result: Result) -> bool:
        self.pages += 1
        name, before = result.name or f"page {self.pages}", run.faults.total()
        self.voice.guessed(result.guessed_encoding, name)
        for line in run.warnings(result if result.name else result._replace(name=name)):
            self.warn(line)
        if result.error:
            self.skipped, self.is_complete = self.skipped + 1, False
            self.voice.skipped(name, result.error)
        return run.faults.total() > before

    def warn(self, text: str) -> None:
        if self.request.strict:
            raise PageError(text)
        self.is_complete = False
        self.voice.warning(text)

    def finish(self) -> None:
        """Says what only the whole run shows."""
        for part in self.parts:
            for line in part.run.last_warnings():
                self.warn(_of(part, line))

    def check_rows(self) -> None:
        if self.rows < self.request.min_rows:
            raise RoadrunnerError(
                f"too few rows: {self.rows:,}, where at least {self.request.min_rows:,} were asked for;"
                " see `roadrunner check`, and whether all pages were fetched"
            )

    def dicts(self, sources: Iterable[Input]) -> Iterator[dict[str, object]]:
        with closing(self.results(sources)) as results:
            for result, _ in results:
                for row in result.data or ():
                    yield dict(zip(self.layout.columns, (result.name, *row), strict=True))

    def all_dicts(self, sources: Iterable[Input]) -> Iterator[dict[str, object]]:
        yield from self.dicts(sources)
        self.finish()
        self.check_rows()


def _of(part: Part, text: str) -> str:
    return f"{part.name}: {text}" if part.name else text


def _joined(layouts: Sequence[Layout], chosen: Sequence[str] | None) -> Layout:
    """The columns of all, or those chosen. One that has several types is text, unless they are all numbers."""
    names: list[str] = []
    kinds: dict[str, set[str]] = {}
    for layout in layouts:
        for before, name, kind in zip(("", *layout.columns), layout.columns, layout.types, strict=False):
            if name not in kinds:
                names.insert(names.index(before) + 1 if kind == "currency" and before else len(names), name)
            kinds.setdefault(name, set()).add("text" if kind == "currency" else kind)
    names = names if chosen is None else list(dict.fromkeys(("_source", *chosen)))
    own = [kinds[name] - {""} for name in names]
    types = [each.pop() if len(each) == 1 else "decimal" if each == {"integer", "decimal"} else "text" for each in own]
    return Layout(layouts[0].name, tuple(names), tuple(types))


def _clashes(parts: Sequence[Part], whole: Layout) -> Iterator[str]:
    for name in (name for name, kind in zip(whole.columns, whole.types, strict=True) if kind == "text"):
        kinds = {part.name: dict(zip(part.layout.columns, part.layout.types, strict=True)).get(name) for part in parts}
        if typed := [part for part, kind in kinds.items() if kind and kind not in ("text", "currency")]:
            others = ", ".join(part for part, kind in kinds.items() if kind and kind != kinds[typed[0]])
            yield f"{name} is a {kinds[typed[0]]} in {typed[0]}, but not in {others}; see `edit --match` and --type"


def _arranger(own: Layout, whole: Layout) -> Callable[[Sequence[object]], list[object]] | None:
    if own.columns == whole.columns:
        return None
    places = [own.columns.index(name) - 1 if name in own.columns else None for name in whole.columns[1:]]
    return lambda row: [None if place is None else row[place] for place in places]
