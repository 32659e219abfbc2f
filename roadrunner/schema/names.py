"""Names for fields and tables, from the page's own evidence."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise

import regex

from roadrunner.grammar.terms import Element, Repeat, Text, slots_of
from roadrunner.page.dom import HEADINGS, looks_generated
from roadrunner.page.kinds import FILLER, WORDS
from roadrunner.page.metadata import META
from roadrunner.schema.candidates import Candidate, Draft
from roadrunner.schema.model import LONGEST_NAME, numbered
from roadrunner.schema.places import Place
from roadrunner.schema.vocabulary import DATA_WORDS, EMPTY_WORDS, FUNCTION_WORDS, STYLE_WORDS

# The strength of a name's evidence.
LABEL, PROPERTY, CLASS, HINT, KIND, TAG = 6, 5, 4, 3, 2, 1
# A workbook takes no sheet name over 31 characters.
LONGEST_TABLE_NAME = 28
# Words in a class that make a name; the last ones are the most specific.
CLASS_WORDS = 2
# Characters from which a text is a description, not a title.
LONG_TEXT = 90

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_CAMEL = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_TAG_NAMES = {"title": "page_title", "time": "date", "address": "address", "cite": "source", "blockquote": "quote"}
_TAG_NAMES |= {"figcaption": "caption", "caption": "caption", "s": "old_price", "del": "old_price"}


def snake(text: str, longest: int = LONGEST_NAME) -> str:
    words = _WORD.findall(text.lower())
    while len(words) > 1 and len("_".join(words)) > longest:
        words.pop()
    return "_".join(words)[:longest]


def words_of(identifier: str) -> list[str]:
    """`productCard__sale-price2` as its words."""
    return regex.findall(r"[\p{L}\p{M}]+", _CAMEL.sub(" ", identifier).lower())


@lru_cache(maxsize=4096)
def _mark_name(mark: str) -> tuple[int, str]:
    """How telling a mark is, from 0, and the name that it gives."""
    if mark.startswith(("[itemprop=", "[property=")):
        return 3, "_".join(words_of(mark.partition("=")[2].rpartition(":")[2]))[:LONGEST_NAME]
    body = mark.partition("=")[2] if mark[0] == "[" else mark[1:]
    if ":" in body or "[" in body or "--" in body.rpartition("__")[2]:
        return 0, ""
    pieces = [piece for piece in regex.split(r"_{2,}", body) if not looks_generated("." + piece) or _has_data(piece)]
    for piece in reversed(pieces):
        words = [word for word in words_of(piece) if word in DATA_WORDS or (len(word) > 2 and word not in EMPTY_WORDS)]
        if _has_data(piece):
            last = max(index for index, word in enumerate(words) if word in DATA_WORDS)
            words = [word for word in words[: last + 2] if word not in STYLE_WORDS or word in DATA_WORDS]
            return 2, "_".join(dict.fromkeys(words[-CLASS_WORDS:]))
        if words and not STYLE_WORDS.intersection(words_of(piece)) and max(map(len, words)) > 3:
            return 1, "_".join(dict.fromkeys(words[-CLASS_WORDS:]))
    return 0, ""


def _has_data(identifier: str) -> bool:
    return not DATA_WORDS.isdisjoint(words_of(identifier))


def element_name(element: Element) -> tuple[int, str]:
    return max(map(_mark_name, sorted(element.marks)), key=lambda pair: (pair[0], -len(pair[1])), default=(0, ""))


class Namer:
    """Proposes names for the fields of one table."""

    def __init__(self, draft: Draft) -> None:
        self._depth = len(draft.place.ancestors) if draft.repeat else 0
        members = [field.place for field in draft.fields if field.is_text and _varies(field)]
        members += [child.place for child in draft.children]
        # How many values each element holds: one that holds several cannot name any one of them.
        self._crowd = Counter(element.id for place in set(members) for element in place.elements)

    def _around(self, place: Place, crowd: int = 1) -> Iterator[Element]:
        """The elements around a place, from the inside, while they hold no more values than `crowd`."""
        for element in reversed(place.elements[self._depth :]):
            if self._crowd[element.id] > crowd or element.tag in ("body", "html"):
                return
            yield element

    def label(self, place: Place) -> str:
        """The page's own words for what stands in a place."""
        term = place.term
        own = [slot for slot in slots_of(term.body) if slot.after][:1] if isinstance(term, Repeat) else [term]
        for slot in (*own, *self._around(place, crowd=3)):
            if (key := slot.label or slot.after) and key not in FUNCTION_WORDS:
                return _as_written(key, place)
        before = place.before
        if before and before.literal.endswith((":", "：")) and self._is_near(place, before):
            return before.literal.rstrip(":： ")
        return ""

    def _is_near(self, place: Place, other: Place) -> bool:
        """Whether nothing else with a value stands between a place and the element that it shares with another."""
        below = place.elements[place.shared_depth(other) :]
        return other.repeats == place.repeats and (not below or self._crowd[below[0].id] <= 1)

    def _hint(self, field: Candidate) -> str:
        """Template words beside a value: the heading above it, or the unit after a number."""
        place = field.place
        if field.hint:
            return field.hint
        units = {regex.sub(r"^[\d.,]+k? ?|s$", "", value) for value in field.present if value[0].isdigit()}
        if len(units) == 1 and field.kind == WORDS and all(value[0].isdigit() for value in field.present):
            return regex.sub(r"^[\d.,]+k? ?", "", max(field.present, key=lambda value: value.endswith("s")))
        for other in (place.following, place.before) if field.kind == "number" else (place.before,):
            if not other or not 0 < len(other.literal) <= LONGEST_NAME or not self._is_near(place, other):
                continue
            shared = place.elements[place.shared_depth(other) - 1]
            is_heading = other is place.before and other.is_in(
                (*HEADINGS, "dt", "label", "legend", "caption") + ("th",) * bool(field.sources)
            )
            is_link = any(element.tag in ("a", "button") for element in other.elements[place.shared_depth(other) :])
            if not is_link and (is_heading or self._crowd[shared.id] <= 1 or other.ancestors == place.ancestors):
                return other.literal
        return ""

    def propose(self, field: Candidate) -> None:
        """Sets the field's label, names and evidence."""
        if not field.is_metadata:
            field.label = field.label or self.label(field.place)
        found = [(evidence, name) for evidence, name in self._evidence(field) if name]
        found.sort(key=lambda pair: -pair[0])
        field.evidence = found[0][0]
        if field.evidence == LABEL:
            # A label stays in the name even when it is taken: the page's own word is what a reader looks for.
            label, others = found[0][1], [name for evidence, name in found[1:] if evidence > TAG][:1]
            outer = [
                key
                for element in field.place.elements
                if (key := snake(element.label or element.after)) not in ("", label)
            ]
            found[1:] = [
                (LABEL, name)
                for name in (*(f"{key}_{label}" for key in outer[-1:]), *(f"{label}_{each}" for each in others))
            ]
        field.names = list(dict.fromkeys(self._for_attribute(field, evidence, name) for evidence, name in found))

    def _evidence(self, field: Candidate) -> Iterator[tuple[int, str]]:
        place = field.place
        if field.is_metadata:
            yield from ((PROPERTY, name) for name in _metadata_names(field.read))
            return
        yield LABEL, snake(field.label)
        around = list(self._around(place))
        hint = snake(self._hint(field))
        is_telling = not FUNCTION_WORDS.issuperset(hint.split("_")) and not any(map(str.isdigit, hint))
        if is_telling and field.kind == "number":
            yield CLASS, hint
        for element in around:
            strength, name = element_name(element)
            yield (PROPERTY if strength == 3 else CLASS if strength == 2 else HINT), name
        if field.is_text and field.sources and any(element.tag == "h1" for element in place.elements):
            yield PROPERTY, "title"
        if is_telling:
            yield HINT if field.sources else CLASS, hint
        if hint == "by" or field.cut.prefix.lower().endswith("by "):
            yield HINT, "author"
        if field.is_text and field.kind not in (WORDS, FILLER):
            yield (KIND if field.kind == "number" else HINT), _kind_name(field)
        yield from ((KIND, _TAG_NAMES.get(element.tag, "")) for element in around)
        if field.is_text and self._depth and place.is_in(HEADINGS):
            yield HINT, "title"
        crowded = (element_name(element) for element in reversed(place.elements[self._depth + 1 :]))
        context = next((name for strength, name in crowded if strength), "")
        yield TAG, _plain_name(field)
        yield TAG - 1, context and f"{context}_{_plain_name(field)}"

    @staticmethod
    def _for_attribute(field: Candidate, evidence: int, name: str) -> str:
        if field.is_text or field.is_metadata or evidence <= TAG or field.read in ("@class", "@content", "@value"):
            return name
        ending = _plain_name(field)
        same = {"url": ("url", "link"), "image": ("image", "img", "photo", "thumbnail", "thumb", "logo", "picture")}
        if name.rpartition("_")[2] in same.get(ending, (ending,)) or (field.read == "@datetime" and "date" in name):
            return name
        return f"{name[: LONGEST_NAME - len(ending) - 1]}_{ending}"


