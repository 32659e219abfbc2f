"""Rows of a few fields, without walking to the core fields as well when the page plainly fits."""

from dataclasses import replace
from functools import cached_property

from roadrunner.extract.extractor import Extracted, Extractor, Style
from roadrunner.grammar.terms import Element
from roadrunner.page.parser import Page
from roadrunner.schema.model import PAGE, Schema

# So many columns, each in all the samples, vouch for a page as well as its core fields do, if it fits this well.
VOUCHERS = 4
PLAINLY_FITS = 0.9


class Shortcut:
    """Judges a page by the wanted fields first. Its fit is a verdict, not the figure that records carry."""

    def __init__(self, root: Element, schema: Schema, style: Style) -> None:
        self._root, self._schema, self._style = root, schema, style
        page = schema.tables[0]
        wanted = {ref.field for ref in schema.table().columns if ref.table == page.name}
        steady = {
            f.name
            for f in page.fields
            if f.name in wanted and f.filled == 1 and f.sources and f.sources[0].slot != PAGE
        }
        self._quick = None
        if page.core and len(steady) >= VOUCHERS and any(f.core and f.name not in wanted for f in page.fields):
            fields = tuple(replace(field, core=field.name in steady) for field in page.fields)
            vouched = schema.with_table(replace(page, fields=fields))
            self._quick = Extractor(root, vouched, style, vouched.table())

    @cached_property
    def _full(self) -> Extractor:
        return Extractor(self._root, self._schema, self._style, self._schema.table())

    def extract(self, page: Page) -> Extracted:
        if self._quick and (extracted := self._quick.extract(page)).fit >= PLAINLY_FITS:
            return extracted
        return self._full.extract(page)
