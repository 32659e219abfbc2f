"""The selectors of `edit --add`: CSS or XPath, evaluated within one row."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from roadrunner.errors import RoadrunnerError
from roadrunner.page.dom import Dom, collapse, text_of
from roadrunner.schema.model import AND

Query = Callable[[Sequence[Dom]], Iterator[str]]
# CSS cannot name an attribute's value, so it takes Scrapy's endings.
_ENDING = re.compile(r"(?s)(?P<css>.*?)(?:::text|::attr\((?P<attribute>[^()]+)\))?\s*")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


def selected(selector: str, row: Sequence[Dom]) -> str:
    """What the selector finds in the sibling nodes that make a row. Several values are joined."""
    return AND.join(filter(None, query_of(selector)(row)))


@lru_cache(maxsize=64)
def query_of(selector: str) -> Query:
    """CSS, if it is valid as such, or else XPath."""
    query = _css(selector) or _xpath(selector)
    if query is None:
        raise RoadrunnerError(
            f"{selector!r} is no valid CSS selector or XPath; write one such as p.code, a::attr(href) or .//a/@href"
        )
    return query


def _css(selector: str) -> Query | None:
    parts = _ENDING.fullmatch(selector)
    assert parts is not None
    css, attribute = parts["css"], (parts["attribute"] or "").strip().lower()

    def query(row: Sequence[Dom]) -> Iterator[str]:
        elements = [node for node in row if node.is_element_node]
        found = [each for node in elements for each in node.css(css)] if css else elements
        for node in {node.mem_id: node for node in found}.values():
            yield collapse(node.attributes.get(attribute) or "") if attribute else text_of(node)

    try:
        if css or not selector.strip():
            LexborHTMLParser("").css(css)
    except (SelectolaxError, UnicodeError):
        return None
    return query


def _xpath(selector: str) -> Query | None:
    from lxml import etree

    def query(row: Sequence[Dom]) -> Iterator[str]:
        starts, originals = _copy_of(row)
        for start in starts:
            try:
                found: Any = path(start)
            except etree.XPathError as error:
                raise RoadrunnerError(f"the XPath {selector!r} fails ({error}); set another with --add") from None
            values = found if isinstance(found, list) else [found]
            if any(texts := [text_of(originals[each]) if each in originals else _text(each) for each in values]):
                yield from texts
                return

    try:
        path = etree.XPath(selector, smart_strings=False, regexp=False)
        path(etree.Element("row"))
    except (etree.XPathError, ValueError):
        return None
    # To XPath, broken CSS such as `p..code` is the name of an element.
    looks_like_xpath = re.search(r"[/@(]|\[\d|^\.$", _QUOTED.sub("", selector))
    return query if looks_like_xpath and _knows_all_names(selector) else None


def _knows_all_names(xpath: str) -> bool:
    """lxml looks up a function, variable or prefix only when a row first leads to it, which would be too late."""
    from lxml import etree

    bare = _QUOTED.sub("''", xpath)
    for name in set(re.findall(r"[A-Za-z_][\w-]*(?=\s*\()", bare)) - {"and", "or", "div", "mod"}:
        try:
            etree.Element("row").xpath(f"{name}()")
        except etree.XPathError as error:
            if "Unregistered" in str(error):
                return False
    return not re.search(r"\$|(?<!:):(?!:)", bare)


def _copy_of(row: Sequence[Dom]) -> tuple[list[Any], dict[Any, Dom]]:
    """The row's elements in a tree of their own, so that even `//p` stays within it; and the original of each copy."""
    from lxml import etree

    from roadrunner.page.xhtml import copies_of

    if row[0].tag == "html":
        originals = copies_of(row[0])
        return [next(iter(originals))], originals
    holder, originals = etree.Element("row"), {}
    for node in row:
        text = "".join(filter(str.isprintable, text_of(node))) if node.is_text_node else ""
        if node.is_element_node:
            originals |= (copies := copies_of(node))
            holder.append(next(iter(copies)))
        elif len(holder):
            holder[-1].tail = holder[-1].tail or text
        else:
            holder.text = holder.text or text
    return [*holder, holder], originals


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).lower()
    return collapse(value if isinstance(value, str) else "".join(value.itertext()))
