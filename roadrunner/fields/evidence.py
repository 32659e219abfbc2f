"""What speaks for a field as the column that a wish means: its words, its values, and its standing."""

import math
from collections import Counter
from functools import cache
from statistics import fmean

from roadrunner.fields import clues
from roadrunner.fields.forms import FORMS
from roadrunner.fields.meanings import Words, best_agreement, has_some, implied_form, synonyms, telling_words
from roadrunner.fields.observed import LONG_TEXT, ObservedField
from roadrunner.fields.outline import Outline
from roadrunner.fields.scoring import Features, chance
from roadrunner.fields.wishes import Wish
from roadrunner.fields.worth import is_declared
from roadrunner.page.kinds import WORDS
from roadrunner.page.words import words_in
from roadrunner.schema.model import AND
from roadrunner.schema.profiles import NEARLY_ALL, form_likeness, shared_words

# Values shorter than this, such as ratings, are equal by chance.
TELLING_LENGTH = 6
# With no word in its favour, a field must be this like a known column, in its values, their form or its markup.
LIKE = 0.5
STATED, MARKED, NEARBY, GUESSED = "stated", "marked", "nearby", "guessed"
_IS_PART, _IS_TRIMMED = "is a part of a string", "lacks an ending that the known column lacks"
_STRENGTH = dict.fromkeys((clues.LABEL, clues.ANSWER, clues.CAPTION, clues.KEY, clues.LONG_KEY), STATED)
_STRENGTH |= {clues.NEARBY: NEARBY}

Said = dict[tuple[str, Words], float]  # the words for a field, by how firmly they are about it, and how sure


def said_of(field: ObservedField, outline: Outline) -> Said:
    """Any member of its fact speaks for it."""
    said: Said = {(GUESSED, telling_words(name)): math.sqrt(sure) for name, sure in field.names.items() if sure > 0.01}
    members = [field] if field.is_part else [field, *_judged(field).fact]
    for each in (*members, *(echo for member in members for echo in member.echoes)):
        said |= {
            (_STRENGTH.get(where, MARKED), telling_words(text)): 1 for text, where in clues.clues_of(each, outline)
        }
        said[NEARBY if each.keys else MARKED, telling_words(" ".join(each.own_words))] = 1
    if field.home is not field.table and field.home.parent is field.table and (cell := field.home.cell):
        said |= {(MARKED, telling_words(text)): 1 for text, _ in clues.clues_of(cell, outline)}
    return said


class Evidence:
    """For one wish."""

    def __init__(self, wish: Wish) -> None:
        labels = (known.label for known in wish.known.values() if not known.cut.delimiters and not known.cut.pattern)
        self._wish, self._names = wish, {telling_words(text) for text in (wish.name, wish.question, *labels) if text}
        self._as_one_word = telling_words("".join(words_in(wish.name)))
        self._synonyms = [pair for name in self._names for pair in synonyms(name).items()]
        # A question has words that only belong to asking, so any one of them may be the name.
        self._synonyms += [
            pair
            for word in telling_words(wish.question)
            for pair in (synonyms(frozenset([word])) | {frozenset([word]): 1}).items()
        ]
        self._form = implied_form(wish.name, wish.question)
        self._meets = cache(self._meet)

    def _meet(self, words: Words) -> tuple[float, float, float]:
        """How well some words agree with the name: as it is, with synonyms allowed, and in part."""
        same = max(best_agreement(((name, 1) for name in self._names), words), words == self._as_one_word)
        part = max(has_some(name, words) for name in self._names)
        return same, max(same, best_agreement(self._synonyms, words)), part

    def naming(self, said: Said) -> dict[str, float]:
        same, alike, part = Counter[str](), Counter[str](), 0.0
        for (where, words), sure in said.items():
            if any(met := self._meets(words)):
                same[where], alike[where] = max(same[where], sure * met[0]), max(alike[where], sure * met[1])  # type: ignore[assignment]
                part = max(part, met[2] * (where in (STATED, MARKED)))
        return {
            "its words are the name": max(same[STATED], same[GUESSED] / 2, same[MARKED] / 2),
            "its label or key means the name": alike[STATED],
            "its class or wording means the name": alike[MARKED],
            "its inferred name means the name": alike[GUESSED],
            "words nearby mean the name": alike[NEARBY] * (1 - max(alike[STATED], alike[MARKED])),
            "its words have a part of the name": part,
        }

    def features(self, field: ObservedField, said: Said) -> Features | None:
        """None if nothing at all speaks for it."""
        features = self.naming(said)
        may_have, has = FORMS[self._form]
        known = [_beside(each, field) for each in self._wish.known.values()]
        is_like = any(value > LIKE for each in known for value in each.values())
        if not (is_like or any(features.values()) or (self._form in _DISTINCT and has(field))):
            return None
        features |= _standing(field) | {
            "has the form that the name implies": has(field),
            "cannot have the form that the name implies": not may_have(field)
            or any(known.is_url != field.is_url for known in self._wish.known.values()),
            _IS_PART: field.is_part * (1 - has(field) * (self._form in _DISTINCT[1:]) * 2 / 3),
        }
        if self._form == "currency" and has(field):
            # A shop has only one, so the default table leaves it out.
            features |= {"is constant": 0, "is worth having": 1, "is shown": 1}
        if not known:
            return features | self._by_name_alone(field)
        features |= {name: fmean(each.get(name, 0) for each in known) for each in known for name in each}
        trimmed = features.pop(_IS_TRIMMED, 0)
        return features | {_IS_PART: features[_IS_PART] * (1 - trimmed)}

    def _by_name_alone(self, field: ObservedField) -> dict[str, float]:
        is_plural = self._wish.name.endswith("s") and self._form not in ("count", "figure")
        several = field.share(lambda value: AND in value)
        return {
            "is the title that is wanted": _is_title(field) * (self._form == "title"),
            "is the fullest prose": (self._form == "prose") * math.log1p(field.length / LONG_TEXT) / 3,
            "is several values": several * (1 if is_plural else -1) * (self._form != "prose"),
        }


