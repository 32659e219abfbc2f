"""What a page says about itself: meta and OpenGraph values, and JSON-LD."""

import re
from collections.abc import Iterator
from typing import Any

from roadrunner.page.dom import Dom, collapse

META = "meta:"
LINKED_DATA = "ld:"
_VOCABULARY = re.compile(r"(?<=^ld:)(?:https?://(?:www\.)?schema\.org/|schema:)")
_MOST_TYPES = 3
_WRAPPERS = ("@value", "@list", "@set")
# References may form cycles, or multiply.
_MOST_VALUES = 50_000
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
    from roadrunner.page.literals import container_in

    blocks = [container_in(script.text()) for script in root.css('script[type*="ld+json" i]')]
    things = [thing for block in blocks for thing in _things(block)]
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str) and len(thing) > 1}
    values: dict[str, list[str]] = {}
    seen = set()
    # A thing goes by its first type, and by its other types where no thing has them first.
    for place in (slice(1), slice(1, _MOST_TYPES)):
        for thing, kind in [(each, kind) for each in things for kind in _types(each)[place]]:
            if kind not in seen:
                seen.add(kind)
                for key, text in _properties(thing, LINKED_DATA + kind, by_id):
                    values.setdefault(key, []).append(text)
    return values


def plain_key(key: str) -> str:
    """`ld:https://schema.org/Book.name`, as a saved wrapper may have it, is `ld:Book.name`."""
    return _VOCABULARY.sub("", key, 1)


def _things(block: Any) -> Iterator[dict[str, Any]]:
    stack = [block]
    while stack:
        data = stack.pop()
        if isinstance(data, list):
            stack += reversed(data)
        elif isinstance(data, dict):
            yield data
            stack.append(data.get("@graph"))


def _types(thing: dict[str, Any]) -> list[str]:
    kinds = thing.get("@type")
    kinds = kinds if isinstance(kinds, list) else [kinds]
    return [plain_key(LINKED_DATA + kind).removeprefix(LINKED_DATA) for kind in kinds if isinstance(kind, str)]


def _properties(thing: dict[str, Any], key: str, by_id: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from roadrunner.page.literals import text_of_value

    stack: list[tuple[Any, str, int]] = [(thing, key, 0)]
    for _ in range(_MOST_VALUES):
        if not stack:
            break
        data, key, depth = stack.pop()
        if isinstance(data, list):
            stack += [(item, key, depth) for item in reversed(data)]
        elif not isinstance(data, dict):
            yield from ((key, text) for text in [text_of_value(data)] if text)
        elif wrapped := [data[name] for name in _WRAPPERS if name in data]:
            stack.append((wrapped, key, depth))
        elif depth < _DEEPEST_PROPERTY:
            if data.keys() <= {"@id", "@type"} and isinstance(data.get("@id"), str):
                # A reference to a thing that is described elsewhere, or else the value itself.
                if data["@id"] not in by_id or by_id[data["@id"]] is data:
                    stack += [(data["@id"], key, depth)] * (depth > 0 and "#" not in data["@id"])
                data = by_id.get(data["@id"], {})
            for name, value in reversed(data.items()):
                # Sections of a list hold more of the same list.
                nested = name == "itemListElement" and depth > 0
                if not name.startswith("@"):
                    stack.append((value, key if nested else f"{key}.{name}", depth + (not nested)))
