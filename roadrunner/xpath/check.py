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
from roadrunner.xpath.manners import Manner
from roadrunner.xpath.tables import RIGHT, Candidates, Verdict, digest_of

# Inference checks pages up to so many bytes, but at least two, as the check must not be felt.
BYTES_AT_INFERENCE, LEAST_PAGES = 1_000_000, 2
# Of the pages that a user gives. All are in memory at once.
MOST_PAGES = 50
# Rows of one page whose cells are compared. More are like these.
ROWS_COMPARED = 40


class _Trial(NamedTuple):
    tree: Any  # lxml's
    rows: list[list[str | None]]  # the extractor's


def after_inference(grammar: Element, schema: Schema, sample: Iterable[Page], how: Parsing) -> tuple[str, ...]:
    """Verdicts on the main table, from the first pages of the sample: only those that say more than the grammar."""
    pages: list[str] = []
    for page in sample:
        pages.append(_markup(page))
        if len(pages) >= LEAST_PAGES and sum(map(len, pages)) > BYTES_AT_INFERENCE:
            break
    verdicts = _checked(grammar, schema, [schema.table()], pages, how)
    return tuple(sorted({str(verdict) for verdict, is_news in verdicts if is_news}))


def on_request(grammar: Element, schema: Schema, pages: Iterable[Page], how: Parsing) -> tuple[str, ...]:
    """Verdicts on all tables, from the first of the pages that fit."""
    extractor = Extractor(grammar, schema, Style(), replace(schema.table(), columns=()))
    fitting = (markup for page in pages for markup in [_markup(page)] if not extractor.extract(page).error)
    if not (first := list(islice(fitting, MOST_PAGES))):
        raise RoadrunnerError("no page fits the wrapper, so its XPaths cannot be checked; give pages of its template")
    return tuple(str(verdict) for verdict, _ in _checked(grammar, schema, schema.shown_tables(), first, how))


def _markup(page: Page) -> str:
    """As saved. Only the reference parser does not keep that."""
    return page.root.parser.raw_html.decode("utf-8", "replace") or page.root.html or ""


def _checked(
    grammar: Element, schema: Schema, tables: Iterable[Table], pages: Sequence[str], how: Parsing
) -> Iterator[tuple[Verdict, bool]]:
    """Each verdict, and whether it changes the XPath or its note."""
    candidates, parser = Candidates(grammar, schema), etree.HTMLParser(encoding="utf-8", huge_tree=True)
    trees = [etree.fromstring(page.encode(), parser) for page in pages]
    for table in tables:
        extractor = Extractor(grammar, schema, Style(), table)
        # Extraction repairs a tree in place, so each table gets its own.
        extracted = [extractor.extract(parse(page, how, quick=True)) for page in pages]
        if trials := [_Trial(tree, each.data) for tree, each in zip(trees, extracted, strict=True) if not each.error]:
            yield from _verdicts(candidates, table, trials)


def _verdicts(candidates: Candidates, table: Table, trials: Sequence[_Trial]) -> list[tuple[Verdict, bool]]:
    verdicts = []

    def judge(column: Ref | None, percent_of: Callable[[str], int | None]) -> str:
        """Keeps a verdict if the pages have something to compare, and gives the best XPath."""
        plain, best = candidates.one(table, column), None
        for manner, path in candidates.each(table, column) if plain.text else ():
            if (percent := percent_of(path.text)) is None:
                break
            if best is None or percent > best.percent:
                best = Verdict(digest_of(table, plain), manner, percent)
            if percent >= RIGHT:
                break
        if best is None:
            return plain.text
        verdicts.append((best, best.manner is not Manner.PLAIN or best.percent < RIGHT or bool(plain.doubt)))
        return candidates.one(table, column, best.manner).text

    rows = judge(None, partial(_percent_of_rows, trials))
    pairs = []
    for trial in trials if rows else ():
        if len(nodes := _select(rows, trial.tree)) == len(trial.rows):
            pairs += list(zip(nodes, trial.rows, strict=True))[:: 1 + len(nodes) // ROWS_COMPARED]
    for at, column in enumerate(table.columns):
        judge(column, partial(_percent_of_cells, [(node, row[at]) for node, row in pairs]))
    return verdicts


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