# Values of these forms are known for what they are, with no words about them.
_DISTINCT = ("prose", "price", "date", "year", "currency", "phone", "email", "link", "picture", "rating")


def _judged(field: ObservedField) -> ObservedField:
    """The field whose worth and names it has."""
    return field if field.origin is None or field in field.fact else field.origin


def _is_title(field: ObservedField) -> float:
    names = field.names if field.home is field.table else {}
    is_heading = "h1" in field.tags and field.varies and field.is_text
    return max(names.get("title", 0) + names.get("name", 0), is_heading)


def is_only_declared(field: ObservedField) -> bool:
    """What a page declares and does not show is trusted as if it stood among the other columns."""
    return is_declared(field) and not any(each.is_visible for each in _judged(field).fact)


def _standing(field: ObservedField) -> dict[str, float]:
    """What tells whether it is a column of any kind."""
    own = _judged(field)
    is_constant = not field.varies and len(field.present) > 1
    return {
        "is worth having": chance(own.fact[0].worth) if own.fact else is_declared(field),
        "is shown": own.shown,
        "is often empty": 1 - field.filled,
        "is constant": is_constant * field.filled * (not is_declared(field)),
        "is several strings": field.is_whole,
        "is one field of a list": field.home.parent is field.table and own is not field,
        "is outside the row": field.home in field.table.ancestors(),
    }


def _beside(known: ObservedField, field: ObservedField) -> dict[str, float]:
    """How like the column of another site it is."""
    old, now = known.profile, field.profile
    theirs, ours = ({word for text, _ in each.clues or () for word in telling_words(text)} for each in (field, known))
    features = {
        "has the known column's classes and captions": len(ours & theirs) / max(1, len(ours)),
        "is the title on both sites": min(_is_title(known), _is_title(field)),
    }
    if not old.count:
        return features
    cut_off = set(telling_words(field.cut.suffix + "".join(field.cut.delimiters))) if field.is_part else set()
    is_trimmed = field.kind == WORDS and not field.cut.part and not field.cut.from_end and bool(cut_off)
    shared = len(old.digests & now.digests) / max(1, len(old.digests))
    units = [{word for word, share in each.words if share >= NEARLY_ALL and each.digits} for each in (old, now)]
    likeness = 0 if all(units) and units[0].isdisjoint(units[1]) else form_likeness(old, now)
    return features | {
        "has the same values": 2 * math.sqrt(shared) * min(1.0, old.length / TELLING_LENGTH),
        "has the same words": 2 * shared_words(old, now),
        # The form of an address is its site's own, and says less about what it leads to.
        "has the same form": (4 * likeness - 2) / (1 + known.is_url),
        _IS_TRIMMED: is_trimmed and cut_off.isdisjoint(dict(old.words)),
    }
