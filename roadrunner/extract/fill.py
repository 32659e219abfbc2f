"""How full the columns of a run are, and what they hold, against the sample's.

A column is *lost* if the sample usually had it, the run has it far less often, and chance does not explain that.
Chance is that of Fisher's exact test. The rows of one page tend to have or lack a value together, so they count for
less than so many pages would. A column has *turned* if it is filled, but with something else than in the sample.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import exp, lgamma, prod
from typing import TYPE_CHECKING, Any, NamedTuple

from roadrunner.page.regexes import regex
from roadrunner.schema.model import AND, Field, Schema, Table

if TYPE_CHECKING:
    from roadrunner.schema.profiles import Profile

# A value that fewer of the sample's rows had is often absent, and never missed.
USUALLY = 0.75
# A run is far emptier if it has at most this part of the sample's share: of a core field, and of another column. A
# sample is often a site's best pages, which have more reviews and pictures than the rest. Lists beside the main table
# vary still more, so a field that is not among its columns is lost only when no row has it.
FAR_EMPTIER_IF_CORE, FAR_EMPTIER = 0.5, 0.25
# One or two rows may lack anything, or hold anything.
FEWEST_ROWS = 3
# Chance explains a gap that it makes more often than this. Three pages with a value against three without is 0.05.
BY_CHANCE = 0.051
# How far two rows of one page go together in having a value, from 0 (not at all) to 1 (always).
ROWS_ALIKE = 0.2
# A wrapper saved without examples does not tell the size of its sample. It is taken to have been small.
ASSUMED_PAGES = 4
# Values are kept from up to so many pages, evenly spaced, and from so many rows of each.
PAGES_KEPT, ROWS_KEPT = 32, 8
# A column has turned if this share of its values are odd, or are one text where the sample's all differed.
MOSTLY = 0.75
ALL_DIFFERENT = 0.9
# Such a text must be a little unlike the sample's, since a run may well have one author or one date; but not one name.
A_LITTLE_ODD = 0.5
_OWN_NAMES = ("title", "name", "headline")
# What a template or a script leaves where it had no value.
_UNFILLED = regex(r"[$#]?\{\{?[\w\s.|$]+\}\}?|\[\[[\w. ]+\]\]|<%.*%>|%\w+%|undefined|null|NaN|\[object Object\]")
# What a site puts in every row in place of a value that it holds back.
_WITHHELD = regex(r"(?i)none|hidden|private|loading\W*|lorem ipsum.*|\D{0,4}0[.,]00\D{0,4}")


class Watched(NamedTuple):
    """A column of the output."""

    name: str
    field: Field
    table: Table  # whose rows have or lack it
    expected: float  # its share in the sample
    is_main: bool = True  # it is a column of the main table
    is_repeated: bool = False  # it is read once from the record or page around the rows, and written in each


class Cells(NamedTuple):
    """Of one page: how many rows the main table has, and each column's values, with None for an empty cell."""

    rows: int
    columns: list[Sequence[Any]]


