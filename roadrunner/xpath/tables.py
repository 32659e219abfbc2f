"""A wrapper's XPaths, each in the manner that did best on its pages, with a note if that was not good enough."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from zlib import crc32

from roadrunner.grammar.terms import Element
from roadrunner.schema.model import Ref, Schema, Table
from roadrunner.xpath.manners import Manner
from roadrunner.xpath.paths import Path
from roadrunner.xpath.writer import Writer

# The key, among a table's notes, of the one about its rows. No column's name starts with `_`.
ROWS = "_rows"
# An XPath that agrees with the extractor in this many of 100 cells needs no note.
RIGHT = 98


class Verdict(NamedTuple):
    """What a check found. It is saved under a digest of the plain XPath, so it lapses when that changes."""

    digest: str
    manner: Manner
    percent: int

    def __str__(self) -> str:
        return f"{self.digest} {self.manner} {self.percent}"


def digest_of(table: Table, plain: Path) -> str:
    return f"{crc32(f'{table.repeat} {plain.text}'.encode()):08x}"


def _readable(verdicts: Iterable[str]) -> dict[str, Verdict]:
    """Without those of a later release."""
    manners, percents = {str(manner): manner for manner in Manner}, {str(number): number for number in range(101)}
    return {
        words[0]: Verdict(words[0], manners[words[1]], percents[words[2]])
        for words in map(str.split, verdicts)
        if len(words) == 3 and words[1] in manners and words[2] in percents
    }


class Candidates:
    """The XPaths for a column, or with None for the rows."""

    def __init__(self, grammar: Element, schema: Schema, verdicts: Iterable[str] = ()) -> None:
        self._plain, self._verdicts = Writer(grammar, schema), _readable(verdicts)

    def one(self, table: Table, column: Ref | None, manner: Manner = Manner.PLAIN) -> Path:
        return self._plain.in_manner(manner).path(table, column)

    def each(self, table: Table, column: Ref | None) -> Iterator[tuple[Manner, Path]]:
        """Lazily, and each text once."""
        seen = {""}
        for manner in Manner:
            if (path := self.one(table, column, manner)).text not in seen:
                seen.add(path.text)
                yield manner, path

    def best(self, table: Table, column: Ref | None) -> Path:
        plain = self.one(table, column)
        verdict = self._verdicts.get(digest_of(table, plain))
        if verdict is None:
            return plain
        text, doubt = self.one(table, column, verdict.manner)
        if verdict.percent >= RIGHT:
            return Path(text)
        found = f"lxml agreed with the wrapper in {verdict.percent}% of the {'cells' if column else 'rows'} checked"
        return Path(text, f"{doubt}; {found}" if doubt else found)


def xpaths(grammar: Element, schema: Schema, verdicts: Iterable[str] = ()) -> dict[str, dict[str, Any]]:
    """A column that has no XPath is missing from `fields`, and has a note. Of two verdicts, the later counts."""
    candidates, result = Candidates(grammar, schema, verdicts), {}
    for table in sorted(schema.shown_tables(), key=lambda table: table.name != schema.main):
        rows = candidates.best(table, None)
        paths = {
            name: candidates.best(table, ref) for name, ref in zip(schema.headers(table), table.columns, strict=True)
        }
        result[table.name] = {
            "rows": rows.text,
            "fields": {name: path.text for name, path in paths.items() if path.text},
            "notes": {name: path.doubt for name, path in ({ROWS: rows} | paths).items() if path.doubt},
        }
    return result
