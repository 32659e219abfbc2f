"""Fields that were chosen for a column, by `--want`, `--like` or `pick`, and the schema that has just those columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from roadrunner.fields.observed import ObservedField, ObservedTable
from roadrunner.fields.scoring import Features, Weights, score
from roadrunner.fields.wishes import Wish
from roadrunner.schema.edits import keeping, renamed, with_main
from roadrunner.schema.model import UNFOUND, Field, Ref, Schema, numbered
from roadrunner.schema.profiles import describe

# Two options are one if this share of their values are equal.
TWINS = 0.8
# An alternative that is within so many points of the choice is reported, up to so many of them.
CLOSE, ALTERNATIVES = 1.25, 3
LONGEST_QUOTE = 60


class Choice(NamedTuple):
    points: float
    field: ObservedField
    features: Features


def ranked(options: Mapping[ObservedField, Features], weights: Weights) -> list[Choice]:
    choices = [Choice(score(features, weights), field, features) for field, features in options.items()]
    return sorted(choices, key=lambda choice: -choice.points)


def rivals_of(choices: Sequence[Choice], within: float = CLOSE) -> list[Choice]:
    """The runners-up that would give another column than the first choice does, and not just more or less of it."""
    distinct = list(choices[:1])
    for choice in choices[1:]:
        is_other = not any(is_twin(choice.field, each.field, exactly=False) for each in distinct)
        if is_other and choice.points >= choices[0].points - within and len(distinct) <= ALTERNATIVES:
            distinct.append(choice)
    return distinct[1:]


def is_twin(a: ObservedField, b: ObservedField, exactly: bool = True) -> bool:
    """Whether two fields of one table are one fact, or else have values that hold each other."""
    if not a.is_part and not b.is_part and (a.origin or a) in (b.origin or b).fact:
        return True
    both = [x == y if exactly else x in y or y in x for x, y in zip(a.values, b.values, strict=True) if x and y]
    # Values that never vary may be equal by chance.
    return bool(both) and sum(both) >= TWINS * len(both) and (a.varies or a.place is b.place or not exactly)


def quoted(text: str) -> str:
    return repr(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…")


def with_columns(schema: Schema, page: ObservedTable, main: str, chosen: Mapping[Wish, ObservedField | None]) -> Schema:
    """The schema with just these columns. A wish without a field gets one that is always empty."""
    # Fields stand in page order, with metadata last.
    order = {(table.name, f.name): (f.is_metadata, f.place.order) for table in page.family() for f in table.members}
    names: dict[Ref, str] = {}
    for wish, observed in chosen.items():
        table = schema.table(observed.home.name) if observed else schema.tables[0]
        fields = list(table.fields)
        if observed and observed.saved and (table.name, observed.saved.name) not in names:
            at = fields.index(field := table.field(observed.saved.name))
            del fields[at]
        else:
            field = _new_field(numbered(wish.name, {field.name for field in fields}), observed)
            own = order[table.name, field.name] = (
                (observed.is_metadata, observed.place.order) if observed else (True, 0)
            )
            at = next((at for at, other in enumerate(fields) if order[table.name, other.name] > own), len(fields))
        fields.insert(at, replace(field, required=True) if wish.required else field)
        schema = schema.with_table(replace(table, fields=tuple(fields)))
        names[Ref(table.name, field.name)] = wish.name
    schema = keeping(with_main(schema, main), list(names))
    # Other fields that have the wanted names give way, even the lists that hold the rows.
    taken = {*names.values(), *(field.name for each in schema.tables for field in each.fields)}
    lists = [Ref(each.parent, each.name) for each in schema.tables if each.parent and each.name in names.values()]
    return renamed(schema, {ref: numbered(f"{ref.field}_list", taken) for ref in lists} | names)


def _new_field(name: str, field: ObservedField | None) -> Field:
    if field is None:
        return Field(name, (UNFOUND,), filled=0)
    if field.saved:
        return replace(field.saved, name=name, core=False)
    own = field if field.home is field.table or not field.origin else field.origin
    described = describe(replace(field.spec, name=name), [*own.values, *map(field.cut.apply, own.saved_strings)])
    return replace(described, filled=round(own.expected, 2))
