"""The pages in a HAR file, which is how a browser's developer tools save the traffic of a visit."""

import base64
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from roadrunner.errors import PageError
from roadrunner.io.compression import BLOCK_BYTES, Unpacked
from roadrunner.io.documents import CarriedSource, Document, Place, Source
from roadrunner.io.fetches import NOT_MODIFIED, Absences, Fetch
from roadrunner.io.file_kinds import looks_like_html
from roadrunner.page.limits import DEFAULT_PAGE_BYTES, Limits, megabytes

_ENTRIES = re.compile(r'"entries"\s*:\s*\[')
_BETWEEN_ENTRIES = re.compile(r"[\s,]*")
# An entry may be a video, and JSON may write one byte as six.
_PAGES_IN_ENTRY = 6


def har_pages(stream: Unpacked, place: Place, limits: Limits, absences: Absences) -> Iterator[Source]:
    """The pages, named by their URLs, read one entry at a time."""
    longest = max(limits.page_bytes, DEFAULT_PAGE_BYTES) * _PAGES_IN_ENTRY
    for number, entry in enumerate(_entries(stream, longest), 1):
        try:
            found = _page(entry, absences)
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            yield CarriedSource("the entry is damaged; export the HAR file again", place, str(number))
        else:
            if found:
                url, content = found
                yield CarriedSource(content, place, f"{number}/{url}", url)


def _entries(stream: Unpacked, longest: int) -> Iterator[Any]:
    """`json.load` would hold the whole file. ijson has no bound, and refuses half characters, which occur."""
    file = io.TextIOWrapper(io.BufferedReader(stream), "utf-8", errors="replace", newline="")
    decode = json.JSONDecoder(strict=False).raw_decode

    def longer(text: str) -> str:
        if len(text) > longest:
            raise PageError(f"an entry is damaged, or larger than {megabytes(longest)}; raise --max-page-size")
        if not (more := file.read(max(len(text), BLOCK_BYTES))):
            raise OSError("it is not valid JSON with a list of entries")
        return text + more

    text = ""
    while not (start := _ENTRIES.search(text)):
        text = longer(text)
    position = start.end()
    while True:
        position = between.end() if (between := _BETWEEN_ENTRIES.match(text, position)) else position
        if text.startswith("]", position):
            break
        try:
            entry, position = decode(text, position)
        except (ValueError, RecursionError):
            text, position = longer(text[position:]), 0
        else:
            yield entry
    # A stray bracket must not pass for the end, and a checksum comes last.
    try:
        json.loads('{"log": {"entries": [' + text[position:] + file.read(longest))
    except (ValueError, RecursionError) as error:
        raise OSError("it is not valid JSON") from error


def _page(entry: Any, absences: Absences) -> tuple[str, Document | str] | None:
    """The URL with the page, or with the reason why it is missing. None if the entry is no page."""
    request, response = entry["request"], entry["response"]
    url, status, content = request["url"].strip(), max(int(response["status"]), 0), response.get("content") or {}
    body: str | bytes = content.get("text") or ""
    # The browser fills in from its cache what the server called unchanged.
    status = 200 if status == NOT_MODIFIED and body else status
    fetch = Fetch(url, status, _header(response, "content-type") or content.get("mimeType") or "")
    # Trackers and scripts fail on most visits. Chrome notes what a request was for, and the others send it.
    purpose = entry.get("_resourceType") or _header(request, "sec-fetch-dest") or "document"
    if (fetch.fault and purpose != "document") or not fetch.may_be_page or fetch.count_if_absent(absences):
        return None
    if fetch.fault:
        return url, fetch.fault
    if content.get("encoding") == "base64":
        body = base64.b64decode("".join(content.get("text", "").split()), validate=True)
    if not fetch.is_html and not looks_like_html(body):
        return None
    if not body:
        return url, "the HAR file has no content for this page; export it again, with content"
    return url, Document(body, fetch.charset, url)


def _header(message: Any, name: str) -> str | None:
    return next((each["value"] for each in message.get("headers") or () if each["name"].lower() == name), None)
