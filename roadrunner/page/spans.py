"""Where the cells of a table stand, by the HTML table model, and figures that are split over several cells."""

from collections.abc import Iterable, Sequence

from roadrunner.errors import PageError
from roadrunner.page.currencies import is_currency
from roadrunner.page.dom import Dom, tag_ids, text_of
from roadrunner.page.regexes import regex

_CELLS = tag_ids(("td", "th"))
_SPAN_NAMES = frozenset(("colspan", "rowspan"))
_SPAN = regex(r"\s*\+?0*(\d{1,5})")
# Browsers allow 1,000; wider spans than this are layout tricks.
_WIDEST_TABLE = 200
# What `rowspan=0` stands for: to the end of the row group.
_ALL_ROWS = 65534
# Spans may make a table this many cells, and this many more for each that is written. Real ones hardly double.
FREE_CELLS, _GROWTH = 5000, 20
_CLOSERS = frozenset((")", "%", ")%", "%)"))
_FIGURE = regex(r"\D{0,5}\d[\d.,' ]*\D{0,2}|[-–—]")


def cells_of(row: Dom) -> list[Dom]:
    return [cell for cell in row.iter() if cell.tag_id in _CELLS]


def span_of(cell: Dom, name: str) -> int:
    """As a browser reads it: `2;` is 2."""
    found = _SPAN.match(cell.attributes.get(name) or "")
    return (int(found[1]) or (_ALL_ROWS if name == "rowspan" else 1)) if found else 1


class Spans:
    """Lays out the rows of a table, which it is given in order. A span ends with its row group."""

    def __init__(self) -> None:
        self._above: dict[int, tuple[Dom | None, int]] = {}  # by column: the cell that reaches down, and how far
        self._group = 0
        self._room = FREE_CELLS

    def reach(self, row: Dom) -> bool:
        """Whether any cell reaches down into the row."""
        group = 0 if row.parent is None else row.parent.mem_id
        if group != self._group:
            self._group, self._above = group, {}
        return bool(self._above)

    def place(self, row: Dom, across: bool = True, width: int = _WIDEST_TABLE) -> list[Dom | None]:
        """The cell that covers each column. Unless `across`, a cell stands in its first column alone."""
        above = self._above if self.reach(row) else {}
        self._above = {column: (cell, left - 1) for column, (cell, left) in above.items() if left > 1}
        placed: list[Dom | None] = []
        for cell in (cells := cells_of(row)):
            while len(placed) in above:
                placed.append(above[len(placed)][0])
            down = span_of(cell, "rowspan")
            for step in range(max(1, min(span_of(cell, "colspan"), width - len(placed)))):
                part = cell if across or not step else None
                if down > 1:
                    self._above[len(placed)] = (part, down - 1)
                placed.append(part)
        placed += [above.get(column, (None,))[0] for column in range(len(placed), max(above, default=-1) + 1)]
        self._room += _GROWTH * len(cells) - len(placed)
        if self._room < 0:
            raise PageError(
                f"rowspan or colspan makes a table over {_GROWTH} times as large as it is written;"
                " correct them, or leave the page out"
            )
        return placed

    def spread(self, row: Dom) -> list[Dom]:
        """Gives the row a cell of its own in each column, with copies of those that reach down."""
        own = cells_of(row)
        if not self.reach(row) and all(_SPAN_NAMES.isdisjoint(cell.attributes) for cell in own):
            return own
        placed = self.place(row, across=False)
        for cell in own:
            for name in _SPAN_NAMES.intersection(cell.attributes):
                del cell.attrs[name]
        own.reverse()
        for source in placed:
            if own and source is not None and source.mem_id == own[-1].mem_id:
                own.pop()
                continue
            made = row.parser.create_node("td") if source is None else source
            if own:
                own[-1].insert_before(made)
            else:
                row.insert_child(made)
        return cells_of(row)


def split_figures(cells: Sequence[Dom], columns: Iterable[int]) -> list[tuple[int, int]]:
    """Of those columns, each that holds only the sign or bracket of a figure, with the column of that figure."""
    found = []
    for at in columns:
        if at < len(cells) and 0 < len(sign := "".join(cells[at].text().split())) <= 3:
            other = at - 1 if sign in _CLOSERS else at + 1 if sign == "(" or is_currency(sign.rstrip("(")) else -1
            if 0 <= other < len(cells) and _FIGURE.fullmatch(text_of(cells[other])):
                found.append((at, other))
    return found


def join_figures(rows: Sequence[Sequence[Dom]], columns: Sequence[int]) -> None:
    """Accounts line their digits up by writing `$ | (440 | )` in three cells. The signs go back to their figure."""
    openers = set()
    for cells in rows:
        for at, other in split_figures(cells, columns):
            sign, strings = "".join(cells[at].text().split()), _strings(cells[other])
            for string in _strings(cells[at]):
                string.remove()
            if other < at:
                strings[-1].replace_with(strings[-1].text().rstrip() + sign)
            else:
                strings[0].replace_with(sign + strings[0].text().lstrip())
                openers.add(at)
    # A figure that has no sign may be written across the sign's column too.
    for cells, at in ((cells, at) for cells in rows for at in openers if at + 1 < len(cells)):
        if _FIGURE.fullmatch(text_of(cells[at])) and not text_of(cells[at + 1]):
            for node in list(cells[at].iter(True)):
                cells[at + 1].insert_child(node, move=True)


def _strings(cell: Dom) -> list[Dom]:
    return [node for node in cell.traverse(True) if node.is_text_node and node.text().strip()]
