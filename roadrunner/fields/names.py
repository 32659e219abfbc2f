"""The names that a fact could have, each with the evidence for it."""

import re
from collections import defaultdict
from collections.abc import Callable

from roadrunner.fields import clues
from roadrunner.fields.forms import FORMS, GUESSED, SUGGESTED, is_figure
from roadrunner.fields.observed import FEW_WORDS, LONG_TEXT, USUAL, ObservedField, ObservedTable
from roadrunner.fields.outline import Outline
from roadrunner.fields.scoring import Features, chance
from roadrunner.fields.vocabulary import DATA_WORDS, EMPTY_WORDS, FUNCTION_WORDS, MEANINGS, USER_WORDS, VAGUE_WORDS
from roadrunner.fields.worth import is_own_address, texts_in
from roadrunner.page.dom import HEADINGS, STRUCK
from roadrunner.page.kinds import WORDS
from roadrunner.page.words import snake, words_in
from roadrunner.schema.model import LONGEST_NAME

# These mark a name, and have no weight.
NOTHING, ON_THE_PAGE = "says nothing", "the page's own words"
# A field with less worth than this is no rival for being the table's title, price or picture.
UNLIKELY = -1.0
# An old price is higher than the price, but less than so many times.
DEEPEST_DISCOUNT = 4
# A page's longest text is its body from this many characters.
ARTICLE = 10 * LONG_TEXT
Proposals = dict[str, dict[str, float]]


class Namer:
    """For the fields of one table."""

    def __init__(self, table: ObservedTable, outline: Outline) -> None:
        self._table, self._outline = table, outline
        self._likely = likely = [field for field in table.members if not field.is_copy and field.worth > UNLIKELY]
        texts = [field for field in likely if not field.is_url and field.kind == WORDS and field.varies]
        self._texts = [field for field in texts if "title" not in field.tags] or texts
        self._prices = [field for field in likely if field.kind == "price"]
        self._labels = {_labelled(field): field for field in sorted(texts, key=lambda field: field.worth)}
        self._leaders = self._find_leaders()

    def _find_leaders(self) -> dict[str, ObservedField | None]:
        """The one field that has the best claim to each of the names that nearly every table has."""

        def best(test: Callable[[ObservedField], bool]) -> ObservedField | None:
            return max(filter(test, self._likely), key=lambda field: field.worth, default=None)

        headings = [field for field in self._likely if field.features["is the page's heading"]]
        title = max(headings or self._texts, key=self._prominence, default=None)
        links = [field for field in self._likely if field.is_url and not field.is_picture]
        if self._table.repeat:
            url = best(lambda f: f in links and bool(title and texts_in(f, [title]))) or best(links.__contains__)
        else:
            url = best(lambda field: field in links and is_own_address(field))
        prose = [field for field in self._texts if field is not title and field.length > LONG_TEXT / 2]
        longest = max(prose, key=lambda field: field.length * field.filled, default=None)
        body = (
            longest
            if longest and longest.length > ARTICLE and not any(f.kind == "price" for f in self._prices)
            else None
        )
        price = next((field for field in self._prices if not self._is_former(field)), None)
        return {"title": title, "url": url, "image": best(lambda field: field.is_picture), "price": price} | {
            "description": max(
                (f for f in prose if f is not body),
                key=lambda field: field.worth + min(1.0, field.length / LONG_TEXT),
                default=None,
            ),
            "body": body,
        }

    def _prominence(self, field: ObservedField) -> float:
        """A title differs from row to row, is marked up as one, and is often repeated, linked and near the top."""
        tags = frozenset().union(*(each.tags for each in field.fact))
        marked: float = (
            2 * bool(tags & HEADINGS) + ("a" in tags) + (not MEANINGS["title"].same.isdisjoint(field.own_words))
        )
        marked += (len(field.fact) > 1) + (field in self._texts[:1]) + min(1.0, field.length / 30)
        is_other = bool(field.inner) + (field.length > 2 * LONG_TEXT) + field.share(is_figure)
        is_other += 2 * self._is_a_user(field)
        return (1 + marked) * len(field.distinct) / len(field.values) * chance(field.worth) / (1 + is_other)

    def _is_a_user(self, field: ObservedField) -> bool:
        links = [self._outline.links.get(element.id) for element in field.place.elements[-2:]]
        paths = [words_in(link.sample[0].partition("?")[0]) for link in links if link and link.sample]
        return any(not USER_WORDS.isdisjoint(words) for words in (field.own_words, *paths))

    def _is_former(self, field: ObservedField) -> bool:
        """The only price that nearly all rows have is no old one, even if its class says `regular`."""
        if not field.tags.isdisjoint(STRUCK):
            return True
        if [field] == [each for each in self._prices if each.filled >= USUAL]:
            return False
        old = MEANINGS["old_price"]
        return field in self._prices and not (old.same | old.near).isdisjoint(field.own_words)

    def _own_names(self, field: ObservedField) -> Proposals:
        """The names that the page's words give."""
        found: Proposals = defaultdict(dict)
        ending = ("image" if field.is_picture else "url") if field.is_url else ""
        for text, where in self._clues(field):
            words = snake(text, LONGEST_NAME - len(ending) - bool(ending)).split("_")
            if any(words) and not FUNCTION_WORDS.issuperset(words):
                is_said = not ending or not MEANINGS[ending].same.isdisjoint(words) or words[-1] == "link"
                found["_".join(words if is_said else [*words, ending])][where] = 1
        for name, features in found.items():
            parts = name.removesuffix("_" + ending).split("_")
            features |= {
                ON_THE_PAGE: 0,
                "says little": clues.LABEL not in features
                and (name in VAGUE_WORDS or (len(name) <= FEW_WORDS and name.isascii() and name not in DATA_WORDS)),
                "has a known word": not DATA_WORDS.isdisjoint(parts),
                "has many words": max(0, len(parts) - 2) / 2,
                "is for a link or picture": field.is_url and name != ending,
                "is a better value's label": clues.LABEL in features
                and self._labels.get(_labelled(field), field) not in field.fact,
            }
        return found

    def proposals(self, field: ObservedField) -> dict[str, Features]:
        found = self._own_names(field)
        is_labelled = bool(field.hint) or (
            field.is_text and field.follows_label and (field.is_set_off or "td" in field.tags)
        )
        if (
            field.features["is the page's heading"]
            or not found
            or not (is_labelled or field.features.get("lists records"))
        ):
            self._add_common_names(field, found)
        for name, features in found.items():
            leader = self._leaders.get("title" if name == "name" else name, field)
            features["belongs to another field"] = leader is not field and (leader is not None or name == "url")
            features["is belied by the values"] = _belies(field, name) and not field.features["is the page's heading"]
        found.setdefault(_plain_name(field), {NOTHING: 0})
        return dict(found)

    def _clues(self, field: ObservedField) -> list[tuple[str, str]]:
        fact = [field] if field.is_copy else [each for each in field.fact if not (field.inner and each.origin)]
        fields = [*fact, *(echo for each in fact for echo in each.echoes)]
        found = [clue for each in fields for clue in clues.clues_of(each, self._outline)]
        for text in texts_in(field, self._table.fields)[:1] if field.is_url else ():
            found.append((next(iter(text.names), ""), clues.WORDING))
        return found

    def _add_common_names(self, field: ObservedField, found: Proposals) -> None:
        """These are proposed by words that mean the same, and by what the values are like."""
        said = {word for name, where in found.items() if where.keys() & _OWN for word in (name, *name.split("_"))}
        said = said.union(*(each.own_words for each in field.fact if not each.keys)) - EMPTY_WORDS
        before = field.cut.prefix or (field.place.before.literal if field.place.before else "")
        said |= (
            {"author"}
            if before.casefold().split()[-1:] == ["by"] or (field.is_text and self._is_a_user(field))
            else set()
        )
        is_called_name = "name" in found and not found["name"].keys().isdisjoint((clues.LABEL, clues.KNOWN_CLASS))
        for name, meaning in MEANINGS.items():
            if field.is_url != (meaning.form in ("link", "picture")) and name != "website":
                continue
            if name == "title" and is_called_name and not field.features["is the page's heading"]:
                continue
            evidence = {
                "its words mean the name": not meaning.same.isdisjoint(said),
                "its values suggest the name": SUGGESTED[name](field) if name in SUGGESTED else 0,
                "its values allow a guess": GUESSED[name](field) if name in GUESSED else 0,
                "has the best claim to the name": self._leaders.get(name) is field,
                "is the page's heading": name == "title" and field.features["is the page's heading"],
            }
            if name == "old_price":
                evidence = self._as_old_price(field)
            if any(evidence.values()) and (FORMS[meaning.form][0](field) or evidence.get("is the page's heading")):
                found[name] |= evidence

    def _as_old_price(self, field: ObservedField) -> dict[str, float]:
        is_above = field in self._prices and any(_is_above(field, other) for other in self._prices)
        is_former = self._is_former(field) and FORMS["price"][0](field)
        return {"has the best claim to the name": is_former, "its values suggest the name": is_above or is_former}


