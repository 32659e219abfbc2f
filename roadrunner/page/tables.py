"""Data tables: find the header, undo row and column spans, and tell each cell its header."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, zip_longest

from roadrunner.page.dom import Dom, text_of
from roadrunner.page.kinds import FILLER, WORDS, kind_of
from roadrunner.page.regexes import regex
from roadrunner.page.spans import FREE_CELLS, Spans, cells_of, join_figures, span_of

# Set on the cells of a data table to their header, and on its rows to HEADER or RECORD.
COLUMN = "data-roadrunner-column"
HEADER, RECORD = "header", "record"
_TOTAL = regex(r"(?i)(?:(?:grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|razem|итого|всего|合计|合計|합계):?")
_FIGURE = regex(r"\d[\d.,' ]*")
# Longer cells are content, not headers.
_LONGEST_HEADER = 60
# A row that may be a header is judged against this many others.
_ROWS_COMPARED = 8
# A sum may be off by this share, for rounding.
_ROUNDING = 0.005


def square_up(table: Dom) -> None:
    """Rewrite a data table in place so that each row has one cell under each header. Other tables stay."""
    rows = rows_of(table)
    start = next((i for i, row in enumerate(rows) if len(cells_of(row)) > 1), len(rows))
    rows = rows[start:]
    if len(rows) < 2 or COLUMN in rows[0].attributes or not _starts_with_header(rows):
        return
    body, spans = _Body(rows), Spans()
    height, names = body.header(spans)
    has_spans = table.css_first("[colspan], [rowspan]") is not None
    records = body.records(height, len(names), spans if has_spans else None)
    if shared := [at for at, name in enumerate(names) if not name or names.count(name) > 1]:
        join_figures(records, shared)
    for cells in records:
        for cell, name in zip(cells, names, strict=False):
            cell.attrs[COLUMN] = name


def check_spans(root: Dom) -> None:
    """Raise PageError now for a page that squaring up would refuse."""
    for table in root.css("table"):
        cells = table.css("[colspan], [rowspan]")
        if sum(span_of(cell, "colspan") * span_of(cell, "rowspan") for cell in cells) > FREE_CELLS:
            square_up(table.clone())


def rows_of(table: Dom) -> list[Dom]:
    return [row for part in table.iter() if part.tag != "caption" for row in part.iter() if row.tag == "tr"]


def _group(row: Dom) -> str | None:
    return None if row.parent is None else row.parent.tag


def _header_text(cell: Dom | None) -> str:
    return "" if cell is None else text_of(cell)[:_LONGEST_HEADER]


def _has_only_heads(cells: Sequence[Dom]) -> bool:
    return [cell.tag for cell in cells].count("th") > 1 and all(cell.tag == "th" or not text_of(cell) for cell in cells)


def _has_spans(cells: Sequence[Dom]) -> bool:
    return any(span_of(cell, name) > 1 for cell in cells for name in ("colspan", "rowspan"))


def _is_figure(cell: Dom) -> bool:
    return kind_of(text_of(cell)) not in (WORDS, FILLER)


def _starts_with_header(rows: list[Dom]) -> bool:
    cells = cells_of(rows[0])
    if any(cell.css_first("table") for cell in cells):
        return False
    texts = [text_of(cell) for cell in cells]
    if sum(map(bool, texts)) < 2 or any(len(text) > _LONGEST_HEADER for text in texts):
        return False
    return _group(rows[0]) == "thead" or _has_only_heads(cells) or _stands_out(cells, texts, rows)


def _stands_out(cells: list[Dom], texts: list[str], rows: list[Dom]) -> bool:
    """Whether a first row of plain cells is a header: by being bold, or by having words above figures."""
    below = [other for row in rows[1 : _ROWS_COMPARED + 1] if len(other := cells_of(row)) == len(cells)]
    if len(below) < 2 or any(text.endswith((":", "：")) or any(map(str.isdigit, text)) for text in texts):
        return False
    if all(map(is_bold, cells)) and not any(all(map(is_bold, row)) for row in below):
        return True
    # Two plain columns may be labels and values, so words above numbers prove a header only from three.
    return len(cells) > 2 and any(text and all(_is_figure(row[i]) for row in below) for i, text in enumerate(texts))


def is_bold(cell: Dom) -> bool:
    bold = cell.css_first("b, strong")
    return text_of(cell) == (text_of(bold) if bold else "")


class _Body:
    """Tells the records below a header from the rows that only look like them. In doubt, a row is a record."""

    def __init__(self, rows: Sequence[Dom]) -> None:
        self._rows = rows
        self._words = [text_of(cell) for cell in cells_of(rows[0])]
        # The rows between the head and the last one before the foot, which may be a total.
        groups = list(map(_group, rows))
        self._amid = {at for at, pair in enumerate(pairwise(groups)) if pair == ("tbody", "tbody")}
        self._thead_is_all = _group(rows[-1]) == "thead"

    def header(self, spans: Spans) -> tuple[int, list[str]]:
        """Marks the rows of the header, and gives their number and the name of each column."""
        rows, grid = self._rows, [spans.place(self._rows[0])]
        while len(grid) < len(rows) - 1 and self.continues_header(rows[len(grid) - 1], rows[len(grid)]):
            grid.append(spans.place(rows[len(grid)]))
        for row in rows[: len(grid)]:
            row.attrs[COLUMN] = HEADER
        columns = zip_longest(*grid)
        return len(grid), [" ".join(dict.fromkeys(filter(None, map(_header_text, cells)))) for cells in columns]

    def records(self, start: int, width: int, spans: Spans | None) -> list[list[Dom]]:
        """Marks each row from `start` on as a record or not, and gives the records' cells, one for each column."""
        records = []
        for index, row in enumerate(self._rows[start:], start):
            cells = cells_of(row)
            if not self._is_plain(index, cells):
                is_note = spans and len(cells) == 1 and span_of(cells[0], "colspan") > 1 and not spans.reach(row)
                if not cells or is_note or self.is_heading(row, cells) or self.is_total(index, cells):
                    if spans:
                        spans.place(row, width=width)  # it is no record, but spans count it
                    row.attrs[COLUMN] = HEADER
                    continue
                if _has_only_heads(cells):
                    self.retag(cells)
                    cells = cells_of(row)
            row.attrs[COLUMN] = RECORD
            records.append(spans.spread(row) if spans else cells)
        return records

    def _is_plain(self, index: int, cells: Sequence[Dom]) -> bool:
        """A quick test that most records pass: amid the body, with a plain cell that does not repeat its header."""
        if len(cells) < 2 or index not in self._amid:
            return False
        for cell, header in zip(cells, self._words, strict=False):
            # Scripts and hidden keys are in `text()` too, so only a cell that is one string will do.
            string = cell.first_child if cell.tag == "td" else None
            if string is not None and string.next is None and (start := (string.text_content or "").lstrip()[:1]):
                return start.isalnum() and start != header[:1]
        return False

    @cached_property
    def _ordinary(self) -> list[list[Dom]]:
        """Some rows that are plainly records."""
        rows = (cells_of(row) for row in self._rows[1 : 4 * _ROWS_COMPARED] if _group(row) != "thead")
        return [cells for cells in rows if len(cells) > 1 and not _has_only_heads(cells)][:_ROWS_COMPARED]

    def continues_header(self, above: Dom, row: Dom) -> bool:
        cells = cells_of(row)
        is_under_spans = _has_only_heads(cells) and _has_spans(cells_of(above)) and _group(above) == _group(row)
        return is_under_spans or self.is_heading(row, cells)

    def is_heading(self, row: Dom, cells: Sequence[Dom]) -> bool:
        """The header again, a line of units, or the header of a further section."""
        if _group(row) == "thead" and not self._thead_is_all:
            return True
        if not _has_only_heads(cells):
            is_alike = len(cells) == len(self._words) and text_of(cells[0]) == self._words[0]
            return is_alike and list(map(text_of, cells)) == self._words
        texts = list(map(text_of, cells))
        if 2 * len(set(filter(None, texts)) & set(self._words)) >= len(texts) or texts[0] == self._words[0] != "":
            return True
        return self._is_unlike_records(cells, texts)

    def _is_unlike_records(self, cells: Sequence[Dom], texts: list[str]) -> bool:
        if any([cell.tag for cell in other] == [cell.tag for cell in cells] for other in self._ordinary):
            return False
        if any(span_of(cell, "colspan") > 1 for cell in cells):
            return True
        peers = [other for other in self._ordinary if len(other) == len(cells)]
        return bool(peers) and any(
            kind_of(text) == WORDS and all(_is_figure(other[i]) for other in peers) for i, text in enumerate(texts)
        )

    def retag(self, cells: Sequence[Dom]) -> None:
        """Gives a record of `th` cells the tags of the other records."""
        model = next((other for other in self._ordinary if len(other) == len(cells)), cells)
        for cell, other in zip(cells, model, strict=True):
            if cell.tag != other.tag:
                cell.replace_with(copy_as(cell, other.tag or "td"))

    def is_total(self, index: int, cells: Sequence[Dom]) -> bool:
        """A company may be called Total, so the row must also be set apart, or add up."""
        row = self._rows[index]
        is_foot = _group(row) == "tfoot"
        if not is_foot and index + 1 < len(self._rows) and _group(self._rows[index + 1]) != "tfoot":
            return False
        if not (label := _total_label(cells)):
            return False
        above = [cells_of(other) for other in self._rows[:index] if other.attributes.get(COLUMN) == RECORD]
        if is_foot or _has_spans(cells) or label.endswith(":") or not above:
            return bool(is_foot or above)
        return _look(cells) not in map(_look, above) or _adds_up(cells, above)


