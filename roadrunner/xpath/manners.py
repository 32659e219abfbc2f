"""The ways in which an XPath can be written. The grammar cannot tell which one a site's raw markup needs; pages can."""

import re
from enum import StrEnum


class Manner(StrEnum):
    """In the order in which they are tried."""

    PLAIN = "plain"
    NARROW = "narrow"  # a string is its text node alone, and a list's item is its fields
    STEPWISE = "stepwise"  # from parent to child without labels, and a row may have any core field
    GUARDED = "guarded"  # past no-break spaces, comments, and what is in a template or noscript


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
