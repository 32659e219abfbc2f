"""What has changed on a page since its wrapper was inferred."""

from collections.abc import Iterable
from typing import Any

from roadrunner.extract.extractor import Extractor, Style
from roadrunner.extract.survey import Surveyor
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element
from roadrunner.page.dom import text_between
from roadrunner.page.parser import Page
from roadrunner.schema.model import Schema

# A field has gone empty if, at the sample's rate, so many empty cells would come by chance at most this often.
BY_CHANCE = 0.1
# Enough of a text, and of a path, to find it on the page.
LONGEST_QUOTE = 120
PATH_STEPS = 3


def gone_empty(schema: Schema, empty: Iterable[int], rows: int) -> list[str]:
    """Of the main table's columns that are empty in all of so many rows, the names of those that should not be."""
    main = schema.table()
    headers, shares = schema.headers(main), [schema.field(ref).filled for ref in main.columns]
    return [headers[index] for index in empty if shares[index] >= 1 / 2 and (1 - shares[index]) ** rows <= BY_CHANCE]


class Checker:
    def __init__(self, root: Element, schema: Schema) -> None:
        self._places = places_of(root)
        self._surveyor = Surveyor(root, self._places)
        self._extractor = Extractor(root, schema, Style(), schema.table())
        self._schema = schema

    def check(self, page: Page) -> dict[str, Any]:
        fit, error, rows, _ = self._extractor.extract(page, even_if_unfit=True)
        survey = self._surveyor.survey(page.root)
        blank = [index for index in range(len(self._schema.table().columns)) if not any(row[index] for row in rows)]
        empty = gone_empty(self._schema, blank, max(1, len(rows)))
        unplaced = [(element, text_between(nodes[0], nodes[-1])) for element, nodes in survey.unplaced]
        return {
            "fit": fit,
            "error": error,
            "rows": 0 if error else len(rows),
            "empty_fields": empty if rows or error else [],
            "changed_text": [
                {"where": _path(place), "was": place.literal[:LONGEST_QUOTE], "now": now and now[:LONGEST_QUOTE]}
                for place, now in survey.changed
            ],
            "unplaced": [
                {"where": _path(self._places[element.id]), "text": text[:LONGEST_QUOTE]}
                for element, text in unplaced
                if text
            ],
        }


def unreadable(cause: str) -> dict[str, Any]:
    """The report on a page that cannot be read."""
    return {"fit": 0.0, "error": cause, "rows": 0, "empty_fields": [], "changed_text": [], "unplaced": []}


def _path(place: Place) -> str:
    return " > ".join(element.tag + min(element.marks, default="") for element in place.elements[-PATH_STEPS:])
