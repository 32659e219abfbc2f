"""What the library takes as a page, or as pages, and how each is opened."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from roadrunner.errors import RoadrunnerError
from roadrunner.io.sources import Source, find_pages, names_many_pages
from roadrunner.page.parser import Page, Parsing, parse

# HTML as bytes or str, a Path, or an lxml tree or element.
PageLike: TypeAlias = bytes | str | os.PathLike[str] | Any
Pages: TypeAlias = Iterable[PageLike] | os.PathLike[str]
_PASS = "pass HTML as bytes or str, a pathlib.Path, or an lxml tree"


class Given(NamedTuple):
    """A page that was passed in memory."""

    html: bytes | str
    original: PageLike
    name: None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker needs only the HTML, and an lxml tree cannot be pickled.
        return Given, (self.html, None)


Input: TypeAlias = Source | Given


def open_page(source: Input, how: Parsing, *, quick: bool = False) -> Page:
    if isinstance(source, Given):
        return parse(source.html, how, quick=quick)
    data, charset, url = source.read(how.limits)
    return parse(data, how, source.name, charset, url, quick=quick)


def as_given(source: Input) -> PageLike:
    """A page in a form that the library takes again: as it was passed, as its file's Path, or else as it is."""
    if isinstance(source, Given):
        return source.original
    return Path(source.name) if source.path and source.path.name == Path(source.name).name else source


def one_page(page: PageLike, how: Parsing) -> Input:
    if isinstance(page, list | tuple):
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
        or not isinstance(pages, Iterable)
    ):
        raise RoadrunnerError("pages are expected, not a lone page or name; pass a list of pages, or a folder's Path")
    return (source for page in pages for source in _inputs(page, how))


def _is_lxml(page: object) -> bool:
    return hasattr(page, "getroottree") or hasattr(page, "getroot")


def _inputs(page: PageLike, how: Parsing) -> Iterator[Input]:
    if isinstance(page, Source):
        yield page
    elif isinstance(page, os.PathLike):
        yield from find_pages([page], how.limits)
    elif isinstance(page, bytes | bytearray | memoryview):
        yield Given(bytes(page), page)
    elif isinstance(page, str):
        if "<" not in page:
            raise RoadrunnerError(
                f"the str {page[:60]!r} holds no markup; pass the HTML itself, or a file as Path(...)"
            )
        yield Given(page, page)
    elif _is_lxml(page):
        from lxml import etree

        if hasattr(page, "getroot") and page.getroot() is None:
            yield Given(b"", page)
            return
        yield Given(etree.tostring(page, method="html", encoding="unicode", with_tail=False), page)
    else:
        raise RoadrunnerError(f"a {type(page).__name__} is not a page; {_PASS}")
