"""Preformatted text in columns, such as a server's index of files, read as the table that it looks like."""

from bisect import bisect_right
from collections import Counter
from itertools import groupby, pairwise

from roadrunner.page.dom import Dom
from roadrunner.page.regexes import regex

# With fewer lines, spaces line up by chance.
_FEWEST_LINES = 3
# This share of the lines keep to the columns. The others are titles, rules and notes.
_REGULAR = 0.7
_GAP = regex(r"(?<=\S) {2,}(?=\S)")
# The strings and elements of a line, each with the position where it starts.
_Line = list[tuple[int, Dom | str]]


def _lines(pre: Dom) -> list[tuple[str, _Line]]:
    lines: list[tuple[str, _Line]] = []
    text, parts = "", _Line()
    for node in pre.iter(True):
        if node.is_element_node and node.tag not in ("br", "hr") and "\n" not in node.text():
            parts.append((len(text), node))
            text += node.text().replace(" ", "_")
            continue
        for number, piece in enumerate(("\n" if node.tag in ("br", "hr") else node.text()).split("\n")):
            if number:
                lines.append((text, parts))
                text, parts = "", []
            piece = (text + piece).expandtabs()[len(text) :]
            parts.append((len(text), piece))
            text += piece
    # Lines of dashes are the table's rules.
    return [(text, parts) for text, parts in [*lines, (text, parts)] if text.strip(" -=_+")]


def _starts(texts: list[str]) -> list[int]:
    """Where the columns start: after each stretch that most lines have in a wide gap, and hardly any has text in."""
    rows = [text for text in texts if _GAP.search(text)]
    if len(rows) < _FEWEST_LINES:
        return []
    gaps = Counter(at for text in rows for gap in _GAP.finditer(text) for at in range(*gap.span()))
    ink = Counter(at for text in rows for at, sign in enumerate(text) if sign != " ")
    starts = [0]
    for is_gutter, run in groupby(
        range(max(gaps) + 1), lambda at: 2 * gaps[at] > len(rows) and 10 * ink[at] < len(rows)
    ):
        if is_gutter:
            starts.append(min(run, key=lambda at: (ink[at], -at)) + 1)
    return starts


def is_listing(pre: Dom) -> bool:
    """Two columns may be labels with their values, or code with its comments."""
    texts = [text for text, _ in _lines(pre)]
    is_regular = sum(bool(_GAP.search(text)) for text in texts) >= _REGULAR * len(texts)
    return is_regular and len(_starts(texts)) > 2 - bool(pre.css_first("a"))


def make_table(pre: Dom) -> None:
    lines = [] if pre.css_first("table") else _lines(pre)
    texts = [text for text, _ in lines]
    # A short list is too few lines to vote, so its own gaps count.
    if not (starts := _starts(texts) or _starts([text for text in texts if _GAP.search(text)] * _FEWEST_LINES)):
        return
    table, body = pre.parser.create_node("table"), pre.parser.create_node("tbody")
    notes = pre.parser.create_node("caption")
    for text, parts in lines:
        if _GAP.search(text):
            body.insert_child(_row(pre, text, parts, starts), move=True)
        else:
            for _, part in [*parts, (0, " ")]:
                notes.insert_child(part)
    for node in list(pre.iter(True)):
        node.remove()
    table.insert_child(notes, move=True)
    table.insert_child(body, move=True)
    pre.insert_child(table, move=True)


def _row(pre: Dom, text: str, parts: _Line, starts: list[int]) -> Dom:
    row = pre.parser.create_node("tr")
    # A word that reaches over the start of a column is not cut.
    cuts = [
        at and len(text[:at]) - len(text[:at].rpartition(" ")[2]) * bool(text[at : at + 1].strip()) for at in starts
    ]
    cells = [pre.parser.create_node("td") for _ in cuts]
    for at, part in parts:
        if not isinstance(part, str):
            cells[bisect_right(cuts, at) - 1].insert_child(part)
            continue
        for cell, (start, stop) in zip(cells, pairwise([*cuts, len(text)]), strict=True):
            if piece := part[max(0, start - at) : max(0, stop - at)]:
                cell.insert_child(piece)
    for cell in cells:
        row.insert_child(cell, move=True)
    return row
