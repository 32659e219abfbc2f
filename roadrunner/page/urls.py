"""A page's address, and its links as a browser resolves them (the WHATWG URL Standard, through ada)."""

import re
from collections.abc import Collection

from roadrunner.page.charset import python_codec
from roadrunner.page.dom import Dom

# Browsers write "saved from url=(0020)https://…", and SingleFile "Page saved with SingleFile url: https://…".
_SAVED_FROM = re.compile(rb"<!--\s*+(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+?)(?:\s|-->)")
# The comment follows the doctype or the html tag.
_SAVED_FROM_BYTES = 4096
_LINE_BREAKS = "\t\n\r"


def saved_from(utf8: bytes) -> str | None:
    """The address that a browser noted when it saved the page."""
    comment = _SAVED_FROM.search(utf8, 0, _SAVED_FROM_BYTES)
    return comment[1].decode(errors="replace") if comment else None


def base_url(root: Dom, address: str | None, chosen: str | None = None) -> str | None:
    """What the page's links start from: its `<base>`, which itself starts from the page's address.

    `chosen` is the user's word. It replaces the address, and a `<base>` that names a site of its own.
    """
    base, canonical = (_href(root, query) for query in ("base[href]", "link[rel=canonical][href]"))
    own = chosen or next(filter(_can_be_base, (address, canonical)), None)
    if base is None or (chosen and _can_be_base(base)):
        return own
    resolved = resolve(own, base)
    return resolved if _can_be_base(resolved) else own


def is_address(text: str) -> bool:
    """Whether a value that nothing marks as a link is one all the same, as `/p/1` in a script is."""
    return re.fullmatch(r"(?:https?://|\.{0,2}/+)[^\s<>/][^\s<>]*", text) is not None


def resolve(base: str | None, link: str, encoding: str = "utf-8") -> str:
    """The link as an absolute URL, or as written if it cannot be made one. A query is in its page's `encoding`."""
    from ada_url import join_url, normalize_url

    if not link.isascii() and not encoding.startswith("utf"):
        path, query, fragment = re.split(r"(?s)^([^?#]*)([^#]*)", link)[1:]
        link = path + re.sub(r"[^\0-\x7f]+", lambda found: _quoted(found[0], encoding), query) + fragment
    try:
        return str(join_url(base, link) if base else normalize_url(link))
    except ValueError:
        return link


def _quoted(text: str, encoding: str) -> str:
    from urllib.parse import quote

    return quote(text, encoding=python_codec(encoding), errors="xmlcharrefreplace")


def unwrap_links(root: Dom, attributes: Collection[str]) -> None:
    """Remove tabs and line ends from these attributes, as browsers do. Read as text they would become spaces."""
    for name in attributes:
        for element in root.css(",".join(f'[{name}*="\\{ord(each):x}"]' for each in _LINE_BREAKS)):
            element.attrs[name] = re.sub(f"[{_LINE_BREAKS}]", "", element.attrs[name] or "")


def _href(root: Dom, query: str) -> str | None:
    element = root.css_first(query)
    return element.attributes["href"] if element else None


def _can_be_base(url: str | None) -> bool:
    """False for a file name, and for URLs such as about:blank."""
    return bool(url) and resolve(url, ".") != "."
