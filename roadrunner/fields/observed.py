"""The table of observed fields: everything that some pages give, with its values, its place and the words about it.

A field is whatever can be read: a string, an attribute, a part of a string, the text of a small element, a key of
JSON or metadata, or a list as one cell. `sample.py` builds the table for a fresh grammar, and `saved.py` for a
wrapper. The default table, names, `--want`, `--like`, `pick` and the report are all questions about it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from dataclasses import field as attribute
from functools import cached_property

from roadrunner.fields.captions import Captions
from roadrunner.fields.scoring import Features
from roadrunner.fields.vocabulary import MEANINGS, STYLE_WORDS
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element
from roadrunner.page.kinds import WORDS, kind_of
from roadrunner.page.tokens import COLONS
from roadrunner.page.words import words_in, words_of
from roadrunner.schema.model import AND, ITEM_TEXT, PAGE, STRINGS, URL_ATTRIBUTES, WHOLE, Cut, Field, RawRecord, Source
from roadrunner.schema.profiles import Profile, profile_of, saved_profile

# What this share of a field's values have, the field has.
USUAL = 0.7
NEARLY_ALWAYS = 0.9
# Characters from which a text is prose.
LONG_TEXT = 90
# In words: a label or a figure with its unit is no longer, and a phrase of the template no shorter.
FEW_WORDS = 3
# Different values that are looked at, and the characters of each: more add time, not knowledge.
VALUES_READ, CHARACTERS_READ = 20, 300
# Assumed of a place that some sample lacked, where nothing says how many.
OPTIONAL_FILLED = 0.6
# A field with less worth than this is no rival for being the table's title, price or picture.
UNLIKELY = -1.0
ELLIPSES = ("...", "…")
_ADDRESS = re.compile(r"(?:https?:/|www\.)?/[^ ]+(?: \| |$)|www\.")
_PICTURE = re.compile(r"(?i)^[^?]*\.(jpe?g|png|webp|avif|gif)\b")


@dataclass(eq=False)
class ObservedField:
    """It has a value, perhaps empty, for each row of its table. A list has no sources."""

    table: "ObservedTable"
    place: Place  # metadata has the root's
    sources: tuple[Source, ...]
    values: list[str]
    cut: Cut = WHOLE
    label: str = ""
    hint: str = ""  # constant words that were cut off the value
    is_answer: bool = False  # of the fields that have its label, it is the one that the label means
    first: bool = False  # of several values, only the first counts
    inner: "ObservedTable | None" = None  # the table of a list
    saved: Field | None = None  # as the wrapper has it
    origin: "ObservedField | None" = None  # the field of the wrapper, or of a list, that it was made from
    # What is judged of it:
    fact: list["ObservedField"] = attribute(default_factory=list)  # the fields that say the same, the best first
    echoes: list["ObservedField"] = attribute(default_factory=list)  # fields of other tables' JSON with its values
    clues: list[tuple[str, str]] | None = attribute(default=None, init=False)  # the page's words for it, once read
    bag: frozenset[tuple[int, str, int]] | None = attribute(default=None, init=False)  # its words by row, likewise
    features: Features = attribute(default_factory=dict)
    worth: float = 0.0  # the log of the odds that a person would want it
    proposals: dict[str, Features] = attribute(default_factory=dict)  # names, with the evidence for each
    names: dict[str, float] = attribute(default_factory=dict)  # each with its chance, best first
    name: str = ""
    shown: bool = False
    chance: float = 0.0  # that it belongs in the default table
    why: tuple[str, ...] = ()

    def cut_by(self, cut: Cut) -> "ObservedField":
        """The field that another cut makes of the same strings."""
        values = [text and cut.apply(text) for text in self.strings]
        return replace(self, cut=cut, values=values, saved=None, origin=self.origin or self)

    def lifted(self, first: bool = False) -> "ObservedField":
        """A list's field as one cell of the row that holds the list: all its values, or the first."""
        assert self.table.parent
        cells: list[list[str]] = [[] for _ in self.table.parent.rows]
        for owner, value in zip(self.table.owners, self.values, strict=True):
            cells[owner] += [value] * bool(value)
        values = [AND.join(cell).partition(AND)[0] if first else AND.join(cell) for cell in cells]
        saved = None if first else self.saved
        return replace(self, table=self.table.parent, values=values, first=first, saved=saved, origin=self, fact=[])

    @property
    def home(self) -> "ObservedTable":
        """The table that it is a field of. Where it was lifted or handed down, that is not `table`."""
        return self.origin.home if self.origin else self.table

    @property
    def is_part(self) -> bool:
        return self.origin is not None and self.cut != self.origin.cut

    @property
    def spec(self) -> Field:
        """How a wrapper reads it."""
        return self.saved or Field(self.address, self.sources, self.cut, label=self.label, first=self.first)

    @property
    def address(self) -> str:
        """How an example pins it, after the `@`."""
        if self.saved:
            return f"{self.home.name}.{self.saved.name}"
        return f"/{self.sources[0].slot}/{self.read}".rstrip("/")

    @property
    def expected(self) -> float:
        """The share of rows that should have it. The wrapper's sample says more than a page or two do."""
        saved = (self.origin or self).saved
        if saved or self.features:
            return saved.filled if saved and not self.features else self.filled
        return min(self.filled, OPTIONAL_FILLED) if self.place.optional else self.filled

    @property
    def saved_strings(self) -> list[str]:
        """The strings that the wrapper's examples were cut from, where that can be told."""
        saved = (self.origin or self).saved
        if not saved or saved.cut.delimiters or self.features:
            return []
        prefix = saved.cut.prefix + " " * saved.cut.prefix.endswith(":")
        return [prefix + each + saved.cut.suffix for each in saved.examples if not each.endswith("…")]

    @property
    def is_copy(self) -> bool:
        return bool(self.fact) and self.fact[0] is not self

    @cached_property
    def strings(self) -> list[str]:
        """The values before they were cut."""
        if self.cut == WHOLE and not (self.saved and self.saved.cuts):
            return self.values
        found = (next(filter(None, map(row.get, self.sources)), "") for row in self.table.rows)
        return [text.partition(AND)[0] if self.first else text for text in found]

    @cached_property
    def read(self) -> str:
        return self.sources[0].read if self.sources else ""

    @cached_property
    def is_text(self) -> bool:
        return self.read in ("", STRINGS) and not self.is_gallery

    @cached_property
    def is_gallery(self) -> bool:
        """Whether it is a list whose items have no text, and so are their pictures."""
        return self.inner is not None and self.inner.pictures is not None

    @cached_property
    def is_whole(self) -> bool:
        """Whether it is all the text of an element that holds several strings."""
        return isinstance(self.place.term, Element) and bool(self.sources) and not self.read

    @cached_property
    def is_metadata(self) -> bool:
        return bool(self.sources) and self.sources[0].slot == PAGE and not self.sources[0].is_added

    @cached_property
    def is_embedded(self) -> bool:
        return self.place.is_embedded

    @cached_property
    def keys(self) -> list[str]:
        """The way to a value of metadata or of embedded JSON."""
        if self.is_metadata:
            return re.split(r"[:.]", self.read)[1:]
        marks = (mark for element in self.place.elements if self.is_embedded for mark in sorted(element.marks))
        return [mark[1:] for mark in marks if mark.startswith(".")]

    @cached_property
    def is_visible(self) -> bool:
        return self.is_text and not self.is_embedded and "title" not in self.tags

    @cached_property
    def is_url(self) -> bool:
        return (
            self.read in URL_ATTRIBUTES
            or self.is_gallery
            or (not self.is_visible and self.share(_ADDRESS.match) >= USUAL)
        )

    @cached_property
    def is_picture(self) -> bool:
        is_source = self.is_gallery or (self.read in URL_ATTRIBUTES and self.read != "@href")
        is_named = not MEANINGS["image"].same.isdisjoint(words_of(" ".join(self.keys[-2:])))
        return self.is_url and (is_source or is_named or self.share(_PICTURE.match) > 1 / 2)

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset(element.tag for element in self.place.elements)

    @cached_property
    def own_words(self) -> frozenset[str]:
        """The words of its key, or of the marks that no other value is in."""
        if self.keys:
            return frozenset(words_of(" ".join(self.keys[-1:] if self.is_embedded else self.keys[-2:])))
        marks = [mark for element in self.home.captions.around(self.place) for mark in element.marks]
        words = frozenset(words_of(" ".join((self.read * self.read.startswith("@data-"), *sorted(marks)))))
        return words - STYLE_WORDS

    @cached_property
    def follows_label(self) -> bool:
        """Whether it is the value of its label, and not something further in the same row."""
        place = self.place
        is_cell = any(element.tag in ("td", "th", "dd") and element.label for element in place.elements[-1:])
        said = self.cut.prefix or (place.before.literal if place.before else "")
        return bool(self.label) and self.is_text and (is_cell or self.label.casefold() in said.casefold())

    @cached_property
    def is_set_off(self) -> bool:
        """Whether a colon or a cell makes plain that its label is one."""
        place = self.place
        is_cell = any(e.tag in ("td", "dd") or (e.label and len(e.content) == 2) for e in place.elements[-2:])
        has_colon = self.cut.prefix or (place.before and place.before.literal.endswith(COLONS))
        return bool(self.label and (is_cell or has_colon))

    @cached_property
    def present(self) -> list[str]:
        return [value for value in self.values if value]

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.present)

    @cached_property
    def sample(self) -> list[str]:
        """Some of its different values; without pages, the wrapper's examples."""
        values = self.present or (self.saved.examples if self.saved else ())
        return [value[:CHARACTERS_READ] for value in list(dict.fromkeys(values))[:VALUES_READ]]

    def share(self, test: Callable[[str], object]) -> float:
        """The share of its different values that pass a test."""
        return sum(map(bool, map(test, self.sample))) / max(1, len(self.sample))

    @cached_property
    def is_cut_short(self) -> bool:
        return any(value.endswith(ELLIPSES) for value in self.distinct)

    @cached_property
    def fixed_words(self) -> list[str]:
        """The words that most of its different values have, in order: a unit, or a phrase of the template."""
        counts = Counter(word for value in self.sample for word in dict.fromkeys(words_in(value)))
        least = max(2, USUAL * len(self.sample))
        # `1 review` and `2 reviews` have one unit.
        counts.update({word: counts[word[:-1]] for word in counts if word.endswith("s")})
        return [word for word, count in counts.items() if count >= least and not word.isdigit()]

    @cached_property
    def profile(self) -> Profile:
        return saved_profile(self.saved) if self.saved and not self.table.rows else profile_of(self.present)

    @cached_property
    def varies(self) -> bool:
        return len(self.sample) > 1 or len(self.distinct) > 1

    @cached_property
    def filled(self) -> float:
        return len(self.present) / max(1, len(self.values))

    @cached_property
    def length(self) -> float:
        values = self.present or self.sample
        return sum(map(len, values)) / max(1, len(values))

    @cached_property
    def kind(self) -> str:
        kinds = Counter(map(kind_of, self.present or self.sample))
        kind, times = max(kinds.items(), key=lambda pair: pair[1], default=(WORDS, 0))
        return kind if times >= USUAL * kinds.total() else WORDS

    @cached_property
    def mass(self) -> int:
        """How much it says: each different value once, long ones up to a few lines, and none that most pages have."""
        if not self.varies:
            return 0
        pages = self.table.pages
        counts = Counter(value for value, _ in set(zip(self.values, pages, strict=True)) if value)
        most = max(1, len(set(pages)) / 2)
        longest = 0 if self.is_url else 2 * LONG_TEXT
        return sum(1 if count > most else min(len(value), longest) + 10 for value, count in counts.items())


