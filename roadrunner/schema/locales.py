"""How a locale writes numbers and dates, from the Unicode CLDR as Babel has it."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from roadrunner.errors import RoadrunnerError

# Sites shorten months in their own ways. From this length, the start of just one month's name means that month.
_SHORTEST_START = 3
# Not `\w`, which leaves out the vowel signs of Indian scripts.
_WORD = re.compile(r"[^\s\d.,/'’-]+")


class Conventions(NamedTuple):
    name: str
    decimal_mark: str
    thousands_mark: str
    order: str  # of a date in digits: "dmy", "mdy" or "ymd"
    months: Mapping[str, int]
    other_words: frozenset[str]  # that may stand in a date: weekdays, and such as the `de` of `5 de marzo de 2024`


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@cache
def conventions(name: str) -> Conventions:
    """`name` is such as `de`, `pt-BR` or `en_GB.UTF-8`."""
    from babel import Locale, UnknownLocaleError, numbers

    try:
        locale = Locale.parse(name.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise RoadrunnerError(f"there is no locale {name!r}; give one such as de, en_US or pt_BR") from None
    months: dict[str, int] = {}
    starts: dict[str, set[int]] = {}
    others = {
        word for style in locale.date_formats.values() for word in words_of(re.sub(r"%\(.*?\)s", " ", style.format))
    }
    for context in "format", "stand-alone":
        for width in "wide", "abbreviated":
            others.update(word for day in locale.days[context][width].values() for word in words_of(day))
            for number, month in locale.months[context][width].items():
                if words := words_of(month):
                    others.update(words[:-1])
                    for length in range(_SHORTEST_START, len(words[-1]) + 1):
                        starts.setdefault(words[-1][:length], set()).add(number)
                    # A word that two months share, such as the 月 of 3月, names neither.
                    months[words[-1]] = number if months.get(words[-1], number) == number else 0
    months = {start: min(found) for start, found in starts.items() if len(found) == 1} | months
    return Conventions(
        str(locale),
        numbers.get_decimal_symbol(locale),
        numbers.get_group_symbol(locale),
        "".join(re.findall(r"%\(([dmy])", locale.date_formats["short"].format.lower())),
        {word: number for word, number in months.items() if number},
        frozenset(others),
    )
