"""What a field is like, as far as that hints at a common name such as `title` or `price`."""

from collections.abc import Callable
from itertools import pairwise
from statistics import median

import regex

from roadrunner.page.dom import HEADINGS, STRUCK
from roadrunner.page.kinds import WORDS
from roadrunner.schema.candidates import LONG_TEXT, USUAL, Candidate, Draft
from roadrunner.schema.captions import Captions
from roadrunner.schema.model import AND
from roadrunner.schema.outline import Outline
from roadrunner.schema.scoring import Features, chance
from roadrunner.schema.vocabulary import ROLES
from roadrunner.schema.worth import own_words, texts_in

ADDRESSES = ("url", "image")
# The traits that may speak for each common name. How much each does is fitted.
SIGNS = {
    "title": ("the page's heading", "the most prominent text", "in a heading", "the first text", "stands twice"),
    "description": ("a sentence or more", "the longest text", "a long text"),
    "body": ("a long text", "the longest text of a page"),
    "author": ("like a person's name", "follows by", "a short link"),
    "date": ("a date", "has a year or a time", "in a time element"),
    "year": ("a year",),
    "duration": ("minutes or hours",),
    "price": ("a price", "has a currency", "the first price"),
    "old_price": ("struck out", "above another price"),
    "discount": ("a percentage", "a percentage among prices"),
    "rating": ("a small decimal", "out of five or ten"),
    "reviews": ("a count after a rating", "a count in brackets"),
    "rank": ("counts up",),
    "category": ("a short link", "a few recurring words"),
    "tags": ("a list of short items",),
    "features": ("a list of phrases",),
    "location": ("like a place",),
    "phone": ("a phone number",),
    "email": ("an email address",),
    "website": ("a web address",),
    "source": ("a host name",),
    "image": ("a picture", "the best picture"),
    "url": ("an address", "the best link", "links the most prominent text", "is metadata"),
}
_FORMS = {
    "a sentence or more": r".{60}",
    "like a person's name": r"^\p{Lu}[\p{Ll}.]+( \p{Lu}[\p{L}.'-]*){1,2}$",
    "has a year or a time": r"^(?=.{6,45}$)(?!(\P{L}*+\p{L}++){5}).*(\b(19|20)\d\d\b|\d:\d\d|\bago\b)",
    "a year": r"^\W*(1[5-9]|20)\d\d\W*$",
    "minutes or hours": r"(?i)^(PT)?\d+ ?(h|m|min|hour|hr)",
    "has a currency": r"^(?=.{2,30}$).*(\p{Sc} ?\d|\d ?\p{Sc})",
    "a percentage": r"^\D{0,8}\d\d? ?%\D{0,8}$",
    "a small decimal": r"^\W?\d[.,]\d\d?\W?$",
    "out of five or ten": r"^\D{0,12}\d([.,]\d+)?( ?/ ?|[\p{L} ]{3,9})(5|10)\b",
    "a count in brackets": r"^\(\d[\d,. ]*\)$",
    "like a place": r"^\p{Lu}[\p{L} .]+, \p{Lu}[\p{L} ]+\d*$",
    "a host name": r"^\W?([a-z\d-]+\.)+[a-z]{2,}\W?$",
}
_PATTERNS = {trait: regex.compile(form) for trait, form in _FORMS.items()}
_COUNT = regex.compile(r"^\W?\d[\d,. ]*[kK]?\W?$")
_AMOUNT = regex.compile(r"\d[\d,. ]*")


