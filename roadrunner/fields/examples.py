"""Finds the fields that give a name's examples, whole or through a cut."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from roadrunner.errors import RoadrunnerError
from roadrunner.fields.choices import quoted
from roadrunner.fields.example_cuts import best_cut
from roadrunner.fields.observed import ObservedField
from roadrunner.fields.saved import Observation
from roadrunner.fields.wishes import Example, Wish, is_alike, is_same, squeezed
from roadrunner.schema.edits import find
from roadrunner.schema.model import Cut

# Strings that a cut is tried on, and rows that cuts are drawn from: more change nothing, and take time.
STRINGS_TRIED = 30
ROWS_TRIED = 3
# The text of a whole section holds every value in it, and is no string to cut them from.
LONGEST_SURROUNDINGS = 400
# Values offered when an example is not there, and how like it they must be.
NEAREST, NEAR_ENOUGH = 3, 0.4


class Match(NamedTuple):
    field: ObservedField
    rows: list[int]  # of its table, where each example stands
    is_exact: bool = True
    promise: float = 0.0  # of its cut


def matches_for(wish: Wish, observation: Observation) -> list[Match]:
    """The examples are on the first page."""
    fields = [_pinned(wish, observation)] if wish.pin else observation.fields
    if not any(each.text for each in wish.examples):
        rows = _rows_of(wish.examples, fields[0], is_same)
        if len(rows) < len(wish.examples):
            count = len(_cells(fields[0]))
            raise RoadrunnerError(f"{wish.name}: {wish.pin} has {count} rows on the page; name one of those")
        return [Match(fields[0], rows)]
    # Examples that are not rows of one list may be the lines of one value.
    joined = [[Example(" ".join(each.bare for each in wish.examples))]] if len(wish.examples) > 1 else []
    for examples in (wish.examples, *joined):
        if found := [match for field in fields for match in _matches(field, examples)]:
            return [match for match in found if not _is_item_cut_out(match.field, found)]
    raise RoadrunnerError(_absence(wish, fields))


def _is_item_cut_out(field: ObservedField, matches: Sequence[Match]) -> bool:
    """Cutting an item out of the text around its list would lose the other items."""
    inner = (each.field for each in matches if not each.field.is_part and each.field.home is not field.home)
    return field.is_part and not field.is_metadata and any(each.place.is_under(field.place.term) for each in inner)


def _pinned(wish: Wish, observation: Observation) -> ObservedField:
    address = wish.pin if wish.pin.startswith("/") else ".".join(find(observation.schema, wish.pin))
    if field := observation.field_at(address):
        return field
    raise RoadrunnerError(
        f"@{wish.pin} names no place in this wrapper; leave out @{wish.pin}, or make the report again"
    )


def _cells(field: ObservedField) -> list[str]:
    return field.values[: field.table.pages.count(0)]


def _matches(field: ObservedField, examples: Sequence[Example]) -> Iterator[Match]:
    if rows := _rows_of(examples, field, is_same):
        yield Match(field, rows)
    elif match := _best_cut(field, examples):
        yield match
    elif rows := _rows_of(examples, field, is_alike):
        # A list's separators are not on the page, so the user could not have copied them.
        yield Match(field, rows, is_exact=bool(field.inner))
    elif field.table.parent and (rows := _rows_of(examples, lifted := field.lifted(), is_alike)):
        yield Match(lifted, rows)


def _rows_of(examples: Sequence[Example], field: ObservedField, agrees: Callable[[str, Example], bool]) -> list[int]:
    """A row for each example, or none at all. Of rows with equal values, the next after the last example counts."""
    chosen: list[int] = []
    for example in examples:
        found = [at for at, text in enumerate(_cells(field)) if example.row in (None, at) and agrees(text, example)]
        if not found:
            return []
        last = chosen[-1] if chosen else -1
        chosen.append(min(found, key=lambda at: (at in chosen, at < last)))
    return chosen


def _best_cut(field: ObservedField, examples: Sequence[Example]) -> Match | None:
    value = next((each.bare for each in examples if each.text), "")
    wanted, longest = squeezed(value), len(value) + LONGEST_SURROUNDINGS
    texts = dict.fromkeys(field.strings[: len(_cells(field))])
    holders = [text for text in texts if len(text) <= longest and wanted in squeezed(text)][:ROWS_TRIED]
    if not value or not holders or field.inner:
        return None
    known = [text for text in dict.fromkeys((*field.saved_strings, *field.strings)) if text][:STRINGS_TRIED]

    def rows_by(cut: Cut) -> list[int]:
        return _rows_of(examples, field.cut_by(cut), is_same)

    cuts = [best_cut(text, value, [other for other in known if other != text], rows_by) for text in holders]
    best = max(filter(None, cuts), key=lambda each: each[1], default=None)
    return best and Match(field.cut_by(best[0]), rows_by(best[0]), promise=best[1])


def _absence(wish: Wish, fields: Sequence[ObservedField]) -> str:
    lost = [each for each in wish.examples if not any(any(_matches(field, [each])) for field in fields)]
    if not lost:
        return f"the examples for {wish.name} are on the page, but not in one field; give each its own name"
    texts = dict.fromkeys(text for field in fields for text in _cells(field) if text)
    near = ", ".join(map(quoted, _nearest(lost[0].bare, list(texts))))
    where = f"in {wish.pin}" if wish.pin else "on the page"
    if lost[0].row is not None:
        where = f"in row {lost[0].row + 1} of {wish.pin}"
    advice = f"the nearest values are {near}" if near else "copy a value from the page, or see `roadrunner report`"
    if any(squeezed(lost[0].bare) in squeezed(text) for text in texts) and not near and not wish.pin:
        return f"{wish.name}: {quoted(lost[0].text)} is only a piece of a value; give more of its text"
    return f"{wish.name}: {quoted(lost[0].text)} is not {where}; {advice}"


def _nearest(value: str, texts: Sequence[str]) -> list[str]:
    matcher = SequenceMatcher(b=value.casefold()[:LONGEST_SURROUNDINGS], autojunk=False)
    ratios = {}
    for text in texts:
        matcher.set_seq1(text.casefold()[:LONGEST_SURROUNDINGS])
        if matcher.real_quick_ratio() >= NEAR_ENOUGH <= matcher.quick_ratio() and matcher.ratio() >= NEAR_ENOUGH:
            ratios[text] = matcher.ratio()
    return sorted(ratios, key=lambda text: -ratios[text])[:NEAREST]
