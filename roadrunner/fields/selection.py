"""Which facts are the default columns: from the one of most worth down, each that adds something to the table."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from statistics import fmean

from roadrunner.fields.facts import bag_of
from roadrunner.fields.names import NOTHING
from roadrunner.fields.observed import FEW_WORDS, ObservedField, ObservedTable
from roadrunner.fields.scoring import Features, chance
from roadrunner.fields.vocabulary import MEANINGS
from roadrunner.fields.worth import LABELLED_FACT

# Fields on either side that are a field's neighbours.
NEIGHBOURS = 3
# With less worth than this, nothing that the table lacks makes a field a column.
HOPELESS = -4.0
# Up to this many columns, a table is read at a glance.
NARROW = 6


def contenders(table: ObservedTable) -> Iterator[tuple[ObservedField, Features]]:
    """Each fact's best field, with what it would add to those that the caller has marked as shown so far."""
    for field in table.members:
        field.shown, field.chance = False, 0.0
    members = [field for field in table.members if not field.is_copy and field.present]
    texts = [field for field in members if field.is_visible and not table.repeat]
    shown: list[ObservedField] = []
    # The window's title is mostly other columns strung together, so it waits for them.
    for field in sorted(members, key=lambda field: ("title" in field.tags, -field.worth)):
        if field.worth > HOPELESS and not any(_is_one_list(field, other) for other in shown):
            yield field, _features(field, shown) | {"has good neighbours": _neighbours(field, texts)}
            shown += [field] * field.shown


def expected_mistakes(table: ObservedTable) -> float:
    """The share of its columns that should be junk, plus the share of the wanted ones that it should lack."""
    chances = [field.chance for field in table.members]
    shown = [each for each in chances if each > 1 / 2]
    return 1 - fmean(shown) + 1 - sum(shown) / sum(chances) if shown else 1


def _is_one_list(a: ObservedField, b: ObservedField) -> bool:
    """Whether one is a list's whole text, and the other a field of that list."""
    return a.home is b.inner or b.home is a.inner


def _features(field: ObservedField, shown: list[ObservedField]) -> dict[str, float]:
    name, sureness = next(iter(field.names.items()))
    # Any picture can be called an image.
    is_named, label = NOTHING not in field.proposals[name] and not field.is_picture, field.label.casefold()
    is_taken = is_named and any(name == next(iter(other.names)) for other in shown)
    # Labelled facts are easy to read past, so a table of them may be as wide as it likes.
    width = sum(1 - other.features.get(LABELLED_FACT, 0) / 2 for other in shown)
    return {
        "any field": 1,
        "worth": field.worth,
        "has a common name": sureness * (is_named and name in MEANINGS and not is_taken),
        "has another column's label": bool(label) and any(other.label.casefold() == label for other in shown),
        "is nearly another column": max((_overlap(field, other) for other in shown), default=0),
        "is one more price": field.kind == "price" and math.log1p(sum(other.kind == "price" for other in shown)),
        "is one more picture": field.is_picture and any(other.is_picture for other in shown),
        "comes late in a wide table": math.log(max(1, width / NARROW)) / 2 * (1 - field.features.get(LABELLED_FACT, 0)),
    }


def _overlap(field: ObservedField, other: ObservedField) -> float:
    """From 0 to 1: how nearly two fields have the same words, row by row, though they are not one fact."""
    ours, theirs = bag_of(field), bag_of(other)
    return (len(ours & theirs) / max(len(ours), len(theirs))) ** 2 if len(ours) > FEW_WORDS else 0


def _neighbours(field: ObservedField, texts: list[ObservedField]) -> float:
    at = bisect_left(texts, field.place.order, key=lambda other: other.place.order)
    near = [chance(other.worth) for other in texts[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1] if other is not field]
    return fmean(near) - 1 / 2 if near and not field.keys and "title" not in field.tags else 0
