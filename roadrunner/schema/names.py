"""The names that a field could have, each with the evidence for it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from string import digits

from roadrunner.grammar.terms import Element, Repeat
from roadrunner.page.dom import HEADINGS
from roadrunner.page.kinds import WORDS, kind_of
from roadrunner.page.words import snake, words_in, words_of
from roadrunner.schema.candidates import LONG_TEXT, Candidate, Draft
from roadrunner.schema.captions import VALUES_OF_A_LABEL, Captions, follows_label, is_set_off
from roadrunner.schema.mark_names import DECLARED, KNOWN_WORD, UNKNOWN_WORD
from roadrunner.schema.model import LONGEST_NAME
from roadrunner.schema.outline import Outline, mark_words
from roadrunner.schema.roles import ADDRESSES, SIGNS, Traits
from roadrunner.schema.scoring import Features
from roadrunner.schema.vocabulary import DATA_WORDS, FUNCTION_WORDS, RECORD_WORDS, ROLES, VAGUE_WORDS
from roadrunner.schema.worth import FEW_WORDS, fixed_words, is_figure, own_words, texts_in

NOTHING, ON_THE_PAGE = "says nothing", "the page's own words"
_MARKS = {DECLARED: "itemprop", KNOWN_WORD: "a class with a known word", UNKNOWN_WORD: "another class"}
_TAG_NAMES = {"title": "page_title", "address": "address", "cite": "source", "blockquote": "quote", "q": "quote"}
_TAG_NAMES |= {"figcaption": "caption", "caption": "caption", "dt": "term", "dd": "definition"}
_WORDING = {"the label", "its unit", "words cut from the value", "words in its own element", "its link's address"}
_OF_WORDS = ROLES["title"] | ROLES["description"] | {"author", "body", "category", "tags", "keywords"}
_OF_ADDRESSES = ROLES["image"] | ROLES["url"]
_OF_FIGURES = ROLES["price"] | ROLES["rating"] | {"date", "year", "count", "rank"}
_Evidence = Iterator[tuple[str, str]]  # a text to make a name of, and where it is from


class Namer:
    """For the fields of one table."""

    def __init__(self, draft: Draft, captions: Captions, outline: Outline) -> None:
        self._draft, self._captions, self._outline = draft, captions, outline
        self._traits = Traits(draft, captions, outline)
        texts = sorted((f for f in draft.members if f.is_text and not f.is_copy), key=lambda field: field.worth)
        self._labels = {_labelled(field): field for field in texts}

    @cached_property
    def _links(self) -> dict[int, Candidate]:
        return {field.place.term.id: field for field in self._draft.raw if field.read == "@href"}

    def proposals(self, field: Candidate) -> dict[str, Features]:
        found: dict[str, dict[str, float]] = defaultdict(dict)
        ending = _ending(field)
        twins = [field] if field.is_copy else [twin for twin in field.twins if twin.is_url == field.is_url]
        for text, source in (pair for twin in twins for pair in self._evidence(twin)):
            words = snake(text, LONGEST_NAME - len(ending) - bool(ending)).split("_")
            if any(words) and not FUNCTION_WORDS.issuperset(words):
                is_said = not ending or ROLES.get(ending, {ending}).intersection(words) or words[-1] == "link"
                found["_".join(words if is_said else [*words, ending])][source] = 1
        for name, features in found.items():
            parts = name.removesuffix("_" + ending).split("_")
            features |= {
                ON_THE_PAGE: 1,
                "is a known word": name in DATA_WORDS,
                "is a vague word": name in VAGUE_WORDS and "the label" not in features,
                "has a known word": not DATA_WORDS.isdisjoint(parts),
                "has many words": max(0, len(parts) - 2) / 2,
                "is a few letters": len(name) <= FEW_WORDS and name.isascii() and name not in DATA_WORDS,
                "is for a link or picture": field.is_url and name != ending,
            }
        if not field.features.get("lists records") or not found:
            self._add_roles(field, twins, found)
        for name, features in found.items():
            features["is belied by the values"] = _belies(field, name) and not field.features["is the page's heading"]
        found.setdefault(_plain_name(field), {NOTHING: 1})
        return dict(found)

    def _add_roles(self, field: Candidate, twins: list[Candidate], found: dict[str, dict[str, float]]) -> None:
        """Common names are proposed by words that mean the same, and by what the values are like."""
        traits = self._traits.of(field)
        marked = frozenset().union(*(own_words(twin, self._captions) for twin in twins))
        said = {word for name, sources in found.items() if sources.keys() & _WORDING for word in name.split("_")}
        near = (mark_words(e.marks) for e in self._captions.around(field.place, 2 * VALUES_OF_A_LABEL))
        outer = frozenset().union(*near)
        is_amount = field.kind in ("price", "number") or traits["has a currency"]
        for role, words in ROLES.items():
            if role == "old_price" and (not is_amount or self._traits.is_the_price(field)):
                continue
            if field.is_url != (role in ADDRESSES) and role not in ("website", "email"):
                continue
            if role == "title" and not field.features["is the page's heading"] and self._is_called_name(field):
                continue
            signs = {f"{role}: {trait}": traits[trait] for trait in SIGNS.get(role, ()) if traits[trait]}
            hints = {
                "a class that means it": not words.isdisjoint(marked),
                "words that mean it": not words.isdisjoint(said),
                "an outer class that means it": not words.isdisjoint(outer),
            }
            if signs or any(hints.values()):
                found[role] |= signs | hints | {"a common name": 1, f"{role}: any": role in SIGNS}

    def _is_called_name(self, field: Candidate) -> bool:
        """The page's own `name` is as good as `title`."""
        return not field.is_metadata and any(text.casefold() == "name" for text, _ in self._evidence(field))

    def _evidence(self, field: Candidate) -> _Evidence:
        if field.is_metadata or field.is_embedded:
            yield from _keys(field.keys or [""], field.is_metadata)
            return
        place, captions = field.place, self._captions
        yield field.label, "the label"
        yield field.label * follows_label(field), "the label just before it"
        yield field.label * is_set_off(field), "a label set off"
        yield field.label * (self._labels.get(_labelled(field), field) not in field.twins), "a better value's label"
        yield field.hint, "words cut from the value"
        if field.read.startswith("@data-") and not field.is_url:
            yield " ".join(words_of(field.read.removeprefix("@data-").rpartition("/")[2])), "its key"
        if field.is_text and field.kind == WORDS and not field.inner:
            is_unit = field.share(is_figure) > 1 / 2
            unit = " ".join(word for word in fixed_words(field) if word not in FUNCTION_WORDS) if is_unit else ""
            yield unit * (len(unit) > 2), "its unit"
            yield place.literal * (len(place.literal) <= LONGEST_NAME and len(field.present) > 1), "its one value"
        for other, source in ((place.before, "the words before it"), (place.following, "the words after it")):
            if other and captions.beside(field, other) and not any(map(str.isdigit, other.literal)):
                words = "price" if kind_of(f"1 {other.literal}") == "price" else other.literal
                yield words, source
                yield words * (other is place.before and other.is_in(("caption", "legend"))), "its caption"
                yield words * (field.kind == "number"), "words beside a number"
                is_near = captions.crowd[place.elements[place.shared_depth(other) - 1].id] <= 1
                yield words * is_near, "words in its own element"
                yield words * (other is place.before and other.is_in((*HEADINGS, "dt", "th"))), "the heading before it"
        if section := self._outline.section(place):
            yield section.literal, "its section's heading"
        for element in captions.around(place, 2 * VALUES_OF_A_LABEL):
            yield from self._marked(element, captions.crowd[element.id] <= 1)
            if link := self._links.get(element.id):
                yield from _folder(link)
        yield next((_TAG_NAMES[e.tag] for e in captions.around(place) if e.tag in _TAG_NAMES), ""), "its tag"
        if field.inner:
            yield from self._items(field.inner)
        elif field.read == "@href":
            for text in texts_in(field, self._draft.fields)[:1]:
                yield next(iter(text.names), ""), "the name of its text"

    def _marked(self, element: Element, is_own: bool) -> _Evidence:
        for mark in sorted(element.marks):
            strength, name = self._outline.marks.of([mark])
            if strength and is_own:
                yield name, _MARKS[strength]
                yield name * (self._captions.uses[mark] > 1), "a class of several values"
                yield name * ("_".join(words_of(mark)) == name), "a class, whole"
            elif strength:
                yield name, "a class further out"

    def _items(self, table: Draft) -> _Evidence:
        """A list is named after its items, in the plural."""
        assert isinstance(table.place.term, Repeat)
        items = [term for term in table.place.term.body if isinstance(term, Element)][:1]
        while items and len(inner := items[-1].content) == 1 and isinstance(inner[0], Element):
            items.append(inner[0])
        for item in items:
            strength, name = self._outline.marks.of(item.marks)
            yield _plural(name), "its items' class"
            yield _plural(name) * (strength > UNKNOWN_WORD), "a known word in its items' class"
            yield (
                _plural(min(RECORD_WORDS & mark_words(item.marks), default="")),
                "a kind of record in its items' class",
            )
        for link in (field for field in table.raw if field.read == "@href"):
            yield from ((_plural(name), source) for name, source in _folder(link))


