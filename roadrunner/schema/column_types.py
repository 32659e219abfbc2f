"""Readings that the sample alone does not settle: those that a locale gives, and those that the user sets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from roadrunner.errors import RoadrunnerError
from roadrunner.schema import readings
from roadrunner.schema.locales import Conventions, conventions
from roadrunner.schema.model import Field, Schema
from roadrunner.schema.readings import COMMA, INTEGERS, OPEN, POINT, TEXT, UNMARKED

TYPES = ("text", "integer", "decimal", "date")


def localized(schema: Schema, locale: str) -> Schema:
    """The schema with its open readings settled as the locale writes. What the sample has settled stays."""
    usage = _conventions(locale)
    tables = [
        replace(table, fields=tuple(replace(field, reading=_settled(field, usage)) for field in table.fields))
        for table in schema.tables
    ]
    return replace(schema, tables=tuple(tables))


def _conventions(locale: object) -> Conventions:
    if not isinstance(locale, str):
        raise RoadrunnerError(f"a locale is named by a str such as 'de', not by {locale!r}")
    return conventions(locale)


def _settled(field: Field, usage: Conventions) -> str | None:
    reading = field.reading
    if reading is None and not field.is_list and not field.is_url:
        # Files of format 1 have no open readings, but their examples may show one.
        reading = readings.choose_reading(field.examples, field.name)
        reading = reading if reading and reading.startswith(OPEN) else None
    settled = reading and _in_locale(reading, usage)
    return settled if settled and _readable(settled, field.examples) == len(field.examples) else field.reading


def _style_of(usage: Conventions) -> str:
    return {".": POINT, ",": COMMA}.get(usage.decimal_mark, UNMARKED)


def _in_locale(reading: str, usage: Conventions) -> str | None:
    style = _style_of(usage)
    kind, form, currency = [*reading.split(":"), "", ""][:3]
    if form == "named" and not currency:
        return f"date:named:{usage.name}"
    if kind == OPEN and form == "date":
        return f"date:{usage.order}" if usage.order in ("dmy", "mdy") else None
    if kind == OPEN and form not in (usage.decimal_mark, usage.thousands_mark):
        return None
    if kind != OPEN and reading != INTEGERS[UNMARKED] and form != UNMARKED:
        return None
    if currency:
        return f"price:{style}:{currency}"
    return f"decimal:{style}" if kind == "decimal" or form == usage.decimal_mark else INTEGERS[style]


def reading_for(field: Field, wanted: str, locale: str | None) -> str:
    """The reading that gives a field the type `wanted`, which may also be the code of a reading."""
    if field.is_list:
        raise RoadrunnerError(f"{field.name} is a list; set the type of a field in it, as `show --all` names them")
    usage = None if locale is None else _conventions(locale)
    if wanted == TEXT or (wanted not in TYPES and readings.is_reading(wanted)):
        return wanted
    if wanted not in TYPES:
        raise RoadrunnerError(f"there is no type {wanted!r}; choose one of {', '.join(TYPES)}")
    if wanted == "date" and not field.examples and not field.reading:
        raise RoadrunnerError(f"the wrapper has no examples of {field.name}; say date:ymd, date:dmy or date:mdy")
    # The best reads the most examples. Not all: the user may know that a few cells hold a word such as `n/a`.
    options = list(_options(field, wanted, usage))
    most = max(_readable(option, field.examples) for option in options)
    best = [option for option in options if _readable(option, field.examples) == most]
    if field.examples and not most:
        remedy = "add --locale for other months" if wanted == "date" else "`pick` can take a number out of a text"
        remedy = "a price is a decimal" if (field.reading or "").startswith("price") else remedy
        raise RoadrunnerError(f"{field.name} has values such as {field.examples[0]!r}, which is no {wanted}; {remedy}")
    if field.reading in best:
        return field.reading
    values = {tuple(_read(option, example) for example in field.examples) for option in best}
    if len(values) > 1 and not (usage and _is_written_so(best[0], usage)):
        raise RoadrunnerError(f"the values of {field.name} can be read in two ways; say which with --locale")
    return best[0]


def _options(field: Field, wanted: str, usage: Conventions | None) -> Iterator[str]:
    """The readings of a type, those of the locale first, and then those that assume least."""
    if wanted == "date":
        codes = [*([f"date:named:{usage.name}"] if usage else []), "date:named", "date:ymd", "date:dmy", "date:mdy"]
    elif wanted == "integer":
        codes = list(INTEGERS.values())
    else:
        currencies = dict.fromkeys(readings.split_price(example)[0] for example in field.examples)
        starts = [("decimal", ""), *(("price", f":{currency}") for currency in currencies)]
        codes = [f"{kind}:{style}{currency}" for kind, currency in starts for style in INTEGERS]
    yield from filter(readings.is_reading, sorted(codes, key=lambda code: not (usage and _is_written_so(code, usage))))
    if field.reading and readings.type_of(field.reading) == wanted:
        yield field.reading


def _is_written_so(reading: str, usage: Conventions) -> bool:
    style = _style_of(usage)
    return reading == INTEGERS[style] or not {style, usage.order, usage.name}.isdisjoint(reading.split(":"))


def _read(reading: str, text: str) -> object:
    try:
        return readings.read(reading, text)
    except ValueError:
        return None


def _readable(reading: str, texts: Sequence[str]) -> int:
    return sum(_read(reading, text) is not None for text in texts)
