"""Joins slots that are one field: a name that is a link on some pages, and plain text on others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean

from roadrunner.fields.observed import NEARLY_ALWAYS, ObservedField
from roadrunner.fields.vocabulary import DATA_WORDS, MEANINGS
from roadrunner.page.dom import STRUCK
from roadrunner.page.metadata import LINKED_DATA
from roadrunner.schema.profiles import ODD

# Slots with no label or mark in common are one field only if no more than this many others stand between them.
NEIGHBOURS = 2
# Values of each that are tried in the other's profile.
VALUES_TRIED = 5


def joined(fields: Sequence[ObservedField]) -> list[ObservedField]:
    """Slots are one field if they are never filled together, hold like values, and the page treats them alike."""
    media = defaultdict(list)
    for at, field in enumerate(fields):
        if not field.cut.delimiters and field.filled < 1:
            media[_medium(field)].append((at, field))
    rows = {field: sum(1 << row for row, value in enumerate(field.values) if value) for field in fields}
    pairs = [
        (sureness, a, b)
        for medium in media.values()
        for (i, a), (j, b) in combinations(medium, 2)
        if not rows[a] & rows[b] and (sureness := _sureness(a, b, j - i - 1))
    ]
    groups = {field: [field] for field in fields}
    for _, a, b in sorted(pairs, key=lambda pair: -pair[0]):
        both = sorted({*groups[a], *groups[b]}, key=fields.index)
        if all(not rows[x] & rows[y] and not _conflict(x, y) for x, y in combinations(both, 2)):
            groups.update(dict.fromkeys(both, both))
    return [_as_one(group) for field, group in groups.items() if field is group[0]]


def _medium(field: ObservedField) -> object:
    """A property of JSON-LD is the same whether the page describes a film or a series."""
    if field.is_metadata:
        return ".".join(field.keys[field.read.startswith(LINKED_DATA) :])
    return field.is_embedded, field.is_picture or ("" if field.is_text else field.read)


def _conflict(a: ObservedField, b: ObservedField) -> bool:
    has_other_label = a.label and b.label and a.label.casefold() != b.label.casefold()
    return bool(has_other_label or _is_former(a) != _is_former(b) or (a.cut != b.cut and any(a.cut) and any(b.cut)))


def _is_former(field: ObservedField) -> bool:
    return not (field.tags.isdisjoint(STRUCK) and MEANINGS["old_price"].same.isdisjoint(field.own_words))


def _sureness(a: ObservedField, b: ObservedField, between: int) -> float:
    """0 if they are two fields."""
    if _conflict(a, b):
        return 0
    if a.is_metadata:
        return 3
    if a.label and b.label:
        return 3 if a.follows_label == b.follows_label else 0
    marks = [_marks(field) for field in (a, b)]
    is_alike = marks[0] == marks[1] and (bool(marks[0]) or between <= NEIGHBOURS)
    if not is_alike and (between > NEIGHBOURS or a.is_embedded):
        return 0
    if a.label or b.label or not _hold_the_same(a, b):
        return 0
    is_complete = a.filled + b.filled >= NEARLY_ALWAYS and all(f.varies or len(f.present) == 1 for f in (a, b))
    return 2 * is_alike + is_complete + (not a.distinct.isdisjoint(b.distinct))


def _hold_the_same(a: ObservedField, b: ObservedField) -> bool:
    known = [field.own_words & DATA_WORDS for field in (a, b)]
    if a.kind != b.kind or (all(known) and known[0].isdisjoint(known[1])):
        return False
    small, large = sorted((a, b), key=lambda field: len(field.distinct))
    return fmean(map(large.profile.surprise, small.sample[:VALUES_TRIED])) < ODD / 2


def _marks(field: ObservedField) -> set[str]:
    if field.is_embedded:
        return {*field.keys[-2:]}
    around = field.table.captions.around(field.place)
    return {mark for element in around for mark in (*element.marks, *["h1"] * (element.tag == "h1"))}


def _as_one(group: list[ObservedField]) -> ObservedField:
    if len(group) == 1:
        return group[0]
    group = sorted(group, key=lambda field: -field.filled)
    return replace(
        group[0],
        sources=tuple(source for field in group for source in field.sources),
        values=list(map("".join, zip(*(field.values for field in group), strict=True))),
        cut=next((field.cut for field in group if any(field.cut)), group[0].cut),
        label=next((field.label for field in group if field.label), ""),
    )
