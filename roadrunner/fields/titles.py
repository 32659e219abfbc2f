"""What tells which field is a row's own name. The title, and the link around it, are the columns that matter most."""

import math

from roadrunner.fields.forms import has_letters
from roadrunner.fields.observed import LONG_TEXT, ObservedField, ObservedTable
from roadrunner.fields.outline import Outline
from roadrunner.fields.scoring import Features, chance
from roadrunner.fields.vocabulary import DATA_WORDS, MEANINGS, USER_WORDS
from roadrunner.fields.worth import IS_HEADING
from roadrunner.page.dom import HEADINGS
from roadrunner.page.kinds import WORDS
from roadrunner.page.words import words_in, words_of

# Most titles have between so many characters.
SHORT_TITLE, LONG_TITLE = 8, 60
_TITLE_WORDS = MEANINGS["title"].same


def title_features(table: ObservedTable, outline: Outline) -> dict[ObservedField | None, Features]:
    """None stands for the answer that the rows have no title, as comments have none."""
    likely = [field for field in table.likely if field.varies]
    texts = [field for field in likely if field.features[IS_HEADING] or _may_be_a_name(field)]
    return {None: {"no title": 1}} | {
        field: _words(field, outline) | _values(field) | _markup(field, outline) | {"comes first": 1 / (1 + at)}
        for at, field in enumerate(texts)
    }


def _may_be_a_name(field: ObservedField) -> bool:
    return field.kind == WORDS and has_letters(field) > 0 and field.length < 3 * LONG_TEXT


def is_a_user(field: ObservedField, outline: Outline) -> bool:
    links = [outline.links.get(element.id) for element in field.place.elements[-2:]]
    paths = [words_in(link.sample[0].partition("?")[0]) for link in links if link and link.sample]
    return any(not USER_WORDS.isdisjoint(words) for words in (field.own_words, *paths))


def _words(field: ObservedField, outline: Outline) -> dict[str, float]:
    said = field.own_words.union(words_of(field.label * field.is_answer))
    return {
        "is called a title": any(not _TITLE_WORDS.isdisjoint(each.own_words) for each in (*field.fact, *field.echoes))
        or not _TITLE_WORDS.isdisjoint(said),
        "is called something else": not DATA_WORDS.isdisjoint(said - _TITLE_WORDS) or is_a_user(field, outline),
    }


def _values(field: ObservedField) -> dict[str, float]:
    return {
        "is worth having": chance(field.worth),
        "tells the rows apart": len(field.distinct) / len(field.values),
        "has an odd length for a title": max(
            0, math.log(SHORT_TITLE / field.length), math.log(field.length / LONG_TITLE)
        ),
    }


def _markup(field: ObservedField, outline: Outline) -> dict[str, float]:
    tags = frozenset().union(*(each.tags for each in field.fact if each.is_visible))
    own_links = (outline.links.get(element.id) for element in field.place.elements[field.place.row_depth :])
    return {
        IS_HEADING: field.features[IS_HEADING],
        "is in a heading": 1 if tags & HEADINGS else bool(tags & {"b", "strong"}) / 2,
        "has a link of its own": max((len(each.distinct) / len(each.values) for each in own_links if each), default=0),
        "is said again": math.log(len(field.fact)),
    }
