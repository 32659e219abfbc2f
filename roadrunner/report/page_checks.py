"""Which pages a report checks, and which of those it shows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extract.extractor import Extractor, Style
from roadrunner.extract.fill import Columns
from roadrunner.extract.run import Result, Run
from roadrunner.grammar.terms import Element
from roadrunner.io.pages import Input, open_page
from roadrunner.page.parser import Parsing
from roadrunner.report.page_names import natural_key
from roadrunner.schema.model import Schema

# Enough to judge a wrapper by, in a file of a few megabytes.
SHOWN = 20
# Checking so many takes a few seconds, and is likely to meet a fault that one page in a hundred has.
CHECKED = 500
# Below this fit a page has lost a part worth looking at, though it is still extracted.
GOOD_FIT = 0.9
# Up to one shown page in so many is chosen for fitting badly, or for its problems.
BAD_SHARE = 3

T = TypeVar("T")


class Checked(NamedTuple):
    source: Input
    name: str
    fit: float
    error: str | None
    problems: list[str]


class PageChecks:
    """What `extract` says of the pages that are checked, and those of them that are shown."""

    def __init__(
        self, grammar: Element, schema: Schema, sources: Iterable[Input], how: Parsing, sample: int | None
    ) -> None:
        if (sample := SHOWN if sample is None else sample) < 1:
            raise RoadrunnerError(f"a sample of {sample} pages is impossible; ask for 1 or more")
        extractor, run = Extractor(grammar, schema, Style(), schema.table()), Run(Columns(schema, nested=False))
        self.found, self.checked, readable = 0, list[Checked](), list[Checked]()
        self.guessed: dict[str, str] = {}  # each guessed encoding, with the first page that had it
        for name, source in sorted(self._thinned(sources, max(CHECKED, sample)), key=lambda each: natural_key(each[0])):
            try:
                page = open_page(source, how)
            except PageError as error:
                self.checked.append(Checked(source, name, 0.0, str(error), run.add(Result(name, 0.0, str(error)))))
                continue
            if page.guessed_encoding:
                self.guessed.setdefault(page.guessed_encoding, name)
            result = Result(name, *extractor.extract(page))
            self.checked.append(Checked(source, name, result.fit, result.error, run.add(result)))
            readable.append(self.checked[-1])
        if not self.checked:
            raise RoadrunnerError("no pages were given; pass the pages to show")
        if not readable:
            raise RoadrunnerError(f"no page can be shown: {self.checked[0].name}: {self.checked[0].error}")
        self.problems = list(run.lost_columns().values())
        bad = [at for at, page in enumerate(readable) if page.fit < GOOD_FIT or page.problems]
        worst = sorted(bad, key=lambda at: readable[at].fit)[: sample // BAD_SHARE]
        rest = _spread([at for at in range(len(readable)) if at not in worst], sample - len(worst))
        self.shown = [readable[at] for at in sorted((*worst, *rest))]

    def _thinned(self, sources: Iterable[Input], most: int) -> list[tuple[str, Input]]:
        """Evenly spaced pages with their names, from a stream of unknown length, in bounded memory."""
        kept, step = [], 1
        for index, source in enumerate(sources):
            self.found += 1
            if index % step == 0:
                kept.append((source.name or f"page {self.found}", source))
            if len(kept) == 2 * most:
                kept, step = kept[::2], 2 * step
        return _spread(kept, most)


def _spread(items: Sequence[T], most: int) -> list[T]:
    size = min(most, len(items))
    return [items[index * len(items) // size] for index in range(size)]