def _total_label(cells: Sequence[Dom]) -> str:
    """The word for a total, if the row has only figures after it."""
    others = filter(None, map(text_of, cells))
    label = next(others, "")
    is_total = _TOTAL.fullmatch(label) and all(_FIGURE.search(text) or kind_of(text) == FILLER for text in others)
    return label if is_total else ""


def _adds_up(cells: Sequence[Dom], above: Sequence[Sequence[Dom]]) -> bool:
    sums = [
        (_digits(cell), sum(_digits(other[i]) for other in above if i < len(other)))
        for i, cell in enumerate(cells)
        if _digits(cell)
    ]
    if any(abs(own - total) <= _ROUNDING * total for own, total in sums):
        return True
    # The total of a longer list than this page's.
    return not all(map(text_of, cells)) and all(own > total for own, total in sums)


def _look(cells: Sequence[Dom]) -> list[tuple[str | None, bool]]:
    return [(cell.tag, cell.css_first("b, strong") is not None) for cell in cells[:2]]


def _digits(cell: Dom) -> int:
    """A figure without its marks. The figures of one column mostly have as many decimals, so these add up too."""
    found = _FIGURE.search(text_of(cell))
    return int(re.sub(r"\D", "", found[0])[:30]) if found else 0


def copy_as(cell: Dom, tag: str) -> Dom:
    """A copy of a cell, with another tag."""
    copy = cell.parser.create_node(tag)
    for name, value in cell.attributes.items():
        copy.attrs[name] = value or ""
    for child in list(cell.iter(include_text=True)):
        copy.insert_child(child)
    return copy
