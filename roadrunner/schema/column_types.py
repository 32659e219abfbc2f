"""The types of columns: what a locale or a page's language settles, what the user sets, and the currency of a price."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from roadrunner.errors import RoadrunnerError
from roadrunner.page.currencies import SIGNS
from roadrunner.schema import readings
from roadrunner.schema.dates import has_english_month
from roadrunner.schema.locales import Conventions, conventions, of_language
from roadrunner.schema.mends import put_aside
from roadrunner.schema.model import Field, Ref, Schema, Table
from roadrunner.schema.readings import ANY, COMMA, CURRENCY, INTEGERS, OPEN, POINT, TEXT, UNMARKED, parts_of

TYPES = ("text", "integer", "decimal", "price", "date", "datetime")


def migrated(schema: Schema) -> Schema:
    """From format 1 or 2, where a price had no currency beside it, and a reading may be missing or wrong."""
    tables = [replace(table, fields=tuple(map(_migrated, table.fields))) for table in schema.tables]
    return replace(schema, tables=tuple(tables))


def _migrated(field: Field) -> Field:
    reading = field.reading
    if reading is None and not field.is_list and not field.is_url and all(map(_has_digit, field.examples)):
        guess = readings.choose_reading(field.examples, field.name) or ""
        reading = guess if guess.startswith(OPEN) and not guess.endswith(":time") else None
    kind, form, currency = parts_of(reading or "")
    if kind == "price" and re.match(rf"(?:[KMBT]|MM|[MB]N|MIO|MRD|ML[DN]) ?[{SIGNS}]", currency):
        reading = None  # `M€` was taken for a currency
    return replace(field, reading=reading, bare=bool(currency) and form not in ("date", "named"))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _with_readings(schema: Schema, reading_of: Callable[[Field], str | None]) -> Schema:
    tables = [
        replace(table, language="", fields=tuple(replace(each, reading=reading_of(each)) for each in table.fields))
        for table in schema.tables
    ]
    return replace(schema, tables=tuple(tables))


def in_locale(schema: Schema, locale: str) -> Schema:
    """With its open readings settled as the locale writes. What the sample has settled stays."""
    usage = conventions_of(locale)
    return _with_readings(schema, lambda field: _settled(field, usage))


def in_language(schema: Schema, language: str = "") -> Schema:
    """As `in_locale`, for a page with this `lang`. The types are those that the sample's language gives."""
    sampled = schema.tables[0].language
    if not sampled:
        return schema

    def reading_of(field: Field) -> str | None:
        usage = of_language(sampled) if field.shown and _is_unsettled(field.reading) else None
        reading = _settled(field, usage) if usage and _is_believable(field, usage) else field.reading
        if reading is None or reading == field.reading or language in ("", sampled):
            return reading
        return _rewritten(reading, of_language(language))

    return _with_readings(schema, reading_of)


def _is_unsettled(reading: str | None) -> bool:
    kind, form, rest = parts_of(reading or "")
    return kind == OPEN or form == UNMARKED or reading == INTEGERS[UNMARKED] or (form == "named" and not rest)


def _is_believable(field: Field, usage: Conventions) -> bool:
    """Templates often say `lang="en"` in any country, so a language alone does not make `20.500 €` twenty euros."""
    kind, form, currency = parts_of(field.reading or "")
    makes_decimals = form in (usage.decimal_mark, UNMARKED) or kind == "integer"
    return not makes_decimals or readings.may_have_three_decimals(usage.decimal_mark, currency, field.name)


def _rewritten(reading: str, usage: Conventions | None) -> str:
    """The same type as another language writes it. If that is unknown, only values with one meaning are read."""
    kind, form, rest = parts_of(reading)
    if form == "named":
        return f"{kind}:named:{usage.name}" if usage else f"{kind}:named"
    if kind in ("date", "datetime"):
        return f"{kind}:{usage.order}:{usage.name}" if usage and usage.order else f"{kind}:ymd"
    style = _style_of(usage) if usage else UNMARKED
    return INTEGERS[style] if kind == "integer" else ":".join(filter(None, (kind, style, rest)))


def conventions_of(locale: object) -> Conventions:
    if not isinstance(locale, str):
        raise RoadrunnerError(f"a locale is named by a str such as 'de', not by {locale!r}")
    return conventions(locale)


def _settled(field: Field, usage: Conventions) -> str | None:
    if not _is_unsettled(field.reading):
        return field.reading
    kind, form, rest = parts_of(field.reading or "")
    if kind != OPEN:
        reading = _rewritten(field.reading or "", usage)
    elif form == "named" or (form == "date" and usage.order in ("dmy", "mdy")):
        reading = _rewritten(f"date{rest}:{form}", usage)
    elif form in (usage.decimal_mark, usage.thousands_mark):
        kind = "price" if rest else "decimal" if form == usage.decimal_mark else "integer"
        reading = _rewritten(f"{kind}::{rest}", usage)
    else:
        return field.reading
    return reading if _readable(reading, field.shown_examples) == len(field.shown_examples) else field.reading


def _style_of(usage: Conventions) -> str:
    return {".": POINT, ",": COMMA}.get(usage.decimal_mark, UNMARKED)


def type_name(schema: Schema, field: Field) -> str:
    """What `--typed` makes of a field, in a word."""
    if field.is_list or not field.reading:
        return "list" if field.is_list else TEXT
    reading: str | None = field.reading
    if field.reading.startswith(OPEN) and (language := schema.tables[0].language):
        usage = of_language(language)
        reading = _settled(field, usage) if usage and _is_believable(field, usage) else reading
    return readings.type_of(reading or TEXT)


