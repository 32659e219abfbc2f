#!/usr/bin/env python3
"""How often the XPaths of `show --xpath`, run with lxml, give what the extractor gives.

    xpaths.py CORPUS [PATTERN ...] [--normalized] [--check] [--cache FOLDER] [--verbose]

Each class's wrapper is inferred from its sample. The main table is compared on the first 100 pages of the class, parsed
by lxml.html as Scrapy does it. Rows are paired in order, and every cell that either side fills is counted. Cells agree
if they are equal but for white space, which XPath does not put between blocks, and the separators of a list.

    agree   of the cells in columns without a note
    unseen  the same, on the pages that are not in the sample
    noted   the share of columns that have a note. A note on the rows counts for every column.
    all     agreement of all cells; one with no XPath is a miss

Sets show the means of their classes.
"""

import argparse
import fnmatch
import statistics
import warnings
from collections import Counter, defaultdict
from itertools import zip_longest
from pathlib import Path
from typing import Any

import lxml.html
from accuracy import split
from lxml import etree

import roadrunner
from roadrunner.page.parser import Parsing, parse

MOST_PAGES = 100


def cell(row: Any, path: str | None) -> str:
    found = row.xpath(path) if path and not isinstance(row, str) else ""
    texts = [found] if isinstance(found, str) else [n if isinstance(n, str) else n.xpath("string()") for n in found]
    return " | ".join(filter(None, (" ".join(text.split()) for text in texts)))


def squeezed(text: str) -> str:
    return "".join(text.replace("|", "").split())


def tree_of(page: Path, normalized: bool) -> Any:
    if normalized:
        return etree.fromstring(roadrunner.normalize(page), etree.XMLParser(huge_tree=True))
    # Decoding is no business of an XPath, so both sides get the same text.
    utf8 = parse(page.read_bytes(), Parsing()).root.parser.raw_html
    return lxml.html.document_fromstring(utf8, lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))


def measure(folder: Path, args: argparse.Namespace) -> dict[str, float]:
    sample = split(folder)[0]
    saved = args.cache / f"{folder.parent.name}-{folder.name}.json" if args.cache else None
    wrapper = roadrunner.load(saved) if saved and saved.exists() else roadrunner.infer(sample)
    if saved and not saved.exists():
        saved.parent.mkdir(parents=True, exist_ok=True)
        wrapper.save(saved)
    paths = (wrapper.xpaths(sample) if args.check else wrapper.xpaths())[wrapper.main_table]
    columns, notes = wrapper.columns(), paths["notes"]
    noted = set(columns) if "_rows" in notes else notes.keys()
    cells, right, misses, examples = Counter[str](), Counter[str](), Counter[str](), {}
    for page in sorted((folder / "pages").iterdir())[:MOST_PAGES]:
        rows = list(wrapper.rows([page]))
        # A page that does not fit has nothing to compare with.
        nodes = tree_of(page, args.normalized).xpath(paths["rows"]) if rows and paths["rows"] else []
        if len(nodes) != len(rows):
            misses["_rows"] += 1
            examples["_rows"] = f"{len(rows)}, not {len(nodes)}, on {page.name}"
        for row, node in zip_longest(rows, nodes):
            for column in columns:
                wanted = (row and row[column]) or ""
                got = "" if node is None else cell(node, paths["fields"].get(column))
                if wanted or got:
                    kinds = ["all"] if column in noted else ["all", "agree", *["unseen"] * (page not in sample)]
                    cells.update(kinds)
                    if squeezed(got) == squeezed(wanted):
                        right.update(kinds)
                    elif column not in noted:
                        misses[column] += 1
                        examples[column] = f"{wanted[:60]!r}, not {got[:60]!r}, on {page.name}"
    if args.verbose:
        for column, count in misses.most_common(5):
            print(
                f"    {count} {column}: {examples[column]}\n        {paths['fields'].get(column, paths['rows'])[:400]}"
            )
        for note, count in Counter(notes.values()).most_common():
            print(f"    noted {count}: {note}")
    shares = {kind: right[kind] / cells[kind] for kind in ("agree", "unseen", "all") if cells[kind]}
    return shares | {"noted": len(noted) / len(columns)}


def show(name: str, results: list[dict[str, float]]) -> None:
    figures = {kind: [each[kind] for each in results if kind in each] for kind in ("agree", "unseen", "noted", "all")}
    means = (f"{kind} {statistics.fmean(values):.3f}" for kind, values in figures.items() if values)
    print(f"{name:38}", "  ".join(means), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("patterns", nargs="*", default=["details/*", "results/*"])
    parser.add_argument("--normalized", action="store_true", help="use the tree that `roadrunner normalize` prints")
    parser.add_argument("--check", action="store_true", help="give the whole sample to `xpaths()`")
    parser.add_argument("--cache", type=Path, help="keep inferred wrappers in this folder, and use them again")
    parser.add_argument("--verbose", action="store_true", help="show the columns that differ most")
    args = parser.parse_args()
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    sets = defaultdict(list)
    for folder in sorted(pages.parent for pages in args.corpus.glob("*/*/pages")):
        name = f"{folder.parent.name}/{folder.name}"
        if any(fnmatch.fnmatch(name, pattern) for pattern in args.patterns):
            sets[folder.parent.name].append(result := measure(folder, args))
            show(name, [result])
    if not sets:
        parser.error("no class found")
    print()
    for name, results in (*sets.items(), ("all", [result for each in sets.values() for result in each])):
        show(f"{name} ({len(results)} classes)", results)


if __name__ == "__main__":
    main()
