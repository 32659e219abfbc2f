"""What `check` tells: the verdicts, and what has changed on each page since its wrapper was inferred."""

from typing import Any

from roadrunner.extract.extractor import Extractor, Style
from roadrunner.extract.fill import Columns
from roadrunner.extract.run import Result, Run
from roadrunner.extract.survey import Surveyor
from roadrunner.extract.values import Values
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
        self._surveyor = Surveyor(root, self._places, Values(schema))
        self._extractor = Extractor(root, schema, Style(), schema.table())
        self._columns = Columns(schema, nested=False)
        self._run = Run(self._columns)
        self.summary = self._run.summary

    def check(self, page: Page) -> dict[str, Any]:
        result = Result(page.name, *self._extractor.extract(page, even_if_unfit=True))
        cells, survey = self._columns.cells(result.data), self._surveyor.survey(page.root)
        empty = [
            column.name
            for column, values in zip(self._columns.all, cells.columns, strict=True)
            if values.count(None) == cells.rows and _is_missed(column.expected, max(1, cells.rows))
        ]
        unplaced = [(element, text_between(nodes[0], nodes[-1])) for element, nodes in survey.unplaced]
        return self._report(result) | {
            "empty_fields": empty if cells.rows or result.error else [],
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

    def unreadable(self, cause: str) -> dict[str, Any]:
        return self._report(Result(None, 0.0, cause))

    def _report(self, result: Result) -> dict[str, Any]:
        problems = self._run.add(result)
        verdict = {"fit": result.fit, "error": result.error, "rows": 0 if result.error else len(result.data)}
        return verdict | {"empty_fields": [], "changed_text": [], "unplaced": [], "problems": [*problems]}


def _is_missed(expected: float, rows: int) -> bool:
    return expected >= 1 / 2 and (1 - expected) ** rows <= BY_CHANCE


def _path(place: Place) -> str:
    return " > ".join(element.tag + min(element.marks, default="") for element in place.elements[-PATH_STEPS:])
