"""The pages in a WARC file, and the fetches in it that failed."""

import http.client
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser, StatusAndHeadersParserException

from roadrunner.errors import PageError
from roadrunner.io.compression import BLOCK_BYTES, DAMAGE, Unpacked, undo_content_encoding
from roadrunner.io.documents import CarriedSource, Document, Location, PageSource, describe
from roadrunner.io.fetches import NOT_MODIFIED, ONLY_A_PART, ONLY_A_REFERENCE, Absences, Fetch
from roadrunner.io.file_kinds import looks_like_html
from roadrunner.page.limits import Limits, check_size

# http.client is stricter than archives are: it refuses "HTTP/2 200", and more than 100 headers.
_HEADERS = StatusAndHeadersParser([], verify=False)
_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]+[ \t]*(?:[;\r\n]|\Z)")
_CUT_OFF = "the download was cut off before the end of the page; fetch it again"


class _QuietIterator(WARCIterator):  # type: ignore[misc]
    # warcio prints this warning itself. The fault is reported as an error instead.
    INC_RECORD = ""


class _Whole:
    """Turns the EOFError of a stream that is cut short, which warcio takes for a normal end, into damage."""

    def __init__(self, stream: Unpacked) -> None:
        self._stream = stream
        self.tell = stream.tell

    def read(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except EOFError as error:
            raise OSError(str(error)) from error


class _Capture(NamedTuple):
    """A record of something fetched, read up to its body."""

    record: Any
    fetch: Fetch
    http_headers: Any

    @property
    def fault(self) -> str | None:
        header = self.record.rec_headers.get_header
        if self.fetch.fault:
            return self.fetch.fault
        if header("WARC-Segment-Number"):
            return "the page is split over several records; fetch it again, without a limit on their size"
        return ONLY_A_PART if header("WARC-Truncated") else None

    @property
    def is_revisit(self) -> bool:
        return bool(self.record.rec_type == "revisit") and self.fetch.status in (200, NOT_MODIFIED)

    @property
    def keys(self) -> list[tuple[str, ...]]:
        """The ways in which a revisit names its original, the surest first. The original has them too."""
        header, url = self.record.rec_headers.get_header, self.fetch.url
        if self.record.rec_type == "revisit":
            names = ("WARC-Refers-To", "WARC-Refers-To-Date", "WARC-Payload-Digest")
            url = header("WARC-Refers-To-Target-URI") or url
        else:
            names = ("WARC-Record-ID", "WARC-Date", "WARC-Payload-Digest")
        identifier, date, digest = map(header, names)
        return [key for key in ((identifier,), (url, date), (url, digest), (digest,)) if all(key)]

    def document(self, limits: Limits) -> Document:
        body, header = self.record.raw_stream, self.http_headers.get_header
        check_size(body.limit, limits)
        data = body.read()
        if body.limit:
            raise EOFError("it ends inside this page")
        # Some crawlers store the body joined or unpacked, and keep the headers that say otherwise.
        if "chunked" in header("transfer-encoding", "").lower():
            data = _joined(data) if _CHUNK_SIZE.match(data) else data
        elif (length := _number(header("content-length", ""))) and len(data) < length:
            raise PageError(_CUT_OFF)
        for coding in reversed(header("content-encoding", "").lower().split(",")):
            try:
                # warcio's own decoding has no bound, and hands back damaged data without an error.
                data = undo_content_encoding(data, coding.strip(), limits)
            except (*DAMAGE, PageError):
                if not looks_like_html(data):
                    raise
        return Document(data, self.fetch.charset, self.fetch.url)


class Warc(NamedTuple):
    """A WARC file, or one of those in a WACZ file."""

    open: Callable[[], AbstractContextManager[Unpacked]]
    start: int | None  # of its bytes in the file on disk, if they stand there as they are
    member: str | None = None


class _RecordSource(PageSource):
    """A record that can be read from its offset alone. That of a revisit is its original's, and has that URL."""

    __slots__ = ("offset", "url")

    def __init__(self, place: Location, member: str, name: str, offset: int, url: str) -> None:
        super().__init__(place, member, name)
        self.offset, self.url = offset, url

    def _load(self, limits: Limits) -> Document:
        assert self.place
        with Path(self.place.absolute).open("rb") as file:
            file.seek(self.offset)
            for _, record in _records(Unpacked(file, limits)):
                if (capture := _capture(record)) and capture.fetch.url == self.url:
                    return capture.document(limits)._replace(url=self.name)
                break
        raise PageError("the archive changed while it was read; run again once it is complete")


# A page as its offset in the file on disk, as itself, or as the reason why it is lost. None if it is no page.
_Content = int | Document | str | None


def warc_pages(warcs: Sequence[Warc], place: Location, limits: Limits, absences: Absences) -> Iterator[PageSource]:
    """The pages, named by their URLs. A member is `number/url`, since a crawl may hold a URL twice.

    Damage to one WARC file does not touch the others.
    """
    originals = _Originals(warcs, limits)
    for warc in warcs:
        try:
            for number, offset, capture in _captures(warc):
                fetch = capture.fetch
                if not fetch.may_be_page:
                    continue
                # In a WACZ file, only reading a member in order has its checksum tested.
                offset = None if warc.member else offset
                stored, content = (
                    originals.of(capture) if capture.is_revisit else (fetch, _content(capture, offset, limits))
                )
                if stored.count_if_absent(absences) or content is None:
                    continue
                member = "/".join(filter(None, (warc.member, str(number), fetch.url)))
                if isinstance(content, int):
                    yield _RecordSource(place, member, fetch.url, content, stored.url)
                else:
                    page = content if isinstance(content, str) else content._replace(url=fetch.url)
                    yield CarriedSource(page, place, member, fetch.url)
        except (*DAMAGE, PageError) as error:
            yield CarriedSource(describe(error), place, warc.member)


def _content(capture: _Capture, offset: int | None, limits: Limits) -> _Content:
    if fault := capture.fault:
        return fault
    if capture.fetch.is_html and offset is not None:
        return offset
    try:
        document = capture.document(limits)
    except (*DAMAGE, PageError) as error:
        return describe(error)
    return document if capture.fetch.is_html or looks_like_html(document.data) else None


class _Originals:
    """A crawler stores a page that it has seen before as a revisit, which refers to the earlier record."""

    def __init__(self, warcs: Sequence[Warc], limits: Limits) -> None:
        self._warcs, self._limits = warcs, limits

    def of(self, revisit: _Capture) -> tuple[Fetch, _Content]:
        return next((self._found[key] for key in revisit.keys if key in self._found), (revisit.fetch, ONLY_A_REFERENCE))

    @cached_property
    def _found(self) -> dict[tuple[str, ...], tuple[Fetch, _Content]]:
        """Two more passes over the archive, so that only the records that are referred to are remembered."""
        wanted = {key for _, each in self._all() if each.is_revisit and each.fetch.may_be_page for key in each.keys}
        found: dict[tuple[str, ...], tuple[Fetch, _Content]] = {}
        for offset, each in self._all():
            if each.record.rec_type != "revisit" and (keys := wanted.intersection(each.keys)):
                content = _content(each, offset, self._limits) if each.fetch.may_be_page else None
                found.update(dict.fromkeys(keys, (each.fetch, content)))
                wanted -= keys if not each.fault else set()
        return found

    def _all(self) -> Iterator[tuple[int | None, _Capture]]:
        for warc in self._warcs:
            with suppress(*DAMAGE, PageError):  # The pass that reads the pages reports it.
                yield from ((offset, capture) for _, offset, capture in _captures(warc))


def _captures(warc: Warc) -> Iterator[tuple[int, int | None, _Capture]]:
    """Each with its number, and with its offset in the file on disk if it can be read from there."""
    with warc.open() as stream:
        for number, (position, record) in enumerate(_records(stream), 1):
            entry = stream.entry_at(position)
            if capture := _capture(record):
                yield number, None if entry is None or warc.start is None else warc.start + entry, capture


def _records(stream: Unpacked) -> Iterator[tuple[int, Any]]:
    """Each record with its position in the stream. warcio passes over most damage, so it is looked for here."""
    records = _QuietIterator(_Whole(stream), no_record_parse=True)
    position = 0
    try:
        for record in records:
            if _number(record.rec_headers.get_header("Content-Length", "")) is None or not record.rec_type:
                raise OSError("a record has no length or no type")
            stream.expect(position + record.length)
            yield position, record
            while record.raw_stream.read(BLOCK_BYTES):
                pass
            if record.raw_stream.limit:
                raise EOFError("it ends inside a record")
            records.read_to_end()
            if records.err_count:
                raise OSError("a record has the wrong length")
            position = records.offset
    except (ArchiveLoadFailed, StatusAndHeadersParserException) as error:
        raise OSError("a record is not in WARC format") from error
    if position < stream.tell() or not position:
        raise EOFError("it ends inside a record")


def _capture(record: Any) -> _Capture | None:
    """None for a record that holds no fetch, such as a request or the crawler's notes."""
    if record.rec_type not in ("response", "revisit", "resource"):
        return None
    url = record.rec_headers.get_header("WARC-Target-URI")
    if not url:
        raise OSError("a record has no URL")
    is_http = url.lower().startswith(("http:", "https:"))
    if record.rec_type == "resource" or not is_http:
        return _Capture(record, Fetch(url, 200, record.content_type or ""), StatusAndHeaders("", []))
    status, headers = 0, StatusAndHeaders("", [])
    # Provisional answers, such as 100 Continue and 103 Early Hints, come ahead of the real one.
    while status < 200 and status != http.client.SWITCHING_PROTOCOLS and (line := record.raw_stream.readline()):
        headers = _HEADERS.parse(record.raw_stream, line)
        status = _number(headers.get_statuscode()) or 0
        if line.strip() and not status:
            break
    # A revisit need not repeat the answer.
    status = status or (200 if record.rec_type == "revisit" else 0)
    return _Capture(record, Fetch(url, status, headers.get_header("content-type", "")), headers)


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text.strip()) else None


def _joined(chunks: bytes) -> bytes:
    """A chunked body. warcio's reader would hand back one that is cut off as if it were whole."""
    wire = io.BytesIO(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks)
    response = http.client.HTTPResponse(cast(Any, SimpleNamespace(makefile=lambda _: wire)))
    try:
        response.begin()
        return response.read()
    except (http.client.HTTPException, ValueError, OverflowError):
        raise PageError(_CUT_OFF) from None
