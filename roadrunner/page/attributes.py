"""The values that an element holds in its attributes.

A name with a `/` stands for a part of an attribute: `srcset/largest`, `style/url`, or `data-item/price/amount` for a
value in JSON. `src/real` is the address that a script will put in the place of a lazy picture's placeholder. Where
`href` leads nowhere, it stands for the address that a click opens.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from roadrunner.page.dom import collapse
from roadrunner.page.regexes import regex

Attributes = Mapping[str, str | None]

PLAIN = ("href", "src", "alt", "title", "aria-label", "datetime", "content", "value")
REAL, LARGEST, BACKGROUND = "src/real", "srcset/largest", "style/url"
LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-lazyload", "data-ks-lazyload", "data-echo")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_BACKGROUNDS = ("data-bg", "data-background", "data-background-image")
_LINKS = ("data-href", "data-url", "data-link")
_PICTURES = frozenset((*LAZY, *_SETS, *_BACKGROUNDS))
# Other attributes, with what they contain if a value depends on them.
_TELLING = {"style": "url(", "onclick": "/", "class": "star", "selected": "", "checked": ""}
# An element gives no more values than this from its `data-` attributes, and none that is longer.
MOST_DATA_VALUES = 12
LONGEST_DATA_VALUE = 300
_DEEPEST_KEY = 3
# What frameworks, tests and trackers write for themselves.
_MACHINERY = regex(
    r"-(?:v|react\w*|ng|test\w*|qa|cy|ga|gtm|ved|hveid|csa|spm|track\w*|analytics|event|toggle|target|action|controller"
    r"|roadrunner|token|csrf|nonce|index|pos|position|width|height|sizes)(?:-|$)"
)
_PLACEHOLDER = regex(
    r"(?i)^(?:data:|about:|#|$)|(?:blank|spacer|placeholder|loading|loader|lazy|pixel|1x1|transparent|empty|gr[ae]y)"
    r"[^/]*\.(?:gif|png|svg|jpe?g|webp)"
)
_URL = regex(r"""(?i)background[^;:]*:[^;]*?url\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*))""")
_ADDRESS = regex(r"(?i)(?:https?:|\.{0,2}/|\?|[\w/-]+\.(?:[sx]?html?|php|aspx?|jsp|cfm|cgi|pdf)\b)\S*$")
# A whole string that a script makes the location, or passes to a function whose name speaks of going there.
_OPENED = regex(
    r"(?i)(?:(location(?:\.href)?\s*=|location\.\w+\()|(?:open|\bgo|navigat|redirect|popup|visit|router\.)\w*\()"
    r"""\s*(["'`])([^"'`]+)\2(?!\s*\+)"""
)
_CANDIDATE = regex(r"[\s,]*(\S*[^\s,])(?:,|\s+([\d.]*)[^,]*|$)")


def attribute(values: Attributes, name: str) -> str:
    """The value of that name, white space collapsed."""
    if name == "src" and len(values) > 1 and not _PICTURES.isdisjoint(values):
        value = _real(values) if _PLACEHOLDER.search(values.get(name) or "") else values[name]
    elif name == "href":
        value = values.get(name)
        if not value or value.startswith(("#", "javascript:")):
            value = _clicked(values) or value
    else:
        value = _part(values, name) if "/" in name else values.get(name)
    return collapse(value) if value else ""


def _clicked(values: Attributes) -> str | None:
    for name in "href", "onclick":
        for is_location, _, address in _OPENED.findall(values.get(name) or ""):
            if is_location or _ADDRESS.match(address):
                return str(address)
    link = _first(values, _LINKS) or ""
    # Share buttons and trackers have these attributes too, with whole addresses.
    is_own = "data-href" in values or "//" not in link
    return link if is_own and _ADDRESS.match(link) else None


def _part(values: Attributes, name: str) -> str | None:
    if name == REAL:
        return _real(values)
    if name == LARGEST:
        return _largest(values)
    if name == BACKGROUND:
        found = _URL.search(values.get("style") or "")
        return _first(values, _BACKGROUNDS) or (found and found[found.lastindex or 0])
    from roadrunner.page.literals import text_of_value

    own, *keys = name.split("/")
    value = _parsed(values.get(own) or "")
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return text_of_value(value)


def _first(values: Attributes, names: Sequence[str]) -> str | None:
    return next((value for name in names if (value := values.get(name))), None)


def is_placeholder(address: str) -> bool:
    return bool(_PLACEHOLDER.search(address))


def _real(values: Attributes) -> str | None:
    source = values.get("src") or ""
    return _first(values, LAZY) or (_PLACEHOLDER.search(source) and _largest(values)) or source


def _largest(values: Attributes) -> str:
    candidates = _CANDIDATE.findall(_first(values, _SETS) or "")
    return str(max(candidates, key=lambda each: _size(each[1]), default=("",))[0])


def _size(descriptor: str) -> float:
    return float(descriptor) if descriptor.replace(".", "", 1).isdecimal() else 1


@lru_cache(maxsize=16)
def _parsed(text: str) -> Any:
    from roadrunner.page.literals import opened

    return opened(text)


@lru_cache(maxsize=1024)
def may_hold_data(name: str) -> bool:
    return name in PLAIN or name in _PICTURES or (name.startswith("data-") and not _MACHINERY.search(name))


def data_of(values: Attributes) -> tuple[object, ...]:
    """Equal for elements whose attributes hold the same values."""
    return tuple(sorted([(name, value or "") for name, value in values.items() if _is_data(name, value or "")]))


def _is_data(name: str, value: str) -> bool:
    if may_hold_data(name):
        return bool(value)
    return name in _TELLING and _TELLING[name] in value


def varying_names(samples: Sequence[Attributes]) -> tuple[str, ...]:
    """The names under which these elements, which stand in one place, have different values."""

    def varies(name: str) -> bool:
        first = attribute(samples[0], name)
        return any(attribute(each, name) != first for each in samples)

    present = {name for each in samples for name in each}
    if "href" not in present and not present.isdisjoint(("onclick", *_LINKS)) and any(map(_clicked, samples)):
        present = present - {*_LINKS} | {"href"}
    own = sorted(name for name in present - _PICTURES if name.startswith("data-") and may_hold_data(name))
    data = [part for name in own for part in _parts(name, samples) if varies(part)]
    return (*filter(varies, _usual_names(samples, present)), *data[:MOST_DATA_VALUES])


def _usual_names(samples: Sequence[Attributes], present: set[str]) -> list[str]:
    names = [name for name in PLAIN if name in present]
    if not present.isdisjoint(LAZY) or ("src" not in present and "data-srcset" in present):
        # Beside a lazy address, `src` is worth having only if it is a picture of its own.
        lazy = [each for each in samples if _first(each, LAZY)]
        sources = {source for each in lazy if (source := attribute(each, "src")) != attribute(each, REAL)}
        names = [name for name in names if name != "src" or 2 * len(sources) > max(2, len(lazy))] + [REAL]
    names += [LARGEST] * (not present.isdisjoint(_SETS))
    return names + [BACKGROUND] * (not present.isdisjoint(("style", *_BACKGROUNDS)))


def _parts(name: str, samples: Sequence[Attributes]) -> list[str]:
    """The attribute itself, or the keys of the JSON in it."""
    texts = [text for each in samples if (text := each.get(name))]
    if any(text.startswith(('{"', "[{")) for text in texts):
        return list(dict.fromkeys(path for text in texts[:MOST_DATA_VALUES] for path in _paths(name, _parsed(text))))
    return [name] if all(len(text) <= LONGEST_DATA_VALUE and "<" not in text for text in texts) else []


def _paths(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict) and name.count("/") < _DEEPEST_KEY:
        for key, inner in value.items():
            if key.replace("-", "_").isidentifier():
                yield from _paths(f"{name}/{key}", inner)
    elif isinstance(value, str | bool) and "/" in name and len(str(value)) <= LONGEST_DATA_VALUE:
        yield name
