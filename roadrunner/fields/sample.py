"""Builds the table of observed fields from what a fresh grammar reads in its sample."""

from collections.abc import Sequence
from itertools import groupby

import regex

from roadrunner.fields.cuts import cut_up
from roadrunner.fields.facts import find_echoes, find_facts
from roadrunner.fields.joins import joined
from roadrunner.fields.observed import LONG_TEXT, NEARLY_ALWAYS, USUAL, ObservedField, ObservedTable
from roadrunner.fields.sources import sources_of
from roadrunner.fields.vocabulary import MEANINGS, SECRET_WORDS
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Repeat
from roadrunner.page.dom import HEADINGS
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import COLONS
from roadrunner.page.words import words_of
from roadrunner.schema.model import AND, ITEM_TEXT, PAGE, RawRecord, Source

# An iterator is layout if this share of its data hardly ever has two values in it, or if it is short and motley.
SINGLE_SHARE = 0.4
HARDLY_EVER = 0.1
SHORT_LIST = 4
# Tabs, languages and offers come in no greater numbers.
FEW_ITEMS = 8

CONTROLS = frozenset(("button", "select", "option", "input", "label", "iframe", "area"))
_NO_ADDRESS = regex.compile(r"(?i)^(javascript:|data:|#)|pixel|beacon|spacer|blank\.gif|1x1")
_OPAQUE = regex.compile(r"(?=.*\d)(?=.*\p{L})[\w+/=-]{20,}")
_PIXELS = frozenset(("width", "height"))
_CHANGING = MEANINGS["price"].same | MEANINGS["availability"].same


def observe(
    places: dict[int, Place], metadata: Sequence[Source], records: list[RawRecord], main: int | None = None
) -> ObservedTable:
    """The page's table, with a table under it for each iterator that is a list, or is `main`."""
    root = next(iter(places.values()))
    page = ObservedTable(root, PAGE, records, list(range(len(records))))
    tables = {PAGE: page}
    for place in places.values():
        if isinstance(place.term, Repeat):
            tables[place.term.id] = _add_list(tables[(PAGE, *place.repeats)[-1]], place)
    seen = {source for table in tables.values() for row in table.rows for source in row}
    for place, source in [*sources_of(places.values()), *((root, source) for source in metadata)]:
        if source in seen:
            _add_field(tables[(PAGE, *place.repeats)[-1]], place, source)
    _dissolve_layout(page, main)
    for table in reversed(list(page.family())):
        _refine(table)
    find_echoes(page)
    return page


def _add_list(parent: ObservedTable, place: Place) -> ObservedTable:
    found = [(owner, row) for owner, outer in enumerate(parent.rows) for row in outer.get(place.term.id, ())]
    owners = [owner for owner, _ in found]
    pages = [parent.pages[owner] for owner in owners]
    parent.children.append(ObservedTable(place, place.term.id, [row for _, row in found], pages, owners, parent))
    return parent.children[-1]


def _add_field(table: ObservedTable, place: Place, source: Source, first: bool = False) -> None:
    """Tabs, a product's offers and copies for other screens say the same again. Then only the first value counts."""
    values = [row.get(source, "") for row in table.rows]
    several = [value.split(AND, 2) for value in values if AND in value]
    first = first or 2 * sum(items[0] == items[1] for items in several) > len(several)
    values = [value.partition(AND)[0] for value in values] if first else values
    field = ObservedField(table, place, (source,), values, first=first)
    (table.others if field.is_whole else table.raw).append(field)


def _dissolve_layout(table: ObservedTable, main: int | None) -> None:
    """An iterator that is only layout, such as the rows of a grid, is no table: what it holds is its parent's."""
    children = []
    for child in table.children:
        _dissolve_layout(child, main)
        if child.repeat == main or not _is_layout(child):
            children.append(child)
            continue
        for inner in child.children:
            inner.owners = [child.owners[owner] for owner in inner.owners]
        children += child.children
        for field in (*child.raw, *child.others):
            _move_up(field, table)
    table.children = children
    table.raw.sort(key=lambda field: (field.is_metadata, field.place.order))
    for child in children:
        child.parent = table
        items = child.pictures or ObservedField(child, child.place, (), [row.get(ITEM_TEXT, "") for row in child.rows])
        child.cell = ObservedField(table, child.place, (), items.lifted().values, inner=child)


def _move_up(field: ObservedField, table: ObservedTable) -> None:
    field.table.parent = table
    values = field.lifted().values
    for row, value in zip(table.rows, values, strict=True):
        row.update({field.sources[0]: value} if value else {})
    _add_field(table, field.place, field.sources[0], field.first)


def _is_layout(table: ObservedTable) -> bool:
    """Whether an iterator only arranges different things."""
    fields = [f for f in table.raw if (f.is_text and not f.place.literal) or (f.is_url and f.varies)]
    if not fields:
        return True
    lists = [list(rows) for _, rows in groupby(range(len(table.rows)), table.owners.__getitem__)]
    several = [slice(rows[0], rows[-1] + 1) for rows in lists if len(rows) > 1]
    texts = [field for field in (*fields, *(child.cell for child in table.children)) if field and field.is_text]
    if sum((field.inner or field).mass for field in texts if _is_single(field, several)) > SINGLE_SHARE * table.mass:
        return True
    return len(table.rows) <= SHORT_LIST * len(lists) and _are_motley(texts)


def _are_motley(texts: Sequence[ObservedField]) -> bool:
    return len(texts) > 2 and max(field.filled for field in texts) < USUAL


def _is_single(field: ObservedField, lists: Sequence[slice]) -> bool:
    repeated = sum(len({*field.values[rows]} - {""}) > 1 for rows in lists)
    return bool(lists and field.present) and repeated <= HARDLY_EVER * len(lists)


