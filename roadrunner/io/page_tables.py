"""The pages in a table that has one page a row, in JSON, JSON Lines or Parquet, as crawlers write them."""

import io
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any

from roadrunner.errors import PageError
from roadrunner.io.compression import BLOCK_BYTES, DAMAGE, check_unpacked
from roadrunner.io.documents import CarriedSource, ColumnNames, Document, Location, PageSource
from roadrunner.io.fetches import Absences, Fetch
from roadrunner.io.file_kinds import extension_of, starts_as_html
from roadrunner.page.limits import Limits

Row = dict[str, Any]

# The names that are tried when the user gives none, in any letter case and with or without underscores.
_URL_NAMES = ("url", "uri", "link", "sourceurl")
_HTML_NAMES = ("html", "rawhtml", "browserhtml", "body", "content", "text")
# What came after any redirects counts first.
_FINAL_URL_NAMES = ("redirectedurl", "finalurl", "loadedurl")
_STATUS_NAMES = ("redirectedstatuscode", "status", "statuscode", "httpstatus", "httpstatuscode")
# Objects whose keys count as columns of the row, such as `metadata.sourceURL`.
_PARTS = ("data", "metadata", "response", "crawl")
_USUAL_NAMES = frozenset((*_URL_NAMES, *_HTML_NAMES, *_FINAL_URL_NAMES, *_STATUS_NAMES, *_PARTS, "success"))
# A table that has no page in this many rows is some other data.
_ROWS_LOOKED_AT = 100
# Parquet rows are whole pages, so few are held at a time.
_ROWS_IN_BATCH = 16


def table_pages(
    values: Iterator[Any], place: Location, columns: ColumnNames, absences: Absences, *, named: bool
) -> Iterator[PageSource]:
    """The pages, named by their URLs. A table with none is a fault only if the user named it."""
    rows = (_flat(value) if isinstance(value, dict) else value for value in values)
    first: list[Any] = []
    damage = None
    try:
        first.extend(islice(rows, _ROWS_LOOKED_AT))
    except (*DAMAGE, PageError) as error:
        damage = error  # The pages before it are good.
    found = _columns([row for row in first if isinstance(row, dict)], columns, must_have=named and not damage)
    # A folder is full of other JSON, so there it takes whole pages to make a crawl.
    if not named and extension_of(place.given) == "json" and not (found and _has_whole_page(first, found)):
        return
    if found:
        for number, row in enumerate(chain(first, rows), 1):
            yield from _page(row, number, place, found, absences)
    if damage:
        raise damage


def _columns(rows: list[Row], given: ColumnNames, must_have: bool) -> ColumnNames | None:
    names = list(dict.fromkeys(name for row in rows for name in row))
    url, html = given.url or _first(names, _URL_NAMES), given.html or _html_column(rows, names)
    if html not in names and not must_have:
        return None
    for name, flag in (html or "HTML", "--html-column"), (url, "--url-column"):
        if rows and name and name not in names:
            raise PageError(f"the table has no {name} column; name one with {flag} (it has: {', '.join(names)})")
    return ColumnNames(url, html)


def _has_whole_page(rows: list[Any], columns: ColumnNames) -> bool:
    return any(re.search(r"(?i)<html\b", str(row.get(columns.html))) for row in rows if isinstance(row, dict))


def _page(row: Any, number: int, place: Location, columns: ColumnNames, absences: Absences) -> Iterator[PageSource]:
    if not isinstance(row, dict):
        cause = str(row) if isinstance(row, PageError) else "the row is no JSON object; write each page as one"
        yield CarriedSource(cause, place, str(number))
        return
    url, final = (_text(row.get(name or "")) for name in (columns.url, _first(row, _FINAL_URL_NAMES)))
    html = row.get(columns.html or "")
    fetch = Fetch(url or "", _status(row, is_followed=final not in (None, url) and bool(html)), "text/html")
    if not fetch.count_if_absent(absences):
        page = Document(html, None, final or url) if isinstance(html, str | bytes) else None
        content = fetch.fault or page or "the row has no HTML; fetch it again"
        yield CarriedSource(content, place, f"{number}/{url}" if url else str(number), url)


def _status(row: Row, is_followed: bool) -> int:
    """A data frame writes 200.0, and a CSV file "200". Some crawlers keep the status of a redirect that they follow."""
    found = (re.fullmatch(r"([1-5]\d\d)(?:\.0+| .*)?", str(row[name])) for name in _all(row, _STATUS_NAMES))
    status = next((int(each[1]) for each in found if each), 200)
    if status // 100 == 3 and is_followed:
        status = 200
    return 0 if status == 200 and row.get("success") is False else status


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def _flat(row: Row, depth: int = 0) -> Row:
    """Scrapy's item loaders put each value in a list."""
    flat = {name: value[0] if isinstance(value, list) and len(value) == 1 else value for name, value in row.items()}
    for part in _PARTS if depth < 2 else ():
        if isinstance(row.get(part), dict):
            flat |= {f"{part}.{name}": value for name, value in _flat(flat.pop(part), depth + 1).items()}
    return flat


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(rf"^(?:(?:{'|'.join(_PARTS)})\.)+|_", "", name.lower())


def _all(names: Collection[str], usual: Iterable[str]) -> Iterator[str]:
    plain = [(_plain(name), name) for name in names]
    return (name for wanted in usual for own, name in plain if own == wanted)


def _first(names: Collection[str], usual: Iterable[str]) -> str | None:
    return next(_all(names, usual), None)


def _html_column(rows: list[Row], names: Collection[str]) -> str | None:
    """One called `text` may as well be plain, so any but `html` has to hold markup."""
    for name in _all(names, _HTML_NAMES):
        values = [value for row in rows if isinstance(value := row.get(name), str | bytes) and value]
        if values and (_plain(name) == "html" or any(map(starts_as_html, values))):
            return name
    return _first(names, ["html"])


def parquet_rows(file: IO[bytes], limits: Limits, columns: ColumnNames) -> Iterator[Row]:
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
        blank, count = dict.fromkeys(table.schema_arrow.names), 0
        chosen = {part for name in columns if name for part in (name, name.partition(".")[0])}
        read = [name for name in blank if name in chosen or _plain(name) in _USUAL_NAMES]
        for batch in table.iter_batches(_ROWS_IN_BATCH, columns=read or list(blank)[:1], use_threads=False):
            count += len(batch)
            yield from (blank | row for row in batch.to_pylist())
        if count != table.metadata.num_rows:
            raise OSError("rows are missing")
    except (pyarrow.ArrowException, ValueError, OverflowError, OSError) as error:
        raise OSError(" ".join(str(error).split())) from error
