"""Typed extraction that reads the numbers and dates of each page as its own `lang` writes them."""

from collections.abc import Callable
from functools import lru_cache

from roadrunner.extract.extractor import Extracted, Extractor
from roadrunner.page.parser import Page
from roadrunner.schema.column_types import in_language
from roadrunner.schema.locales import language_of
from roadrunner.schema.model import Schema

# Pages may state any number of languages, and must not fill memory with them.
_LANGUAGES_KEPT = 16


class ByLanguage:
    def __init__(self, schema: Schema, compiled: Callable[[Schema], Extractor]) -> None:
        self._extractor_for = lru_cache(_LANGUAGES_KEPT)(lambda language: compiled(in_language(schema, language)))
        self._extractor_for(schema.tables[0].language)  # before workers fork, so that each need not

    def extract(self, page: Page) -> Extracted:
        return self._extractor_for(language_of(page.root)).extract(page)
