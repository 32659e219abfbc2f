"""Builds the schema from a grammar and what it finds in the sample.

Every slot and varying attribute is a field, and every iterator a table; `judge` decides among them. Those that do
not make the default table stay in the schema, hidden, so that they can be asked for by name.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from roadrunner.fields import judge
from roadrunner.fields.main_table import coverage
from roadrunner.fields.observed import LONG_TEXT, NEARLY_ALWAYS, ObservedField, ObservedTable
from roadrunner.fields.outline import MARGIN, Outline
from roadrunner.fields.scoring import Weights, chance, reasons
from roadrunner.fields.selection import expected_mistakes
from roadrunner.fields.unique_names import settle_names
from roadrunner.fields.weights import WEIGHTS
from roadrunner.page.kinds import WORDS
from roadrunner.schema.model import Field, Ref, Schema, Table
from roadrunner.schema.profiles import describe

# A page or record is known by this many fields, which nearly all samples have. They are read on every page,
# wanted or not, so they are few, and short ones come first.
CORE_FIELDS_OF_PAGE = 5
CORE_FIELDS_OF_RECORD = 3
# From one block come fewer than half of a page's, and not all of a record's.
CORE_FIELDS_OF_BLOCK = 2
# Columns that a row takes from the record around it.
INHERITED = 4
# A list that is no column is still a table if it says this much, in characters a page.
SUBSTANTIAL = 30
# If it has one field only, it needs this worth too.
DOUBTFUL = -1
# Below this chance, the main table is a guess that the user should check.
SURE = 0.9
# A table with more than this chance of being the main one is listed.
POSSIBLE = 0.1
# A main table that gives less than this share of the pages' varying text leaves out too much.
LITTLE = 0.15
# Of the tables with more expected mistakes than this, three in four needed an edit.
MANY_MISTAKES = 0.4
UNSURE_COLUMNS = "may have wrong or missing columns, as many were close calls"


class Rival(NamedTuple):
    """A table that could be the main one."""

    name: str
    chance: float
    rows: int  # in the sample
    coverage: float  # the share of the pages' varying text that it gives; known for the first only
    mistakes: float  # among its columns, as `expected_mistakes` has them


class Judged(NamedTuple):
    """A sample's observed fields, with the schema that was made of them."""

    outline: Outline
    schema: Schema
    rivals: list[Rival]  # its tables, from the likeliest main one down


def judged(outline: Outline, main: int | None = None, weights: Mapping[str, Weights] = WEIGHTS) -> Judged:
    """`main` forces the main table: an iterator's id, or `PAGE`."""
    tables = list(outline.page.family())
    for table in tables:
        judge.decide(table, outline, weights)
    ranking = {table: 1.0 for table in tables if table.repeat == main} or judge.rank(outline, weights["main table"])
    best = next(iter(ranking))
    schema = _schema_of(outline, ranking, weights["name"])
    covered = coverage(best, outline)
    rivals = [
        Rival(table.name, each, len(table.rows), covered * (table is best), expected_mistakes(table))
        for table, each in ranking.items()
    ]
    return Judged(outline, schema, rivals)


def doubt(rivals: Sequence[Rival]) -> str:
    """Why the user should check the main table, if there is a reason."""
    if len(rivals) > 1 and rivals[0].chance < SURE:
        return "was a close call"
    if len(rivals) > 1 and rivals[0].coverage < LITTLE:
        return "leaves out most of what varies on the pages"
    return UNSURE_COLUMNS if rivals and rivals[0].mistakes > MANY_MISTAKES else ""


def _schema_of(outline: Outline, ranking: dict[ObservedTable, float], naming: Weights) -> Schema:
    page, main = outline.page, next(iter(ranking))
    likely = [table for table, each in ranking.items() if table is main or each > POSSIBLE]
    listed = {each.cell for table in likely for each in (table, *table.ancestors())}
    listed |= {child.cell for child in page.children if _is_worth_listing(child, outline)}
    for field in (field for table in main.ancestors() for field in table.lifts):
        field.shown = False  # the records are rows, and no part of the page's
    listed |= {field.home.cell for table in page.family() for field in table.lifts if field.shown}
    for table in page.family():
        if table.cell and not table.members and table is not main:
            table.cell.shown = False  # it holds nothing that could be data, and would be a table without columns
            listed.discard(table.cell)
    settle_names(page, main)
    return Schema(tuple(_saved_table(table, table is main, listed, naming) for table in page.family()), main.name)


