"""A page that has been found (`PageSource`) and a page that has been read (`Document`)."""

import os
from pathlib import Path
from typing import NamedTuple

from roadrunner.errors import PageError
from roadrunner.io.compression import DAMAGE, unpack_page
from roadrunner.io.file_kinds import format_of, not_html
from roadrunner.page.limits import Limits, check_size


class Document(NamedTuple):
    """A page's bytes, or its text where that was stored, with what its archive recorded about it."""

    data: bytes | str
    charset: str | None = None
    url: str | None = None

    def as_html(self, limits: Limits) -> "Document":
        """Out of its compression and its MHTML file. Raises PageError for what is no page."""
        data, charset, url = self
        check_size(len(data), limits)
        if isinstance(data, bytes):
            data = unpack_page(data, limits)
        format = format_of(data)
        if format == "MHTML":
            from roadrunner.io.mhtml import main_part

            data, charset, location = main_part(data if isinstance(data, bytes) else data.encode(errors="replace"))
            url = url or location
        elif format:
            raise not_html(format)
        return Document(data, charset, url)


class ColumnNames(NamedTuple):
    """The columns that hold the URL and the HTML in a table of pages, where the user names them."""

    url: str | None = None
    html: str | None = None


class Location(NamedTuple):
    """A file on disk: as the user named it, and as a process in any working folder can open it."""

    given: str
    absolute: str


class PageSource:
    """Where one page is. It is small and picklable, so that workers can read their own pages."""

    __slots__ = ("member", "name", "place")

    def __init__(self, place: Location | None, member: str | None = None, name: str | None = None) -> None:
        self.place = place
        self.member = member
        name = name or self.address
        # Bytes of a file name that are not UTF-8 become visible escapes, so that any output can hold the name.
        self.name = name if name.isascii() else _printable(name)

    @property
    def path(self) -> Path | None:
        """The file on disk that holds the page."""
        return Path(self.place.absolute) if self.place else None

    @property
    def address(self) -> str:
        """The argument that finds this page again."""
        if self.place is None:
            return "-"
        return self.place.given if self.member is None else f"{self.place.given}/{self.member}"

    def read(self, limits: Limits) -> Document:
        """Read the page, or raise PageError with the cause."""
        try:
            return self._load(limits).as_html(limits)
        except DAMAGE as error:
            raise PageError(describe(error)) from error

    def _load(self, limits: Limits) -> Document:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<PageSource {self.name!r}>"


class FileSource(PageSource):
    """A file, or `size` bytes of one from `offset` on."""

    __slots__ = ("span",)

    def __init__(self, place: Location, member: str | None = None, span: tuple[int, int] | None = None) -> None:
        super().__init__(place, member)
        self.span = span

    def _load(self, limits: Limits) -> Document:
        assert self.place
        with open(self.place.absolute, "rb", buffering=0) as file:  # noqa: PTH123 - a Path costs as much as the read
            if self.span is None:
                check_size(size := os.fstat(file.fileno()).st_size, limits)
                data = file.read(size + 1)  # one call to the system, where `readall` makes four
                return Document(data if len(data) == size else data + file.readall())
            offset, size = self.span
            check_size(size, limits)
            file.seek(offset)
            data = file.read(size)
        if len(data) < size:
            raise EOFError("it ends inside this page")
        return Document(data)


class CarriedSource(PageSource):
    """A page from a stream that cannot be entered again cheaply, or the reason why there is no page."""

    __slots__ = ("content",)

    def __init__(
        self, content: Document | str, place: Location | None, member: str | None = None, name: str | None = None
    ) -> None:
        super().__init__(place, member, name)
        self.content = content

    def _load(self, limits: Limits) -> Document:
        if isinstance(self.content, str):
            raise PageError(self.content)
        return self.content


def _printable(name: str) -> str:
    try:
        return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:  # JSON can hold half a character.
        return name.encode(errors="backslashreplace").decode()


def describe(error: Exception) -> str:
    """The cause and the remedy, for a failure to read or unpack."""
    if isinstance(error, PageError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read ({error.strerror.lower()}); check the path and its permissions"
    return f"the archive is damaged or cut short ({error}); copy or download it again"
