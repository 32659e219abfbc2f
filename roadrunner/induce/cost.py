"""Description length, in bits: what a wrapper costs to write down, and the data under it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from math import fsum, log2

from roadrunner.induce.optionals import Column
from roadrunner.induce.pieces import Pieces, Sample

# Writing down one token, or one trait of its content. Two places that share traits are cheaper as one list.
TOKEN = 6
OPTIONAL = 3
ITERATOR = 6
# Samples count up to this many. Beyond it any small regularity, such as striped rows, would outweigh the
# wrapper's size, and the same site would get another wrapper from more pages.
EVIDENCE = 8
# For each further sample in which a list has the very same length: real lists vary.
COINCIDENCE = 4
# Plain cells in rows of one width are columns, however alike their values.
CELL_COINCIDENCE = 10_000
# So are a few like parts that nearly all of many records have in the same number, such as the two sides of a match.
FIXED_PARTS, MANY_RECORDS, ALL_RECORDS = 4, 12, 0.95
# A trait tells places apart if this share of a symbol's pieces have it, or this share of the samples, once each.
# Rarer ones are accidents of the data, and would only add noise to the cost.
COMMON = 0.25
STEADY = 0.85
# Among more siblings than this, text that all samples have is a record that they share, and marks no place.
FEW_SIBLINGS = 12
# What stands once in each sample marks a place of its own, and weighs this much more. So does, even more, a date or
# price that no sibling ever has, as a real list is of one kind. Text and ids show that from two samples, and
# other traits from three.
LANDMARK = 3
ODD_KIND = 6
ROLE_SAMPLES = 3
# Burying in a list what each sample has once, such as the recipe between two advertisements.
BURIED = 60
# Lists vary in length; if this share have one length, they count as all the same.
SAME_LENGTH = 0.85
# From here on a fixed length is the size of a page of results, and no coincidence.
PAGE_SIZE = 10


def weigh_traits(sample: Sample, pieces: Pieces) -> dict[int, dict[str, int]]:
    """For each symbol, the traits that count, and how much."""
    sizes: Counter[int] = Counter()
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    steady: dict[int, Counter[str]] = defaultdict(Counter)
    for string, weight in sample.items():
        own: dict[int, Counter[str]] = defaultdict(Counter)
        for number, times in Counter(string).items():
            symbol, traits = pieces[number][:2]
            sizes[symbol] += times * weight
            own[symbol].update(dict.fromkeys(traits, times) if times > 1 else traits)
        for symbol, tally in own.items():
            counts[symbol].update({trait: times * weight for trait, times in tally.items()})
            steady[symbol].update({trait: weight for trait, times in tally.items() if times == 1})
    weights = {}
    for symbol, size in sizes.items():
        weights[symbol] = {
            trait: 1 for trait, count in counts[symbol].items() if count >= COMMON * size and trait[0] != "~"
        }
        for trait, count in steady[symbol].items() if size <= FEW_SIBLINGS * sample.total() else ():
            is_single = count == counts[symbol][trait] and count >= max(ROLE_SAMPLES, COMMON * sample.total())
            if trait[0] == "=" and is_single:
                weights[symbol][trait] = ODD_KIND
            elif count >= max(2, STEADY * sample.total()):
                weights[symbol][trait] = LANDMARK if count >= ROLE_SAMPLES or trait[0] in '"#~' else 1
    return weights


def _entropy(count: int, total: int) -> float:
    share = count / total
    return 0.0 if count in (0, total) else -share * log2(share) - (1 - share) * log2(1 - share)


def presence_cost(columns: Sequence[Column], total: int) -> float:
    """Saying, for each sample, whether each optional is there. Neighbours that are as frequent share one."""
    counts = [count for count, _ in groupby(column.count for column in columns) if count < total]
    return fsum(OPTIONAL + min(total, EVIDENCE) * _entropy(count, total) for count in counts)


def content_cost(column: Column, pieces: Pieces) -> float:
    """Listing the traits of what stands in a column, and saying for each member which of them it has."""
    evidence, weights = min(column.count, EVIDENCE), pieces.weights[column.symbol]
    counts = Counter((count, weights[trait]) for trait, count in column.tally(pieces).items() if trait in weights)
    return TOKEN + fsum(
        traits * (TOKEN + weight * evidence * _entropy(count, column.count))
        for (count, weight), traits in counts.items()
    )


def repeat_cost(column: Column, pieces: Pieces) -> float:
    """The iterator, and all that would be coincidence if its runs really were lists."""
    runs = [(pieces[number].squares, weight) for number, weight in column.members.items()]
    lengths: Counter[int] = Counter()
    for squares, weight in runs:
        lengths[len(squares)] += weight
    if max(lengths) == 1:
        return 0.0
    length, times = lengths.most_common(1)[0]
    first = [pieces[number] for number in runs[0][0][0]]
    if any(piece.cell for piece in first) and 2 * times > column.count:
        return CELL_COINCIDENCE
    if pieces.in_record and length <= FIXED_PARTS and times >= max(MANY_RECORDS, ALL_RECORDS * column.count):
        return CELL_COINCIDENCE
    evidence = min(column.count, EVIDENCE)
    # Whether there is more than one item is a choice in each sample, as an optional is.
    bits = ITERATOR + evidence * _entropy(lengths[1], column.count)
    is_enumeration = length > 2 and any(piece.filler and piece.traits for piece in first)
    if 1 < length < PAGE_SIZE and times >= SAME_LENGTH * column.count and not is_enumeration:
        bits += COINCIDENCE * (evidence - 1)
    singles: Counter[int] = Counter()
    for squares, weight in runs:
        symbols = Counter(pieces[number].symbol for square in squares for number in square if not pieces[number].filler)
        singles.update({symbol: weight for symbol, count in symbols.items() if count == 1 < len(squares)})
    bits += BURIED * sum(count >= max(2, STEADY * column.count) for count in singles.values()) / length
    # Squares that share only their separator are lines of a record, not records.
    shared = Counter(
        symbol
        for squares, _ in runs
        for square in squares
        for symbol in {pieces[number].symbol for number in square if not pieces[number].filler}
    )
    bits += BURIED * (len(shared) > 1 and 2 * max(shared.values()) <= sum(len(squares) for squares, _ in runs))
    # An optional that every run starts with is a heading over groups, which is a list of lists.
    openers = {pieces[squares[0][0]].symbol for squares, _ in runs}
    is_optional = any(pieces[square[0]].symbol not in openers for squares, _ in runs for square in squares)
    return bits + COINCIDENCE * evidence * (len(openers) == 1 and is_optional)
