"""`pick`: from example values on one page to a schema with just those fields."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from roadrunner.choose.examples import Wish, wishes_of
from roadrunner.choose.matches import Match, matches_for, quoted, saved_strings
from roadrunner.choose.offers import Catalogue
from roadrunner.choose.periods import in_words, pattern_of
from roadrunner.choose.pick_scores import score
from roadrunner.choose.rows import taking_all
from roadrunner.errors import RoadrunnerError
from roadrunner.grammar.terms import Element
from roadrunner.page.parser import Page
from roadrunner.schema.edits import keeping, renamed, with_main
from roadrunner.schema.model import Field, Ref, Schema, numbered
from roadrunner.schema.profiles import describe

# Points for standing in one row with the other names' examples, in proportion: they usually come from one record.
TOGETHER = 2.0
# Two names for one value probably mean two fields, if there is another nearly as good.
TAKEN = 1.0
# An alternative that is within so many points of the choice is reported, up to so many of them.
CLOSE, ALTERNATIVES = 1.25, 3
# Further pages that are read; as many as inference learns from.
MOST_OTHERS = 20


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
    catalogue = Catalogue(grammar, schema, [page, *others[:MOST_OTHERS]])
    unfit = catalogue.results[0].error
    try:
        found = {wish.name: matches_for(wish, catalogue) for wish in wishes}
    except RoadrunnerError as error:
        raise RoadrunnerError(f"{error}. As for the page, {unfit}" if unfit else str(error)) from None
    for wish in wishes:
        for match in () if wish.pin else found[wish.name]:
            match.score = score(match, wish, catalogue) + TOGETHER * _company(match, wish.name, found)
    chosen = _assign(found)
    notes = [note for wish in wishes for note in _doubts(wish, chosen, found[wish.name], catalogue)]
    picked = taking_all(schema)
    for table, take in _patterns(chosen, catalogue).items():
        picked = picked.with_table(replace(picked.table(table), take=take))
        notes.append(f"the examples select {in_words(take)}; to take all rows, give neighbouring ones, or just one")
    if unfit:
        notes.append(f"the wrapper will skip this page, as {unfit}")
    return _with_only(picked, chosen, catalogue, main), notes


def _company(match: Match, name: str, found: Mapping[str, list[Match]]) -> float:
    """The share of the other names that have a whole value in the same row."""
    rows = set(match.rows)
    beside = [
        any(each.offer is each.origin and not rows.isdisjoint(each.rows) for each in matches)
        for other, matches in found.items()
        if other != name
    ]
    return sum(beside) / max(1, len(beside))


def _assign(found: Mapping[str, list[Match]]) -> dict[str, Match]:
    """The surest name chooses first."""
    chosen: dict[str, Match] = {}
    for name in sorted(found, key=lambda name: -max(match.score for match in found[name])):
        taken = [match.offer.field for match in chosen.values()]
        chosen[name] = max(found[name], key=lambda match: match.score - TAKEN * (match.offer.field in taken))
    return {name: chosen[name] for name in found}


def _doubts(wish: Wish, chosen: Mapping[str, Match], matches: Sequence[Match], catalogue: Catalogue) -> Iterator[str]:
    best = chosen[wish.name]
    if not best.is_exact:
        yield f"{wish.name}: took {quoted(best.offer.value(best.rows[0]))} for {quoted(wish.examples[0].text)}"
    close = [each for each in matches if each is not best and each.score >= best.score - CLOSE]
    rivals = [each for each in sorted(close, key=lambda each: -each.score) if not _is_twin(each, best, catalogue)]
    if rivals:
        listed = ", ".join(_described(each) for each in rivals[:ALTERNATIVES])
        yield (
            f"{wish.name} is ambiguous: took {_described(best)}, but {quoted(wish.examples[0].text)} is also in"
            f" {listed}; to choose, write {wish.name}@{rivals[0].origin.address}=..., or give more examples"
        )


def _is_twin(a: Match, b: Match, catalogue: Catalogue) -> bool:
    """Whether choosing between two matches changes nothing, as far as anything known shows."""
    first, second = a.origin.place, b.origin.place
    if first and second and (first.term in second.elements or second.term in first.elements or first is second):
        return a.origin.is_new or b.origin.is_new
    columns = [
        [cell.text for page in range(len(catalogue.rows)) for cell in catalogue.cells(each.offer, page)]
        for each in (a, b)
    ]
    saved = a.offer.field.examples
    has_evidence = len(set(columns[0])) > 1 or (len(saved) > 1 and saved == b.offer.field.examples)
    return has_evidence and columns[0] == columns[1]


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


def _main_table(schema: Schema, chosen: Mapping[str, Match]) -> str:
    """The wrapper's list of records if a field is in it; else the table with most fields, the outer of equals."""
    counts = Counter(match.table for match in chosen.values())
    if schema.main in counts and schema.table().parent:
        return schema.main
    return max((table.name for table in schema.tables), key=lambda name: counts[name])


def _with_only(schema: Schema, chosen: Mapping[str, Match], catalogue: Catalogue, main: str | None) -> Schema:
    names: dict[Ref, str] = {}
    for name, match in chosen.items():
        offer = match.offer
        ref = Ref(offer.table, offer.field.name)
        if offer.field.is_list and ref in names:
            raise RoadrunnerError(f"{names[ref]} and {name} are the same list, which can have one name; leave one out")
        if offer.is_new or ref in names:
            table = schema.table(offer.table)
            ref = Ref(table.name, numbered(name, {field.name for field in table.fields}))
            fields = _with_field(table.fields, _new_field(ref.field, match, catalogue), schema, catalogue)
            schema = schema.with_table(replace(table, fields=fields))
        names[ref] = name
    schema = keeping(with_main(schema, main or _main_table(schema, chosen)), list(names))
    return renamed(schema, _making_way(schema, names) | names)


def _new_field(name: str, match: Match, catalogue: Catalogue) -> Field:
    old = match.offer.field
    if not match.offer.is_new:
        return replace(old, name=name, core=False)
    values = [cell.text for page in range(len(catalogue.rows)) for cell in catalogue.cells(match.offer, page)]
    values += [old.cut.apply(text) for text in saved_strings(match.origin)]
    return describe(Field(name, old.sources, old.cut, label=old.label), values)


def _with_field(fields: Sequence[Field], new: Field, schema: Schema, catalogue: Catalogue) -> tuple[Field, ...]:
    """Fields stand in page order, with metadata last."""

    def order(field: Field) -> int:
        slot = schema.table(field.name).repeat if field.is_list else field.sources[0].slot
        return catalogue.places[slot].order if slot else len(catalogue.places)

    at = next((at for at, field in enumerate(fields) if order(field) > order(new)), len(fields))
    return (*fields[:at], new, *fields[at:])


def _making_way(schema: Schema, names: Mapping[Ref, str]) -> dict[Ref, str]:
    """New names for the lists that hold picked fields, where the user wants their names for something else."""
    taken = {*names.values(), *(field.name for table in schema.tables for field in table.fields)}
    lists = [Ref(table.parent, table.name) for table in schema.shown_tables() if table.parent]
    return {
        ref: numbered(f"{ref.field}_list", taken)
        for ref in lists
        for other, name in names.items()
        if name == ref.field and (ref.table in (other.table, schema.main) or schema.field(other).is_list)
    }
