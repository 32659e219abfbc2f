"""How well a page fits a wrapper, from 0 to 1.

Fit is the share of the core fields that were found, times the share of the template on the way to them. Only
that way is looked at, so the fit is the same whichever fields are extracted, and costs almost nothing.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from roadrunner.extract.survey import Surveyor, all_records, says_no_results
from roadrunner.extract.walk import Walk
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element, Repeat, Slot, slots_of
from roadrunner.page.dom import HEADINGS, Dom, strings
from roadrunner.page.signs import SHELL, is_refusal, is_script_shell, looks_like_refusal
from roadrunner.schema.model import RawRecord, Ref, Schema, Source

# A page fits from here on.
FITS = 0.5
# Up to this share of its core fields, a page with an error's title is taken at its word.
SUSPECT = 0.75
# A page with no results may say so in a few strings of its own; more is content in another form.
STRINGS_OF_AN_EMPTY_PAGE = 5
# If it says so in words that are known, it may have this many times more, such as tips and suggestions.
ANNOUNCED = 6
# So many strangers among the records are advertisements and pagers; more are records that were not recognized.
STRANGERS_AMONG_RECORDS = 3
_COUNT = re.compile(r"[1-9][\d.,]* ?[^\W\d]")
_LOADING = re.compile(r"(?i)loading\W*")


class Fit(NamedTuple):
    value: float
    cause: str | None  # why the page does not fit
    doubt: str | None = None  # what is wrong with a page that does


class Judge:
    def __init__(self, root: Element, schema: Schema, places: dict[int, Place]) -> None:
        self._root, self._schema, self._places = root, schema, places
        self.table = next(table for table in schema.tables if table.core)
        self._fields = [field for field in self.table.fields if field.core]
        self.sources: list[Source] = [source for field in self._fields for source in field.sources]
        ends = [self.table.repeat] if self.table.repeat else [source.slot for source in self.sources]
        way = {element.id: element for end in ends if end for element in places[end].ancestors}
        # What each element on the way must hold. Lists may always be empty.
        self._required = {
            identifier: {term.id for term in element.content if isinstance(term, Slot)}
            for identifier, element in way.items()
            if not places[identifier].repeats
        }
        self._total = max(1, sum(map(len, self._required.values())))
        repeat = places[self.table.repeat].term if self.table.repeat else None
        self._container = places[repeat.id].ancestors[-1].id if repeat else None
        self._record_tags = (
            {slot.tag for slot in slots_of(repeat.body) if isinstance(slot, Element)}
            if isinstance(repeat, Repeat)
            else ()
        )

    def fit(self, root: Dom, walk: Walk, rows: Sequence[RawRecord]) -> Fit:
        """`rows` are those of the core table."""
        if not rows and self._places[self.table.repeat].is_embedded:
            if any(record.get(self.table.repeat) == [] for record in all_records(walk.record)):
                return Fit(1.0, None)
            return _unfit(0.0, root, f"its scripts have no {self.table.name}")
        if not rows:
            return self._fit_without_records(root)
        strangers = 0
        lacking: dict[int, set[int]] = {}  # an element that came in two parts lacks only what neither has
        for element, missing, changed, unplaced, _ in walk.deviations:
            if required := self._required.get(element.id):
                lacking[element.id] = lacking.get(element.id, required) & {slot.id for slot in (*missing, *changed)}
            if element.id == self._container:
                nodes = (node for node, _ in unplaced if node.mem_id not in walk.searched)
                strangers += sum(node.tag in self._record_tags and any(strings(node)) for node in nodes)
        found = [[not row.keys().isdisjoint(field.sources) for field in self._fields] for row in rows]
        data = sum(map(sum, found)) / len(rows) / len(self._fields) if self._fields else 1.0
        if data < SUSPECT and not self.table.repeat:
            data = max(data, self._second_opinion(root))
        value = data * max(0.0, 1 - sum(map(len, lacking.values())) / self._total)
        value *= len(rows) / (len(rows) + max(0, strangers - STRANGERS_AMONG_RECORDS))
        if value <= SUSPECT and looks_like_refusal(root):
            value = min(value / 2, FITS / 2)
        if value < FITS and self.table.repeat and len(rows) == 1 and any(map(says_no_results, strings(root))):
            rows[0].clear()  # the message stood in a record's markup
            return self._fit_without_records(root)
        if value >= FITS:
            return Fit(round(value, 2), None)
        absent = [field.name for index, field in enumerate(self._fields) if not any(row[index] for row in found)]
        detail = f"it has no {', '.join(absent)}" if absent else "much of the template is missing"
        return _unfit(value, root, detail)

    @cached_property
    def _surveyor(self) -> Surveyor:
        return Surveyor(self._root, self._places)

    def _second_opinion(self, root: Dom) -> float:
        """The share of all the page's steady fields, in case the few core ones are in a block that it lacks."""
        steady = [
            field.sources
            for field in self.table.fields
            if field.filled == 1 and field.sources and not field.sources[0].read
            if not self._places[field.sources[0].slot].is_in(("title",))
        ]
        found = {key for record in all_records(self._surveyor.survey(root).walk.record) for key in record}
        return sum(not found.isdisjoint(sources) for sources in steady) / max(1, len(steady))

    def _fit_without_records(self, root: Dom) -> Fit:
        """A result page with no results has the template around them, and nothing much in their place."""
        survey = self._surveyor.survey(root)
        way = self._places[self.table.repeat].ancestors
        reached = next(element for element in reversed(way) if element.id in survey.walk.visited)
        foreign = [text for _, runs in survey.unplaced for node in runs for text in strings(node)]
        foreign += [now for _, now in survey.changed if now]
        # A message may also stand where the count of results did.
        said = [*foreign, *(text for _, text in self._page_values(survey.walk))]
        is_announced = any(map(says_no_results, foreign))
        if len(foreign) > STRINGS_OF_AN_EMPTY_PAGE * (ANNOUNCED if is_announced else 1):
            return _unfit(survey.template / 4, root, f"it has no {self.table.name}, but other content")
        is_other = (
            (any(is_refusal(text) or _LOADING.fullmatch(text) for text in said) and not is_announced)
            or looks_like_refusal(root)
            or is_script_shell(root)
            or (root.css_first("input[type=password]") and foreign)
        )
        if (
            is_other
            or survey.template < FITS
            or (reached.tag in ("html", "body") and reached is not way[-1] and survey.template < SUSPECT)
        ):
            return _unfit(survey.template / 4, root, f"it has no {self.table.name}, and too little of the template")
        is_silent = not foreign and not any(map(says_no_results, strings(root)))
        if is_silent and self._has_trappings(survey.walk) and not self._may_be_empty():
            doubt = f"{self.table.name}: the page has none and does not say so, unlike any sample; fetch it again"
            return Fit(round(survey.template, 2), None, doubt)
        return Fit(round(survey.template, 2), None)

    def _has_trappings(self, walk: Walk) -> bool:
        """Whether what goes with records is there: their header, or near them a count or links, as a pager has."""
        way = self._places[self.table.repeat].ancestors
        container = next((element for element in way[-2:] if element.tag == "table"), way[-1])
        around = way[max(0, way.index(container) - 1)]
        there = [self._places[each] for each in walk.visited.keys() - {element.id for element in way}]
        if any(place.is_under(container) or (place.repeats and place.is_under(around)) for place in there):
            return True
        return any(place.is_under(around) and _COUNT.match(text) for place, text in self._page_values(walk))

    def _page_values(self, walk: Walk) -> list[tuple[Place, str]]:
        """The strings outside lists that vary from page to page, apart from headings, which may repeat a query."""
        texts = ((self._places[key.slot], text) for key, text in walk.record.items() if isinstance(key, Source))
        return [(place, text) for place, text in texts if not place.literal and not place.is_in(("title", *HEADINGS))]

    def _may_be_empty(self) -> bool:
        """Whether a page of the sample had no records."""
        return self._schema.field(Ref(self._schema.tables[0].name, self._schema.lineage(self.table)[1].name)).filled < 1


def _unfit(value: float, root: Dom, detail: str) -> Fit:
    if is_script_shell(root):
        return Fit(0.0, SHELL)
    value = min(round(value, 2), FITS - 0.01)
    if looks_like_refusal(root):
        return Fit(value, f"it does not fit ({value:.2f}), and looks like an error or login page; fetch it again")
    return Fit(value, f"it does not fit ({value:.2f}): {detail}; see `roadrunner check`, or `infer --update`")