def _labelled(field: Candidate) -> tuple[str, int]:
    """A label, and the element that has it."""
    owners = [
        element.id for element in field.place.elements if field.label.casefold() in (element.label, element.after)
    ]
    return field.label, owners[0] if owners and field.label else field.place.elements[-1].id


def _belies(field: Candidate, name: str) -> bool:
    """Whether values cannot be what a name says, as a number is no title."""
    last = name.rpartition("_")[2]
    if last in _OF_ADDRESSES:
        return not field.is_url and field.kind != "url"
    if last in _OF_WORDS:
        return field.kind != WORDS or field.share(lambda value: any(map(str.isalpha, value))) < 1 / 2
    has_digits = field.read == "@class" or field.share(lambda value: any(map(str.isdigit, value))) > 1 / 2
    return last in _OF_FIGURES and (field.length > LONG_TEXT / 2 or not has_digits)


def _plural(name: str) -> str:
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return name[:-1] + "ies"
    return name + "s" * bool(name and not name.endswith("s"))


def _folder(link: Candidate) -> _Evidence:
    """Links such as `/author/12` say what their text is."""
    paths = [words_in(value.partition("//")[2].partition("/")[2] or value) for value in link.present[:LONG_TEXT]]
    shared = [word for word in paths[0] if all(word in path for path in paths)] if link.varies else []
    known = [word for word in shared if any(word in words for words in (DATA_WORDS, *ROLES.values()))]
    for word in known[-1:]:
        yield word, "its link's address"


def _keys(keys: list[str], is_metadata: bool) -> _Evidence:
    """In `author.name`, the key above says more."""
    is_owned = len(keys) > 2 if is_metadata else len(keys) > 1 and not DATA_WORDS.isdisjoint(words_of(keys[-2]))
    if is_owned and keys[-1] in ("name", "text", "url", "value", "content"):
        keys = keys[:-1]
    for count, source in ((1, "its key"), (2, "its key and the one above")):
        number = keys[-1][len(keys[-1].rstrip(digits)) :]
        yield " ".join(dict.fromkeys(words_of(" ".join(keys[-count:])))) + number, source


def _ending(field: Candidate) -> str:
    """What sets an address apart from the text that it goes with."""
    return ("image" if field.is_picture else "url") if field.is_url else ""


def _plain_name(field: Candidate) -> str:
    if field.inner or field.is_url:
        return "items" if field.inner else "picture" if field.is_picture else "link"
    plain = {"@alt": "caption", "@title": "tooltip", "@class": "status"}.get(field.read)
    return plain or ("text" if field.length >= LONG_TEXT else "detail" if field.kind == WORDS else field.kind)
