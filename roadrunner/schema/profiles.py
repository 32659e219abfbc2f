"""What a field's sample values were like, and how surprising another value would be among them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any
from zlib import crc32

from roadrunner.page.kinds import WORDS, kind_of
from roadrunner.schema.model import Field
from roadrunner.schema.readings import choose_reading

EXAMPLES = 3
LONGEST_EXAMPLE = 80
# Different values that a profile is made from, and the characters of each: more add time, not knowledge.
VALUES_READ, CHARACTERS_READ = 24, 120
# What a saved profile keeps of them. There are hundreds of fields, so it stays about a line.
SHAPES_KEPT, WORDS_KEPT, DIGESTS_KEPT, NAMES_KEPT = 3, 12, 12, 4
LONGEST_SHAPE, LONGEST_WORD = 16, 20
# Five hexadecimal digits make a chance match between two columns rare.
DIGEST_MASK = 0xFFFFF
# From this surprise a value is odd: few of a column's own values are.
ODD = 3.0
# The surprise of another kind of value, such as words among prices, and of lacking what nearly all values had.
OTHER_KIND, LACKING = 2.5, 1.5
# Lengths differ by at least this much, as a logarithm, however alike a small sample's were.
LEAST_SPREAD = 0.3
# A word or a shape that this share of the values had belongs to the column.
NEARLY_ALL = 0.9

_WORD = re.compile(r"[^\W\d_]+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18}")
_RUN = re.compile(r"([^\W\d_]+)|(\d+)")
_PHRASE = re.compile(r"([Aa]_[Aa])(?:_[Aa])+")
_MEASURES = ("count", "unique", "length", "digits", "capitals", "magnitude", "spread")


@dataclass(frozen=True)
class Profile:
    """Saved as `key=value; key=value`. Unknown keys are passed over, so releases can add their own."""

    count: float = 0  # of values; none means that nothing is known
    unique: float = 0  # the share of them that differ
    length: float = 0
    digits: float = 0  # in a value
    capitals: float = 0  # the share of words that start with one
    magnitude: float = 0  # the decimal logarithm of a value's first number
    spread: float = 0  # how far lengths are from the usual one, as a logarithm
    kind: str = WORDS
    shapes: tuple[tuple[str, float], ...] = ()  # such as `$9.9`, each with its share of the different values
    words: tuple[tuple[str, float], ...] = ()  # likewise
    digests: frozenset[str] = frozenset()
    worth: float = 0  # the chance that a person would want the field, as inference judged it
    names: tuple[tuple[str, float], ...] = ()  # those that were proposed for it, each with its chance

    def __str__(self) -> str:
        def shares(pairs: Iterable[tuple[str, float]]) -> str:
            return " ".join(f"{text}:{round(100 * share)}" for text, share in pairs)

        parts = {name: f"{round(getattr(self, name), 2):g}" for name in _MEASURES}
        parts |= {"kind": self.kind, "shapes": shares(self.shapes), "words": shares(self.words[:WORDS_KEPT])}
        parts |= {"worth": f"{round(self.worth, 2):g}", "names": shares(self.names[:NAMES_KEPT])}
        parts["crc"] = " ".join(sorted(self.digests)[:DIGESTS_KEPT])
        return "; ".join(f"{key}={value}" for key, value in parts.items() if value not in ("", "0") and self.count)

    def has(self, value: str) -> bool:
        """Whether it is one of the few values that are remembered."""
        return _digest(value) in self.digests

    def surprise(self, value: str) -> float:
        """0 for a usual value, and more the less it is like the sample's, in nats. A small sample says less."""
        if not self.count or not value or self.has(value):
            return 0.0
        start = value[:CHARACTERS_READ]
        signs = self._of_form(start), self._of_length(value), self._of_words(start)
        return sum(signs) * self.count / (self.count + 1)

    def _of_form(self, value: str) -> float:
        shape, kind = shape_of(value), kind_of(value)
        if any(shape == own for own, _ in self.shapes):
            return 0.0
        # The fewer shapes the sample had, the less a new one is expected.
        new = -math.log(min(1.0, 1 / (self.count + 1) + max(0.0, 1 - sum(share for _, share in self.shapes))))
        nearest = max((shape_likeness(shape, own) for own, _ in self.shapes), default=1.0)
        has_figures = any(map(str.isdigit, value))
        is_other = kind != self.kind and {kind, self.kind} != {"price", "number"}
        lacks_figures = self.digits > 0 and not has_figures and self.kind == WORDS
        return (new + OTHER_KIND * is_other + LACKING * lacks_figures) * (1 - nearest / 2)

    def _of_length(self, value: str) -> float:
        spread = max(LEAST_SPREAD, self.spread or 2 * LEAST_SPREAD)
        return min(ODD, (_length_gap(len(value), self.length) / spread) ** 2 / 4)

    def _of_words(self, value: str) -> float:
        words = {word.casefold()[:LONGEST_WORD] for word in _WORD.findall(value)}
        fixed = {word for word, share in self.words if share >= NEARLY_ALL and self.unique * self.count > 2}
        if fixed:
            return LACKING * len(fixed - words) / len(fixed)
        # In a closed vocabulary, a new value is about as rare as the sample's different ones were.
        is_new = bool(self.words) and words.isdisjoint(word for word, _ in self.words)
        return min(OTHER_KIND, -math.log(max(self.unique, 0.01))) * is_new


