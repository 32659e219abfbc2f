"""A column as it is compared with a wish: its values, the words around it, and where it stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from roadrunner.choose.meanings import Words, telling_words
from roadrunner.choose.offers import place_of
from roadrunner.grammar.embedded import key_of
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element, Repeat, Text, slots_of
from roadrunner.page.dom import HEADINGS, looks_generated
from roadrunner.page.kinds import WORDS
from roadrunner.page.tokens import COLONS, LONGEST_LABEL
from roadrunner.schema.candidates import USUAL
from roadrunner.schema.model import Field, Schema, Table
from roadrunner.schema.profiles import Profile, saved_profile
from roadrunner.schema.vocabulary import DATA_WORDS, EMPTY_WORDS, STYLE_WORDS

# Elements around a value whose labels and classes may be about it.
NAMING_ELEMENTS = 3
# Template text this many slots from a value may be its caption.
CAPTION_REACH = 4
# Shorter values are in a page's title by chance.
SHORTEST_ECHO = 4
# The source of a column that had no match. No meta tag has an empty name.
NOTHING = "meta:"
_PICTURES = frozenset(("jpg", "jpeg", "png", "webp", "gif", "avif", "image", "img"))
_IDLE = telling_words(" ".join((EMPTY_WORDS | STYLE_WORDS) - DATA_WORDS))


@dataclass(frozen=True, eq=False)
class Column:
    profile: Profile
    said: dict[str, frozenset[Words]]  # the page's words for it, by where they stand
    medium: str  # text, link or picture
    level: int  # -1 if it belongs to something around the row, 1 if to a list in it, else 0
    filled: float
    echo: float  # 1 if its values are their pages' titles, more or less; half if they are only in them
    is_of_record: bool  # its rows are those of a list, not pages
    is_heading: bool  # of its page or record
    order: int | None  # on the page; what is not shown there has none


def label_at(place: Place | None) -> str:
    if place is None:
        return ""
    term = place.term
    own = [*slots_of(term.body)][:1] if isinstance(term, Repeat) else [term] if isinstance(term, Text) else []
    for slot in (*own, *reversed(place.elements[-NAMING_ELEMENTS:])):
        if slot.label or slot.after:
            return slot.label or slot.after
    return caption.rstrip(":： ") if (caption := _beside(place, place.before)).endswith(COLONS) else ""


def _beside(place: Place, other: Place | None) -> str:
    is_near = other is not None and abs(place.order - other.order) <= CAPTION_REACH
    return other.literal if other and is_near and len(other.literal) <= LONGEST_LABEL else ""


def _said(field: Field, place: Place | None, profile: Profile) -> dict[str, frozenset[Words]]:
    read = field.sources[0].read if field.sources else ""
    keys = read.partition(":")[2].replace(":", ".").split(".") if place is None else [read] * read.startswith("@data-")
    cut, fixed = (
        field.cut,
        [word for word, share in profile.words if share >= USUAL and profile.unique * profile.count > 1],
    )
    texts = {"label": [field.label or label_at(place)], "wording": [*fixed, cut.prefix, cut.suffix, *cut.delimiters]}
    if place and place.is_embedded:
        keys = [key for element in place.elements if (key := key_of(element))]
    elif place:
        items = [slot for slot in slots_of(place.term.body) if isinstance(slot, Element)] if field.is_list else []  # type: ignore[union-attr]
        around = (*place.elements[max(place.row_depth, len(place.elements) - NAMING_ELEMENTS - 1) :], *items[:1])
        marks = [[mark.rpartition("=")[2] for mark in e.marks if not looks_generated(mark)] for e in around if e.marks]
        texts |= {"class": marks[-1] if marks else [], "outer class": [mark for own in marks[:-1] for mark in own]}
        texts |= {"caption": [_beside(place, place.before)], "next text": [_beside(place, place.following)]}
    texts["key"] = [*keys[-1:], " ".join(keys[-2:])]
    idle = {"class": _IDLE, "outer class": _IDLE}
    return {
        where: frozenset(filter(None, (telling_words(text) - idle.get(where, frozenset()) for text in own)))
        for where, own in texts.items()
    }


def column_of(field: Field, place: Place | None, profile: Profile, level: int, filled: float, echo: float) -> Column:
    is_visible = place is not None and not place.is_in(("head",)) and not place.is_embedded
    is_url = field.is_url or (not is_visible and profile.kind == "url")
    is_picture = (place and place.is_in(("img", "source"))) or not _PICTURES.isdisjoint(dict(profile.words))
    # A record is called by its heading or its link, if that is one of the fields that it is known by.
    is_record = place is not None and bool(place.repeats) and not level
    headings = (*HEADINGS, *("a",) * field.core) if is_record else ("h1",)
    is_name = not is_url and (not is_record or (profile.kind == WORDS and profile.unique > 1 / 2))
    return Column(
        profile=profile,
        said=_said(field, place, profile),
        medium="text" if not is_url else "picture" if is_picture else "link",
        level=level,
        filled=filled,
        # That the title and its metadata echo the title says little.
        echo=echo / (1 if is_visible else 2),
        is_of_record=is_record or level < 0,
        is_heading=place is not None and place.is_in(headings) and is_name,
        order=place.order if place and is_visible else None,
    )


def echo_of(value: str, title: str) -> float:
    value, title = value.casefold().rstrip("…"), title.casefold().rstrip("…")
    if len(value) < SHORTEST_ECHO or not title or (value not in title and title not in value):
        return 0.0
    return 1.0 if len(title) / 2 <= len(value) <= 2 * len(title) else 1 / 2


def level_of(field: Field, owner: str, lineage: Sequence[Table]) -> int:
    names = [table.name for table in lineage]
    return 1 if field.is_list or owner not in names else 0 if owner == names[-1] else -1


def columns_of(grammar: Element, schema: Schema) -> Iterator[tuple[str, Field, Column | None]]:
    """A wrapper's columns that the user chose, or else all. One that had no match says nothing."""
    table, places = schema.table(), places_of(grammar)
    in_title = [f for f in schema.tables[0].fields if (at := place_of(f, schema, places)) and at.is_in(("title",))]
    titles = [title for field in in_title[:1] for title in field.examples if not table.parent]
    has_chosen = any(schema.field(ref).chosen for ref in table.columns)
    for name, ref in zip(schema.headers(table), table.columns, strict=True):
        field = schema.field(ref)
        if field.chosen or not has_chosen:
            # Examples are not kept by page, so each is given the title that suits it.
            echo = fmean([max((echo_of(each, title) for title in titles), default=0) for each in field.examples] or [0])
            level, place = level_of(field, ref.table, schema.lineage(table)), place_of(field, schema, places)
            column = column_of(field, place, saved_profile(field), level, field.filled, echo)
            yield name, field, None if any(read == NOTHING for _, read in field.sources) else column
