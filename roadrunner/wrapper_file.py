"""The wrapper's file form: versioned JSON, one line a term or field. `docs/wrapper-files.md` describes it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from roadrunner.errors import WrapperError
from roadrunner.grammar.records import Record, from_records, to_records, without_defaults
from roadrunner.grammar.terms import Element
from roadrunner.schema.consistency import check_schema
from roadrunner.schema.model import Cut, Field, Ref, Schema, Source, Table

FORMAT = "roadrunner-wrapper"
VERSION = 2
_REMEDY = "restore the file, or infer the wrapper again"
_FIELD_DEFAULTS = vars(Field(""))


def dumps(grammar: Element, schema: Schema) -> str:
    tables = ",\n".join(_table_text(table) for table in schema.tables)
    terms = ",\n".join(" " * (1 + record["depth"]) + _line(record) for record in to_records(grammar))
    head = f'"format": "{FORMAT}",\n"version": {VERSION},\n"main": {_line(schema.main)}'
    return f'{{\n{head},\n"tables": [\n{tables}\n],\n"grammar": [\n{terms}\n]\n}}\n'


def _line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _table_text(table: Table) -> str:
    head = {"name": table.name, "repeat": table.repeat, "parent": table.parent, "core": table.core, "take": table.take}
    head |= {"xpaths": table.xpaths} if table.xpaths else {}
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
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise WrapperError(f"{name} is not a wrapper file; make one with `roadrunner infer PAGES -o FILE`")
    try:
        record = Record(document, "the file", "format version main tables grammar")
        version = document.get("version")
        if type(version) is not int or not 1 <= version <= VERSION:
            raise ValueError(f"there is no format version {version!r}")
        grammar = from_records(record.items("grammar", dict))
        schema = Schema(tuple(map(_table, record.items("tables", dict))), record.get("main", str))
        check_schema(schema, grammar)
    except ValueError as error:
        if type(version := document.get("version")) is int and version > VERSION:
            raise WrapperError(
                f"{name} has format version {version}, which is newer than this release reads; upgrade roadrunner"
            ) from None
        raise WrapperError(f"{name} is damaged: {error}; {_REMEDY}") from None
    return grammar, schema


def _table(data: Mapping[str, Any]) -> Table:
    record = Record(data, f"table {data.get('name')!r}", "name repeat parent core take xpaths columns fields")
    return Table(
        record.get("name", str),
        record.get("repeat", int),
        None if data.get("parent") is None else record.get("parent", str),
        tuple(map(_field, record.items("fields", dict))),
        tuple(Ref(*pair) for pair in _pairs(record, "columns", str)),
        record.get("core", bool, False),
        record.items("take", bool),
        xpaths=record.items("xpaths", str),
    )


def _pairs(record: Record, key: str, first: type) -> Iterator[list[Any]]:
    for pair in record.items(key, list):
        if [type(each) for each in pair] != [first, str]:
            raise ValueError(f"{record.where} has {pair!r} among its {key}")
        yield pair


def _field(data: Mapping[str, Any]) -> Field:
    record = Record(data, f"field {data.get('name')!r}", " ".join(_FIELD_DEFAULTS))
    return Field(
        record.get("name", str),
        tuple(Source(*pair) for pair in _pairs(record, "sources", int)),
        _cut(record.get("cut", dict, {}), record.where),
        record.get("shown", bool, True),
        record.get("core", bool, False),
        record.get("chosen", bool, False),
        record.get("reading", str, "") or None,
        record.get("label", str, ""),
        float(record.get("filled", int if type(data.get("filled")) is int else float, 1.0)),
        record.items("examples", str),
        record.get("profile", str, ""),
        record.get("required", bool, False),
        record.get("first", bool, False),
        record.items("why", str),
        optional=record.get("optional", bool, False),
        cuts=tuple(_cut(each, record.where) for each in record.items("cuts", dict)),
    )


def _cut(data: Mapping[str, Any], where: str) -> Cut:
    record = Record(data, f"the cut of {where}", " ".join(Cut._fields))
    delimiters, part = record.items("delimiters", str), record.get("part", int, 0)
    if not all(delimiters) or not 0 <= part <= len(delimiters):
        raise ValueError(f"{record.where} is impossible")
    prefix, suffix = record.get("prefix", str, ""), record.get("suffix", str, "")
    return Cut(prefix, suffix, delimiters, part, record.get("from_end", bool, False))
