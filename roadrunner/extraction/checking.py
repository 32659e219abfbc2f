"""What has changed on a page since its wrapper was inferred."""

from typing import Any

from roadrunner.extraction.extractor import Extractor, Style
from roadrunner.extraction.survey import Surveyor
from roadrunner.grammar.terms import Element
from roadrunner.page.dom import text_between
from roadrunner.page.parsing import Page
from roadrunner.schema.model import Schema
from roadrunner.schema.places import Place, places_of

# A field that this share of the sample's rows had is expected on every page.
EXPECTED = 0.9
# Enough of a text, and of a path, to find it on the page.
LONGEST_QUOTE = 120
PATH_STEPS = 3


def expected_columns(schema: Schema) -> dict[int, str]:
    """The main table's columns that should not be empty, by position."""
    main = schema.table()
    columns = enumerate(zip(schema.headers(main), main.columns, strict=True))
    return {index: header for index, (header, ref) in columns if schema.field(ref).filled >= EXPECTED}


class Checker:
    def __init__(self, root: Element, schema: Schema) -> None:
        self._places = places_of(root)
        self._surveyor = Surveyor(root, self._places)
        self._extractor = Extractor(root, schema, Style(), schema.table())
        self._expected = expected_columns(schema)

    def check(self, page: Page) -> dict[str, Any]:
        fit, error, rows, _ = self._extractor.extract(page, even_if_unfit=True)
        survey = self._surveyor.survey(page.root)
        empty = [name for index, name in self._expected.items() if not any(row[index] for row in rows)]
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
