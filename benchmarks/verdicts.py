"""What a corpus class says about a table: its true values (truth.json) and verdicts on columns (columns.json).

columns.json lists columns with their cells on some pages, a model-labelled verdict ("keep", "fine" or "junk") and,
for those to keep, acceptable names. A column is recognized by its words, whatever it is called.
"""

import json
import math
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from scorer import f1, scorer_for

Cells = dict[str, list[str]]  # a column, by page
# From these likenesses on, a column is the judged one, and a copy of it.
RECOGNIZED, COPY = 0.6, 0.9
# Of columns that had no verdict, this share turned out to be junk when they were judged.
UNJUDGED_JUNK = 1 / 3
_TOKEN = re.compile(r"\d+|[^\W\d_]+|[^\w\s]")


class Target(NamedTuple):
    """A judged column, or with the verdict "true" an attribute of truth.json."""

    index: int
    verdict: str
    names: tuple[str, ...]


def _bag(cells: Cells) -> Counter[tuple[str, str]]:
    """The first words of each cell, with their page, less those that all cells have."""
    rows = []
    for page, column in cells.items():
        for cell in filter(None, column):
            tokens = _TOKEN.findall(unicodedata.normalize("NFKC", cell[:400]).casefold())
            rows.append((page, (list(filter(str.isalnum, tokens)) or tokens)[:40]))
    everywhere = set(rows[0][1]).intersection(*(words for _, words in rows)) if rows else set()
    return Counter((page, w) for page, words in rows for w in [w for w in words if w not in everywhere] or words)


def is_acceptable(name: str, names: tuple[str, ...]) -> bool:
    """One of the names, perhaps with one more word that is no counter."""

    def stems(text: str) -> list[str]:
        return [word.removesuffix("s") for word in text.casefold().split("_")]

    ours = stems(name)
    extras = [[word for word in ours if word not in theirs] for theirs in map(stems, names) if {*theirs} <= {*ours}]
    return any(not more or (len(more) == 1 and len(more[0]) > 1 and not more[0].isdigit()) for more in extras)


class Verdicts:
    """On some of a class's pages, or on all."""

    def __init__(self, folder: Path, pages: list[str] | None = None) -> None:
        path = folder / "columns.json"
        judged = json.loads(path.read_text("utf-8")) if path.exists() else []
        self.pages = sorted({page for column in judged for page in column["cells"] if not pages or page in pages})
        self.bags = {
            Target(index, column["verdict"], tuple(column.get("names", ()))): bag
            for index, column in enumerate(judged)
            if (bag := _bag({page: column["cells"].get(page, []) for page in self.pages}))
        }
        self.starts = {target: self._starts(judged[target.index]["cells"]) for target in self.bags}
        self.scorer = scorer_for(folder)
        self.rows = {page: len(judged[0]["cells"].get(page, [])) for page in self.pages}
        self.true: dict[Target, dict[str, Counter[str]]] = {}
        if (scorer := self.scorer) and pages:
            self.rows = {page: len(scorer.truth[page]) for page in pages}
            for index, name in enumerate(scorer.ignored):
                keys = {p: Counter(k for row in scorer.truth[p] for k in scorer.accepted(row, name)) for p in pages}
                if any(keys.values()):
                    self.true[Target(index, "true", (name,))] = keys

    def _starts(self, cells: Cells) -> set[tuple[str, str]]:
        return {(page, cell[:150]) for page in self.pages for cell in cells.get(page, []) if cell}

    def sameness(self, cells: Cells) -> dict[Target, float]:
        """Likeness, less a part unless the cells are equal: a link or a phrase may hold all the words of a title."""
        ours = self._starts(cells)
        equal = {target: len(ours & theirs) / len(theirs) for target, theirs in self.starts.items()}
        return {target: each * (0.8 + 0.2 * equal[target]) for target, each in self.likeness(cells).items()}

    def likeness(self, cells: Cells) -> dict[Target, float]:
        ours = _bag({page: cells.get(page, []) for page in self.pages})
        size, words = ours.total(), ours.keys()
        return {
            target: sum(min(ours[word], bag[word]) for word in shared) / math.sqrt(size * bag.total())
            for target, bag in self.bags.items()
            if (shared := words & bag.keys())
        }

    def truthfulness(self, cells: Cells) -> dict[Target, float]:
        """The F1 of a column for each attribute."""
        found = {}
        for target, keys in self.true.items():
            name, right, given = target.names[0], 0, 0
            for page, wanted in keys.items():
                got = Counter(self.scorer.offered(page, {"": c}, ("",), name) for c in cells.get(page, []) if c)
                right, given = right + (got & wanted).total(), given + got.total()
            if right:
                total = sum(name in row for page in keys for row in self.scorer.truth[page])
                found[target] = min(1.0, f1(right, given, total))
        return found

    def judge(self, table: dict[str, Cells], true: set[str]) -> tuple[dict[str, float], list[str]]:
        """The share of junk columns, of wanted ones that are kept, and of those that are well named; and the faults."""
        alike = {name: self.likeness(cells) for name, cells in table.items()}
        pairs = [
            (target.verdict == "keep", likeness, is_acceptable(name, target.names), target, name)
            for name in table
            for target, likeness in alike[name].items()
            if target.verdict != "junk" and likeness >= RECOGNIZED
        ]
        column_of: dict[Target, str] = {}
        for *_, target, name in sorted(pairs, reverse=True):
            if target not in column_of and name not in column_of.values():
                column_of[target] = name
        wanted = [target for target in self.bags if target.verdict == "keep"]
        lost = [t for t in wanted if t not in column_of and all(each.get(t, 0) < COPY for each in alike.values())]
        named = {target: is_acceptable(column_of[target], target.names) for target in wanted if target in column_of}
        junk = [
            name
            for name in table
            if name not in column_of.values()
            if any(each >= (RECOGNIZED if target.verdict == "junk" else COPY) for target, each in alike[name].items())
        ]
        unjudged = [name for name in table if name not in (*column_of.values(), *junk, *true)]
        figures = {"junk": (len(junk) + UNJUDGED_JUNK * len(unjudged)) / max(1, len(table))}
        figures |= {"kept": 1 - len(lost) / len(wanted)} if wanted else {}
        figures |= {"names": sum(named.values()) / len(named)} if named else {}
        faults = [f"junk {name}" for name in junk] + [f"unjudged {name}" for name in unjudged]
        faults += [f"lost {target.names[0]}" for target in lost]
        return figures, faults + [f"{column_of[t]} for {t.names[0]}" for t, is_good in named.items() if not is_good]
