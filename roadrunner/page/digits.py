"""Digits in markup of their own are not more digits: `$5<sup>99</sup>` is $5.99, and `10<sup>6</sup>` is 10⁶."""

import re

from roadrunner.page.currencies import SIGNS, is_currency
from roadrunner.page.regexes import regex

# While a text is put together, these stand where markup began or ended, and where a `<sup>` began.
EDGE, RAISED = "\0", "\ufdd0"
_DIGITS_AT_EDGE = regex(rf"{EDGE}\d(?:(?<={RAISED}..)|\d(?!\d))")
_CENTS = regex(rf"""(?x) (?<![^\s{EDGE}])
    ( (?: [^\s\d]{{1,8}} [ \xa0]? {EDGE}{{0,4}} )? )                            # a word before
    (?<![\d.,]) ( \d{{1,3}} (?: [.,'\ \xa0] \d{{3}} ){{1,4}} | \d{{1,9}} )      # a whole number
    ( [\s{EDGE}{RAISED}]{{0,40}} [{SIGNS}]? [{EDGE}{RAISED}]{{0,6}} {EDGE} )    # markup, and perhaps a sign
    (\d\d) (?![\d.,%])
    ( {EDGE}{{0,6}} \s? {EDGE}{{0,4}} [^\s\d]{{0,8}} )                          # a word after
""")
# The middle of the above, which is far quicker to look for in a long text.
_MAY_BE_CENTS = regex(rf"\d[\s{EDGE}{RAISED}{SIGNS}]{{0,47}}{EDGE}\d\d")
_POWER = regex(rf"(?<=\d){EDGE}{{1,4}}{RAISED}{EDGE}(\d+)")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def joined(parts: list[str]) -> str:
    """The strings of neighbouring nodes as one. `RAISED` is among them at the start of each `<sup>`."""
    return _unmarked(_respelled(EDGE.join(parts)))


def respelled(parts: list[str]) -> list[str]:
    """The same strings as they stand in `joined`. A figure goes whole into the first string that has a part of it."""
    return _respelled(EDGE.join(parts)).replace(RAISED, "").split(EDGE)


def _respelled(text: str) -> str:
    if _DIGITS_AT_EDGE.search(text):
        text = _CENTS.sub(_as_cents, text) if _MAY_BE_CENTS.search(text) else text
        text = _POWER.sub(lambda found: found[1].translate(_SUPERSCRIPTS) + _edges(found[0]), text)
    return text


def _edges(text: str) -> str:
    return EDGE * text.count(EDGE)


def _unmarked(text: str) -> str:
    return text.replace(EDGE, "").replace(RAISED, "")


def _as_cents(found: re.Match[str]) -> str:
    before, whole, between, cents, after = map(_unmarked, found.groups())
    is_apart = between.isspace() and RAISED not in found[3]
    if is_apart or not any(is_currency(word) for part in (before, between, after) for word in part.split()):
        return found[0]
    return f"{found[1]}{whole}{',' if '.' in whole else '.'}{cents}{between.rstrip()}{_edges(found[3])}{found[5]}"
