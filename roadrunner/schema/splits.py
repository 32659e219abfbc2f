"""Strings with parts, such as `2022 · 27728 km · Hybrid`. Where one is missing or added, the values tell the others."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING

from roadrunner.schema.model import Cut

if TYPE_CHECKING:
    from roadrunner.schema.profiles import Profile

# One reading is chosen over another if it is less surprising by this much, in nats.
CLEAR_LEAD = 1.0
# With more pieces than this beyond the usual ones, a string is something else, and there are too many readings to try.
MOST_ADDED = 3
_PUNCTUATION = re.compile(r"\)? [-–—|·•/] |\)?[;,] | \(|\) ")
Profiles = Sequence["Profile | None"]


def part_of(cut: Cut, profiles: Callable[[], Profiles], text: str) -> str | None:
    """By position if the string has its usual delimiters; else by `place_parts`."""
    if all(text.count(mark) == times for mark, times in _marks(cut).items()):
        return cut.apply(text)
    parts = place_parts(text, cut, profiles())
    return None if parts is None else parts[cut.part]


def place_parts(text: str, cut: Cut, profiles: Profiles) -> list[str] | None:
    """The text of each part, empty for one that is missing; or None if no reading is clearly the best.

    `profiles` has an entry for each part of the cut. A cut that was made for one part alone goes by position.
    """
    size = len(cut.delimiters) + 1
    if cut.from_end or sum(profile is not None for profile in profiles) < 2:
        return [cut._replace(part=part).apply(text) for part in range(size)]
    edges = _edges(cut)
    pieces = re.split(f"({'|'.join(map(re.escape, sorted(_marks(cut), key=len, reverse=True)))})", text)
    count = len(pieces) // 2 + 1
    if count > size + MOST_ADDED:
        return None
    readings = {
        tuple(_bare(text, *edge) for text, edge in zip(texts, edges, strict=True)): sum(
            map(_cost, texts, edges, profiles)
        )
        for texts in _readings(pieces, count, size)
    }
    best, *others = sorted(readings, key=readings.__getitem__)
    return list(best) if not others or readings[others[0]] - readings[best] >= CLEAR_LEAD else None


@lru_cache(maxsize=256)
def _marks(cut: Cut) -> Counter[str]:
    """The delimiters without the template words beside them."""
    return Counter(found[0] if (found := _PUNCTUATION.search(each)) else each for each in cut.delimiters)


def _edges(cut: Cut) -> list[tuple[str, str]]:
    """The template words before and after each part, such as its unit."""
    halves = [_PUNCTUATION.split(each, 1) if _PUNCTUATION.search(each) else ["", ""] for each in cut.delimiters]
    return list(zip([cut.prefix, *(b for _, b in halves)], [*(a for a, _ in halves), cut.suffix], strict=True))


def _readings(pieces: list[str], count: int, size: int) -> list[list[str]]:
    """`pieces` has the delimiters between them. Too few leave parts empty; too many are joined to a neighbour."""
    if count <= size:
        chosen = (dict(zip(parts, pieces[::2], strict=True)) for parts in combinations(range(size), count))
        return [[texts.get(part, "") for part in range(size)] for texts in chosen]
    bounds = ((0, *starts, count) for starts in combinations(range(1, count), size - 1))
    return [["".join(pieces[2 * each[at] : 2 * each[at + 1] - 1]) for at in range(size)] for each in bounds]


def _bare(text: str, before: str, after: str) -> str:
    return text.removeprefix(before).removesuffix(after).strip()


def _cost(text: str, edge: tuple[str, str], profile: "Profile | None") -> float:
    """Its surprise, less a clear lead for each of the part's own template words that it has."""
    if not text:
        return 0.0
    signs = [
        has(words) for has, words in zip((text.startswith, text.endswith), edge, strict=True) if words.strip("() ")
    ]
    return (profile.surprise(_bare(text, *edge)) if profile else 0.0) + CLEAR_LEAD * sum(1 - 2 * sign for sign in signs)