def _length_gap(length: float, usual: float) -> float:
    """A few characters more or less say nothing about short values."""
    return abs(math.log((length + 4) / (usual + 4)))


@lru_cache(maxsize=8192)
def shape_likeness(a: str, b: str) -> float:
    first, second = ({*shape, *pairwise(f"^{shape}$")} for shape in (a, b))
    return 2 * len(first & second) / (len(first) + len(second))


def form_likeness(a: Profile, b: Profile) -> float:
    """From 0 to 1, for the columns of two sites. They write one thing in different ways, so no one measure decides."""
    measures = [
        _ratio(a.length, b.length),
        _ratio(1 + a.digits, 1 + b.digits),
        (_shapes_in(a, b) + _shapes_in(b, a)) / 2,
    ]
    if min(a.digits, b.digits):
        measures.append(1 / (1 + abs(a.magnitude - b.magnitude)))
    else:
        measures.append(max(0.0, 1 - abs(a.capitals - b.capitals)))
    # Most things are words, so only another kind says much.
    if {a.kind, b.kind} == {"price", "number"}:
        measures.append(1 / 2)
    elif (a.kind, b.kind) != (WORDS, WORDS):
        measures += [a.kind == b.kind] * (2 if WORDS not in (a.kind, b.kind) else 1)
    return math.fsum(measures) / len(measures)


def _ratio(a: float, b: float) -> float:
    return min(a, b) / max(a, b, 1)


def _shapes_in(ours: Profile, theirs: Profile) -> float:
    best = [share * max((shape_likeness(a, b) for b, _ in theirs.shapes), default=0.0) for a, share in ours.shapes]
    return sum(best) / (sum(share for _, share in ours.shapes) or 1)


def shared_words(a: Profile, b: Profile) -> float:
    """From 0 to 1: how far the commonest words of two columns are the same."""
    theirs = dict(b.words)
    shared = sum(min(share, theirs.get(word, 0.0)) for word, share in a.words[:WORDS_KEPT])
    sizes = [sum(share for _, share in each.words[:WORDS_KEPT]) for each in (a, b)]
    return math.sqrt(shared / max(*sizes, shared)) if shared else 0.0


