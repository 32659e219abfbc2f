"""A grammar as a flat list of JSON objects, one a term, each with its depth."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from roadrunner.grammar.terms import Element, Option, Repeat, Term, Text, inside

T = TypeVar("T")
# Elements, optionals and iterators together. The matcher stays far below; deeper files would exhaust the stack.
DEEPEST = 200
_KEYS = {
    "tag": "depth tag id marks label after attributes flow keeps repairs variants anchors nested closed rows",
    "text": "depth text id kind label after cues",
    "optional": "depth optional",
    "repeat": "depth repeat",
}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Record:
    """A JSON object from a file that may have been edited. What is wrong raises ValueError, saying where."""

    def __init__(self, data: Mapping[str, Any], where: str, keys: str) -> None:
        self._data, self.where = data, where
        if unknown := data.keys() - keys.split():
            raise ValueError(f"{where} has the unknown key {min(unknown)!r}")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        if key not in self._data and default is not None:
            return default
        return self._checked(key, self._data.get(key), kind)

    def items(self, key: str, kind: type[T]) -> tuple[T, ...]:
        return tuple(self._checked(key, item, kind) for item in self.get(key, list)) if key in self._data else ()

    def _checked(self, key: str, value: object, kind: type[T]) -> T:
        if type(value) is not kind or (isinstance(value, str) and not value.isascii() and _SURROGATE.search(value)):
            raise ValueError(f"{self.where} has no proper {key!r}")
        return value


def without_defaults(record: Mapping[str, object], defaults: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in record.items() if key not in defaults or value != defaults[key]}


def to_records(term: Term, depth: int = 0) -> Iterator[dict[str, Any]]:
    record: dict[str, object]
    if isinstance(term, Option):
        record = {"optional": True}
    elif isinstance(term, Repeat):
        record = {"repeat": term.id}
    elif isinstance(term, Text):
        record = {"text": term.literal, "id": term.id, "kind": term.kind, "label": term.label, "after": term.after}
        record["cues"] = sorted(term.cues)
    else:
        record = {"tag": term.tag, "id": term.id, "marks": sorted(term.marks), "label": term.label, "after": term.after}
        record |= {"attributes": list(term.attributes), "flow": term.flow, "keeps": sorted(term.keeps)}
        record |= {"repairs": list(term.repairs)}
        record |= {"variants": sorted(term.variants), "anchors": sorted(term.anchors)}
        record |= {"nested": term.nested, "closed": term.closed, "rows": term.rows}
    defaults: dict[str, object] = {
        "label": "",
        "after": "",
        "flow": "none",
        "kind": "words",
        "nested": "",
        "closed": False,
        "rows": "",
    }
    yield {"depth": depth} | {key: value for key, value in without_defaults(record, defaults).items() if value != []}
    for part in inside(term):
        yield from to_records(part, depth + 1)


def from_records(records: Sequence[Mapping[str, Any]]) -> Element:
    # Backwards, so that each term's parts are complete when it is reached.
    waiting: dict[int, list[Term]] = {}
    by_id: dict[int, Term] = {}
    below = 0
    for index in reversed(range(len(records))):
        data = records[index]
        kind = next((key for key in _KEYS if key in data), "tag")
        record = Record(data, f"term {index + 1} of the grammar", _KEYS[kind])
        depth = record.get("depth", int)
        if not below - 1 <= depth <= DEEPEST or (depth > 0) != (index > 0) or depth < 0:
            raise ValueError(f"{record.where} has a depth that its neighbours do not allow")
        term = _term(kind, data, record, tuple(reversed(waiting.pop(depth + 1, []))))
        if not isinstance(term, Option) and (term.id <= 0 or by_id.setdefault(term.id, term) != term):
            raise ValueError(f"{record.where} has an id that is not its own")
        waiting.setdefault(depth, []).append(term)
        below = depth
    if not records or not isinstance(root := waiting[0][0], Element):
        raise ValueError("the grammar does not start with an element")
    return root


def _term(kind: str, data: Mapping[str, Any], record: Record, parts: tuple[Term, ...]) -> Term:
    if kind != "tag" and bool(parts) == (kind == "text"):
        raise ValueError(f"{record.where} has the wrong terms under it")
    if kind == "optional":
        return Option(parts)
    if kind == "repeat":
        return Repeat(record.get("repeat", int), parts)
    identifier, label, after = record.get("id", int), record.get("label", str, ""), record.get("after", str, "")
    if kind == "text":
        literal = None if data["text"] is None else record.get("text", str)
        return Text(
            identifier, literal, record.get("kind", str, "words"), label, after, frozenset(record.items("cues", str))
        )
    flow, marks = data.get("flow", "none"), frozenset(record.items("marks", str))
    variants = frozenset(record.items("variants", str))
    if flow not in ("none", "inline", "prose") or "" in marks | variants:
        raise ValueError(f"{record.where} has no proper 'flow' or 'marks'")
    attributes = record.items("attributes", str)
    keeps = frozenset(record.items("keeps", str))
    return Element(
        identifier,
        record.get("tag", str),
        parts,
        marks,
        label,
        after,
        attributes,
        flow,
        keeps,
        record.items("repairs", str),
        variants,
        frozenset(record.items("anchors", str)),
        record.get("nested", str, ""),
        record.get("closed", bool, False),
        record.get("rows", str, ""),
    )
