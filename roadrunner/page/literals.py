"""JSON and JavaScript literals as plain values: objects, arrays, and strings for all else. Nothing is executed."""

import json
import re
from html import unescape
from typing import Any
from urllib.parse import unquote

from roadrunner.page.dom import collapse

# Numbers stay as the page wrote them: `34.50` is not `34.5`.
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=lambda _: None)
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{"])')
_QUOTED_START = ("%7B%22", "%5B%7B")
_STRING = re.compile(r""""((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)'|`((?:[^`\\]++|\\.)*+)`""", re.S)
_ESCAPE = re.compile(r"\\x[0-9a-fA-F]{2}|\\.", re.S)
_NOT_AS_IN_JSON = re.compile(_ESCAPE.pattern + '|"', re.S)
# One `'text'.trim()` would make the whole object unreadable.
_METHOD_CALLS = re.compile(r"""\.(?<=['"]\.)\w+\([^()]*\)(?:\.\w+\([^()]*\))*""")
# Only the names of HTML count as tags, so `List<String>` stays.
_INLINE_TAG = re.compile(r"</?(?:a|abbr|b|code|em|font|i|mark|s|small|span|strong|sub|sup|u)(?:\s[^<>]*)?>")
_BLOCK_TAG = re.compile(
    r"(?i)</?(?:blockquote|br|d[dlt]|div|fig(?:ure|caption)|h[1-6r]|iframe|img|li|meta|[ou]l|pre|section|t(?:able"
    r"|body|head|[dhr])|(?-i:p))(?:\s[^<>]*)?/?>"
)
# In `?id=1&currency=EUR` there is no `&curren`: an entity needs its semicolon.
_ENTITY = re.compile(r"&#?\w+;")
_SHORT_ENTITY = re.compile(r"&([qsalg]);")
_SHORT_ENTITIES = {"q": "&quot;", "s": "&apos;", "a": "&amp;", "l": "&lt;", "g": "&gt;"}
# What is no literal in a JavaScript object comes from the parser as its source.
_CODE = re.compile(r"undefined$|function ?[\w$]* ?\(|\([\w$, ]*\) ?=>")
_UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff]")


def literal_at(text: str, start: int = 0, only_json: bool = False) -> tuple[Any, int]:
    """The literal that starts there, or None; and where it ends, or `start` if that is not known."""
    try:
        if string := _STRING.match(text, start):
            return _DECODER.decode(f'"{_NOT_AS_IN_JSON.sub(_as_in_json, string[0][1:-1])}"'), string.end()
        try:
            return _DECODER.raw_decode(text, start)
        except ValueError:
            if only_json:
                raise
            import chompjs

            return chompjs.parse_js_object(_METHOD_CALLS.sub("", text[start:]), loader=_decode), start
    except (ValueError, RecursionError):
        return None, start


def _decode(text: str) -> Any:
    return _DECODER.decode(_ESCAPE.sub(_as_in_json, text))


def _as_in_json(found: re.Match[str]) -> str:
    escape = found[0]
    if escape.startswith("\\x") and len(escape) > 2:
        return "\\u00" + escape[2:]
    return '\\"' if escape == '"' else escape if escape[1] in '"\\/bfnrtu' else escape[1]


def container_in(text: str) -> Any:
    """The first object or array in a text, whatever comments or CDATA marks are around it; or None."""
    text = text.replace("<![CDATA[", "", 1)
    if '"' not in text:  # JSON that a template engine has escaped, in HTML's way or Angular's
        text = unescape(_SHORT_ENTITY.sub(lambda found: _SHORT_ENTITIES[found[1]], text))
    starts = [at for at in (text.find("{"), text.find("[")) if at >= 0]
    if text.lstrip().startswith(_QUOTED_START):
        return opened(text.strip())
    return literal_at(text, min(starts))[0] if starts else None


def opened(value: Any) -> Any:
    """A value as it is, unless it is a string that holds JSON."""
    if not isinstance(value, str):
        return value
    text = unquote(value) if value.startswith(_QUOTED_START) else value
    try:
        return _DECODER.decode(text) if _JSON_START.match(text) else value
    except (ValueError, RecursionError):
        return value


def text_of_value(value: Any) -> str:
    """A string or boolean as a cell. Sites paste HTML into their JSON, and it is read as a reader would see it."""
    if not isinstance(value, str):
        return "true" if value is True else "false" if value is False else ""
    if _CODE.match(value):
        return ""
    if "&" in value or "<" in value:
        value = _without_tags(_ENTITY.sub(lambda found: unescape(found[0]), _without_tags(value)))
    return collapse(value if value.isprintable() else _UNWRITABLE.sub("?", value))


def _without_tags(text: str) -> str:
    return _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
