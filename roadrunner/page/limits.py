"""Limits on a page's size and nesting, checked before the parser sees it.

An HTML parser searches its stack of open elements at most tags, so deep nesting takes quadratic time, and Lexbor
cannot be interrupted. Measuring the depth costs more than a parse, so pages that cannot be slow are cleared first.
"""

import re
from dataclasses import dataclass

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.page.dom import Dom
from roadrunner.page.nesting import EQUAL_FORMATTING, OpenElements

MB = 1024 * 1024
"""The unit of sizes on the command line and in messages."""

# Heavy real pages have 2 MB, and the one-page HTML Standard about 15 MB.
DEFAULT_PAGE_BYTES = 32 * MB
# Browsers stop nesting here. Real pages stay under 50.
DEFAULT_DEPTH = 512
# Applies only to archives that also shrink far more than real pages do, so it need not grow with a crawl.
DEFAULT_UNPACKED_BYTES = 512 * MB

# However this many tags are arranged, Lexbor parses them in about half a second.
_HARMLESS_TAGS = 2_000
# This many take about a second at worst, as long as few of them are formatting elements.
_HARMLESS_PLAIN_TAGS = 22_000
# Elements that the parser may make by reopening unclosed formatting: about half a second's work.
_HARMLESS_REOPENED = 1_000_000
# Tags are counted in stretches of this size, small enough for a run of start tags to stand out.
_STRETCH_BYTES = 8192
# Links never pile up, and of equal elements only three do, so only those with attributes matter.
_DISTINCT_FORMATTING = re.compile(
    rb"<(?=[bcefinstuBCEFINSTU][\s/imotIMOT])"
    rb"(?i:[bisu]|big|code|em|font|nobr|small|strike|strong|tt)[\s/][^<>]*+"
)


@dataclass(frozen=True)
class Limits:
    """How much input is too much."""

    page_bytes: int = DEFAULT_PAGE_BYTES
    depth: int = DEFAULT_DEPTH
    unpacked_bytes: int = DEFAULT_UNPACKED_BYTES

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, int) or value < 1:
                raise RoadrunnerError(f"the limit {name} cannot be {value!r}; give a whole number of 1 or more")


def megabytes(size: int) -> str:
    """A size as messages give it."""
    return f"{size / MB:.6g} MB"


def check_size(size: int, limits: Limits) -> None:
    """Raise PageError if a page of this many bytes is too big."""
    if size > limits.page_bytes:
        raise PageError(f"the page is larger than {megabytes(limits.page_bytes)}; raise --max-page-size to read it")


def check_page(utf8: bytes, limits: Limits) -> None:
    """Raise PageError if the page is too big, or nested so deeply that parsing it would be slow."""
    check_size(len(utf8), limits)
    if _needs_scan(utf8, limits.depth):
        OpenElements(limits.depth).scan(utf8)


def check_depth(root: Dom, utf8: bytes, limits: Limits) -> None:
    """Raise PageError for a page that was quick to parse, but is too deep all the same."""
    # The selector only spares shallow pages the scan, so it need not grow with a raised limit.
    if root.css_matches(">".join("*" * min(limits.depth + 1, DEFAULT_DEPTH))):
        OpenElements(limits.depth).scan(utf8)


def _needs_scan(utf8: bytes, depth: int) -> bool:
    """Whether the page might be slow to parse, or shows plain signs of being too deep."""
    steep = depth // 2
    tags = 0
    for start in range(0, len(utf8), _STRETCH_BYTES):
        stretch = utf8[start : start + _STRETCH_BYTES]
        # replace() finds a rare byte about twice as fast as count().
        count = len(stretch) - len(stretch.replace(b"<", b""))
        tags += count
        if tags > _HARMLESS_PLAIN_TAGS or (count > steep and count - 2 * stretch.count(b"</") > steep):
            return True
    if tags <= _HARMLESS_TAGS:
        return False
    formatting = _DISTINCT_FORMATTING.findall(utf8)
    return tags * min(len(formatting), len(set(formatting)) * EQUAL_FORMATTING) > _HARMLESS_REOPENED
