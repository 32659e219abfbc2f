"""The `Wrapper` that users hold: a grammar and a schema, and everything that can be done with the two."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from roadrunner import wrapper_file
from roadrunner.batch import Extracts, Job
from roadrunner.errors import PageError, RoadrunnerError, WrapperError, warn
from roadrunner.extract.extractor import Extractor, Style, column_types
from roadrunner.extract.fill import Columns
from roadrunner.extract.run import Result, Run
from roadrunner.extraction import PAIRS, RECORDS, ROWS, Extraction, Part, Request
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element
from roadrunner.io.files import whole_file
from roadrunner.io.layouts import Layout
from roadrunner.io.pages import Input, PageLike, Pages, many_pages, one_page, open_page
from roadrunner.io.voice import Voice
from roadrunner.page.parser import Page, Parsing, ReadOptions
from roadrunner.schema.model import Field, Schema

if TYPE_CHECKING:
    from roadrunner.logic.exports import Export
from roadrunner.tabular import Tabular

T = TypeVar("T")
# A caller who changes the options with every page must not fill memory.
_KEPT = 16


class Wrapper(Tabular):
    """A template and the tables that it holds. Get one from `infer` or `load`.

    A wrapper never changes. It can be pickled, and shared between threads. Methods that read pages take the
    options `parser`, `encoding` and `limits`.
    """

    __slots__ = ("_grammar", "_made", "_schema")
    _has_records = True

    def __init__(self, grammar: Element, schema: Schema) -> None:
        self._grammar, self._schema = grammar, schema
        self._made: dict[object, Any] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wrapper) and (self._grammar, self._schema) == (other._grammar, other._schema)

    def __hash__(self) -> int:
        return hash(self._schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._saved_form(examples=True),)

    def __repr__(self) -> str:
        return f"<Wrapper: {self.main_table}({', '.join(self.columns())})>"

    @property
    def grammar(self) -> str:
        """The union-free regular expression, in its printed notation."""
        from roadrunner.grammar.notation import indented

        return indented(self._grammar)

    @property
    def main_table(self) -> str:
        return self._schema.main

    @property
    def tables(self) -> list[str]:
        """The names of the tables, starting with the page's own."""
        return [table.name for table in self._schema.shown_tables()]

    def columns(self, table: str | None = None, *, typed: bool = False) -> list[str]:
        """The keys of a table's rows, after `_source`. With `typed`, prices have their currencies beside them."""
        schema = self._view(Request(table, typed=typed))._schema
        return schema.headers(schema.table())

    def fields(self, *, hidden: bool = False) -> list[dict[str, Any]]:
        """What `show` prints: each table's columns, the main table's first, and with `hidden` all other fields too.

        Each has `table`, `name`, `type`, `filled` (its share of the sample's rows), `examples`, `shown` and `why`.
        """
        from roadrunner.schema.column_types import type_name

        schema, found = self._schema, []
        for table in sorted(schema.tables if hidden else schema.shown_tables(), key=lambda t: t.name != schema.main):
            own = [
                (name, schema.field(ref), True) for name, ref in zip(schema.headers(table), table.columns, strict=True)
            ]
            own += [(f.name, f, False) for f in table.fields if hidden and (table.name, f.name) not in table.columns]
            found += [
                {"table": table.name, "name": name, "type": type_name(schema, field), "filled": field.filled}
                | {"examples": list(field.shown_examples), "shown": is_column, "why": _reasons(field)}
                for name, field, is_column in own
            ]
        return found

    def save(self, path: str | os.PathLike[str], *, examples: bool = True) -> None:
        """With `examples=False` the file holds no values from the pages."""
        with whole_file(Path(path)) as file:
            file.write(self._saved_form(examples))

    def _saved_form(self, examples: bool) -> bytes:
        grammar, schema = self._grammar, self._schema
        if not examples:
            from roadrunner.schema.privacy import without_values

            grammar, schema = without_values(grammar, schema)
        return wrapper_file.dumps(grammar, schema).encode()

    def accepts(self, page: PageLike, **options: Unpack[ReadOptions]) -> bool:
        """Whether the page is in the grammar's language, exactly. Extraction asks for less."""
        from roadrunner.grammar.parts import selected_rows
        from roadrunner.induce.user_rows import accepts_selected
        from roadrunner.induce.widener import accepts
        from roadrunner.page.tree import Node

        how = Parsing(**options)
        root = open_page(one_page(page, how), how).root
        if selected_rows(self._grammar):
            return accepts_selected(self._grammar, root)
        return accepts(self._grammar, Node(root))

    def extract(
        self,
        page: PageLike,
        *,
        typed: bool = False,
        locale: str | None = None,
        text: str = "plain",
        absolute_urls: bool = False,
        base_url: str | None = None,
        **options: Unpack[ReadOptions],
    ) -> dict[str, Any]:
        """One page as a nested record. A page that cannot be read or does not fit has `_error`, and no data."""
        how, voice = Parsing(**options), Voice()
        part, job = self._part(Request(None, None, typed, locale, text, absolute_urls, base_url), RECORDS, how)
        result = job(one_page(page, how))
        named = result._replace(name=result.name or "the page")
        voice.guessed(result.guessed_encoding, str(named.name))
        for line in (*part.notes, *part.run.warnings(named), *part.run.last_warnings()):
            warn(line)
        return result.record()

    def check(self, pages: Pages, **options: Unpack[ReadOptions]) -> Iterator[dict[str, Any]]:
        """For each page: `source`, `fit`, `error`, `rows`, `empty_fields`, `changed_text`, `unplaced` and `problems`.

        The last page's also has the `summary` of them all.
        """
        how = Parsing(**options)
        return self._check(many_pages(pages, how), how, Voice())

    def _check(self, sources: Iterable[Input], how: Parsing, voice: Voice) -> Iterator[dict[str, Any]]:
        from roadrunner.extract.changes import Checker

        checker = Checker(self._grammar, self._schema)
        for number, (source, following) in enumerate(pairwise(chain(sources, [None])), 1):
            assert source is not None
            try:
                page = open_page(source, how)
            except PageError as error:
                report = checker.unreadable(str(error))
            else:
                voice.guessed(page.guessed_encoding, source.name or f"page {number}")
                report = checker.check(page)
            # Not an item of its own, since programs take every item for a page.
            yield {"source": source.name} | report | ({"summary": checker.summary()} if following is None else {})

    def edit(
        self,
        *,
        rename: Mapping[str, str] | None = None,
        keep: Sequence[str] | None = None,
        drop: Sequence[str] = (),
        main: str | None = None,
        merge: Sequence[Sequence[str]] = (),
        first: Sequence[str] = (),
        types: Mapping[str, str] | None = None,
        require: Sequence[str] = (),
        optional: Sequence[str] = (),
        locale: str | None = None,
        set: Mapping[str, str] | None = None,
        add: Mapping[str, str] | None = None,
        match: Mapping[str, str] | None = None,
    ) -> "Wrapper":
        """A wrapper with fields renamed, kept (in that order) or dropped, or with another main table.

        Each list in `merge` becomes one field, under its first name. A field in `first` gives only the first of
        several values. `types` sets what `typed=True` makes of a field, and `locale` how the site writes it. A row
        without a field in `require` is reported, and a field in `optional` is never missed.

        `set` maps names to constants, and `add` to selectors within the row. Each makes a column, or takes the place
        of the one with that name. `match` maps names to regular expressions, whose first group is kept.
        """
        from roadrunner.schema.edits import Edits, edited

        if any(isinstance(names, str) for names in (keep, drop, first, require, optional, merge, *merge)):
            raise RoadrunnerError('fields are named in a list, not in one str; pass ["title", "price"]')
        mends = [_texts_by_name(each) for each in (set, add, match)]
        edits = Edits(rename or {}, keep, drop, main, merge, first, types or {}, require, optional, locale, *mends)
        schema = edited(self._schema, edits)
        if add and schema.table().parent and places_of(self._grammar)[schema.table().repeat].is_embedded:
            raise RoadrunnerError("these rows are from a script's data, where no selector reaches; use `pick` instead")
        return Wrapper(self._grammar, schema)

    def pick(
        self,
        page: PageLike,
        examples: Mapping[str, str | Sequence[str]],
        *,
        pages: Pages = (),
        main: str | None = None,
        **options: Unpack[ReadOptions],
    ) -> "Wrapper":
        """A wrapper with just the fields that have these values on this page, under these names.

        Several values for a name are examples from several rows. `pages` are more pages of the template, which
        help to choose between equal values. A doubtful choice is a warning that names the alternatives. `main` is
        the table whose records are the rows.
        """
        from roadrunner.fields.pick import pick

        how = Parsing(**options)
        others = [open_page(source, how) for source in many_pages(pages, how)]
        opened = open_page(one_page(page, how), how)
        schema, notes = pick(self._grammar, self._schema, opened, examples, others, main)
        for note in notes:
            warn(note)
        return Wrapper(self._grammar, schema)

    def xpaths(self, pages: Pages = (), **options: Unpack[ReadOptions]) -> dict[str, dict[str, Any]]:
        """For each table: `rows`, an XPath; `fields`, an XPath from a row for each column; `notes`, by column.

        The XPaths are tried on `pages`, and one that differs from the wrapper there is rewritten or gets a note.
        """
        how = Parsing(**options)
        return self._xpaths(_opened(pages, how), how)

    def _xpaths(self, pages: Iterable[Page] | None, how: Parsing) -> dict[str, dict[str, Any]]:
        from roadrunner.xpath.check import on_request
        from roadrunner.xpath.findings import xpaths

        saved = [verdict for table in self._schema.tables for verdict in table.xpaths]
        new = () if pages is None else on_request(self._grammar, self._schema, pages, how)
        return xpaths(self._grammar, self._schema, (*saved, *new))

    def datalog(self, pages: Pages = (), **options: Unpack[ReadOptions]) -> str:
        """The main table as a program of monadic Datalog. Its comments tell how far it agrees on `pages`."""
        return self._logic().printed(_opened(pages, Parsing(**options)))

    def automaton(self, pages: Pages = (), *, graphviz: bool = False, **options: Unpack[ReadOptions]) -> str:
        """The main table as a tree-walking automaton. Its comments tell how far it agrees on `pages`."""
        return self._logic(walking=True).printed(_opened(pages, Parsing(**options)), graphviz)

    def facts(self, page: PageLike, **options: Unpack[ReadOptions]) -> str:
        """The page as the facts that the program of `datalog` needs."""
        how = Parsing(**options)
        return self._logic().facts(open_page(one_page(page, how), how))

    def _logic(self, walking: bool = False) -> "Export":
        from roadrunner.logic.exports import Export

        return Export(self._grammar, self._schema, walking=walking)

    def _with_checked_xpaths(self, sample: Iterable[Input], how: Parsing) -> "Wrapper":
        """A saved wrapper has no pages, so its XPaths are tried while the sample is at hand."""
        from roadrunner.xpath.check import after_inference

        verdicts = after_inference(self._grammar, self._schema, (open_page(each, how) for each in sample), how)
        return Wrapper(self._grammar, self._schema.with_table(replace(self._schema.table(), xpaths=verdicts)))

    def report(self, pages: Pages, *, sample: int | None = None, **options: Unpack[ReadOptions]) -> str:
        """A self-contained HTML page that shows the pages beside what is extracted from them.

        `sample` is the number of pages to show.
        """
        from roadrunner.report.document import build_report

        how = Parsing(**options)
        return build_report(self._grammar, self._schema, many_pages(pages, how), how, sample)

    def _extraction(self, request: Request, form: str, how: Parsing, voice: Voice) -> Extraction:
        part, job = self._part(request, form, how)

        def results(sources: Iterable[Input]) -> Generator[tuple[int, Result], None, None]:
            with closing(job.results(sources, request.jobs, request.executor)) as found:
                yield from ((0, result) for result in found)

        return Extraction([part], results, request, voice)

    def _part(self, request: Request, form: str, how: Parsing) -> tuple[Part, Job]:
        view = self if form == PAIRS else self._view(request)
        part, columns = view._once((form, request.typed), lambda: view._plan(form, request.typed))
        return part._replace(run=Run(columns, strict=request.strict)), Job(view, form, request.style, how)

    def _plan(self, form: str, typed: bool) -> tuple[Part, Columns | None]:
        schema, notes = self._schema, []
        if form == PAIRS:
            return Part(Layout(PAIRS, ("_source", "label", "value"), ("text",) * 3), Run(None), "", self._grammar), None
        types = ["text"] * len(schema.table().columns)
        if typed:
            from roadrunner.schema.column_types import in_language, left_open

            schema = in_language(schema)
            types = column_types(schema, schema.table())
            notes = list(left_open(schema, form == RECORDS))
        types = [
            "" if schema.field(ref).is_unfound else kind
            for ref, kind in zip(schema.table().columns, types, strict=True)
        ]
        layout = Layout(schema.main, ("_source", *schema.headers(schema.table())), ("text", *types))
        return Part(layout, Run(None), "", self._grammar, schema, notes), Columns(schema, nested=form == RECORDS)

    def _view(self, request: Request) -> "Wrapper":
        """With just the table and fields that are asked for, and for typed values in the locale and with currencies."""
        fields = None if request.fields is None else tuple(name for name in request.fields if name != "_source")
        if request.table is None and fields is None and not request.typed:
            return self

        def view() -> Wrapper:
            whole = self if request.table is None else self.edit(main=request.table)
            if request.typed:
                from roadrunner.schema.column_types import in_locale, with_currencies

                schema = whole._schema if request.locale is None else in_locale(whole._schema, request.locale)
                whole = Wrapper(self._grammar, with_currencies(schema))
            return whole if fields is None else whole.edit(keep=fields)

        return self._once((request.table, fields, request.typed, request.locale), view)

    def _extractor(self, form: str, style: Style) -> Extracts:
        return self._once((form, style), lambda: self._compile(form, style))

    def _compile(self, form: str, style: Style) -> Extracts:
        def compiled(schema: Schema) -> Extractor:
            return Extractor(self._grammar, schema, style, schema.table() if form == ROWS else None)

        if form == PAIRS:
            from roadrunner.fields.pairs import PairFinder

            return PairFinder(self._grammar, self._schema)
        if style.typed and self._schema.tables[0].language:
            from roadrunner.extract.by_language import ByLanguage

            return ByLanguage(self._schema, compiled)
        return compiled(self._schema)

    def _once(self, key: object, make: Callable[[], T]) -> T:
        made: T | None = self._made.get(key)
        if made is None:
            if len(self._made) >= _KEPT:
                self._made = {}
            made = self._made[key] = make()
        return made


