"""Settles wishes together, and makes the schema that has their columns.

Each option is scored for each wish by one weighted sum (`evidence`, `weights`). Then the surest wish chooses first.
The others are drawn to its part of the page, and away from its values. To stay empty scores 0.
"""

from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from roadrunner.choose.columns import NOTHING, label_at
from roadrunner.choose.matches import saved_strings
from roadrunner.choose.offers import place_of
from roadrunner.choose.options import Option
from roadrunner.choose.wishes import Wish
from roadrunner.grammar.places import Place
from roadrunner.schema.edits import keeping, renamed, with_main
from roadrunner.schema.model import PAGE, Field, Ref, Schema, Source, numbered
from roadrunner.schema.profiles import describe
from roadrunner.schema.scoring import Features, Weights, chance, score

# Options for each wish that are weighed together.
SHORTLIST = 30
# Slots between two places at which they are half as near.
HALF_NEAR = 40
# Two options are one if this share of their values are equal.
TWINS = 0.8
# An alternative that is within so many points of the choice is reported, up to so many of them.
CLOSE, ALTERNATIVES = 1.25, 3


class Choice(NamedTuple):
    points: float
    option: Option
    features: Features


def ranked(options: Mapping[Option, Features], weights: Weights) -> list[Choice]:
    choices = [Choice(score(features, weights), option, features) for option, features in options.items()]
    return sorted(choices, key=lambda choice: -choice.points)


def settled(offered: Mapping[Wish, Mapping[Option, Features]], weights: Weights) -> dict[Wish, list[Choice]]:
    """Each wish's options, best first."""
    result = {wish: ranked(options, weights)[:SHORTLIST] for wish, options in offered.items()}
    leaders = {wish: own[0] for wish, own in result.items() if own}
    chosen: dict[Wish, Option] = {}
    for wish in sorted(leaders, key=lambda wish: -leaders[wish].points):
        free = [each for each in result[wish] if wish.is_by_example or not _is_list_taken(each.option, chosen)]
        together = {each.option: {**each.features, **_company(wish, each.option, leaders, chosen)} for each in free}
        result[wish] = own = ranked(together, weights)
        if own and (wish.is_by_example or own[0].points > 0):
            leaders[wish], chosen[wish] = own[0], own[0].option
    return result


def _is_list_taken(option: Option, chosen: Mapping[Wish, Option]) -> bool:
    """A list has one name, so it is never shared."""
    return option.offer.field.is_list and any(other.offer is option.offer for other in chosen.values())


def _company(wish: Wish, option: Option, leaders: Mapping[Wish, Choice], chosen: Mapping[Wish, Option]) -> Features:
    if wish.is_by_example:
        return {"is the field of another example": any(option.offer.field == o.offer.field for o in chosen.values())}
    here, near, in_order, total = option.column.order, 0.0, 0.0, 1.0
    for other, (points, anchor, _) in leaders.items():
        if other is not wish and (there := anchor.column.order) is not None and here is not None:
            pairs = [(own.order, other.known[at].order) for at, own in wish.known.items() if at in other.known]
            gaps = [a - b for a, b in pairs if a is not None and b is not None]
            # Neighbours on the known site say most about each other.
            weight = chance(points) * fmean([_nearness(gap) for gap in gaps] or [1 / 2])
            near, total = near + weight * _nearness(here - there), total + weight
            in_order += weight * _nearness(here - there) * fmean([gap * (here - there) > 0 for gap in gaps] or [0])
    # Columns share their values only if they did on a known site.
    rivals = [taken for other, taken in chosen.items() if not _were_equal(wish, other)]
    return {
        "is near the other columns": near / total,
        "is in the known order": in_order / total,
        "has another column's values": any(overlap(option, taken, exactly=True) for taken in rivals),
        "overlaps another column": any(option.offer.place is taken.offer.place is not None for taken in rivals),
    }


def _were_equal(a: Wish, b: Wish) -> bool:
    return any(own.profile.count and own.profile == b.known[at].profile for at, own in a.known.items() if at in b.known)


def _nearness(gap: int) -> float:
    return HALF_NEAR / (HALF_NEAR + abs(gap))


def overlap(a: Option, b: Option, exactly: bool = False) -> bool:
    """Whether two options of one table have the same values, or else values that hold each other."""
    both = [x == y if exactly else x in y or y in x for x, y in zip(a.values, b.values, strict=True) if x and y]
    # Values that never vary may be equal by chance.
    return bool(both) and sum(both) >= TWINS * len(both) and (len(set(a.values)) > 2 or a.offer.place is b.offer.place)


def with_columns(
    schema: Schema, places: Mapping[int, Place], main: str, chosen: Mapping[Wish, Option | None]
) -> Schema:
    """The schema with just these columns. A wish without an option gets one that is always empty."""

    def order(field: Field) -> int:
        return place.order if (place := place_of(field, schema, places)) else len(places)

    names: dict[Ref, str] = {}
    for wish, option in chosen.items():
        table = schema.table(option.offer.table) if option else schema.tables[0]
        fields = list(table.fields)
        if option and not option.offer.is_new and (table.name, option.offer.field.name) not in names:
            field = table.field(option.offer.field.name)
            at = fields.index(field)
            del fields[at]
        else:
            field = _new_field(numbered(wish.name, {field.name for field in fields}), option)
            # Fields stand in page order, with metadata last.
            at = next((at for at, other in enumerate(fields) if order(other) > order(field)), len(fields))
        fields.insert(at, replace(field, required=True) if wish.required else field)
        schema = schema.with_table(replace(table, fields=tuple(fields)))
        names[Ref(table.name, field.name)] = wish.name
    schema = keeping(with_main(schema, main), list(names))
    # Other fields that have the wanted names give way, even the lists that hold the rows.
    taken = {*names.values(), *(field.name for each in schema.tables for field in each.fields)}
    lists = [Ref(each.parent, each.name) for each in schema.tables if each.parent and each.name in names.values()]
    return renamed(schema, {ref: numbered(f"{ref.field}_list", taken) for ref in lists} | names)


def _new_field(name: str, option: Option | None) -> Field:
    if option is None:
        return Field(name, (Source(PAGE, NOTHING),), filled=0)
    old = option.offer.field
    if not option.offer.is_new:
        return replace(old, name=name, core=False)
    values = [*option.values, *map(old.cut.apply, saved_strings(option.match.origin))]
    field = describe(Field(name, old.sources, old.cut, first=old.first), values)
    return replace(field, label=old.label or label_at(option.offer.place), filled=round(option.column.filled, 2))
