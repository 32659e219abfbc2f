"""What the library takes as a page, or as pages, and how each is opened."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from roadrunner.errors import RoadrunnerError
from roadrunner.io.documents import CarriedSource, ColumnNames, Document
from roadrunner.io.sources import PageSource, find_pages, names_many_pages
from roadrunner.page.charset import is_encoding
from roadrunner.page.parser import Page, Parsing, parse

# HTML as bytes or str, a Path, an lxml tree or element, a (url, html) pair, or an HTTP client's response.
PageLike: TypeAlias = bytes | str | os.PathLike[str] | Any
Pages: TypeAlias = Iterable[PageLike] | os.PathLike[str]
_PASS = "pass HTML as bytes or str, a pathlib.Path, an lxml tree, a (url, html) pair or a response"


class Given(NamedTuple):
    """A page that was passed in memory."""

    html: bytes | str
    original: PageLike
    name: str | None = None  # its URL
    charset: str | None = None  # as it was served
    encoding: str | None = None  # as the user set it

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker does not need the original, and an lxml tree cannot be pickled.
        return Given, (self.html, None, *self[2:])


Input: TypeAlias = PageSource | Given


def open_page(source: Input, how: Parsing, *, quick: bool = False) -> Page:
    name = source.name
    if isinstance(source, Given):
        how = replace(how, encoding=source.encoding) if source.encoding and not how.encoding else how
        source = CarriedSource(Document(source.html, source.charset, name), None)
    data, charset, url = source.read(how.limits)
    return parse(data, how, name, charset, url, quick=quick)


def as_given(source: Input) -> PageLike:
    """A page in a form that the library takes again: as it was passed, as its file's Path, or else as it is."""
    if isinstance(source, Given):
        return source.original
    return Path(source.name) if source.path and source.path.name == Path(source.name).name else source


def one_page(page: PageLike, how: Parsing) -> Input:
    if isinstance(page, list | tuple) and not _is_pair(page):
        raise RoadrunnerError("several pages were passed where one is expected; pass one page, or use rows()")
    found = _inputs(page, how)
    first = next(found, None)
    if first is None or next(found, None) is not None:
        raise RoadrunnerError(f"{page!s} is not one page; pass a single HTML file, or use rows()")
    return first


def many_pages(pages: Pages, how: Parsing) -> Iterator[Input]:
    """Lazily. A Path may be a folder or an archive, alone or in the list."""
    if isinstance(pages, os.PathLike) and names_many_pages(os.fspath(pages)):
        return _inputs(pages, how)
    if (
        isinstance(pages, str | bytes | bytearray | os.PathLike | Mapping)
        or _is_lxml(pages)
        or _is_pair(pages)
        or _is_response(pages)
        or not isinstance(pages, Iterable)
    ):
        raise RoadrunnerError("pages are expected, not a lone page or name; pass a list of pages, or a folder's Path")
    return (source for page in pages for source in _inputs(page, how, among_others=True))


def _is_lxml(page: object) -> bool:
    return hasattr(page, "getroottree") or hasattr(page, "getroot")


def _is_pair(page: Any) -> bool:
    """An address has no markup, which tells a pair from two pages."""
    return isinstance(page, tuple | list) and len(page) == 2 and isinstance(page[0], str) and "<" not in page[0]


def _is_response(page: object) -> bool:
    """Known by their attributes, so that requests, httpx and Scrapy need not be imported."""
    return hasattr(page, "headers") and (
        hasattr(page, "status_code") or (hasattr(page, "status") and hasattr(page, "body"))
    )


def _from_pair(pair: Any) -> Input:
    url, html = pair
    if _is_lxml(html):
        return Given(_serialized(html), pair, url)
    if isinstance(html, str | bytes | bytearray | memoryview):
        return Given(html if isinstance(html, str) else bytes(html), pair, url)
    # A data frame has None, NaN, NA or NaT where a fetch failed.
    if html is None or isinstance(html, float) or type(html).__name__ in ("NAType", "NaTType"):
        return CarriedSource("the pair has no HTML; fetch the page again", None, name=url)
    raise RoadrunnerError(f"a {type(html).__name__} is not HTML; pass (url, html) with the HTML as bytes or str")


def _from_response(response: Any) -> Input:
    from roadrunner.io.fetches import Fetch

    is_scrapy = not hasattr(response, "status_code")
    try:
        status, body = (response.status, response.body) if is_scrapy else (response.status_code, response.content)
        url = str(response.url or "")
    except RuntimeError as error:  # httpx raises it for a stream that was not read, and for a missing request.
        raise RoadrunnerError(f"the response has no body or no URL ({error}); pass (url, html) instead") from error
    content_type = response.headers.get("content-type") or ""
    fetch = Fetch(url, status or 0, content_type.decode("latin-1") if isinstance(content_type, bytes) else content_type)
    if fetch.fault:
        return CarriedSource(fetch.fault, None, name=url)
    return Given(body or b"", response, url or None, fetch.charset, _set_encoding(response, fetch.charset))


def _set_encoding(response: Any, served: str | None) -> str | None:
    """The encoding that the user gave a response. requests and httpx fill in the served one, or else a default."""
    if not hasattr(response, "status_code"):
        own, unset = getattr(response, "_encoding", None), None  # Scrapy's `encoding` would guess
    else:
        own, unset = getattr(response, "encoding", None), served or getattr(response, "default_encoding", "ISO-8859-1")
    return own if isinstance(own, str) and own.lower() != str(unset).lower() and is_encoding(own) else None


def _serialized(tree: Any) -> str:
    from lxml import etree

    if hasattr(tree, "getroot") and tree.getroot() is None:
        return ""
    return etree.tostring(tree, method="html", encoding="unicode", with_tail=False)


def _inputs(page: PageLike, how: Parsing, among_others: bool = False) -> Iterator[Input]:
    if isinstance(page, PageSource):
        yield page
    elif isinstance(page, os.PathLike):
        yield from find_pages(
            [page], how.limits, ColumnNames(how.url_column, how.html_column), among_others=among_others
        )
    elif isinstance(page, bytes | bytearray | memoryview):
        yield Given(bytes(page), page)
    elif isinstance(page, str):
        if "<" not in page:
            raise RoadrunnerError(
                f"the str {page[:60]!r} holds no markup; pass the HTML itself, or a file as Path(...)"
            )
        yield Given(page, page)
    elif _is_lxml(page):
        yield Given(_serialized(page), page)
    elif _is_pair(page):
        yield _from_pair(page)
    elif _is_response(page):
        yield _from_response(page)
    else:
        raise RoadrunnerError(f"a {type(page).__name__} is not a page; {_PASS}")