def _varies(field: Candidate) -> bool:
    return len(field.distinct) > 1 or not field.place.literal


def _as_written(key: str, place: Place) -> str:
    """A label in its own case, if the string that holds it is at hand."""
    for nearby in (place, place.before):
        start = nearby.literal.casefold().find(key) if nearby else -1
        if nearby and start >= 0 and (words := nearby.literal[start : start + len(key)]).casefold() == key:
            return words
    return key


def _kind_name(field: Candidate) -> str:
    numbers = [int(digits) for value in field.present if (digits := value.strip("#.")).isdecimal() and len(digits) < 9]
    if field.kind != "number" or len(numbers) < len(field.present):
        return "percent" if field.kind == "number" and field.present[0].endswith("%") else field.kind
    if 2 * sum(b == a + 1 for a, b in pairwise(numbers)) > len(numbers):
        return "rank"
    return "year" if all(1400 < number < 2100 for number in numbers) else "number"


def _plain_name(field: Candidate) -> str:
    term = field.place.term
    if not field.sources:
        return "items"
    if field.read == "@href":
        return "email" if field.present and field.present[0].startswith("mailto:") else "url"
    if field.is_url:
        return "image" if isinstance(term, Element) and term.tag in ("img", "source") else "url"
    if not field.is_text:
        return {"@alt": "caption", "@datetime": "datetime", "@class": "status"}.get(field.read, "tooltip")
    if field.length >= LONG_TEXT:
        return "description"
    if isinstance(term, Text) and term.literal:
        return snake(term.literal, LONGEST_TABLE_NAME) if field.filled < 1 and field.kind == WORDS else "note"
    return "name" if field.place.is_in((*HEADINGS, "a", "b", "strong")) else "detail"


