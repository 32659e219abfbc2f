"""Which fields are the default columns: from the one of most worth down, each that adds something to the table."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from roadrunner.page.words import words_in
from roadrunner.schema.candidates import CHARACTERS_READ, Candidate, Draft
from roadrunner.schema.names import NOTHING
from roadrunner.schema.scoring import Features, chance
from roadrunner.schema.worth import texts_in

# Rows in which columns are compared.
ROWS_COMPARED = 60
# Fields on either side that are a field's neighbours.
NEIGHBOURS = 3
# With less worth than this, nothing that the table lacks makes a field a column.
HOPELESS = -5.0
# A column is short if it has no more words than this many times those of the field that it is compared with.
SHORT = 4
# Up to this many columns, a table is read at a glance.
NARROW = 6


def contenders(draft: Draft) -> Iterator[tuple[Candidate, Features]]:
    """Each field, with what it would add to those that the caller has marked as shown so far."""
    members = [field for field in draft.members if not field.is_copy and field.present]
    texts = [field for field in members if field.is_visible]
    positions = {field: index for index, field in enumerate(texts)}
    shown: list[Candidate] = []
    sizes: dict[Candidate, int] = {}
    holders: dict[tuple[int, str, bool], list[Candidate]] = defaultdict(list)
    for field in sorted((field for field in members if field.worth > HOPELESS), key=_turn):
        bag = _bag(field)
        sizes[field] = size = max(1, len(bag))
        shared = Counter(other for word in bag for other in holders.get(word, ()))
        in_short = sum(any(sizes[other] <= SHORT * size for other in holders.get(word, ())) for word in bag)
        at = positions.get(field)
        near = (
            []
            if at is None or field.inner
            else [f for f in texts[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1] if f is not field]
        )
        name, sureness = next(iter(field.names.items()))
        namesakes = [other for other in shown if name == next(iter(other.names))]
        likenesses = {other: count / math.sqrt(size * sizes[other]) for other, count in shared.items()}
        closest = max(likenesses, key=likenesses.__getitem__, default=field)
        likeness, is_distinct = likenesses.get(closest, 0), field.is_text and len({"", field.label, closest.label}) == 3
        yield (
            field,
            {
                "any field": 1,
                "worth": field.worth,
                "is much like another column": likeness**2,
                "is like a column with another label": likeness**2 * is_distinct,
                "is made of other columns": (in_short / size) ** 2,
                "is unseen, and made of other columns": (in_short / size) * (not field.is_visible and not field.is_url),
                "is part of another column": (max(shared.values(), default=0) / size) ** 2,
                "has good neighbours": fmean(chance(other.worth) for other in near) - 1 / 2 if near else 0,
                "has a sure name": sureness * (NOTHING not in field.proposals[name]),
                "has another column's name": bool(namesakes),
                "is metadata for another column": bool(namesakes) and not field.is_visible,
                "has another column's label": bool(field.label) and any(f.label == field.label for f in shown),
                "is the first link or picture": field.is_url
                and not any(f.is_url and f.is_picture == field.is_picture for f in shown),
                "links a column": field.read == "@href" and bool(texts_in(field, shown)),
                "comes late in a wide table": (lateness := math.log(max(1, len(shown) / NARROW)) / 2),
                "is one more labelled fact": lateness * field.features.get("is one of many labelled facts", 0),
            },
        )
        if field.shown:
            shown.append(field)
            for word in bag:
                holders[word].append(field)


def _turn(field: Candidate) -> tuple[bool, float]:
    """The window's title is mostly other columns strung together, so it waits for them."""
    return "title" in field.tags, -field.worth


def _bag(field: Candidate) -> set[tuple[int, str, bool]]:
    """The words of each row, less those that all rows have, such as a unit or a host."""
    cells = {row: set(words_in(v[:CHARACTERS_READ])) for row, v in enumerate(field.values[:ROWS_COMPARED]) if v}
    common = set.intersection(*cells.values()) if cells else set()
    return {(row, word, field.is_url) for row, words in cells.items() for word in words - common or words}