class Columns:
    """What one form of output writes: the main table's columns, or, if `nested`, every field that is shown."""

    def __init__(self, schema: Schema, nested: bool) -> None:
        self.schema, self._nested = schema, nested
        lineage = schema.lineage(schema.table())
        self._way = [schema.table(each.parent).field(each.name) for each in lineage if each.parent]
        self.all = list(self._of_records() if nested else self._of_rows(lineage))
        self._required = [(at, column) for at, column in enumerate(self.all) if column.field.required]
        self._places: dict[str, list[tuple[int, str, bool]]] = {}
        for at, column in enumerate(self.all if nested else ()):
            self._places.setdefault(column.table.name, []).append((at, column.field.name, column.field.is_list))
        # The columns that hold one text of the row's own, as the sample's profile knows it.
        own = schema.table().fields
        self.comparable = [
            at
            for at, (_, field, *_) in enumerate(self.all)
            if any(field is each for each in own) and not (field.is_list or field.is_url or field.optional)
            if AND not in "".join(field.examples)
        ]

    def _of_rows(self, lineage: list[Table]) -> Iterator[Watched]:
        schema, above = self.schema, {table.name for table in lineage}
        for name, ref in zip(schema.headers(lineage[-1]), lineage[-1].columns, strict=True):
            field, way = schema.field(ref), schema.lineage(schema.table(ref.table))
            # A cell that joins the values of a list needs that list too.
            lists = [schema.table(each.parent).field(each.name) for each in way if each.name not in above]
            home = [table for table in way if table.name in above][-1]
            share = field.filled * prod(each.filled for each in lists)
            yield Watched(name, field, home, share, is_repeated=home is not lineage[-1])

    def _of_records(self) -> Iterator[Watched]:
        main = set(self.schema.table().columns)
        for table in self.schema.shown_tables():
            for field in table.fields:
                if field.shown:
                    name = field.name if table.name == self.schema.main else f"{table.name}.{field.name}"
                    yield Watched(name, field, table, self._share_in_records(field), (table.name, field.name) in main)

    def _share_in_records(self, field: Field) -> float:
        if not field.is_list:
            return field.filled
        if any(field is each for each in self._way):
            return 0  # A page may have no records, so the lists that lead to them are never missed.
        # A list leaves out the items that have none of the fields shown.
        shown = [each.filled for each in self.schema.table(field.name).fields if each.shown]
        return field.filled * max(shown, default=0)

    def cells(self, data: Any) -> Cells:
        if not self._nested:
            return Cells(len(data), list(zip(*data, strict=True)) or [()] * len(self.all))
        rows = 0
        columns: list[Any] = [[] for _ in self.all]
        waiting = [(self.schema.tables[0].name, [data])]
        for table, items in waiting:
            rows += len(items) * (table == self.schema.main)
            # The items of a list with one field are bare values, and never empty.
            for at, name, is_list in self._places.get(table, ()) if items and isinstance(items[0], dict) else ():
                columns[at] = [item[name] or None for item in items] if is_list else [item[name] for item in items]
                if is_list:
                    waiting.append((name, [inner for item in items for inner in item[name]]))
        return Cells(rows, columns)

    def unmet(self, cells: Cells) -> list[str]:
        """The problems of a page that lacks what the user requires."""
        if not cells.rows:
            return [f"{field.name}: it is required, but the page has none" for field in self._way if field.required]
        counts = ((c.name, cells.columns[at].count(None), len(cells.columns[at])) for at, c in self._required)
        return [
            f"{name}: it is required, but empty" + f" in {empty:,} of {size:,} rows" * (size > 1)
            for name, empty, size in counts
            if empty
        ]