class Traits:
    """For the fields of one table. Some traits go to the one field that has most of something."""

    def __init__(self, draft: Draft, captions: Captions, outline: Outline) -> None:
        self._draft, self._captions, self._outline = draft, captions, outline
        self._likely = likely = [field for field in draft.members if not field.is_copy and field.worth > -1]
        self._texts = [field for field in likely if not field.is_url and field.kind == WORDS and field.varies]
        self._texts = [field for field in self._texts if "title" not in field.tags] or self._texts
        self._prices = [field for field in likely if field.kind == "price" and not self._is_former(field)]
        headings = [field for field in likely if field.features["is the page's heading"]]
        self._prominent = max(headings or self._texts, key=self._prominence, default=None)

    def _prominence(self, field: Candidate) -> float:
        """A title differs from row to row, is marked up as one, and is often repeated, linked and near the top."""
        tags = frozenset().union(*(twin.tags for twin in field.twins))
        marked: float = 2 * bool(tags & HEADINGS) + ("a" in tags)
        marked += (len(field.twins) > 1) + (field in self._texts[:1]) + min(1.0, field.length / 30)
        is_other = bool(field.inner) + (field.length > 2 * LONG_TEXT) + field.features["is a figure with a unit"]
        return (1 + marked) * len(field.distinct) / len(field.values) * chance(field.worth) / (1 + is_other)

    def _is_former(self, field: Candidate) -> bool:
        is_marked = field.kind == "price" and not ROLES["old_price"].isdisjoint(own_words(field, self._captions))
        return (is_marked and not self.is_the_price(field)) or not field.tags.isdisjoint(STRUCK)

    def is_the_price(self, field: Candidate) -> bool:
        """The only price that nearly all rows have is no old one, even if its class says `regular`."""
        return [field] == [each for each in self._likely if each.kind == "price" and each.filled >= USUAL]

    def _is_best(self, field: Candidate, test: Callable[[Candidate], bool]) -> bool:
        return field is max(filter(test, self._likely), key=lambda each: each.worth, default=None)

    def of(self, field: Candidate) -> Features:
        traits: dict[str, float] = dict.fromkeys((trait for signs in SIGNS.values() for trait in signs), 0)
        if field.is_url:
            is_link = not field.is_picture
            texts = texts_in(field, self._prominent.twins if self._prominent else [])
            return traits | {
                "a picture": not is_link,
                "the best picture": self._is_best(field, lambda each: each.is_picture),
                "an address": is_link,
                "the best link": self._is_best(field, lambda each: each.is_url and not each.is_picture),
                "links the most prominent text": bool(texts),
                "is metadata": is_link and field.is_metadata,
                "an email address": field.present[0].startswith("mailto:"),
                "a web address": field.features["leads to other sites"] and not self._draft.repeat,
            }
        traits |= {trait: field.share(pattern.search) for trait, pattern in _PATTERNS.items()}
        is_words, is_page = field.kind == WORDS and not field.inner, not self._draft.repeat
        is_longest = field is max(self._texts, key=lambda each: each.length * each.filled, default=None)
        before = [each for each in self._likely if each.place.order < field.place.order and each.is_text][-1:]
        said = field.cut.prefix or (field.place.before.literal if field.place.before else "")
        numbers = [int(digits) for value in field.present if (digits := value.strip("#.)")[:9]).isdecimal()]
        items = [len(item) for value in field.present for item in value.split(AND)] if field.inner else []
        return traits | {
            "the page's heading": field.features["is the page's heading"],
            "the most prominent text": field is self._prominent,
            "in a heading": any(twin.tags & HEADINGS for twin in field.twins),
            "the first text": field in self._texts[:1],
            "stands twice": is_words and len(field.twins) > 1,
            "the longest text": is_longest,
            "the longest text of a page": is_longest and is_page,
            "a long text": field.length > 10 * LONG_TEXT,
            "follows by": said.casefold().split()[-1:] == ["by"],
            "a short link": is_words and "a" in field.tags and field.length < LONG_TEXT / 3,
            "a few recurring words": is_words and len(field.distinct) < USUAL * len(field.present) and field.varies,
            "a date": field.kind == "date",
            "in a time element": "time" in field.tags,
            "a price": field.kind == "price",
            "the first price": field in self._prices[:1],
            "struck out": self._is_former(field),
            "above another price": field.kind == "price" and any(_is_above(field, each) for each in self._prices),
            "a percentage among prices": traits["a percentage"] * bool(self._prices),
            "a count after a rating": field.share(_COUNT.search) * any(map(_is_rating, before)),
            "counts up": 2 * sum(b == a + 1 for a, b in pairwise(numbers)) > len(field.present),
            "a list of short items": bool(items) and median(items) < LONG_TEXT / 5,
            "a list of phrases": bool(items) and LONG_TEXT / 5 <= median(items) < 2 * LONG_TEXT,
            "a phone number": field.kind == "phone",
            "an email address": field.kind == "email",
            "a web address": field.kind == "url",
        }


def _is_rating(field: Candidate) -> bool:
    return any(field.share(_PATTERNS[trait].search) > 1 / 2 for trait in SIGNS["rating"])


def _is_above(field: Candidate, other: Candidate) -> bool:
    """Whether one price is a little higher than another, wherever both are given."""
    amounts = [[_AMOUNT.search(value) for value in each.values] for each in (field, other)]
    pairs = [[float(regex.sub(r"\D", "", found[0])) for found in row if found] for row in zip(*amounts, strict=True)]
    above = [low < high < 4 * low for high, low in (pair for pair in pairs if len(pair) == 2)]
    return other.filled >= field.filled and sum(above) > USUAL * len(above)
