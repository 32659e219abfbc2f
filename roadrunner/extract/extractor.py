"""Compiles a wrapper, for one form of output, into something that turns pages into records or rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, cycle, islice
from typing import Any, NamedTuple

from roadrunner.extract.records import is_rare
from roadrunner.extract.verdict import UNCLEAR_PARTS, Examiner
from roadrunner.extract.walker import Located, Walker
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element
from roadrunner.page.parser import Page
from roadrunner.page.urls import base_url, is_address, resolve, unwrap_links
from roadrunner.schema import readings
from roadrunner.schema.model import AND, ITEM_TEXT, PAGE, WHOLE, Field, RawRecord, Ref, Schema, Source, Table


@dataclass(frozen=True)
class Style:
    """How values are written."""

    list_separator: str = AND
    typed: bool = False
    absolute_urls: bool = False
    base_url: str | None = None
    located: bool = False  # texts are `Located`, for showing them on the page
    text: str = "plain"  # or "markdown" or "html"

    def __post_init__(self) -> None:
        if self.text != "plain":
            object.__setattr__(self, "located", True)  # markup is made from the nodes


class Extracted(NamedTuple):
    fit: float
    error: str | None  # why the page gives nothing
    data: Any
    problems: list[str]  # values that could not be given as asked


class _Context:
    __slots__ = ("base", "encoding", "problems")

    def __init__(self, base: str | None, encoding: str) -> None:
        self.base, self.encoding = base, encoding
        self.problems: list[str] = []


_BULLETS = ("· ", "• ", "▢ ")
_SEPARATORS = ("|", "·", "•", ",")
# Stands for the row of an empty list.
_BLANK: RawRecord = {}
_Getter = Callable[[RawRecord, _Context], Any]
_Finish = Callable[[str, _Context], Any]


class Extractor:
    """Gives each page's nested record, or, if `table` is set, that table's rows as lists of cells."""

    def __init__(self, root: Element, schema: Schema, style: Style, table: Table | None = None) -> None:
        self._schema, self._style = schema, style
        self._examiner = examiner = Examiner(root, schema, table)
        self.sources: list[Source] = list(examiner.sources)
        self._tables, self._item_texts = set(examiner.tables), set(examiner.item_texts)
        self._link_attributes: set[str] = set()  # those that are to be resolved
        self._places = places_of(root) if style.absolute_urls else {}
        self._plain: dict[_Getter, Source] = {}  # the getters that give a source unchanged
        self._shape = self._flat(table) if table else self.shape_of(schema.tables[0])
        self._walker = Walker(
            root, self.sources, self._tables, self._item_texts, trace=style.located, values=examiner.values
        )

    def extract(self, page: Page, even_if_unfit: bool = False) -> Extracted:
        unwrap_links(page.root, self._link_attributes)
        walk = self._walker.walk(page.root)
        fit, cause, problems = self._examiner.verdict(page, walk)
        if cause and not even_if_unfit:
            return Extracted(fit, cause, None, [])
        base = base_url(page.root, page.url, self._style.base_url) if self._style.absolute_urls else None
        context = _Context(base, page.encoding)
        context.problems += problems
        return Extracted(fit, cause, self._shape(walk.record, context), context.problems)

    def rows_of(self, table: Table) -> Callable[[RawRecord], list[RawRecord]]:
        """A table's rows in its parent's record, without the spacers and advertisements that look like rows."""
        self._tables.add(table.repeat)
        core = [source for field in table.fields if field.core for source in field.sources] if table.core else []
        repeat, take = table.repeat, table.take
        if not core:
            # With nothing to know a record by, it is one if it holds anything at all.
            self._item_texts.add(repeat)
            self.sources += [
                source for field in table.fields if field.core and field.is_url for source in field.sources
            ]

        def rows_of(record: RawRecord) -> list[RawRecord]:
            rows = [row for row in record.get(repeat, ()) if (not row.keys().isdisjoint(core) if core else row)]
            return list(compress(rows, cycle(take))) if take else rows

        return rows_of

    def _value(self, field: Field, typed: bool = True) -> _Getter:
        self.sources += field.sources
        resolved, read = self._resolving(field), self._typing(field) if typed else None
        if len(field.sources) == 1 and field.cut == WHOLE and not (resolved or read or field.first):
            return self._in_markup(self._as_it_stands(field.sources[0]), field, typed)
        parts = [(source, self._examiner.values.cutter(source, cut)) for source, cut in field.parts]
        first, located = field.first, self._style.located

        def get(record: RawRecord, context: _Context) -> Any:
            for source, apply in parts:
                if (found := record.get(source)) and (text := apply(found.partition(AND)[0] if first else found)):
                    break
                if found and text is None:
                    context.problems.append(f"{field.name}: {UNCLEAR_PARTS}")
            else:
                return None
            text = resolved(text, context) if resolved else text
            text = _located(text, [found]) if located else text
            return read(text, context) if read else text

        return self._in_markup(get, field, typed)

    def _as_it_stands(self, source: Source) -> _Getter:
        def get(record: RawRecord, _: _Context) -> Any:
            return record.get(source)

        self._plain[get] = source
        return get

    def _resolving(self, field: Field) -> _Finish | None:
        """Makes a field's addresses absolute, if that was asked for and it may have any."""
        if not self._style.absolute_urls:
            return None
        if is_url := field.is_url:
            self._link_attributes |= {source.read[1:] for source in field.sources if source.read.startswith("@")}
        # In scripts, metadata and `data-` attributes, only the value itself shows that it is an address.
        is_data = any(
            slot == PAGE or read.startswith("@data-") or self._places[slot].is_embedded for slot, read in field.sources
        )

        def resolved(text: str, context: _Context) -> str:
            # A list in such data comes as one joined text.
            links = text.split(AND) if is_data else [text]
            if not is_url and not is_address(links[0]):
                return text
            links = [resolve(context.base, link, context.encoding) for link in links]
            if not context.base and any(":" not in link.partition("/")[0] for link in links):
                context.problems.append(f"{field.name} stays relative, as the page has no address; pass --base-url")
            return AND.join(links)

        return resolved if is_url or is_data else None

    def _typing(self, field: Field) -> _Finish | None:
        reading = field.reading
        if not self._style.typed or not reading or (kind := readings.type_of(reading)) == "text":
            return None

        def typed(text: str, context: _Context) -> Any:
            try:
                return readings.read(reading, text)
            except ValueError:
                context.problems.append(f"{field.name}: {text!r} is no {kind}, so it stays text")
                return text

        return typed

    def _in_markup(self, get: _Getter, field: Field, is_whole: bool, separator: str | None = None) -> _Getter:
        """Gives a text in `Style.text`, unless it is only a part of a cell. Addresses are no text."""
        form = self._style.text
        if form == "plain" or not is_whole:
            return get
        from roadrunner.extract.markup import marked_up

        own = [each for each in self._schema.table(field.name).fields if each.shown] if field.is_list else [field]
        is_url = bool(own) and all(each.is_url for each in own)

        def marked(record: RawRecord, context: _Context) -> Any:
            value, base = get(record, context), context.base
            if not isinstance(value, str):
                return value
            link = partial(resolve, base, encoding=context.encoding) if base else str
            return str(value) if is_url else marked_up(value, form, link, separator)

        return marked

    def shape_of(self, table: Table) -> _Getter:
        getters = [
            (field.name, self._list(field) if field.is_list else self._value(field))
            for field in table.fields
            if field.shown
        ]
        return lambda record, context: {name: get(record, context) for name, get in getters}

    def _list(self, field: Field) -> _Getter:
        table = self._schema.table(field.name)
        if field.first:
            whole = self._list(replace(field, first=False))
            return lambda record, context: whole(record, context)[:1]
        rows_of = self.rows_of(table)
        shown = [each for each in table.fields if each.shown]
        if len(shown) == 1 and not shown[0].is_list:
            value = self._value(shown[0])
            return lambda record, context: [v for row in rows_of(record) if (v := value(row, context)) is not None]
        item = self.shape_of(table)
        return lambda record, context: [
            made
            for row in rows_of(record)
            for made in [item(row, context)]
            if any(v not in (None, []) for v in made.values())
        ]

    def _flat(self, table: Table) -> _Getter:
        lineage = self._schema.lineage(table)
        levels = [self.rows_of(each) for each in lineage[1:]]
        cells = [self._cell(ref, lineage) for ref in table.columns]
        # A record whose list is empty still gets a row, if the row would say something about it.
        described = {level for level, _ in cells if level and not is_rare(self._schema, lineage[level + 1 :])}

        # Most cells are a source of the row's own record as it stands. Those are taken in one go.
        sources: list[Any] = [self._plain.get(get) if level == len(levels) else None for level, get in cells]
        others = [(at, level, get) for at, (level, get) in enumerate(cells) if sources[at] is None]

        def rows(record: RawRecord, context: _Context) -> list[list[Any]]:
            chains: list[tuple[RawRecord, ...]] = [(record,)]
            for level, rows_of in enumerate(levels):
                chains = [(*chain, row) for chain in chains for row in rows_of(chain[-1]) or blanks(chain, level)]
            made = []
            for chain in chains:
                made.append(row := [*map(chain[-1].get, sources)])
                for at, level, get in others:
                    row[at] = get(chain[level], context)
            return made

        def blanks(chain: Sequence[RawRecord], level: int) -> list[RawRecord]:
            return [_BLANK] if level in described or chain[-1] is _BLANK else []

        return rows

    def _cell(self, ref: Ref, lineage: Sequence[Table]) -> tuple[int, _Getter]:
        """The level of the row's lineage that a column starts from, and how to get its cell from there."""
        field = self._schema.field(ref)
        way = self._schema.lineage(self._schema.table(ref.field if field.is_list else ref.table))
        shared = sum(a is b for a, b in zip(lineage, way[: -1 if field.is_list else None], strict=False))
        if shared == len(way):
            return shared - 1, self._value(field)
        steps = [self.rows_of(each) for each in way[shared:]]
        is_one_value = field.first and not field.is_list
        item = self.item_of(way[-1]) if field.is_list else self._value(field, typed=is_one_value)
        separator, located = self._style.list_separator, self._style.located

        def joined(record: RawRecord, context: _Context) -> str | None:
            rows = [record]
            for rows_of in steps:
                rows = [row for outer in rows for row in rows_of(outer)]
            if is_one_value:
                return next((value for row in rows if (value := item(row, context)) is not None), None)
            found = (text for row in rows if (text := item(row, context)))
            texts = list(islice(found, 1) if field.first else found)
            return (_located(separator.join(texts), texts) if located else separator.join(texts)) or None

        return shared - 1, self._in_markup(joined, field, not is_one_value, None if field.first else separator)

    def item_of(self, table: Table) -> _Getter:
        """One item of a list cell: its visible text, or, where the user chose its fields, those."""
        if not table.item_fields:
            self._item_texts.add(table.repeat)
            return lambda record, _: _trimmed(record.get(ITEM_TEXT, ""))
        getters = [self._value(field, typed=False) for field in table.item_fields]

        def get(record: RawRecord, context: _Context) -> str:
            parts = [text for getter in getters if (text := getter(record, context))]
            return _located(" ".join(parts), parts) if self._style.located else " ".join(parts)

        return get


def _trimmed(text: str) -> str:
    """An item's text without its bullet, or the separator that follows it."""
    if text.startswith(_BULLETS) or text.endswith(_SEPARATORS):
        return _located(text[2 * text.startswith(_BULLETS) :].rstrip(" |·•,"), [text])
    return text


def _located(text: str, parts: Sequence[str]) -> Located:
    located = Located(text)
    located.runs = [run for part in parts for run in getattr(part, "runs", ())]
    return located


def column_types(schema: Schema, table: Table) -> list[str]:
    """What `Style.typed` makes of each column. Cells that join a list stay text."""
    above = {each.name for each in schema.lineage(table)}
    codes = [
        schema.field(ref).reading if ref.table in above or schema.field(ref).first else None for ref in table.columns
    ]
    return [readings.type_of(code) if code else "text" for code in codes]