def _reasons(field: Field) -> list[str]:
    """What inference found. An edit does not change that, so it is said apart."""
    return [*(["you chose or named it"] * field.chosen), *field.why] or ["no reasons were saved; infer again for them"]


def _texts_by_name(given: Mapping[str, str] | None) -> Mapping[str, str]:
    if given and not (isinstance(given, Mapping) and all(isinstance(each, str) for each in (*given, *given.values()))):
        raise RoadrunnerError('set, add and match map names to str; pass such as {"dealer": "Nord"}')
    return given or {}


def _opened(pages: Pages, how: Parsing) -> Iterator[Page] | None:
    return None if pages == () else (open_page(each, how) for each in many_pages(pages, how))


def load(path: str | os.PathLike[str]) -> Wrapper:
    """Opens a wrapper file saved by this release or any earlier one."""
    try:
        data = Path(path).read_bytes()
    except IsADirectoryError:
        raise WrapperError(f"{os.fspath(path)} is a folder, where one wrapper is needed; name a file in it") from None
    except OSError as error:
        raise WrapperError(
            f"cannot read the wrapper {os.fspath(path)}: {error.strerror}; name a file made by `roadrunner infer`"
        ) from None
    return Wrapper(*wrapper_file.loads(data, os.fspath(path)))


def _unpickle(data: bytes) -> Wrapper:
    return Wrapper(*wrapper_file.loads(data, "the pickled wrapper"))
