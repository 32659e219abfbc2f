"""The verdict on one page: how well it fits, why it gives no rows, or what is wrong with the rows that it gives.

Fit is the share of the core fields that were found, times the share of the template on the way to them. Only that way
is looked at, so the fit is the same whichever fields are extracted, and a page that does not deviate costs little.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from roadrunner.extract.cut_off import Endings
from roadrunner.extract.left_over import LeftOver
from roadrunner.extract.other_lists import end_list
from roadrunner.extract.records import Records
from roadrunner.extract.rewordings import Rewordings, settle_new_labels
from roadrunner.extract.twins import twins_in
from roadrunner.extract.values import Values
from roadrunner.extract.walk import Walk, records_under
from roadrunner.grammar.parts import markup_part
from roadrunner.grammar.places import places_of
from roadrunner.grammar.terms import Element, Slot, walk
from roadrunner.page.dom import Dom, strings
from roadrunner.page.parser import Page
from roadrunner.page.signs import SHELL, is_script_shell, looks_like_refusal, says_no_results
from roadrunner.schema.model import RawRecord, Schema, Source, Table

if TYPE_CHECKING:
    from roadrunner.extract.survey import Surveyor

# A page fits from here on.
FITS = 0.5
# Up to this fit, a page with an error's title is taken at its word.
SUSPECT = 0.75
# So many strangers among the records are advertisements and pagers; more are records that were not recognized.
STRANGERS_AMONG_RECORDS = 3

CUT_OFF = "it is cut off before the end of its data; download it again"
RENAMED = "its classes: all have new names, so values were placed by structure alone; check them, and infer again"
TIED = "two values, or two places for one, are equally likely, so it is left empty; see `roadrunner check`"
RELABELLED = "it has a new label, and was taken by its place and its value"
NEW_LABEL = "another label stands in its place, so it is left empty"
UNLIKE = "unlike its other records in every value may be an advertisement; check the rows"
UNLIKE_PAGE = "it is unlike the sample in every value, and may be an error page; check the row"
WIDEN = "see `roadrunner check`, or `infer --update`"
UNCLEAR_PARTS = "a text lacks its usual parts, so it is left empty; see `roadrunner check`"


class Verdict(NamedTuple):
    fit: float
    error: str | None  # why the page gives no rows
    problems: list[str]  # what is wrong with those that it gives; each starts with its subject and a colon


class Examiner:
    """Gives the verdict on a walk that has read `sources`, `tables` and `item_texts`."""

    def __init__(self, root: Element, schema: Schema, written: Table | None = None) -> None:
        """`written` is the table whose columns are the output, if that is not all that is shown."""
        self._root, self._places = root, places_of(root)
        self.values = Values(schema)
        self._written = _written(schema, written)
        self._records = records = Records(markup_part(root), schema, self._places, self.values)
        self._rewordings = Rewordings(markup_part(root), self.values, self._written)
        self._left_over = LeftOver(self._places, self.values, self._written)
        self._endings = Endings(markup_part(root), schema, self._places)
        self._twins = list(twins_in(self._places, self._written, self.values))
        self.sources = [*records.sources, *(source for twins in self._twins for source in twins.sources)]
        self.tables, self.item_texts = records.tables, records.item_texts
        self._table = table = records.table
        ends = [table.repeat] if table.repeat else [source.slot for source in records.sources]
        way = {element.id: element for end in ends if end for element in self._places[end].ancestors}
        # What each element on the way must hold. Lists may always be empty.
        self._required = {
            identifier: {term.id for term in element.content if isinstance(term, Slot)}
            for identifier, element in way.items()
            if not self._places[identifier].repeats
        }
        self._total = max(1, sum(map(len, self._required.values())))

    def verdict(self, page: Page, walked: Walk) -> Verdict:
        """Also takes out of the walk's record what is no part of the list, and adds what stood in another block."""
        problems = list(self._mend(walked)) if walked.deviations or self._twins else []
        rows, left_out, doubtful = self._records.rows_in(walked)
        if doubtful:
            name = self._table.name
            problems.append(f"{name}: {doubtful:,} {UNLIKE}" if self._table.repeat else f"{name}: {UNLIKE_PAGE}")
        verdict = self._with_rows(page.root, walked, rows) if rows else self._without_rows(page.root, walked)
        if verdict.fit >= FITS / 2 and self._endings.is_cut_off(page):
            return Verdict(min(verdict.fit, FITS - 0.01), CUT_OFF, [])
        if verdict.error or verdict.problems or not (problems or left_out or walked.deviations or walked.is_renamed):
            return verdict
        return Verdict(verdict.fit, None, [*problems, *self._problems(walked, left_out)])

    def _mend(self, walked: Walk) -> Iterator[str]:
        """Corrects the walk's record where only the whole page tells, and gives what stays in doubt."""
        for record, found in walked.found_elsewhere:
            record.update({key: value for key, value in found.items() if key not in record})
        for slot, is_kept in settle_new_labels(walked.deviations):
            yield from (f"{name}: {RELABELLED if is_kept else NEW_LABEL}; {WIDEN}" for name in self._fields_in(slot))
        for twins in self._twins:
            for record in records_under(walked.record, twins.repeats):
                unclear = twins.deal_again(record)
                yield from (f"{self._written[source]}: {TIED}" for source in unclear if source in self._written)
        if self._table.repeat and (doubted := end_list(walked, self._places[self._table.repeat])):
            yield f"{self._table.name}: {doubted:,} under a new heading may be another list, and gave no row; {WIDEN}"

    def _with_rows(self, root: Dom, walked: Walk, rows: Sequence[RawRecord]) -> Verdict:
        fit = self._records.core_share(rows)
        if fit < SUSPECT and not self._table.repeat:
            fit = max(fit, self._steady_share(root))
        if walked.deviations:
            strangers = max(0, self._records.strangers(walked) - STRANGERS_AMONG_RECORDS)
            fit *= self._template_share(walked) * len(rows) / (len(rows) + strangers)
        if (fit <= SUSPECT or self._records.reads_as_an_error(walked.record)) and looks_like_refusal(root):
            fit = min(fit / 2, FITS / 2)
        if fit >= FITS:
            return Verdict(round(fit, 2), None, [])
        if self._table.repeat and len(rows) == 1 and any(map(says_no_results, strings(root))):
            rows[0].clear()  # the message stood in a record's markup
            return self._without_rows(root, walked)
        absent = ", ".join(self._records.absent_from(rows))
        return _unfit(fit, root, f"it has no {absent}" if absent else "much of the template is missing")

    def _template_share(self, walked: Walk) -> float:
        lacking: dict[int, set[int]] = {}  # an element that came in two parts lacks only what neither has
        for each in walked.deviations:
            if required := self._required.get(identifier := each.element.id):
                lacking[identifier] = lacking.get(identifier, required) & {s.id for s in (*each.missing, *each.changed)}
        return max(0.0, 1 - sum(map(len, lacking.values())) / self._total)

    @cached_property
    def _surveyor(self) -> "Surveyor":
        from roadrunner.extract.survey import Surveyor

        return Surveyor(self._root, self._places, self.values)

    def _steady_share(self, root: Dom) -> float:
        """The share of the fields that every sample had, in case the few core ones are in a block that is absent."""
        steady = [
            field.sources
            for field in self._table.fields
            if field.filled == 1 and field.sources and not field.sources[0].read
            if not self._places[field.sources[0].slot].is_in(("title",))
        ]
        found = self._surveyor.survey(root).texts
        return sum(any(source.slot in found for source in sources) for sources in steady) / max(1, len(steady))

    def _without_rows(self, root: Dom, walked: Walk) -> Verdict:
        from roadrunner.extract.empty_page import EmptyPage
        from roadrunner.extract.survey import all_records

        name, place = self._table.name, self._places[self._table.repeat]
        if place.is_embedded:
            is_empty = any(record.get(self._table.repeat) == [] for record in all_records(walked.record))
            return Verdict(1.0, None, []) if is_empty else _unfit(0.0, root, f"its scripts have no {name}")
        survey = self._surveyor.survey(root)
        page = EmptyPage(root, survey, place, self._places)
        if page.has_other_content:
            return _unfit(survey.template / 4, root, f"it has no {name}, but other content")
        if page.is_another_page or survey.template < (SUSPECT if page.has_frame_alone else FITS):
            return _unfit(survey.template / 4, root, f"it has no {name}, and too little of the template")
        is_expected = page.says_so or (self._records.may_be_none(walked.record) and not page.messages)
        doubt = f"{name}: the page has none and does not say so, unlike any sample; fetch it again"
        return Verdict(round(survey.template, 2), None, [] if is_expected else [doubt])

    def _problems(self, walked: Walk, left_out: Sequence[RawRecord]) -> Iterator[str]:
        if walked.is_renamed:
            yield RENAMED
        for deviation in walked.deviations:
            for slot in deviation.tied:
                yield from (f"{name}: {TIED}" for name in self._fields_in(slot))
            for name, label in self._rewordings.in_(deviation) if deviation.unplaced else ():
                yield f"{name}: its label may now be {label!r}, so it is left empty; {WIDEN}"
            for name, text in self._left_over.in_(deviation):
                yield f"{name}: it is left empty, though {text[:40]!r} may be its value in a new place; {WIDEN}"
        if lost := self._records.lost(walked, left_out):
            yield f"{self._table.name}: {lost:,} like its records gave no row; {WIDEN}"

    def _fields_in(self, slot: Slot) -> list[str]:
        inner = {term.id for term in walk(slot) if isinstance(term, Slot)}
        return [name for source, name in self._written.items() if source.slot in inner]


def _written(schema: Schema, table: Table | None) -> dict[Source, str]:
    """The name under which each source goes into the output. A list in one cell gives its own name to its fields."""
    if table is None:
        fields = [(field, field.name) for each in schema.shown_tables() for field in each.fields if field.shown]
    else:
        fields = list(zip(map(schema.field, table.columns), schema.headers(table), strict=True))
        fields += [
            (inner, name) for field, name in fields if field.is_list for inner in schema.table(field.name).fields
        ]
    return {source: name for field, name in fields for source in field.sources}


def _unfit(fit: float, root: Dom, detail: str) -> Verdict:
    if is_script_shell(root):
        return Verdict(0.0, SHELL, [])
    fit = min(round(fit, 2), FITS - 0.01)
    if looks_like_refusal(root):
        return Verdict(fit, f"it does not fit ({fit:.2f}), and looks like an error or login page; fetch it again", [])
    return Verdict(fit, f"it does not fit ({fit:.2f}): {detail}; {WIDEN}", [])
