"""Limits on a page's size, nesting and attributes, checked before the parser sees it.

Lexbor takes quadratic time on deep nesting and on many attributes, and cannot be interrupted. So a page that might be
slow is first measured with turbohtml, whose parser is bounded: like a browser, it stops nesting at 512 levels.
"""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.page.dom import Dom
from roadrunner.page.regexes import regex

MB = 1024 * 1024
"""The unit of sizes on the command line and in messages."""

# Heavy real pages have 2 MB, and the one-page HTML Standard about 15 MB.
DEFAULT_PAGE_BYTES = 32 * MB
# Browsers stop nesting here. Real pages stay under 50.
DEFAULT_DEPTH = 512
# Applies only to archives that also shrink far more than real pages do, so it need not grow with a crawl.
DEFAULT_UNPACKED_BYTES = 512 * MB

# Real elements have a few dozen.
MOST_ATTRIBUTES = 1_000

# However this many tags are arranged, Lexbor parses them in about half a second.
_HARMLESS_TAGS = 2_000
# This many take about a second at worst, as long as few of them are formatting elements.
_HARMLESS_PLAIN_TAGS = 22_000
# Elements that the parser may make by reopening unclosed formatting: about half a second's work.
_HARMLESS_REOPENED = 1_000_000
# Tags are counted in stretches of this size, small enough for a run of start tags to stand out.
_STRETCH_BYTES = 8192
# Of equal formatting elements, the HTML Standard has only three reopened. turbohtml reopens 16 of any at a time.
_EQUAL_REOPENED, _MOST_REOPENED = 3, 16
# Below this level turbohtml puts elements side by side. So many tags take turns in a pile of tables.
_LAST_LEVEL, _TAGS_IN_TURN = 511, 4
# Those that can pile up, which links cannot. Old pages leave hundreds open, so each counts as half a level.
_FORMATTING = ("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
_FORMATTING_TAG = rb"<(?=[bcefinstuBCEFINSTU][\s/>imotIMOT])(?i:%s)" % "|".join(_FORMATTING).encode()
_CROWDED_TAG = regex(
    rb"""<[^\s/>]++(?:[\s/]*+[^\s/>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+){%d}""" % MOST_ATTRIBUTES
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
        raise PageError(too_large(limits))


def too_large(limits: Limits) -> str:
    return f"the page is larger than {megabytes(limits.page_bytes)}; raise --max-page-size to read it"


def check_page(utf8: bytes, limits: Limits) -> None:
    """Raise PageError if the page is too big, or if parsing it would be slow."""
    check_size(len(utf8), limits)
    if _may_be_slow(utf8, limits.depth):
        _measure(utf8, limits.depth)


def check_depth(root: Dom, utf8: bytes, limits: Limits) -> None:
    """Raise PageError for a page that was quick to parse, but is too deep all the same."""
    if root.css_matches(_deeper_than(limits.depth)):
        _measure(utf8, limits.depth)


def _deeper_than(depth: int) -> str:
    return ">".join("*" * (min(depth, _LAST_LEVEL) + 1))


def _may_be_slow(utf8: bytes, depth: int) -> bool:
    """Whether the page has very many tags, a dense run of start tags, or a very long tag."""
    steep = depth // 2
    tags, was_in_text, is_in_tag = 0, False, False
    markup = []  # without the stretches that lie between two tags, as most of a long script does
    for start in range(0, len(utf8), _STRETCH_BYTES):
        stretch = utf8[start : start + _STRETCH_BYTES]
        # replace() finds a rare byte about twice as fast as count().
        count = len(stretch) - len(stretch.replace(b"<", b""))
        tags += count
        if tags > _HARMLESS_PLAIN_TAGS or (count > steep and count - 2 * stretch.count(b"</") > steep):
            return True
        if not count and not was_in_text and _CROWDED_TAG.match(utf8, utf8.rfind(b"<", 0, start)):
            return True
        was_in_text = not count
        if count or is_in_tag:
            markup.append(stretch)
            is_in_tag = stretch.rfind(b"<") >= stretch.rfind(b">")
    return tags > _HARMLESS_TAGS and tags * _most_open(b"".join(markup)) > _HARMLESS_REOPENED


def _most_open(utf8: bytes) -> int:
    """How many formatting elements could be open at once, to be reopened in each new block."""
    tags = re.findall(_FORMATTING_TAG + rb"[\s/][^<>]*+", utf8)
    return min(len(tags), len(set(tags)) * _EQUAL_REOPENED)


def _measure(utf8: bytes, limit: int) -> None:
    import turbohtml

    html = utf8.decode(errors="replace")
    page = turbohtml.parse(html, positions=False, scripting=True, allow_declarative_shadow_roots=False)
    may_be_deep = page.select_one(_deeper_than(limit) + ", template")
    if may_be_deep is not None and _is_too_deep(page.select_one("html"), limit):
        raise PageError(f"the page is nested more than {limit} elements deep; raise --max-depth to read it")
    if page.xpath(f"boolean(//*[count(@*) > {MOST_ATTRIBUTES}])"):
        raise PageError(f"an element has more than {MOST_ATTRIBUTES:,} attributes; remove them, or leave the page out")
    reopened = len(page.select(",".join(_FORMATTING))) - len(re.findall(_FORMATTING_TAG + rb"[\s/>]", utf8))
    # Lexbor reopens them all.
    reopened *= max(1, min(_most_open(utf8), 2 * limit) // _MOST_REOPENED)
    if reopened > _HARMLESS_REOPENED * limit // DEFAULT_DEPTH + _EQUAL_REOPENED * html.count("<"):
        raise PageError("the page's unclosed formatting tags nest over and over; raise --max-depth to read it")


def _is_too_deep(root: Any, limit: int) -> bool:
    """Of the elements on the last level, those that are like the ones above them would have nested."""
    stack = [(root, 1, 1.0)]
    while stack:
        node, level, depth = stack.pop()
        inner = [child for child in node.children if _tag(child) or child.children]
        if level >= _LAST_LEVEL - 1 and len(inner) > 1:
            above = {_tag(each) for each in (node, *islice(node.ancestors, _TAGS_IN_TURN))}
            is_huge = len(inner) > _HARMLESS_PLAIN_TAGS
            depth += sum(_levels(child) for child in inner if is_huge or _tag(child) in above)
        if depth > limit:
            return True
        stack += [(child, level + 1, depth + _levels(child)) for child in inner]
    return False


def _tag(node: Any) -> str:
    """Empty for a string, and for the fragment that holds a template's content."""
    return getattr(node, "tag", "")


def _levels(node: Any) -> float:
    return 0.5 if _tag(node) in _FORMATTING else bool(_tag(node))
