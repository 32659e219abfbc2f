"""The elements that a user's selector, in CSS or XPath, says are the rows."""

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from roadrunner.errors import RoadrunnerError
from roadrunner.page.dom import Dom
from roadrunner.page.tables import COLUMN, HEADER, square_up


def is_xpath(selector: str) -> bool:
    """No CSS selector starts in these ways."""
    return selector.lstrip().startswith(("/", "./", "("))


def check_selector(selector: object) -> None:
    if not isinstance(selector, str) or not selector.strip():
        raise RoadrunnerError("rows takes a CSS selector, an XPath or the word page, such as 'li.result'")
    root = LexborHTMLParser("").root
    assert root is not None
    select_rows(root, selector)


def select_rows(root: Dom, selector: str) -> list[Dom]:
    """In page order. The data tables around them are squared up, and their headers are no rows."""
    if is_xpath(selector):
        found = _by_xpath(root, selector)
    else:
        found = _by_css(root, selector)
        if tables := {table.mem_id: table for node in found if (table := _table_of(node)) is not None}:
            for table in tables.values():
                square_up(table)
            found = _by_css(root, selector)  # squaring up replaces cells
    return [node for node in found if node.tag != "tr" or node.attributes.get(COLUMN) != HEADER]


def _table_of(part: Dom) -> Dom | None:
    node: Dom | None = part
    while node is not None and node.tag in ("td", "th", "tr", "tbody", "thead", "tfoot"):
        node = node.parent
    return None if node is part else node


def _by_css(root: Dom, selector: str) -> list[Dom]:
    try:
        return list({node.mem_id: node for node in root.css(selector)}.values())
    except (SelectolaxError, UnicodeError):
        raise RoadrunnerError(
            f"{selector!r} is no valid CSS selector; write one such as 'li.result', or an XPath that starts with /"
        ) from None


def _by_xpath(root: Dom, selector: str) -> list[Dom]:
    from lxml import etree

    from roadrunner.page.xhtml import copies_of

    originals = copies_of(root)
    tree = next(iter(originals))
    try:
        found = tree.xpath(selector)
        if found == [] and "tbody" not in selector:
            # The parser adds the `tbody` that the page's source may lack.
            etree.strip_tags(tree, "tbody")
            found = tree.xpath(selector)
    except (etree.XPathError, ValueError) as error:
        raise RoadrunnerError(
            f"{selector!r} is no valid XPath ({error}); write one such as //li[@class='result']"
        ) from None
    if not isinstance(found, list) or not all(isinstance(each, etree._Element) for each in found):
        raise RoadrunnerError(f"{selector!r} gives values, not elements; end it at the element that is a row")
    return [originals[each] for each in found if isinstance(each, etree._Element)]
