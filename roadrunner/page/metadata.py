"""What a page says about itself: meta and OpenGraph values, and JSON-LD."""

import json
import re
from collections.abc import Iterator
from html import unescape

from roadrunner.page.dom import Dom, collapse

META = "meta:"
LINKED_DATA = "ld:"
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")  # publishers paste HTML into JSON-LD
# Below `offers.seller.name`, JSON-LD describes other things than the page's own.
_DEEPEST_PROPERTY = 3


def meta_values(root: Dom) -> dict[str, str]:
    """Keys such as `meta:og:title`. Of repeated keys the first counts."""
    values: dict[str, str] = {}
    for element in root.css("meta[content], link[rel=canonical]"):
        attributes = element.attributes
        name = attributes.get("property") or attributes.get("name") or attributes.get("rel")
        if name and (value := collapse(attributes.get("content") or attributes.get("href") or "")):
            values.setdefault(META + name.lower(), value)
    return values


def linked_values(root: Dom) -> dict[str, list[str]]:
    """Keys such as `ld:Recipe.author.name`, from the first thing of each type."""
    values: dict[str, list[str]] = {}
    seen = set()
    for script in root.css('script[type="application/ld+json"]'):
        try:
            data = json.loads(script.text(), strict=False, parse_float=str, parse_int=str)
            for kind, thing in _things(data):
                if kind not in seen:
                    seen.add(kind)
                    _flatten(thing, LINKED_DATA + kind, 0, values)
        except (ValueError, RecursionError):
            continue  # browsers and search engines pass over broken blocks too
    return values


def _things(data: object) -> Iterator[tuple[str, object]]:
    if isinstance(data, list):
        for item in data:
            yield from _things(item)
    elif isinstance(data, dict):
        kind = data.get("@type")
        kind = kind[0] if isinstance(kind, list) and kind else kind
        if isinstance(kind, str):
            yield kind, data
        yield from _things(data.get("@graph"))


def _flatten(data: object, key: str, depth: int, values: dict[str, list[str]]) -> None:
    if isinstance(data, list):
        for item in data:
            _flatten(item, key, depth, values)
    elif isinstance(data, dict):
        for name, value in data.items():
            if depth < _DEEPEST_PROPERTY and not name.startswith("@"):
                # Sections of a list hold more of the same list.
                nested = name == "itemListElement" and depth
                _flatten(value, key if nested else f"{key}.{name}", depth + (not nested), values)
    elif isinstance(data, str) and (text := collapse(_TAG.sub(" ", unescape(data)))):
        values.setdefault(key, []).append(text.encode("utf-8", "replace").decode())
