#!/usr/bin/env python3
"""Compare the working tree with a commit on a corpus, site by site and cell by cell.

    compare.py COMMIT CORPUS [PATTERN ...] [--work FOLDER] [--only saved|fresh] [--verbose]

A class is a folder SET/NAME holding pages/. Wrappers are inferred from every second page (20 at most), and extract
the default CSV from all pages. The commit's table is compared with two of the working tree's:

    saved  what the commit's wrapper extracts now. Only a correction may change it.
    fresh  what a newly inferred wrapper extracts.

Rows are paired within a page, by their values, and columns by name or else by their values. Cells are counted in
paired columns. The commit's source, wrappers and tables stay in the work folder, so that a later run only does the
working tree's half. The exit status is 1 if a saved wrapper's table has changed.
"""

import argparse
import csv
import fnmatch
import hashlib
import io
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE_LIMIT = 20
# Columns of different names are one column if they share this much of their values.
SAME_COLUMN = 0.5
CELLS_SHOWN, CHARACTERS_SHOWN = 3, 60

Row = dict[str, str]


class Failed(Exception):
    pass


@dataclass
class Table:
    columns: list[str]
    pages: dict[str, list[Row]]

    def values(self, column: str) -> Counter[tuple[str, str]]:
        return Counter((page, row[column]) for page, rows in self.pages.items() for row in rows if row[column])


@dataclass
class Difference:
    cells: Counter[str] = field(default_factory=Counter)  # same, changed, lost and gained
    shape: list[str] = field(default_factory=list)  # what became of the columns and rows
    details: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.shape or self.details)

    def __str__(self) -> str:
        return ("; ".join([counts(self.cells), *self.shape])) if self else "same"


def counts(cells: Counter[str]) -> str:
    return "cells " + ", ".join(f"{cells[kind]} {kind}" for kind in ("same", "changed", "lost", "gained"))


def read_table(text: str) -> Table:
    csv.field_size_limit(1 << 30)
    reader, pages = csv.DictReader(io.StringIO(text, newline="")), defaultdict(list)
    for row in reader:
        pages[Path(row["_source"]).name].append(row)
    return Table([name for name in reader.fieldnames or () if name != "_source"], dict(pages))


def paired_columns(old: Table, new: Table) -> dict[str, str]:
    before, after = ({name: table.values(name) for name in table.columns} for table in (old, new))

    def shared(a: str, b: str) -> float:
        return 2 * (before[a] & after[b]).total() / max(1, before[a].total() + after[b].total())

    scores = sorted(((shared(a, b), a == b, a, b) for a in before for b in after), reverse=True)
    pairs: dict[str, str] = {}
    for score, same_name, a, b in scores:
        if (same_name or score >= SAME_COLUMN) and a not in pairs and b not in pairs.values():
            pairs[a] = b
    return {name: pairs[name] for name in old.columns if name in pairs}


def paired_rows(old: list[tuple[str, ...]], new: list[tuple[str, ...]]) -> Iterator[tuple[tuple[str, ...], ...]]:
    """Equal rows with each other, and those between them in order. A missing row is empty."""
    for _, start, stop, new_start, new_stop in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        yield from zip_longest(old[start:stop], new[new_start:new_stop], fillvalue=())


def compare(old: Table, new: Table) -> Difference:
    found, pairs = Difference(), paired_columns(old, new)
    for what, names in {
        "renamed": [f"{a} to {b}" for a, b in pairs.items() if a != b],
        "dropped": [name for name in old.columns if name not in pairs],
        "added": [name for name in new.columns if name not in pairs.values()],
    }.items():
        if names:
            found.shape.append(f"{len(names)} columns {what}")
            found.details.append(f"{what}: {', '.join(names)}")
    if list(pairs.values()) != [name for name in new.columns if name in pairs.values()]:
        found.shape.append("columns reordered")
    sizes = [{page: len(rows) for page, rows in table.pages.items()} for table in (old, new)]
    if sizes[0] != sizes[1]:
        found.shape.append(f"rows {sum(sizes[0].values())} to {sum(sizes[1].values())}")

    changes = defaultdict(list)
    for page in sorted(old.pages | new.pages):
        before = [tuple(row[name] for name in pairs) for row in old.pages.get(page, [])]
        after = [tuple(row[name] for name in pairs.values()) for row in new.pages.get(page, [])]
        for row, new_row in paired_rows(before, after):
            for name, a, b in zip_longest(pairs, row, new_row, fillvalue=""):
                if a or b:
                    found.cells["same" if a == b else "changed" if a and b else "lost" if a else "gained"] += 1
                if a != b:
                    changes[name].append(f"    {page}: {where_they_part(a, b)}")
    for name, lines in changes.items():
        found.details += [f"{name}: {len(lines)} cells differ", *lines[:CELLS_SHOWN]]
    return found


