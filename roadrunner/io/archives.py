"""Find the pages in a file that holds many, and those of zip and tar files. Nothing is ever unpacked to disk."""

import io
import struct
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, Self, cast

from roadrunner.errors import PageError
from roadrunner.io import file_kinds
from roadrunner.io.compression import BLOCK_BYTES, DAMAGE, Unpacked, check_unpacked, compression_of
from roadrunner.io.documents import CarriedSource, ColumnNames, Document, FileSource, Location, PageSource, describe
from roadrunner.io.fetches import Absences
from roadrunner.page.limits import Limits, check_size, too_large

# A zip member's local header, of which only the lengths of the name and of the extra field are needed.
_LOCAL_HEADER = struct.Struct("<26xHH")
_ENCRYPTED_FLAG = 0x1
# What a file is taken for if its first bytes do not tell. Old tar files announce nothing.
_FORMAT_OF_EXTENSION = {
    **dict.fromkeys(("zip", "wacz"), "zip"),
    **dict.fromkeys(("jsonl", "ndjson", "jl"), "JSON Lines"),
    **{"warc": "WARC", "arc": "ARC", "har": "HAR", "json": "JSON", "parquet": "Parquet"},
}
# What a file's start suggests, with what its name says: the kinds of JSON can start alike.
_MISTAKEN = {("JSON Lines", "HAR"), ("JSON Lines", "JSON"), ("JSON", "HAR"), ("HAR", "JSON Lines")}
_ARC = "it is an ARC file, which is not read; convert it with: warcio recompress OLD.arc NEW.warc.gz"


def archive_pages(
    place: Location, limits: Limits, columns: ColumnNames, absences: Absences, *, named: bool = True
) -> Iterator[PageSource]:
    """The pages of an archive. Damage ends them with a source that names the archive and cannot be read."""
    try:
        with Path(place.absolute).open("rb") as file:
            head = Unpacked(file, limits).read_up_to(tarfile.BLOCKSIZE)
            file.seek(0)
            match _format(head, place):
                case "zip":
                    yield from _zip_pages(file, place, limits, absences)
                case "tar":
                    yield from _tar_pages(file, place, limits)
                case "ARC":
                    raise PageError(_ARC)
                case "WARC":
                    from roadrunner.io.warc import Warc, warc_pages

                    yield from warc_pages([Warc(partial(_opened, place, limits), 0)], place, limits, absences)
                case "HAR":
                    from roadrunner.io.har import har_pages

                    yield from har_pages(Unpacked(file, limits), place, limits, absences)
                case format:
                    from roadrunner.io.page_tables import table_pages

                    rows = _rows(file, format, head, limits, columns)
                    yield from table_pages(rows, place, columns, absences, named=named)
    except (*DAMAGE, PageError, tarfile.TarError) as error:
        yield CarriedSource(describe(error), place)


def _format(head: bytes, place: Location) -> str:
    found = file_kinds.format_of(head)
    by_name = _FORMAT_OF_EXTENSION.get(file_kinds.extension_of(place.given))
    if found not in file_kinds.ARCHIVE_FORMATS or (found, by_name) in _MISTAKEN:
        return by_name or "tar"
    return found


def _rows(file: IO[bytes], format: str, head: bytes, limits: Limits, columns: ColumnNames) -> Iterator[Any]:
    from roadrunner.io.json_streams import json_lines, json_rows
    from roadrunner.io.page_tables import parquet_rows

    if format == "Parquet":
        return parquet_rows(file, limits, columns)
    stream = Unpacked(file, limits)
    return json_rows(stream, limits, head) if format == "JSON" else json_lines(stream, limits)


@contextmanager
def _opened(place: Location, limits: Limits) -> Iterator[Unpacked]:
    with Path(place.absolute).open("rb") as file:
        yield Unpacked(file, limits)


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


def _nested(place: Location, member: str) -> PageSource:
    return CarriedSource("an archive inside an archive is not opened; unpack the outer one first", place, member)


