"""How a locale writes numbers and dates, from the Unicode CLDR as Babel has it."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from roadrunner.errors import RoadrunnerError

# Sites shorten months in their own ways. From this length, the start of just one month's name means that month.
_SHORTEST_START = 3
# Not `\w`, which leaves out the vowel signs of Indian scripts and Thai.
_WORD = re.compile(r"[^\s\d.,/'’׳\u200e\u200f-]+")
# The length that the standard for language tags asks programs to allow for.
_LONGEST_TAG = 35
_NAMINGS = [(context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]


class Conventions(NamedTuple):
    name: str
    decimal_mark: str
    thousands_mark: str
    order: str  # of a date in digits: "dmy", "mdy" or "ymd"
    months: Mapping[str, int]
    other_words: frozenset[str]  # that may stand in a date: weekdays, and such as the `de` of `5 de marzo de 2024`

    def month_in(self, words: str) -> int | None:
        """The month, if all else is words that dates have. Hebrew and Thai set no spaces between them."""
        letters = _letters(words)
        before, after = [True], [True]  # whether so many letters, from either end, are other words
        for size in range(1, len(letters) + 1):
            start, end = letters[:size], letters[-size:]
            before.append(any(before[at] and start[at:] in self.other_words for at in range(size)))
            after.append(any(after[at] and end[: size - at] in self.other_words for at in range(size)))
        spans = [(stop, start) for start in range(len(letters)) if before[start] for stop in range(len(letters) + 1)]
        found = [(stop, -start) for stop, start in spans if letters[start:stop] in self.months and after[-1 - stop]]
        if not found:
            return None
        # The last and longest, since a weekday may be spelled like a month: in Spanish, `mar` is both.
        stop, back = max(found)
        return self.months[letters[-back:stop]]


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text.casefold()))


@lru_cache(maxsize=64)
def conventions(name: str) -> Conventions:
    """`name` is such as `de`, `pt-BR` or `en_GB.UTF-8`."""
    from babel import Locale, UnknownLocaleError, numbers

    try:
        locale = Locale.parse(name.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise RoadrunnerError(f"there is no locale {name!r}; give one such as de, en_US or pt_BR") from None
    return Conventions(
        str(locale),
        numbers.get_decimal_symbol(locale),
        numbers.get_group_symbol(locale),
        "".join(re.findall(r"%\(([dmy])", locale.date_formats["short"].format.lower())),
        _months(each for context, width in _NAMINGS for each in locale.months[context][width].items()),
        _other_words(locale),
    )


@lru_cache(maxsize=64)
def of_language(tag: str) -> Conventions | None:
    """Of a page's `lang`, which may be anything. A language alone, such as `en`, may not tell the order of a date."""
    for name in tag, re.split("[-_]", tag)[0]:
        with suppress(RoadrunnerError):
            usage = conventions(name)
            return usage._replace(order="") if usage.name == "en" else usage
    return None


def _months(named: Iterable[tuple[int, str]]) -> dict[str, int]:
    whole: dict[str, set[int]] = {}
    starts: dict[str, set[int]] = {}
    for number, name in named:
        letters = _letters(name)
        # Without the `de` of `de març` too.
        for word in {letters, _letters(re.split(r"[\s’']", name.strip())[-1])} - {""}:
            whole.setdefault(word, set()).add(number)
            for length in range(_SHORTEST_START, len(word)):
                starts.setdefault(word[:length], set()).add(number)
    # A word that two months share, such as the 月 of 3月, names neither.
    return {word: min(numbers) for word, numbers in (starts | whole).items() if len(numbers) == 1}


def _other_words(locale: Any) -> frozenset[str]:
    days = [day for context, width in _NAMINGS for day in locale.days[context][width].values()]
    joints = [word for style in locale.date_formats.values() for word in re.split(r"%\(.*?\)s|\s", style.format)]
    eras = ["พ.ศ.", "ค.ศ."] if locale.language == "th" else []
    return frozenset(map(_letters, (*days, *joints, *eras))) - {""}


def language_of(root: Any) -> str:
    """The `lang` of a page's root element, or else of its body."""
    attributes = root.attributes
    tag = attributes.get("lang") or attributes.get("xml:lang")
    if not tag and (body := root.last_child) is not None and body.is_element_node:
        tag = body.attributes.get("lang")
    return str(tag or "").strip()[:_LONGEST_TAG]
