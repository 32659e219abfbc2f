"""Candidate squares: the blocks whose repetition would explain a mismatch, and how to fold them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from roadrunner.induce.pieces import Piece, Pieces, Sample, String

# The symbols tried as anchors at one step, the most repeated first.
ANCHORS = 4
# A square starts at most this many tokens before its anchor, or else ends with it.
LONGEST_LEAD = 3
# A square may hold its anchor up to this many times, as when each record is three `tr`.
LONGEST_STRIDE = 4
# What stands before less than this share of the anchors is rare.
RARE = 0.25


@dataclass(frozen=True)
class Square:
    anchor: int  # the symbol that each occurrence has
    lead: tuple[int, ...] = ()  # the symbols before it, nearest first
    closes: bool = False  # the anchor ends the square
    stride: int = 1
    strict: bool = False  # anything unusual between two occurrences ends the list


def candidates(sample: Sample, pieces: Pieces) -> Iterator[Square]:
    repeats: Counter[int] = Counter()
    strings = [pieces.symbols(string) for string in sample]
    for symbols, weight in zip(strings, sample.values(), strict=True):
        repeats.update({symbol: (n - 1) * weight for symbol, n in Counter(symbols).items() if symbol >= 0 and n > 1})
    for anchor, _ in repeats.most_common(ANCHORS):
        having = [symbols for symbols in strings if anchor in symbols]
        yield from _single_squares(anchor, having, sample, pieces)
        counts = [symbols.count(anchor) for symbols in having]
        for stride in range(2, LONGEST_STRIDE + 1):
            if max(counts) >= 2 * stride and all(count % stride in (0, stride - 1) for count in counts):
                yield Square(anchor, stride=stride)


def _single_squares(anchor: int, strings: list[list[int]], sample: Sample, pieces: Pieces) -> Iterator[Square]:
    """The squares that hold their anchor once."""
    between = {symbol for symbols in strings for gap in _gaps(symbols, anchor) for symbol in gap}
    starters = between and between - _rare_blocks(sample, anchor, pieces)
    leads = Counter(_lead(symbols, anchor, starters) for symbols in strings)
    lead = max(leads, key=lambda each: (bool(each), leads[each]))
    for strict in (False, True) if between else (False,):
        yield from (Square(anchor, lead[:length], strict=strict) for length in range(len(lead) + 1))
        if between:
            yield Square(anchor, closes=True, strict=strict)


def _rare_blocks(sample: Sample, anchor: int, pieces: Pieces) -> set[int]:
    """Large blocks that are far fewer than the anchors. They may interrupt a list, but do not start its items."""
    counts = Counter(pieces[number].symbol for string in sample for number in string)
    large = {pieces[number].symbol for string in sample for number in string if pieces[number].bulk}
    return {symbol for symbol in large if counts[symbol] < RARE * counts[anchor]}


def _gaps(symbols: list[int], anchor: int) -> list[list[int]]:
    places = [index for index, symbol in enumerate(symbols) if symbol == anchor]
    return [symbols[start + 1 : end] for start, end in pairwise(places)]


def _lead(symbols: list[int], anchor: int, between: set[int]) -> tuple[int, ...]:
    first = start = symbols.index(anchor)
    while start and first - start < LONGEST_LEAD and symbols[start - 1] in between:
        start -= 1
    return tuple(symbols[start:first][::-1])


def fold(sample: Sample, square: Square, pieces: Pieces) -> dict[String, String]:
    """Each string with its runs of the square folded, each run into one piece."""
    step = -1 if square.closes else 1
    strings = {string: pieces.symbols(string[::step]) for string in sample}
    breaks = _breaks(sample, strings, square, pieces)
    runs = {string: _runs(symbols, square, breaks) for string, symbols in strings.items()}
    # The last square of a run has no next one to end it, so it goes as far as the others are seen to go.
    inner = {
        tuple(symbols[anchor:end])
        for string, symbols in strings.items()
        for run in runs[string]
        for (_, anchor), (end, _) in pairwise(run)
    }
    follows = {pair for tail in inner for pair in pairwise(tail)}
    longest = max(map(len, inner), default=1)
    folded = {}
    for string, symbols in strings.items():
        ordered, result, done = string[::step], list[int](), 0
        for index, run in enumerate(runs[string]):
            limit = runs[string][index + 1][0][0] if index + 1 < len(runs[string]) else len(symbols)
            end = run[-1][1] + 1
            while end < limit and (symbols[end - 1], symbols[end]) in follows:
                if end >= run[-1][1] + longest and symbols[end - 1] != symbols[end]:
                    break  # only an inner list may be longer than any before it
                end += 1
            cuts = [start for start, _ in run] + [end]
            squares = tuple(ordered[a:b][::step] for a, b in pairwise(cuts))[::step]
            result += (*ordered[done : cuts[0]], pieces.number(Piece(-1 - square.anchor, squares=squares)))
            done = end
        folded[string] = (*result, *ordered[done:])[::step]
    return folded


def _breaks(sample: Sample, strings: dict[String, list[int]], square: Square, pieces: Pieces) -> set[int]:
    """The symbols that cannot be inside a list: other lists, and labels that stand once."""
    repeated = {symbol for symbols in strings.values() for symbol, count in Counter(symbols).items() if count > 1}
    breaks = {symbol for symbols in strings.values() for symbol in symbols if symbol < 0}
    labels: Counter[int] = Counter()
    for string, weight in sample.items():
        labels.update({pieces[number].symbol: weight for number in set(string) if pieces[number].labelled})
    rows = [symbol for symbol, count in labels.items() if symbol not in repeated and 2 * count >= sample.total()]
    breaks.update(rows if len(rows) > 1 else ())  # one alone may be an advertisement among the records
    return breaks | _unusual(strings, square.anchor, repeated) if square.strict else breaks


def _unusual(strings: dict[String, list[int]], anchor: int, repeated: set[int]) -> set[int]:
    """The symbols that stand between some anchors, but not between most."""
    gaps = [set(gap) for symbols in strings.values() for gap in _gaps(symbols, anchor)]
    seen = Counter(symbol for gap in gaps for symbol in gap)
    return {symbol for symbol, count in seen.items() if 2 * count <= len(gaps) or symbol not in repeated}


def _runs(symbols: list[int], square: Square, breaks: set[int]) -> list[list[tuple[int, int]]]:
    """For each run, where each of its squares starts and where that one's anchor is."""
    runs: list[list[tuple[int, int]]] = []
    last = -1
    for anchor in [index for index, symbol in enumerate(symbols) if symbol == square.anchor][:: square.stride]:
        start = anchor
        for symbol in square.lead:
            if start - 1 > last and symbols[start - 1] == symbol:
                start -= 1
        if not runs or not breaks.isdisjoint(symbols[last + 1 : start]):
            runs.append([])
        runs[-1].append((start, anchor))
        last = anchor
    return runs