def where_they_part(old: str, new: str) -> str:
    shared = next(at for at, (a, b) in enumerate(zip_longest(old, new)) if a != b)
    start = max(0, shared - CHARACTERS_SHOWN // 2)
    return " to ".join(repr("…" * bool(start) + text[start : start + CHARACTERS_SHOWN]) for text in (old, new))


def run(source: Path, *arguments: object) -> str:
    """The output of the command as that source tree has it."""
    command = [sys.executable, str(source / "cli.py"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONPATH": str(source)})
    if done.returncode not in (0, 3):  # 3: some pages were skipped
        raise Failed(f"{arguments[0]} ended with {done.returncode}: {done.stderr.decode().strip()[-200:]}")
    return done.stdout.decode()


def infer(source: Path, pages: list[Path], wrapper: Path) -> Path:
    run(source, "infer", *(pages[::2][:SAMPLE_LIMIT] if len(pages) > 2 else pages), "-o", wrapper)
    return wrapper


def extract(source: Path, wrapper: Path, folder: Path) -> str:
    return run(source, "extract", wrapper, folder, "--format", "csv", "--jobs", 1)


def checked_out(commit: str, work: Path) -> Path:
    git = ["git", "-C", str(ROOT)]
    found = subprocess.run([*git, "rev-parse", "--verify", "-q", f"{commit}^{{commit}}"], capture_output=True)
    if found.returncode:
        sys.exit(f"{commit} is not a commit of this repository")
    source = work.resolve() / found.stdout.decode().strip()
    if not source.exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        unfinished = tempfile.mkdtemp(dir=source.parent)
        archive = subprocess.check_output([*git, "archive", source.name, "roadrunner", "cli.py"])
        subprocess.run(["tar", "-xC", unfinished], input=archive, check=True)
        Path(unfinished).rename(source)
    return source


def results_of_commit(source: Path, folder: Path, pages: list[Path]) -> tuple[Path, Table]:
    """Its wrapper and its table, kept under a digest of the pages."""
    digest = hashlib.sha256()
    for page in pages:
        digest.update(os.fsencode(page.name) + page.read_bytes())
    wrapper, sheet = (source / f"{digest.hexdigest()[:16]}.{suffix}" for suffix in ("json", "csv"))
    if not sheet.exists():
        unfinished = sheet.with_suffix(".part")
        unfinished.write_bytes(extract(source, infer(source, pages, wrapper), folder).encode())
        unfinished.rename(sheet)
    return wrapper, read_table(sheet.read_bytes().decode())


def differences(source: Path, folder: Path, ways: list[str]) -> Iterator[tuple[str, Difference]]:
    pages = sorted(folder.iterdir())
    try:
        saved, old = results_of_commit(source, folder, pages)
    except Failed as error:
        yield "commit", Difference(shape=[str(error)])
        return
    with tempfile.TemporaryDirectory() as scratch:
        for way in ways:
            try:
                wrapper = saved if way == "saved" else infer(ROOT, pages, Path(scratch, "fresh.json"))
                yield way, compare(old, read_table(extract(ROOT, wrapper, folder)))
            except Failed as error:
                yield way, Difference(shape=[str(error)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("commit")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], help="for example 'swde/*'")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "compare", help="keeps the commit's results")
    parser.add_argument("--only", choices=["saved", "fresh"])
    parser.add_argument("--verbose", action="store_true", help="name the columns, and show cells that differ")
    args = parser.parse_args()
    folders = {"/".join(pages.parts[-3:-1]): pages for pages in sorted(args.corpus.glob("*/*/pages"))}
    names = [name for name in folders if any(fnmatch.fnmatch(name, pattern) for pattern in args.patterns)]
    if not names:
        parser.error("no class found")
    source = checked_out(args.commit, args.work)
    results = defaultdict(list)
    for name in names:
        for way, found in differences(source, folders[name], [args.only] if args.only else ["saved", "fresh"]):
            results[way].append(found)
            print(f"{name:42} {way}  {found}", flush=True)
            for line in found.details if args.verbose else ():
                print("   ", line)
    print()
    for way, each in results.items():
        cells = sum((found.cells for found in each), Counter[str]())
        print(f"{way}: {sum(map(bool, each))} of {len(each)} classes differ; {counts(cells)}")
    return int(any(results["saved"]))


if __name__ == "__main__":
    sys.exit(main())
