"""Readings: the one way in which a whole column's text is numbers, prices or dates.

A reading is a short code that wrapper files keep, so the meaning of a code never changes:

    integer  integer:,  integer:.                   whole numbers, and their thousands mark
    decimal:1,234.5  decimal:1.234,5                numbers with a decimal point, or a decimal comma
    price:1,234.5:$  price:1.234,5:€  price:1234:¥  the same, with one currency before or after
    date:ymd  date:dmy  date:mdy  date:named        dates in digits, or with an English month name
    date:named:de                                   dates with a month name of that locale
    open:.  open:,:€  open:date  open:named         text, until a locale settles the mark, the order or the months
    text                                            text, because the user said so

`integer`, `decimal:1234` and `price:1234` come from samples that showed no mark. They take a later value only if it
has one meaning.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache

from roadrunner.page.currencies import ALSO_WORDS, SIGNS, is_currency

POINT, COMMA, UNMARKED = "1,234.5", "1.234,5", "1234"
OPEN, TEXT = "open", "text"
INTEGERS = {UNMARKED: "integer", POINT: "integer:,", COMMA: "integer:."}
_STYLES = {code: style for style, integer in INTEGERS.items() for code in (integer, f"decimal:{style}")}

# On either side of the decimal mark. Every output format can hold this many.
_MOST_DIGITS = 18
# From this many digits in a row, a number is more likely an ISBN, a bar code or a telephone number than an amount.
_IDENTIFIER_DIGITS = 10
# From this width, numbers that are all equally wide look like postcodes or serial numbers. Years stay below it.
_CODE_DIGITS = 5
# The same for numbers in groups, such as the telephone number 612 345 678.
_GROUPED_CODE_DIGITS = 9
# Outside these, the years of a column are more likely those of the Persian, Islamic or Buddhist calendar.
_GREGORIAN_YEARS = range(1500, 2200)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_IDENTIFIER_WORDS = _words(
    "id ids uid uuid guid sku zip zipcode postcode postal plz isbn issn ean upc gtin asin mpn vin iban barcode code "
    "phone telephone tel fax mobile ref reference serial model version firmware ip pin doi identifier productid"
)
# These name an identifier only at the end: `part_number`, but not `number_of_pages`.
_IDENTIFIER_ENDINGS = _words("no nr num number")
_COUNT_WORDS = _words(
    "count population views votes reviews ratings comments replies posts followers downloads likes stars mileage points"
)
_AMOUNT_WORDS = _COUNT_WORDS | _words(
    "price cost amount total quantity qty salary score weight height width length area size year"
)
# Prices with these signs have no decimal comma.
_POINT_CURRENCIES = _words("$ US$ £ ¥ ￥ 円 ₹ ₩")
_CENTS = r"[.,][0-9]{2}$"
# Files of format 1 may have taken `M€` for a currency. Any other letters before a sign still name a country there.
_MULTIPLIED = rf"(?:[KMBT]|MM|[MB]N|MIO|MRD|ML[DN]) ?[{SIGNS}]"
_IP_ADDRESS = r"(?:(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])(?:\.|$)){4}"
# The point in `$.99` is the number's, that in `Rs.450` the currency's. Bounded lengths turn prose down at once.
_PRICE = (
    r"(?P<sign>[+-]?)(?P<before>[^0-9+-]{0,6}?) ?(?P<number>[+-]?(?:(?<!\w)[.,])?[0-9](?:[0-9.,' ]{0,48}[0-9])?)"
    r"(?P<no_cents>[.,][-–—]{1,2})? ?(?P<after>[^0-9]{0,6})"
)

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {form: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for form in (name, name[:3])}
_MONTHS["sept"] = 9
_DAY, _MONTH, _YEAR = r"(?P<day>[0-9]{1,2})", r"(?P<month>[0-9]{1,2})", r"(?P<year>[12][0-9]{3})"
_MARK, _SAME_MARK = r"(?P<mark>[-/.]) ?", r"(?P=mark) ?"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? )?"
_NTH, _NAMED = _DAY + r"(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]+)\.?"
# A two-digit year does not give its century, and a time of day would be lost, so both stay text.
_DATES = {
    "date:ymd": (_YEAR + _MARK + _MONTH + _SAME_MARK + _DAY, f"{_YEAR} ?[年년] ?{_MONTH} ?[月월] ?{_DAY} ?[日일]"),
    "date:dmy": (_DAY + _MARK + _MONTH + _SAME_MARK + _YEAR,),
    "date:mdy": (_MONTH + _MARK + _DAY + _SAME_MARK + _YEAR,),
    "date:named": (f"{_WEEKDAY}{_NTH}(?: of |[ -]){_NAMED},?[ -]{_YEAR}", f"{_WEEKDAY}{_NAMED} {_NTH}(?:, ?| ){_YEAR}"),
}
# A day and a year among words, whatever their language. The day may have an ending, as in `1er` or `1º`.
_WORDS = r"[^0-9]{0,30}"
_NTH_IN_ANY_LANGUAGE = _DAY + r"(?:er|st|nd|rd|th|\.?[ºª°])?"
_NAMED_DATES = (
    rf"(?P<before>{_WORDS}){_NTH_IN_ANY_LANGUAGE}(?P<between>[^0-9]{{1,30}}){_YEAR}(?P<after>{_WORDS})",
    rf"(?P<before>{_WORDS}){_YEAR}(?P<between>[^0-9]{{1,30}}){_DAY}(?P<after>{_WORDS})",
)


def choose_reading(values: Sequence[str], name: str) -> str | None:
    """The only reading that fits all the sample values of the column `name`, or None if it should stay text."""
    texts = list(dict.fromkeys(filter(None, map(_tidy, values))))
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    last = words[-1] if words else ""
    if not texts or (last not in _AMOUNT_WORDS and last != "date" and _names_identifier(words)):
        return None
    return _choose_date(texts, "date" in words) or _choose_number(texts, last)


def _choose_date(texts: Sequence[str], is_called_date: bool) -> str | None:
    fitting = [
        reading for reading in _DATES if all((day := _date(reading, t)) and day.year in _GREGORIAN_YEARS for t in texts)
    ]
    if len(fitting) > 1:
        return f"{OPEN}:date"
    if fitting:
        # Only a day comes first, unpadded and before a point, in dates. `2023.1.2` and `1.15.2024` may be versions.
        dotted = [text.split(".") for text in texts if _pattern(r"[0-9]+\.[0-9]+\.[0-9]+").fullmatch(text)]
        is_padded = any(part.startswith("0") for parts in dotted for part in parts)
        return None if dotted and fitting != ["date:dmy"] and not is_padded and not is_called_date else fitting[0]
    return f"{OPEN}:named" if all(map(_named_date_parts, texts)) else None


def _choose_number(texts: Sequence[str], noun: str) -> str | None:
    currencies, numbers = zip(*map(split_price, texts), strict=True)
    currency = currencies[0]
    if len(set(currencies)) > 1 or (currency and not is_currency(currency)):
        return None
    if currency in ALSO_WORDS and noun not in _AMOUNT_WORDS and not all(map(_pattern(_CENTS).search, numbers)):
        return None
    if not currency and (any(map(_is_address, numbers)) or (noun not in _AMOUNT_WORDS and _are_codes(numbers))):
        return None
    fitting = [style for style in (POINT, COMMA) if all(_number(style, number) is not None for number in numbers)]
    marks = "".join(mark for mark in ".," if any(mark in number for number in numbers))
    if not fitting or (len(fitting) > 1 and len(marks) > 1):
        return None
    style = fitting[0] if marks else UNMARKED
    if marks and len(fitting) > 1:
        # `1,234` may have three decimals. It has none beside a bare `987`, if it is a count or in dollars.
        has_hundreds = any(_pattern(r"[+-]?[0-9]{3}").fullmatch(number) for number in numbers)
        if not has_hundreds or not (noun in _COUNT_WORDS or (marks == "," and currency in _POINT_CURRENCIES)):
            return f"{OPEN}:{marks}:{currency}" if currency else f"{OPEN}:{marks}"
        style = POINT if marks == "," else COMMA
    if currency:
        return f"price:{style}:{currency}"
    return f"decimal:{style}" if any(_has_fraction(style, number) for number in numbers) else INTEGERS[style]


@cache
def is_reading(code: str) -> bool:
    if code in _STYLES or code in _DATES or code in (TEXT, f"{OPEN}:.", f"{OPEN}:,", f"{OPEN}:date", f"{OPEN}:named"):
        return True
    if code.startswith("date:named:"):
        return bool(_pattern(r"date:named:[a-z]{2,3}(?:_[A-Za-z0-9]+)*").fullmatch(code))
    kind, form, currency = [*code.split(":", 2), "", ""][:3]
    # Any short text, so that a saved reading opens whatever counts as a currency. `read` judges that.
    is_price = form in INTEGERS if kind == "price" else kind == OPEN and form in (".", ",")
    return is_price and bool(_pattern(r"[^0-9:]{1,13}").fullmatch(currency))


def type_of(reading: str) -> str:
    """The type of the values that the reading gives: "integer", "decimal", "date" or "text"."""
    _check(reading)
    kind = reading.partition(":")[0]
    return {"price": "decimal", OPEN: TEXT}.get(kind, kind)


def read(reading: str, text: str) -> int | Decimal | datetime.date | str:
    """The value of `text`. Raises ValueError if it is not written in this reading."""
    if type_of(reading) == TEXT:
        return text
    tidy = _tidy(text)
    value: int | Decimal | datetime.date | None
    if reading in _DATES:
        value = _date(reading, tidy)
    elif reading.startswith("date:"):
        value = _date_in(reading.rpartition(":")[2], tidy) or _date("date:named", tidy)
    elif reading in _STYLES:
        value = None if _is_address(tidy) else _number(_STYLES[reading], tidy)
        if value is not None and reading.startswith("integer"):
            value = None if _has_fraction(_STYLES[reading], tidy) else int(value)
    else:
        _, style, expected = reading.split(":")
        currency, number = split_price(tidy)
        value = _number(style, number) if currency == expected and not _pattern(_MULTIPLIED).match(currency) else None
    if value is None:
        raise ValueError(f"{text!r} does not read as {reading}")
    return value


def _check(reading: str) -> None:
    if not is_reading(reading):
        raise ValueError(f"{reading!r} is not a reading")


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, since most runs read no types."""
    return re.compile(source)


