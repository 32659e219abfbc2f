"""The kind of a value, told from its text alone."""

import re
from functools import lru_cache

FILLER = "filler"  # punctuation or a conjunction between values
WORDS = "words"

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥￥₹₽₴₩₺₸₪฿]|USD|EUR|GBP|CHF|JPY|CNY|RUB|PLN|SEK|zł|Kč|kr\.?|руб\.?|р\.|грн\.?|元|円)"
_AMOUNT = r"\d[\d.,'’ ]*(?:-|–)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:\.\d+)? ?(?:[ap]m)?(?: ?(?:[a-z]{1,4}|[+-]\d\d:?\d\d))?"
_DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|(?:\d{{4}}年)?\d\d?月\d\d?日"
    rf"|(?:[a-z]+,? )?(?:{_MONTH}(?: \d\d?(?:st|nd|rd|th)?)?,? \d{{4}}"
    rf"|\d\d?(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]\d{{2,4}})"
)
_KINDS = re.compile(
    rf"(?P<price>[-+]?{_CURRENCY} ?{_AMOUNT}|[-+]?{_AMOUNT} ?{_CURRENCY})"
    rf"|(?P<date>(?i:(?:{_DATE})(?:(?:,? ?|T| at | - ){_TIME})?|\d+ [a-z]+ ago))"
    rf"|(?P<time>(?i:{_TIME}))"
    r"|(?P<phone>(?:\+\d{1,3}[ .-]?)?(?:\(\d{2,4}\) ?|\d{3}[./-])\d{3}[ .-]\d{4}|\+\d[\d ()-]{8,})"
    r"|(?P<number>[-+−#]?\.?\d[\d., ]*%?)"
    r"|(?P<url>(?:https?://|www\.)\S+)"
    r"|(?P<email>[\w.+-]+@[\w-]+\.[\w.-]+)"
)
_MEANINGFUL = re.compile(r"[^\W_]|[$€£¥₹₽★☆✓✔✗✘]")
_CONJUNCTIONS = frozenset(("and", "or", "und", "et", "и"))
# No value of a special kind is longer, apart from addresses.
_LONGEST_SPECIAL = 50


def is_filler(text: str) -> bool:
    return not _MEANINGFUL.search(text) or text.strip(", ") in _CONJUNCTIONS


def kind_of(text: str) -> str:
    """One of price, date, time, phone, number, url, email, filler and words."""
    if len(text) > _LONGEST_SPECIAL:
        return "url" if text.startswith("http") and " " not in text else WORDS
    return _short_kind(text)


@lru_cache(maxsize=8192)
def _short_kind(text: str) -> str:
    if is_filler(text):
        return FILLER
    found = _KINDS.fullmatch(text.strip(":：|()[] "))
    return (found and found.lastgroup) or WORDS
