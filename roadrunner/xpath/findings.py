"""A wrapper's XPaths, each in the manner that did best on pages, with a note if that was not good enough."""

from collections.abc import Iterable
from typing import Any
from zlib import crc32

from roadrunner.grammar.terms import Element
from roadrunner.schema.model import Ref, Schema, Table
from roadrunner.xpath.manners import Manner
from roadrunner.xpath.paths import XPath
from roadrunner.xpath.writer import SHADOW, XPathWriter

# The key, among a table's notes, of the one about its rows. No column's name starts with `_`.
ROWS = "_rows"
# An XPath that agrees with the extractor in this many of 100 cells needs no note.
RIGHT = 98
# A file may name a manner that this release lacks. These are the nearest to those of earlier ones.
_NEAREST = {"cut": Manner.GUARDED, "unlabelled": Manner.STEPWISE, "broad": Manner.STEPWISE}
UNCHECKED = "another release checked it in another form; give pages to check it again"


def digest_of(table: Table, plain: XPath) -> str:
    """A finding is saved as `digest manner percent`, so it outlives a new name, and lapses if the XPath changes."""
    return f"{crc32(f'{table.repeat} {plain.text}{SHADOW * (plain.doubt == SHADOW)}'.encode()):08x}"


def xpaths(grammar: Element, schema: Schema, findings: Iterable[str] = ()) -> dict[str, dict[str, Any]]:
    """A column that has no XPath is missing from `fields`, and has a note. Of two findings, the later counts."""
    writer, result = XPathWriter(grammar, schema), {}
    found = {words[0]: words[1:] for words in map(str.split, findings) if len(words) == 3}

    def best(table: Table, column: Ref | None) -> XPath:
        plain = writer.path(table, column)
        manner, percent = found.get(digest_of(table, plain), ("", ""))
        if not percent.isdecimal():
            return plain
        if manner not in list(Manner):
            return XPath(writer.path(table, column, _NEAREST.get(manner, Manner.PLAIN)).text, UNCHECKED)
        text, doubt = writer.path(table, column, Manner(manner))
        share = f"lxml agreed with the wrapper in {percent}% of the {'cells' if column else 'rows'} checked"
        return XPath(text, "" if float(percent) >= RIGHT else f"{doubt}; {share}" if doubt else share)

    for table in sorted(schema.shown_tables(), key=lambda table: table.name != schema.main):
        rows = best(table, None)
        paths = {name: best(table, ref) for name, ref in zip(schema.headers(table), table.columns, strict=True)}
        result[table.name] = {
            "rows": rows.text,
            "fields": {name: path.text for name, path in paths.items() if path.text},
            "notes": {name: path.doubt for name, path in ({ROWS: rows} | paths).items() if path.doubt},
        }
    return result