def _metadata_names(key: str) -> Iterator[str]:
    if key.startswith(META):
        words = words_of(key.removeprefix(META)) or ["meta"]
        short = words[1:] if ":" in key.removeprefix(META) and len(words) > 1 else words
        yield "url" if short == ["canonical"] else snake(" ".join(short))
        yield snake(" ".join(words if short != words else ["meta", *words]))
        return
    kind, *path = key.partition(":")[2].split(".")
    if len(path) > 1 and path[-1] in ("name", "text", "url"):
        path.pop()
    yield snake(" ".join(dict.fromkeys(words_of(" ".join(path[-1:])))))
    yield snake(" ".join(dict.fromkeys(words_of(" ".join([kind, *path][-2:])))))


def free_name(field: Candidate, taken: Collection[str]) -> str:
    """The best of a field's names that is free. A number is better than a name that says little."""
    free = [
        name
        for name in field.names[: 3 if field.evidence == LABEL else 2]
        if name not in taken and len(name) <= LONGEST_NAME
    ]
    return free[0] if free else numbered(field.names[0], taken)


def item_names(draft: Draft) -> list[str]:
    """Names for a list from the marks of its items, in the plural."""
    assert isinstance(draft.place.term, Repeat)
    items = [element_name(slot) for slot in slots_of(draft.place.term.body) if isinstance(slot, Element)]
    names = [name for strength, name in sorted(items, key=lambda pair: -pair[0]) if strength]
    return [name if name.endswith("s") else regex.sub(r"(?<=[^aeiou])y$", "ie", name) + "s" for name in names[:1]]
