"""`show --xpath`."""

import json
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from roadrunner.cli import messages
from roadrunner.cli.options import find_sources
from roadrunner.errors import PageError
from roadrunner.io.pages import open_page
from roadrunner.page.parser import Page, Parsing
from roadrunner.wrapper import Wrapper
from roadrunner.xpath.tables import ROWS


def _opened(pages: Sequence[str], how: Parsing) -> Iterator[Page]:
    for source in find_sources(pages, how):
        try:
            yield open_page(source, how)
        except PageError as error:
            messages.say(f"skipped {source.name}: {error}")


def show_xpaths(wrapper: Wrapper, format: str, pages: Sequence[str], how: Parsing) -> None:
    tables = wrapper._xpaths(_opened(pages, how) if pages else None, how)
    if format == "json":
        # Escaped as JSON, a control character survives; escaped for the terminal, it would not.
        text = json.dumps(tables, indent=2, ensure_ascii=False)
        messages.show(text if messages.printable(text) == text else json.dumps(tables, indent=2))
        return
    for name, table in tables.items():
        messages.show(f"{name}{' (main table)' * (name == wrapper.main_table)}: {table['rows'] or 'no XPath'}")
        if ROWS in table["notes"]:
            messages.show(f"  not exact: {table['notes'][ROWS]}")
        columns = [*table["fields"], *(each for each in table["notes"] if each not in (ROWS, *table["fields"]))]
        width = max(map(cell_len, columns), default=0)
        for column in columns:
            path, note = table["fields"].get(column), table["notes"].get(column)
            messages.show(f"  {set_cell_size(column, width)}  {path or f'no XPath: {note}'}")
            if path and note:
                messages.show(f"  {' ' * width}  not exact: {note}")
        messages.show("")
