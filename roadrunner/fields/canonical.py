"""What a value means, apart from how it is written. Two values say the same if they share one of their keys."""

import datetime
from collections.abc import Collection, Iterator
from functools import lru_cache

import regex

from roadrunner.page.kinds import kind_of

# Texts that start with so many equal letters and digits are one text, or one is the other cut short.
START = 40
# In the address of a picture, a word of this length is its id, whatever size or server the rest names.
ID_LENGTH = 5
# Longer values are not read as a number, a date or a duration.
LONGEST_FIGURE = 50

# Scripts without spaces have a word in every character.
_TOKEN = regex.compile(r"(?V1)\d+(?:[.,'’]\d+| \d{3}\b)*|[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}]--\p{Han}]+")
_ISO_DAY = regex.compile(r"^((?:19|20)\d\d)[-/.]?([01]\d)[-/.]?([0-3]\d)(?!\d)")
_EPOCH = regex.compile(r"(1\d{9})(?:\d{3})?")
_YEAR = regex.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DAY = regex.compile(r"(?<![\d:])[0-3]?\d(?![\d:])")
_DURATION = regex.compile(r"(?i)(?:P(?:0+[YMD])*T)?(?:(\d*) ?h\p{L}*\.? ?)?(?:(\d+) ?m\p{L}*\.?)?(?:0+S)?")
_DECIMAL = regex.compile(r"\d\.\d{2,}")
_ROUND_CENTS = regex.compile(r"[.,]0?0$|([.,]\d)0$")
_SIZE = regex.compile(r"[-_@]?\d+x\d*|\.\w{3,4}$")
_URL_WORD = regex.compile(r"[^\W_]+")


@lru_cache(maxsize=16384)
def tokens_of(text: str) -> tuple[str, ...]:
    """Words without their case, and numbers without their marks: `$1,017.90` and `1017,9` are alike."""
    return tuple(_digits(each) if each[0].isdigit() else each for each in _TOKEN.findall(text.casefold()))


def _digits(number: str) -> str:
    return "".join(filter(str.isdigit, _ROUND_CENTS.sub(r"\1", number))).lstrip("0") or "0"


def keys_of_text(value: str, fixed: Collection[str]) -> Iterator[str]:
    """`fixed` are the words of its field's unit or phrase."""
    tokens = tokens_of(value)
    yield (whole := "".join(tokens) or value)[:START]
    if fixed and (own := "".join(token for token in tokens if token not in fixed)):
        yield own[:START]
    if len(value) <= LONGEST_FIGURE and not whole.isalpha():
        yield from _days(value)
        if (found := _DURATION.fullmatch(value)) and (minutes := 60 * int(found[1] or 0) + int(found[2] or 0)):
            yield from tokens_of(str(minutes))
        if value.isdecimal() and len(value) > 2:  # perhaps cents
            yield from tokens_of(f"{value[:-2]}.{value[-2:]}")
        if _DECIMAL.fullmatch(value):
            yield from tokens_of(f"{float(value):.1f} {float(value):.2f}")


def _days(value: str) -> Iterator[str]:
    """A year with a day of the month. The month is left out, since it may be a word in any language."""
    if found := _ISO_DAY.match(value):
        yield f"{found[1]} {int(found[3])}"
    elif found := _EPOCH.fullmatch(value):
        day = datetime.datetime.fromtimestamp(int(found[1]), datetime.UTC)
        yield f"{day.year} {day.day}"
    elif kind_of(value) != "price" and (year := _YEAR.search(value)):
        yield from (f"{year[0]} {int(day)}" for day in _DAY.findall(value)[:2])


def path_of(url: str) -> str:
    """An address without its host."""
    return url.partition("//")[2].partition("/")[2] if "//" in url[:8] else url


def url_words(url: str) -> list[str]:
    """Those of its path and query, without a picture's size and type."""
    path, _, query = path_of(url).partition("#")[0].partition("?")
    return _URL_WORD.findall(f"{_SIZE.sub('', path)} {query}".casefold())


def keys_of_url(url: str, fixed: Collection[str], is_picture: bool) -> Iterator[str]:
    """`fixed` are the words that all of its field's addresses have."""
    yield url.partition("#")[0]
    own = [word for word in url_words(url.partition("?")[0]) if word not in fixed]
    if own:
        yield " ".join(own if is_picture else url_words(url.partition("?")[0]))
    if is_picture:
        yield from (word for word in url_words(url) if len(word) >= ID_LENGTH and word not in fixed)
