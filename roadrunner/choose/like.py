"""Gives a new wrapper the columns of known ones.

Each wanted column is scored against each option on its own. Then the columns are settled together: no two take the
same values, and the sure ones draw the doubtful to their part of the page. A column whose best option is not good
enough stays empty.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from roadrunner.choose.columns import NOTHING, Wanted, label_at, place_of, wanted_columns
from roadrunner.choose.like_scores import score
from roadrunner.choose.matches import quoted
from roadrunner.choose.offers import Catalogue
from roadrunner.choose.options import Option, options_for
from roadrunner.grammar.places import Place
from roadrunner.grammar.terms import Element
from roadrunner.page.parser import Page
from roadrunner.schema.edits import keeping, renamed, with_main
from roadrunner.schema.model import PAGE, Field, Ref, Schema, Source, Table, numbered
from roadrunner.schema.profiles import describe

# The points from which a match is more likely right than wrong. A plausible form alone stays below.
GOOD = 3.0
# For standing near the other columns, and on the same side of them as on the known site.
NEAR, IN_ORDER = 1.5, 0.5
# Slots between two places at which they are half as near.
HALF_NEAR = 40
# Options for each column that are weighed together, and how often the columns are settled anew.
SHORTLIST, ROUNDS = 30, 3
# Points a column for the table that inference made the main one, and for rows that are what the known site's are.
INFERRED_MAIN, SAME_UNIT = 1.0, 1.5
# A match counts for its table up to so many points, or a well-marked side list would beat the results.
MOST_FOR_TABLE = 2.0
# Two options are one if this share of their values are equal.
TWINS = 0.8


@dataclass(frozen=True)
class Pairing:
    name: str
    found: bool
    field: str = ""  # the match; or, if none is good, the best option
    confidence: float = 0.0
    example: str = ""

    def describe(self) -> str:
        match = f"{self.field} (confidence {self.confidence:.2f}), such as {quoted(self.example)}"
        if self.found:
            return f"{self.name}: {match}"
        nearest = f"; the nearest is {match}" if self.field else ""
        return f"{self.name} stays empty, as nothing matches it well{nearest}; `roadrunner pick` can set it"


class _Choice(NamedTuple):
    points: float
    option: Option


_Choices = dict[Wanted, _Choice]


def transfer(
    grammar: Element, schema: Schema, known: Sequence[tuple[Element, Schema]], pages: Sequence[Page]
) -> tuple[Schema, list[Pairing]]:
    """`pages` are the sample that the grammar and schema were inferred from."""
    wanted, catalogue = wanted_columns(known), Catalogue(grammar, schema, pages)
    are_lists = {each.table().parent is not None for _, each in known}
    trials = []
    for table in schema.tables:
        is_main, is_same_unit = table.name == schema.main, (table.parent is not None) in are_lists
        if is_main or (is_same_unit and (not table.parent or 2 * len(table.fields) >= len(wanted))):
            ranked = _ranked(wanted, options_for(table, catalogue))
            choices = _settled(ranked)
            points = sum(min(each.points - GOOD, MOST_FOR_TABLE) for each in choices.values()) / max(1, len(wanted))
            trials.append((points + INFERRED_MAIN * is_main + SAME_UNIT * is_same_unit, table, ranked, choices))
    _, table, ranked, choices = max(trials, key=lambda trial: trial[0])
    pairings = [_pairing(each, ranked[each], choices) for each in wanted]
    return _with_columns(schema, table, wanted, choices, catalogue.places), pairings


def _ranked(wanted: Sequence[Wanted], options: Sequence[Option]) -> dict[Wanted, list[_Choice]]:
    scored = {each: [_Choice(score(each, option), option) for option in options] for each in wanted}
    return {each: sorted(own, key=lambda choice: -choice.points)[:SHORTLIST] for each, own in scored.items()}


def _settled(ranked: Mapping[Wanted, Sequence[_Choice]]) -> _Choices:
    """Each round takes the best pairs first, with the last round's choices as anchors."""
    choices: _Choices = {}
    for _ in range(ROUNDS):
        pairs = [(each, _in_company(each, choice, choices)) for each, own in ranked.items() for choice in own]
        choices = {}
        for each, choice in sorted(pairs, key=lambda pair: -pair[1].points):
            if each not in choices and choice.points >= GOOD and not _is_taken(each, choice.option, choices):
                choices[each] = choice
    return choices


def _in_company(wanted: Wanted, choice: _Choice, anchors: _Choices) -> _Choice:
    here = choice.option.column.order
    total = weights = 0.0
    for other, (points, option) in anchors.items():
        there = option.column.order
        if other is wanted or there is None:
            continue
        known = [
            column.order - theirs.order
            for number, column in wanted.columns.items()
            if (theirs := other.columns.get(number)) and column.order is not None and theirs.order is not None
        ]
        # Neighbours on the known site say most about each other.
        weight = _certainty(points - GOOD) * fmean([_nearness(gap) for gap in known] or [1 / 2])
        weights += weight
        if here is not None:
            in_order = fmean([gap * (here - there) > 0 for gap in known] or [0])
            total += weight * _nearness(here - there) * (NEAR + IN_ORDER * in_order)
    return choice._replace(points=choice.points + (total / weights if weights else NEAR / 2 * (here is not None)))


