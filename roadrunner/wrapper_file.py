"""The wrapper's file form: versioned JSON, one line a term or field. `docs/wrapper-files.md` describes it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from roadrunner.errors import WrapperError
from roadrunner.grammar.saved_form import Record, from_records, to_records, without_defaults
from roadrunner.grammar.terms import Element
from roadrunner.schema.consistency import check_schema
from roadrunner.schema.model import WHOLE, Cut, Field, Ref, Schema, Source, Table

FORMAT = "roadrunner-wrapper"
VERSION = 3
_REMEDY = "restore the file, or infer the wrapper again"
_FIELD_DEFAULTS = vars(Field(""))
_TABLE_DEFAULTS = vars(Table("", 0, None, (), ()))
_KEYS = {"format", "version", "main", "tables", "grammar"}


def _without(defaults: Mapping[str, object], keys: str) -> dict[str, object]:
    return {key: value for key, value in defaults.items() if key not in keys.split()}


# The keys that need no code of their own.
_PLAIN_OF_FIELD = _without(_FIELD_DEFAULTS, "name sources cut cuts reading")
_PLAIN_OF_TABLE = _without(_TABLE_DEFAULTS, "name repeat parent fields columns take")


def dumps(grammar: Element, schema: Schema) -> str:
    tables = ",\n".join(_table_text(table) for table in schema.tables)
    terms = ",\n".join(" " * (1 + record["depth"]) + _line(record) for record in to_records(grammar))
    head = f'"format": "{FORMAT}",\n"version": {VERSION},\n"main": {_line(schema.main)}'
    return f'{{\n{head},\n"tables": [\n{tables}\n],\n"grammar": [\n{terms}\n]\n}}\n'


def _line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _table_text(table: Table) -> str:
    head = {"name": table.name, "repeat": table.repeat, "parent": table.parent, "core": table.core, "take": table.take}
    head |= without_defaults({key: getattr(table, key) for key in _PLAIN_OF_TABLE}, _PLAIN_OF_TABLE)
    fields = ",\n".join("   " + _line(_field_record(field)) for field in table.fields)
    return f' {_line(head)[:-1]},\n  "columns": {_line(table.columns)},\n  "fields": [\n{fields}\n  ]}}'


def _field_record(field: Field) -> dict[str, object]:
    record = without_defaults(vars(field), _FIELD_DEFAULTS)
    if "cut" in record:
        record["cut"] = without_defaults(field.cut._asdict(), Cut._field_defaults)
    if "cuts" in record:
        record["cuts"] = [without_defaults(cut._asdict(), Cut._field_defaults) for cut in field.cuts]
    return record


def loads(data: bytes, name: str) -> tuple[Element, Schema]:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        if data.lstrip().startswith(b"<"):
            raise WrapperError(f"{name} is a page, not a wrapper; name the wrapper first, or use `run`") from None
        raise WrapperError(f"{name} is not a whole JSON file ({error}); {_REMEDY}") from None
    if isinstance(document, dict) and document.get("format") == "roadrunner model":
        raise WrapperError(f"{name} is part of a model, not a wrapper; give the model's whole folder to `extract`")
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise WrapperError(f"{name} is not a wrapper file; make one with `roadrunner infer PAGES -o FILE`")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise WrapperError(
            f"{name} has format version {version}, which is newer than this release reads; upgrade roadrunner"
        )
    try:
        if type(version) is not int or version < 1:
            raise ValueError(f"there is no format version {version!r}")
        return _contents(Record(document, "the file", _KEYS), version)
    except ValueError as error:
        raise WrapperError(f"{name} is damaged: {error}; {_REMEDY}") from None


def _contents(record: Record, version: int) -> tuple[Element, Schema]:
    terms = record.items("grammar", dict)
    if version < 3:
        from roadrunner import migrations

        terms = tuple(migrations.migrated_terms(terms, version))
    grammar = from_records(terms)
    schema = Schema(tuple(map(_table, record.items("tables", dict))), record.get("main", str))
    check_schema(schema, grammar)
    return grammar, migrations.migrated_schema(schema) if version < 3 else schema


def _table(data: Mapping[str, Any]) -> Table:
    record = Record(data, f"table {data.get('name')!r}", _TABLE_DEFAULTS.keys())
    own: dict[str, Any] = {
        "name": record.get("name", str),
        "repeat": record.get("repeat", int),
        "parent": None if data.get("parent") is None else record.get("parent", str),
        "fields": tuple(map(_field, record.items("fields", dict))),
        "columns": tuple(Ref(*pair) for pair in _pairs(record, "columns", str)),
        "take": record.items("take", bool),
    }
    return Table(**own, **record.values(_PLAIN_OF_TABLE))


def _pairs(record: Record, key: str, first: type) -> Iterator[list[Any]]:
    for pair in record.items(key, list):
        if [type(each) for each in pair] != [first, str]:
            raise ValueError(f"{record.where} has {pair!r} among its {key}")
        yield pair


def _field(data: Mapping[str, Any]) -> Field:
    record = Record(data, f"field {data.get('name')!r}", _FIELD_DEFAULTS.keys())
    own: dict[str, Any] = {
        "name": record.get("name", str),
        "sources": tuple(Source(*pair) for pair in _pairs(record, "sources", int)),
        "cut": _cut(record.get("cut", dict), record.where) if "cut" in data else WHOLE,
        "cuts": tuple(_cut(each, record.where) for each in record.items("cuts", dict)),
        "reading": record.get("reading", str, "") or None,
    }
    return Field(**own, **record.values(_PLAIN_OF_FIELD))


def _cut(data: Mapping[str, Any], where: str) -> Cut:
    record = Record(data, f"the cut of {where}", Cut._field_defaults.keys())
    cut = Cut(**record.values(Cut._field_defaults))
    if not all(cut.delimiters) or not 0 <= cut.part <= len(cut.delimiters):
        raise ValueError(f"{record.where} is impossible")
    return cut
