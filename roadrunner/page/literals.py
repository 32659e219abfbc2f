"""JSON and JavaScript literals as plain values: objects, arrays, and strings for all else. Nothing is executed."""

import json
import re
from collections.abc import Callable
from html import unescape
from typing import Any
from urllib.parse import unquote

from roadrunner.page.dom import collapse
from roadrunner.page.regexes import regex

# Numbers stay as the page wrote them: `34.50` is not `34.5`.
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=lambda _: None)
_JSON_START = regex(r'\s*(?:\{\s*"|\[\s*[\[{"])')
_QUOTED_START = ("%7B%22", "%5B%7B")
_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_NOT_AS_IN_JSON = regex(r'(?s)\\x[0-9a-fA-F]{2}|\\u\{[0-9a-fA-F]{1,5}\}|\\.|"')
# After white space and comments: a string, a word or number, or a sign.
_TOKEN = regex(rf"(?s)(?:\s|//[^\n]*|/\*.*?(?:\*/|\Z))*+({_STRING}|![01]\b|void 0\b|-?[\w$.]+(?:(?<=\de)[-+]\d+)?|.|)")
_WORDS = {"true": True, "!0": True, "false": False, "!1": False}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_ENDS = ("", ",", ";", "}", "]", ")")
# The function with which Nuxt 2 packs its state: each value that occurs twice is one of its arguments.
_PACKED = regex(r"\(function\(([\w$,\s]*)\)\s*\{")
# Only the names of HTML count as tags, so `List<String>` stays.
_INLINE_TAG = regex(r"</?(?:a|abbr|b|code|em|font|i|mark|s|small|span|strong|sub|sup|u)(?:\s[^<>]*)?>")
_BLOCK_TAG = regex(
    r"(?i)</?(?:blockquote|br|d[dlt]|div|fig(?:ure|caption)|h[1-6r]|iframe|img|li|meta|[ou]l|pre|section|t(?:able"
    r"|body|head|[dhr])|(?-i:p))(?:\s[^<>]*)?/?>"
)
# In `?id=1&currency=EUR` there is no `&curren`: without its semicolon, only `&nbsp` is surely an entity.
_ENTITY = regex(r"&#?\w+;|&nbsp(?!=)")
_SHORT_ENTITY = regex(r"&([qsalg]);")
_SHORT_ENTITIES = {"q": "&quot;", "s": "&apos;", "a": "&amp;", "l": "&lt;", "g": "&gt;"}
_UNWRITABLE = regex("[\x00-\x08\x0e-\x1b\ud800-\udfff]")


def literal_at(text: str, start: int = 0, only_json: bool = False) -> tuple[Any, int]:
    """The literal that starts there, or None; and where it ends, or `start` if that is not known."""
    try:
        try:
            return _DECODER.raw_decode(text, start)
        except ValueError:
            if only_json and text[start] in "[{":
                raise
            script = _Script(text, start)
            return script.literal(), script.at
    except (ValueError, RecursionError):
        return None, start


class _Script:
    """Reads JavaScript literals. Libraries for this give code as strings, which cannot be told from the page's own."""

    def __init__(self, text: str, at: int) -> None:
        self._text, self.at = text, at
        self._token = _TOKEN.match
        self._variables: dict[str, Any] = {}

    def _next(self, stays: bool = False) -> str:
        found = self._token(self._text, self.at)
        if not found or found[1] in ('"', "'", "`"):
            raise ValueError("a string does not end")
        self.at = found.start(1) if stays else found.end()
        return found[1]

    def literal(self) -> Any:
        if self._next(stays=True) == "(" and (packed := _PACKED.match(self._text, self.at)):
            return self._unpacked(re.findall(r"[\w$]+", packed[1]), packed.end())
        token = self._next()
        if token == "{":
            return dict(self._items("}", self._member))
        if token == "[":
            return self._items("]", self._value)
        if token == "(":
            return next(iter(self._items(")", self._value)), None)
        if len(token) > 1 and token[0] in "\"'`":
            return _DECODER.decode(f'"{_NOT_AS_IN_JSON.sub(_as_in_json, token[1:-1])}"')
        if token.lstrip("-.")[:1].isdigit():
            return _number(token)
        return _WORDS.get(token, self._variables.get(token))

    def _items(self, closer: str, read: Callable[[], Any]) -> list[Any]:
        items = []
        while self._next(stays=True) != closer:
            items.append(read())
            if self._next(stays=True) != closer and self._next() != ",":
                raise ValueError("not a literal")
        self._next()
        return items

    def _member(self) -> tuple[str, Any]:
        key = self.literal() if self._next(stays=True)[:1] in "\"'" else self._next()
        if self._next(stays=True) != ":":
            self._skip()  # a method, or a variable that stands for itself
            return str(key), None
        self._next()
        return str(key), self._value()

    def _value(self) -> Any:
        """A literal, or None for code. Code that only tidies or converts one literal gives that."""
        if (first := self._next(stays=True)) in _ENDS:
            return None
        value = self.literal()
        if first in ("parseInt", "parseFloat", "Number", "String", "JSON.parse"):
            value = self.literal()
        while isinstance(value, str) and first[0] in "\"'" and self._next(stays=True) == "+" and self._next():
            value = value + more if isinstance(more := self.literal(), str) else None
        following = self._next(stays=True)
        self._skip()
        return value if following in _ENDS or (following[0] == "." and isinstance(value, str)) else None

    def _skip(self) -> None:
        """To the end of the expression."""
        depth = 0
        while (token := self._next(stays=True)) and (depth or token not in _ENDS):
            depth += (token in _CLOSERS) - (token in "}])")
            self._next()

    def _unpacked(self, names: list[str], body: int) -> Any:
        """`(function(a,b){b.c=a;return {…}}(1,{}))`"""
        self.at = body
        while self._skip() or self._next() in (",", ";"):  # type: ignore[func-returns-value]
            pass
        if self._next(stays=True) == ")":
            self._next()
        if self._next() != "(":
            raise ValueError("not a literal")
        self._variables = dict(zip(names, self._items(")", self._value), strict=False))
        end, self.at = self.at, body
        while (target := self._next()) != "return":
            self._assign(target)
        value = self._value()
        self.at = end
        return value

    def _assign(self, target: str) -> None:
        name, _, key = target.partition(".")
        holder = self._variables.get(name)
        if self._next(stays=True) == "[":
            self.literal()
        if self._next() != "=":
            raise ValueError("not a literal")
        value = self._value()
        if isinstance(holder, dict):
            holder[key] = value
        elif name in self._variables:
            self._variables[name] = [*(holder if isinstance(holder, list) else ()), value]
        self._next()


def _number(token: str) -> str:
    """Minifiers write `1e3` for 1000 and `.5` for 0.5."""
    from decimal import Decimal

    return f"{Decimal(token):f}" if re.fullmatch(r"-?(?:\.\d+|[\d]*\.?\d+e[-+]?\d\d?)", token) else token


def _as_in_json(found: re.Match[str]) -> str:
    escape = found[0]
    if escape[1:2] in ("x", "u") and len(escape) > 2:
        return json.dumps(chr(int(escape[2:].strip("{}"), 16)))[1:-1]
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
    if "&" in value or "<" in value:
        value = _without_tags(_ENTITY.sub(lambda found: unescape(found[0]), _without_tags(value)))
    return collapse(value if value.isprintable() else _UNWRITABLE.sub("?", value))


def _without_tags(text: str) -> str:
    return _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
