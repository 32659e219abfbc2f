"""A parsed page as well-formed XHTML, and as the tokens that the matcher reads."""

import re
from collections.abc import Iterator

from lxml import etree

from roadrunner.page.dom import NOT_CONTENT, OPAQUE, TEXT, Dom, children, text_of
from roadrunner.page.tables import COLUMN, square_up
from roadrunner.page.tree import DATA_ATTRIBUTES

_NAME = re.compile(r"(?!xmlns)[A-Za-z_][A-Za-z0-9_.-]*")
_NOT_IN_NAME = re.compile(r"^(?=[^A-Za-z_])|[^A-Za-z0-9_.-]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_DROPPED = NOT_CONTENT - {"link", "base"}


def to_xhtml(root: Dom) -> str:
    """Without scripts, styles and comments, and with data tables squared up. No namespace, so plain XPath works."""
    return etree.tostring(next(iter(copies_of(root))), encoding="unicode")


def copies_of(root: Dom) -> dict[etree._Element, Dom]:
    """The elements of the page's XHTML, from the root, each with its original."""
    tree = _element(root)
    stack, originals = [(root, tree)], {}
    while stack:
        source, copy = stack.pop()
        originals[copy] = source
        if source.tag == "table":
            square_up(source)
        last = None
        for child in () if source.tag in OPAQUE else source.iter(include_text=True):
            if child.tag == TEXT:
                text = _NOT_IN_XML.sub(" ", child.text_content or "")
                if last is None:
                    copy.text = (copy.text or "") + text
                else:
                    last.tail = (last.tail or "") + text
            elif child.tag not in _DROPPED:
                copy.append(last := _element(child))
                stack.append((child, last))
    return originals


def _element(source: Dom) -> etree._Element:
    attributes = {
        name: _NOT_IN_XML.sub(" ", value or "")
        for name, value in sorted(source.attributes.items())
        if _NAME.fullmatch(name) and name != COLUMN
    }
    return etree.Element(_NOT_IN_NAME.sub("_", source.tag or ""), attributes)


def to_tokens(root: Dom) -> Iterator[str]:
    """Start tags with the attributes that matter, strings, and end tags."""
    stack: list[Dom | str] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            yield node
        elif node.tag == TEXT:
            yield from filter(None, [text_of(node)])
        else:
            if node.tag == "table":
                square_up(node)
            attributes = node.attributes
            names = [name for name in ("id", "class", "itemprop", *DATA_ATTRIBUTES) if attributes.get(name)]
            shown = "".join(f' {name}="{" ".join(str(attributes[name]).split())}"' for name in names)
            yield f"<{node.tag}{shown}>"
            stack += [f"</{node.tag}>", *reversed(() if node.tag in OPAQUE else children(node))]
