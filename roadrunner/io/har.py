"""The pages in a HAR file, which is how a browser's developer tools save the traffic of a visit."""

import base64
from collections.abc import Iterator
from typing import Any

from roadrunner.io.compression import Unpacked
from roadrunner.io.documents import CarriedSource, Document, Location, PageSource
from roadrunner.io.fetches import NOT_MODIFIED, ONLY_A_PART, Absences, Fetch
from roadrunner.io.file_kinds import looks_like_html
from roadrunner.io.json_streams import array_items
from roadrunner.page.limits import Limits

# A byte-order mark counts in a body's size, but is not in its text.
_MARK_BYTES = 3


def har_pages(stream: Unpacked, place: Location, limits: Limits, absences: Absences) -> Iterator[PageSource]:
    """The pages, named by their URLs, read one entry at a time."""
    entries = array_items(stream, limits, r'"entries"\s*:\s*\[', '{"log": {"entries": [')
    for number, entry in enumerate(entries, 1):
        try:
            found = _page(entry, absences)
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            yield CarriedSource("the entry is damaged; export the HAR file again", place, str(number))
        else:
            if found:
                url, content = found
                yield CarriedSource(content, place, f"{number}/{url}", url)


def _page(entry: Any, absences: Absences) -> tuple[str, Document | str] | None:
    """The URL with the page, or with the reason why it is missing. None if the entry is no page."""
    request, response = entry["request"], entry["response"]
    url, status, content = request["url"].strip(), max(int(response["status"]), 0), response.get("content") or {}
    body: str | bytes = content.get("text") or ""
    # The browser fills in from its cache what the server called unchanged.
    status = 200 if status == NOT_MODIFIED and body else status
    fetch = Fetch(url, status, _header(response, "content-type") or content.get("mimeType") or "")
    if not _is_for_page(entry, fetch) or fetch.count_if_absent(absences):
        return None
    if fetch.fault:
        return url, fetch.fault
    if content.get("encoding") == "base64":
        body = base64.b64decode("".join(content.get("text", "").split()), validate=True)
    if not fetch.is_html and not looks_like_html(body):
        return None
    if not body:
        return url, "the HAR file has no content for this page; export it again, with content"
    return url, ONLY_A_PART if _is_cut(body, response) else Document(body, fetch.charset, url)


def _is_for_page(entry: Any, fetch: Fetch) -> bool:
    request = entry["request"]
    # Trackers and scripts fail on most visits. Chrome notes what a request was for, and the others send it.
    purpose = entry.get("_resourceType") or _header(request, "sec-fetch-dest") or "document"
    has_body = request.get("method", "GET").upper() not in ("HEAD", "OPTIONS", "CONNECT")
    return has_body and fetch.may_be_page and (purpose == "document" or not fetch.fault)


def _is_cut(body: str | bytes, response: Any) -> bool:
    """Browsers store only the start of a large body. Sizes are loose, so a page that has its end tag is whole."""
    data = body if isinstance(body, bytes) else body.encode(errors="replace")
    sent = "" if _header(response, "content-encoding") else _header(response, "content-length") or ""
    size = max(response["content"].get("size") or 0, int(sent) if sent.isdecimal() else 0)
    is_short = size > len(data) + _MARK_BYTES or bool(response.get("_error") or response.get("_failureText"))
    return is_short and looks_like_html(data) and not data.rstrip().lower().endswith(b"</html>")


def _header(message: Any, name: str) -> str | None:
    return next((each["value"] for each in message.get("headers") or () if each["name"].lower() == name), None)
