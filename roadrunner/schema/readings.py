"""Readings: the one way in which a whole column's text is numbers, prices or dates.

A reading is a short code that wrapper files keep, so the meaning of a code never changes:

    integer  integer:,  integer:.                   whole numbers, and their thousands mark
    decimal:1,234.5  decimal:1.234,5                numbers with a decimal point, or a decimal comma
    price:1,234.5:$  price:1.234,5:€  price:1234:¥  the same, with one currency before or after
    date:ymd  date:dmy  date:mdy  date:named        dates in digits, or with an English month name

`integer` and `price:1234` come from samples that showed no mark. They take a later value only if it has one meaning.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache

_POINT, _COMMA, _UNMARKED = "1,234.5", "1.234,5", "1234"
_INTEGER_STYLES = {"integer": _UNMARKED, "integer:,": _POINT, "integer:.": _COMMA}
_STYLES = {f"decimal:{_POINT}": _POINT, f"decimal:{_COMMA}": _COMMA} | _INTEGER_STYLES

# On either side of the decimal mark. Every output format can hold this many.
_MOST_DIGITS = 18
# From this many digits in a row, a number is more likely an ISBN, a bar code or a telephone number than an amount.
_IDENTIFIER_DIGITS = 10
# From this width, numbers that are all equally wide look like postcodes or serial numbers. Years stay below it.
_CODE_DIGITS = 5
# The same for numbers in groups, such as the telephone number 612 345 678.
_GROUPED_CODE_DIGITS = 9


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_IDENTIFIER_WORDS = _words(
    "id ids uid uuid guid sku zip zipcode postcode postal plz isbn issn ean upc gtin asin mpn vin iban barcode code "
    "phone telephone tel fax mobile ref reference serial model version pin doi identifier productid"
)
# These name an identifier only at the end: `part_number`, but not `number_of_pages`.
_IDENTIFIER_ENDINGS = _words("no nr num number")
_AMOUNT_WORDS = _words(
    "price cost amount total count quantity qty salary population mileage views votes reviews points score weight "
    "height width length area size year"
)
_CURRENCY_WORDS = _words(
    "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD SEK NOK DKK ISK PLN CZK HUF RON BGN RUB UAH TRY INR BRL MXN ARS CLP COP "
    "ZAR KRW SGD HKD TWD THB IDR MYR PHP VND AED SAR ILS NGN KES EGP PKR "
    "kr kr. Kr Kr. zł Kč Ft lei лв лв. руб руб. грн грн. Rs Rs. Rp RM Fr. TL 円 元 원 euro euros Euro"
)
_CURRENCY_SIGN = r"(?:[A-Z]{1,3} ?)?[$¢£¥฿\u20a0-\u20c0＄￠￡￥￦]"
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


def choose_reading(values: Sequence[str], name: str) -> str | None:
    """The only reading that fits all the sample values of the column `name`, or None if it should stay text."""
    texts = list(dict.fromkeys(filter(None, map(_tidy, values))))
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())
    is_amount = bool(words) and words[-1] in _AMOUNT_WORDS
    if not texts or (not is_amount and words[-1:] != ["date"] and _names_identifier(words)):
        return None

    dates = [reading for reading in _DATES if all(_date(reading, text) for text in texts)]
    if dates:
        return dates[0] if len(dates) == 1 else None

    currencies, numbers = zip(*map(_split_price, texts), strict=True)
    style = _choose_style(numbers) if len(set(currencies)) == 1 else None
    if style is None:
        return None
    if currencies[0]:
        return f"price:{style}:{currencies[0]}" if _is_currency(currencies[0]) else None
    if not is_amount and _look_like_identifiers(numbers):
        return None
    if any(_has_fraction(style, number) for number in numbers):
        return f"decimal:{style}" if style != _UNMARKED else None
    return next(reading for reading, its_style in _INTEGER_STYLES.items() if its_style == style)


def is_reading(code: str) -> bool:
    if code in _STYLES or code in _DATES:
        return True
    parts = code.split(":")
    return len(parts) == 3 and parts[0] == "price" and parts[1] in _STYLES.values() and _is_currency(parts[2])


def type_of(reading: str) -> str:
    """The type of the values that the reading gives: "integer", "decimal" or "date"."""
    _check(reading)
    kind = reading.partition(":")[0]
    return "decimal" if kind == "price" else kind


def read(reading: str, text: str) -> int | Decimal | datetime.date:
    """The value of `text`. Raises ValueError if it is not written in this reading."""
    _check(reading)
    tidy = _tidy(text)
    value: int | Decimal | datetime.date | None
    if reading in _DATES:
        value = _date(reading, tidy)
    elif reading in _STYLES:
        value = _number(_STYLES[reading], tidy)
        if value is not None and reading in _INTEGER_STYLES:
            value = None if _has_fraction(_STYLES[reading], tidy) else int(value)
    else:
        _, style, expected = reading.split(":")
        currency, number = _split_price(tidy)
        value = _number(style, number) if currency == expected else None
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


def _look_like_identifiers(numbers: Sequence[str]) -> bool:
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


def _choose_style(numbers: Sequence[str]) -> str | None:
    fitting = [style for style in (_POINT, _COMMA) if all(_number(style, number) is not None for number in numbers)]
    if len(fitting) < 2:
        return fitting[0] if fitting else None
    marks = {mark for number in numbers for mark in ".," if mark in number}
    if not marks:
        return _UNMARKED
    # `1,234` alone may have three decimals. Beside a bare `987` it is the next size up, not a thousand times less.
    if len(marks) == 1 and any(_pattern(r"[+-]?[0-9]{3}").fullmatch(number) for number in numbers):
        return _POINT if marks == {","} else _COMMA
    return None


def _number(style: str, text: str) -> Decimal | None:
    if style == _UNMARKED:
        meanings = {_number(_POINT, text), _number(_COMMA, text)} - {None}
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
_NUMBERS = {_POINT: _number_pattern(",", ".", _INDIAN_GROUPING), _COMMA: _number_pattern(".", ",")}


def _has_fraction(style: str, text: str) -> bool:
    value = _number(style, text)
    return value is not None and value.as_tuple().exponent != 0


def _split_price(text: str) -> tuple[str, str]:
    """What stands before or after the number, and the number with its sign."""
    found = _pattern(_PRICE).fullmatch(text)
    if found is None or not (found["before"] or found["after"]):
        return "", text
    currency = f"{found['before']} {found['after']}".strip()
    cents = found["no_cents"][0] + "00" if found["no_cents"] else ""
    return currency, found["sign"] + found["number"] + cents


def _is_currency(text: str) -> bool:
    """A sign such as `€` or `US$`, a code or word such as `EUR`, or both, as in `$5 CAD`."""
    sign, _, code = text.rpartition(" ")
    if code in _CURRENCY_WORDS:
        return not sign or bool(_pattern(_CURRENCY_SIGN).fullmatch(sign))
    return bool(_pattern(_CURRENCY_SIGN).fullmatch(text))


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
