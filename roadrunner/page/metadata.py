"""What a page says about itself: meta and OpenGraph values, and JSON-LD."""

from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

from roadrunner.page.dom import Dom, collapse
from roadrunner.page.regexes import regex

META = "meta:"
LINKED_DATA = "ld:"
_VOCABULARY = regex(r"(?<=^ld:)(?:https?://(?:www\.)?schema\.org/|schema:)")
_BLOCKS = 'script[type*="ld+json" i]'
_MOST_TYPES = 3
# Types that the pages of one template choose between.
_FAMILIES = (
    ("NewsArticle", "Article", "BlogPosting", "ReportageNewsArticle", "OpinionNewsArticle", "AnalysisNewsArticle"),
    ("Product", "ProductGroup"),
)
_PICTURE_KEY = regex(r"(?:image|logo|photo|thumbnail)$")
_LISTS = ("ItemList", "OfferCatalog")
_ABOUT_THE_SITE = frozenset(
    ("BreadcrumbList", "ImageObject", "Organization", "Person", "SiteNavigationElement", "WebPage", "WebSite")
)
# Values of one property of a record.
_MOST_IN_RECORD = 50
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


class LinkedValues(dict[str, list[str]]):
    """One site may write a value in several ways, so `get` also looks under the other spellings of a key."""

    def get(self, key: str, default: Any = None) -> Any:
        return next((self[each] for each in _spellings(key) if each in self), default)


@lru_cache(maxsize=1024)
def _spellings(key: str) -> tuple[str, ...]:
    kind, _, path = key.removeprefix(LINKED_DATA).partition(".")
    kinds = next((family for family in _FAMILIES if kind in family), (kind,))
    # A thing may be given whole, or by its name or address alone; a picture only by its address.
    owner, _, last = path.rpartition(".")
    plain = "url" if _PICTURE_KEY.search(owner if last in ("name", "url") else path) else "name"
    paths = (path, owner if last == plain else f"{path}.{plain}")
    return key, *(f"{LINKED_DATA}{kind}.{path}" for path in paths for kind in kinds)


def ways_to(keys: Iterable[str]) -> frozenset[str]:
    """The keys that lead to these, in any spelling."""
    steps = (spelling.split(".") for key in keys for spelling in _spellings(key))
    return frozenset(way for each in steps for way in accumulate(each, "{}.{}".format))


def linked_values(root: Dom, ways: Container[str] | None = None) -> LinkedValues:
    """Keys such as `ld:Recipe.author.name`, from the first thing of each type. `ways` leaves out the others."""
    things, by_id = _graph(root)
    values = LinkedValues()
    seen = set()
    # A thing goes by its first type, and by its other types where no thing has them first.
    for place in (slice(1), slice(1, _MOST_TYPES)):
        for thing, kind in [(each, kind) for each in things for kind in _types(each)[place]]:
            if kind not in seen:
                seen.add(kind)
                for key, text in _properties(thing, LINKED_DATA + kind, by_id, ways):
                    values.setdefault(key, []).append(text)
    return values


def linked_lists(root: Dom) -> dict[str, list[Any]]:
    """The records in JSON-LD, by their type: the items of an `ItemList`, and things of one type side by side."""
    things, by_id = _graph(root)
    lists: dict[str, list[Any]] = {}
    for thing in things:
        kind = next(iter(_types(thing)), "")
        if kind in _LISTS:
            entries = [_resolved(each, by_id) for each in _as_list(thing.get("itemListElement"))]
            items = [_resolved(_as_record(each), by_id) for each in entries if isinstance(each, dict)]
            lists.setdefault(_LISTS[0], []).extend(items)
        elif kind and kind not in _ABOUT_THE_SITE:
            lists.setdefault(kind, []).append(thing)
    listed = {id(item) for item in lists.get(_LISTS[0], ())}
    return {
        kind: [_as_plain(item, by_id, 0) for item in items]
        for kind, items in lists.items()
        if kind == _LISTS[0] or (len(items) > 1 and id(items[0]) not in listed)
    }


def _as_record(entry: dict[str, Any]) -> dict[str, Any]:
    item = entry.get("item")
    return item if isinstance(item, dict) else entry if item is None else {**entry, "item": None, "url": item}


def _as_plain(value: Any, by_id: dict[str, Any], depth: int) -> Any:
    """With references followed, and without JSON-LD's own keys."""
    if isinstance(value, list):
        return [_as_plain(each, by_id, depth) for each in value[:_MOST_IN_RECORD] if not isinstance(each, list)]
    if not isinstance(value := _resolved(value, by_id), dict):
        return value
    if "@value" in value or depth >= _DEEPEST_PROPERTY:
        return value.get("@value")
    # Only a record's own references are followed, as they may form cycles, or multiply.
    further = {} if depth else by_id
    return {key: _as_plain(inner, further, depth + 1) for key, inner in value.items() if not key.startswith("@")}