def _refine(table: ObservedTable) -> None:
    """Cuts off template text, reads the labels, and sorts the fields into those that could be data and the rest."""
    parts = [part for field in (*table.raw, *table.others) for part in cut_up(field)]
    for field in (*parts, *table.members):
        field.label = field.label or ("" if field.is_metadata else table.captions.label(field.place))
    is_data = {field: _could_be_data(field) for field in parts if field.present}
    table.others = [field for field, verdict in is_data.items() if not verdict]
    table.fields = joined(sorted((field for field, verdict in is_data.items() if verdict), key=_page_order))
    table.lifts = [field for child in table.children for field in _lifts(child)]
    _find_answers(table)
    find_facts(table.members)
    for items in table.lifts:
        # The items of a list in parts are the same fact as its parts, however much their headings say.
        if items.inner and (cell := items.home.cell) and cell.fact is not items.fact:
            items.fact += cell.fact
            for field in cell.fact:
                field.fact = items.fact


def _find_answers(table: ObservedTable) -> None:
    """A label means the first of its values that varies and is mostly there. The others only stand in its row."""
    texts = (field for field in table.members if field.is_visible and field.label and not field.origin)
    for _, group in groupby(texts, lambda field: field.label.casefold()):
        fields = list(group)
        fullest = max(field.filled for field in fields if field.varies or not any(each.varies for each in fields))
        max(fields, key=lambda field: (field.varies, 2 * field.filled > fullest)).is_answer = True


def _lifts(table: ObservedTable) -> list[ObservedField]:
    """What a list may give its parent beside its items' whole text: their main text, or the first item's facts.

    The first tab, language or offer of several stands for the page.
    """
    texts = [field for field in table.fields if field.is_text and field.varies and not field.is_copy]
    if parts := _list_in_parts(table, texts):
        return [parts.lifted()]
    facts = [field for field in texts if (field.follows_label and field.is_set_off) or field.kind == "price"]
    facts *= _are_versions(table, texts)
    main = max((f for f in texts if f.filled >= NEARLY_ALWAYS and f not in facts), key=lambda f: f.mass, default=None)
    is_apart = main is not None and table.cell is not None and main.lifted().values != table.cell.values
    return [field.lifted(first=True) for field in facts] + ([main.lifted()] if main and is_apart else [])


def _list_in_parts(table: ObservedTable, texts: Sequence[ObservedField]) -> ObservedField | None:
    """The items of a list that sub-headings break, if that is all that a table holds."""
    if len(table.children) != 1 or len(texts) > 1 or not (cell := table.children[0].cell):
        return None
    are_headings = all(field.place.order < cell.place.order and field.length < LONG_TEXT for field in texts)
    return cell if are_headings and cell.filled >= USUAL else None


def _are_versions(table: ObservedTable, texts: Sequence[ObservedField]) -> bool:
    """Whether a list's items are a few versions of the page. Items with headings of their own are other things."""
    owners = len(set(table.owners))
    are_things = any(not field.tags.isdisjoint(HEADINGS) and len(field.distinct) > owners for field in texts)
    is_inner = bool(table.parent and table.parent.repeat)
    return not (are_things or is_inner or len(texts) + len(table.children) < 2 or len(table.rows) > FEW_ITEMS * owners)


def _page_order(field: ObservedField) -> tuple[bool, int]:
    return field.is_metadata, field.place.order


def _could_be_data(field: ObservedField) -> bool:
    """Template text, form state and tokens are not even hidden fields."""
    if field.kind == FILLER and not field.label:
        return False
    if field.is_whole:
        return field.varies and field.follows_label and _is_scattered(field)
    return _could_be_a_value(field) if field.is_visible else _is_unseen_data(field)


def _is_unseen_data(field: ObservedField) -> bool:
    if field.share(_NO_ADDRESS.search if field.is_url else _OPAQUE.fullmatch) > 1 / 2:
        return False
    if field.kind == "number" and not _PIXELS.isdisjoint(field.own_words):
        return False
    if field.is_metadata or field.is_embedded:
        is_secret = not SECRET_WORDS.isdisjoint(words_of(" ".join(field.keys[-1:])))
        return not is_secret and (field.varies or len(field.present) == 1 < len(field.values))
    if field.is_text:
        return _could_be_a_value(field)
    is_tick = field.read == "@class" and field.filled < 1 and bool(field.label) and "td" in field.tags
    return is_tick or (field.varies and (field.read == "@href" or field.place.elements[-1].tag not in CONTROLS))


def _is_scattered(whole: ObservedField) -> bool:
    """Whether a label's value stands in several strings, of which none is always there."""
    inner = [field for field in whole.table.raw if field.is_text and field.place.is_under(whole.place.term)]
    labels = {whole.table.captions.label(field.place).casefold() for field in inner} - {"", whole.label.casefold()}
    values = [field for field in inner if not field.place.literal]
    return not labels and len(values) > 1 and all(field.filled < NEARLY_ALWAYS * whole.filled for field in values)


def _could_be_a_value(field: ObservedField) -> bool:
    if field.label:
        return {value.rstrip("s:：").casefold() for value in field.distinct} != {field.label.rstrip("s").casefold()}
    if field.varies or not (field.place.literal or any(field.cut) or field.read):
        return True
    is_caption = field.present[0].endswith(COLONS) or not field.tags.isdisjoint(("a", "label", "th", "dt"))
    return not is_caption and (field.filled < 1 or _may_change(field))


def _may_change(field: ObservedField) -> bool:
    """A price or a stock line is data even if it was constant in the sample."""
    return field.kind == "price" or not _CHANGING.isdisjoint(field.own_words)
