"""Find the pages in zip, tar and WARC files. Nothing is ever unpacked to disk."""

import io
import struct
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Self, cast

from roadrunner.errors import PageError
from roadrunner.io import file_kinds
from roadrunner.io.compression import BLOCK_BYTES, DAMAGE, Unpacked, check_unpacked, compression_of
from roadrunner.io.documents import CarriedSource, Document, FileSource, Place, Source, describe
from roadrunner.page.limits import Limits, check_size

# A zip member's local header, of which only the lengths of the name and of the extra field are needed.
_LOCAL_HEADER = struct.Struct("<26xHH")
_ENCRYPTED_FLAG = 0x1


def archive_pages(place: Place, limits: Limits) -> Iterator[Source]:
    """The pages of an archive. Damage ends them with a source that names the archive and cannot be read."""
    try:
        with Path(place.absolute).open("rb") as file:
            found = file_kinds.archive_format(Unpacked(file, limits).read_up_to(tarfile.BLOCKSIZE))
            file.seek(0)
            name = place.given.lower()
            if found == "zip" or (not found and name.endswith(".zip")):
                yield from _zip_pages(file, place, limits)
            elif found == "warc" or (not found and ".warc" in Path(name).suffixes):
                from roadrunner.io.warc import warc_pages

                yield from warc_pages(Unpacked(file, limits), place, limits)
            else:
                yield from _tar_pages(file, place, limits)
    except (*DAMAGE, PageError, tarfile.TarError) as error:
        yield CarriedSource(describe(error), place)


class _Members:
    """Applies the rules for folders to the members of an archive, which come one at a time."""

    def __init__(self) -> None:
        self._root: str | None = None

    def kind(self, member: str) -> file_kinds.Kind:
        *folders, name = member.split("/")
        if any(map(file_kinds.is_system_folder, folders)):
            return "other"
        if self._root is None:
            self._root = folders[0] if folders else ""
        # The folder that was packed may itself be called html_files.
        if any(map(file_kinds.is_asset_folder, folders[1:] if folders[:1] == [self._root] else folders)):
            return "other"
        return file_kinds.kind_in_folder(name)


def _member_name(name: str) -> str:
    return name.removeprefix("./").lstrip("/")


def _is_page(head: bytes, limits: Limits) -> bool:
    if compression_of(head):
        with suppress(*DAMAGE, PageError):
            head = Unpacked(io.BytesIO(head), limits).read(file_kinds.SNIFF_BYTES)
    return file_kinds.looks_like_html(head)


def _nested(place: Place, member: str) -> Source:
    return CarriedSource("an archive inside an archive is not opened; unpack the outer one first", place, member)


class _ZipSource(Source):
    """Goes straight to a member: opening the zip anew would read its whole directory for each page."""

    __slots__ = ("info",)

    def __init__(self, place: Place, member: str, info: zipfile.ZipInfo) -> None:
        super().__init__(place, member)
        self.info = info

    def _load(self, limits: Limits) -> Document:
        check_size(self.info.file_size, limits)
        return Document(self.first_bytes(self.info.file_size + 1))

    def first_bytes(self, size: int) -> bytes:
        assert self.place
        if self.info.flag_bits & _ENCRYPTED_FLAG:
            raise PageError("the page is encrypted; unpack the archive with its password first")
        with Path(self.place.absolute).open("rb") as file:
            try:
                file.seek(self.info.header_offset)
                file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
                return zipfile.ZipExtFile(file, "r", self.info).read(size)
            except NotImplementedError:
                raise PageError("the zip uses a rare compression method; unpack it first") from None
            except Exception as error:  # Each compression library has an error class of its own.
                raise OSError(str(error) or "it ends inside this page") from error


def _zip_pages(file: IO[bytes], place: Place, limits: Limits) -> Iterator[Source]:
    try:
        with zipfile.ZipFile(file) as archive:
            infos = sorted(archive.infolist(), key=lambda info: info.filename.split("/"))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, struct.error) as error:
        raise OSError(str(error)) from error
    # Members that are too big to be read are refused one by one, and add nothing.
    unpacked = sum(info.file_size for info in infos if info.file_size <= limits.page_bytes)
    check_unpacked(unpacked, file.seek(0, io.SEEK_END), limits)
    members = _Members()
    for info in infos:
        member = _member_name(info.filename)
        kind = "other" if info.filename.endswith("/") else members.kind(member)
        source = _ZipSource(place, member, info)
        if kind == "unknown":
            try:
                kind = "page" if _is_page(source.first_bytes(file_kinds.SNIFF_BYTES), limits) else "other"
            except (OSError, PageError):
                kind = "page"  # It may be one, so reading it must name the fault.
        if kind == "page":
            yield source
        elif kind == "archive":
            yield _nested(place, member)


class _StrictTarInfo(tarfile.TarInfo):
    """`tarfile` takes a damaged or missing header for the end of the archive, which would lose pages silently."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except (tarfile.HeaderError, ValueError) as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from error


def _tar_pages(file: IO[bytes], place: Place, limits: Limits) -> Iterator[Source]:
    stream = Unpacked(file, limits)
    packed = stream.compression is not None
    members = _Members()
    with (
        tarfile.open(fileobj=cast(IO[bytes], stream), mode="r|", tarinfo=_StrictTarInfo)
        if packed
        else tarfile.open(fileobj=file, mode="r:", tarinfo=_StrictTarInfo)
    ) as archive:
        while info := archive.next():
            # tarfile remembers every member, which a million pages cannot afford.
            archive.members.clear()  # type: ignore[attr-defined]
            stream.expect(info.offset_data + info.size)
            member = _member_name(info.name)
            kind = "other" if info.isdir() else members.kind(member)
            if kind == "page" and (info.islnk() or info.issym()):
                yield CarriedSource("a link inside an archive is not followed; unpack the archive first", place, member)
            if kind == "other" or not info.isreg():
                continue
            content = cast(IO[bytes], archive.extractfile(info))
            head = content.read(file_kinds.SNIFF_BYTES) if kind == "unknown" else b""
            if kind == "archive":
                yield _nested(place, member)
            elif kind == "unknown" and not _is_page(head, limits):
                continue
            elif not packed and not info.issparse():
                yield FileSource(place, member, (info.offset_data, info.size))
            else:
                try:
                    check_size(info.size, limits)
                except PageError as error:
                    yield CarriedSource(str(error), place, member)
                else:
                    yield CarriedSource(Document(head + content.read()), place, member)
    # The checksum comes last.
    while packed and stream.read(BLOCK_BYTES):
        pass
