"""Which pages a report checks, and which of those it shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.extract.extractor import Extractor
from roadrunner.io.pages import Input, open_page
from roadrunner.page.parser import Parsing
from roadrunner.report.page_names import natural_key

# Enough to judge a wrapper by, in a file of a few megabytes.
SHOWN = 20
# Checking so many takes a few seconds, and is likely to meet a fault that one page in a hundred has.
CHECKED = 500
# Below this fit a page has lost a part worth looking at, though it is still extracted.
GOOD_FIT = 0.9
# Up to one shown page in so many is chosen for fitting badly.
BAD_SHARE = 3

T = TypeVar("T")


class Checked(NamedTuple):
    source: Input
    name: str
    fit: float
    error: str | None
    is_readable: bool = True


@dataclass
class Tally:
    """What happened to the pages."""

    found: int = 0
    checked: list[Checked] = field(default_factory=list)
    shown: list[Checked] = field(default_factory=list)
    guessed: dict[str, str] = field(default_factory=dict)  # each guessed encoding, with the first page that had it


def check_pages(sources: Iterable[Input], extractor: Extractor, how: Parsing, sample: int, tally: Tally) -> None:
    if sample < 1:
        raise RoadrunnerError(f"a sample of {sample} pages is impossible; ask for 1 or more")
    for number, source in _thinned(sources, max(CHECKED, sample), tally):
        name = source.name or f"page {number}"
        try:
            page = open_page(source, how)
        except PageError as error:
            tally.checked.append(Checked(source, name, 0.0, str(error), is_readable=False))
            continue
        if page.guessed_encoding:
            tally.guessed.setdefault(page.guessed_encoding, name)
        tally.checked.append(Checked(source, name, *extractor.extract(page)[:2]))
    if not tally.checked:
        raise RoadrunnerError("no pages were given; pass the pages to show")
    tally.checked.sort(key=lambda page: natural_key(page.name))
    readable = [page for page in tally.checked if page.is_readable]
    if not readable:
        raise RoadrunnerError(f"no page can be shown: {tally.checked[0].name}: {tally.checked[0].error}")
    bad = sorted((at for at, page in enumerate(readable) if page.fit < GOOD_FIT), key=lambda at: readable[at].fit)
    worst = bad[: sample // BAD_SHARE]
    rest = _spread([at for at in range(len(readable)) if at not in worst], sample - len(worst))
    tally.shown = [readable[at] for at in sorted((*worst, *rest))]


def _thinned(sources: Iterable[Input], most: int, tally: Tally) -> list[tuple[int, Input]]:
    """Evenly spaced pages with their numbers, from a stream of unknown length, in bounded memory."""
    kept, step = [], 1
    for index, source in enumerate(sources):
        tally.found = index + 1
        if index % step == 0:
            kept.append((index + 1, source))
        if len(kept) == 2 * most:
            kept, step = kept[::2], 2 * step
    return _spread(kept, most)


def _spread(items: Sequence[T], most: int) -> list[T]:
    size = min(most, len(items))
    return [items[index * len(items) // size] for index in range(size)]
