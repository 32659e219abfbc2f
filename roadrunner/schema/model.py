"""What a wrapper extracts: tables of named fields, each read from slots of the grammar."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count, repeat
from typing import Any, NamedTuple

from roadrunner.errors import RoadrunnerError
from roadrunner.page.attributes import BACKGROUND, LARGEST, LAZY, REAL

PAGE = 0  # stands for the slot of metadata, and for the iterator of the page's own table
STRINGS = "strings"
# The starts of the `read` of what the user has added: a constant of the page, and a selector within a table's rows.
CONSTANT, SELECT = "set:", "select:"
# Joins the values of a field that stands several times, and the items of a list.
AND = " | "
# Longer names are sentences.
LONGEST_NAME = 40
URL_ATTRIBUTES = frozenset("@" + name for name in ("href", "src", *LAZY, REAL, LARGEST, BACKGROUND))


def numbered(name: str, taken: Collection[str]) -> str:
    """The name, or if it is taken `name_2`, `name_3` and so on."""
    if name not in taken:
        return name
    return next(each for n in count(2) if (each := f"{name[: LONGEST_NAME - 4]}_{n}") not in taken)


class Source(NamedTuple):
    """`read` is empty for the slot's text; else `strings` (an element's own), `@attribute`, `meta:…` or `ld:…`.

    The user's own are `set:TEXT`, with the slot `PAGE`, and `select:SELECTOR`, with its table's iterator for a slot.
    """

    slot: int
    read: str = ""

    @property
    def is_added(self) -> bool:
        return self.read.startswith((CONSTANT, SELECT))

    @property
    def is_url(self) -> bool:
        if self.is_added:
            ending = self.read.replace("::attr(", "@").rstrip(") ").rpartition("@")[2]
            return f"@{ending}" in URL_ATTRIBUTES
        is_named_so = self.slot == PAGE and self.read.endswith(("url", "Url", "image", "canonical"))
        return is_named_so or self.read in URL_ATTRIBUTES


UNFOUND = Source(PAGE, "meta:")


class Cut(NamedTuple):
    """Which part of a string is the value."""

    prefix: str = ""
    suffix: str = ""
    delimiters: tuple[str, ...] = ()
    part: int = 0
    from_end: bool = False  # delimiters and parts count backwards
    pattern: str = ""  # the user's regular expression, which is applied last

    def apply(self, text: str) -> str:
        text = text.removeprefix(self.prefix).removesuffix(self.suffix)
        for index, delimiter in enumerate(self.delimiters[: self.part + 1]):
            if self.from_end:
                rest, _, piece = text.rpartition(delimiter)
            else:
                piece, _, rest = text.partition(delimiter)
            text = piece if index == self.part else rest
        if self.pattern:
            from roadrunner.schema.patterns import matched

            text = matched(self.pattern, text.strip())
        return text.strip()


WHOLE = Cut()


@dataclass(frozen=True)
class Field:
    """A value, or, if it has no sources, the list whose table has the same name."""

    name: str
    sources: tuple[Source, ...] = ()  # alternatives: the first that has a value counts
    cut: Cut = WHOLE
    shown: bool = True
    core: bool = False  # a page or record is known by having such fields
    chosen: bool = False  # the user picked, kept or named it
    reading: str | None = None  # how `--typed` reads it
    label: str = ""  # the page's own words for it
    filled: float = 1.0  # in this share of the sample's rows
    examples: tuple[str, ...] = ()
    profile: str = ""  # what its values are like, for `--like`
    required: bool = False  # the user relies on it, so a row without it is damage
    first: bool = False  # of several values, only the first is given
    why: tuple[str, ...] = ()  # what weighed most in showing or hiding it, and in naming it
    optional: bool = False  # the user expects it to be absent at times, so it is never missed
    cuts: tuple[Cut, ...] = ()  # of merged fields that are cut differently: one for each source, in place of `cut`
    same_as: str = ""  # the field of its table that gives the same fact better
    bare: bool = False  # as a typed price, it has no column for its currency beside it

    @property
    def parts(self) -> tuple[tuple[Source, Cut], ...]:
        """Each source with its cut."""
        return tuple(zip(self.sources, chain(self.cuts, repeat(self.cut)), strict=False))

    @property
    def is_list(self) -> bool:
        return not self.sources

    @property
    def is_url(self) -> bool:
        return not self.pattern and any(source.is_url for source in self.sources)

    @property
    def pattern(self) -> str:
        return next((cut.pattern for cut in self.cuts or (self.cut,) if cut.pattern), "")

    @property
    def shown_examples(self) -> tuple[str, ...]:
        """As the output has them. `examples` are from before the pattern, so that another can be tried on them."""
        if not self.pattern:
            return self.examples
        return tuple(filter(None, map(Cut(pattern=self.pattern).apply, self.examples)))

    @property
    def is_mended(self) -> bool:
        """Whether the user has set, added or matched it, so that the sample says little about its values."""
        return bool(self.pattern) or any(source.is_added for source in self.sources)

    @property
    def is_unfound(self) -> bool:
        """Whether it only keeps the place of a column that was asked for and not found."""
        return self.sources == (UNFOUND,)


class Ref(NamedTuple):
    table: str
    field: str


@dataclass(frozen=True)
class Table:
    name: str
    repeat: int  # the iterator that makes its rows
    parent: str | None
    fields: tuple[Field, ...]  # in page order
    columns: tuple[Ref, ...]  # its flat form, which may take fields from the tables above and below
    core: bool = False  # pages are judged by this table's core fields
    take: tuple[bool, ...] = ()  # a repeating pattern of the rows to take; empty takes all
    xpaths: tuple[str, ...] = ()  # what a check of its XPaths found
    language: str = ""  # of the page's own table: the `lang` of the sample

    def field(self, name: str) -> Field:
        return next(field for field in self.fields if field.name == name)

    @property
    def text_fields(self) -> list[Field]:
        """The shown values, without the addresses unless there is nothing else."""
        own = [field for field in self.fields if field.shown and not field.is_list]
        return [field for field in own if not field.is_url] or own

    @property
    def item_fields(self) -> list[Field]:
        """The fields that make one item of a list cell; none if that is the record's whole visible text."""
        fields = self.text_fields
        is_visible = any(not field.is_url and not field.sources[0].read.startswith("@") for field in fields)
        is_chosen = any(field.chosen and field.shown and not field.is_list for field in self.fields)
        return fields if is_chosen or not is_visible else []


