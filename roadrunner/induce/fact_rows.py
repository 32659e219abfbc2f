"""Tells a row of facts from a list, where the markup is the same for both.

`<li>$12</li><li>3 May</li><li>45 min</li>` looks like a list, but its values show three facts: each position holds
its own sort of value on every page. The items of a real list come in any number, and their sorts in any order.
"""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable
from functools import lru_cache
from itertools import chain, groupby, pairwise
from math import fsum, log2
from typing import TypeVar

from roadrunner.grammar.notation import VOID
from roadrunner.induce.optionals import EVIDENCE, Seat, line_up, presence_cost
from roadrunner.induce.pieces import Piece, Pieces
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.tree import Node, cues_of

# A fact is a value, perhaps with a unit or a remark, and a row has no more facts than this.
STRINGS_OF_A_FACT, FACTS_IN_A_ROW = 2, 12
# In bits: a seat of its own, and a list that is as long as in every other sample.
SEAT, SAME_LENGTH = 4, 2
# Values of one sort are facts only if nearly all samples, and so many, have the same number of them.
NEARLY_ALL, FEWEST_SAMPLES = 0.95, 3
_LINK, _EMPTY = "@", "-"
_FIRST_STEP = re.compile(r"(?:(?:https?:)?//[^/]+)?[./]*([A-Za-z_.-]+)[/?]")

_T = TypeVar("_T")
Row = tuple[str, ...]  # the sort of each value


def lone_link(node: Node) -> Node | None:
    """The link around a node's only string."""
    while node.strings == 1 and node.children and node.tag != "a":
        node = next(child for child in node.children if child.strings)
    return node if node.tag == "a" and node.strings == 1 else None


def destination(link: Node) -> str:
    """What sort of page a link leads to, such as `@team`; only `@` if its address does not tell."""
    found = _FIRST_STEP.match(link.attributes.get("href") or "")
    return _LINK + (found[1] if found else "")


def sort_of_text(text: str, landmarks: Container[str]) -> str:
    """Its kind, such as price or date, or else its unit or form."""
    kind = kind_of(text)
    return kind if kind != WORDS else next((cue for cue in reversed(cues_of(text)) if cue in landmarks), WORDS)


def sort_of(node: Node, landmarks: Container[str]) -> str:
    """What sort of value an element holds. "" if it holds only markup, or too much to be one fact."""
    if not node.shape and node.tag not in VOID:
        return _EMPTY
    if not 0 < node.strings <= STRINGS_OF_A_FACT + 1:
        return ""
    if link := lone_link(node):
        return destination(link)
    sorts = [sort for each in node.walk() if each.text and (sort := sort_of_text(each.text, landmarks)) != FILLER]
    if len(sorts) > STRINGS_OF_A_FACT:
        return ""
    return _LINK * any(feature.endswith(">a") or node.tag == "a" for feature in node.shape) + " ".join(sorts)


def holds_facts(seat: Seat, pieces: Pieces) -> bool:
    """Whether the runs of an iterator are rows of facts, or have such rows between other elements."""
    anchor = -1 - seat.symbol
    rows: Counter[Row] = Counter()
    is_broken = False
    for number, weight in seat.members.items():
        run = [pieces[each] for square in pieces[number].squares for each in square]
        items = [piece for piece in run if piece.symbol == anchor or not piece.filler]
        for is_item, group in groupby(items, lambda piece: piece.symbol == anchor):
            if is_item:
                rows[tuple("" if piece.labelled or piece.sort == FILLER else piece.sort for piece in group)] += weight
            is_broken |= not is_item
    if is_broken and len(set(chain(*rows))) < 2:
        return False  # an advertisement after every third item does not make the three a row
    return _are_facts(_without_gaps(rows))


def _without_gaps(rows: Counter[Row]) -> frozenset[tuple[Row, int]]:
    """An empty value is of the sort that its position has in another row. No rows are left if it has none."""
    usual = {at: sort for row in sorted(rows, key=rows.__getitem__) for at, sort in enumerate(row) if sort != _EMPTY}
    filled = _tally(
        (tuple(usual.get(at, "") if sort == _EMPTY else sort for at, sort in enumerate(row)), times)
        for row, times in rows.items()
    )
    return frozenset(filled.items() if all(row and all(row) for row in filled) else ())


@lru_cache(maxsize=1024)
def _are_facts(rows: frozenset[tuple[Row, int]]) -> bool:
    """Whether the rows, each with its count, take fewer bits as facts than as a list."""
    total = sum(times for _, times in rows)
    if total < 2:
        return False
    lengths = _tally((len(row), times) for row, times in rows)
    sorts = _tally((sort, times) for row, times in rows for sort in row)
    is_fixed = max(lengths.values()) >= NEARLY_ALL * total
    if not 1 < max(lengths) <= FACTS_IN_A_ROW:
        return False
    if len(sorts) == 1 and (not is_fixed or total < FEWEST_SAMPLES or _LINK in min(sorts)):
        return False  # a few links are as often the top of a list
    pieces, symbols = Pieces(), sorted(sorts)
    strings = {tuple(pieces.number(Piece(symbols.index(sort))) for sort in row): n for row, n in sorted(rows)}
    seats, _ = line_up(Counter(strings), pieces)
    if any(a.symbol == b.symbol and max(a.count, b.count) < total for a, b in pairwise(seats)):
        return False  # the end of a list
    if _is_cycle([seat.symbol for seat in seats]):
        return False
    a_row = sorts.total() / total * _entropy(sorts.values()) + _entropy(lengths.values()) + SAME_LENGTH * is_fixed
    as_list = SEAT + len(sorts) + min(total, EVIDENCE) * a_row
    return SEAT * len(seats) + presence_cost(seats, total) < as_list


def _is_cycle(sorts: list[int]) -> bool:
    """Sorts that take turns, as names and prices may, are those of a list's records."""
    return len(set(sorts)) > 1 and any(sorts[size:] == sorts[:-size] for size in range(2, len(sorts) // 2 + 1))


def _tally(pairs: Iterable[tuple[_T, int]]) -> Counter[_T]:
    counts: Counter[_T] = Counter()
    for key, times in pairs:
        counts[key] += times
    return counts


def _entropy(counts: Collection[int]) -> float:
    total = sum(counts)
    return -fsum(count / total * log2(count / total) for count in counts)
