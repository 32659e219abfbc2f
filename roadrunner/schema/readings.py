"""Readings: the one way in which a whole column's text is numbers, prices or dates.

A reading is a short code that wrapper files keep, so the meaning of a code never changes:

    integer  integer:,  integer:.                   whole numbers, and their thousands mark
    decimal:1,234.5  decimal:1.234,5                numbers with a decimal point, or a decimal comma
    price:1,234.5:$  price:1.234,5:€  price:1234:¥  the same, with one currency before or after
    price:1234:*                                    the same, with any currency
    currency                                        the currency of a price
    date:ymd  date:dmy  date:mdy  date:named        dates in digits, or with an English month name
    date:named:de  date:dmy:th                      dates with the months or the years of that locale
    datetime:ymd  datetime:named:de                 any such date, followed by a time and a zone
    open:.  open:,:€                                text, until a locale settles the mark,
    open:date  open:named  open:date:time           or the order or the months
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
from itertools import takewhile

from roadrunner.page.currencies import ALSO_WORDS, is_currency
from roadrunner.schema import dates

Value = int | Decimal | datetime.date | str | None
POINT, COMMA, UNMARKED = "1,234.5", "1.234,5", "1234"
OPEN, TEXT, CURRENCY, ANY = "open", "text", "currency", "*"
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
_MONEY_WORDS = _words("price cost salary")
_AMOUNT_WORDS = (
    _COUNT_WORDS | _MONEY_WORDS | _words("amount total quantity qty score weight height width length area size year")
)
# Prices with these signs have no decimal comma.
_POINT_CURRENCIES = _words("$ US$ £ ¥ ￥ 円 ₹ ₩")
_CENTS = r"[.,][0-9]{2}$"
_IP_ADDRESS = r"(?:(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])(?:\.|$)){4}"
# The point in `$.99` is the number's, that in `Rs.450` the currency's. Bounded lengths turn prose down at once.
_PRICE = (
    r"(?P<sign>[+-]?)(?P<before>[^0-9+-]{0,6}?) ?(?P<number>[+-]?(?:(?<!\w)[.,])?[0-9](?:[0-9.,' ]{0,48}[0-9])?)"
    r"(?P<no_cents>[.,][-–—]{1,2})? ?(?P<after>[^0-9]{0,6})"
)


def choose_reading(values: Sequence[str], name: str) -> str | None:
    """The only reading that fits all the sample values of the column `name`, or None if it should stay text."""
    texts = list(dict.fromkeys(filter(None, map(_tidy, values))))
    words = _words_in(name)
    last = words[-1] if words else ""
    if not texts or (last not in _AMOUNT_WORDS and last != "date" and _names_identifier(words)):
        return None
    return _choose_date(texts, "date" in words) or _choose_number(texts, last)


def _words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def _choose_date(texts: Sequence[str], is_called_date: bool) -> str | None:
    instants = list(takewhile(bool, map(dates.split_instant, texts)))
    if has_time := len(instants) == len(texts):
        texts = [instant[0] for instant in instants if instant]
    orders = dates.orders_of(texts)
    if len(orders) != 1:
        form = "date" if orders else dates.needs_locale(texts)
        return form and f"{OPEN}:{form}" + ":time" * has_time
    if has_time:
        return f"datetime:{orders[0]}"
    # Only a day comes first, unpadded and before a point, in dates. `2023.1.2` and `1.15.2024` may be versions.
    dotted = [text.split(".") for text in texts if _pattern(r"[0-9]+\.[0-9]+\.[0-9]+").fullmatch(text)]
    is_padded = any(part.startswith("0") for parts in dotted for part in parts)
    return None if dotted and orders != ["dmy"] and not is_padded and not is_called_date else f"date:{orders[0]}"


def _choose_number(texts: Sequence[str], noun: str) -> str | None:
    currencies, numbers = zip(*map(split_price, texts), strict=True)
    if len(set(currencies)) > 1:
        # Each currency may have its own marks, so each value must have one meaning by itself.
        are_prices = all(is_currency(each) and each not in ALSO_WORDS for each in set(currencies))
        are_plain = are_prices and all(_number(UNMARKED, number) is not None for number in numbers)
        return f"price:{UNMARKED}:{ANY}" if are_plain else None
    currency = currencies[0]
    style = _style_of(numbers, currency, noun) if _are_amounts(numbers, currency, noun) else None
    if style is None:
        return None
    if style not in INTEGERS:
        return f"{OPEN}:{style}:{currency}" if currency else f"{OPEN}:{style}"
    if currency:
        return f"price:{style}:{currency}"
    return f"decimal:{style}" if any(_has_fraction(style, number) for number in numbers) else INTEGERS[style]


def _are_amounts(numbers: Sequence[str], currency: str, noun: str) -> bool:
    if not currency:
        return not any(map(_is_address, numbers)) and (noun in _AMOUNT_WORDS or not _are_codes(numbers))
    is_word = currency in ALSO_WORDS and noun not in _AMOUNT_WORDS and not all(map(_pattern(_CENTS).search, numbers))
    return is_currency(currency) and not is_word


def _style_of(numbers: Sequence[str], currency: str, noun: str) -> str | None:
    """The style of the numbers, or, if that is open, their one mark."""
    fitting = [style for style in (POINT, COMMA) if all(_number(style, number) is not None for number in numbers)]
    marks = "".join(mark for mark in ".," if any(mark in number for number in numbers))
    if not fitting or (len(fitting) > 1 and len(marks) > 1):
        return None
    if not marks or len(fitting) == 1:
        return fitting[0] if marks else UNMARKED
    return {",": POINT, ".": COMMA}[marks] if _marks_thousands(marks, numbers, currency, noun) else marks


def _marks_thousands(mark: str, numbers: Sequence[str], currency: str, noun: str) -> bool:
    """`1,234` may have three decimals. It has none beside a bare `987`, if it is a count or in dollars."""
    has_hundreds = any(_pattern(r"[+-]?[0-9]{3}").fullmatch(number) for number in numbers)
    return has_hundreds and (noun in _COUNT_WORDS or (mark == "," and currency in _POINT_CURRENCIES))


def may_have_three_decimals(mark: str, currency: str, name: str) -> bool:
    """Not a count, nor a price with a mark that is foreign to its currency, such as `20.500 €`."""
    if currency:
        return currency != ANY and (currency in _POINT_CURRENCIES) == (mark == ".")
    return (_COUNT_WORDS | _MONEY_WORDS).isdisjoint(_words_in(name))


@cache
def is_reading(code: str) -> bool:
    if code in _STYLES or code in (TEXT, CURRENCY):
        return True
    kind, form, rest = parts_of(code)
    if kind in ("date", "datetime"):
        locale = r"(?::[a-z]{2,3}(?:_[A-Za-z0-9]+)*)?"
        return form in dates.ORDERS and bool(_pattern(f"{kind}:{form}{locale}").fullmatch(code))
    if kind == OPEN and code in (f"{OPEN}:{form}", f"{OPEN}:date:time", f"{OPEN}:named:time"):
        return form in (".", ",", "date", "named")
    # Any short text, so that a saved reading opens whatever counts as a currency.
    is_price = form in INTEGERS if kind == "price" else kind == OPEN and form in (".", ",")
    return is_price and bool(_pattern(r"[^0-9:]{1,13}").fullmatch(rest))


@cache
def parts_of(reading: str) -> tuple[str, str, str]:
    """Its kind, its form, and its currency or locale."""
    kind, form, rest = [*reading.split(":", 2), "", ""][:3]
    return kind, form, rest


@cache
def type_of(reading: str) -> str:
    """The type of the values that the reading gives: "integer", "decimal", "date", "datetime", "currency" or "text"."""
    if not is_reading(reading):
        raise ValueError(f"{reading!r} is not a reading")
    kind = reading.partition(":")[0]
    return {"price": "decimal", OPEN: TEXT}.get(kind, kind)


def read(reading: str, text: str) -> Value:
    """The value of `text`. Raises ValueError if it is not written in this reading."""
    if type_of(reading) == TEXT:
        return text
    if reading == CURRENCY:
        return currency if is_currency(currency := split_price(text)[0]) else None
    value = (_read_date if reading.startswith("date") else _read_number)(reading, _tidy(text))
    if value is None:
        raise ValueError(f"{text!r} does not read as {reading}")
    return value


def _read_date(reading: str, text: str) -> Value:
    kind, order, locale = parts_of(reading)
    if kind == "date":
        return dates.date_in(text, order, locale)
    instant = dates.split_instant(text)
    day = instant and dates.date_in(instant[0], order, locale)
    return datetime.datetime.combine(day, instant[1]) if instant and day else None


def _read_number(reading: str, text: str) -> Value:
    kind, style, expected = parts_of(reading)
    if kind == "price":
        currency, number = split_price(text)
        is_expected = currency == expected or (expected == ANY and (not currency or is_currency(currency)))
        return _number(style, number) if is_expected else None
    value = None if _is_address(text) else _number(_STYLES[reading], text)
    if value is None or kind == "decimal":
        return value
    return int(value) if value.as_tuple().exponent == 0 else None


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, since most runs read no types."""
    return re.compile(source)


def _tidy(text: str) -> str:
    text = text.replace("\N{LEFT-TO-RIGHT MARK}", "").replace("\N{RIGHT-TO-LEFT MARK}", "")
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
