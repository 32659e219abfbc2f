"""The forms in which common frameworks pack a page's state, unpacked into plain nested objects."""

from collections.abc import Callable
from typing import Any

from roadrunner.page.literals import literal_at
from roadrunner.page.regexes import regex

FLIGHT = "__next_f"
_QUERY = "ROOT_QUERY"
_NUXT_KEYS = frozenset(("serverRendered", "prerenderedAt", "_errors"))
_REACTIVE = ("Reactive", "ShallowReactive", "Ref", "ShallowRef")
# References may form cycles, or multiply. No page's own data is deeper or larger than this.
DEEPEST = 14
MOST_VALUES = 100_000
# A cache is looked for this far below the top of a script.
_DEEPEST_CACHE = 4
_ROW = regex(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),)?")


def unpacked(value: Any, depth: int = 0) -> Any:
    if isinstance(value, list) and value and _starts_indexes(value[0]):
        return _from_indexes(value)
    if not isinstance(value, dict) or depth > _DEEPEST_CACHE:
        return value
    if isinstance(value.get(_QUERY), dict):
        return _from_cache(value)
    return {key: unpacked(inner, depth + 1) for key, inner in value.items()}


def _from_cache(cache: dict[str, Any]) -> Any:
    """Apollo keeps each thing once, under its id. From the page's query, references lead to what it shows."""

    def follow(value: Any) -> Any:
        key = value.get("__ref") or (value.get("type") == "id" and value.get("id")) if isinstance(value, dict) else None
        return cache.get(key) if isinstance(key, str) else value

    return _tree(cache[_QUERY], follow)


def _starts_indexes(top: Any) -> bool:
    if isinstance(top, dict):
        return not _NUXT_KEYS.isdisjoint(top) and all(str(index).lstrip("-").isdecimal() for index in top.values())
    return isinstance(top, list) and len(top) == 2 and top[0] in _REACTIVE


def _from_indexes(values: list[Any]) -> Any:
    """Nuxt keeps all values in one array. Objects and arrays hold indexes, after the name of their type if any."""
    by_index = {str(index): value for index, value in enumerate(values)}

    def follow(index: Any, depth: int = 0) -> Any:
        value = by_index.get(index) if isinstance(index, str) and depth < DEEPEST else None
        match value:
            case ["Set", *items]:
                return items
            case ["Map" | "null" as kind, *items]:
                keys = [follow(key, depth + 1) for key in items[::2]] if kind == "Map" else items[::2]
                return dict(zip(map(str, keys), items[1::2], strict=False))
            case ["EmptyRef" | "EmptyShallowRef", inner]:
                return literal_at(str(follow(inner, depth + 1)))[0]
            case ["Date" | "BigInt" | "RegExp" | "Object" | "URL", literal, *_]:
                return literal
            case [str(kind), inner] if kind[:1].isalpha():
                return follow(inner, depth + 1)
        return value

    return _tree("0", follow)


def _tree(start: Any, follow: Callable[[Any], Any]) -> Any:
    room = MOST_VALUES

    def copy(reference: Any, above: tuple[int, ...]) -> Any:
        nonlocal room
        room -= 1
        value = follow(reference)
        if not isinstance(value, dict | list):
            return value
        if room < 0 or len(above) > DEEPEST or id(value) in above:
            return None
        above = (*above, id(value))
        if isinstance(value, list):
            return [copy(item, above) for item in value]
        # The arguments in `book({"id":7})` differ from page to page.
        return {key.partition("(")[0]: copy(inner, above) for key, inner in value.items()}

    return copy(start, ())


def _flight_rows(pushed: list[Any]) -> dict[str, Any]:
    chunks = (each[1] for each in pushed if isinstance(each, list) and len(each) == 2 and isinstance(each[1], str))
    stream = "".join(chunks).encode("utf-8", "replace")
    rows: dict[str, Any] = {}
    at = 0
    while row := _ROW.match(stream, at):
        end = row.end() + int(row[2], 16) if row[2] else stream.find(b"\n", at) + 1 or len(stream)
        text = stream[row.end() : end].decode("utf-8", "replace")
        rows[row[1].decode()] = text if row[2] else literal_at(text)[0] if text.startswith(("[", "{", '"')) else None
        at = end
    return rows


def _referred(value: Any, rows: dict[str, Any], depth: int = 0) -> Any:
    """`$4` is row 4, `$4:props:items:0` a part of it, `$@4` a promise of it, and `$D…` a date."""
    if not isinstance(value, str) or not value.startswith("$"):
        return value
    if value[1:2] in ("$", "D", "n"):
        return value[1:] if value[1] == "$" else value[2:]
    row, *path = value[1:].lstrip("@QW").split(":")
    value = rows.get(row) if depth < _DEEPEST_CACHE else None
    for step in path[: 4 * DEEPEST]:
        value = _referred(value, rows, depth + 1)
        if isinstance(value, list):
            at = 3 if step == "props" else int(step[:9]) if step.isdecimal() else len(value)
            value = value[at] if at < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return _referred(value, rows, depth + 1) if path else value


def flight_props(pushed: list[Any]) -> dict[str, Any]:
    """Next.js streams a page as rows of React elements. Their markup is on the page; their props are its data."""
    rows = _flight_rows(pushed)

    def follow(reference: Any) -> Any:
        return None if _is_element(value := _referred(reference, rows)) else value

    props: dict[str, list[Any]] = {}
    stack = list(rows.values())[::-1]
    while stack:
        value = stack.pop()
        if _is_element(value) and value[1].startswith("$"):
            for key, prop in value[3].items():
                if key != "children" and isinstance(_referred(prop, rows), dict | list):
                    props.setdefault(key, []).append(prop)
        stack += reversed(value.values() if isinstance(value, dict) else value if isinstance(value, list) else ())
    return _tree(props, follow) or {}


def _is_element(value: Any) -> bool:
    is_tagged = isinstance(value, list) and len(value) >= 4 and value[0] == "$"
    return is_tagged and isinstance(value[1], str) and isinstance(value[3], dict)
