"""Names for fields and tables, from the page's own evidence."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import regex

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat, Text, slots_of
from roadrunner.page.dom import HEADINGS, STRUCK
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.metadata import META
from roadrunner.schema.candidates import USUAL, Candidate, Draft
from roadrunner.schema.mark_names import DECLARED, KNOWN_WORD, UNKNOWN_WORD, MarkNames, words_of
from roadrunner.schema.model import LONGEST_NAME
from roadrunner.schema.vocabulary import FORMER_WORDS, FUNCTION_WORDS, RECORD_WORDS

# The strength of a name's evidence.
LABEL, PROPERTY, CLASS, HINT, KIND, TAG = 6, 5, 4, 3, 2, 1
# Characters from which a text is a description, not a title.
LONGEST_TITLE = 65
# Characters from which a text is prose.
LONG_TEXT = 90

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
SAYS_LITTLE = ("name", "detail", "items", "note")
_UNIT = regex.compile(r"[\d.,]+k? ?(\p{L}{3}[\p{L} ]*?)(s?)")
_TAG_NAMES = {"title": "page_title", "time": "date", "address": "address", "cite": "source", "blockquote": "quote"}
_TAG_NAMES |= {"figcaption": "caption", "caption": "caption", "dt": "term", "dd": "definition"}


def snake(text: str, longest: int = LONGEST_NAME) -> str:
    words = _WORD.findall(text.lower())
    while len(words) > 1 and len("_".join(words)) > longest:
        words.pop()
    return "_".join(words)[:longest]


class Namer:
    """Proposes names for the fields of one table."""

    def __init__(self, draft: Draft, marks: MarkNames) -> None:
        self._marks = marks
        self._filled = {field.place: field.filled for field in draft.raw if field.is_text}
        self._depth = len(draft.place.ancestors) if draft.repeat else 0
        members = [field.place for field in draft.fields if field.is_text and _varies(field)]
        members += [child.place for child in draft.children]
        # How many values each element holds: one that holds several cannot name any one of them.
        self._crowd = Counter(element.id for place in set(members) for element in place.elements)
        # A class that several values have is their style.
        self._shared = Counter(
            mark for place in set(members) for element in self._around(place) for mark in element.marks
        )

    def _name_of(self, element: Element) -> tuple[int, str]:
        strength, name = self._marks.of(element.marks)
        return (
            (strength, name)
            if strength > UNKNOWN_WORD
            else self._marks.of(m for m in element.marks if self._shared[m] < 2)
        )

    def item_names(self, draft: Draft) -> list[str]:
        """A name for a list from the marks of its items, or of what each is wrapped around, in the plural."""
        assert isinstance(draft.place.term, Repeat)
        items = [term for term in draft.place.term.body if isinstance(term, Element)][:1]
        while items and len(inner := items[-1].content) == 1 and isinstance(inner[0], Element):
            items.append(inner[0])
        marks = [mark for item in items for mark in sorted(item.marks)]
        strength, name = self._marks.of(items[0].marks if items else ())
        nouns = [word for mark in marks for word in words_of(mark) if word in RECORD_WORDS]
        names = [name] if strength > UNKNOWN_WORD or (strength and "." + name in marks) else nouns[:1]
        return [name if name.endswith("s") else regex.sub(r"(?<=[^aeiou])y$", "ie", name) + "s" for name in names]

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
        units = [found for value in field.present if (found := _UNIT.fullmatch(value))] if field.kind == WORDS else []
        for unit, times in Counter(found[1] for found in units).most_common(1):
            if times >= USUAL * len(field.present):
                return unit + max(found[2] for found in units)
        for other in (place.following, place.before) if field.kind == "number" else (place.before,):
            if not other or not 0 < len(other.literal) <= LONGEST_NAME or not self._is_near(place, other):
                continue
            if self._filled.get(other, 1) < USUAL * field.filled:
                continue  # it comes and goes by itself, so it is no part of this value's template
            shared = place.elements[place.shared_depth(other) - 1]
            is_heading = other is place.before and other.is_in(
                (*HEADINGS, "dt", "label", "legend", "caption") + ("th",) * bool(field.sources)
            )
            cell = other.elements[place.shared_depth(other) :][:1]
            if cell and cell[0].tag == "td" and field.sources:
                # In a row of cells, words name the cell after them, and are no unit of the one before.
                is_heading = other is place.before and shared.tag == "tr"
                if not is_heading:
                    continue
            is_link = any(element.tag in ("a", "button") for element in other.elements[place.shared_depth(other) :])
            if not is_link and (
                is_heading or (field.sources and (self._crowd[shared.id] <= 1 or other.ancestors == place.ancestors))
            ):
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
            label = found[0][1]
            outer = [snake(element.label or element.after) for element in field.place.elements]
            others = [
                name
                for evidence, name in found[1:]
                if evidence >= TAG and name not in (*SAYS_LITTLE, "image", "url") and label not in name
            ]
            qualified = [f"{key}_{label}" for key in outer if key not in ("", label)][-1:]
            found[1:] = [(LABEL, name) for name in (*qualified, *(f"{label}_{other}" for other in others[:1]))]
        field.names = list(dict.fromkeys(self._for_attribute(field, evidence, name) for evidence, name in found))

    def _evidence(self, field: Candidate) -> Iterator[tuple[int, str]]:
        place = field.place
        if field.is_metadata:
            yield from ((PROPERTY, name) for name in _metadata_names(field.read))
            return
        yield LABEL, snake(field.label)
        around = list(self._around(place))
        if field.kind == "price" and any(_is_former(element) for element in around):
            yield PROPERTY, "old_price"
        hint = self._hint(field)
        hint = "price" if hint and kind_of(f"1 {hint}") == "price" else snake(hint)
        is_telling = not FUNCTION_WORDS.issuperset(hint.split("_")) and not any(map(str.isdigit, hint))
        if is_telling and (field.kind == "number" or field.hint):
            yield CLASS, hint
        if field.is_text and field.kind not in (WORDS, FILLER):
            yield (KIND if field.kind == "number" else HINT), _kind_name(field)
        for element in around:
            strength, name = self._name_of(element)
            yield {DECLARED: PROPERTY, KNOWN_WORD: CLASS}.get(strength, HINT), name
        if field.is_text and field.sources and any(element.tag == "h1" for element in place.elements):
            yield PROPERTY, "title"
        if is_telling:
            yield HINT if field.sources else CLASS, hint
        if hint == "by" or field.cut.prefix.lower().endswith("by "):
            yield HINT, "author"
        yield from ((KIND, _TAG_NAMES.get(element.tag, "")) for element in around)
        if field.is_text and self._depth and place.is_in(HEADINGS):
            yield HINT, "title"
        crowded = (self._marks.of(element.marks) for element in reversed(place.elements[self._depth + 1 :]))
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


def _is_former(element: Element) -> bool:
    return element.tag in STRUCK or any(not FORMER_WORDS.isdisjoint(words_of(mark)) for mark in element.marks)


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
        return (
            "percent"
            if field.kind == "number" and field.present[0].endswith("%")
            else field.kind.replace("url", "website")
        )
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
    if field.length >= LONGEST_TITLE:
        return "description"
    if isinstance(term, Text) and term.literal:
        return (len(field.present) > 1 and field.filled < 1 and field.kind == WORDS and snake(term.literal)) or "note"
    return "name" if field.place.is_in((*HEADINGS, "a", "b", "strong")) else "detail"


def _metadata_names(key: str) -> Iterator[str]:
    if key.startswith(META):
        words = words_of(key.removeprefix(META)) or ("meta",)
        short = words[1:] if ":" in key.removeprefix(META) and len(words) > 1 else words
        yield "url" if short == ("canonical",) else snake(" ".join(short))
        yield snake(" ".join(words if short != words else ["meta", *words]))
        return
    kind, *path = key.partition(":")[2].split(".")
    if len(path) > 1 and path[-1] in ("name", "text", "url"):
        path.pop()
    yield snake(" ".join(dict.fromkeys(words_of(" ".join(path[-1:])))))
    yield snake(" ".join(dict.fromkeys(words_of(" ".join([kind, *path][-2:])))))
