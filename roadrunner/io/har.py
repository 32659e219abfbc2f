"""The pages in a HAR file, which is how a browser's developer tools save the traffic of a visit."""

import base64
import codecs
import io
from collections.abc import Iterator
from typing import IO, Any

import ijson

from roadrunner.io.compression import BLOCK_BYTES, Unpacked
from roadrunner.io.documents import CarriedSource, Document, Place, Source
from roadrunner.io.fetches import NOT_MODIFIED, Absences, Fetch
from roadrunner.io.file_kinds import SNIFF_BYTES, looks_like_html


def har_pages(stream: Unpacked, place: Place, absences: Absences) -> Iterator[Source]:
    """The pages, named by their URLs, read one entry at a time."""
    text = io.BufferedReader(stream, BLOCK_BYTES)
    if text.peek().startswith(codecs.BOM_UTF8):
        text.read(len(codecs.BOM_UTF8))
    for number, entry in enumerate(_entries(text), 1):
        try:
            found = _page(entry, absences)
        except (AttributeError, KeyError, TypeError, ValueError):
            yield CarriedSource("the entry is damaged; export the HAR file again", place, str(number))
        else:
            if found:
                url, content = found
                yield CarriedSource(content, place, f"{number}/{url}", url)


def _entries(text: IO[bytes]) -> Iterator[Any]:
    try:
        yield from ijson.items(text, "log.entries.item")
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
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
    head = body[:SNIFF_BYTES] if isinstance(body, bytes) else body[:SNIFF_BYTES].encode(errors="replace")
    if not fetch.is_html and not looks_like_html(head):
        return None
    if not body:
        return url, "the HAR file has no content for this page; export it again, with content"
    return url, Document(body, fetch.charset, url)


def _header(message: Any, name: str) -> str | None:
    return next((each["value"] for each in message.get("headers") or () if each["name"].lower() == name), None)
