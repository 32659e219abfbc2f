"""`--want` and `--like`: the columns that have these names, from the table that holds them.

Two questions are asked for each wish: which option suits it best (`evidence`), and whether that one is good enough. If
not, the column stays empty. The surest wish chooses first, and the others are drawn to its part of the page.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from roadrunner.fields.builder import Judged
from roadrunner.fields.choices import ALTERNATIVES, CLOSE, Choice, is_twin, quoted, ranked, rivals_of, with_columns
from roadrunner.fields.evidence import Evidence, is_only_declared, said_of
from roadrunner.fields.observed import ObservedField, ObservedTable
from roadrunner.fields.options import options_for
from roadrunner.fields.outline import Outline
from roadrunner.fields.scoring import Features, Weights, chance, score
from roadrunner.fields.weights import WEIGHTS
from roadrunner.fields.wishes import Wish
from roadrunner.schema.model import Schema

# Options for each wish that are weighed together, and tables that are tried.
SHORTLIST, TABLES_TRIED = 30, 3
# Slots between two places at which they are half as near.
HALF_NEAR = 40
# Another table gives the rows only if it holds this much more of the wishes than the one that inference chose.
LEAD_OF_MAIN_TABLE = 0.3

# An option that leads by so many points has no rival.
CLEAR_LEAD = 3

Offered = Mapping[Wish, Mapping[ObservedField, Features]]


class Pairing(NamedTuple):
    name: str
    found: bool
    is_close: bool  # another option was nearly as good
    description: str


def answered(
    judged: Judged, wishes: Sequence[Wish], weights: Mapping[str, Weights] = WEIGHTS
) -> tuple[Schema, list[Pairing]]:
    page = judged.outline.page
    names = [rival.name for rival in judged.rivals[:TABLES_TRIED]] + [page.name] * (len(judged.rivals) > 1)
    tables = [table for table in page.family() if table.name in names and (len(table.rows) > 1 or table.repeat)]
    trials = {table: settled(offered(table, judged.outline, wishes), weights) for table in tables or [page]}
    main = max(trials, key=lambda table: _held(table, trials[table]) + LEAD_OF_MAIN_TABLE * (table.name == names[0]))
    choices = trials[main]
    chosen = {wish: own[0].field if own and own[0].points > 0 else None for wish, own in choices.items()}
    return with_columns(judged.schema, page, main.name, chosen), [_pairing(*each, main) for each in choices.items()]


def offered(table: ObservedTable, outline: Outline, wishes: Sequence[Wish]) -> Offered:
    said = {field: said_of(field, outline) for field in options_for(table)}
    return {
        wish: {field: features for field, own in said.items() if (features := evidence.features(field, own))}
        for wish, evidence in zip(wishes, map(Evidence, wishes), strict=True)
    }


def _held(table: ObservedTable, choices: Mapping[Wish, Sequence[Choice]]) -> float:
    """The share of the wishes that a table's own rows answer. Rows like those of the known sites count too."""
    best = [own[0] for own in choices.values() if own and own[0].field.home not in table.ancestors()]
    alike = [bool(known.table.repeat) == bool(table.repeat) for wish in choices for known in wish.known.values()]
    return sum(chance(each.points / 2) for each in best) / len(choices) + LEAD_OF_MAIN_TABLE * fmean(alike or [0])


def settled(offers: Offered, weights: Mapping[str, Weights]) -> dict[Wish, list[Choice]]:
    """Each wish's options, best first. The first one's points are the log of the odds that it is right."""
    result = {wish: _ranked(wish, options, weights)[:SHORTLIST] for wish, options in offers.items()}
    leaders = {wish: own[0] for wish, own in result.items() if own}
    chosen: dict[Wish, ObservedField] = {}
    for wish in sorted(leaders, key=lambda wish: -leaders[wish].points):
        # A list has one name, so it is never shared.
        free = [each for each in result[wish] if not each.field.inner or each.field not in chosen.values()]
        together = {each.field: {**each.features, **_company(wish, each.field, leaders, chosen)} for each in free}
        result[wish] = own = _ranked(wish, together, weights)
        if own and own[0].points > 0:
            leaders[wish], chosen[wish] = own[0], own[0].field
    return result


def _ranked(wish: Wish, options: Mapping[ObservedField, Features], weights: Mapping[str, Weights]) -> list[Choice]:
    choices = ranked(options, weights["option"])
    shift = score(acceptance(wish, choices), weights["answer"]) - choices[0].points if choices else 0
    return [each._replace(points=each.points + shift) for each in choices]


def acceptance(wish: Wish, choices: Sequence[Choice]) -> Features:
    """What tells whether the best option is the column, and not just the nearest thing to it."""
    points, rivals = choices[0].points, _rivals(choices, CLEAR_LEAD)
    return {
        "any answer": 1,
        "is for a known column": bool(wish.known),
        "suits the wish": points,
        "has a close rival": 1 - (points - rivals[0].points) / CLEAR_LEAD if rivals else 0,
    }


def _rivals(choices: Sequence[Choice], within: float) -> list[Choice]:
    """A piece that could be cut from some string is no rival."""
    return rivals_of([choices[0], *(each for each in choices[1:SHORTLIST] if not each.field.is_part)], within)


def _company(
    wish: Wish, field: ObservedField, leaders: Mapping[Wish, Choice], chosen: Mapping[Wish, ObservedField]
) -> Features:
    near, total, is_declared = 0.0, 1.0, is_only_declared(field)
    for other, (points, anchor, _) in leaders.items():
        if other is not wish and anchor.is_visible and (field.is_visible or is_declared):
            distance = HALF_NEAR if is_declared else abs(field.place.order - anchor.place.order)
            near += chance(points) * HALF_NEAR / (HALF_NEAR + distance)
            total += chance(points)
    # Columns share their values only if they did on a known site.
    rivals = [taken for other, taken in chosen.items() if not _were_equal(wish, other)]
    return {
        "is near the other columns": near / total,
        "has another column's values": any(is_twin(field, taken) for taken in rivals),
    }


def _were_equal(a: Wish, b: Wish) -> bool:
    return any(own.profile.count and own.profile == b.known[at].profile for at, own in a.known.items() if at in b.known)


def _pairing(wish: Wish, choices: Sequence[Choice], table: ObservedTable) -> Pairing:
    name = wish.name
    if not choices or choices[0].points <= 0:
        nearest = [choices[0], *rivals_of(choices, float("inf"))][:ALTERNATIVES] if choices else []
        hint = f"the nearest: {', '.join(map(_described, nearest))}"
        hint = hint if nearest else f"the pages have {', '.join(field.name for field in table.members if field.shown)}"
        return Pairing(
            name, False, False, f"{name} stays empty, as nothing matches it well; {hint}; `roadrunner pick` can set it"
        )
    # A rival counts if it would have been taken too, or if it lost by very little.
    least = min(0, choices[0].points - CLOSE / 2)
    if rivals := [_described(each) for each in _rivals(choices, CLOSE) if each.points > least]:
        text = f"{name} is ambiguous: took {_described(choices[0])}, but it may be {' or '.join(rivals)}"
        return Pairing(name, True, True, f"{text}; `roadrunner pick` can set it")
    return Pairing(name, True, False, f"{name}: {_described(choices[0])}")


def _described(choice: Choice) -> str:
    field = choice.field
    name = (field.origin or field).name or (f"the value of {field.label!r}" if field.label else ".".join(field.keys))
    name = name or (f"an attribute {field.read[1:]}" if field.read.startswith("@") else "a text")
    return f"{'part of ' * field.is_part}{name} ({quoted(field.present[0])})"
