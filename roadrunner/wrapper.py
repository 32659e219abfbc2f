"""The `Wrapper` that users hold: a grammar and a schema, and everything that can be done with the two."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Unpack

from roadrunner import wrapper_file
from roadrunner.batch import Extracts, Job, Result, Run, check_base_url
from roadrunner.errors import PageError, RoadrunnerError, WrapperError, warn
from roadrunner.extract.extractor import Extractor, Style
from roadrunner.extract.fill import Columns
from roadrunner.grammar.terms import Element
from roadrunner.io.files import whole_file
from roadrunner.io.pages import Input, PageLike, Pages, many_pages, one_page, open_page
from roadrunner.page.parser import Page, Parsing, ReadOptions
from roadrunner.schema.model import Schema

# The forms of output that a wrapper compiles to.
RECORDS, ROWS, PAIRS = "records", "rows", "pairs"
# A caller who changes the options with every page must not fill memory.
_COMPILED_KEPT = 8


class Wrapper:
    """A template and the tables that it holds. Get one from `infer` or `load`.

    A wrapper never changes. It can be pickled, and shared between threads. Methods that read pages take the
    options `parser`, `encoding` and `limits`.
    """

    __slots__ = ("_compiled", "_counted", "_grammar", "_localized", "_schema")

    def __init__(self, grammar: Element, schema: Schema) -> None:
        self._grammar, self._schema = grammar, schema
        self._compiled: dict[tuple[str, Style], Extracts] = {}
        self._counted: dict[str, Columns] = {}
        self._localized: dict[str, Wrapper] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wrapper) and (self._grammar, self._schema) == (other._grammar, other._schema)

    def __hash__(self) -> int:
        return hash(self._schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (wrapper_file.dumps(self._grammar, self._schema).encode(),)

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

    def columns(self, table: str | None = None) -> list[str]:
        """The keys of a table's rows, after `_source`."""
        schema = self._view(table, None)._schema
        return schema.headers(schema.table())

    def save(self, path: str | os.PathLike[str], *, examples: bool = True) -> None:
        """With `examples=False` the file holds no values from the pages."""
        grammar, schema = self._grammar, self._schema
        if not examples:
            from roadrunner.schema.privacy import without_values

            grammar, schema = without_values(grammar, schema)
        with whole_file(Path(path)) as file:
            file.write(wrapper_file.dumps(grammar, schema).encode())

    def accepts(self, page: PageLike, **options: Unpack[ReadOptions]) -> bool:
        """Whether the page is in the grammar's language, exactly. Extraction asks for less."""
        from roadrunner.grammar.parts import selected_rows
        from roadrunner.induce.selected import accepts_selected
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
        how = Parsing(**options)
        check_base_url(base_url, absolute_urls)
        style = Style(typed=typed, absolute_urls=absolute_urls, base_url=base_url, text=_text_form(text))
        result = Job(self._in_locale(locale, typed), RECORDS, style, how)(one_page(page, how))
        named, run = result._replace(name=result.name or "the page"), self._run(RECORDS)
        if result.guessed_encoding:
            warn_of_guess(result.guessed_encoding, run.name_of(named))
        for line in (*run.warnings(named), *run.last_warnings()):
            warn(line)
        return result.record()

    def rows(
        self,
        pages: Pages,
        *,
        table: str | None = None,
        fields: Sequence[str] | None = None,
        typed: bool = False,
        locale: str | None = None,
        text: str = "plain",
        absolute_urls: bool = False,
        base_url: str | None = None,
        list_separator: str = " | ",
        strict: bool = False,
        min_rows: int = 0,
        jobs: int | None = 1,
        executor: object = None,
        **options: Unpack[ReadOptions],
    ) -> Iterator[dict[str, Any]]:
        """A table's rows, lazily and in order.

        A page that does not fit or is damaged is a warning, or with `strict` a PageError. So, after the last row, is
        a column that is far emptier than in the sample. Fewer rows than `min_rows` are an error.

        `jobs` is a number of processes, or None for as many as gain. `executor` is a `concurrent.futures.Executor`
        or a Dask client.
        """
        how, view = Parsing(**options), self._in_locale(locale, typed)._view(table, fields)
        check_base_url(base_url, absolute_urls)
        style = Style(list_separator, typed, absolute_urls, base_url, text=_text_form(text))
        results = Job(view, ROWS, style, how).results(many_pages(pages, how), jobs, executor)
        return _as_dicts(results, ["_source", *view.columns()], view._run(ROWS, strict, min_rows))

    def check(self, pages: Pages, **options: Unpack[ReadOptions]) -> Iterator[dict[str, Any]]:
        """For each page: `source`, `fit`, `error`, `rows`, `empty_fields`, `changed_text`, `unplaced` and `problems`.

        The last page's also has the `summary` of them all.
        """
        how = Parsing(**options)
        return self._check(many_pages(pages, how), how, warn_of_guess)

    def _check(
        self, sources: Iterable[Input], how: Parsing, announce_guess: Callable[[str, str], None]
    ) -> Iterator[dict[str, Any]]:
        from roadrunner.extract.changes import Checker

        checker, said = Checker(self._grammar, self._schema), set()
        for number, (source, following) in enumerate(pairwise(chain(sources, [None])), 1):
            assert source is not None
            try:
                page = open_page(source, how)
            except PageError as error:
                report = checker.unreadable(str(error))
            else:
                if page.guessed_encoding and page.guessed_encoding not in said:
                    said.add(page.guessed_encoding)
                    announce_guess(page.guessed_encoding, source.name or f"page {number}")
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
    ) -> "Wrapper":
        """A wrapper with fields renamed, kept (in that order) or dropped, or with another main table.

        Each list in `merge` becomes one field, under its first name. A field in `first` gives only the first of
        several values. `types` sets what `typed=True` makes of a field, and `locale` how the site writes it. A row
        without a field in `require` is reported, and a field in `optional` is never missed.
        """
        from roadrunner.schema.edits import Edits, edited

        if any(isinstance(names, str) for names in (keep, drop, first, require, optional, merge, *merge)):
            raise RoadrunnerError('fields are named in a list, not in one str; pass ["title", "price"]')
        edits = Edits(rename or {}, keep, drop, main, merge, first, types or {}, require, optional, locale)
        return Wrapper(self._grammar, edited(self._schema, edits))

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
        from roadrunner.choose.pick import pick

        how = Parsing(**options)
        others = [open_page(source, how) for source in many_pages(pages, how)]
        opened = open_page(one_page(page, how), how)
        schema, notes = pick(self._grammar, self._schema, opened, examples, others, main)
        for note in notes:
            warn(note)
        return Wrapper(self._grammar, schema)

    def pairs(self, pages: Pages, **options: Unpack[ReadOptions]) -> Iterator[dict[str, Any]]:
        """Every label and value on the pages, as rows of `_source`, `label` and `value`."""
        how = Parsing(**options)
        results = Job(self, PAIRS, Style(), how).results(many_pages(pages, how))
        return _as_dicts(results, ["_source", "label", "value"], self._run(PAIRS))

    def xpaths(self, pages: Pages = (), **options: Unpack[ReadOptions]) -> dict[str, dict[str, Any]]:
        """For each table: `rows`, an XPath; `fields`, an XPath from a row for each column; `notes`, by column.

        The XPaths are tried on `pages`, and one that differs from the wrapper there is rewritten or gets a note.
        """
        how = Parsing(**options)
        return self._xpaths(None if pages == () else (open_page(each, how) for each in many_pages(pages, how)), how)

    def _xpaths(self, pages: Iterable[Page] | None, how: Parsing) -> dict[str, dict[str, Any]]:
        from roadrunner.xpath.check import on_request
        from roadrunner.xpath.tables import xpaths

        saved = [verdict for table in self._schema.tables for verdict in table.xpaths]
        new = () if pages is None else on_request(self._grammar, self._schema, pages, how)
        return xpaths(self._grammar, self._schema, (*saved, *new))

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
        from roadrunner.report.sample import SHOWN

        if sample is not None and sample < 1:
            raise RoadrunnerError(f"a sample of {sample} pages is impossible; ask for 1 or more")
        how = Parsing(**options)
        return build_report(self._grammar, self._schema, many_pages(pages, how), how, sample=sample or SHOWN)

    def _view(self, table: str | None, fields: Sequence[str] | None) -> "Wrapper":
        if fields is not None and not isinstance(fields, str):
            fields = [name for name in fields if name != "_source"]  # every row has it anyway
        return self if table is None and fields is None else self.edit(main=table, keep=fields)

    def _in_locale(self, locale: str | None, typed: bool) -> "Wrapper":
        if locale is None:
            return self
        if not typed:
            raise RoadrunnerError("a locale serves only typed values; ask for those too, or leave it out")
        if not isinstance(locale, str) or locale not in self._localized:
            from roadrunner.schema.column_types import localized

            self._localized[locale] = Wrapper(self._grammar, localized(self._schema, locale))
        return self._localized[locale]

    def _extractor(self, form: str, style: Style) -> Extracts:
        extractor = self._compiled.get((form, style))
        if extractor is None:
            if len(self._compiled) >= _COMPILED_KEPT:
                self._compiled = {}
            extractor = self._compiled[form, style] = self._compile(form, style)
        return extractor

    def _run(self, form: str, strict: bool = False, min_rows: int = 0) -> Run:
        if form != PAIRS and form not in self._counted:
            self._counted[form] = Columns(self._schema, nested=form == RECORDS)
        return Run(self._counted.get(form), strict=strict, min_rows=min_rows)

    def _compile(self, form: str, style: Style) -> Extracts:
        if form == PAIRS:
            from roadrunner.extract.pairs import PairFinder

            return PairFinder(self._grammar, self._schema)
        return Extractor(self._grammar, self._schema, style, self._schema.table() if form == ROWS else None)


