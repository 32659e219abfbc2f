"""Data tables without a header at the top: those that have it down the side, and those that have none.

One such table could as well be layout, or labels with values. So all the samples of a table decide together, and the
grammar names the repair.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from roadrunner.errors import PageError
from roadrunner.page.dom import Dom, text_of
from roadrunner.page.kinds import WORDS, kind_of
from roadrunner.page.regexes import regex
from roadrunner.page.spans import Spans, cells_of, join_figures, split_figures
from roadrunner.page.tables import COLUMN, copy_as, is_bold, rows_of, square_up

# With fewer columns, a table is labels and their values, or a picture beside a text.
NARROWEST = 3
# Values are plainly more alike one way than the other if the shares of their usual form differ by this much.
PLAINLY = 0.15
# In a table without headers, this share of each column's values have one form.
UNIFORM = 0.9
# Tables judged for one place in the grammar.
_SAMPLES_JUDGED = 20
_LONGEST_CELL = 300
_TURNED = "data-roadrunner-turned"
_FIGURE = regex(r"\d[\d.,]*")
_Grid = list[list[Dom | None]]


def table_repairs(tables: Sequence[Dom]) -> tuple[str, ...]:
    """The repairs that these tables, which stand in one place, call for."""
    tables = [table for table in tables[:_SAMPLES_JUDGED] if not any(row.css_first("table") for row in rows_of(table))]
    try:
        grids = [grid for table in tables if _is_regular(grid := _grid(table))]
    except PageError:
        return ()  # spans so large are layout
    if any(map(_has_split_figures, tables)):
        return ("figures",)
    if not grids or 2 * len(grids) < len(tables):
        return ()
    if _are_sideways(grids):
        return ("sideways",)
    has_spans = any(table.css_first("[rowspan]") and not table.css_first(f"[{COLUMN}]") for table in tables)
    return ("spans",) if has_spans and all(map(_is_list, grids)) else ()


def _grid(table: Dom) -> _Grid:
    """Without the rows that are one cell, such as titles."""
    spans = Spans()
    rows = [spans.place(row) for row in rows_of(table)]
    return [row for row in rows if len({cell.mem_id for cell in row if cell is not None}) > 1]


def _has_split_figures(table: Dom) -> bool:
    rows = [cells_of(row) for row in rows_of(table) if COLUMN not in row.attributes]
    return any(
        cells[at].text().strip() in (")", "$") for cells in rows for at, _ in split_figures(cells, range(len(cells)))
    )


def _is_regular(grid: _Grid) -> bool:
    return len(grid) > 1 and len(grid[0]) >= NARROWEST and len(set(map(len, grid))) == 1


def _mean(shares: Sequence[float]) -> float:
    return sum(shares) / len(shares) if shares else 0


def _texts(cells: Iterable[Dom | None]) -> list[str]:
    return ["" if cell is None else text_of(cell) for cell in cells]


def _uniformity(lines: Iterable[Sequence[Dom | None]]) -> float:
    """How far the values of each line have one form, such as a price or a figure with `kg`."""
    forms = [[_form(text) for text in _texts(line) if text] for line in lines]
    return _mean([max(Counter(line).values()) / len(line) for line in forms if line])


def _form(text: str) -> str:
    kind = kind_of(text)
    return _FIGURE.sub("0", text) if kind == WORDS and text[0].isdigit() else kind


def _is_label(cell: Dom | None) -> bool:
    if cell is None or kind_of(text := text_of(cell)) != WORDS:
        return False
    return cell.tag == "th" or text.endswith((":", "：")) or is_bold(cell)


def _have_side_headers(grids: Sequence[_Grid]) -> bool:
    rows = [row for grid in grids for row in grid[1:]]
    if not all(_is_label(row[0]) and not _has_head(row[1:]) for row in rows):
        return False
    # Headers recur from page to page, and the names of records do not.
    sides = [frozenset(_texts(row[0] for row in grid[1:])) for grid in grids]
    return all(2 * len(side & sides[0]) >= len(side) for side in sides)


def _has_head(cells: Iterable[Dom | None]) -> bool:
    return any(cell and cell.tag == "th" for cell in cells)


def _are_sideways(grids: Sequence[_Grid]) -> bool:
    if not _have_side_headers(grids):
        return False
    has_top = any(_has_head(grid[0][1:]) for grid in grids)
    values = [[row[1:] for row in grid[has_top:]] for grid in grids]
    lead = _mean([_uniformity(rows) - _uniformity(zip(*rows, strict=True)) for rows in values])
    if has_top:
        # With the same headers both ways, each cell is a field of the page.
        tops = {tuple(_texts(grid[0])) for grid in grids}
        return lead >= PLAINLY and (len(grids) == 1 or len(tops) > 1)
    is_wide = any(len(grid[0]) > NARROWEST for grid in grids)
    return all(_is_label(grid[0][0]) for grid in grids) and lead >= (0 if is_wide else PLAINLY)


def _is_list(grid: _Grid) -> bool:
    """Whether each row is a record, so that a cell that reaches down is a value of each."""
    texts = [_texts(row) for row in grid]
    is_full = all(0 < len(text) <= _LONGEST_CELL for row in texts for text in row)
    is_spread = all(len({cell.mem_id for cell in row if cell}) == len(row) for row in grid)
    return len(grid) >= NARROWEST and is_full and is_spread and _uniformity(zip(*grid, strict=True)) >= UNIFORM


def turn(table: Dom) -> None:
    """Makes a row of each column, and the header of the first."""
    grid = [] if _TURNED in table.attributes else _grid(table)
    if not grid:
        return
    body = table.parser.create_node("tbody")
    for column in range(max(map(len, grid))):
        row, tag = table.parser.create_node("tr"), "td" if column else "th"
        for cells in grid:
            cell = cells[column] if column < len(cells) else None
            copy = table.parser.create_node(tag) if cell is None else copy_as(cell, tag)
            for name in {"colspan", "rowspan", COLUMN} & copy.attributes.keys():
                del copy.attrs[name]
            row.insert_child(copy)
        body.insert_child(row)
    for part in [part for part in table.iter() if part.tag != "caption"]:
        part.remove()
    table.insert_child(body)
    table.attrs[_TURNED] = ""
    square_up(table)


def spread(table: Dom) -> None:
    spans = Spans()
    for row in rows_of(table):
        if cells_of(row):
            spans.spread(row)
        else:
            spans.place(row)


def spread_figures(table: Dom) -> None:
    spread(table)
    rows = list(map(cells_of, rows_of(table)))
    join_figures(rows, range(max(map(len, rows), default=0)))
