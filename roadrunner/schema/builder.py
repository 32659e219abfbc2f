"""Builds the schema from a grammar and what it finds in the sample.

Every slot and varying attribute is a candidate, and every iterator a table. Candidates lose their template text
(`cuts`), get names (`names`), are joined or dropped where they say the same (`merging`), and are ranked (`worth`).
Those that do not make the default table stay in the schema, hidden, so that they can be asked for by name.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element
from roadrunner.page.kinds import WORDS
from roadrunner.schema.candidates import NEARLY_ALWAYS, USUAL, Candidate, Draft, draft_tables, gathered, rows_under
from roadrunner.schema.copies import join_alternatives, mark_duplicates
from roadrunner.schema.cuts import cut_up
from roadrunner.schema.main_table import is_about_list, is_layout, main_list, mass
from roadrunner.schema.mark_names import MarkNames
from roadrunner.schema.model import ITEM_TEXT, Field, RawRecord, Ref, Schema, Source, Table
from roadrunner.schema.names import CLASS, LABEL, LONG_TEXT, Namer
from roadrunner.schema.profiles import describe
from roadrunner.schema.unique_names import settle_names, title_of
from roadrunner.schema.worth import TOLERATED, WANTED, Zones, choose_shown, favour_near_heading, worth_of

# A page or record is known by this many fields, which nearly all samples have. They are read on every page,
# wanted or not, so they are few, and short ones come first.
CORE_FIELDS_OF_PAGE = 5
CORE_FIELDS_OF_RECORD = 3
# From one block come fewer than half of a page's, and not all of a record's.
CORE_FIELDS_OF_BLOCK = 2
# Columns that a row takes from the record around it.
INHERITED = 4
# So few wordings beside a list's links, such as `(Author)` and `(Editor)`, are not part of their values.
STOCK_REMARKS = 4
# A list that is no column is still a table if it says this much, in characters a page.
SUBSTANTIAL = 30


def build_schema(places: dict[int, Place], metadata: Sequence[Source], records: list[RawRecord]) -> Schema:
    page = draft_tables(places, metadata, records)
    zones = Zones(page)
    _refine(page, zones, MarkNames(place.term for place in places.values() if isinstance(place.term, Element)))
    records_table = main_list(page, zones)
    main = records_table if records_table and is_about_list(page, records_table, zones) else page
    for draft in (main, *_ancestors(main)):
        if draft.cell:
            draft.cell.shown = True
    settle_names(page, main)
    return Schema(tuple(_table(draft, draft is main, zones) for draft in page.family()), main.name)


def _ancestors(draft: Draft) -> list[Draft]:
    return [draft.parent, *_ancestors(draft.parent)] if draft.parent else []


def _refine(draft: Draft, zones: Zones, marks: MarkNames) -> None:
    """Settles which fields a table has and shows, after doing so for the tables under it."""
    for child in draft.children:
        _refine(child, zones, marks)
    _dissolve_layout(draft)
    namer = Namer(draft, marks)
    fields = [part for field in draft.raw for part in cut_up(field, bool(draft.repeat))]
    for field in fields:
        namer.propose(field)
    draft.fields = fields  # a link is judged by the fields inside it
    draft.fields = join_alternatives([field for field in fields if field.present and worth_of(field, draft, zones)])
    for field in draft.fields:
        field.worth = worth_of(field, draft, zones)
    for child in draft.children:
        texts = gathered(ITEM_TEXT, draft, _way(draft, child.place, child.repeat))
        child.parent, child.cell = draft, Candidate(child.place, (), texts, draft.pages)
        _judge_list(child, child.cell, namer, zones)
    if not draft.repeat:
        favour_near_heading(draft.members)
    mark_duplicates(draft.members)
    choose_shown(draft.members, is_page=not draft.repeat)
    if draft.repeat and draft.fields and not any(field.shown for field in draft.members):
        max(draft.fields, key=lambda field: field.worth).shown = not draft.children


def _dissolve_layout(draft: Draft) -> None:
    """An iterator that is only layout, such as the rows of a grid, is no table: what it holds is its parent's."""
    children, raw = [], list(draft.raw)
    for child in draft.children:
        if is_layout(child, [len(rows_under(row, _way(draft, child.place, child.repeat))) for row in draft.rows]):
            children += child.children
            for field in child.raw:
                raw.append(
                    replace(
                        field, values=gathered(field.sources[0], draft, _way(draft, field.place)), pages=draft.pages
                    )
                )
        else:
            children.append(child)
    draft.children = children
    draft.fields = draft.raw = sorted(raw, key=lambda field: (field.is_metadata, field.place.order))


def _way(draft: Draft, place: Place, *last: int) -> list[int]:
    """The iterators between a table's rows and a place under them."""
    return [*place.repeats[len(draft.place.repeats) + bool(draft.repeat) :], *last]


