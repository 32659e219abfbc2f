"""The questions that make the default table of the observed fields, in the order in which they are asked.

1. Would a person want this fact? (`worth`)
2. Which fact is the row's title (`titles`), and what is each called? (`names`)
3. Does it add something to the table? (`selection`)
4. Which table is the main one? (`main_table`)

Each is answered by a weighted sum of named features (`scoring`). `benchmarks/fit.py` fits the weights (`weights`).
"""

from collections.abc import Mapping
from typing import TypeVar

from roadrunner.fields.facts import best_first
from roadrunner.fields.main_table import table_features
from roadrunner.fields.names import Namer
from roadrunner.fields.observed import ObservedTable
from roadrunner.fields.outline import Outline
from roadrunner.fields.scoring import Features, Weights, chance, chances, reasons, score
from roadrunner.fields.selection import contenders
from roadrunner.fields.titles import title_features
from roadrunner.fields.worth import features_of
from roadrunner.schema.model import ITEM_TEXT

# Features that every field has, so they are no reason for or against one.
_BASELINE = ("any field", "is in a record", "worth")
_Rival = TypeVar("_Rival")


def decide(table: ObservedTable, outline: Outline, weights: Mapping[str, Weights]) -> None:
    weigh(table, outline, weights["worth"])
    name(table, outline, weights)
    select(table, weights["column"])


def weigh(table: ObservedTable, outline: Outline, weights: Weights) -> None:
    members = table.members
    for field in members:
        field.features = field.features or features_of(field, outline)
        field.worth = score(field.features, weights)
    for fact in [field.fact for field in members if not field.is_copy]:
        witness = max(fact, key=lambda field: field.worth)
        best_first(fact)
        fact[0].worth = witness.worth
        fact[0].why = tuple(reasons(witness.features, weights, witness.worth < 0, _BASELINE))


def name(table: ObservedTable, outline: Outline, weights: Mapping[str, Weights]) -> None:
    namer = Namer(table, outline, _ranking(title_features(table, outline), weights["title"]))
    # Links come last, as they may be named after their text.
    for field in sorted(table.members, key=lambda field: field.is_url):
        field.proposals = namer.proposals(field)
        field.names = _ranking(field.proposals, weights["name"])


def select(table: ObservedTable, weights: Weights) -> None:
    members = table.members
    for field, features in contenders(table):
        field.chance = chance(score(features, weights))
        field.shown = field.chance > 1 / 2
        if field.shown != (field.worth > 0):
            field.why = tuple(reasons(features, weights, not field.shown, _BASELINE))
    # A list needs something to show for its items, however little that is worth as a column.
    texts = [field for field in members if not field.is_url and field.present] or table.fields
    if not any(row.get(ITEM_TEXT) for row in table.rows) and table.repeat and not table.place.is_embedded:
        texts = [field for field in table.fields if field.is_picture] or texts
    if table.fields and not any(field.shown for field in texts):
        max(texts, key=lambda field: (not field.is_copy, field.worth)).shown = True


def rank(outline: Outline, weights: Weights) -> dict[ObservedTable, float]:
    """The tables, best first, each with the chance that it is the main one."""
    return _ranking(table_features(outline), weights)


def _ranking(rivals: Mapping[_Rival, Features], weights: Weights) -> dict[_Rival, float]:
    sureness = chances([score(features, weights) for features in rivals.values()])
    return dict(sorted(zip(rivals, sureness, strict=True), key=lambda pair: -pair[1]))