class _ZipSource(PageSource):
    """Goes straight to a member. `ZipFile` cannot: it would read the whole directory anew for each page."""

    __slots__ = ("info",)

    def __init__(self, place: Location, member: str, info: zipfile.ZipInfo) -> None:
        super().__init__(place, member)
        self.info = info

    def _load(self, limits: Limits) -> Document:
        check_size(self.info.file_size, limits)
        return Document(self.first_bytes(self.info.file_size + 1))

    def first_bytes(self, size: int) -> bytes:
        with self.opened() as content:
            return content.read(size)

    @contextmanager
    def unpacked(self, limits: Limits) -> Iterator[Unpacked]:
        with self.opened() as content:
            yield Unpacked(content, limits, self.info.compress_size)

    def start_in(self, file: IO[bytes]) -> int:
        file.seek(self.info.header_offset)
        return file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), io.SEEK_CUR)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        assert self.place
        if self.info.flag_bits & _ENCRYPTED_FLAG:
            raise PageError("the page is encrypted; unpack the archive with its password first")
        with Path(self.place.absolute).open("rb") as file:
            try:
                self.start_in(file)
                yield cast(IO[bytes], zipfile.ZipExtFile(file, "r", self.info))
            except NotImplementedError:
                raise PageError("the zip uses a rare compression method; unpack it first") from None
            except PageError:
                raise
            except Exception as error:  # Each compression library has an error class of its own.
                raise OSError(str(error) or "it ends inside this page") from error


def _zip_members(file: IO[bytes], limits: Limits) -> list[zipfile.ZipInfo]:
    try:
        with zipfile.ZipFile(file) as archive:
            infos = [info for info in archive.infolist() if not info.filename.endswith("/")]
    except (zipfile.BadZipFile, NotImplementedError, ValueError, struct.error) as error:
        raise OSError(str(error)) from error
    # Members that are too big to be read are refused one by one, and add nothing.
    unpacked = sum(info.file_size for info in infos if info.file_size <= limits.page_bytes)
    check_unpacked(unpacked, file.seek(0, io.SEEK_END), limits)
    return sorted(infos, key=lambda info: info.filename.split("/"))


def _zip_pages(file: IO[bytes], place: Location, limits: Limits, absences: Absences) -> Iterator[PageSource]:
    infos = _zip_members(file, limits)
    names = [info.filename for info in infos]
    is_wacz = "datapackage.json" in names or file_kinds.extension_of(place.given) == "wacz"
    members = _Members(lambda: names)
    warcs = []
    for info in infos:
        member = _member_name(info.filename)
        source, kind = _ZipSource(place, member, info), members.kind(member)
        if is_wacz and member.startswith("archive/") and file_kinds.extension_of(member) not in ("wacz", "arc"):
            warcs.append(source)
        elif kind == "archive":
            yield _nested(place, member)
        elif kind == "page" or (kind == "unknown" and _may_be_page(source, limits)):
            yield source
    if warcs:
        from roadrunner.io.warc import Warc, warc_pages

        files = [Warc(partial(each.unpacked, limits), _raw_start(each, file), each.member) for each in warcs]
        yield from warc_pages(files, place, limits, absences)


def _may_be_page(source: _ZipSource, limits: Limits) -> bool:
    try:
        return _is_page(source.first_bytes(file_kinds.SNIFF_BYTES), limits)
    except (OSError, PageError):
        return True  # Reading it will name the fault.


def _raw_start(source: _ZipSource, file: IO[bytes]) -> int | None:
    """Where a member's own bytes start, if the zip did not compress them."""
    with suppress(OSError, struct.error):
        return source.start_in(file) if source.info.compress_type == zipfile.ZIP_STORED else None
    return None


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


def _tar_names(place: Location, limits: Limits) -> Iterator[str]:
    """A pass of its own over the archive. Damage is left for the pass that reads the pages to report."""
    with suppress(*DAMAGE, PageError, tarfile.TarError), Path(place.absolute).open("rb") as file:
        yield from (info.name for _, info in _tar_entries(file, Unpacked(file, limits)))


def _tar_pages(file: IO[bytes], place: Location, limits: Limits) -> Iterator[PageSource]:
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
            is_too_large = info.size > limits.page_bytes
            yield CarriedSource(too_large(limits) if is_too_large else Document(head + content.read()), place, member)
    # The checksum comes last.
    while packed and stream.read(BLOCK_BYTES):
        pass
