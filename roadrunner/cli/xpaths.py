"""`show --xpath`."""

import json

from rich.cells import cell_len, set_cell_size

from roadrunner.cli import messages
from roadrunner.wrapper import Wrapper
from roadrunner.xpath.tables import ROWS


def show_xpaths(wrapper: Wrapper, format: str) -> None:
    tables = wrapper.xpaths()
    if format == "json":
        # Escaped as JSON, a control character survives; escaped for the terminal, it would not.
        text = json.dumps(tables, indent=2, ensure_ascii=False)
        messages.show(text if messages.printable(text) == text else json.dumps(tables, indent=2))
        return
    for name, table in tables.items():
        messages.show(f"{name}{' (main table)' * (name == wrapper.main_table)}: {table['rows']}")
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
