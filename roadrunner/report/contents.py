"""The data that a report's script works on: tables, everything that can be chosen, and each page's rows."""

from collections.abc import Sequence
from typing import Any

from roadrunner.choose.offers import Catalogue, Offer
from roadrunner.choose.rows import Row
from roadrunner.grammar.terms import Element, Text
from roadrunner.page.parser import Page
from roadrunner.report.page_copy import Copy, Span
from roadrunner.schema.edits import with_main
from roadrunner.schema.model import Schema, Table


def contents_of(grammar: Element, schema: Schema, pages: Sequence[Page]) -> dict[str, Any]:
    catalogue = Catalogue(grammar, schema, pages)
    offers = [offer for offer in catalogue.offers if _can_be_pointed_at(offer)]
    numbers = {offer.address: number for number, offer in enumerate(offers)}
    return {
        "main": schema.main,
        "tables": [_table(schema, table, numbers) for table in schema.tables],
        "offers": [_offer(offer) for offer in offers],
        "pages": [_page(page, result.data, offers) for page, result in zip(pages, catalogue.results, strict=True)],
    }


def _can_be_pointed_at(offer: Offer) -> bool:
    """Fields are listed; of the rest, strings and pictures stand on the page."""
    if not offer.is_new or offer.place is None:
        return not offer.is_new
    term = offer.place.term
    is_picture = isinstance(term, Element) and term.tag == "img" and offer.field.sources[0].read == "@src"
    return is_picture or isinstance(term, Text)


def _table(schema: Schema, table: Table, numbers: dict[str, int]) -> dict[str, Any]:
    view = with_main(schema, table.name)
    columns = zip(view.headers(view.table()), view.table().columns, strict=True)
    return {
        "name": table.name,
        "parent": table.parent,
        "shown": any(each is table for each in schema.shown_tables()),
        "take": table.take,
        "columns": [{"name": name, "offer": numbers[".".join(ref)]} for name, ref in columns],
    }


def _offer(offer: Offer) -> dict[str, Any]:
    field = offer.field
    about = {"address": offer.address, "table": offer.table}
    if offer.is_new:
        return about | {"name": "image" if field.sources[0].read else "text", "isNew": True}
    return about | {"name": field.name, "isList": field.is_list, "shown": field.shown}


def _page(page: Page, top: Row, offers: Sequence[Offer]) -> dict[str, Any]:
    copy = Copy(page.root)
    own: dict[str, list[tuple[int, Offer]]] = {}
    for number, offer in enumerate(offers):
        if not offer.field.is_list:
            own.setdefault(offer.table, []).append((number, offer))
    values: list[dict[str, Any]] = []

    def value(text: str, whole: str, is_attribute: bool = False, from_end: bool = False) -> dict[str, Any]:
        runs = getattr(whole, "runs", ())
        if is_attribute:
            return {"text": text, "elements": [at for node, _ in runs if (at := copy.element(node)) is not None]}
        spans = [span for run in runs if (span := copy.span(*run))]
        values.append({"text": text, "pieces": _narrowed(spans, text, whole, from_end)})
        return values[-1]

    def row_of(row: Row) -> dict[str, Any]:
        cells = {
            number: value(text, offer.uncut(row), offer.field.sources[0].read[:1] == "@", offer.field.cut.from_end)
            for number, offer in own.get(row.table.name, ())
            if (text := offer.value(row))
        }
        lists = {name: list(map(row_of, rows)) for name, rows in row.lists.items() if rows}
        item = value(row.item, row.item) if row.item else None
        return {"cells": cells, "item": item, "lists": lists, "counts": row.counts()}

    rows = row_of(top)
    nodes = copy.cut(span for each in values for span in each["pieces"])
    for each in values:
        each["pieces"] = list(map(copy.pieces, each["pieces"]))
    return {"nodes": nodes, "top": rows}


def _narrowed(spans: list[Span], text: str, whole: str, from_end: bool) -> list[Span]:
    """The part of a string that a cut leaves."""
    text, whole = text.replace(" ", ""), whole.replace(" ", "")
    at = whole.rfind(text) if from_end else whole.find(text)
    if len(spans) != 1 or at < 0 or spans[0].stop - spans[0].start != len(whole):
        return spans
    return [Span(spans[0].start + at, spans[0].start + at + len(text))]
