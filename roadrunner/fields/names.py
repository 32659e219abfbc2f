"""The names that a fact could have, each with the evidence for it."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from roadrunner.fields import clues
from roadrunner.fields.common_names import BEST_CLAIM, CommonNames
from roadrunner.fields.forms import FORMS
from roadrunner.fields.observed import FEW_WORDS, LONG_TEXT, ObservedField, ObservedTable
from roadrunner.fields.outline import Outline
from roadrunner.fields.scoring import Features
from roadrunner.fields.vocabulary import DATA_WORDS, EMPTY_WORDS, FUNCTION_WORDS, MEANINGS, VAGUE_WORDS
from roadrunner.fields.worth import IS_HEADING, texts_in
from roadrunner.page.kinds import WORDS
from roadrunner.page.words import snake
from roadrunner.schema.model import LONGEST_NAME

NOTHING, ON_THE_PAGE, _SECOND_HAND = "says nothing", "the page's own words", "is said only of a copy"
_ANOTHERS = "belongs to another field"
# Words in these places are about one field, and not about its neighbours too.
_OWN = {clues.UNIT, clues.LABEL, clues.CAPTION, clues.WORDING, clues.AFTER, clues.KEY, clues.KNOWN_CLASS}
Proposals = dict[str, dict[str, float]]


class Namer:
    """For the fields of one table. `titles` has each field's chance of being the rows' title."""

    def __init__(self, table: ObservedTable, outline: Outline, titles: Mapping[ObservedField | None, float]) -> None:
        self._table, self._outline = table, outline
        self._common = CommonNames(table, outline, titles)
        said = ({snake(text, LONGEST_NAME) for text, _ in clues.clues_of(field, outline)} for field in table.likely)
        self._offers = Counter(name for names in said for name in names)

    def proposals(self, field: ObservedField) -> dict[str, Features]:
        found, is_heading = self._own_names(field), field.features[IS_HEADING]
        if self._common.leaders["url"] is field:  # the link of the row's name is the row's own
            for word in MEANINGS["title"].same:
                found.pop(f"{word}_url", None)
        is_labelled = bool(field.hint) or (field.is_answer and (field.is_set_off or "td" in field.tags))
        if is_heading or not found or not (is_labelled or field.features.get("lists records")):
            self._add_common_names(field, found)
        for name, features in found.items():
            leader = self._common.leaders.get("title" if name == "name" else name, field)
            features[_ANOTHERS] = leader is not field and (leader is not None or name == "url")
            features["is belied by the values"] = _belies(field, name) and not is_heading
        if field.is_gallery:
            found["images"] |= found.pop("image", {}) | {BEST_CLAIM: 1, _ANOTHERS: 0}
        found.setdefault(_plain_name(field), {NOTHING: 1})
        return dict(found)

    def _own_names(self, field: ObservedField) -> Proposals:
        """The names that the page's words give."""
        found: Proposals = defaultdict(dict)
        ending = ("image" if field.is_picture else "url") if field.is_url else ""
        first_hand = {text for text, _ in clues.clues_of(field, self._outline)}
        for text, where in self._clues(field):
            words = snake(text, LONGEST_NAME - len(ending) - bool(ending)).split("_")
            if any(words) and not FUNCTION_WORDS.issuperset(words):
                is_said = not ending or not MEANINGS[ending].same.isdisjoint(words) or words[-1] == "link"
                features = found["_".join(words if is_said else [*words, ending])]
                features |= {where: 1, _SECOND_HAND: features.get(_SECOND_HAND, 1) and text not in first_hand}
        for name, features in found.items():
            features |= self._wording(name, ending, clues.LABEL in features)
        return found

    def _wording(self, name: str, ending: str, is_label: bool) -> dict[str, float]:
        parts = name.removesuffix("_" + ending).split("_")
        is_short = len(name) <= FEW_WORDS and name.isascii() and name not in DATA_WORDS
        return {
            ON_THE_PAGE: 0,
            "says little": not is_label and (name in VAGUE_WORDS or is_short),
            "has a known word": not DATA_WORDS.isdisjoint(parts),
            "ends in a known word": (parts[-1] in DATA_WORDS) + DATA_WORDS.issuperset(parts),
            "has a digit": any(map(str.isdigit, name)),
            "is said of many fields": math.log(max(1, self._offers[name])),
            "is for a link or picture": bool(ending) and name != ending,
        }

    def _clues(self, field: ObservedField) -> list[tuple[str, str]]:
        fact = [field] if field.is_copy else [each for each in field.fact if not (field.inner and each.origin)]
        fields = [*fact, *(echo for each in fact for echo in each.echoes)]
        found = [clue for each in fields for clue in clues.clues_of(each, self._outline)]
        for text in texts_in(field, self._table.fields)[:1] if field.is_url else ():
            found.append((next(iter(text.names), ""), clues.WORDING))
        return found

    def _add_common_names(self, field: ObservedField, found: Proposals) -> None:
        said = {word for name, where in found.items() if where.keys() & _OWN for word in (name, *name.split("_"))}
        said = said.union(*(each.own_words for each in field.fact if not each.keys)) - EMPTY_WORDS
        is_called_name = "name" in found and not found["name"].keys().isdisjoint((clues.LABEL, clues.KNOWN_CLASS))
        for name, evidence in self._common.proposals(field, said):
            if name != "title" or evidence[IS_HEADING] or not is_called_name:
                found[name] |= evidence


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