def _nearness(gap: int) -> float:
    return HALF_NEAR / (HALF_NEAR + abs(gap))


def _certainty(points: float) -> float:
    return (1 + math.tanh(points / 2)) / 2


def _are_twins(a: Option, b: Option) -> bool:
    both = [x == y for x, y in zip(a.values, b.values, strict=True) if x and y]
    return bool(both) and fmean(both) >= TWINS


def _is_taken(wanted: Wanted, option: Option, choices: _Choices) -> bool:
    """Columns share their values only if they did on a known site. A list has one name, so it is never shared."""
    for other, (_, taken) in choices.items():
        is_same_field = option.offer.address == taken.offer.address and not (option.is_part and taken.is_part)
        were_equal = any(
            column.profile.count and column.profile == other.columns[number].profile
            for number, column in wanted.columns.items()
            if number in other.columns
        )
        # Values that never vary may be equal by chance.
        is_copy = _are_twins(option, taken) and (len(set(option.values)) > 2 or option.offer.place is taken.offer.place)
        if (is_same_field and option.offer.field.is_list) or ((is_same_field or is_copy) and not were_equal):
            return True
    return False


def _pairing(wanted: Wanted, ranked: Sequence[_Choice], choices: _Choices) -> Pairing:
    others = {each: choice for each, choice in choices.items() if each is not wanted}
    free = [_in_company(wanted, each, choices) for each in ranked if not _is_taken(wanted, each.option, others)]
    best = choices.get(wanted) or max(free, key=lambda choice: choice.points, default=None)
    if best is None:
        return Pairing(wanted.name, False)
    option = best.option
    rival = max((each.points for each in free if not _overlap(each.option, option)), default=-math.inf)
    # It has to be good, and better than anything else.
    confidence = _certainty(best.points - max(GOOD, rival))
    confidence = confidence if wanted in choices else min(confidence, 1 / 2)
    return Pairing(wanted.name, wanted in choices, _called(option), confidence, next(filter(None, option.values)))


def _overlap(a: Option, b: Option) -> bool:
    both = [x in y or y in x for x, y in zip(a.values, b.values, strict=True) if x and y]
    return bool(both) and fmean(both) >= TWINS


def _called(option: Option) -> str:
    offer = option.offer
    name = offer.field.name
    if offer.is_new:
        label, read = label_at(offer.place), offer.field.sources[0].read
        name = f"the value of {label!r}" if label else read
        if offer.place and not label:
            name = f"{read if read.startswith('@') else 'the text'} of <{offer.place.elements[-1].tag}>"
    return f"part of {name}" if option.is_part else name


def _with_columns(
    schema: Schema, table: Table, wanted: Sequence[Wanted], choices: _Choices, places: Mapping[int, Place]
) -> Schema:
    names: dict[Ref, str] = {}
    for each in wanted:
        option = choices[each].option if each in choices else None
        ref = Ref(option.offer.table, option.offer.field.name) if option else None
        if ref is None or option is None or option.offer.is_new or option.is_part or ref in names:
            owner = schema.table(ref.table) if ref else schema.tables[0]
            field = _new_field(numbered(each.name, {field.name for field in owner.fields}), option)
            schema = schema.with_table(replace(owner, fields=_with_field(owner.fields, field, schema, places)))
            ref = Ref(owner.name, field.name)
        names[ref] = each.name
    schema = keeping(with_main(schema, table.name), list(names))
    # Other fields that have the wanted names give way, even the lists that hold the rows.
    taken = {*names.values(), *(field.name for each in schema.tables for field in each.fields)}
    lists = [Ref(each.parent, each.name) for each in schema.tables if each.parent and each.name in names.values()]
    return renamed(schema, {ref: numbered(f"{ref.field}_list", taken) for ref in lists} | names)


def _new_field(name: str, option: Option | None) -> Field:
    if option is None:
        return Field(name, (Source(PAGE, NOTHING),), filled=0)
    old = option.offer.field
    return describe(Field(name, old.sources, old.cut, label=old.label or label_at(option.offer.place)), option.values)


def _with_field(fields: Sequence[Field], new: Field, schema: Schema, places: Mapping[int, Place]) -> tuple[Field, ...]:
    """Fields stand in page order, with metadata last."""

    def order(field: Field) -> int:
        return place.order if (place := place_of(field, schema, places)) else len(places)

    at = next((at for at, field in enumerate(fields) if order(field) > order(new)), len(fields))
    return (*fields[:at], new, *fields[at:])
