"""The pages in a table that has one page a row: JSON Lines or Parquet, with a URL and an HTML column."""

import io
import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from roadrunner.errors import PageError
from roadrunner.io.compression import BLOCK_BYTES, DAMAGE, Unpacked, check_unpacked
from roadrunner.io.documents import CarriedSource, Columns, Document, Place, Source
from roadrunner.io.fetches import Absences, Fetch
from roadrunner.io.file_kinds import starts_as_html
from roadrunner.page.limits import Limits, check_size

# A row, or the reason why it cannot be read.
Row = dict[str, Any] | str

# The names that are tried when the user gives none, in any letter case.
_URL_NAMES = ("url", "uri", "link")
_HTML_NAMES = ("html", "raw_html", "body", "content", "text")
_STATUS_NAMES = ("status", "status_code")
_HTTP_STATUSES = range(100, 600)
# A table that has no page in this many rows is some other data.
_ROWS_LOOKED_AT = 100
# JSON may write one byte as six: \u003c.
_JSON_GROWTH = 6
# Parquet rows are whole pages, so few are held at a time.
_ROWS_IN_BATCH = 16


def table_pages(
    rows: Iterator[Row], place: Place, columns: Columns, absences: Absences, *, named: bool
) -> Iterator[Source]:
    """The pages, named by their URLs. A table with none is a fault only if the user named it."""
    first: list[Row] = []
    try:
        first.extend(islice(rows, _ROWS_LOOKED_AT))
    except (*DAMAGE, PageError):
        # The pages before the damage are good.
        yield from table_pages(iter(first), place, columns, absences, named=False)
        raise
    readable = [row for row in first if isinstance(row, dict)]
    names = list(dict.fromkeys(name for row in readable for name in row))
    url_column, status_column = columns.url or _first(names, _URL_NAMES), _first(names, _STATUS_NAMES)
    html_column = columns.html or _first(names, _HTML_NAMES[:1]) or _with_html(readable, names)
    if not named and html_column not in names:
        return
    if readable and html_column not in names:
        raise _no_column(html_column or "HTML", "--html-column", names)
    if readable and url_column and url_column not in names:
        raise _no_column(url_column, "--url-column", names)
    for number, row in enumerate(chain(first, rows), 1):
        if isinstance(row, str):
            yield CarriedSource(row, place, str(number))
            continue
        url, html, status = (row.get(name or "") for name in (url_column, html_column, status_column))
        url = url if isinstance(url, str) and url else None
        fetch = Fetch(url or "", status if isinstance(status, int) and status in _HTTP_STATUSES else 200, "text/html")
        if not fetch.count_if_absent(absences):
            content = (
                Document(html, None, url) if isinstance(html, str | bytes) else "the row has no HTML; fetch it again"
            )
            yield CarriedSource(fetch.fault or content, place, f"{number}/{url}" if url else str(number), url)


def _first(names: Collection[str], usual: Iterable[str]) -> str | None:
    return next((name for wanted in usual for name in names if name.lower() == wanted), None)


def _with_html(rows: list[dict[str, Any]], names: Collection[str]) -> str | None:
    """A column of a usual name that holds markup: one called `text` may as well be plain."""
    for name in filter(None, (_first(names, [usual]) for usual in _HTML_NAMES)):
        if any(isinstance(value := row.get(name), str | bytes) and starts_as_html(value) for row in rows):
            return name
    return None


def _no_column(name: str, flag: str, names: Iterable[str]) -> PageError:
    return PageError(f"the table has no {name} column; name one with {flag} (it has: {', '.join(names) or 'none'})")


def json_rows(stream: Unpacked, limits: Limits) -> Iterator[Row]:
    lines, longest = io.BufferedReader(stream, BLOCK_BYTES), limits.page_bytes * _JSON_GROWTH + BLOCK_BYTES
    while line := lines.readline(longest):
        try:
            if len(line) == longest:
                while line and not line.endswith(b"\n"):
                    line = lines.readline(BLOCK_BYTES)
                check_size(longest, limits)
            if line.isspace():
                continue
            row = json.loads(line, strict=False)
        except PageError as error:
            row = str(error)
        except (ValueError, RecursionError):
            row = "the line is damaged or cut short; write each page as one JSON object on one line, in UTF-8"
        else:
            row = row if isinstance(row, dict) else "the line is no JSON object; write each page as one"
        yield row


def parquet_rows(file: IO[bytes], limits: Limits, columns: Columns) -> Iterator[Row]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise PageError("reading Parquet needs pyarrow; run: pip install 'roadrunner-wrapper[parquet]'") from None
    try:
        table = pyarrow.parquet.ParquetFile(
            file, buffer_size=BLOCK_BYTES, pre_buffer=False, page_checksum_verification=True
        )
        groups = list(map(table.metadata.row_group, range(table.num_row_groups)))
        check_unpacked(sum(group.total_byte_size for group in groups), file.seek(0, io.SEEK_END), limits)
        # The other columns are not read. Their names stay in the rows, for messages.
        blank, usual = dict.fromkeys(table.schema_arrow.names), (*_URL_NAMES, *_HTML_NAMES, *_STATUS_NAMES)
        read, count = [name for name in blank if name in columns or name.lower() in usual], 0
        for batch in table.iter_batches(_ROWS_IN_BATCH, columns=read or list(blank)[:1], use_threads=False):
            count += len(batch)
            yield from (blank | row for row in batch.to_pylist())
        if count != table.metadata.num_rows:
            raise OSError("rows are missing")
    except (pyarrow.ArrowException, ValueError, OverflowError, OSError) as error:
        raise OSError(" ".join(str(error).split())) from error
