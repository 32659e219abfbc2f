"""Everything in a grammar that could be a field or a table, with its values in the sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise

from roadrunner.grammar.embedded import key_of
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Repeat
from roadrunner.page.kinds import WORDS, kind_of
from roadrunner.page.words import words_of
from roadrunner.schema.model import AND, ITEM_TEXT, PAGE, STRINGS, URL_ATTRIBUTES, WHOLE, Cut, RawRecord, Source
from roadrunner.schema.scoring import Features
from roadrunner.schema.sources import sources_of
from roadrunner.schema.vocabulary import ROLES

# A column has a kind when this share of its values has it.
USUAL = 0.7
NEARLY_ALWAYS = 0.9
# Characters from which a text is prose.
LONG_TEXT = 90
# An iterator is layout if this share of its data hardly ever has two values in it, or if it is short and motley.
SINGLE_SHARE = 0.4
HARDLY_EVER = 0.1
SHORT_LIST = 4
# Different values that are looked at, and the characters of each: more add time, not knowledge.
VALUES_READ, CHARACTERS_READ = 20, 300
_PICTURE = re.compile(r"(?i)\.(jpe?g|png|webp|avif|gif)\b")


@dataclass(eq=False)
class Candidate:
    """A possible field, or a list if it has no sources. `values` and `pages` have an entry for each row."""

    place: Place
    sources: tuple[Source, ...]
    values: list[str]
    pages: list[int]
    cut: Cut = WHOLE
    label: str = ""
    hint: str = ""  # constant words that were cut off the value
    first: bool = False  # of several values, only the first counts
    inner: "Draft | None" = None  # the table of a list
    twins: list["Candidate"] = field(default_factory=list)  # itself, and the others that have the same values
    features: Features = field(default_factory=dict)
    worth: float = 0.0  # the log of the odds that a person would want it
    names: dict[str, float] = field(default_factory=dict)  # each with its chance, best first
    proposals: dict[str, Features] = field(default_factory=dict)
    name: str = ""
    is_copy: bool = False
    shown: bool = False
    why: tuple[str, ...] = ()

    @cached_property
    def read(self) -> str:
        return self.sources[0].read if self.sources else ""

    @cached_property
    def is_text(self) -> bool:
        return self.read in ("", STRINGS)

    @cached_property
    def is_metadata(self) -> bool:
        return bool(self.sources) and self.sources[0].slot == PAGE

    @cached_property
    def is_embedded(self) -> bool:
        return self.place.is_embedded

    @cached_property
    def keys(self) -> list[str]:
        """The way to a value of metadata or of embedded JSON."""
        if self.is_metadata:
            return re.split(r"[:.]", self.read)[1:]
        return [key for element in self.place.elements if self.is_embedded and (key := key_of(element))]

    @cached_property
    def is_visible(self) -> bool:
        return self.is_text and not self.is_embedded and "title" not in self.tags

    @cached_property
    def is_url(self) -> bool:
        return self.read in URL_ATTRIBUTES or (not self.is_visible and self.kind == "url")

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset(element.tag for element in self.place.elements)

    @cached_property
    def present(self) -> list[str]:
        return [value for value in self.values if value]

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.present)

    @cached_property
    def sample(self) -> list[str]:
        return [value[:CHARACTERS_READ] for value in list(dict.fromkeys(self.present))[:VALUES_READ]]

    def share(self, test: Callable[[str], object]) -> float:
        """The share of its different values that pass a test."""
        return sum(map(bool, map(test, self.sample))) / max(1, len(self.sample))

    @cached_property
    def is_picture(self) -> bool:
        is_source = self.read in URL_ATTRIBUTES and self.read != "@href"
        is_named = not ROLES["image"].isdisjoint(words_of(" ".join(self.keys[-2:])))
        return self.is_url and (is_source or is_named or self.share(_PICTURE.search) > 1 / 2)

    @cached_property
    def varies(self) -> bool:
        return len(self.distinct) > 1

    @cached_property
    def filled(self) -> float:
        return len(self.present) / max(1, len(self.values))

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.present)) / max(1, len(self.present))

    @cached_property
    def kind(self) -> str:
        kind, times = max(Counter(map(kind_of, self.present)).items(), key=lambda pair: pair[1], default=(WORDS, 0))
        return kind if times >= USUAL * len(self.present) else WORDS

    @cached_property
    def mass(self) -> int:
        """How much it says: each different value once, long ones up to a few lines, and none that most pages have."""
        if not self.varies:
            return 0
        counts = Counter(value for value, _ in set(zip(self.values, self.pages, strict=True)) if value)
        most = max(1, len(set(self.pages)) / 2)
        longest = 0 if self.is_url else 2 * LONG_TEXT
        return sum(1 if count > most else min(len(value), longest) + 10 for value, count in counts.items())


@dataclass(eq=False)
class Draft:
    """A table in the making."""

    place: Place  # of its iterator, or of the root
    repeat: int
    rows: list[RawRecord]
    pages: list[int]  # the page of each row
    fields: list[Candidate] = field(default_factory=list)
    raw: list[Candidate] = field(default_factory=list)  # the fields before they were cut, joined and sifted
    children: list["Draft"] = field(default_factory=list)
    parent: "Draft | None" = None
    cell: Candidate | None = None  # the list as a field of its parent
    name: str = ""

    @property
    def members(self) -> list[Candidate]:
        """Its fields and lists in page order, metadata last."""
        members = [*self.fields, *(child.cell for child in self.children if child.cell)]
        return sorted(members, key=lambda field: (field.is_metadata, field.place.order))

    @property
    def mass(self) -> int:
        return sum(field.mass for draft in self.family() for field in draft.raw if field.is_text or field.is_url)

    def family(self) -> Iterator["Draft"]:
        yield self
        for child in self.children:
            yield from child.family()

    def ancestors(self) -> list["Draft"]:
        return [self.parent, *self.parent.ancestors()] if self.parent else []


def draft_tables(
    places: dict[int, Place], metadata: Sequence[Source], records: list[RawRecord], main: int | None
) -> Draft:
    """The page's table, with a table under it for each iterator that is a list, or is `main`."""
    root = next(iter(places.values()))
    drafts = {PAGE: Draft(root, PAGE, records, list(range(len(records))))}
    for place in places.values():
        if isinstance(place.term, Repeat):
            parent = drafts[place.repeats[-1] if place.repeats else PAGE]
            lists = [row.get(place.term.id, []) for row in parent.rows]
            pages = [page for page, rows in zip(parent.pages, lists, strict=True) for _ in rows]
            draft = Draft(place, place.term.id, [row for rows in lists for row in rows], pages, parent=parent)
            drafts[draft.repeat] = draft
            parent.children.append(draft)
    by_table = defaultdict(list)
    for place, source in [*sources_of(places.values()), *((root, source) for source in metadata)]:
        by_table[place.repeats[-1] if place.repeats else PAGE].append((place, source))
    for repeat, own in by_table.items():
        draft = drafts[repeat]
        seen = {source for row in draft.rows for source in row}
        draft.raw = [
            Candidate(place, (source,), [row.get(source, "") for row in draft.rows], draft.pages)
            for place, source in own
            if source in seen
        ]
    _dissolve_layout(drafts[PAGE], main)
    return drafts[PAGE]


