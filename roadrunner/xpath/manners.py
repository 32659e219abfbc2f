"""The ways in which an XPath can be written. The grammar cannot tell which one a site's raw markup needs; pages can."""

import re
from enum import StrEnum


class Manner(StrEnum):
    """In the order in which they are tried."""

    PLAIN = "plain"
    GUARDED = "guarded"  # no-break spaces are spaces, and what is in a template or noscript is passed over
    STEPWISE = "stepwise"  # from parent to child, where an anchor has more under it than the grammar knows
    SHORT = "short"  # by the nearest name alone, where the grammar knows one thing in several forms
    LOOSE = "loose"  # without generated classes, where those change from page to page
    UNLABELLED = "unlabelled"  # by marks and places, where a label is worded in several ways
    NARROW = "narrow"  # a string is its text node, an item its fields, and a row has all its usual core fields
    BROAD = "broad"  # a string is its whole element, and a row has any core field
    CUT = "cut"  # a string is cut from its element's text, or joined from the nodes that comments break it into


# XPath's own white space is only that of ASCII.
_HARD_SPACES = "\u00a0\u2009\u202f\u3000"
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|normalize-space\((?!@class|translate\(@class)|[()]""")
LIVE = "not(ancestor::template or ancestor::noscript)"


def with_hard_spaces(expression: str) -> str:
    """The expression with every `normalize-space` of text also taking no-break spaces for spaces."""
    endings: list[str] = []

    def rewrite(found: re.Match[str]) -> str:
        if found[0] == "(":
            endings.append(")")
        elif found[0] == ")":
            return endings.pop()
        elif found[0].startswith("normalize-space"):
            endings.append(f', "{_HARD_SPACES}", "{" " * len(_HARD_SPACES)}"))')
            return "normalize-space(translate(" + "." * expression.startswith(")", found.end())
        return found[0]

    return _TOKEN.sub(rewrite, expression)
