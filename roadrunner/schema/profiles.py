"""What a field's sample values were like: enough to show, type and recognize the field without the pages."""

from collections.abc import Sequence
from dataclasses import replace

from roadrunner.schema.model import Field
from roadrunner.schema.readings import choose_reading

EXAMPLES = 3
LONGEST_EXAMPLE = 80


def describe(field: Field, values: Sequence[str]) -> Field:
    """The field with its examples, reading and profile. `values` has an entry, perhaps empty, for each row."""
    present = [value for value in values if value]
    distinct = list(dict.fromkeys(present))
    return replace(
        field,
        filled=round(len(present) / max(1, len(values)), 2),
        examples=tuple(map(_shortened, distinct[:EXAMPLES])),
        reading=choose_reading(distinct, field.name) if distinct and not field.is_list and not field.is_url else None,
    )


def _shortened(value: str) -> str:
    return value if len(value) <= LONGEST_EXAMPLE else value[: LONGEST_EXAMPLE - 1] + "…"