def profile_of(values: Sequence[str]) -> Profile:
    """Of values that are not empty."""
    if not values:
        return Profile()
    distinct = list(dict.fromkeys(values))
    read = distinct[:VALUES_READ]
    starts = [value[:CHARACTERS_READ] for value in read]
    words = [_WORD.findall(start) for start in starts]
    numbers = [int(found[0].replace(",", "")) for start in starts if (found := _NUMBER.search(start))]
    lowered = (word for each in words for word in dict.fromkeys(word.casefold()[:LONGEST_WORD] for word in each))
    from statistics import fmean, median  # slow to import, and extraction makes no profiles

    length = median(map(len, read))
    return Profile(
        count=len(values),
        unique=len(distinct) / len(values),
        length=length,
        spread=max(LEAST_SPREAD, math.sqrt(fmean(_length_gap(len(value), length) ** 2 for value in read))),
        digits=median(sum(map(str.isdigit, start)) for start in starts),
        capitals=fmean([word[0].isupper() for each in words for word in each] or [0]),
        magnitude=math.log10(1 + median(numbers)) if numbers else 0,
        kind=Counter(map(kind_of, read)).most_common(1)[0][0],
        shapes=_shares(Counter(map(shape_of, starts)), len(read))[:SHAPES_KEPT],
        words=_shares(Counter(lowered), len(read)),
        digests=frozenset(map(_digest, read)),
    )


def _shares(counts: Counter[str], total: int) -> tuple[tuple[str, float], ...]:
    return tuple((text, count / total) for text, count in counts.most_common())


def shape_of(value: str) -> str:
    """`Jun 5, 2010` is `A_9,_9`. Three words look like two."""
    runs = _RUN.sub(lambda run: "9" if run[2] else "A" if run[0][0].isupper() else "a", value)
    return _PHRASE.sub(r"\1", "_".join(runs.split()).replace(";", ","))[:LONGEST_SHAPE]


def _digest(value: str) -> str:
    plain = _NOT_ALPHANUMERIC.sub("", value[:CHARACTERS_READ].casefold()) or value
    return f"{crc32(plain.encode('utf-8', 'replace')) & DIGEST_MASK:05x}"


def saved_profile(field: Field) -> Profile:
    """If the field's profile is missing or damaged, that of its examples."""
    parts = dict(part.partition("=")[::2] for part in field.profile.split("; "))
    try:
        profile = _parsed(parts)
    except ValueError:
        profile = Profile()
    return profile if profile.count else profile_of([example for example in field.examples if example])


def _parsed(parts: Mapping[str, str]) -> Profile:
    def number(text: str, most: float = 1e9) -> float:
        if not 0 <= float(text) <= most:
            raise ValueError(text)
        return float(text)

    def shares(key: str) -> tuple[tuple[str, float], ...]:
        items = [item.rpartition(":") for item in parts.get(key, "").split()]
        return tuple((text, number(share, 100) / 100) for text, _, share in items)

    measures: dict[str, Any] = {name: number(parts.get(name, "0")) for name in _MEASURES}
    return Profile(
        **measures,
        kind=parts.get("kind", WORDS),
        shapes=shares("shapes"),
        words=shares("words"),
        digests=frozenset(parts.get("crc", "").split()),
        worth=number(parts.get("worth", "0"), 1),
        names=shares("names"),
    )


def describe(field: Field, values: Sequence[str], worth: float = 0, names: Iterable[tuple[str, float]] = ()) -> Field:
    """The field with its examples, reading and profile. `values` has an entry, perhaps empty, for each row."""
    present = [value for value in values if value]
    distinct = list(dict.fromkeys(present))
    return replace(
        field,
        filled=round(len(present) / max(1, len(values)), 2),
        examples=tuple(map(_shortened, distinct[:EXAMPLES])),
        reading=choose_reading(distinct, field.name) if distinct and not field.is_list and not field.is_url else None,
        profile=str(replace(profile_of(present), worth=worth, names=tuple(names))),
    )


def _shortened(value: str) -> str:
    return value if len(value) <= LONGEST_EXAMPLE else value[: LONGEST_EXAMPLE - 1] + "…"
