"""Turn a page's bytes into UTF-8. Beautiful Soup's UnicodeDammit finds the encoding; docs/input.md says why."""

import codecs
import logging
import re
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

from roadrunner.errors import PageError, RoadrunnerError

# Python's codecs of these names lack characters that browsers decode.
_SUPERSETS = {"gbk": "gb18030", "euc-jp": "euc_jis_2004", "iso-2022-jp": "iso2022_jp_ext"}
# These are rare on the web, and are guessed for windows-1252 pages that have only a few symbols.
_NEVER = ("utf-16", "cp437", "cp850", "cp858", "iso8859-3", "maccyrillic", "macroman", "maclatin2", "hp-roman8")
# Where a declaration is looked for. The standard asks for it in the first 1,024, but scripts often come before it.
_HEAD_BYTES = 16 * 1024
# Text is decoded several times as fast while it is all ASCII, and most stretches of this size are.
_STRETCH_BYTES = 8192
# UnicodeDammit logs that it replaced bytes, which Python would print among our messages.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())
# Slow, and needed only for a page that is not in UTF-8. The command, which owns its process, sets a quicker way.
import_dammit: Callable[[], Any] = partial(import_module, "bs4.dammit")


class Decoded(NamedTuple):
    """A page as valid UTF-8 with no byte-order mark, and how it was read."""

    utf8: bytes
    encoding: str
    guessed: bool
    """True if the encoding rests on statistics, which the user should be told."""


def decode(data: bytes, *, encoding: str | None = None, http_charset: str | None = None) -> Decoded:
    """Read a page. `encoding` overrides all evidence; `http_charset` outranks the page's own declaration."""
    if encoding is not None:
        name = codec_name(encoding)
        # The label "utf-16" leaves the byte order to the mark.
        name = "utf-16be" if name == "utf-16le" and data.startswith(codecs.BOM_UTF16_BE) else name
        return Decoded(_as_utf8(data, name), name, False)

    if _is_utf8(data):
        return Decoded(data.removeprefix(codecs.BOM_UTF8), "utf-8", False)
    claims = [*filter(None, (_web_name(http_charset or ""), _declared(data)))]
    likely = ["utf-8", *map(python_codec, claims)]
    found = import_dammit().UnicodeDammit(data, user_encodings=likely, exclude_encodings=list(_NEVER))
    marked = found.detector.sniffed_encoding
    label = marked or found.original_encoding or "utf-8"
    name = {python_codec(claim): claim for claim in claims}.get(label) or _standard_name(label) or "windows-1252"
    is_guessed = not marked and python_codec(name) not in map(python_codec, claims)
    if is_guessed and "utf-8" in claims and _would_be_garbled(data):
        raise PageError(
            "the page says that it is UTF-8, but some of its bytes are not; fetch it again, or pass --encoding with"
            " its real encoding (with utf-8, the broken bytes become \ufffd)"
        )
    return Decoded(_as_utf8(data, name), name, is_guessed)


def _is_utf8(data: bytes) -> bool:
    done = 0
    try:
        while done < len(data):
            end = done + _STRETCH_BYTES
            done += codecs.utf_8_decode(data[done:end], None, end >= len(data))[1]
    except UnicodeDecodeError:
        return False
    return True


def _would_be_garbled(data: bytes) -> bool:
    """Whether most of what is not ASCII is sound UTF-8. Legacy pages often claim UTF-8 too, but have next to none."""
    text = data.decode(errors="replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")


def _declared(data: bytes) -> str | None:
    head = re.sub(rb"(?s)<!--.*?(?:-->|\Z)", b"", data[:_HEAD_BYTES])
    label = import_dammit().EncodingDetector.find_declared_encoding(head, is_html=True, search_entire_document=True)
    # Real UTF-16 has a mark, so that claim is false wherever it can be read.
    return None if not label or label.startswith("utf-16") else _standard_name(label)


def codec_name(label: str) -> str:
    """The standard name for an encoding's label. Labels mean what they do in browsers: latin1 is windows-1252."""
    if name := _standard_name(label):
        return name
    raise RoadrunnerError(f"unknown encoding {label!r}; use a name such as utf-8, windows-1252 or shift_jis")


def is_encoding(label: str) -> bool:
    return _standard_name(label) is not None


def _standard_name(label: str) -> str | None:
    if name := _web_name(label):
        return name
    try:
        name = codecs.lookup(label).name
        # Python also registers transforms, such as base64 and idna, which cannot read a page.
        b"<\xff".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    if "escape" in name or name == "punycode":
        return None
    return _web_name(re.sub("-(?=[lb]e$)", "", name).replace("_", "-")) or name


def _web_name(label: str) -> str | None:
    import webencodings

    found = webencodings.lookup(label) if label.isascii() else None
    if found is None or found.name == "replacement":
        return None
    return "windows-1252" if found.name == "x-user-defined" else str(found.name)


@cache
def python_codec(name: str) -> str:
    import webencodings

    found = webencodings.lookup(name)
    return _SUPERSETS.get(name) or (str(found.codec_info.name) if found else name)


def _as_utf8(data: bytes, name: str) -> bytes:
    text = data.removeprefix(codecs.BOM_UTF8).decode(python_codec(name), "replace")
    return text.lstrip("\ufeff").encode(errors="replace")
