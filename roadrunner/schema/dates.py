"""Dates, and instants: a date with a time of day and a zone."""

import datetime
import re
from collections.abc import Sequence

# Outside these, a year is more likely one of the Persian, Islamic or Buddhist calendar.
_GREGORIAN_YEARS = range(1500, 2200)
# Thailand counts years from 543 BC, and has the Gregorian months.
_THAI_OFFSET = 543
_THAI_YEARS = range(_GREGORIAN_YEARS.stop, 2700)

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {form: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for form in (name, name[:3])}
_MONTHS["sept"] = 9
_DAY, _MONTH, _YEAR = r"(?P<day>[0-9]{1,2})", r"(?P<month>[0-9]{1,2})", r"(?P<year>[12][0-9]{3})"
_MARK, _SAME_MARK = r"(?P<mark>[-/.]) ?", r"(?P=mark) ?"
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? )?"
_NTH, _NAMED = _DAY + r"(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]+)\.?"
# A two-digit year does not give its century, so it stays text.
ORDERS = {
    "ymd": (_YEAR + _MARK + _MONTH + _SAME_MARK + _DAY, f"{_YEAR} ?[年년] ?{_MONTH} ?[月월] ?{_DAY} ?[日일]"),
    "dmy": (_DAY + _MARK + _MONTH + _SAME_MARK + _YEAR,),
    "mdy": (_MONTH + _MARK + _DAY + _SAME_MARK + _YEAR,),
    "named": (f"{_WEEKDAY}{_NTH}(?: of |[ -]){_NAMED},?[ -]{_YEAR}", f"{_WEEKDAY}{_NAMED} {_NTH}(?:, ?| ){_YEAR}"),
}
# A day and a year among words, whatever their language. The day may have an ending, as in `1er` or `1º`.
_WORDS = r"[^0-9]{0,30}"
_NTH_IN_ANY_LANGUAGE = _DAY + r"(?:er|st|nd|rd|th|\.?[ºª°])?"
_AMONG_WORDS = (
    rf"(?P<before>{_WORDS}){_NTH_IN_ANY_LANGUAGE}(?P<between>[^0-9]{{1,30}}){_YEAR}(?P<after>{_WORDS})",
    rf"(?P<before>{_WORDS}){_YEAR}(?P<between>[^0-9]{{1,30}}){_DAY}(?P<after>{_WORDS})",
)
# Hours from UTC. Names with several meanings, such as CST, IST and BST, are left out.
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2, "eest": 3}
_ZONES |= {"msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "edt": -4, "est": -5, "mdt": -6, "pdt": -7, "pst": -8}
_INSTANT = (
    r"(?i)(?P<date>.{6,60}?)(?:t|,? (?:(?:at|um|à|a las|-) )?)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,9}))?)?(?: ?(?P<half>[ap])\.?m\.?| uhr)? ?"
    r"(?:(?:gmt|utc)(?=[+-])|(?=[+-][0-9]{2}(?::?[0-9]{2})?$)|(?P<zone>[a-z]{1,4})$)"
    r"(?:(?P<sign>[+-])(?P<hours>[01]?[0-9])(?::?(?P<minutes>[0-5][0-9]))?)?"
)
# No zone is further from UTC.
_FURTHEST_ZONE = datetime.timedelta(hours=14)


def orders_of(texts: Sequence[str]) -> list[str]:
    """The orders in which all the texts are dates."""
    return [
        order
        for order in ORDERS
        if all((day := date_in(text, order)) and day.year in _GREGORIAN_YEARS for text in texts)
    ]


def needs_locale(texts: Sequence[str]) -> str | None:
    """`date` if the texts may be dates in digits of a locale's calendar, and `named` if they may have its months."""
    if all((found := _parts(text, "dmy")) and found[0] in _THAI_YEARS for text in texts):
        return "date"
    return "named" if all(map(_among_words, texts)) else None


def has_english_month(text: str) -> bool:
    return not _MONTHS.keys().isdisjoint(re.findall(r"[^\W\d]+", text.lower()))


def date_in(text: str, order: str, locale: str = "") -> datetime.date | None:
    """`locale` adds its names of months, and its count of years."""
    parts = (_with_months_of(locale, text) if locale and order == "named" else None) or _parts(text, order)
    if parts is None:
        return None
    year, month, day = parts
    if locale.partition("_")[0] == "th" and (year in _THAI_YEARS or "พ.ศ" in text):
        year -= _THAI_OFFSET
    try:
        return datetime.date(year, month, day) if year < _GREGORIAN_YEARS.stop else None
    except ValueError:
        return None


def split_instant(text: str) -> tuple[str, datetime.time] | None:
    """The text of the date, and the time with its zone. Without a zone it is no instant."""
    found = re.fullmatch(_INSTANT, text)
    if found is None or (found["zone"] and found["zone"].lower() not in _ZONES):
        return None
    if not found["zone"] and re.search(r" [0-9]{1,2}:[0-9]{2} ?-[0-9:]+$", text):
        return None  # `10:30-12:00` is a span
    hour, minute, second, hours, minutes = (
        int(found[name] or 0) for name in ("hour", "minute", "second", "hours", "minutes")
    )
    offset = datetime.timedelta(hours=_ZONES[found["zone"].lower()] if found["zone"] else hours, minutes=minutes)
    if offset > _FURTHEST_ZONE or (found["half"] and not 1 <= hour <= 12):
        return None
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    zone = datetime.timezone(-offset if found["sign"] == "-" else offset)
    try:
        return found["date"], datetime.time(hour, minute, second, int(f"{found['fraction'] or '':0<6}"[:6]), zone)
    except ValueError:
        return None


def _parts(text: str, order: str) -> tuple[int, int, int] | None:
    for source in ORDERS[order]:
        if (found := re.fullmatch(source, text.lower())) and (found["month"].isdigit() or found["month"] in _MONTHS):
            return int(found["year"]), _MONTHS.get(found["month"]) or int(found["month"]), int(found["day"])
    return None


def _among_words(text: str) -> tuple[int, str, int] | None:
    """The year, the words and the day of what may be a date with a month's name."""
    for source in _AMONG_WORDS:
        if found := re.fullmatch(source, text):
            year, day = int(found["year"]), int(found["day"])
            words = " ".join(found.group("before", "between", "after"))
            if _GREGORIAN_YEARS.start <= year < _THAI_YEARS.stop and 1 <= day <= 31 and any(map(str.isalpha, words)):
                return year, words, day
    return None


def _with_months_of(locale: str, text: str) -> tuple[int, int, int] | None:
    from roadrunner.schema.locales import conventions

    found = _among_words(text)
    month = found and conventions(locale).month_in(found[1])
    return (found[0], month, found[2]) if found and month else None
