"""Runs a table's XPaths with lxml on pages as they were saved, and compares the result with the extractor's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from lxml import etree

from roadrunner.errors import RoadrunnerError
from roadrunner.extract.extractor import Extractor, Style
from roadrunner.grammar.terms import Element
from roadrunner.page.parser import Page, Parsing, parse
from roadrunner.schema.model import Ref, Schema, Table
from roadrunner.xpath.findings import RIGHT, digest_of
from roadrunner.xpath.manners import Manner
from roadrunner.xpath.writer import XPathWriter

# Inference checks pages up to so many bytes, but at least two, as the check must not be felt. Each column searches
# each page, so a table with more than the usual columns gets fewer bytes.
BYTES_AT_INFERENCE, LEAST_PAGES, USUAL_COLUMNS = 200_000, 2, 30
# Of the pages that a user gives. All are in memory at once.
MOST_PAGES = 50
# Rows of one page whose cells are compared. More are like these.
ROWS_COMPARED = 20
_SHADOW_ROOTS = '//template[@*[starts-with(name(), "shadow")]]'


class _Trial(NamedTuple):
    tree: Any  # lxml's
    rows: list[list[str | None]]  # the extractor's


def after_inference(grammar: Element, schema: Schema, sample: Iterable[Page], how: Parsing) -> tuple[str, ...]:
    """Findings on the main table, from the first pages of the sample: only those that say more than the grammar."""
    pages: list[str] = []
    budget = BYTES_AT_INFERENCE * USUAL_COLUMNS // max(USUAL_COLUMNS, len(schema.table().columns))
    for page in sample:
        pages.append(_markup(page))
        if len(pages) >= LEAST_PAGES and sum(map(len, pages)) > budget:
            break
    return tuple(sorted({line for line, is_news in _checked(grammar, schema, [schema.table()], pages, how) if is_news}))


def on_request(grammar: Element, schema: Schema, pages: Iterable[Page], how: Parsing) -> tuple[str, ...]:
    """Findings on all tables, from the first of the pages that fit."""
    extractor = Extractor(grammar, schema, Style(), replace(schema.table(), columns=()))
    fitting = (markup for page in pages for markup in [_markup(page)] if not extractor.extract(page).error)
    if not (first := list(islice(fitting, MOST_PAGES))):
        raise RoadrunnerError("no page fits the wrapper, so its XPaths cannot be checked; give pages of its template")
    return tuple(line for line, _ in _checked(grammar, schema, schema.shown_tables(), first, how))


def _markup(page: Page) -> str:
    """As saved. Only the reference parser does not keep that."""
    return page.root.parser.raw_html.decode("utf-8", "replace") or page.root.html or ""


def _checked(
    grammar: Element, schema: Schema, tables: Iterable[Table], pages: Sequence[str], how: Parsing
) -> Iterator[tuple[str, bool]]:
    """Each finding, and whether it changes the XPath or its note."""
    writer, parser = XPathWriter(grammar, schema), etree.HTMLParser(encoding="utf-8", huge_tree=True)
    trees: list[Any] = [etree.fromstring(page.encode(), parser) for page in pages]
    for tree in trees:
        # lxml looks into a shadow root, but a browser does not.
        for template in _select(_SHADOW_ROOTS, tree):
            template.clear(keep_tail=True)
    for table in tables:
        extractor = Extractor(grammar, schema, Style(), table)
        # Extraction repairs a tree in place, so each table gets its own.
        extracted = [extractor.extract(parse(page, how, quick=True)) for page in pages]
        trials = [_Trial(tree, each.data) for tree, each in zip(trees, extracted, strict=True) if not each.error]
        rows, findings = _tried(writer, table, None, partial(_percent_of_rows, trials))
        pairs = []
        for trial in trials if rows else ():
            if len(nodes := _select(rows, trial.tree)) == len(trial.rows):
                pairs += list(zip(nodes, trial.rows, strict=True))[:: 1 + len(nodes) // ROWS_COMPARED]
        for at, column in enumerate(table.columns):
            cells = [(node, row[at]) for node, row in pairs]
            findings += _tried(writer, table, column, partial(_percent_of_cells, cells))[1]
        yield from findings


def _tried(
    writer: XPathWriter, table: Table, column: Ref | None, percent_of: Callable[[str], int | None]
) -> tuple[str, list[tuple[str, bool]]]:
    """The XPath that does best, and its finding if the pages have something to compare."""
    plain = writer.path(table, column)
    tried: dict[str, tuple[int, Manner]] = {}
    for manner in Manner if plain.text else ():
        if (text := writer.path(table, column, manner).text) not in tried:
            if (percent := percent_of(text)) is None:
                break
            tried[text] = percent, manner
            if percent >= RIGHT:
                break
    if not tried:
        return plain.text, []
    text, (percent, manner) = max(tried.items(), key=lambda each: each[1][0])
    is_news = manner is not Manner.PLAIN or percent < RIGHT or bool(plain.doubt)
    return text, [(f"{digest_of(table, plain)} {manner} {percent}", is_news)]


def _select(path: str, node: Any) -> list[Any]:
    try:
        found = node.xpath(path, smart_strings=False) if etree.iselement(node) else []
    except (etree.XPathError, ValueError):
        return []  # too long for libxml2, or it quotes a character that XML does not have
    return found if isinstance(found, list) else [found]


def _percent_of_rows(trials: Sequence[_Trial], path: str) -> int | None:
    """Rows are paired in order, so one too many or too few spoils a page."""
    sizes = [(len(_select(path, trial.tree)), len(trial.rows)) for trial in trials]
    total = sum(map(max, sizes))
    return 100 * sum(found for found, wanted in sizes if found == wanted) // total if total else None


def _percent_of_cells(pairs: Sequence[tuple[Any, str | None]], path: str) -> int | None:
    """Of the cells that either side fills; None if there are none."""
    cells = [(_squeezed("".join(map(_text, _select(path, node)))), _squeezed(wanted or "")) for node, wanted in pairs]
    agreed = [found == wanted for found, wanted in cells if found or wanted]
    return 100 * sum(agreed) // len(agreed) if agreed else None


def _text(node: Any) -> str:
    return node if isinstance(node, str) else str(node.xpath("string()"))


def _squeezed(text: str) -> str:
    """XPath puts no space between blocks, and no separator between items."""
    return "".join(text.replace("|", "").split())