def _text_form(text: str) -> str:
    if text not in ("plain", "markdown", "html"):
        raise RoadrunnerError(f"there is no form of text {text!r}; choose plain, markdown or html")
    return text


def _as_dicts(results: Iterator[Result], keys: list[str], run: Run) -> Iterator[dict[str, Any]]:
    said: set[str] = set()
    for result in results:
        lines = run.warnings(result)
        if result.error:
            warn(f"{run.name_of(result)} was skipped: {result.error}")
        if result.guessed_encoding and result.guessed_encoding not in said:
            said.add(result.guessed_encoding)
            warn_of_guess(result.guessed_encoding, run.name_of(result))
        for line in lines:
            warn(line)
        for row in result.data or ():
            yield dict(zip(keys, (result.name, *row), strict=True))
    for line in run.last_warnings():
        warn(line)
    run.check_rows()


def warn_of_guess(encoding: str, name: str) -> None:
    warn(f"{name}: its encoding was guessed to be {encoding}; pass encoding= if that is wrong")


def load(path: str | os.PathLike[str]) -> Wrapper:
    """Opens a wrapper file saved by this release or any earlier one."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise WrapperError(
            f"cannot read the wrapper {os.fspath(path)}: {error.strerror}; name a file made by `roadrunner infer`"
        ) from None
    return Wrapper(*wrapper_file.loads(data, os.fspath(path)))


def _unpickle(data: bytes) -> Wrapper:
    return Wrapper(*wrapper_file.loads(data, "the pickled wrapper"))
