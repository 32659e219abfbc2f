"""The page's words for a field, each with where it stands. Names are made of them, and wishes matched with them."""

from collections.abc import Iterator
from string import digits

from roadrunner.fields.canonical import path_of
from roadrunner.fields.captions import VALUES_OF_A_LABEL, Captions
from roadrunner.fields.forms import is_figure
from roadrunner.fields.mark_names import DECLARED, KNOWN_WORD, UNKNOWN_WORD
from roadrunner.fields.observed import ObservedField, ObservedTable
from roadrunner.fields.outline import Outline, mark_words
from roadrunner.fields.vocabulary import DATA_WORDS, FUNCTION_WORDS, GROUPING_KEYS, RECORD_WORDS, VALUE_KEYS
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat
from roadrunner.page.dom import HEADINGS
from roadrunner.page.kinds import WORDS, kind_of
from roadrunner.page.words import words_in, words_of
from roadrunner.schema.model import LONGEST_NAME

LABEL, ANSWER, CAPTION = "its label", "a label that means it", "its own caption"
UNIT, WORDING, NEARBY = "its unit", "its wording", "words nearby"
KEY, LONG_KEY = "its key or itemprop", "its key and the one above"
KNOWN_CLASS, OTHER_CLASS = "a class with a known word", "another class"
RECORDS, AFTER = "what its items are", "the words after it"
_MARKS = {DECLARED: KEY, KNOWN_WORD: KNOWN_CLASS, UNKNOWN_WORD: OTHER_CLASS}
_TAG_NAMES = {"title": "page_title", "address": "address", "cite": "source", "blockquote": "quote", "q": "quote"}
_TAG_NAMES |= {"figcaption": "caption", "caption": "caption", "dt": "term", "dd": "definition", "time": "date"}

Clues = Iterator[tuple[str, str]]  # some words, and where they stand


def clues_of(field: ObservedField, outline: Outline) -> list[tuple[str, str]]:
    if field.clues is None:
        found = [*_keys(field)] if field.keys else [*_texts(field, outline), *_markup(field, outline)]
        found += _items(field.inner, outline) if field.inner else ()
        field.clues = [(words, where) for words, where in found if words]
    return field.clues


def _keys(field: ObservedField) -> Clues:
    """In `author.name` the key above says what it is, and in `offers.price` it adds nothing."""
    keys = field.keys[field.read.startswith("ld:") :]
    keys = [key for key in keys[:-1] if key not in GROUPING_KEYS] + keys[-1:]
    owner = words_of(" ".join(keys[-2:-1]))
    # `byId` is an index, and owns nothing.
    is_owned = bool(owner) and (field.is_metadata or (owner[0] != "by" and not DATA_WORDS.isdisjoint(owner)))
    if is_owned and keys[-1] in VALUE_KEYS and keys[-1] != "description":
        keys = keys[:-1]
    for count, where in ((1, KEY), (2, LONG_KEY)) if keys else ():
        number = keys[-1][len(keys[-1].rstrip(digits)) :]
        yield " ".join(dict.fromkeys(words_of(" ".join(keys[-count:])))) + number, where


def _texts(field: ObservedField, outline: Outline) -> Clues:
    place = field.place
    yield field.label, LABEL
    yield field.label * field.is_answer, ANSWER
    yield field.label * (field.is_answer and field.is_set_off), CAPTION
    yield field.hint, CAPTION
    if field.is_text and field.kind == WORDS and not field.inner:
        unit = " ".join(word for word in field.fixed_words if word not in FUNCTION_WORDS)
        yield unit * (len(unit) > 2 and field.share(is_figure) > 1 / 2), UNIT
        yield place.literal * (len(place.literal) <= LONGEST_NAME and len(field.present) > 1), NEARBY
    yield from _beside(place, field.home.captions)
    if section := outline.section(place):
        yield section.literal, NEARBY


def _beside(place: Place, captions: Captions) -> Clues:
    for other in (place.before, place.following):
        words = captions.beside(place, other)
        if other and 0 < len(words) <= LONGEST_NAME and not any(map(str.isdigit, words)):
            words = "price" if kind_of(f"1 {words}") == "price" else words
            is_own = captions.crowd[place.elements[place.shared_depth(other) - 1].id] <= 1
            if other is place.before and other.is_in((*HEADINGS, "dt", "th", "caption", "legend")):
                yield words, CAPTION if is_own or other.is_in(("caption",)) else WORDING
            else:
                yield words, (WORDING if other is place.before else AFTER) if is_own else NEARBY


def _markup(field: ObservedField, outline: Outline) -> Clues:
    place, captions = field.place, field.home.captions
    if field.read.startswith("@data-") and not field.is_url:
        yield " ".join(words_of(field.read.removeprefix("@data-").rpartition("/")[2])), KEY
    own = {element.id for element in captions.around(place)}
    for element in captions.around(place, 2 * VALUES_OF_A_LABEL):
        for mark in sorted(element.marks):
            strength, name = outline.marks.of([mark])
            if strength:
                is_own = element.id in own and (captions.uses[mark] <= 1 or strength == DECLARED)
                yield name, _MARKS[strength] if is_own else NEARBY
        yield _TAG_NAMES.get(element.tag, "") * (element.id in own), OTHER_CLASS
        if link := outline.links.get(element.id):
            yield _folder(link), OTHER_CLASS


def _items(table: ObservedTable, outline: Outline) -> Clues:
    """A list is named after its items, in the plural."""
    assert isinstance(table.place.term, Repeat)
    items = [term for term in table.place.term.body if isinstance(term, Element)][:1]
    while items and len(inner := items[-1].content) == 1 and isinstance(inner[0], Element):
        items.append(inner[0])
    for item in items:
        strength, name = outline.marks.of(item.marks)
        yield _plural(name), RECORDS if strength > UNKNOWN_WORD else OTHER_CLASS
        yield _plural(min(RECORD_WORDS & mark_words(item.marks), default="")), RECORDS
    yield from ((_plural(_folder(link)), OTHER_CLASS) for link in table.raw if link.read == "@href")


def _plural(name: str) -> str:
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return name[:-1] + "ies"
    return name + "s" * bool(name and not name.endswith("s"))


def _folder(link: ObservedField) -> str:
    """Links such as `/author/12` say what their text is."""
    paths = [words_in(path_of(value).partition("?")[0]) for value in link.sample]
    shared = [word for word in paths[0] if all(word in path for path in paths)] if link.varies else []
    return next((word for word in reversed(shared) if word in DATA_WORDS), "")