def plain_key(key: str) -> str:
    """`ld:https://schema.org/Book.name`, as a saved wrapper may have it, is `ld:Book.name`."""
    return _VOCABULARY.sub("", key, 1)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _graph(root: Dom) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The things that a page describes, and all things by their ids. Parts of one thing are put together."""
    from roadrunner.page.literals import container_in

    tops = list(_objects([container_in(script.text()) for script in root.css(_BLOCKS)], ("@graph",)))
    by_id: dict[str, Any] = {}
    things: dict[object, dict[str, Any]] = {}
    for thing in (*tops, *_objects(tops)):
        if isinstance(name := thing.get("@id"), str) and not thing.keys() <= {"@id", "@type"}:
            _add(by_id.setdefault(name, thing), thing)
    for thing in (*tops, *_objects([top.get("mainEntity") for top in tops], ())):
        # Plug-ins add their own block about a thing, often with its name but not its id.
        whole = by_id.get(str(thing.get("@id")), thing)
        _add(whole, thing)
        thing = whole if _is_same(whole, thing) else thing
        namesake = things.setdefault((*_types(thing)[:1], str(thing.get("name") or id(thing))), thing)
        if _is_same(namesake, thing):
            _add(namesake, thing)
        else:
            things[id(thing)] = thing
    return list(things.values()), by_id


def _is_same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Careless sites give one id to different things, and the dates of a tour have one name."""
    return all(one[key] == other[key] for key in ("@type", "name", "sku", "startDate") if key in one and key in other)


def _add(thing: dict[str, Any], part: dict[str, Any]) -> None:
    if thing is not part and _is_same(thing, part):
        thing.update({key: value for key, value in part.items() if key not in thing})


def _objects(start: Any, through: tuple[str, ...] | None = None) -> Iterator[dict[str, Any]]:
    """In page order, through those keys or through all."""
    stack, seen = [start], set()
    while stack:
        data = stack.pop()
        if isinstance(data, list):
            stack += reversed(data)
        elif isinstance(data, dict) and id(data) not in seen:
            seen.add(id(data))
            yield data
            stack += reversed(data.values()) if through is None else map(data.get, through)


def _resolved(value: Any, by_id: dict[str, Any]) -> Any:
    """The thing that a reference names, with what the reference itself says about it."""
    whole = by_id.get(str(value.get("@id"))) if isinstance(value, dict) else None
    if whole is None or whole is value:
        return value
    if value.keys() <= {"@id", "@type"}:
        return whole
    return value | {key: whole[key] for key in whole if key not in value} if _is_same(whole, value) else value


def _types(thing: dict[str, Any]) -> list[str]:
    kinds = thing.get("@type")
    kinds = kinds if isinstance(kinds, list) else [kinds]
    return [plain_key(LINKED_DATA + kind).removeprefix(LINKED_DATA) for kind in kinds if isinstance(kind, str)]


def _properties(
    thing: dict[str, Any], key: str, by_id: dict[str, Any], ways: Container[str] | None
) -> Iterator[tuple[str, str]]:
    from roadrunner.page.literals import text_of_value

    stack: list[tuple[Any, str, int]] = [(thing, key, 0)]
    for _ in range(_MOST_VALUES):
        if not stack:
            break
        data, key, depth = stack.pop()
        if ways is not None and key not in ways:
            continue
        if isinstance(data, list):
            stack += [(item, key, depth) for item in reversed(data)]
        elif not isinstance(data, dict):
            yield from ((key, text) for text in [text_of_value(data)] if text)
        elif wrapped := [data[name] for name in _WRAPPERS if name in data]:
            stack.append((wrapped, key, depth))
        elif depth < _DEEPEST_PROPERTY:
            stack += reversed(list(_members(_resolved(data, by_id), key, depth)))


def _members(thing: dict[str, Any], key: str, depth: int) -> Iterator[tuple[Any, str, int]]:
    if depth and thing.keys() <= {"@id", "@type"} and "#" not in str(thing.get("@id", "#")):
        yield thing["@id"], key, depth  # it names no thing on the page, so it is the value
    for name, value in thing.items():
        if name == "itemListElement" and depth:
            yield value, key, depth  # a section of a list holds more of the same list
        elif not name.startswith("@"):
            yield value, f"{key}.{name}", depth + 1
