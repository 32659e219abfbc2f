"""The data that a report's script works on: tables, everything that can be chosen, and each page's values and rows."""

from collections.abc import Sequence
from typing import Any

from roadrunner.fields.observed import ObservedField
from roadrunner.fields.rows import Row, reading_of
from roadrunner.fields.saved import Observation
from roadrunner.grammar.terms import Element, Text
from roadrunner.page.parser import Page
from roadrunner.report.page_copy import Copy, Span, is_copied
from roadrunner.report.row_plan import RowPlan
from roadrunner.schema.edits import with_main
from roadrunner.schema.model import ITEM_TEXT, WHOLE, Cut, Schema, Source, Table

# Attributes that can be chosen although no field reads them, with a name for the new column.
_NEW_ATTRIBUTES = {("img", "@src"): "image", ("a", "@href"): "url"}


def contents_of(grammar: Element, schema: Schema, pages: Sequence[Page]) -> dict[str, Any]:
    observation = Observation(grammar, schema, pages)
    offers = [offer for offer in observation.fields if offer.saved or _new_name(offer)]
    numbers = {offer.address: number for number, offer in enumerate(offers)}
    layout, copies = RowPlan(schema, offers), _copies(offers)
    shown = [_page(page, result.data, layout, copies) for page, result in zip(pages, observation.results, strict=True)]
    return {
        "main": schema.main,
        "tables": [_table(schema, table, numbers) | {"levels": layout.levels[table.name]} for table in schema.tables],
        "offers": [_offer(offer) for offer in offers],
        "pages": shown,
        "conditions": list(layout.conditions),
    }


def _copies(offers: Sequence[ObservedField]) -> dict[int, list[int]]:
    """For each shown field, the hidden ones that give the same fact, all by their number."""
    facts = [(offer.table.name, offer.spec.same_as or offer.spec.name) for offer in offers]
    hidden = [number for number, offer in enumerate(offers) if not offer.spec.shown]
    shown = [number for number, offer in enumerate(offers) if offer.spec.shown and not offer.spec.is_list]
    return {number: [other for other in hidden if facts[other] == facts[number]] for number in shown}


def _new_name(offer: ObservedField) -> str | None:
    """Of what is not a field, strings, links and pictures stand on the page. The rest has no name."""
    if offer.is_metadata or not all(is_copied(element.tag) for element in offer.place.elements):
        return None
    if isinstance(offer.place.term, Text):
        return "text"
    return _NEW_ATTRIBUTES.get((offer.place.elements[-1].tag, offer.spec.sources[0].read))


def _table(schema: Schema, table: Table, numbers: dict[str, int]) -> dict[str, Any]:
    view = with_main(schema, table.name)
    columns = zip(view.headers(view.table()), view.table().columns, strict=True)
    return {
        "name": table.name,
        "lineage": [each.name for each in schema.lineage(table)],
        "shown": any(each is table for each in schema.shown_tables()),
        "take": table.take,
        "columns": [{"name": name, "offer": numbers[".".join(ref)]} for name, ref in columns],
    }


def _offer(offer: ObservedField) -> dict[str, Any]:
    field = offer.spec
    attribute = next((read[1:] for _, read in field.sources if read.startswith("@")), "")
    about = {"address": offer.address, "table": offer.table.name, "attribute": attribute, "isUrl": field.is_url}
    if not offer.saved:
        return about | {"name": _new_name(offer), "isNew": True}
    return about | {"name": field.name, "isList": field.is_list, "shown": field.shown, "first": field.first}


class _Values:
    """A page's values, each with its place in the copy: `pieces` of text, or `elements` whose attribute it is."""

    def __init__(self, copy: Copy) -> None:
        self._copy = copy
        self.found: list[dict[str, Any]] = []

    def add(self, text: str, whole: str, record: int, source: Source = ITEM_TEXT, cut: Cut = WHOLE) -> int:
        runs = getattr(whole, "runs", ())
        value: dict[str, Any] = {"text": text, "record": record}
        if source.read.startswith("@"):
            value["elements"] = [at for node, _ in runs if (at := self._copy.element(node)) is not None]
        else:
            spans = [span for run in runs if (span := self._copy.span(*run))]
            value["pieces"] = _narrowed(spans, text, whole, cut.from_end)
        self.found.append(value)
        return len(self.found) - 1

    def nodes(self) -> list[list[Any]]:
        """Cuts the copy's text at the edges of the values, and turns their spans into ranges of pieces."""
        strings = [value for value in self.found if "pieces" in value]
        nodes = self._copy.cut(span for value in strings for span in value["pieces"])
        for value in strings:
            value["pieces"] = list(map(self._copy.pieces, value["pieces"]))
        return nodes


def _page(page: Page, top: Row, layout: RowPlan, copies: dict[int, list[int]]) -> dict[str, Any]:
    values, numbers = _Values(Copy(page.root)), {row: number for number, row in enumerate(top.family())}

    def own_values(row: Row) -> dict[int, list[int]]:
        cells: dict[int, list[int]] = {}
        for number, offer in layout.offers_of[row.table.name]:
            if offer.spec.is_list:
                items = [each for each in row.lists[offer.spec.name] if each.item]
                cells[number] = [values.add(each.item, each.item, numbers[each]) for each in items]
            elif (read := reading_of(offer.spec, row.raw)).text:
                cells[number] = [values.add(read.text, row.raw[read.source], numbers[row], read.source, read.cut)]
        for number in cells.keys() & copies.keys():
            values.found[cells[number][0]]["copies"] = [at for other in copies[number] for at in cells.get(other, ())]
        return {number: cell for number, cell in cells.items() if cell}

    records, rows = layout.records_and_rows(numbers, own_values)
    return {"nodes": values.nodes(), "values": values.found, "records": records, "rows": rows}


def _narrowed(spans: list[Span], text: str, whole: str, from_end: bool) -> list[Span]:
    """The part of a string that a cut leaves."""
    text, whole = text.replace(" ", ""), whole.replace(" ", "")
    at = whole.rfind(text) if from_end else whole.find(text)
    if len(spans) != 1 or at < 0 or spans[0].stop - spans[0].start != len(whole):
        return spans
    return [Span(spans[0].start + at, spans[0].start + at + len(text))]
