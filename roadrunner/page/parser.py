"""From what a user passes as a page to a parsed, well-formed tree."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, TypedDict

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.page.charset import codec_name, decode
from roadrunner.page.dom import Dom
from roadrunner.page.limits import Limits, check_depth, check_page
from roadrunner.page.tables import check_spans
from roadrunner.page.urls import saved_from

# Servers and caches add comments after the end of a page, in up to so many bytes.
_TAIL = 2000
_USUAL_ENDS = (b"</html>", b"</html>\n", b"</html>\r\n")
PARSERS = ("lexbor", "html5lib")
_AS_WRITTEN = LexborDocumentOptions.WO_EVENTS

# glibc hands each parsed page's memory back to the system and faults it in again, which costs a third of the parse.
# Once it has seen a block this large freed, it keeps that much. The block is never touched, so this is free.
bytes(16 * 1024 * 1024)


class ReadOptions(TypedDict, total=False):
    """`Parsing`, as the library's keyword arguments."""

    parser: str
    encoding: str | None
    limits: Limits
    url_column: str | None
    html_column: str | None


@dataclass(frozen=True)
class Parsing:
    """How pages are read."""

    parser: str = "lexbor"
    encoding: str | None = None
    limits: Limits = Limits()  # noqa: RUF009 (frozen)
    # Of JSON Lines and Parquet files.
    url_column: str | None = None
    html_column: str | None = None

    def __post_init__(self) -> None:
        if self.parser not in PARSERS:
            raise RoadrunnerError(f"there is no parser {self.parser!r}; use {' or '.join(PARSERS)}")
        if not isinstance(self.limits, Limits):
            raise RoadrunnerError(f"{self.limits!r} is not a set of limits; pass limits=roadrunner.Limits(...)")
        if self.encoding is not None:
            codec_name(self.encoding)


class Ending(Enum):
    """How a page's source ends."""

    CLOSED = auto()  # with the end tag of `body` or `html`
    OPEN = auto()  # with another tag
    ABRUPT = auto()  # inside a tag or a text


class Page(NamedTuple):
    root: Dom
    name: str | None = None
    url: str | None = None  # where the page came from, if that was recorded
    guessed_encoding: str | None = None
    ending: Ending = Ending.CLOSED
    encoding: str = "utf-8"


def parse(
    html: bytes | str,
    how: Parsing,
    name: str | None = None,
    charset: str | None = None,
    url: str | None = None,
    *,
    quick: bool = False,
) -> Page:
    """With `quick`, a page is refused for its depth or its spans only once they would stall the work."""
    guessed, encoding = None, "utf-8"
    if isinstance(html, str):
        utf8 = html.removeprefix("\ufeff").encode("utf-8", "replace")
    else:
        utf8, encoding, was_guessed = decode(html, encoding=how.encoding, http_charset=charset)
        guessed = encoding if was_guessed else None
    if b"<" not in utf8:
        if not utf8.strip():
            raise PageError("the page is empty; save or download it again")
        raise PageError("it holds no HTML markup; save the page as HTML, or leave it out")
    check_page(utf8, how.limits)
    # As in a browser that runs scripts, a tracking image in <noscript> does not end the <head>.
    tree = (
        _reference_tree(utf8)
        if how.parser == "html5lib"
        else LexborHTMLParser(utf8, False, options=_AS_WRITTEN, scripting=True)
    )
    assert tree.root is not None
    if not quick:
        check_depth(tree.root, utf8, how.limits)
        check_spans(tree.root)
    return Page(tree.root, name, url or saved_from(utf8), guessed, _ending(utf8), encoding)


def _ending(utf8: bytes) -> Ending:
    if utf8.endswith(_USUAL_ENDS):
        return Ending.CLOSED
    tail = utf8[-_TAIL:].rstrip().lower()
    if b"</html" in tail or b"</body" in tail:
        return Ending.CLOSED
    return Ending.OPEN if tail.endswith(b">") else Ending.ABRUPT


def _reference_tree(utf8: bytes) -> LexborHTMLParser:
    """html5lib's tree, copied node by node into the one kind of tree that the rest reads."""
    import html5lib

    source = html5lib.parse(utf8.decode("utf-8", "replace"), namespaceHTMLElements=False, scripting=True)
    tree = LexborHTMLParser("")
    assert tree.root is not None
    for child in list(tree.root.iter()):
        child.remove()
    stack: list[tuple[Any, Dom]] = [(source, tree.root)]
    while stack:
        element, copy = stack.pop()
        for name, value in element.attrib.items():
            copy.attrs[name.rpartition("}")[2]] = value
        if element.text:
            copy.insert_child(element.text)
        for child in element:
            if isinstance(child.tag, str):
                copy.insert_child(tree.create_node(child.tag.rpartition("}")[2]))
                assert copy.last_child is not None
                stack.append((child, copy.last_child))
            elif "<table" in (child.text or "").lower():  # a comment, which may hold data
                holder = LexborHTMLParser(f"<body><!--{child.text}-->").body
                assert holder is not None and holder.first_child is not None
                copy.insert_child(holder.first_child)
            if child.tail:
                copy.insert_child(child.tail)
    return tree