@dataclass(frozen=True)
class Schema:
    tables: tuple[Table, ...]  # the page's own first, and parents before their children
    main: str

    def table(self, name: str | None = None) -> Table:
        """The table of that name, or the main one."""
        for table in self.tables:
            if table.name == (self.main if name is None else name):
                return table
        known = ", ".join(table.name for table in self.shown_tables())
        raise RoadrunnerError(f"the wrapper has no table {name!r}; its tables are: {known}")

    def field(self, ref: Ref) -> Field:
        return self.table(ref.table).field(ref.field)

    def lineage(self, table: Table) -> list[Table]:
        """The tables from the page's own down to this one."""
        return [table] if table.parent is None else [*self.lineage(self.table(table.parent)), table]

    def shown_tables(self, under: Table | None = None) -> Iterator[Table]:
        table = under or self.tables[0]
        yield table
        for field in table.fields:
            if field.is_list and field.shown:
                yield from self.shown_tables(self.table(field.name))

    def headers(self, table: Table) -> list[str]:
        """The names of a table's columns. One from another table yields to an equal name, by taking a prefix."""
        taken = {field.name for field in table.fields}
        names = []
        for ref in table.columns:
            name = ref.field
            while ref.table != table.name and name in taken:
                name = f"{ref.table}_{name}"
            taken.add(name)
            names.append(name)
        return names

    def with_table(self, table: Table) -> "Schema":
        return replace(self, tables=tuple(table if old.name == table.name else old for old in self.tables))


# What the walk over a page gives: each source's text, and each table's records under its iterator's id.
ITEM_TEXT = Source(PAGE, "item")
RawRecord = dict[Source | int, Any]
