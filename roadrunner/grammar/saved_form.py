"""A grammar as a flat list of JSON objects, one a term, each with its depth."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import fields
from typing import Any, TypeVar

from roadrunner.grammar.terms import Element, Option, Repeat, Slot, Term, Text, inside

T = TypeVar("T")
# Elements, optionals and iterators together. The matcher stays far below; deeper files would exhaust the stack.
DEEPEST = 200
# The keys that a term may leave out, each with its default, which also tells its type.
_OF_TEXT = {"kind": "words", "label": "", "after": "", "cues": frozenset()}
_OF_ELEMENT = {each.name: each.default for each in fields(Element) if each.name not in ("id", "tag", "content")}
_KEYS = {
    "tag": {"depth", "tag", "id", *_OF_ELEMENT},
    "text": {"depth", "text", "id", *_OF_TEXT},
    "optional": {"depth", "optional"},
    "repeat": {"depth", "repeat"},
}


class Record:
    """A JSON object from a file that may have been edited. What is wrong raises ValueError, saying where."""

    def __init__(self, data: Mapping[str, Any], where: str, keys: Set[str]) -> None:
        self._data, self.where = data, where
        if not data.keys() <= keys:
            raise ValueError(f"{where} has the unknown key {min(data.keys() - keys)!r}")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        value = self._data.get(key, default)
        if type(value) is not kind or (isinstance(value, str) and not value.isascii() and _has_surrogate(value)):
            raise self._fault(key)
        return value

    def items(self, key: str, kind: type[T]) -> tuple[T, ...]:
        if key not in self._data:
            return ()
        items = self.get(key, list)
        if not {*map(type, items)} <= {kind} or (kind is str and _has_surrogate("".join(items))):
            raise self._fault(key)
        return tuple(items)

    def values(self, defaults: Mapping[str, object]) -> dict[str, Any]:
        """Those of these keys that it has. A default tells the type: a flag, a number, a string, or several strings."""
        values: dict[str, Any] = {}
        for key in self._data.keys() & defaults.keys():
            kind: Any = type(defaults[key])
            if kind is tuple or kind is frozenset:
                values[key] = kind(self.items(key, str))
            else:
                values[key] = kind(self.get(key, int if kind is float and type(self._data[key]) is int else kind))
        return values

    def _fault(self, key: str) -> ValueError:
        return ValueError(f"{self.where} has no proper {key!r}")


def _has_surrogate(text: str) -> bool:
    """JSON can spell half a character, which could not be written out again."""
    return not text.isascii() and text.encode(errors="ignore").decode() != text


def without_defaults(record: Mapping[str, object], defaults: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in record.items() if key not in defaults or value != defaults[key]}


def to_records(term: Term, depth: int = 0) -> Iterator[dict[str, Any]]:
    if isinstance(term, Option):
        yield {"depth": depth, "optional": True}
    elif isinstance(term, Repeat):
        yield {"depth": depth, "repeat": term.id}
    elif isinstance(term, Text):
        yield {"depth": depth, "text": term.literal, "id": term.id} | _unusual(term, _OF_TEXT)
    else:
        yield {"depth": depth, "tag": term.tag, "id": term.id} | _unusual(term, _OF_ELEMENT)
    for part in inside(term):
        yield from to_records(part, depth + 1)


def _unusual(slot: Slot, defaults: Mapping[str, object]) -> dict[str, object]:
    values = without_defaults({key: getattr(slot, key) for key in defaults}, defaults)
    return {key: sorted(value) if isinstance(value, frozenset) else value for key, value in values.items()}


def from_records(records: Sequence[Mapping[str, Any]]) -> Element:
    # Backwards, so that each term's parts are complete when it is reached.
    waiting: dict[int, list[Term]] = {}
    by_id: dict[int, Term] = {}
    below = 0
    for index in reversed(range(len(records))):
        data = records[index]
        kind = next(filter(data.__contains__, _KEYS), "tag")
        record = Record(data, f"term {index + 1} of the grammar", _KEYS[kind])
        depth = record.get("depth", int)
        if not below - 1 <= depth <= DEEPEST or (depth > 0) != (index > 0) or depth < 0:
            raise ValueError(f"{record.where} has a depth that its neighbours do not allow")
        term = _term(kind, data, record, tuple(reversed(waiting.pop(depth + 1, []))))
        if not isinstance(term, Option) and not _has_own_id(term, by_id):
            raise ValueError(f"{record.where} has an id that is not its own")
        waiting.setdefault(depth, []).append(term)
        below = depth
    if not records or not isinstance(root := waiting[0][0], Element):
        raise ValueError("the grammar does not start with an element")
    return root


def _has_own_id(term: Slot | Repeat, by_id: dict[int, Term]) -> bool:
    first = by_id.setdefault(term.id, term)
    return term.id > 0 and (first is term or first == term)


def _term(kind: str, data: Mapping[str, Any], record: Record, parts: tuple[Term, ...]) -> Term:
    if kind != "tag" and bool(parts) == (kind == "text"):
        raise ValueError(f"{record.where} has the wrong terms under it")
    if kind == "optional":
        return Option(parts)
    if kind == "repeat":
        return Repeat(record.get("repeat", int), parts)
    if kind == "text":
        literal = None if data["text"] is None else record.get("text", str)
        return Text(record.get("id", int), literal, **record.values(_OF_TEXT))
    element = Element(record.get("id", int), record.get("tag", str), parts, **record.values(_OF_ELEMENT))
    if element.flow not in ("none", "inline", "prose") or "" in element.marks or "" in element.variants:
        raise ValueError(f"{record.where} has no proper 'flow' or 'marks'")
    return element