def _judge_list(draft: Draft, cell: Candidate, namer: Namer, zones: Zones) -> None:
    assert draft.parent is not None
    namer.propose(cell)
    own = [field for field in draft.fields if field.shown]
    lone = [field for field in own if not field.is_url]
    extra = namer.item_names(draft) or [field.names[0] for field in lone if len(lone) == 1 and field.evidence >= CLASS]
    cell.names = [*cell.names[:1], *extra, *cell.names[1:]] if cell.evidence >= CLASS else [*extra, *cell.names]
    cell.evidence = max(cell.evidence, CLASS if extra else 0)
    cell.worth = worth_of(cell, draft.parent, zones)
    # Items with links and several fields are other things than this one, not a value of it.
    is_card = len(lone) > 2 or any(field.is_url and field.read != "@href" for field in own)
    if is_card and any(field.read == "@href" and field.filled >= USUAL for field in own) and cell.evidence < LABEL:
        cell.worth = min(cell.worth, WANTED / 2)


def _table(draft: Draft, is_main: bool, zones: Zones) -> Table:
    core = _core(draft)
    listed = [
        child.cell
        for child in draft.children
        if not draft.repeat and mass(child) >= SUBSTANTIAL * len(draft.rows) and not zones.is_navigation(child.place)
        if sum(field.shown and field.is_text for field in child.fields) > 1
    ]
    fields = tuple(
        describe(Field(f.name, f.sources, f.cut, f.shown or f in listed, f in core, label=f.label), f.values)
        for f in draft.members
    )
    parent = draft.parent.name if draft.parent else None
    return Table(draft.name, draft.repeat, parent, fields, tuple(_columns(draft)), core=is_main)


def _core(draft: Draft) -> list[Candidate]:
    own = [f for f in draft.fields if f.shown and not f.is_metadata and not f.place.is_in(("title",))]
    top = max((field.filled for field in own), default=0)
    steady = [field for field in own if field.filled >= NEARLY_ALWAYS * top]
    steady = [field for field in steady if field.worth >= WANTED] or steady
    if draft.repeat and top < 1 / 2:
        return []
    steady.sort(
        key=lambda field: (len(field.distinct) < 2, not field.is_heading, field.length > LONG_TEXT, -field.worth)
    )
    return _spread(steady)[: CORE_FIELDS_OF_RECORD if draft.repeat else CORE_FIELDS_OF_PAGE]


def _spread(fields: list[Candidate]) -> list[Candidate]:
    """Those from a block that has its share already come last, so that a page or record may lack any one block."""
    taken: Counter[int] = Counter()
    first, last = [], []
    for field in fields:
        # Its block is the smallest element that holds another field too.
        depth = max(
            (field.place.shared_depth(other.place) for other in fields if other.place is not field.place), default=1
        )
        block = field.place.elements[depth - 1].id
        taken[block] += 1
        if taken[block] <= CORE_FIELDS_OF_BLOCK:
            first.append(field)
        else:
            last.append(field)
    return first + last


def _columns(draft: Draft) -> list[Ref]:
    """The most telling first: the title, plain values, lists, links, metadata; each group in page order."""
    title = title_of(draft)
    children = {child.cell: child for child in draft.children}

    def group(field: Candidate) -> int:
        if title and field.sources == title.sources:
            return 0
        return 4 if field.is_metadata else 3 if field.is_url else 2 if field.worth < WANTED else 1

    shown = sorted((field for field in draft.members if field.shown), key=group)
    columns = [_list_column(draft, children[f]) if f in children else Ref(draft.name, f.name) for f in shown]
    for outer in _ancestors(draft):
        if outer.repeat:
            own = [field for field in outer.fields if field.shown and field.worth >= TOLERATED]
            best = sorted(own, key=lambda field: -field.worth)[:INHERITED]
            columns += [Ref(outer.name, field.name) for field in own if field in best]
        elif (heading := title_of(outer)) and heading.place.is_in(("h1",)) and len(heading.distinct) > 1:
            columns.append(Ref(outer.name, heading.name))
    return columns


def _list_column(draft: Draft, child: Draft) -> Ref:
    """Groups that only put headings over a list give way to that list, and links with stock remarks to the links."""
    texts = sorted((f for f in child.fields if f.shown and f.is_text), key=lambda field: -len(field.distinct))
    is_links = len(texts) == 2 and texts[0].place.is_in(("a",)) and texts[0].filled >= NEARLY_ALWAYS
    if is_links and len(texts[1].distinct) <= min(STOCK_REMARKS, len(texts[0].distinct) - 1) and texts[1].kind == WORDS:
        return Ref(child.name, texts[0].name)
    inner = max((each for each in child.children if each.cell and each.cell.shown), key=mass, default=None)
    if inner and sum(field.shown for field in child.fields) == 1 and 2 * mass(inner) > mass(child):
        return _list_column(child, inner)
    return Ref(draft.name, child.name)
