"""The names that many tables have, such as `title` and `price`, and what speaks for giving one to a field."""

import re
from collections.abc import Iterable, Iterator, Mapping

from roadrunner.fields.forms import FORMS, GUESSED, SUGGESTED
from roadrunner.fields.observed import FEW_WORDS, LONG_TEXT, USUAL, ObservedField, ObservedTable
from roadrunner.fields.outline import Outline, mark_words
from roadrunner.fields.titles import is_a_user
from roadrunner.fields.vocabulary import CRUMB_WORDS, MEANINGS
from roadrunner.fields.worth import IS_HEADING, is_own_address, texts_in
from roadrunner.page.dom import STRUCK
from roadrunner.page.kinds import WORDS
from roadrunner.page.words import words_in
from roadrunner.schema.model import AND

BEST_CLAIM, _SUGGESTED = "has the best claim to the name", "its values suggest the name"
# An old price is higher than the price, but less than so many times.
DEEPEST_DISCOUNT = 4
# A page's longest text is its body from this many characters.
ARTICLE = 10 * LONG_TEXT
# A crumb is at most this many elements below its trail.
CRUMB_DEPTH = 4
# Fewer values than this share propose nothing: one title in twenty may look like a place.
ENOUGH_VALUES = 1 / 3


class CommonNames:
    """For the fields of one table. `titles` has each field's chance of being the rows' title."""

    def __init__(self, table: ObservedTable, outline: Outline, titles: Mapping[ObservedField | None, float]) -> None:
        self._outline, self._titles, likely = outline, titles, table.likely
        self._prices = [field for field in likely if field.kind == "price"]
        title = max(titles, key=titles.__getitem__)
        # The one field that has the best claim to each of the names that nearly every table has.
        self.leaders = self._prose(likely, title) | {
            "title": title,
            "url": _own_link(table, title),
            "image": _best(field for field in likely if field.is_picture and not field.inner),
            "price": next((field for field in self._prices if not self._is_former(field)), None),
        }

    def _prose(self, likely: list[ObservedField], title: ObservedField | None) -> dict[str, ObservedField | None]:
        texts = [f for f in likely if f.kind == WORDS and f.varies and not f.is_url and "title" not in f.tags]
        prose = [field for field in texts if field is not title and field.length > LONG_TEXT / 2]
        longest = max(prose, key=lambda field: field.length * field.filled, default=None)
        body = longest if longest and longest.length > ARTICLE and not self._prices else None
        others = (field for field in prose if field is not body)
        description = max(others, key=lambda field: field.worth + min(1.0, field.length / LONG_TEXT), default=None)
        return {"body": body, "description": description}

    def proposals(self, field: ObservedField, said: set[str]) -> Iterator[tuple[str, dict[str, float]]]:
        """`said` are the page's words for the field."""
        before = field.cut.prefix or (field.place.before.literal if field.place.before else "")
        if before.casefold().split()[-1:] == ["by"] or (field.is_text and is_a_user(field, self._outline)):
            said = said | {"author"}
        for name, meaning in MEANINGS.items():
            if field.is_url == (meaning.form in ("link", "picture")) or name == "website":
                evidence = self._as_old_price(field) if name == "old_price" else self._evidence(field, name, said)
                if any(evidence.values()) and (evidence.get(IS_HEADING) or FORMS[meaning.form][0](field)):
                    yield name, evidence

    def _evidence(self, field: ObservedField, name: str, said: set[str]) -> dict[str, float]:
        shares = {
            _SUGGESTED: name in SUGGESTED and SUGGESTED[name](field),
            "its values allow a guess": name in GUESSED and GUESSED[name](field),
            "its values are typical of the name": _is_crumb(field) if name == "category" else _typical(field, name),
            "stands out as a title": name == "title" and self._titles.get(field, 0),
        }
        return {feature: share for feature, share in shares.items() if share > ENOUGH_VALUES} | {
            "its words mean the name": not MEANINGS[name].same.isdisjoint(said),
            BEST_CLAIM: self.leaders.get(name) is field,
            IS_HEADING: name == "title" and field.features[IS_HEADING],
        }

    def _as_old_price(self, field: ObservedField) -> dict[str, float]:
        is_above = field in self._prices and any(_is_above(field, other) for other in self._prices)
        is_former = self._is_former(field) and FORMS["price"][0](field)
        return {BEST_CLAIM: is_former, _SUGGESTED: is_above or is_former}

    def _is_former(self, field: ObservedField) -> bool:
        """The only price that nearly all rows have is no old one, even if its class says `regular`."""
        if not field.tags.isdisjoint(STRUCK):
            return True
        if [field] == [each for each in self._prices if each.filled >= USUAL]:
            return False
        old = MEANINGS["old_price"]
        return field in self._prices and not (old.same | old.near).isdisjoint(field.own_words)


def _best(fields: Iterable[ObservedField]) -> ObservedField | None:
    return max(fields, key=lambda field: field.worth, default=None)


def _own_link(table: ObservedTable, title: ObservedField | None) -> ObservedField | None:
    links = [field for field in table.likely if field.is_url and not field.is_picture]
    if not table.repeat:
        return _best(filter(is_own_address, links))
    return _best(link for link in links if title and texts_in(link, [title])) or _best(links)


def _is_crumb(field: ObservedField) -> bool:
    around = (mark_words(element.marks) for element in field.place.elements[-CRUMB_DEPTH:])
    return field.is_visible and any(not CRUMB_WORDS.isdisjoint(words) for words in around)


def _typical(field: ObservedField, name: str) -> float:
    """The share of a field's values that are, but for a word or two, among those known for a name."""
    values = MEANINGS[name].values
    items = [words_in(value.partition(AND)[0]) for value in field.sample] if values else []
    return sum(len(words) <= FEW_WORDS + 1 and not values.isdisjoint(words) for words in items) / max(1, len(items))


def _is_above(field: ObservedField, other: ObservedField) -> bool:
    """Whether one price is a little higher than another, wherever both are given."""
    amounts = [[int(re.sub(r"\D", "", value)[:18] or 0) for value in each.values] for each in (field, other)]
    above = [low < high < DEEPEST_DISCOUNT * low for high, low in zip(*amounts, strict=True) if high and low]
    return other.filled >= field.filled and sum(above) > USUAL * len(above)
