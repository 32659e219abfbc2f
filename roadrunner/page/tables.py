"""Data tables: find the header, undo row and column spans, and tell each cell its header."""

import re

from roadrunner.page.dom import Dom, children, text_of
from roadrunner.page.kinds import FILLER, WORDS, kind_of

# Set on the cells of a data table to their header, and on its rows to HEADER or RECORD.
COLUMN = "data-roadrunner-column"
HEADER, RECORD = "header", "record"
_TOTAL = re.compile(r"(?i)(?:(?:grand )?totals?|sum|summe|gesamt|итого|合计|合計):?")
# Longer cells are content, not headers.
_LONGEST_HEADER = 60
# Browsers allow 1,000; wider spans than this are layout tricks, and would multiply the page.
_WIDEST_TABLE = 200
# A plain first row is judged against this many rows below it.
_ROWS_COMPARED = 8


def square_up(table: Dom) -> None:
    """Rewrite a data table in place so that each row has one cell under each header. Other tables stay."""
    rows = [row for part in children(table) if part.tag != "caption" for row in children(part) if row.tag == "tr"]
    start = next((i for i, row in enumerate(rows) if len(_cells(row)) > 1), len(rows))
    rows = rows[start:]
    if len(rows) < 2 or COLUMN in rows[0].attributes or not _starts_with_header(rows):
        return
    depth = 1
    while depth < len(rows) - 1 and _is_header(rows[depth]):
        depth += 1
    above: dict[int, tuple[Dom, int]] = {}
    grid = [_spread(row, above, header=True) for row in rows[:depth]]
    names = [
        " ".join(dict.fromkeys(text for row in grid if i < len(row) and (text := _header_text(row[i]))))
        for i in range(max(map(len, grid)))
    ]
    for row in rows[:depth]:
        row.attrs[COLUMN] = HEADER
    for row in rows[depth:]:
        cells = _cells(row)
        if (
            _is_header(row)
            or (row is rows[-1] and _is_total(cells))
            or (len(cells) == 1 and _span(cells[0], "colspan") > 1 and not above)
        ):
            row.attrs[COLUMN] = HEADER  # a repeated header, a sum, a section title or a note
            continue
        row.attrs[COLUMN] = RECORD
        for cell, name in zip(_spread(row, above, header=False), names, strict=False):
            cell.attrs[COLUMN] = name


def _cells(row: Dom) -> list[Dom]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _header_text(cell: Dom) -> str:
    return text_of(cell)[:_LONGEST_HEADER]


def _is_header(row: Dom) -> bool:
    cells = _cells(row)
    if row.parent is not None and row.parent.tag == "thead":
        return True
    heads = sum(cell.tag == "th" for cell in cells)
    return heads > 1 and all(cell.tag == "th" or not text_of(cell) for cell in cells)


def _is_total(cells: list[Dom]) -> bool:
    return bool(_TOTAL.fullmatch(next(filter(None, map(text_of, cells)), "")))


def _starts_with_header(rows: list[Dom]) -> bool:
    cells = _cells(rows[0])
    if any(cell.css_first("table") for cell in cells):
        return False
    texts = [text_of(cell) for cell in cells]
    if sum(map(bool, texts)) < 2 or any(len(text) > _LONGEST_HEADER for text in texts):
        return False
    if _is_header(rows[0]):
        return True
    below = [other for row in rows[1 : _ROWS_COMPARED + 1] if len(other := _cells(row)) == len(cells)]
    if len(below) < 2 or any(text.endswith((":", "：")) or any(map(str.isdigit, text)) for text in texts):
        return False
    if all(map(_is_bold, cells)) and not any(all(map(_is_bold, row)) for row in below):
        return True
    # Two plain columns may be labels and values, so words above numbers prove a header only from three.
    return len(cells) > 2 and any(
        text and all(kind_of(text_of(row[i])) not in (WORDS, FILLER) for row in below) for i, text in enumerate(texts)
    )


def _is_bold(cell: Dom) -> bool:
    bold = cell.css_first("b, strong")
    return text_of(cell) == (text_of(bold) if bold else "")


def _span(cell: Dom, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return max(1, int(value[:6])) if value.isdecimal() else 1


def _spread(row: Dom, above: dict[int, tuple[Dom, int]], header: bool) -> list[Dom]:
    """The row's cells, one a column. `above` holds the cells that reach down, with the rows left to them."""
    placed: list[Dom] = []

    def take_from_above(before: Dom | None) -> None:
        while len(placed) in above:
            source, left = above.pop(len(placed))
            if left > 1:
                above[len(placed)] = (source, left - 1)
            placed.append(source if header else _insert(source, row, before))

    for cell in _cells(row):
        take_from_above(cell)
        across, down = _span(cell, "colspan"), _span(cell, "rowspan")
        if across == down == 1:
            placed.append(cell)
            continue
        for name in () if header else {"colspan", "rowspan"} & cell.attributes.keys():
            del cell.attrs[name]
        following = cell.next
        for step in range(max(1, min(across, _WIDEST_TABLE - len(placed)))):
            # A header names every column under it; a value belongs to its first column alone.
            part = cell if header or not step else _insert(cell.parser.create_node("td"), row, following)
            if down > 1:
                above[len(placed)] = (part, down - 1)
            placed.append(part)
    take_from_above(None)
    return placed


def _insert(cell: Dom, row: Dom, before: Dom | None) -> Dom:
    if before is None:
        row.insert_child(cell)
    else:
        before.insert_before(cell)
    copy = row.last_child if before is None else before.prev
    assert copy is not None
    return copy
