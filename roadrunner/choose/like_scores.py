"""How well an option on the new site stands for a known column, taken alone.

A score is a sum of points, of which one is about the difference between a clear choice and a doubtful one. The
weights are round numbers, in the order of how far each sign can be trusted.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import fmean

from roadrunner.choose.columns import Column, Wanted, Words, telling_words
from roadrunner.choose.options import Option
from roadrunner.page.kinds import WORDS
from roadrunner.schema.mark_names import words_of
from roadrunner.schema.names import LONG_TEXT
from roadrunner.schema.profiles import WORDS_KEPT, Profile

# For a label with the column's name or label, and the share of that for a class or caption with them.
NAMED, HINTED = 3.0, 0.7
# For the same values, and for the same words in them.
SAME_VALUES, SAME_WORDS = 3.0, 2.0
# For values of the same form. Half is taken off first, so that an unlike form counts against an option.
FORM = 6.0
# For being the heading on both sites, and for standing in the page's title on both.
HEADING, ECHO = 2.0, 1.0
# Against values that are more or less often different, or more rarely there, in proportion.
UNIQUE, FILLED = -1.0, -3.0
# Inference has weighed its fields on the whole sample.
SHOWN = 1.0
# Against a part of a string or several strings at once, the margins, and what a reader does not see.
PART, CONTAINER, ASIDE, UNSEEN = -1.0, -0.75, -0.5, -0.5
# For leaving out words that end every value and that the known site does not have, as in `… Review`.
TRIMMED = 0.25
# Against template text, a list for a single value or the reverse, and a link for a text.
CONSTANT, OTHER_LEVEL, OTHER_MEDIUM = -1.5, -1.0, -3.0
# Against a label that says something else.
OTHER_LABEL = -0.5
# Words agree if one holds the other, from this length: `author` and `authors`, `phone` and `telephone`.
STEM = 4
# Fewer values than this say nothing about how often they differ.
ENOUGH_VALUES = 3
# Values shorter than this, such as ratings, are equal by chance.
TELLING_LENGTH = 6


def score(wanted: Wanted, option: Option) -> float:
    """Known sites each have their own ways, so the most alike counts as much as all together."""
    name = telling_words(wanted.name)
    each = [_likeness(name, known, option) for known in wanted.columns.values()]
    if not each:
        return NAMED * _named([name], option) + CONTAINER * option.is_container + _standing(option)
    return (max(each) + fmean(each)) / 2 + _standing(option)


def _standing(option: Option) -> float:
    """How likely the option is to be a column of any kind."""
    column = option.column
    points = SHOWN * option.is_shown + ASIDE * option.is_aside
    sources = option.offer.field.sources
    is_hidden = column.order is None or any(source.read.startswith("@") for source in sources)
    return points + UNSEEN * (is_hidden and column.medium == "text")


def _likeness(name: Words, known: Column, option: Option) -> float:
    new = option.column
    hinted = [max(_agreement(hint, other) for other in (new.label, *new.hints)) for hint in known.hints]
    named = max(_named([name, known.label], option), HINTED * HINTED * fmean(hinted or [0]))
    points = NAMED * named + OTHER_LABEL * (bool(new.label) and not named)
    points += HEADING * (known.is_heading and new.is_heading and not _is_constant(new.profile)) + ECHO * min(
        known.echo, new.echo
    )
    # Not every site marks its titles, so an unmarked column may be one.
    gap = _is_title(known) - _is_title(new)
    points -= HEADING * max(gap, -gap / 2)
    points += FILLED * max(0.0, known.filled - new.filled) + _cut(known.profile, option)
    # A field of a list's records is about those records, more than the list as a whole is.
    # And prose is one text, whatever markup is in it.
    is_prose = known.profile.length >= LONG_TEXT and not known.level
    steps = abs(known.level - new.level) * (2 if new.level > 0 and (is_prose or not option.offer.field.is_list) else 1)
    points += CONTAINER * (option.is_container and not is_prose)
    points += OTHER_LEVEL * steps + OTHER_MEDIUM * (known.medium != new.medium)
    old, now = known.profile, new.profile
    if _is_constant(now) and not _is_constant(old):
        points += CONSTANT / (2 if new.label else 1)
    if not old.count:
        return points
    if min(old.count, now.count) >= ENOUGH_VALUES:
        points += UNIQUE * abs(old.unique - now.unique)
    shared = len(old.digests & now.digests) / max(1, len(old.digests))
    points += SAME_VALUES * math.sqrt(shared) * min(1.0, old.length / TELLING_LENGTH)
    # The form of an address is its site's own, and says less about what it leads to.
    form = FORM * (_same_form(old, now) - 1 / 2) / (1 if known.medium == "text" else 2)
    return points + SAME_WORDS * _same_words(old, now) + form


def _is_title(column: Column) -> float:
    """How surely it is what its page or record is called."""
    return max(column.is_heading, column.echo)


def _is_constant(profile: Profile) -> bool:
    return profile.count > 1 and round(profile.unique * profile.count) == 1


def _named(names: Sequence[Words], option: Option) -> float:
    column, offer = option.column, option.offer
    # Inference calls any link or bold text `name` if it knows no better.
    inferred = frozenset() if offer.is_new else telling_words(offer.field.name) - {"name"}
    by_label = max(_agreement(name, column.label) for name in names)
    return max(by_label, HINTED * max(_agreement(name, hint) for name in names for hint in (inferred, *column.hints)))


def _cut(known: Profile, option: Option) -> float:
    """What a page gives as one value usually is one, unless the part is plainly the thing wanted, such as a date."""
    cut, base = option.offer.field.cut, option.base
    if cut == base:
        return 0.0
    if known.kind == option.column.profile.kind and known.kind not in (WORDS, "number"):
        return PART / 2
    if cut.delimiters:
        return PART * (2 if option.column.label else 1)
    ending = words_of(cut.suffix.removesuffix(base.suffix))
    is_unit = any(value[-1:].isdigit() for value in option.values)
    is_template = ending and not is_unit and dict(known.words).keys().isdisjoint(ending)
    return TRIMMED if is_template and cut.prefix == base.prefix else PART / 2


@lru_cache(maxsize=4096)
def _agreement(ours: Words, theirs: Words) -> float:
    """Mostly the share of our words that they have; their other words count against it, as in `list price`."""
    pairs = [(a, b) for a in ours for b in theirs if a == b or (min(len(a), len(b)) >= STEM and (a in b or b in a))]
    if not pairs:
        return 0.0
    recall, precision = len({a for a, _ in pairs}) / len(ours), len({b for _, b in pairs}) / len(theirs)
    numbers = [{word for word in words if word.isdigit()} for words in (ours, theirs)]
    is_other = all(numbers) and numbers[0].isdisjoint(numbers[1])
    return math.sqrt(recall) * (2 + precision) / 3 / (2 if is_other else 1)


def _same_words(old: Profile, now: Profile) -> float:
    theirs = dict(now.words)
    ours = old.words[:WORDS_KEPT]
    shared = sum(min(share, theirs.get(word, 0.0)) for word, share in ours)
    sizes = sum(share for _, share in ours), sum(share for _, share in now.words[:WORDS_KEPT])
    return math.sqrt(shared / max(*sizes, shared)) if shared else 0.0


def _same_form(old: Profile, now: Profile) -> float:
    """From 0 to 1. Sites write one thing in different ways, so no single measure decides."""
    measures = [
        _ratio(old.length, now.length),
        _ratio(1 + old.digits, 1 + now.digits),
        (_same_shapes(old, now) + _same_shapes(now, old)) / 2,
    ]
    if min(old.digits, now.digits):
        measures.append(1 / (1 + abs(old.magnitude - now.magnitude)))
    else:
        measures.append(max(0.0, 1 - abs(old.capitals - now.capitals)))
    # Most things are words, so only another kind says much.
    if {old.kind, now.kind} == {"price", "number"}:
        measures.append(1 / 2)
    elif (old.kind, now.kind) != (WORDS, WORDS):
        measures += [old.kind == now.kind] * (2 if WORDS not in (old.kind, now.kind) else 1)
    return fmean(measures)


def _ratio(a: float, b: float) -> float:
    return min(a, b) / max(a, b, 1)


def _same_shapes(ours: Profile, theirs: Profile) -> float:
    total = sum(share for _, share in ours.shapes)
    best = [share * max((_alike(a, b) for b, _ in theirs.shapes), default=0.0) for a, share in ours.shapes]
    return sum(best) / total if total else 0.0


@lru_cache(maxsize=8192)
def _alike(a: str, b: str) -> float:
    first, second = ({*shape, *pairwise(f"^{shape}$")} for shape in (a, b))
    return 2 * len(first & second) / (len(first) + len(second))
