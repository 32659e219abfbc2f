"""The kind of a value, told from its text alone."""

from functools import lru_cache

from roadrunner.page.currencies import ALSO_WORDS, SIGNS, is_currency
from roadrunner.page.regexes import regex

FILLER = "filler"  # punctuation or a conjunction between values
WORDS = "words"

_PRICE = regex(
    r"[-+−]?(?P<before>\D{0,6}?) ?(?P<amount>(?:(?<!\w)\.)?\d(?:[\d.,'’ ]*\d)?)[.,:]?[-–—]{0,2} ?(?P<after>\D{0,6})"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WORD = r"[^\W\d_][^\s\d.,:：]+\.?"
_YEAR = r"(?:1[89]|20)\d\d"
_TIME = r"(?:\d\d?:\d\d(?::\d\d)?(?:\.\d+)?|[012]?\dh[0-5]\d) ?(?:[ap]\.?m\.?)?(?: ?(?:[a-z]{1,4}|[+-]\d\d:?\d\d))?"
_DATE = (
    r"\d{4}(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d\d?\.?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?\. \d\d?\. \d{4}"
    r"|(?:\d{4} ?[年년] ?)?\d\d? ?[月월] ?\d\d? ?[日일]"
    rf"|(?:{_WORD},? )?(?:{_MONTH}(?: \d\d?(?:st|nd|rd|th)?)?,? \d{{4}}"
    rf"|\d\d?(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]\d{{2,4}}"
    # In any language, the word between a day and a year is a month.
    rf"|(?:[012]?\d|3[01])(?:\.|er|º)? (?:de |tháng )?(?:{_WORD}|\d\d?),? (?:de |năm )?{_YEAR}(?: ?[грr]\.?| года)?)"
)
_AGO = (
    rf"\d+ {_WORD} (?:ago|назад|тому|geleden|fa|temu|sedan|siden|sitten|önce|trước|yang lalu)"
    rf"|(?:vor|il y a|hace|há|před|pred|acum|منذ) \d+ {_WORD}|\d+ ?\w{{1,3}}(?:前| 전)"
)
_KINDS = regex(
    rf"(?P<date>(?i:(?:{_DATE})(?:(?:,? ?|T|,? (?:\w{{1,4}}|a las|-) ){_TIME})?|{_AGO}))"
    rf"|(?P<time>(?i:{_TIME}))"
    r"|(?P<phone>(?:\+\d{1,3}[ .-]?)?(?:\(\d{2,4}\) ?|\d{3}[./-])\d{3}[ .-]\d{4}|\+\d[\d ()-]{8,})"
    r"|(?P<number>[-+−#]?\.?\d[\d.,'’٫٬ ]*[%٪％]?)"
    r"|(?P<url>(?:https?://|www\.)\S+)"
    r"|(?P<email>[\w.+-]+@[\w-]+\.[\w.-]+)"
)
_MEANINGFUL = regex(rf"[^\W_]|[{SIGNS}★☆✓✔✗✘]")
_CONJUNCTIONS = frozenset(("and", "or", "und", "et", "и", "och", "og", "oraz", "và", "和"))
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
    text = text.strip(":：|()[] ")
    if _is_price(text):
        return "price"
    found = _KINDS.fullmatch(text)
    return (found and found.lastgroup) or WORDS


def _is_price(text: str) -> bool:
    found = _PRICE.fullmatch(text)
    if not found or (found["before"] in ALSO_WORDS and found["amount"].isdecimal()):
        return False
    # `5 M€` is a price too, though no reading takes it for a number.
    after = found["after"].lstrip("kKMB ") if found["after"][-1:] in "$€£" else found["after"]
    return is_currency(f"{found['before']} {after}".strip())
