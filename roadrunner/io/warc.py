"""Find the successful HTML responses in a WARC file."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from roadrunner.errors import PageError
from roadrunner.io.compression import BLOCK_BYTES, DAMAGE, Unpacked, undo_content_encoding
from roadrunner.io.documents import CarriedSource, Document, Place, Source, describe
from roadrunner.io.file_kinds import looks_like_html
from roadrunner.page.limits import Limits, check_size

_HTML_TYPES = ("text/html", "application/xhtml+xml")
# The other 2xx answers have no body, or only a part of one.
_WHOLE_PAGE_STATUSES = ("200", "201", "203")
_CHARSET = re.compile(r"""charset\s*=[\s"']*([\w.:-]+)""", re.I)


class _Records(WARCIterator):  # type: ignore[misc]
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


class _RecordSource(Source):
    """A record that can be read from its offset alone."""

    __slots__ = ("offset",)

    def __init__(self, place: Place, member: str, url: str, offset: int) -> None:
        super().__init__(place, member, url)
        self.offset = offset

    def _load(self, limits: Limits) -> Document:
        assert self.place
        with Path(self.place.absolute).open("rb") as file:
            file.seek(self.offset)
            for _, record in _records(Unpacked(file, limits)):
                if _url(record) == self.name and record.http_headers:
                    return _document(record, limits)
                break
        raise PageError("the archive changed while it was read; run again once it is complete")


def warc_pages(stream: Unpacked, place: Place, limits: Limits) -> Iterator[Source]:
    """The pages, named by their URLs. A member is `number/url`, since a crawl may hold a URL twice."""
    for number, (position, record) in enumerate(_records(stream), 1):
        offset = stream.entry_at(position)
        headers = record.http_headers
        if record.rec_type != "response" or not headers or headers.get_statuscode() not in _WHOLE_PAGE_STATUSES:
            continue
        media_type = headers.get_header("content-type", "").strip().lower()
        if media_type and not media_type.startswith(_HTML_TYPES):
            continue
        url = _url(record)
        member = f"{number}/{url}"
        if media_type and offset is not None:
            yield _RecordSource(place, member, url, offset)
            continue
        try:
            document = _document(record, limits)
        except (*DAMAGE, PageError) as error:
            if media_type:
                yield CarriedSource(describe(error), place, member, url)
        else:
            if media_type or looks_like_html(document.data):
                yield CarriedSource(document, place, member, url)


def _records(stream: Unpacked) -> Iterator[tuple[int, Any]]:
    """Each record with its position in the stream. warcio passes over most damage, so it is looked for here."""
    records = _Records(_Whole(stream))
    position = 0
    try:
        for record in records:
            if not record.rec_headers.get_header("Content-Length", "").isdecimal():
                raise OSError("a record has no length")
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
    # warcio raises AttributeError for a response that names no URL.
    except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError) as error:
        raise OSError("a record is not in WARC format") from error
    if position < stream.tell() or not position:
        raise EOFError("it ends inside a record")


def _url(record: Any) -> str:
    return str(record.rec_headers.get_header("WARC-Target-URI", ""))


def _document(record: Any, limits: Limits) -> Document:
    if record.rec_headers.get_header("WARC-Truncated"):
        raise PageError("the crawler stored only a part of the page; fetch it again")
    headers = record.http_headers
    check_size(record.raw_stream.limit, limits)
    data = record.raw_stream.read()
    if record.raw_stream.limit:
        raise EOFError("it ends inside this page")
    if "chunked" in headers.get_header("transfer-encoding", "").lower():
        data = ChunkedDataReader(io.BytesIO(data)).read()
    # warcio's own decoding has no bound, and hands back damaged data without an error.
    for coding in reversed(headers.get_header("content-encoding", "").lower().split(",")):
        try:
            data = undo_content_encoding(data, coding.strip(), limits)
        except (*DAMAGE, PageError):
            # Some crawlers store the body unpacked, and keep the header.
            if not looks_like_html(data):
                raise
    charset = _CHARSET.search(headers.get_header("content-type", ""))
    return Document(data, charset[1] if charset else None, _url(record))
