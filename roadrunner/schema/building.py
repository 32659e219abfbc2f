"""Builds the schema from a grammar and what it finds in the sample.

Every slot and varying attribute is a candidate, and every iterator a table. Candidates lose their template text
(`cuts`), get names (`names`), are joined or dropped where they say the same (`merging`), and are ranked (`worth`).
Those that do not make the default table stay in the schema, hidden, so that they can be asked for by name.
"""

from collections.abc import Sequence
from dataclasses import replace

from roadrunner.page.kinds import WORDS
from roadrunner.schema.candidates import Candidate, Draft, draft_tables, gathered, rows_under
from roadrunner.schema.cuts import cut_up
from roadrunner.schema.main_table import is_about_list, is_layout, main_list, mass
from roadrunner.schema.merging import join_alternatives, mark_duplicates
from roadrunner.schema.model import ITEM_TEXT, Field, RawRecord, Ref, Schema, Source, Table
from roadrunner.schema.names import CLASS, LABEL, LONGEST_TABLE_NAME, PROPERTY, Namer, free_name, item_names, snake
from roadrunner.schema.places import Place
from roadrunner.schema.profiles import describe
from roadrunner.schema.worth import TOLERATED, WANTED, Zones, choose_shown, worth_of

# A page or record is known by this many fields, which nearly all samples have.
CORE_FIELDS_OF_PAGE = 8
CORE_FIELDS_OF_RECORD = 3
NEARLY_ALWAYS = 0.9
# Columns that a row takes from the record around it.
INHERITED = 4
# A heading of more words is a sentence about the results, not their name.
WORDS_IN_A_TABLE_NAME = 2


def build_schema(places: dict[int, Place], metadata: Sequence[Source], records: list[RawRecord]) -> Schema:
    page = draft_tables(places, metadata, records)
    zones = Zones(page)
    _refine(page, zones)
    records_table = main_list(page, zones)
    main = records_table if records_table and is_about_list(page, records_table, zones) else page
    for draft in (main, *_ancestors(main)):
        if draft.cell:
            draft.cell.shown = True
    _name(page, main)
    return Schema(tuple(_table(draft, draft is main) for draft in page.family()), main.name)


def _ancestors(draft: Draft) -> list[Draft]:
    return [draft.parent, *_ancestors(draft.parent)] if draft.parent else []


def _refine(draft: Draft, zones: Zones) -> None:
    """Settles which fields a table has and shows, after doing so for the tables under it."""
    for child in draft.children:
        _refine(child, zones)
    _dissolve_layout(draft)
    namer = Namer(draft)
    fields = [part for field in draft.raw for part in cut_up(field, bool(draft.repeat))]
    for field in fields:
        namer.propose(field)
    draft.fields = fields  # a link is judged by the fields inside it
    draft.fields = join_alternatives([field for field in fields if field.present and worth_of(field, draft, zones)])
    for field in draft.fields:
        field.worth = worth_of(field, draft, zones)
    for child in draft.children:
        child.parent, child.cell = (
            draft,
            Candidate(child.place, (), gathered(ITEM_TEXT, draft, _way(draft, child.place, child.repeat))),
        )
        _judge_list(child, child.cell, namer, zones)
    mark_duplicates(_members(draft))
    choose_shown(_members(draft), is_page=not draft.repeat)
    if draft.repeat and draft.fields and not any(field.shown for field in _members(draft)):
        max(draft.fields, key=lambda field: field.worth).shown = not draft.children


def _dissolve_layout(draft: Draft) -> None:
    """An iterator that is only layout, such as the rows of a grid, is no table: what it holds is its parent's."""
    children, raw = [], list(draft.raw)
    for child in draft.children:
        if is_layout(child, [rows_under(row, _way(draft, child.place, child.repeat)) for row in draft.rows]):
            children += child.children
            for field in child.raw:
                raw.append(replace(field, values=gathered(field.sources[0], draft, _way(draft, field.place))))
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
    texts = [field for field in own if field.is_text]
    extra = item_names(draft) or [field.names[0] for field in texts if len(texts) == 1 and field.evidence >= CLASS]
    cell.names = [*cell.names[:1], *extra, *cell.names[1:]] if cell.evidence >= CLASS else [*extra, *cell.names]
    cell.evidence = max(cell.evidence, CLASS if extra else 0)
    cell.worth = worth_of(cell, draft.parent, zones)
    # Items with links and several fields are other things than this one, not a value of it.
    if len(own) > 2 and any(field.is_url for field in own) and cell.evidence < LABEL:
        cell.worth *= 0.6