def _dissolve_layout(draft: Draft, main: int | None) -> None:
    """An iterator that is only layout, such as the rows of a grid, is no table: what it holds is its parent's."""
    children = []
    for child in draft.children:
        _dissolve_layout(child, main)
        if child.repeat == main or not _is_layout(
            child, [len(rows) for rows in _rows_at(draft, child.place, child.repeat)]
        ):
            children.append(child)
            continue
        children += child.children
        for each in child.raw:
            values = _gathered(each.sources[0], _rows_at(draft, each.place))
            firsts = [value.partition(AND)[0] for value in values]
            # Tabs, and copies for other screens, say the same again.
            again = sum(value.startswith(AND.join([first] * 2)) for value, first in zip(values, firsts, strict=True))
            first = each.first or 2 * again > sum(AND in value for value in values)
            draft.raw.append(replace(each, values=firsts if first else values, pages=draft.pages, first=first))
    draft.children = children
    draft.raw.sort(key=lambda field: (field.is_metadata, field.place.order))
    for child in children:
        texts = _gathered(ITEM_TEXT, _rows_at(draft, child.place, child.repeat))
        child.parent, child.cell = draft, Candidate(child.place, (), texts, draft.pages, inner=child)


def _is_layout(draft: Draft, lengths: Sequence[int]) -> bool:
    """Whether an iterator only arranges different things. It has `lengths` items, in each row of its parent."""
    fields = [f for f in draft.raw if (f.is_text and not f.place.literal) or (f.is_url and f.varies)]
    if not fields:
        return True
    several = [(start, end) for start, end in pairwise(accumulate(lengths, initial=0)) if end - start > 1]

    def is_single(field: Candidate) -> bool:
        repeated = sum(len({*field.values[start:end]} - {""}) > 1 for start, end in several)
        return bool(several and field.present) and repeated <= HARDLY_EVER * len(several)

    texts = [field for field in (*fields, *(child.cell for child in draft.children)) if field and field.is_text]
    if sum((field.inner or field).mass for field in texts if is_single(field)) > SINGLE_SHARE * draft.mass:
        return True
    is_short = len(draft.rows) <= SHORT_LIST * sum(map(bool, lengths))
    return is_short and len(texts) > 2 and max(field.filled for field in texts) < USUAL


def _rows_at(draft: Draft, place: Place, *last: int) -> list[list[RawRecord]]:
    """For each of a table's rows, the records under it that hold a place."""
    groups = [[row] for row in draft.rows]
    for repeat in (*place.repeats[len(draft.place.repeats) + bool(draft.repeat) :], *last):
        groups = [[inner for outer in rows for inner in outer.get(repeat, ())] for rows in groups]
    return groups


def _gathered(source: Source, groups: list[list[RawRecord]]) -> list[str]:
    return [AND.join(text for row in rows if (text := row.get(source))) for rows in groups]
