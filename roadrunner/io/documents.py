"""A page that has been found (`Source`) and a page that has been read (`Document`)."""

import os
from pathlib import Path
from typing import NamedTuple

from roadrunner.errors import PageError
from roadrunner.io.compression import DAMAGE, unpack_page
from roadrunner.page.charset import check_text
from roadrunner.page.limits import Limits, check_size


class Document(NamedTuple):
    """A page's bytes, with what its archive recorded about them."""

    data: bytes
    charset: str | None = None
    url: str | None = None


class Place(NamedTuple):
    """A file on disk: as the user named it, and as a process in any working folder can open it."""

    given: str
    absolute: str


class Source:
    """Where one page is. It is small and picklable, so that workers can read their own pages."""

    __slots__ = ("member", "name", "place")

    def __init__(self, place: Place | None, member: str | None = None, name: str | None = None) -> None:
        self.place = place
        self.member = member
        name = name or self.address
        # Bytes of a file name that are not UTF-8 become visible escapes, so that any output can hold the name.
        self.name = name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")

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
            document = self._load(limits)
            check_size(len(document.data), limits)
            document = Document(unpack_page(document.data, limits), document.charset, document.url)
        except DAMAGE as error:
            raise PageError(describe(error)) from error
        check_text(document.data)
        return document

    def _load(self, limits: Limits) -> Document:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<Source {self.name!r}>"


class FileSource(Source):
    """A file, or `size` bytes of one from `offset` on."""

    __slots__ = ("span",)

    def __init__(self, place: Place, member: str | None = None, span: tuple[int, int] | None = None) -> None:
        super().__init__(place, member)
        self.span = span

    def _load(self, limits: Limits) -> Document:
        assert self.place
        with open(self.place.absolute, "rb", buffering=0) as file:  # noqa: PTH123 - a Path costs as much as the read
            if self.span is None:
                check_size(os.fstat(file.fileno()).st_size, limits)
                return Document(file.readall())
            offset, size = self.span
            check_size(size, limits)
            file.seek(offset)
            data = file.read(size)
        if len(data) < size:
            raise EOFError("it ends inside this page")
        return Document(data)


class CarriedSource(Source):
    """A page from a stream that cannot be entered again cheaply, or the reason why there is no page."""

    __slots__ = ("content",)

    def __init__(
        self, content: Document | str, place: Place | None, member: str | None = None, name: str | None = None
    ) -> None:
        super().__init__(place, member, name)
        self.content = content

    def _load(self, limits: Limits) -> Document:
        if isinstance(self.content, str):
            raise PageError(self.content)
        return self.content


def describe(error: Exception) -> str:
    """The cause and the remedy, for a failure to read or unpack."""
    if isinstance(error, PageError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read ({error.strerror.lower()}); check the path and its permissions"
    return f"the archive is damaged or cut short ({error}); copy or download it again"
