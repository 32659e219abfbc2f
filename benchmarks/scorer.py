"""F1 of a table against a class's true values.

A class is a folder SET/NAME holding pages/ and, if labelled, truth.json: {page: [record, ...]}, a record being
{attribute: [acceptable value, ...]}. Every second page, 20 at most, is the sample. For each attribute the best column
is chosen on the sample, as a user chooses a column by looking. F1 is then counted on the other pages, cell by cell,
after pairing rows, so misaligned and surplus rows lose.

Values are compared by their letters and digits, ignoring words that every true value of the attribute has (labels and
units). A value split over up to three neighbouring columns counts, and so does a page's long text with 90% of its words
right. An attribute that never varies in the sample is skipped, except in the set `pairs`.
"""

import functools
import json
import re
import statistics
import unicodedata
from collections import Counter
from pathlib import Path

Row = dict[str, str]
Table = dict[str, list[Row]]  # page name -> rows
Truth = dict[str, list[dict[str, list[str]]]]
Column = tuple[str, ...]  # neighbouring columns, read as one
SAMPLE_LIMIT = 20
LONG_TEXT_WORDS = 25


@functools.cache
def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold()))


@functools.cache
def key(text: str, ignored: frozenset[str]) -> str:
    return "".join(word for word in words(text) if word not in ignored) or "".join(words(text))


def f1(right: int, found: int, wanted: int) -> float:
    return 2 * right / (found + wanted) if right else 0.0


class Scorer:
    def __init__(self, truth: Truth, sample: list[str], unseen: list[str], constants: bool) -> None:
        self.truth, self.sample, self.unseen = truth, sample, unseen
        self.ignored: dict[str, frozenset[str]] = {}
        for name in dict.fromkeys(a for rows in truth.values() for row in rows for a in row):
            seen = {tuple(row[name]) for page in sample for row in truth[page] if name in row}
            if len(seen) > (0 if constants else 1) and any(name in row for page in unseen for row in truth[page]):
                every = [set(words(v)) for rows in truth.values() for row in rows for v in row.get(name, [])]
                self.ignored[name] = frozenset(w for w in set.intersection(*every) if not w.isdigit())

    def accepted(self, row: dict[str, list[str]], name: str) -> set[str]:
        values = row.get(name, [])
        return {key(v, self.ignored[name]) for v in [*values, " ".join(values)]} - {""}

    def offered(self, page: str, row: Row, column: Column, name: str) -> str:
        text = " ".join(row.get(part, "") for part in column)
        if len(self.truth[page]) == 1 and len(words(text)) >= LONG_TEXT_WORDS:
            for true in self.truth[page][0].get(name, []):
                shared = Counter(words(text)) & Counter(words(true))
                if f1(shared.total(), len(words(text)), len(words(true))) >= 0.9:
                    text = true
        return key(text, self.ignored[name])

    def best_column(self, table: Table, name: str) -> tuple[float, Column]:
        names = list(dict.fromkeys(c for page in self.sample for row in table.get(page, []) for c in row))
        wanted = {p: Counter(k for row in self.truth[p] for k in self.accepted(row, name)) for p in self.sample}
        total = sum(name in row for page in self.sample for row in self.truth[page])
        best: tuple[float, Column] = (0.0, ())
        for width in (1, 2, 3):
            for column in zip(*(names[i:] for i in range(width)), strict=False):
                right = found = 0
                for page in self.sample:
                    got = Counter(filter(None, (self.offered(page, r, column, name) for r in table.get(page, []))))
                    right, found = right + (got & wanted[page]).total(), found + got.total()
                best = max(best, (f1(right, found, total), column), key=lambda pair: pair[0])
                if best[0] >= 1:
                    return best
        return best

    def score(self, table: Table, by_name: bool = False) -> dict[str, tuple[float, Column]]:
        """Each attribute's F1 on the unseen pages, and the column that gave it: the best, or that of its name."""
        chosen = {name: (1, (name,)) if by_name else self.best_column(table, name) for name in self.ignored}
        right, found, wanted = Counter[str](), Counter[str](), Counter[str]()
        for page in self.unseen:
            got = [{n: self.offered(page, row, c, n) for n, (_, c) in chosen.items()} for row in table.get(page, [])]
            true = [{n: self.accepted(row, n) for n in chosen} for row in self.truth[page]]
            found.update(n for row in got for n in row if row[n])
            blank = sum(not any(row.values()) for row in got)
            found.update(dict.fromkeys(chosen, min(blank, max(0, len(got) - len(true)))))
            wanted.update(n for row in true for n in row if row[n])
            pairs = [([n for n in g if g[n] in t[n]], i, j) for i, g in enumerate(got) for j, t in enumerate(true)]
            used: set[tuple[str, int]] = set()
            for same, i, j in sorted((p for p in pairs if p[0]), key=lambda p: -len(p[0])):
                if not {("got", i), ("true", j)} & used:
                    used |= {("got", i), ("true", j)}
                    right.update(same)
        return {n: (f1(right[n], found[n], wanted[n]), c) for n, (_, c) in chosen.items()}


def split(folder: Path) -> tuple[list[Path], list[Path]]:
    pages = sorted((folder / "pages").iterdir())
    sample = pages[::2][:SAMPLE_LIMIT] if len(pages) > 2 else pages
    return sample, [page for page in pages if page not in sample]


def scorer_for(folder: Path) -> Scorer | None:
    if not (folder / "truth.json").exists():
        return None
    sample, unseen = ([page.name for page in part] for part in split(folder))
    truth = json.loads((folder / "truth.json").read_text("utf-8"))
    scorer = Scorer(truth, sample, unseen, constants=folder.parent.name == "pairs")
    return scorer if scorer.ignored else None


def mean_f1(scores: dict[str, tuple[float, Column]]) -> float:
    return statistics.fmean(score for score, _ in scores.values())