class Fill:
    """Adds up the cells of a run. Pages without records say nothing about columns."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._pages = 0
        self._sizes = self._empty = [0] * len(columns.all)
        self._kept: list[list[Sequence[Any]]] = []
        self._spacing = 1

    def add(self, cells: Cells) -> None:
        if not cells.rows:
            return
        if self._pages % self._spacing == 0:
            some = [values[:: len(values) // ROWS_KEPT + 1] for values in cells.columns]
            self._kept.append(some)
            if len(self._kept) == PAGES_KEPT:
                self._kept, self._spacing = self._kept[::2], 2 * self._spacing
        self._pages += 1
        self._sizes = [size + len(values) for size, values in zip(self._sizes, cells.columns, strict=True)]
        self._empty = [empty + values.count(None) for empty, values in zip(self._empty, cells.columns, strict=True)]

    def shares(self) -> Iterator[tuple[Watched, float | None, str]]:
        """Each column, the share of its cells that have a value, and what is wrong with it, if anything."""
        texts = self._texts()
        for at, (column, size, empty) in enumerate(zip(self._columns.all, self._sizes, self._empty, strict=True)):
            share, fault = 1 - empty / size if size else None, ""
            if column.field.is_mended:  # the sample says nothing about it
                fault = f"no row has {column.name}" * (share == 0 and not column.field.optional)
            elif share is not None and self._is_lost(column, size, share):
                have = f"only {max(share, 0.01):.0%} of the rows have" if share else "no row has"
                fault = f"{have} {column.name}, which {column.expected:.0%} of the sample's had"
            elif at in texts and (text := _turned(column.field, texts[at], len(texts) > 1)):
                fault = f"{column.name} holds values such as {text[:40]!r}, unlike the sample's"
            yield column, share, fault and f"{fault}; see `roadrunner check`"

    def _texts(self) -> dict[int, list[str]]:
        """Of the comparable columns, from rows that differ."""
        columns = self._columns.comparable
        pages = (zip(*(page[at] for at in columns), strict=True) for page in self._kept)
        rows = [row for page in pages for row in page]
        rows = list(dict.fromkeys(rows)) if len(columns) > 1 else rows
        return {at: [row[n] for row in rows if isinstance(row[n], str)] for n, at in enumerate(columns)}

    def _is_lost(self, column: Watched, cells: int, share: float) -> bool:
        is_own = column.field in column.table.fields  # and not of a list that is joined in one cell
        most = (FAR_EMPTIER_IF_CORE if column.field.core and is_own else FAR_EMPTIER) * column.expected * column.is_main
        if column.field.optional or column.expected < USUALLY or share > most:
            return False
        rows = self._pages if column.is_repeated else cells
        if rows < FEWEST_ROWS:
            return False
        pages = _sample_rows(self._columns.schema.tables[0].fields) or ASSUMED_PAGES
        all_rows = _sample_rows(column.table.fields) or pages * rows / self._pages
        # A field that `pick` made knows only the pages that it was picked on.
        known = _sample_rows([column.field]) if is_own else 0
        sampled = min(known or all_rows, all_rows)
        sample = _worth(sampled, pages * sampled / all_rows)
        return _chance(sample, column.expected, _worth(rows, self._pages), share) <= BY_CHANCE


def _turned(field: Field, texts: Sequence[str], rows_differ: bool) -> str | None:
    """An example of what a column holds, if that is something else than in the sample."""
    for text in filter(_UNFILLED.fullmatch, texts):
        if _profile(field).surprise(text):
            return text
    return (_repeated(field, texts, rows_differ) or _mostly_odd(field, texts)) if len(texts) >= FEWEST_ROWS else None


def _repeated(field: Field, texts: Sequence[str], rows_differ: bool) -> str | None:
    [(text, times)] = Counter(texts).most_common(1)
    if times < max(FEWEST_ROWS, len(texts) / 2):
        return None
    profile = _profile(field)
    if _WITHHELD.fullmatch(text) and times == len(texts) and not profile.has(text):
        return text
    if profile.unique < ALL_DIFFERENT or profile.count < FEWEST_ROWS:
        return None
    is_name = rows_differ and field.core and field.name in _OWN_NAMES
    return text if is_name or profile.surprise(text) >= A_LITTLE_ODD else None


def _mostly_odd(field: Field, texts: Sequence[str]) -> str | None:
    from roadrunner.schema.profiles import ODD

    some, profile = texts[:: len(texts) // ROWS_KEPT + 1], _profile(field)
    usual, odd = 0, None
    for text in some:
        if profile.surprise(text) >= ODD:
            odd = odd or text
        elif (usual := usual + 1) > (1 - MOSTLY) * len(some):
            return None
    return odd


@lru_cache(maxsize=256)
def _profile(field: Field) -> "Profile":
    from roadrunner.schema.profiles import saved_profile

    return saved_profile(field)


def _sample_rows(fields: Sequence[Field]) -> float:
    """How many rows these fields were seen in, as their profiles tell; or 0."""
    usual = [field for field in fields if field.profile and field.filled >= USUALLY]
    return max((_profile(field).count / field.filled for field in usual), default=0)


def _worth(rows: float, pages: float) -> float:
    """The number of independent rows that say as much as these do (Kish's design effect)."""
    return rows / (1 + max(0, rows / pages - 1) * ROWS_ALIKE)


def _chance(sample: float, expected: float, run: float, share: float) -> float:
    """That the values of sample and run, dealt out to their rows at random, fall as they did."""

    def log_ways(rows: float, filled: float) -> float:
        return lgamma(rows + 1) - lgamma(filled + 1) - lgamma(rows - filled + 1)

    before, now = sample * expected, run * share
    return exp(log_ways(sample, before) + log_ways(run, now) - log_ways(sample + run, before + now))
