"""Description length, in bits: what a wrapper costs to write down, and the data under it."""

from collections import Counter, defaultdict
from math import fsum

from roadrunner.induce.fact_rows import holds_facts
from roadrunner.induce.optionals import EVIDENCE, Seat, entropy
from roadrunner.induce.pieces import Piece, Pieces, Sample
from roadrunner.page.tree import resemblance

# Writing down one token, or one trait of its content. Two places that share traits are cheaper as one list.
TOKEN = 6
ITERATOR = 6
# For each further sample in which a list has the very same length: real lists vary.
COINCIDENCE = 4
# For what cannot be a list, such as plain cells in rows of one width, however alike their values.
NO_LIST = 10_000
# A few like parts that nearly all of many records have in the same number are columns, such as the sides of a match.
FIXED_PARTS, MANY_RECORDS, ALL_RECORDS = 4, 12, 0.95
# A trait tells places apart if this share of a symbol's pieces have it, or this share of the samples, once each.
# Rarer ones are accidents of the data, and would only add noise to the cost.
COMMON = 0.25
STEADY = 0.85
# Among more siblings than this, text that all samples have is a record that they share, and marks no place.
FEW_SIBLINGS = 12
# What stands once in each sample marks a place of its own, and weighs this much more. Text and ids show that from two
# samples, and other traits from three.
LANDMARK = 3
ROLE_SAMPLES = 3
# The items of a list are of one kind, so a date or price that no sibling ever has weighs even more.
ODD_KIND = 6
# Burying in a list what each sample has once, such as the recipe between two advertisements.
BURIED = 60
# Lists vary in length; if this share have one length, they count as all the same.
SAME_LENGTH = 0.85
# From here on a fixed length is the size of a page of results, and no coincidence.
PAGE_SIZE = 10
# The body of a page has this share of the strings, where each small neighbour counts as so many.
BODY_SHARE, SMALL_ITEM = 0.65, 4
# The items of a list have at least this share of their markup in common.
LIKE_ITEMS = 0.5

HEADS_A_PART = "§"  # the trait of a heading such as "For the sauce"
_OF_VALUES = '"~=@'  # what the traits start with that are not of markup
_Squares = list[list[Piece]]
_Runs = list[tuple[_Squares, int]]  # each with the number of samples that have it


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


def content_cost(seat: Seat, pieces: Pieces) -> float:
    """Listing the traits of what stands in a seat, and saying for each member which of them it has."""
    evidence, weights = min(seat.count, EVIDENCE), pieces.weights[seat.symbol]
    counts = Counter((count, weights[trait]) for trait, count in seat.tally(pieces).items() if trait in weights)
    return TOKEN + fsum(
        traits * (TOKEN + weight * evidence * entropy(count, seat.count)) for (count, weight), traits in counts.items()
    )


def repeat_cost(seat: Seat, pieces: Pieces) -> float:
    """The iterator, and all that would be coincidence if its runs really were lists."""
    runs = [(pieces.squares_of(number), weight) for number, weight in seat.members.items()]
    lengths: Counter[int] = Counter()
    for squares, weight in runs:
        lengths[len(squares)] += weight
    if max(lengths) == 1:
        return 0.0
    length, times = lengths.most_common(1)[0]
    first = runs[0][0][0]
    are_cells = any(piece.cell for piece in first) and 2 * times > seat.count
    are_parts = pieces.in_record and length <= FIXED_PARTS and times >= max(MANY_RECORDS, ALL_RECORDS * seat.count)
    if are_cells or are_parts or holds_facts(seat, pieces) or _frames(runs) >= STEADY * seat.count:
        return NO_LIST
    evidence = min(seat.count, EVIDENCE)
    # Whether there is more than one item is a choice in each sample, as an optional is.
    bits = ITERATOR + evidence * entropy(lengths[1], seat.count)
    is_enumeration = length > 2 and any(piece.filler and piece.traits for piece in first)
    is_enumeration |= HEADS_A_PART in first[0].traits
    if 1 < length < PAGE_SIZE and times >= SAME_LENGTH * seat.count and not is_enumeration:
        bits += COINCIDENCE * (evidence - 1)
    bits += BURIED * (_buried(runs, seat.count) / length + _are_lines(runs))
    return bits + COINCIDENCE * evidence * _has_groups(runs)


def _frames(runs: _Runs) -> int:
    return sum(weight for squares, weight in runs if _is_frame(squares))


def _is_frame(squares: _Squares) -> bool:
    """Whether one item holds nearly everything, and the others are unlike it, as a header and a footer are."""
    bulks = [sum(piece.bulk for piece in square) for square in squares]
    if len(squares) < 2 or max(bulks) < BODY_SHARE * sum(bulk or SMALL_ITEM for bulk in bulks):
        return False
    traits = [frozenset(t for piece in square for t in piece.traits if t[0] not in _OF_VALUES) for square in squares]
    body = traits.pop(bulks.index(max(bulks)))
    return max(resemblance(body, other) for other in traits) < LIKE_ITEMS


def _buried(runs: _Runs, samples: int) -> int:
    """The number of symbols that nearly every run has just once."""
    singles: Counter[int] = Counter()
    for squares, weight in runs:
        symbols = Counter(piece.symbol for square in squares for piece in square if not piece.filler)
        singles.update({symbol: weight for symbol, count in symbols.items() if count == 1 < len(squares)})
    return sum(count >= max(2, STEADY * samples) for count in singles.values())


def _are_lines(runs: _Runs) -> bool:
    """Squares that share only their separator are the lines of a record, and no records."""
    squares = [square for own, _ in runs for square in own]
    shared = Counter(symbol for square in squares for symbol in {each.symbol for each in square if not each.filler})
    return len(shared) > 1 and 2 * max(shared.values()) <= len(squares)


def _has_groups(runs: _Runs) -> bool:
    """An optional that every run starts with is a heading over groups, which make a list of lists."""
    openers = {squares[0][0].symbol for squares, _ in runs}
    return len(openers) == 1 and any(square[0].symbol not in openers for squares, _ in runs for square in squares)