def _tidy(text: str) -> str:
    return " ".join(text.split()).replace("\N{MINUS SIGN}", "-").replace("’", "'")


def _names_identifier(words: Sequence[str]) -> bool:
    return bool(words) and (words[-1] in _IDENTIFIER_ENDINGS or not _IDENTIFIER_WORDS.isdisjoint(words))


def _are_codes(numbers: Sequence[str]) -> bool:
    if any(number.lstrip("+").isdigit() and len(number) >= _IDENTIFIER_DIGITS for number in numbers):
        return True
    if any(number.startswith("+") and " " in number for number in numbers):
        return True
    if len({len(number) for number in numbers}) > 1:
        return False
    if all(number.isdigit() for number in numbers):
        return len(numbers[0]) >= _CODE_DIGITS
    grouped = all(_pattern(r"[0-9]{3}(?:[ .][0-9]{3})+").fullmatch(number) for number in numbers)
    return grouped and sum(map(str.isdigit, numbers[0])) >= _GROUPED_CODE_DIGITS


def _is_address(text: str) -> bool:
    return text.count(".") == 3 and bool(_pattern(_IP_ADDRESS).fullmatch(text))


def _number(style: str, text: str) -> Decimal | None:
    if style == UNMARKED:
        meanings = {_number(POINT, text), _number(COMMA, text)} - {None}
        return meanings.pop() if len(meanings) == 1 else None
    found = _pattern(_NUMBERS[style]).fullmatch(text)
    if found is None:
        return None
    whole, fraction = "".join(filter(str.isdigit, found["whole"] or "0")), found["fraction"] or ""
    if max(len(whole), len(fraction)) > _MOST_DIGITS:
        return None
    return Decimal(f"{found['sign']}{whole}.{fraction}")


