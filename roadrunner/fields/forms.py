"""The forms of value that names imply: `price` a sum of money, `currency` a sign or three capitals.

Naming and asking share them. A name is belied by values that cannot have its form, and suggested by those that do.
"""

from collections.abc import Callable
from itertools import pairwise
from statistics import median

import regex

from roadrunner.fields.observed import FEW_WORDS, LONG_TEXT, USUAL, ObservedField
from roadrunner.page.currencies import is_currency
from roadrunner.page.kinds import WORDS
from roadrunner.page.words import words_in
from roadrunner.schema.model import AND

# A figure with its unit, a date or a person's name has no more characters.
SHORT = LONG_TEXT / 2
Test = Callable[[ObservedField], float]


def _matching(pattern: str) -> Test:
    search = regex.compile(pattern).search
    return lambda field: 0 if field.is_url else field.share(lambda value: search(value.partition(AND)[0]))


def _of_kind(*kinds: str) -> Test:
    return lambda field: field.kind in kinds


def is_figure(value: str) -> bool:
    """A number with a word or two, such as its unit."""
    words = words_in(value)
    return 0 < sum(not word.isdigit() for word in words) <= min(FEW_WORDS, len(words) - 1)


def item_length(field: ObservedField) -> float:
    return median([len(item) for value in field.sample for item in value.split(AND)[:FEW_WORDS]] or [0])


def _counts_up(field: ObservedField) -> bool:
    numbers = [int(digits) for value in field.present if (digits := value.strip("#.)")[:9]).isdecimal()]
    return 2 * sum(b == a + 1 for a, b in pairwise(numbers)) > len(field.present)


has_letters, _has_digits = _matching(r"\p{L}"), _matching(r"\d")
_has_date = _matching(r"^(?=.{6,45}$)(?!(\P{L}*+\p{L}++){5}).*(\b(19|20)\d\d\b|\d:\d\d|\bago\b)")
_has_currency = _matching(r"^(?=.{2,30}$).*(\p{Sc} ?\d|\d ?\p{Sc})")
_is_year = _matching(r"^\W*(1[5-9]|20)\d\d\W*$")
_is_count = _matching(r"^\D{0,20}\d+([,. ]\d{3})*([.,]\d ?[kKM])?\D{0,25}$")
_is_score = _matching(r"^\W?\d[.,]\d\d?\W?$|^\D{0,12}\d([.,]\d+)?( ?/ ?|[\p{L} ]{3,9})(5|10)\b")
_is_phone = _matching(r"^(?!(19|20)\d\d-)(\+|0|\(0)\d+\)?([ -]\d{2,8}){1,4}$")
_is_host = _matching(r"^\W?([a-z\d-]+\.)+[a-z]{2,}\b\S*$")
is_person = _matching(r"^\p{Lu}[\p{Ll}.]+( \p{Lu}[\p{L}.'-]*){1,2}$")


def _is_words(field: ObservedField, longest: float) -> bool:
    return field.kind == WORDS and has_letters(field) >= 1 / 2 and item_length(field) < longest


def _is_figure(field: ObservedField) -> bool:
    return (field.read == "@class" or _has_digits(field) >= 1 / 2) and item_length(field) < SHORT


# For each form: whether values can have it, and how surely they do.
FORMS: dict[str, tuple[Test, Test]] = {
    "text": (lambda f: not f.is_url, lambda f: 0),
    "words": (lambda f: _is_words(f, LONG_TEXT), lambda f: 0),
    "title": (lambda f: not f.is_url and f.kind != "price" and f.length < 3 * LONG_TEXT, lambda f: 0),
    "prose": (lambda f: _is_words(f, float("inf")) and f.length > SHORT / 2, lambda f: min(1.0, f.length / LONG_TEXT)),
    "person": (lambda f: _is_words(f, SHORT), lambda f: is_person(f) / 2),
    "figure": (_is_figure, lambda f: f.share(is_figure) / 2),
    "code": (lambda f: not f.is_url and f.length < SHORT, _matching(r"^(?=.*\d)[\w-]{4,}$")),
    "count": (lambda f: _is_count(f) >= 1 / 2, lambda f: _is_count(f) / 2),
    "rating": (lambda f: _is_figure(f) and f.kind != "price", _is_score),
    "price": (lambda f: _is_figure(f) and f.kind != "date", lambda f: max(f.kind == "price", _has_currency(f) / 2)),
    "date": (
        lambda f: (
            f.kind in ("date", "time")
            or (_is_figure(f) and _has_date(f) + _is_year(f) + (f.kind == WORDS and f.length < SHORT / 2) >= 1 / 2)
        ),
        lambda f: max(f.kind == "date", _has_date(f) / 2),
    ),
    "year": (lambda f: _is_year(f) >= 1 / 2, _is_year),
    "currency": (lambda f: f.share(is_currency) >= 1 / 2, lambda f: f.share(is_currency)),
    "phone": (_is_figure, lambda f: max(f.kind == "phone", _is_phone(f))),
    "email": (lambda f: f.share(lambda value: "@" in value) >= 1 / 2, _of_kind("email")),
    "link": (lambda f: not f.is_picture and (f.is_url or f.kind == "url" or _is_host(f) >= 1 / 2), lambda f: f.is_url),
    "picture": (lambda f: f.is_picture, lambda f: f.is_picture),
}

# The common names that values alone suggest, with how surely they do.
SUGGESTED: dict[str, Test] = {
    **{name: FORMS[name][1] for name in ("date", "year", "price", "rating", "phone", "email", "currency")},
    "image": lambda f: f.is_picture,
    "duration": _matching(r"(?i)^(PT)?\d+ ?(h|m|min|mins|minutes|hours?|hrs?)\b(?!\W*\p{L})"),
    "discount": _matching(r"(?i)^\W?[-–−]\d\d? ?%|^\D{0,8}\d\d? ?% ?off"),
    "rank": _counts_up,
    "website": lambda f: f.kind == "url" and f.is_visible,
    "source": lambda f: _is_host(f) * (f.kind != "url"),
}
# These are mere guesses, which need more support.
GUESSED: dict[str, Test] = {
    "author": lambda f: is_person(f) * ("a" in f.tags),
    "location": _matching(r"^\p{Lu}[\p{L} .]+, \p{Lu}[\p{L} ]+\d*$"),
    "reviews": _matching(r"^\(\d[\d,. ]*\)$"),
    "category": lambda f: _is_words(f, LONG_TEXT / 3) and "a" in f.tags and len(f.distinct) < USUAL * len(f.present),
    "tags": lambda f: bool(f.inner) and item_length(f) < LONG_TEXT / 5,
    "features": lambda f: bool(f.inner) and LONG_TEXT / 5 <= item_length(f) < 2 * LONG_TEXT,
    "description": lambda f: f.kind == WORDS and not f.is_url and f.length > LONG_TEXT * 2 / 3,
}
