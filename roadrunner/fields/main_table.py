"""What tells what a row is: a record of one of the page's lists, or the page itself."""

import math

from roadrunner.fields.observed import LONG_TEXT, USUAL, ObservedField, ObservedTable
from roadrunner.fields.outline import Outline
from roadrunner.fields.scoring import Features, chance
from roadrunner.fields.vocabulary import PAGER_WORDS, RECORD_WORDS, SEARCH_WORDS
from roadrunner.page.dom import HEADINGS
from roadrunner.page.metadata import LINKED_DATA
from roadrunner.page.words import words_of

# A share below this is as good as none.
NEGLIGIBLE = 0.01
# More fields, or more rows a page, make a list no more like results.
RECORD_WIDTH, FULL_PAGE = 8, 100
# Results seldom have more rows a page than this. Menus often do.
USUAL_PAGE = 30


def table_features(outline: Outline) -> dict[ObservedTable, Features]:
    page = outline.page
    own = {table: _said(table, outline) for table in page.family()}
    whole = {table: sum(own[each] for each in table.family()) for table in own}
    # A menu may say more than the results, but in fewer fields.
    richness = {each: own[each] * _width(each) ** 2 / (1 + _rows(each) / USUAL_PAGE) for each in own if each.repeat}
    rich = {table: sum(richness.get(each, 0) for each in table.family()) for table in own}
    lists = {
        table: _list_features(table, outline)
        | {
            "holds much of the lists' data": math.log(NEGLIGIBLE + rich[table] / (1 + rich[page])),
            "outweighs the page's own facts": math.tanh(math.log((1 + whole[table]) / (1 + own[page])) / 4),
            "holds the records, or is a detail of one": max(
                max((rich[each] for each in table.children), default=0) / (1 + rich[table]),
                1 - rich[table] / (1 + rich[table.parent]) if table.parent.repeat else 0,
            ),
        }
        for table in own
        if table.parent and any(field.present and field.varies for field in table.fields)
    }
    richest = max(page.children, key=rich.__getitem__, default=None)
    return {page: _page_features(page, richest.place.order if richest else math.inf, outline)} | lists


def _said(table: ObservedTable, outline: Outline) -> float:
    """How much of worth a table's own fields say. On a lone page nothing varies, so text outside links counts."""
    if not table.repeat and len(table.rows) == 1:
        texts = [f for f in table.raw if f.is_visible and f.tags.isdisjoint(("a", "select", "button"))]
        return sum(field.length * (1 - max(outline.zones(field.place).values())) for field in texts)
    said = sum(field.mass * chance(field.worth) for field in table.fields if not field.is_url and not field.is_copy)
    return said * max(NEGLIGIBLE, outline.bareness) if table.place.is_embedded else said


def coverage(table: ObservedTable, outline: Outline) -> float:
    """The share of the pages' varying text, outside their margins, that a table's columns give."""
    given = {each for field in table.members if field.shown and field.inner for each in field.inner.family()}
    total = covered = 0.0
    for each in outline.page.family():
        for field in (field for field in each.fields if field.is_visible and not field.is_copy):
            is_given = each in given or (each is table and field.shown)
            covered += field.mass * is_given
            total += field.mass * (1 if is_given else 1 - max(outline.zones(field.place).values()))
    return covered / total if total else 1.0


def _is_good(field: ObservedField) -> bool:
    return field.worth > 0 and not field.is_copy


def _rows(table: ObservedTable) -> float:
    return len(table.rows) / max(1, len(set(table.pages)))


def _width(table: ObservedTable) -> float:
    return min(RECORD_WIDTH, sum(field.filled for field in table.members if _is_good(field) and field.varies))


def _page_features(page: ObservedTable, first_list: float, outline: Outline) -> Features:
    heading = outline.heading.place.order if outline.heading else 0
    titles = [field for field in page.raw if field.is_text and not field.tags.isdisjoint(("title", "h1"))]
    names = max((len({words_of(value) for value in field.distinct}) for field in titles), default=0)
    labels = {field.label for field in page.fields if field.label and field.is_text and not field.tags & {"form"}}
    facts = [field for field in page.members if _is_good(field) and field.is_visible]
    above = [field for field in facts if heading < field.place.order < first_list]
    return {
        "the page": 1,
        "the page is alone": len(page.rows) == 1,
        "each page has its own title": names > max(1, len(page.rows) / 2),
        "the page has few values of its own": 1
        / max(1, sum(not field.inner and field.varies for field in facts))
        * (len(page.rows) > 1),
        "the page has labelled facts": math.log1p(len(labels)) / 2,
        "the page has a text above its list": math.log1p(sum(f.length * f.filled for f in above) / LONG_TEXT) / 2,
        "the page has a price above its list": any(field.kind == "price" for field in above),
        "the page declares its subject": not RECORD_WORDS.isdisjoint(_subjects(page)),
        "the page answers a query": _answers_a_query(page, titles, outline),
        "the page has a pager": not PAGER_WORDS.isdisjoint(outline.words),
    }


def _subjects(page: ObservedTable) -> set[str]:
    """What JSON-LD and Open Graph say that the page is about."""
    words = {word for field in page.raw if field.read.startswith(LINKED_DATA) for word in words_of(field.keys[0])}
    return words | {word for field in page.raw if field.read == "meta:og:type" for word in words_of(field.values[0])}


def _answers_a_query(page: ObservedTable, titles: list[ObservedField], outline: Outline) -> bool:
    """Its title says so, or repeats what stands in a search box."""
    says_so = any(not SEARCH_WORDS.isdisjoint(words_of(field.values[0])) for field in titles)
    return says_so or any(field.read == "@value" and outline.echo(field) > 1 / 4 for field in page.raw)


def _is_like_a_menu(texts: list[ObservedField]) -> bool:
    is_linked = any(not field.tags.isdisjoint(("a", "select", "label")) for field in texts)
    is_short = sum(field.length for field in texts) < LONG_TEXT / 2 and sum(f.kind != "number" for f in texts) < 2
    return is_linked and is_short and len(texts) <= 2


def _list_features(table: ObservedTable, outline: Outline) -> dict[str, float]:
    shown = [field for field in table.members if _is_good(field) and field.varies]
    steady = [field for field in shown if field.filled >= USUAL]
    texts = [field for field in steady if not field.is_url]
    key = max(steady, key=lambda field: len(field.distinct), default=None)
    new = len(key.distinct) / len(key.present) if key else 0
    headers = sum(bool(field.label) and "td" in field.tags for field in texts)
    signs = zip(*((f.tags & HEADINGS, f.is_picture, f.kind == "price") for f in steady), strict=True)
    return {
        **outline.zones(table.place),
        "has many rows": math.log(min(FULL_PAGE, _rows(table))) / 3,
        "is missing on pages, or the same on several": 1 - len(set(table.pages)) / len(outline.page.rows) * new,
        "has only short links or options": _is_like_a_menu(texts) and not headers,
        "has no text on show": max(
            not any(each.is_text for field in shown for each in field.fact),
            table.place.is_embedded * (1 - outline.bareness),
        ),
        "has headings, pictures or prices": sum(map(any, signs)) / 2,
        "has column headers": headers > 1,
    }
