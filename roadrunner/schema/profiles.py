"""What a field's sample values were like: enough to show, type and recognize the field without the pages."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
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

_WORD = re.compile(r"[^\W\d_]+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,18}")
_RUN = re.compile(r"([^\W\d_]+)|(\d+)")
_PHRASE = re.compile(r"([Aa]_[Aa])(?:_[Aa])+")
_MEASURES = ("count", "unique", "length", "digits", "capitals", "magnitude")


@dataclass(frozen=True)
class Profile:
    """Saved as `key=value; key=value`. Unknown keys are passed over, so releases can add their own."""

    count: float = 0  # of values; none means that nothing is known
    unique: float = 0  # the share of them that differ
    length: float = 0
    digits: float = 0  # in a value
    capitals: float = 0  # the share of words that start with one
    magnitude: float = 0  # the decimal logarithm of a value's first number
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


def profile_of(values: Sequence[str], every_digest: bool = False) -> Profile:
    """Of values that are not empty."""
    if not values:
        return Profile()
    distinct = list(dict.fromkeys(values))
    read = distinct[:VALUES_READ]
    starts = [value[:CHARACTERS_READ] for value in read]
    words = [_WORD.findall(start) for start in starts]
    numbers = [int(found[0].replace(",", "")) for start in starts if (found := _NUMBER.search(start))]
    lowered = (word for each in words for word in dict.fromkeys(word.casefold()[:LONGEST_WORD] for word in each))
    return Profile(
        count=len(values),
        unique=len(distinct) / len(values),
        length=median(map(len, read)),
        digits=median(sum(map(str.isdigit, start)) for start in starts),
        capitals=fmean([word[0].isupper() for each in words for word in each] or [0]),
        magnitude=math.log10(1 + median(numbers)) if numbers else 0,
        kind=Counter(map(kind_of, read)).most_common(1)[0][0],
        shapes=_shares(Counter(map(_shape, starts)), len(read))[:SHAPES_KEPT],
        words=_shares(Counter(lowered), len(read)),
        digests=frozenset(map(_digest, distinct if every_digest else read)),
    )


def _shares(counts: Counter[str], total: int) -> tuple[tuple[str, float], ...]:
    return tuple((text, count / total) for text, count in counts.most_common())


def _shape(value: str) -> str:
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

    count, unique, length, digits, capitals, magnitude = (number(parts.get(name, "0")) for name in _MEASURES)
    kind, digests = parts.get("kind", WORDS), frozenset(parts.get("crc", "").split())
    form = Profile(count, unique, length, digits, capitals, magnitude, kind, shares("shapes"), shares("words"), digests)
    return replace(form, worth=number(parts.get("worth", "0"), 1), names=shares("names"))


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