def _members(draft: Draft) -> list[Candidate]:
    """A table's fields and lists in page order, metadata last."""
    members = [*draft.fields, *(child.cell for child in draft.children if child.cell)]
    return sorted(members, key=lambda field: (field.is_metadata, field.place.order))


def _name(page: Draft, main: Draft) -> None:
    page.name = "page"
    tables = {page.name}
    for draft in page.family():
        _name_title(draft)
        taken: set[str] = set()
        children = {child.cell: child for child in draft.children}
        for field in sorted(_members(draft), key=lambda field: (not field.shown, field.is_metadata, -field.evidence)):
            child = children.get(field)
            if child:
                names = [snake(name, LONGEST_TABLE_NAME - 3) for name in field.names]
                is_sure = field.evidence >= CLASS and len(names[0].split("_")) <= WORDS_IN_A_TABLE_NAME
                field.names = [*item_names(child), names[0] if is_sure else "results"] if child is main else names
                child.name = free_name(field, taken | tables)
                tables.add(child.name)
            field.name = child.name if child else free_name(field, taken)
            taken.add(field.name)


def _title(draft: Draft) -> Candidate | None:
    """The field that a person would call the record by."""
    own = [field for field in draft.fields if field.shown and not field.is_url and field.kind == WORDS]
    own = [field for field in own if field.filled >= NEARLY_ALWAYS and 2 * len(field.distinct) > len(set(draft.pages))]

    def rank(field: Candidate) -> tuple[bool, ...]:
        is_named = field.names[0].rpartition("_")[2] in ("title", "name", "headline") and field.names[0] != "page_title"
        is_unique = 2 * len(field.distinct) > len(field.present)
        return is_unique, field.place.is_in(("h1",)), is_named and field.evidence > 1, is_named, field.is_text

    best = max(own, key=rank, default=None)
    return best if best and any(rank(best)[1:4]) else None


def _name_title(draft: Draft) -> None:
    """The record's own link and picture are its `url` and `image`, and its heading its `title`."""
    title = _title(draft)
    if title and (title.evidence < CLASS or (title.evidence < LABEL and title.names[0].endswith(("title", "heading")))):
        title.names, title.evidence = ["title", *title.names], PROPERTY
    pictures = [field for field in draft.fields if field.shown and field.is_url and "image" in field.names]
    if (picture := max(pictures, key=lambda field: field.worth, default=None)) and picture.evidence < LABEL:
        picture.names, picture.evidence = ["image", *picture.names], PROPERTY
    if not draft.repeat:
        return
    for field in draft.fields:
        if field.read == "@href":
            owners = [f for f in draft.fields if f.is_text and f.place.is_under(field.place.term)]
            if title and (title in owners or title.place is field.place):
                field.names, field.evidence = ["url", *field.names], LABEL
            elif len(owners) == 1 and field.evidence < LABEL:
                field.names = [f"{owners[0].names[0]}_url", *field.names]


def _table(draft: Draft, is_main: bool) -> Table:
    core = _core(draft)
    fields = tuple(
        describe(
            Field(field.name, field.sources, field.cut, field.shown, field in core, label=field.label), field.values
        )
        for field in _members(draft)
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
    steady.sort(key=lambda field: (len(field.distinct) < 2, -field.worth))
    return steady[: CORE_FIELDS_OF_RECORD if draft.repeat else CORE_FIELDS_OF_PAGE]


def _columns(draft: Draft) -> list[Ref]:
    """The most telling first: the title, plain values, lists, links, metadata; each group in page order."""
    title = _title(draft)
    children = {child.cell: child for child in draft.children}

    def group(field: Candidate) -> int:
        if title and field.sources == title.sources:
            return 0
        return 4 if field.is_metadata else 3 if field.is_url else 2 if field.worth < WANTED else 1

    shown = sorted((field for field in _members(draft) if field.shown), key=group)
    columns = [_list_column(draft, children[f]) if f in children else Ref(draft.name, f.name) for f in shown]
    for outer in _ancestors(draft):
        if outer.repeat:
            own = [field for field in outer.fields if field.shown and field.worth >= TOLERATED]
            best = sorted(own, key=lambda field: -field.worth)[:INHERITED]
            columns += [Ref(outer.name, field.name) for field in own if field in best]
        elif (heading := _title(outer)) and heading.place.is_in(("h1",)) and len(heading.distinct) > 1:
            columns.append(Ref(outer.name, heading.name))
    return columns


def _list_column(draft: Draft, child: Draft) -> Ref:
    """Groups that only put headings over a list give way to that list."""
    inner = max((each for each in child.children if each.cell and each.cell.shown), key=mass, default=None)
    if inner and sum(field.shown for field in child.fields) == 1 and 2 * mass(inner) > mass(child):
        return _list_column(child, inner)
    return Ref(draft.name, child.name)