def _number_pattern(thousands: str, mark: str, other_grouping: str = "") -> str:
    # No leading zeros: `00123` is a code.
    whole = rf"0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{thousands} '])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*{other_grouping}"
    return rf"(?P<sign>[+-]?)(?=[{mark}]?[0-9])(?P<whole>{whole})?(?:[{mark}](?P<fraction>[0-9]+))?"


_INDIAN_GROUPING = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_NUMBERS = {POINT: _number_pattern(",", ".", _INDIAN_GROUPING), COMMA: _number_pattern(".", ",")}


def _has_fraction(style: str, text: str) -> bool:
    value = _number(style, text)
    return value is not None and value.as_tuple().exponent != 0


def split_price(text: str) -> tuple[str, str]:
    """What stands before or after the number, and the number with its sign."""
    found = _pattern(_PRICE).fullmatch(_tidy(text))
    if found is None or not (found["before"] or found["after"]):
        return "", text
    currency = f"{found['before']} {found['after']}".strip()
    cents = found["no_cents"][0] + "00" if found["no_cents"] else ""
    return currency, found["sign"] + found["number"] + cents


def _date(reading: str, text: str) -> datetime.date | None:
    for source in _DATES[reading]:
        found = _pattern(source).fullmatch(text.lower())
        if found is not None:
            try:
                return datetime.date(
                    int(found["year"]), _MONTHS.get(found["month"]) or int(found["month"]), int(found["day"])
                )
            except ValueError:
                return None
    return None


def _named_date_parts(text: str) -> tuple[int, str, int] | None:
    """The year, the words and the day of what may be a date with a month's name."""
    for source in _NAMED_DATES:
        if found := _pattern(source).fullmatch(text):
            year, day = int(found["year"]), int(found["day"])
            words = " ".join(found.group("before", "between", "after"))
            if year in _GREGORIAN_YEARS and 1 <= day <= 31 and any(map(str.isalpha, words)):
                return year, words, day
    return None


def _date_in(locale: str, text: str) -> datetime.date | None:
    from roadrunner.schema.locales import conventions, words_of

    usage, parts = conventions(locale), _named_date_parts(text)
    if parts is None:
        return None
    year, words, day = parts[0], words_of(parts[1]), parts[2]
    # The last, since a weekday may be spelled like a month: in Spanish, `mar` is both.
    month = next((word for word in reversed(words) if word in usage.months), None)
    if month is None:
        return None
    words.remove(month)
    try:
        return datetime.date(year, usage.months[month], day) if usage.other_words.issuperset(words) else None
    except ValueError:
        return None
