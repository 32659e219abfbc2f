"""What one wrapper and several have in common: they turn pages into the rows of a table."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import fields as fields_of
from pathlib import Path
from typing import Any, Unpack

from roadrunner.extraction import PAIRS, ROWS, Extraction, Request
from roadrunner.io.pages import PageLike, Pages, many_pages, one_page
from roadrunner.io.voice import Voice
from roadrunner.page.parser import Parsing, ReadOptions


class Tabular:
    __slots__ = ()
    _has_records = False  # whether it can also give a page as one nested record

    def _extraction(self, request: Request, form: str, how: Parsing, voice: Voice) -> Extraction:
        raise NotImplementedError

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
        how = Parsing(**options)
        request = Request(
            table,
            fields,
            typed,
            locale,
            text,
            absolute_urls,
            base_url,
            list_separator,
            strict,
            min_rows,
            jobs,
            executor,
        )
        return self._extraction(request, ROWS, how, Voice()).all_dicts(many_pages(pages, how))

    def start(self, **options: Any) -> "Batch":
        """For pages that come one at a time, as in a crawler. It takes the options of `rows`."""
        request, how = Request(**taken(options, Request)), Parsing(**options)
        return Batch(self._extraction(request, ROWS, how, Voice()), how)

    def pairs(self, pages: Pages, **options: Unpack[ReadOptions]) -> Iterator[dict[str, Any]]:
        """Every label and value on the pages, as rows of `_source`, `label` and `value`."""
        how = Parsing(**options)
        return self._extraction(Request(), PAIRS, how, Voice()).all_dicts(many_pages(pages, how))

    def write(self, pages: Pages, path: str | os.PathLike[str], **options: Any) -> dict[str, Any]:
        """Extracts to a file or database, as the command `extract` does.

        It takes the options of `rows`, and `format`, `all_tables`, `pairs`, `db_table`, `append`, `key`, `changes`,
        `ignore`, `bom` and `allow_formulas`. It returns the counts `pages`, `skipped` and `rows`, with a key also
        `new`, `changed` and `gone`; and `complete`, which is false where the command ends with status 3.
        """
        from roadrunner.export import Target, export
        from roadrunner.io.guards import guarded

        request, target = Request(**taken(options, Request)), Target(Path(path), **taken(options, Target))
        how, form = Parsing(**options), target.form(request, self._has_records)
        target.check(request)
        target.check_writable()
        extraction = self._extraction(request, form, how, Voice())
        return export(extraction, form, lambda outputs: guarded(many_pages(pages, how), outputs), target)


class Batch:
    """Extracts page by page, and judges them together as `rows` does."""

    def __init__(self, extraction: Extraction, how: Parsing) -> None:
        self._extraction, self._how = extraction, how

    def rows(self, page: PageLike) -> list[dict[str, Any]]:
        return list(self._extraction.dicts([one_page(page, self._how)]))

    def finish(self) -> dict[str, Any]:
        """Warns of lost columns, or raises for `strict` and `min_rows`. Returns the counts, as `write` does."""
        self._extraction.finish()
        self._extraction.check_rows()
        return self._extraction.counts()


def taken(options: dict[str, Any], kind: Any) -> dict[str, Any]:
    """Takes out the options that are fields of this dataclass."""
    return {field.name: options.pop(field.name) for field in fields_of(kind) if field.name in options}