@dataclass(eq=False)
class ObservedTable:
    """The pages, or the records of one list on all of them."""

    place: Place  # of its iterator, or of the root
    repeat: int
    rows: list[RawRecord]
    pages: list[int]  # the page of each row
    owners: list[int] = attribute(default_factory=list)  # the row of the parent table that each row is in
    parent: "ObservedTable | None" = None
    children: list["ObservedTable"] = attribute(default_factory=list)
    raw: list[ObservedField] = attribute(default_factory=list)  # a field for each string and attribute, uncut
    fields: list[ObservedField] = attribute(default_factory=list)  # those that could be data, cut and joined
    others: list[ObservedField] = attribute(default_factory=list)  # the rest, which must be asked for
    lifts: list[ObservedField] = attribute(default_factory=list)  # fields of its lists that could be its columns
    cell: ObservedField | None = None  # the list as a field of its parent
    name: str = ""

    @property
    def members(self) -> list[ObservedField]:
        """Its fields, lists and lifts in page order, metadata last."""
        members = [*self.fields, *self.lifts, *(child.cell for child in self.children if child.cell)]
        return sorted(members, key=lambda field: (field.is_metadata, field.place.order))

    @property
    def likely(self) -> list[ObservedField]:
        """The best field of each fact that a person might want."""
        return [field for field in self.members if not field.is_copy and field.worth > UNLIKELY]

    @cached_property
    def captions(self) -> Captions:
        texts = {f.place for f in self.raw if f.is_text and (f.varies or not f.place.literal)}
        return Captions(texts | {child.place for child in self.children}, len(self.place.ancestors) * bool(self.repeat))

    @property
    def pictures(self) -> ObservedField | None:
        """Of a gallery, whose items have no text."""
        pictures = (field for field in self.raw if field.is_picture and field.varies)
        return None if any(row.get(ITEM_TEXT) for row in self.rows) else next(pictures, None)

    @property
    def mass(self) -> int:
        return sum(field.mass for table in self.family() for field in table.raw if field.is_text or field.is_url)

    def family(self) -> Iterator["ObservedTable"]:
        yield self
        for child in self.children:
            yield from child.family()

    def ancestors(self) -> list["ObservedTable"]:
        return [self.parent, *self.parent.ancestors()] if self.parent else []