_OWN = {clues.LABEL, clues.CAPTION, clues.WORDING, clues.AFTER, clues.KEY, clues.KNOWN_CLASS}


def _is_above(field: ObservedField, other: ObservedField) -> bool:
    """Whether one price is a little higher than another, wherever both are given."""
    amounts = [[int(re.sub(r"\D", "", value)[:18] or 0) for value in each.values] for each in (field, other)]
    above = [low < high < DEEPEST_DISCOUNT * low for high, low in zip(*amounts, strict=True) if high and low]
    return other.filled >= field.filled and sum(above) > USUAL * len(above)


def _labelled(field: ObservedField) -> tuple[str, int]:
    """A label, and the element that has it."""
    owners = [each.id for each in field.place.elements if field.label.casefold() in (each.label, each.after)]
    return field.label, owners[0] if owners and field.label else field.place.elements[-1].id


def _belies(field: ObservedField, name: str) -> bool:
    """Whether values cannot be what a name says, as a number is no author."""
    last = name.rpartition("_")[2]
    meaning = MEANINGS.get(name) or next((each for each in MEANINGS.values() if last in each.same), None)
    return meaning is not None and not FORMS[meaning.form][0](field)


def _plain_name(field: ObservedField) -> str:
    if field.inner or field.is_url:
        return "items" if field.inner else "picture" if field.is_picture else "link"
    plain = {"@alt": "caption", "@title": "tooltip", "@class": "status"}.get(field.read)
    return plain or ("text" if field.length >= LONG_TEXT else "detail" if field.kind == WORDS else field.kind)
