"""Find the pages in a file that holds many, and those of zip and tar files. Nothing is ever unpacked to disk."""

import io
import struct
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Self, cast

from roadrunner.errors import PageError
from roadrunner.io import file_kinds
from roadrunner.io.compression import BLOCK_BYTES, DAMAGE, Unpacked, check_unpacked, compression_of
from roadrunner.io.documents import CarriedSource, Columns, Document, FileSource, Place, Source, describe
from roadrunner.io.fetches import Absences
from roadrunner.page.limits import Limits, check_size

# A zip member's local header, of which only the lengths of the name and of the extra field are needed.
_LOCAL_HEADER = struct.Struct("<26xHH")
_ENCRYPTED_FLAG = 0x1
# What a file is taken for if its first bytes do not tell. Old tar files announce nothing.
_FORMAT_OF_EXTENSION = {
    **dict.fromkeys(("zip", "wacz"), "zip"),
    **dict.fromkeys(("jsonl", "ndjson", "jl"), "JSON Lines"),
    **{"warc": "WARC", "har": "HAR", "parquet": "Parquet"},
}


def archive_pages(
    place: Place, limits: Limits, columns: Columns, absences: Absences, *, named: bool = True
) -> Iterator[Source]:
    """The pages of an archive. Damage ends them with a source that names the archive and cannot be read."""
    try:
        with Path(place.absolute).open("rb") as file:
            format = _format(file, place, limits)
            if format == "zip":
                yield from _zip_pages(file, place, limits, absences)
            elif format == "tar":
                yield from _tar_pages(file, place, limits)
            elif format == "WARC":
                from roadrunner.io.warc import warc_pages

                yield from warc_pages(Unpacked(file, limits), place, limits, absences)
            elif format == "HAR":
                from roadrunner.io.har import har_pages

                yield from har_pages(Unpacked(file, limits), place, limits, absences)
            else:
                from roadrunner.io.page_tables import json_rows, parquet_rows, table_pages

                is_parquet = format == "Parquet"
                rows = parquet_rows(file, limits, columns) if is_parquet else json_rows(Unpacked(file, limits), limits)
                yield from table_pages(rows, place, columns, absences, named=named)
    except (*DAMAGE, PageError, tarfile.TarError) as error:
        yield CarriedSource(describe(error), place)


def _format(file: IO[bytes], place: Place, limits: Limits) -> str:
    found = file_kinds.format_of(Unpacked(file, limits).read_up_to(tarfile.BLOCKSIZE))
    file.seek(0)
    by_name = _FORMAT_OF_EXTENSION.get(file_kinds.extension_of(place.given))
    # A HAR file and JSON Lines can start alike.
    if found not in file_kinds.ARCHIVE_FORMATS or (by_name and {found, by_name} == {"HAR", "JSON Lines"}):
        return by_name or "tar"
    return found


class _Members:
    """Applies the rules for folders to the members of an archive. `files` lists them all, if that is needed."""

    def __init__(self, files: Callable[[], Iterable[str]]) -> None:
        self._files = files

    def kind(self, member: str) -> file_kinds.Kind:
        *folders, name = member.split("/")
        kind = file_kinds.kind_in_folder(name)
        if kind in ("other", "records") or any(map(file_kinds.is_system_folder, folders)):
            return "other"
        for depth, folder in enumerate(folders):
            # With no page beside it, a folder called html_files is the user's own.
            if file_kinds.is_asset_folder(folder) and "/".join(folders[:depth]) in self._folders_with_pages:
                return "other"
        return kind

    @cached_property
    def _folders_with_pages(self) -> set[str]:
        paths = (_member_name(name).rpartition("/") for name in self._files())
        return {folder for folder, _, name in paths if file_kinds.kind_in_folder(name) == "page"}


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
    """Goes straight to a member. `ZipFile` cannot: it would read the whole directory anew for each page."""

    __slots__ = ("info",)

    def __init__(self, place: Place, member: str, info: zipfile.ZipInfo) -> None:
        super().__init__(place, member)
        self.info = info

    def _load(self, limits: Limits) -> Document:
        check_size(self.info.file_size, limits)
        return Document(self.first_bytes(self.info.file_size + 1))

    def first_bytes(self, size: int) -> bytes:
        with self.opened() as content:
            return content.read(size)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        assert self.place
        if self.info.flag_bits & _ENCRYPTED_FLAG:
            raise PageError("the page is encrypted; unpack the archive with its password first")
        with Path(self.place.absolute).open("rb") as file:
            try:
                file.seek(self.info.header_offset)
                file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), io.SEEK_CUR)
                yield cast(IO[bytes], zipfile.ZipExtFile(file, "r", self.info))
            except NotImplementedError:
                raise PageError("the zip uses a rare compression method; unpack it first") from None
            except PageError:
                raise
            except Exception as error:  # Each compression library has an error class of its own.
                raise OSError(str(error) or "it ends inside this page") from error


def _zip_pages(file: IO[bytes], place: Place, limits: Limits, absences: Absences) -> Iterator[Source]:
    try:
        with zipfile.ZipFile(file) as archive:
            infos = sorted(archive.infolist(), key=lambda info: info.filename.split("/"))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, struct.error) as error:
        raise OSError(str(error)) from error
    # Members that are too big to be read are refused one by one, and add nothing.
    unpacked = sum(info.file_size for info in infos if info.file_size <= limits.page_bytes)
    check_unpacked(unpacked, file.seek(0, io.SEEK_END), limits)
    names = [info.filename for info in infos]
    is_wacz = "datapackage.json" in names or file_kinds.extension_of(place.given) == "wacz"
    members = _Members(lambda: names)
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
        elif is_wacz and member.startswith("archive/") and not info.filename.endswith("/"):
            yield from _wacz_pages(source, limits, absences)
        elif kind == "archive":
            yield _nested(place, member)


def _wacz_pages(warc: _ZipSource, limits: Limits, absences: Absences) -> Iterator[Source]:
    """A WACZ file is a zip with WARC files in its folder `archive`. Damage to one does not touch the others."""
    from roadrunner.io.warc import warc_pages

    assert warc.place
    try:
        with warc.opened() as content:
            stream = Unpacked(content, limits, warc.info.compress_size)
            yield from warc_pages(stream, warc.place, limits, absences, warc.member)
    except (*DAMAGE, PageError) as error:
        yield CarriedSource(describe(error), warc.place, warc.member)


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


def _tar_entries(file: IO[bytes], stream: Unpacked) -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
    with (
        tarfile.open(fileobj=cast(IO[bytes], stream), mode="r|", tarinfo=_StrictTarInfo)
        if stream.compression
        else tarfile.open(fileobj=file, mode="r:", tarinfo=_StrictTarInfo)
    ) as archive:
        while info := archive.next():
            # tarfile remembers every member, which a million pages cannot afford.
            archive.members.clear()  # type: ignore[attr-defined]
            stream.expect(info.offset_data + info.size)
            yield archive, info


def _tar_names(place: Place, limits: Limits) -> Iterator[str]:
    """A pass of its own over the archive. Damage is left for the pass that reads the pages to report."""
    with suppress(*DAMAGE, PageError, tarfile.TarError), Path(place.absolute).open("rb") as file:
        yield from (info.name for _, info in _tar_entries(file, Unpacked(file, limits)))


def _tar_pages(file: IO[bytes], place: Place, limits: Limits) -> Iterator[Source]:
    stream = Unpacked(file, limits)
    packed = stream.compression is not None
    members = _Members(lambda: _tar_names(place, limits))
    for archive, info in _tar_entries(file, stream):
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