def left_open(schema: Schema, nested: bool) -> Iterator[str]:
    """For each field of the output that may have a type and stays text: why, and what settles it."""
    main = schema.table()
    columns = [schema.field(ref) for ref in main.columns if _is_single(schema, main, ref)]
    for field in [field for table in schema.shown_tables() for field in table.fields] if nested else columns:
        kind, form, _ = parts_of(field.reading or "")
        # No locale makes a date of `Updated May 5, 2024`.
        is_phrase = form == "named" and all(map(has_english_month, field.shown_examples))
        if field.shown and kind == OPEN and not is_phrase:
            values = f"values such as {field.shown_examples[0]!r}" if field.shown_examples else "its values"
            cause, locales = {
                "named": ("may be dates with months of another language", "de"),
                "date": ("are dates in more than one order or calendar", "en_US, en_GB or th"),
            }.get(form, ("can be read in two ways", "de or en"))
            yield f"{field.name} stays text, as {values} {cause}; give the site's --locale, such as {locales}"


def with_currencies(schema: Schema) -> Schema:
    """With `NAME_currency` after each price, unless the user has chosen a column `currency` for that."""
    main = schema.table()
    is_given = any(ref.field == CURRENCY and _is_the_users(schema.field(ref)) for ref in main.columns)
    for table in in_language(schema).tables:
        for field in filter(_is_price, table.fields):
            price, name = Ref(table.name, field.name), f"{field.name}_currency"
            is_taken = any(each.name == name and (each.shown or each.is_list) for each in table.fields)
            if not is_taken and not (is_given and price in main.columns):
                schema = _with_currency(put_aside(schema, Ref(table.name, name)), price, name)
    return schema


def _is_the_users(field: Field) -> bool:
    return (field.chosen or field.is_mended) and not field.is_unfound


def _is_price(field: Field) -> bool:
    return (field.reading or "").startswith("price") and not field.bare


def _is_single(schema: Schema, table: Table, ref: Ref) -> bool:
    """Whether a column has one value a row. A cell that joins a list stays text."""
    return schema.field(ref).first or any(each.name == ref.table for each in schema.lineage(table))


def _with_currency(schema: Schema, price: Ref, name: str) -> Schema:
    old = schema.field(price)
    new = Field(name, old.sources, old.cut, old.shown, reading=CURRENCY, first=old.first, optional=True, cuts=old.cuts)
    home = schema.table(price.table)
    fields = [each for field in home.fields for each in ((field, new) if field.name == old.name else (field,))]
    schema = schema.with_table(replace(home, fields=tuple(fields)))
    for table in schema.tables:
        if price in table.columns and _is_single(schema, table, price):
            after = table.columns.index(price) + 1
            columns = (*table.columns[:after], Ref(price.table, name), *table.columns[after:])
            schema = schema.with_table(replace(table, columns=columns))
    return schema


def reading_for(field: Field, wanted: str, locale: str | None, language: str = "") -> str:
    """The reading that gives a field the type `wanted`, which may also be the code of a reading."""
    if field.is_list:
        raise RoadrunnerError(f"{field.name} is a list; set the type of a field in it, as `show --all` names them")
    usage = of_language(language) if locale is None else conventions_of(locale)
    if wanted == TEXT or (wanted not in TYPES and readings.is_reading(wanted)):
        return wanted
    if wanted not in TYPES:
        raise RoadrunnerError(f"there is no type {wanted!r}; choose one of {', '.join(TYPES)}")
    examples = field.shown_examples
    if wanted.startswith("date") and not examples and not field.reading:
        raise RoadrunnerError(f"the wrapper has no examples of {field.name}; say {wanted}:ymd, :dmy, :mdy or :named")
    if locale is None and usage and not _is_believable(field, usage):
        usage = None
    return _best(field, wanted, list(_options(field, wanted, usage)), usage)


def _best(field: Field, wanted: str, options: Sequence[str], usage: Conventions | None) -> str:
    """The one that reads the most examples. Not all: the user may know that a few cells hold a word such as `n/a`."""
    examples = field.shown_examples
    most = max(_readable(option, examples) for option in options)
    best = [option for option in options if _readable(option, examples) == most]
    if examples and not most:
        remedy = "add --locale for other months" if "date" in wanted else "--match can take a number out of a text"
        remedy = "a price is a decimal" if (field.reading or "").startswith("price") else remedy
        raise RoadrunnerError(f"{field.name} has values such as {examples[0]!r}, which is no {wanted}; {remedy}")
    if field.reading in best:
        return field.reading
    values = {tuple(_read(option, example) for example in examples) for option in best}
    if len(values) > 1 and not (usage and _is_written_so(best[0], usage)):
        raise RoadrunnerError(f"the values of {field.name} can be read in two ways; say which with --locale")
    return best[0]


def _options(field: Field, wanted: str, usage: Conventions | None) -> Iterator[str]:
    """The readings of a type, those of the locale first, and then those that assume least."""
    if wanted.startswith("date"):
        own = [f"{wanted}:{order}:{usage.name}" for order in ("named", usage.order)] if usage else []
        codes = [*own, *(f"{wanted}:{order}" for order in ("named", "ymd", "dmy", "mdy"))]
    elif wanted == "integer":
        codes = list(INTEGERS.values())
    else:
        seen = [readings.split_price(example)[0] for example in field.shown_examples]
        currencies = dict.fromkeys([*seen, ANY] if seen or wanted == "price" else ())
        starts = [("decimal", "")] * (wanted == "decimal") + [("price", f":{each}") for each in currencies]
        codes = [f"{kind}:{style}{currency}" for kind, currency in starts for style in INTEGERS]
    yield from filter(readings.is_reading, sorted(codes, key=lambda code: not (usage and _is_written_so(code, usage))))
    if field.reading and wanted in (readings.type_of(field.reading), parts_of(field.reading)[0]):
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
