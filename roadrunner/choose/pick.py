"""`pick`: from example values on one page to a schema with just those fields."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from roadrunner.choose.choices import ALTERNATIVES, CLOSE, Choice, settled, with_columns
from roadrunner.choose.evidence import features_of
from roadrunner.choose.matches import matches_for, quoted
from roadrunner.choose.offers import Catalogue
from roadrunner.choose.options import Match, Option, Options
from roadrunner.choose.periods import in_words, pattern_of
from roadrunner.choose.rows import taking_all
from roadrunner.choose.weights import WEIGHTS
from roadrunner.choose.wishes import Wish, wishes_of
from roadrunner.errors import RoadrunnerError
from roadrunner.grammar.terms import Element
from roadrunner.page.parser import Page
from roadrunner.schema.edits import with_main
from roadrunner.schema.model import Schema
from roadrunner.schema.scoring import Features, Weights

# Further pages that are read; as many as inference learns from.
MOST_OTHERS = 20


def pick(
    grammar: Element,
    schema: Schema,
    page: Page,
    examples: Mapping[str, str | Sequence[str]],
    others: Sequence[Page],
    main: str | None = None,
    weights: Weights = WEIGHTS,
) -> tuple[Schema, list[str]]:
    """The new schema, and notes on choices that the user should check. `main` names the main table."""
    if main is not None:
        schema = with_main(schema, main)
    wishes = wishes_of(examples)
    catalogue = Catalogue(grammar, schema, [page, *others[:MOST_OTHERS]])
    unfit = catalogue.results[0].error
    try:
        found = {wish: matches_for(wish, catalogue) for wish in wishes}
    except RoadrunnerError as error:
        raise RoadrunnerError(f"{error}. As for the page, {unfit}" if unfit else str(error)) from None
    choices = settled(offered_for(found, catalogue), weights)
    best = {wish: own[0].option for wish, own in choices.items()}
    chosen = {wish.name: option.match for wish, option in best.items()}
    lists = Counter(match.offer.field.name for match in chosen.values() if match.offer.field.is_list)
    if same := [
        name for name, match in chosen.items() if match.offer.field.is_list and lists[match.offer.field.name] > 1
    ]:
        raise RoadrunnerError(f"{' and '.join(same)} are the same list, which can have one name; leave one out")
    notes = [note for wish, own in choices.items() for note in _doubts(wish, own)]
    picked = taking_all(schema)
    for table, take in _patterns(chosen, catalogue).items():
        picked = picked.with_table(replace(picked.table(table), take=take))
        notes.append(f"the examples select {in_words(take)}; to take all rows, give neighbouring ones, or just one")
    if unfit:
        notes.append(f"the wrapper will skip this page, as {unfit}")
    return with_columns(picked, catalogue.places, main or _main_table(schema, best.values()), best), notes


def offered_for(found: Mapping[Wish, list[Match]], catalogue: Catalogue) -> dict[Wish, dict[Option, Features]]:
    schema, options = catalogue.schema, Options(catalogue)
    records = {table.name for table in schema.lineage(schema.table())[1:]}
    whole = {
        wish: {row for each in own if each.offer is each.origin for row in each.rows} for wish, own in found.items()
    }
    offered: dict[Wish, dict[Option, Features]] = {wish: {} for wish in found}
    for wish, match in ((wish, match) for wish, own in found.items() for match in own):
        # The examples are cells of the offer's table, or of the one above if they join its column.
        option = options.option(match, match.rows[0].table if match.rows else schema.table(match.offer.table))
        beside = [not rows.isdisjoint(match.rows) for other, rows in whole.items() if other is not wish]
        is_aside = bool(match.origin.place and match.origin.place.repeats) and match.origin.table not in records
        cells = sum(bool(value) for page, value in zip(option.pages, option.values, strict=True) if not page)
        offered[wish][option] = features_of(wish, option) | {
            "is in the row of the other examples": sum(beside) / max(1, len(beside)),
            "is in a side list": is_aside,
            "is among values that were not given": is_aside and cells > 1 == len(match.rows),
        }
    return offered


def _doubts(wish: Wish, choices: Sequence[Choice]) -> Iterator[str]:
    (points, option, _), *others = choices
    best = option.match
    if not best.is_exact:
        yield f"{wish.name}: took {quoted(best.offer.value(best.rows[0]))} for {quoted(wish.examples[0].text)}"
    if rivals := [
        each.option.match for each in others if each.points >= points - CLOSE and not _is_twin(each.option, option)
    ]:
        listed = ", ".join(map(_described, rivals[:ALTERNATIVES]))
        yield (
            f"{wish.name} is ambiguous: took {_described(best)}, but {quoted(wish.examples[0].text)} is also in"
            f" {listed}; to choose, write {wish.name}@{rivals[0].origin.address}=..., or give more examples"
        )


def _is_twin(a: Option, b: Option) -> bool:
    """Whether choosing between two options changes nothing, as far as anything known shows."""
    first, second = a.offer.place, b.offer.place
    if first and second and (first.term in second.elements or second.term in first.elements or first is second):
        return a.match.origin.is_new or b.match.origin.is_new
    saved = a.offer.field.examples
    return a.values == b.values and (len(set(a.values)) > 1 or (len(saved) > 1 and saved == b.offer.field.examples))


def _described(match: Match) -> str:
    origin = match.origin
    part = "" if match.offer is origin else "part of "
    if origin.is_new and origin.place:
        return f"{part}{origin.address} (in <{origin.place.elements[-1].tag}>)"
    return part + origin.address + (f" (labelled {quoted(origin.field.label)})" if origin.field.label else "")


def _patterns(chosen: Mapping[str, Match], catalogue: Catalogue) -> dict[str, tuple[bool, ...]]:
    """For each list, the pattern of the name that has the most examples in it."""
    schema = catalogue.schema
    sources = [source for match in chosen.values() for source in match.offer.field.sources]
    ends = [match.offer.field.name if match.offer.field.is_list else match.offer.table for match in chosen.values()]
    used = {table.name for end in ends for table in schema.lineage(schema.table(end))}
    patterns: dict[str, tuple[bool, ...]] = {}
    for match in sorted(chosen.values(), key=lambda match: -len(set(match.rows))):
        table = schema.table(match.offer.table)
        if table.parent and table.name not in patterns:
            lists = [outer.lists[table.name] for outer in catalogue.rows[0][table.parent]]
            lists = [[row for row in rows if row.counts(sources, used)] for rows in lists]
            found = [(rows.index(row), len(rows)) for rows in lists for row in match.rows if row in rows]
            patterns[table.name] = pattern_of([at for at, _ in found], max((size for _, size in found), default=0))
    return {table: take for table, take in patterns.items() if take}


def _main_table(schema: Schema, chosen: Iterable[Option]) -> str:
    """The wrapper's list of records if a field is in it; else the table with most fields, the outer of equals."""
    counts = Counter(option.table for option in chosen)
    if schema.main in counts and schema.table().parent:
        return schema.main
    return max((table.name for table in schema.tables), key=lambda name: counts[name])
