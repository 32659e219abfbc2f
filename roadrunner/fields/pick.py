"""`pick`: from example values on one page to a schema with just those fields."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from roadrunner.errors import RoadrunnerError
from roadrunner.fields.choices import ALTERNATIVES, CLOSE, Choice, quoted, ranked, with_columns
from roadrunner.fields.evidence import Evidence, said_of
from roadrunner.fields.example_cuts import likeness
from roadrunner.fields.examples import Match, matches_for
from roadrunner.fields.observed import ObservedField, ObservedTable
from roadrunner.fields.periods import in_words, pattern_of
from roadrunner.fields.rows import taking_all
from roadrunner.fields.saved import Observation
from roadrunner.fields.scoring import Features
from roadrunner.fields.wishes import Wish, wishes_of
from roadrunner.grammar.terms import Element, Text, walk
from roadrunner.page.parser import Page
from roadrunner.schema.edits import with_main
from roadrunner.schema.model import Schema
from roadrunner.schema.profiles import saved_profile

# Further pages that are read; as many as inference learns from.
MOST_OTHERS = 20
# The examples leave few fields to choose from, so these weights are stated and not fitted. Each is a log of odds.
PREFERENCES = {
    "its label or key means the name": 3.0,
    "its class or wording means the name": 2.0,
    "its inferred name means the name": 3.0,
    "is in the row of the other examples": 2.3,
    "is worth having": 2.0,
    "is like the example on other pages": 2.0,
    "is cut in a doubtful way": -0.3,
    "is not on show": -1.0,
    "is the field of another example": -1.0,
    "is only spelt like the example": -2.0,
    "is a part of a string": -2.2,
    "is constant": -2.3,
    "is among values that were not given": -3.0,
    "is often empty": -3.0,
    "is folded away": -3.8,
}


def pick(
    grammar: Element,
    schema: Schema,
    page: Page,
    examples: Mapping[str, str | Sequence[str]],
    others: Sequence[Page],
    main: str | None = None,
) -> tuple[Schema, list[str]]:
    """The new schema, and notes on choices that the user should check. `main` names the main table."""
    if main is not None:
        schema = with_main(schema, main)
    wishes = wishes_of(examples)
    observation = Observation(grammar, schema, [page, *others[:MOST_OTHERS]])
    unfit = observation.results[0].error
    try:
        found = {wish: matches_for(wish, observation) for wish in wishes}
    except RoadrunnerError as error:
        raise RoadrunnerError(f"{error}. As for the page, {unfit}" if unfit else str(error)) from None
    chosen, notes = _chosen(found, observation)
    picked = taking_all(schema)
    for table, take in _patterns(list(chosen.values()), observation).items():
        picked = picked.with_table(replace(picked.table(table), take=take))
        notes.append(f"the examples select {in_words(take)}; to take all rows, give neighbouring ones, or just one")
    if unfit:
        notes.append(f"the wrapper will skip this page, as {unfit}")
    fields = {wish: chosen[wish].field for wish in wishes}
    return with_columns(picked, observation.outline.page, main or _main_table(schema, fields.values()), fields), notes


def _chosen(found: Mapping[Wish, list[Match]], observation: Observation) -> tuple[dict[Wish, Match], list[str]]:
    """The surest wish chooses first, so that two names for one value get two fields if there are two."""
    offered = {
        wish: {each.field: _features(wish, each, found, observation) for each in own} for wish, own in found.items()
    }
    chosen: dict[Wish, Match] = {}
    notes: list[str] = []
    for wish in sorted(offered, key=lambda wish: -ranked(offered[wish], PREFERENCES)[0].points):
        taken = [match.field.spec for match in chosen.values()]
        options = {f: {**own, "is the field of another example": f.spec in taken} for f, own in offered[wish].items()}
        choices = ranked(options, PREFERENCES)
        best = next(match for match in found[wish] if match.field is choices[0].field)
        if same := [other.name for other, match in chosen.items() if match.field is best.field and best.field.inner]:
            raise RoadrunnerError(
                f"{same[0]} and {wish.name} are the same list, which can have one name; leave one out"
            )
        chosen[wish] = best
        notes += _doubts(wish, best, choices)
    return chosen, notes


def _features(wish: Wish, match: Match, found: Mapping[Wish, list[Match]], observation: Observation) -> Features:
    field, own = match.field, match.field.origin or match.field
    value = next((each.bare for each in wish.examples if each.text), "?")
    later = [text for page, text in zip(field.table.pages, field.values, strict=True) if page]
    beside = [_shares_a_row(match, others) for other, others in found.items() if other is not wish]
    records = {table.name for table in observation.schema.lineage(observation.schema.table())}
    is_aside = field.table.name not in records and len(match.rows) == 1
    return Evidence(wish).naming(said_of(field, observation.outline)) | {
        "is in the row of the other examples": fmean(beside or [0]),
        "is worth having": _worth(own),
        "is like the example on other pages": fmean([likeness(text, value) if text else 0 for text in later] or [0]),
        "is cut in a doubtful way": -match.promise,
        "is not on show": not field.is_visible and not field.is_url,
        "is only spelt like the example": not match.is_exact,
        "is a part of a string": field.is_part,
        "is constant": _is_constant(own) or (bool(later) and set(later) == {value}),
        "is among values that were not given": is_aside and len(field.present) > len(list(filter(None, later))) + 1,
        "is often empty": 1 - own.expected,
        "is folded away": any(
            _is_folded_away(own.table.rows[row].get(own.sources[0])) for row in match.rows if own.sources
        ),
    }


def _shares_a_row(match: Match, others: Sequence[Match]) -> bool:
    wholes = (each for each in others if each.field.table is match.field.table and not each.field.is_part)
    return any({*each.rows} & {*match.rows} for each in wholes)


def _worth(field: ObservedField) -> float:
    """As inference judged it. A wrapper without examples only tells whether it is shown."""
    judged = saved_profile(field.spec)
    return (judged.worth + field.shown) / 2 if judged.names else field.shown


def _is_constant(field: ObservedField) -> bool:
    """In the sample, as far as the wrapper tells."""
    term = field.place.term
    if field.saved:
        return len(field.saved.examples) == 1 and field.saved.filled > 1 / 2
    if field.read and isinstance(term, Element):
        return field.is_metadata or field.read[1:] not in term.attributes
    return all(each.literal is not None for each in walk(term) if isinstance(each, Text))


def _is_folded_away(value: object) -> bool:
    node = next((first for first, _ in getattr(value, "runs", ())), None)
    while node is not None:
        attributes = node.attributes if node.is_element_node else {}
        if "hidden" in attributes or "display:none" in (attributes.get("style") or "").replace(" ", "").lower():
            return True
        node = node.parent
    return False


def _doubts(wish: Wish, best: Match, choices: Sequence[Choice]) -> Iterator[str]:
    if not best.is_exact:
        yield f"{wish.name}: took {quoted(best.field.values[best.rows[0]])} for {quoted(wish.examples[0].text)}"
    close = [each.field for each in choices[1:] if each.points >= choices[0].points - CLOSE]
    if rivals := [field for field in close if not _changes_nothing(field, best.field)]:
        listed, address = ", ".join(map(_described, rivals[:ALTERNATIVES])), (rivals[0].origin or rivals[0]).address
        yield (
            f"{wish.name} is ambiguous: took {_described(best.field)}, but {quoted(wish.examples[0].text)} is also in"
            f" {listed}; give an example from a page where they differ, or write {wish.name}@{address}=..."
        )


def _changes_nothing(a: ObservedField, b: ObservedField) -> bool:
    """Whether choosing between two fields changes nothing, as far as anything known shows."""
    first, second = ((each.origin or each).saved for each in (a, b))
    is_nested = a.place is b.place or a.place.is_under(b.place.term) or b.place.is_under(a.place.term)
    if is_nested and not a.is_metadata and not b.is_metadata:
        return not (first and second)
    if first and second and (first.same_as or first.name) == (second.same_as or second.name):
        return a.values == b.values
    return a.values == b.values and a.varies


def _described(field: ObservedField) -> str:
    own = field.origin or field
    where = f" (labelled {quoted(own.label)})" if own.label else f" (in <{own.place.elements[-1].tag}>)"
    return "part of " * field.is_part + own.address + where * (bool(own.label) or not (own.saved or own.is_metadata))


def _patterns(chosen: Sequence[Match], observation: Observation) -> dict[str, tuple[bool, ...]]:
    """For each list, the pattern of the name that has the most examples in it."""
    sources = [source for match in chosen for source in match.field.sources]
    ends = [match.field.inner or match.field.home for match in chosen]
    used = {table.name for end in ends for table in (end, *end.ancestors())}
    patterns: dict[str, tuple[bool, ...]] = {}
    for field, rows, _, _ in sorted(chosen, key=lambda match: -len(set(match.rows))):
        table = field.home
        if table.parent and table.name not in patterns:
            real = [at for at, row in enumerate(observation.rows[table]) if row.counts(sources, used)]
            patterns[table.name] = _pattern(table, real, rows if table is field.table else ())
    return {table: take for table, take in patterns.items() if take}


def _pattern(table: ObservedTable, real: Sequence[int], rows: Iterable[int]) -> tuple[bool, ...]:
    given = [row for row in rows if row in real]
    lists = [[at for at in real if table.owners[at] == table.owners[row]] for row in given]
    positions = [own.index(row) for own, row in zip(lists, given, strict=True)]
    return pattern_of(positions, max(map(len, lists), default=0))


def _main_table(schema: Schema, chosen: Iterable[ObservedField]) -> str:
    """The wrapper's list of records if a field is in it; else the table with most fields, the outer of equals."""
    counts = Counter(field.table.name for field in chosen)
    if schema.main in counts and schema.table().parent:
        return schema.main
    return max((table.name for table in schema.tables), key=lambda name: counts[name])
