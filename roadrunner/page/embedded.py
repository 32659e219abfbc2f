"""The data that a page holds in its scripts and attributes, by the names that the page gives it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from roadrunner.page.dom import Dom
from roadrunner.page.literals import container_in, literal_at, opened
from roadrunner.page.metadata import linked_lists
from roadrunner.page.regexes import regex
from roadrunner.page.stores import FLIGHT, flight_props, unpacked

# Literals tried in one script. Data has a few; a program has thousands, none of them data.
MOST_LITERALS = 60
# With fewer strings than this, a script holds settings, not the content of a page.
FEWEST_STRINGS_OF_STATE = 3
LINKED_LISTS = "json-ld"
_NOT_DATA = ("ld+json", "importmap", "speculationrules", "template", "html")
_ASSIGNED = regex(
    # The sign comes first so that the search is quick; the name is then read backwards from it.
    r"""[=(]\s*(?:JSON\.parse\(\s*(?:decodeURIComponent\(\s*)?(?=["'`])|(?=\{\s*["']?[\w$@-]+["']?\s*:|\[\s*[\[{"'\d])"""
    r"""|(?=\(function\([\w$,\s]*\)\s*\{\s*(?:return\s*\{|[\w$]{1,3}[.\[][\w$\]]+=)))"""
)
_NAME_BEFORE = regex(r"""(?:hsup\.|\]["'])?([\w$]{3,})""")
_LONGEST_NAME = 80
_DECLARED = regex(r"""(?:var |let |const |window\.)([\w$]{3,})\s*=\s*(?=["'\d-])""")
_STATEMENT_END = regex(r"[ \t]*(?:[;,\r\n]|$)")
_SERIAL = regex(r"\d{3,}")


def embedded_data(root: Dom, names: Collection[str] | None = None) -> dict[str, Any]:
    """With `names`, only what may bear one of them is parsed."""
    found: dict[str, list[Any]] = defaultdict(list)
    for name, value in (*_in_scripts(root, names), *_in_attributes(root, names)):
        if value:
            found[name].append(value)
    lists = linked_lists(root) if names is None or LINKED_LISTS in names else {}
    return ({LINKED_LISTS: lists} if lists else {}) | {
        name: flight_props(values) if name == FLIGHT else _as_one(list(map(unpacked, values)))
        for name, values in found.items()
    }


def state_of(root: Dom) -> bytes:
    """The strings in the page's scripts, if they are enough to be its content. Lone variables do not count."""
    stack = [value for value in embedded_data(root).values() if not isinstance(value, str)]
    strings: list[str] = []
    while stack:
        value = opened(stack.pop())
        strings += [value] * isinstance(value, str)
        stack += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return "\n".join(strings).encode("utf-8", "replace") if len(strings) >= FEWEST_STRINGS_OF_STATE else b""


def _levelled(name: str) -> str:
    """`product-4711` is the same script on the next page, where it is `product-4712`."""
    return _SERIAL.sub("0", name)


def _in_scripts(root: Dom, names: Collection[str] | None) -> Iterator[tuple[str, Any]]:
    stems = None if names is None else [name.partition("0")[0] for name in names]
    for script in root.css("script:not([src])"):
        attributes = script.attributes
        kind = (attributes.get("type") or "").lower()
        if any(word in kind for word in _NOT_DATA):
            continue
        text = script.text()
        if "json" in kind or text.lstrip().startswith('{"'):
            name = _script_name(attributes)
            if names is None or name in names:
                yield name, container_in(text)
        elif stems is None or any(stem in text for stem in stems):
            yield from _in_program(text, names)


def _script_name(attributes: dict[str, str | None]) -> str:
    flags = (name[5:] for name in attributes if name.startswith("data-"))
    return _levelled(attributes.get("id") or next(flags, "") or "script")


def _in_program(text: str, names: Collection[str] | None) -> Iterator[tuple[str, Any]]:
    """`name = {…}`, `name = JSON.parse("…")`, `name({…})`, `name.push({…})`, and `var name = "…"`.

    What a server passes to a function is JSON. Any other argument was typed by a programmer, and is no data.
    """
    at = 0
    for _ in range(MOST_LITERALS):
        if not (found := _ASSIGNED.search(text, at)):
            break
        at = found.end()
        before = text[max(0, found.start() - _LONGEST_NAME) : found.start()].rstrip()
        if named := _NAME_BEFORE.match(before[::-1]):
            # Parsed even if it is not wanted, so that what is inside it is passed over.
            value, at = literal_at(text, at, only_json=found[0].startswith("("))
            name = _levelled(named[1][::-1])
            if names is None or name in names:
                yield name, opened(value)
    for found, _ in zip(_DECLARED.finditer(text), range(MOST_LITERALS), strict=False):
        if names is None or _levelled(found[1]) in names:
            value, end = literal_at(text, found.end())
            if _STATEMENT_END.match(text, end):
                yield _levelled(found[1]), opened(value)


def _in_attributes(root: Dom, names: Collection[str] | None) -> Iterator[tuple[str, Any]]:
    """An attribute that several elements have belongs to their records, and is read with them."""
    if names is not None and not any(name.startswith("@") for name in names):
        return
    texts: dict[str, list[str]] = defaultdict(list)
    for element in root.traverse():
        for name, text in element.attributes.items():
            if text and text[0] in "{[":
                texts["@" + name].append(text)
    for name, (text, *others) in texts.items():
        if not others and (names is None or name in names) and not isinstance(value := opened(text), str):
            yield name, value


def _as_one(values: list[Any]) -> Any:
    """Several values of one name are records if their keys agree, and else the parts of one object."""
    objects = [value for value in values if isinstance(value, dict)]
    if all(isinstance(value, str) for value in values):
        return values[0]
    if len(objects) < 2 or all(2 * len(each.keys() & objects[0].keys()) > len(each) for each in objects):
        return values
    whole: dict[str, Any] = {}
    for each in objects:
        for key, value in each.items():
            whole.setdefault(key, value)
    return whole


def items_of(value: Any) -> list[Any]:
    """An array's items, or a lone value as the only item. An array in an array is a row, with numbers for keys."""
    value = opened(value)
    if not isinstance(value, list):
        return [] if value is None else [value]
    items = []
    for item in map(opened, value):
        if isinstance(item, list) and (len(value) == 1 or all(isinstance(each, dict) for each in item)):
            items += [_as_row(each) for each in item if each is not None]
        elif item is not None:
            items.append(_as_row(item))
    return items


def _as_row(item: Any) -> Any:
    return {str(place): cell for place, cell in enumerate(item)} if isinstance(item, list) else item


def entries_of(value: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """The records of an object that is keyed by their ids, by their type. Each has its id under `key`."""
    entries: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for key, entry in value.items():
        if isinstance(entry, dict):
            kind = entry.get("__typename")
            entries[kind if isinstance(kind, str) else ""].append({"key": key, **entry})
    return entries
