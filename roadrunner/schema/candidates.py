"""Everything in a grammar that could be a field, with its values in the sample."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Repeat
from roadrunner.page.kinds import WORDS, kind_of
from roadrunner.schema.model import PAGE, STRINGS, URL_ATTRIBUTES, WHOLE, Cut, RawRecord, Source
from roadrunner.schema.sources import sources_of

# A column has a kind when this share of its values has it.
USUAL = 0.7
NEARLY_ALWAYS = 0.9
# In characters, on average: a menu's entries are shorter than headlines, and a count is such as `(1,204)`.
LONGEST_CHOICE = 35
LONGEST_COUNT = 8


@dataclass(eq=False)
class Candidate:
    """A possible field, or a list if it has no sources. `values` and `pages` have an entry for each row."""

    place: Place
    sources: tuple[Source, ...]
    values: list[str]
    pages: list[int]
    cut: Cut = WHOLE
    label: str = ""
    hint: str = ""  # constant words beside the value that may name it
    names: list[str] = field(default_factory=list)  # best first
    evidence: int = 0  # how good the best name is
    name: str = ""
    worth: float = 0.0
    shown: bool = False
    duplicate: bool = False
    is_heading: bool = False  # it is what the page calls its subject
    in_menu: bool = False  # on a lone page, it looks like what further pages would repeat

    @property
    def read(self) -> str:
        return self.sources[0].read if self.sources else ""

    @property
    def is_text(self) -> bool:
        return self.read in ("", STRINGS)

    @property
    def is_metadata(self) -> bool:
        return bool(self.sources) and self.sources[0].slot == PAGE

    @property
    def is_url(self) -> bool:
        return self.read in URL_ATTRIBUTES or (not self.is_text and self.kind == "url")

    @cached_property
    def present(self) -> list[str]:
        return [value for value in self.values if value]

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.present)

    @cached_property
    def stock(self) -> frozenset[str]:
        """The values that most pages have, as those of a menu."""
        counts = Counter(value for value, _ in set(zip(self.values, self.pages, strict=True)))
        most = max(1, len(set(self.pages)) / 2)
        return frozenset(value for value, count in counts.items() if count > most)

    @property
    def filled(self) -> float:
        return len(self.present) / max(1, len(self.values))

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.present)) / max(1, len(self.present))

    @cached_property
    def kind(self) -> str:
        kind, times = max(Counter(map(kind_of, self.present)).items(), key=lambda pair: pair[1], default=(WORDS, 0))
        return kind if times >= USUAL * len(self.present) else WORDS


@dataclass(eq=False)
class Draft:
    """A table in the making."""

    place: Place  # of its iterator, or of the root
    repeat: int
    rows: list[RawRecord]
    pages: list[int]  # the page of each row
    fields: list[Candidate] = field(default_factory=list)
    raw: list[Candidate] = field(default_factory=list)  # the fields before they were cut, joined and judged
    children: list["Draft"] = field(default_factory=list)
    parent: "Draft | None" = None
    cell: Candidate | None = None  # the list as a field of its parent
    name: str = ""

    @property
    def members(self) -> list[Candidate]:
        """Its fields and lists in page order, metadata last."""
        members = [*self.fields, *(child.cell for child in self.children if child.cell)]
        return sorted(members, key=lambda field: (field.is_metadata, field.place.order))

    def family(self) -> Iterator["Draft"]:
        yield self
        for child in self.children:
            yield from child.family()


def draft_tables(places: dict[int, Place], metadata: Sequence[Source], records: list[RawRecord]) -> Draft:
    """The page's table, with a table under it for each iterator."""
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
        draft.fields = draft.raw = [
            Candidate(place, (source,), [row.get(source, "") for row in draft.rows], draft.pages)
            for place, source in own
            if source in seen
        ]
        if repeat and len(records) == 1 and _looks_like_menu(draft.fields):
            for each in draft.fields:
                each.in_menu = True
    return drafts[PAGE]


def _looks_like_menu(fields: Sequence[Candidate]) -> bool:
    """Whether each record is a short link or choice, with at most a count beside it."""
    usual = [each for each in fields if each.filled > 1 / 2 and len(each.distinct) > 1]
    if any(each.kind in ("price", "date") or (each.is_url and each.read != "@href") for each in usual):
        return False
    choices = [each for each in usual if each.is_text and each.place.is_in(("a", "select", "label"))]
    beside = sum(each.length for each in usual if each.is_text and each not in choices)
    return bool(choices) and sum(each.length for each in choices) <= LONGEST_CHOICE and beside <= LONGEST_COUNT


def rows_under(row: RawRecord, through: Sequence[int]) -> list[RawRecord]:
    """The records that are reached from a row through those iterators."""
    rows = [row]
    for repeat in through:
        rows = [inner for outer in rows for inner in outer.get(repeat, ())]
    return rows


def gathered(source: Source, parent: Draft, through: Sequence[int]) -> list[str]:
    """A source inside iterators, as one value for each row of `parent`."""
    return [
        " | ".join(text for inner in rows_under(row, through) if (text := inner.get(source))) for row in parent.rows
    ]
