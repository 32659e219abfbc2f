"""The records of a JSON file, one at a time. ijson has no bound, and refuses half characters, which occur."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from roadrunner.errors import PageError
from roadrunner.io.compression import BLOCK_BYTES, Unpacked
from roadrunner.page.limits import DEFAULT_PAGE_BYTES, Limits, check_size, megabytes

# JSON may write one byte as six: \\u003c.
_GROWTH = 6
_BETWEEN = re.compile(r"[\s,]*")


def array_items(stream: Unpacked, limits: Limits, opening: str, before: str) -> Iterator[Any]:
    """The items of the array that starts with the pattern `opening`. `before` is JSON that is open as deeply."""
    file = io.TextIOWrapper(io.BufferedReader(stream), "utf-8-sig", errors="replace", newline="")
    decode = json.JSONDecoder(strict=False).raw_decode
    # An item may be a video, which is no page but must be passed.
    longest = max(limits.page_bytes, DEFAULT_PAGE_BYTES) * _GROWTH

    def longer(text: str) -> str:
        if len(text) > longest:
            raise PageError(f"an entry is damaged, or larger than {megabytes(longest)}; raise --max-page-size")
        if not (more := file.read(max(len(text), BLOCK_BYTES))):
            raise OSError("it is not valid JSON with a list of entries")
        return text + more

    text = ""
    while not (start := re.search(opening, text)):
        text = longer(text)
    position = start.end()
    while True:
        position = between.end() if (between := _BETWEEN.match(text, position)) else position
        if text.startswith("]", position):
            break
        try:
            item, position = decode(text, position)
        except (ValueError, RecursionError):
            text, position = longer(text[position:]), 0
        else:
            yield item
    # A stray bracket must not pass for the end, and a checksum comes last.
    try:
        json.loads(before + text[position:] + file.read(longest))
    except (ValueError, RecursionError) as error:
        raise OSError("it is not valid JSON") from error


def json_rows(stream: Unpacked, limits: Limits, head: bytes) -> Iterator[Any]:
    """Of an array, of an answer that holds one under `data` or `results`, or of a lone object. `head` starts it."""
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"["):
        yield from array_items(stream, limits, r"\[", "[")
    elif re.match(rb'[^{]*\{[^{\[]*"(?:data|results)"\s*:\s*\[', head):
        yield from array_items(stream, limits, r'"(?:data|results)"\s*:\s*\[', '{"data": [')
    else:
        check_size(len(text := stream.read_up_to(limits.page_bytes * _GROWTH + 1)) // _GROWTH, limits)
        try:
            whole = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            yield from json_lines(Unpacked(io.BytesIO(text), limits), limits)
        else:
            yield from whole if isinstance(whole, list) else [whole]  # a list in UTF-16


def json_lines(stream: Unpacked, limits: Limits) -> Iterator[Any]:
    """A line that cannot be read gives a PageError in its place, and does not touch the others."""
    lines, longest = io.BufferedReader(stream, BLOCK_BYTES), limits.page_bytes * _GROWTH + BLOCK_BYTES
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
            row = error
        except (ValueError, RecursionError):
            row = PageError("the line is damaged or cut short; write each page as one JSON object a line, in UTF-8")
        yield row
