"""What has changed on a page since its wrapper was inferred."""

from typing import Any

from roadrunner.extract.extractor import Extractor, Style
from roadrunner.extract.fill import Columns, Fill
from roadrunner.extract.survey import Surveyor
from roadrunner.grammar.places import Place, places_of
from roadrunner.grammar.terms import Element
from roadrunner.page.dom import text_between
from roadrunner.page.parser import Page
from roadrunner.schema.model import Schema

# A page's report calls a field empty if, at the sample's rate, chance would leave it so at most this often.
BY_CHANCE = 0.1
# Enough of a text, and of a path, to find it on the page.
LONGEST_QUOTE = 120
PATH_STEPS = 3


class Checker:
    def __init__(self, root: Element, schema: Schema) -> None:
        self._places = places_of(root)
        self._surveyor = Surveyor(root, self._places)
        self._extractor = Extractor(root, schema, Style(), schema.table())
        self._columns = Columns(schema, nested=False)
        self._fill = Fill(self._columns)
        self._pages = self._fitting = self._damaged = self._rows = 0

    def check(self, page: Page) -> dict[str, Any]:
        extracted = self._extractor.extract(page, even_if_unfit=True)
        error, count = extracted.error, self._columns.count(extracted.data)
        problems = [] if error else list(dict.fromkeys([*extracted.problems, *self._columns.unmet(count)]))
        self._pages += 1
        if not error:
            self._fill.add(count)
            self._fitting += 1
            self._damaged += bool(problems)
            self._rows += count.rows
        survey = self._surveyor.survey(page.root)
        empty = [
            column.name
            for column, empty in zip(self._columns.all, count.empty, strict=True)
            if empty == count.rows and _is_missed(column.expected, max(1, count.rows))
        ]
        unplaced = [(element, text_between(nodes[0], nodes[-1])) for element, nodes in survey.unplaced]
        return {
            "fit": extracted.fit,
            "error": error,
            "rows": 0 if error else count.rows,
            "empty_fields": empty if count.rows or error else [],
            "changed_text": [
                {"where": _path(place), "was": place.literal[:LONGEST_QUOTE], "now": now and now[:LONGEST_QUOTE]}
                for place, now in survey.changed
            ],
            "unplaced": [
                {"where": _path(self._places[element.id]), "text": text[:LONGEST_QUOTE]}
                for element, text in unplaced
                if text
            ],
            "problems": problems,
        }

    def unreadable(self, cause: str) -> dict[str, Any]:
        """The report on a page that cannot be read."""
        self._pages += 1
        nothing: dict[str, Any] = {"empty_fields": [], "changed_text": [], "unplaced": [], "problems": []}
        return {"fit": 0.0, "error": cause, "rows": 0} | nothing

    def summary(self) -> dict[str, Any]:
        """Of the pages so far."""
        columns = {
            column.name: {"filled": share and round(share, 3), "sample": round(column.expected, 3), "lost": is_lost}
            for column, share, is_lost in self._fill.shares()
        }
        pages = {"pages": self._pages, "fitting": self._fitting, "with_problems": self._damaged}
        return pages | {"rows": self._rows, "columns": columns}


def _is_missed(expected: float, rows: int) -> bool:
    return expected >= 1 / 2 and (1 - expected) ** rows <= BY_CHANCE


def _path(place: Place) -> str:
    return " > ".join(element.tag + min(element.marks, default="") for element in place.elements[-PATH_STEPS:])
