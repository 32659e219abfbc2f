"""Everything that could fill a column of a table: its fields, their parts, and the fields above and below it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from roadrunner.fields.example_cuts import USUALLY, best_cut, likely_parts
from roadrunner.fields.observed import ObservedField, ObservedTable
from roadrunner.page.currencies import SIGNS
from roadrunner.page.kinds import FILLER, WORDS
from roadrunner.page.tokens import COLONS
from roadrunner.schema.model import AND, Cut

# Longer strings are prose, whose punctuation parts no values. So many strings of a field are searched for parts.
LONGEST_CUT, STRINGS_CUT = 150, 8
# Less worth than this makes a field machinery or margin, whose parts are no better.
WORTH_CUTTING = -3.0
_MONTH = r"\p{L}{3,10}\.?"
# Parts that are known by their form, wherever they stand in a string: a date, a year, a price, a currency.
_PATTERNS = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|(?:\d\d?\.? {_MONTH}|{_MONTH} \d\d?,) \d{{4}}",
    r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![\d]|[.,]\d)",
    rf"[{SIGNS}] ?\d(?:[\d.,]*\d)?|\d(?:[\d., ]*\d)? ?[{SIGNS}]",
    rf"[{SIGNS}]|\b[A-Z]{{3}}\b",
)


def options_for(table: ObservedTable) -> list[ObservedField]:
    own = [*table.members, *filter(_may_be_asked_for, table.others)]
    above = [_handed_down(field, table) for outer in table.ancestors() for field in outer.fields if field.worth > 0]
    above += [_handed_down(f, table) for outer in table.ancestors() for f in outer.others if f.is_metadata]
    below = [each for child in table.children for field in child.fields if not field.is_copy for each in _lifted(field)]
    options, seen = [], set()
    for field in (*own, *below, *above, *(part for each in own for part in parts_of(each))):
        values = tuple(field.values)
        is_again = values in seen and (field.origin or field.is_whole) and field not in own[: len(table.members)]
        if field.present and field.kind != FILLER and not is_again:
            seen.add(values)
            options.append(field)
    return options


def _may_be_asked_for(field: ObservedField) -> bool:
    """Of what is no field of the wrapper, styles never may, and constants only under a key or a label."""
    if field.varies or field.keys:
        return field.read != "@class"
    value = field.present[0]
    return field.follows_label and not value.endswith(COLONS) and value.casefold() != field.label.casefold()


def _handed_down(field: ObservedField, table: ObservedTable) -> ObservedField:
    """The field of a table further up, repeated in each row."""
    owners, outer = table.owners, table.parent
    while outer and outer is not field.table:
        owners, outer = [outer.owners[owner] for owner in owners], outer.parent
    return replace(field, table=table, values=[field.values[owner] for owner in owners], origin=field)


def _lifted(field: ObservedField) -> Iterator[ObservedField]:
    if field.varies:
        yield (cell := field.lifted())
        if cell.share(lambda value: AND in value):
            yield field.lifted(first=True)


def parts_of(field: ObservedField) -> Iterator[ObservedField]:
    if (
        field.inner
        or field.origin
        or field.is_url
        or field.length > LONGEST_CUT
        or not field.fact
        or field.worth < WORTH_CUTTING
    ):
        return
    strings = {value: text for value, text in zip(field.values, field.strings, strict=True) if value}
    values = list(strings)[:STRINGS_CUT]
    for pattern in _PATTERNS if any(map(str.isdigit, "".join(values))) else ():
        part = field.cut_by(field.cut._replace(pattern=pattern))
        if len(part.present) >= USUALLY * len(field.present):
            yield part
    for parts in likely_parts(values) if field.kind == WORDS else ():
        (text, wanted), *others = [(strings[value], part) for value, part in parts.items()]
        if wanted and (best := best_cut(text, wanted, [whole for whole, _ in others], partial(_holds, others))):
            yield field.cut_by(best[0])


def _holds(examples: Sequence[tuple[str, str]], cut: Cut) -> bool:
    return sum(cut.apply(whole) == part for whole, part in examples) >= USUALLY * len(examples)
