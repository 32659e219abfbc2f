"""The forms in which common frameworks pack a page's state, unpacked into plain nested objects."""

import re
from collections.abc import Callable
from typing import Any

from roadrunner.page.literals import literal_at

FLIGHT = "__next_f"
_QUERY = "ROOT_QUERY"
_REACTIVE = ("Reactive", "ShallowReactive", "Ref", "ShallowRef")
# References may form cycles, or multiply. No page's own data is deeper or larger than this.
DEEPEST = 14
MOST_VALUES = 100_000
# A cache is looked for this far below the top of a script.
_DEEPEST_CACHE = 4
_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),)?")


def unpacked(value: Any, depth: int = 0) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], list) and value[0][:1] and value[0][0] in _REACTIVE:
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


def _from_indexes(values: list[Any]) -> Any:
    """Nuxt keeps all values in one array, and objects hold their indexes."""

    def follow(index: Any) -> Any:
        for _ in range(DEEPEST):
            if not (isinstance(index, str) and index.isdecimal() and len(index) < 9 and int(index) < len(values)):
                break
            value = values[int(index)]
            if not (isinstance(value, list) and len(value) == 2 and isinstance(value[0], str) and value[0].isalpha()):
                return value
            if value[0] not in _REACTIVE:
                return value[1]
            index = value[1]
        return None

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


def flight_props(pushed: list[Any]) -> dict[str, Any]:
    """Next.js streams a page as rows of React elements. Their markup is on the page; their props are its data."""
    chunks = (each[1] for each in pushed if isinstance(each, list) and len(each) == 2 and isinstance(each[1], str))
    stream = "".join(chunks).encode("utf-8", "replace")
    rows: dict[str, Any] = {}
    at = 0
    while row := _ROW.match(stream, at):
        end = row.end() + int(row[2], 16) if row[2] else stream.find(b"\n", at) + 1 or len(stream)
        text = stream[row.end() : end].decode("utf-8", "replace")
        rows["$" + row[1].decode()] = text if row[2] else literal_at(text)[0] if text.startswith(("[", "{")) else None
        at = end

    def follow(value: Any) -> Any:
        if isinstance(value, str) and value.startswith("$"):
            value = value[1:] if value[1:2] == "$" else value[2:] if value[1:2] == "D" else rows.get(value)
        return None if _is_element(value) else value

    props: dict[str, list[Any]] = {}
    stack = list(rows.values())[::-1]
    while stack:
        value = stack.pop()
        if _is_element(value) and value[1].startswith("$"):
            for key, prop in value[3].items():
                if key != "children" and isinstance(prop, dict | list):
                    props.setdefault(key, []).append(prop)
        stack += reversed(value.values() if isinstance(value, dict) else value if isinstance(value, list) else ())
    return _tree(props, follow) or {}


def _is_element(value: Any) -> bool:
    is_tagged = isinstance(value, list) and len(value) >= 4 and value[0] == "$"
    return is_tagged and isinstance(value[1], str) and isinstance(value[3], dict)
