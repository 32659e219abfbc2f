"""A column as it is compared with another site's: its values, the words around it, and where it stands."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element, Repeat, Text, slots_of
from roadrunner.page.dom import HEADINGS, looks_generated
from roadrunner.page.kinds import WORDS
from roadrunner.page.tokens import LONGEST_LABEL
from roadrunner.schema.mark_names import words_of
from roadrunner.schema.model import PAGE, Field, Ref, Schema, Table
from roadrunner.schema.profiles import Profile, saved_profile
from roadrunner.schema.vocabulary import DATA_WORDS, EMPTY_WORDS, FUNCTION_WORDS, STYLE_WORDS

# Elements around a value whose labels and classes may be about it.
NAMING_ELEMENTS = 3
# Template text this many slots before a value may be its caption.
CAPTION_REACH = 4
# Shorter values are in a page's title by chance.
SHORTEST_ECHO = 4
# The source of a column that had no match. No meta tag has an empty name.
NOTHING = "meta:"

Words = frozenset[str]
# The 13 of `ISBN-13` tells. A lone digit only numbers a name, or stands for any number in a class.
_NUMBER = re.compile(r"\d{2,}")


@dataclass(frozen=True, eq=False)
class Column:
    profile: Profile
    label: Words  # the page's own words for it
    hints: frozenset[Words]  # each of its classes, the template text before it, and its kind
    medium: str  # text, link or image
    level: int  # -1 if it belongs to something around the row, 1 if to a list in it, else 0
    filled: float
    echo: float  # 1 if its values are their pages' titles, more or less; half if they are only in them
    is_heading: bool  # of its page or record
    order: int | None  # on the page; what is not shown there has none


def telling_words(*texts: str) -> Words:
    words = frozenset(word for text in texts for word in (*words_of(text), *_NUMBER.findall(text)))
    return words - FUNCTION_WORDS or words


def label_at(place: Place | None) -> str:
    if place is None:
        return ""
    term = place.term
    own = [*slots_of(term.body)][:1] if isinstance(term, Repeat) else [term] if isinstance(term, Text) else []
    for slot in (*own, *reversed(place.elements[-NAMING_ELEMENTS:])):
        if slot.label or slot.after:
            return slot.after if slot.after and not slot.label else slot.label
    return caption.rstrip(":： ") if (caption := _caption(place)).endswith((":", "：")) else ""


def _caption(place: Place) -> str:
    before = place.before
    is_near = before is not None and place.order - before.order <= CAPTION_REACH
    return before.literal if before and is_near and len(before.literal) <= LONGEST_LABEL else ""


def column_of(
    field: Field, place: Place | None, profile: Profile, level: int, values: Sequence[str], titles: Sequence[str]
) -> Column:
    """`values` and `titles` are the column's and the pages' own, in one order."""
    read = field.sources[0].read if field.sources else ""
    around = place.elements[max(place.row_depth, len(place.elements) - NAMING_ELEMENTS) :] if place else ()
    marks = [mark.rpartition("=")[2] for element in around for mark in element.marks if not looks_generated(mark)]
    said = [_caption(place) if place else read.partition(":")[2], "" if profile.kind == WORDS else profile.kind]
    hints = {telling_words(mark) - EMPTY_WORDS - STYLE_WORDS | telling_words(mark) & DATA_WORDS for mark in marks}
    in_image = (place is not None and place.is_in(("img", "source"))) or read.endswith("image")
    is_visible = place is not None and not place.is_in(("head",))
    # A record is called by its heading or its link, if that is one of the fields that it is known by.
    is_record = place is not None and bool(place.repeats) and not level
    headings = (*HEADINGS, *("a",) * field.core) if is_record else ("h1",)
    is_name = not field.is_url and profile.kind == WORDS and profile.unique > 1 / 2
    return Column(
        profile=profile,
        label=telling_words(field.label or label_at(place)),
        hints=frozenset(filter(None, (*hints, *map(telling_words, said)))),
        medium="text" if not field.is_url else "image" if in_image else "link",
        level=level,
        filled=field.filled,
        # That the title and its metadata echo the title says little.
        echo=_echo(values, titles) / (1 if is_visible else 2),
        is_heading=place is not None and place.is_in(headings) and (is_name or not is_record) and not field.is_url,
        order=place.order if place and is_visible else None,
    )


def _echo(values: Sequence[str], titles: Sequence[str]) -> float:
    def echo(value: str, title: str) -> float:
        if len(value) < SHORTEST_ECHO or not title or (value not in title and title not in value):
            return 0.0
        return 1.0 if len(title) / 2 <= len(value) <= 2 * len(title) else 1 / 2

    pairs = zip(values, titles, strict=False)
    return fmean([echo(*(text.casefold().rstrip("…") for text in pair)) for pair in pairs] or [0])


def level_of(schema: Schema, table: Table, ref: Ref, is_list: bool) -> int:
    if is_list or schema.table(ref.table) not in schema.lineage(table):
        return 1
    return 0 if ref.table == table.name else -1


def place_of(field: Field, schema: Schema, places: Mapping[int, Place]) -> Place | None:
    slot = schema.table(field.name).repeat if field.is_list else field.sources[0].slot
    return None if slot == PAGE else places[slot]


@dataclass(eq=False)
class Wanted:
    """A name, and the column that has it in each known wrapper, by the wrapper's number."""

    name: str
    columns: dict[int, Column]


def wanted_columns(known: Iterable[tuple[Element, Schema]]) -> list[Wanted]:
    wanted: dict[str, Wanted] = {}
    for number, (grammar, schema) in enumerate(known):
        table, places = schema.table(), places_of(grammar)
        columns = dict(zip(schema.headers(table), table.columns, strict=True))
        chosen = {name: ref for name, ref in columns.items() if schema.field(ref).chosen}
        in_title = [f for f in schema.tables[0].fields if (at := place_of(f, schema, places)) and at.is_in(("title",))]
        titles = [title for field in in_title[:1] for title in field.examples if not table.parent]
        for name, ref in (chosen or columns).items():
            field, entry = schema.field(ref), wanted.setdefault(name, Wanted(name, {}))
            if any(source.read != NOTHING for source in field.sources) or field.is_list:
                level = level_of(schema, table, ref, field.is_list)
                # Examples are not kept by page, so each is given the title that suits it.
                said = [max(titles, key=lambda title: _echo([each], [title]), default="") for each in field.examples]
                place = place_of(field, schema, places)
                entry.columns[number] = column_of(field, place, saved_profile(field), level, field.examples, said)
    return list(wanted.values())