def _saved_table(table: ObservedTable, is_main: bool, listed: set[ObservedField | None], naming: Weights) -> Table:
    core, fields = _core(table), []
    lifts = [field for field in (table.parent.lifts if table.parent else ()) if field.shown]
    for field in (field for field in table.members if not field.origin):
        own = [each for each in lifts if each.origin is field]
        plain = Field(
            field.name,
            field.sources,
            field.cut,
            shown=field.shown or field in listed or bool(own),
            core=field in core,
            label=field.label,
            first=field.first or any(each.first for each in own),
            why=_why(field, naming),
            same_as=field.fact[0].name * (field.is_copy and not field.fact[0].origin),
        )
        field.saved = describe(plain, field.values, chance(field.worth), field.names.items())
        fields.append(field.saved)
    parent = table.parent.name if table.parent else None
    return Table(table.name, table.repeat, parent, tuple(fields), tuple(_columns(table)), core=is_main)


def _is_worth_listing(table: ObservedTable, outline: Outline) -> bool:
    is_menu = outline.zones(table.place)[MARGIN] > 1 / 2
    texts = sum(field.shown and field.is_text for field in table.fields)
    is_near_miss = table.cell is not None and table.cell.worth > DOUBTFUL and not table.cell.is_copy
    if table.cell and (items := table.cell.fact[0]).inner and items.home is table and items.worth > 0:
        return not is_menu  # a list in parts
    return table.mass >= SUBSTANTIAL * len(outline.page.rows) and (texts > 1 or is_near_miss) and not is_menu


def _why(field: ObservedField, naming: Weights) -> tuple[str, ...]:
    """Why it is shown or hidden, and where its name is from."""
    verdict = f"repeats {field.fact[0].name}" if field.is_copy else ", ".join(field.why)
    features = field.proposals.get(field.name) or field.proposals[next(iter(field.names))]
    sources = reasons(features, naming, passed_over=("has a known word",))
    return f"{'shown' if field.shown else 'hidden'}: {verdict}", f"name: {', '.join(sources[:2]) or 'nothing better'}"


def _title(table: ObservedTable) -> ObservedField | None:
    named = [field for field in table.fields if field.shown and field.name in ("title", "name", "headline")]
    return max(named, key=lambda field: field.names.get("title", 0), default=None)


def _witnesses(table: ObservedTable) -> list[ObservedField]:
    """The fields that can tell whether a page or record is one of the table's."""
    shown = [field for field in table.fields if field.shown]
    # A column may be read from metadata, while its copy on the page tells whether the page fits.
    own = [
        next((each for each in field.fact if each.is_visible and not each.inner and not each.origin), field)
        for field in shown
    ]
    own = [field for field in own if not field.is_metadata and "title" not in field.tags]
    # Reading scripts takes time, so they vouch for a page only if its markup cannot.
    return [field for field in own if not field.is_embedded] or own


def _core(table: ObservedTable) -> list[ObservedField]:
    own = _witnesses(table)
    top = max((field.filled for field in own), default=0)
    if table.repeat and top < 1 / 2:
        return []
    steady = [field for field in own if field.filled >= (NEARLY_ALWAYS if table.repeat else 1) * top]
    title = _title(table)
    steady.sort(key=lambda f: (not f.varies, f is not title, f.length > LONG_TEXT, not f.is_text, -f.worth))
    core = _spread(steady)[: CORE_FIELDS_OF_RECORD if table.repeat else CORE_FIELDS_OF_PAGE]
    return _keeping_all_records(table, core, own) if table.repeat else core


def _keeping_all_records(
    table: ObservedTable, core: list[ObservedField], own: list[ObservedField]
) -> list[ObservedField]:
    """A row with no core field is dropped as a spacer. If that would lose records, one of their fields is added."""
    varying = [field for field in own if field.varies]
    enough = max(2, sum(field.filled for field in varying) / 2)
    lost = [
        row
        for row in range(len(table.rows))
        if not any(field.values[row] for field in core) and sum(bool(f.values[row]) for f in varying) >= enough
    ]
    return [*core, max(varying, key=lambda field: sum(bool(field.values[row]) for row in lost))] if lost else core


def _spread(fields: list[ObservedField]) -> list[ObservedField]:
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


def _is_address(field: ObservedField) -> tuple[bool, bool]:
    is_own = field.is_url and not field.is_metadata
    return is_own, is_own and field.name != "url"


def _columns(table: ObservedTable) -> list[Ref]:
    """The title, plain values, links and pictures, metadata, each group in page order; then what the row inherits."""
    title = _title(table)
    shown = [field for field in table.members if field.shown]
    shown.sort(key=lambda field: (field is not title, field.is_metadata, _is_address(field)))
    columns = [Ref(field.home.name, (field.origin or field).name) for field in shown]
    for outer in table.ancestors():
        if outer.repeat:
            own = [field for field in outer.fields if field.shown]
            best = sorted(own, key=lambda field: -field.worth)[:INHERITED]
            columns += [Ref(outer.name, field.name) for field in own if field in best]
        elif (heading := _title(outer)) and "h1" in heading.tags and heading.varies and heading.kind == WORDS:
            columns.append(Ref(outer.name, heading.name))
    return columns
