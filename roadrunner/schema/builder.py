"""Builds the schema from a grammar and what it finds in the sample.

Every slot and varying attribute is a candidate, and every iterator a table; `judge` decides among them. Those that do
not make the default table stay in the schema, hidden, so that they can be asked for by name.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from roadrunner.grammar.places import Place
from roadrunner.page.kinds import WORDS
from roadrunner.schema import weights
from roadrunner.schema.candidates import LONG_TEXT, NEARLY_ALWAYS, Candidate, Draft
from roadrunner.schema.judge import Judge
from roadrunner.schema.main_table import coverage
from roadrunner.schema.model import Field, RawRecord, Ref, Schema, Source, Table
from roadrunner.schema.names import ON_THE_PAGE
from roadrunner.schema.profiles import describe
from roadrunner.schema.scoring import Weights, chance, reasons
from roadrunner.schema.unique_names import settle_names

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


class Rival(NamedTuple):
    """A table that could be the main one."""

    name: str
    chance: float
    rows: int  # in the sample
    coverage: float  # the share of the pages' varying text that it gives; known for the first only


def build_schema(
    places: dict[int, Place], metadata: Sequence[Source], records: list[RawRecord], main: int | None = None
) -> tuple[Schema, list[Rival]]:
    """The schema, and its tables from the likeliest main one down. `main` forces one: an iterator's id, or `PAGE`."""
    judge = Judge(places, metadata, records, main)
    judge.join(weights.ONE_FIELD)
    judge.weigh(*_apart(weights.WORTH))
    judge.name(weights.NAME)
    judge.select(*_apart(weights.COLUMN))
    forced = {draft: 1.0 for draft in judge.page.family() if draft.repeat == main}
    return schema_of(judge, forced or judge.rank(weights.MAIN_TABLE), weights.NAME)


def _apart(pairs: Mapping[str, tuple[float, float]]) -> tuple[Weights, Weights]:
    return {name: pair[0] for name, pair in pairs.items()}, {name: pair[1] for name, pair in pairs.items()}


def doubt(rivals: Sequence[Rival]) -> str:
    """Why the user should check the main table, if there is a reason."""
    if len(rivals) > 1 and rivals[0].chance < SURE:
        return "was a close call"
    return "leaves out most of what varies on the pages" if len(rivals) > 1 and rivals[0].coverage < LITTLE else ""


def schema_of(judge: Judge, ranking: dict[Draft, float], naming: Weights) -> tuple[Schema, list[Rival]]:
    page, main = judge.page, next(iter(ranking))
    likely = [draft for draft, each in ranking.items() if draft is main or each > POSSIBLE]
    listed = {each.cell for draft in likely for each in (draft, *draft.ancestors())}
    listed |= {child.cell for child in page.children if _is_worth_listing(child, judge)}
    settle_names(page, main)
    tables = []
    for draft in page.family():
        core = _core(draft)
        fields = tuple(
            describe(
                Field(
                    f.name,
                    f.sources,
                    f.cut,
                    f.shown or f in listed,
                    f in core,
                    label=f.label,
                    first=f.first,
                    why=_why(f, naming),
                ),
                f.values,
                chance(f.worth),
                f.names.items(),
            )
            for f in draft.members
        )
        parent = draft.parent.name if draft.parent else None
        tables.append(Table(draft.name, draft.repeat, parent, fields, tuple(_columns(draft)), core=draft is main))
    covered = coverage(main, judge.outline)
    rivals = [Rival(draft.name, each, len(draft.rows), covered * (draft is main)) for draft, each in ranking.items()]
    return Schema(tuple(tables), main.name), rivals


def _is_worth_listing(draft: Draft, judge: Judge) -> bool:
    is_menu = judge.outline.zones(draft.place)["in a menu"] > 1 / 2
    texts = sum(field.shown and field.is_text for field in draft.fields)
    is_near_miss = draft.cell is not None and draft.cell.worth > DOUBTFUL and not draft.cell.is_copy
    return draft.mass >= SUBSTANTIAL * len(judge.page.rows) and (texts > 1 or is_near_miss) and not is_menu


def _why(field: Candidate, naming: Weights) -> tuple[str, ...]:
    """Why it is shown or hidden, and where its name is from."""
    original = next(twin for twin in field.twins if not twin.is_copy)
    verdict = f"repeats {original.name}" if field.is_copy else ", ".join(field.why)
    features = field.proposals.get(field.name) or field.proposals[next(iter(field.names))]
    sources = [each.rpartition(": ")[2] for each in reasons(features, naming, len(features)) if each != ON_THE_PAGE]
    sources = [each for each in sources if each != "any" and not each.startswith(("is ", "has "))]
    return f"{'shown' if field.shown else 'hidden'}: {verdict}", f"name: {', '.join(sources[:2]) or 'nothing better'}"


def _title(draft: Draft) -> Candidate | None:
    named = [field for field in draft.fields if field.shown and field.name in ("title", "name", "headline")]
    return max(named, key=lambda field: field.names.get("title", 0), default=None)


def _core(draft: Draft) -> list[Candidate]:
    shown = [field for field in draft.fields if field.shown]
    own = [field for field in shown if not field.is_metadata and "title" not in field.tags]
    # Reading scripts takes time, so they vouch for a page only if its markup cannot.
    own = [field for field in own if not field.is_embedded] or own
    top = max((field.filled for field in own), default=0)
    if draft.repeat and top < 1 / 2:
        return []
    steady = [field for field in own if field.filled >= NEARLY_ALWAYS * top]
    title = _title(draft)
    steady.sort(key=lambda f: (not f.varies, f is not title, f.length > LONG_TEXT, not f.is_text, -f.worth))
    core = _spread(steady)[: CORE_FIELDS_OF_RECORD if draft.repeat else CORE_FIELDS_OF_PAGE]
    if not draft.repeat:
        return core
    # A row with none of the core fields is dropped, so one with half of a record's values must have one of them.
    varying = [field for field in own if field.varies]
    enough = max(2, sum(field.filled for field in varying) / 2)
    lost = [
        row
        for row in range(len(draft.rows))
        if not any(field.values[row] for field in core) and sum(bool(f.values[row]) for f in varying) >= enough
    ]
    return [*core, max(varying, key=lambda field: sum(bool(field.values[row]) for row in lost))] if lost else core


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


def _is_address(field: Candidate) -> tuple[bool, bool]:
    is_own = field.is_url and not field.is_metadata
    return is_own, is_own and field.name != "url"


def _columns(draft: Draft) -> list[Ref]:
    """The title, plain values, links and pictures, metadata, each group in page order; then what the row inherits."""
    title = _title(draft)
    shown = [field for field in draft.members if field.shown]
    shown.sort(key=lambda field: (field is not title, field.is_metadata, _is_address(field)))
    columns = [Ref(draft.name, field.name) for field in shown]
    for outer in draft.ancestors():
        if outer.repeat:
            own = [field for field in outer.fields if field.shown]
            best = sorted(own, key=lambda field: -field.worth)[:INHERITED]
            columns += [Ref(outer.name, field.name) for field in own if field in best]
        elif (heading := _title(outer)) and "h1" in heading.tags and heading.varies and heading.kind == WORDS:
            columns.append(Ref(outer.name, heading.name))
    return columns
