#!/usr/bin/env python3
"""How often the XPaths of `show --xpath`, run with lxml, give what the extractor gives.

    xpaths.py CORPUS [PATTERN ...] [--raw] [--cache FOLDER] [--verbose]

Each class's wrapper is inferred from its sample. Every non-empty cell of the main table is counted, on the first 100
pages of the class; a cell with no XPath is a miss. Rows are paired in order. Cells agree if they are equal but for
white space, which XPath does not put between blocks, and the separators of a list. "exact" also compares spaces.
"""

import argparse
import fnmatch
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import lxml.html
from accuracy import split
from lxml import etree

import roadrunner

MOST_PAGES = 100


def cell(row: Any, path: str | None) -> str:
    found = row.xpath(path) if path and not isinstance(row, str) else ""
    texts = [found] if isinstance(found, str) else [n if isinstance(n, str) else n.xpath("string()") for n in found]
    return " | ".join(filter(None, (" ".join(text.split()) for text in texts)))


def squeezed(text: str) -> str:
    return "".join(text.replace("|", "").split())


def measure(folder: Path, args: argparse.Namespace) -> Counter[str]:
    saved = args.cache / f"{folder.parent.name}-{folder.name}.json" if args.cache else None
    wrapper = roadrunner.load(saved) if saved and saved.exists() else roadrunner.infer(split(folder)[0])
    if saved and not saved.exists():
        wrapper.save(saved)
    paths = wrapper.xpaths()[wrapper.main_table]
    counts, misses, examples = Counter[str](), Counter[str](), {}
    for page in sorted((folder / "pages").iterdir())[:MOST_PAGES]:
        if args.raw:
            tree = lxml.html.document_fromstring(page.read_bytes())
        else:
            tree = etree.fromstring(roadrunner.normalize(page), etree.XMLParser(huge_tree=True))
        nodes = tree.xpath(paths["rows"])
        for number, row in enumerate(wrapper.rows([page])):
            for column in wrapper.columns():
                if wanted := row[column]:
                    got = cell(nodes[number], paths["fields"].get(column)) if number < len(nodes) else ""
                    agrees = squeezed(got) == squeezed(wanted)
                    is_noted = column in paths["notes"] or "_rows" in paths["notes"]
                    counts.update(cells=1, agree=agrees, exact=got == wanted, unsaid=not agrees and not is_noted)
                    if not agrees:
                        misses[column] += 1
                        examples[column] = f"{wanted[:60]!r}, not {got[:60]!r}"
    for column, count in misses.most_common(5) if args.verbose else ():
        print(f"    {count} {column}: {examples[column]}\n        {paths['fields'].get(column, '')[:400]}")
    return counts


def show(name: str, counts: Counter[str]) -> None:
    agree, exact, unsaid = (counts[key] / max(1, counts["cells"]) for key in ("agree", "exact", "unsaid"))
    print(f"{name:32} {counts['cells']:6} cells  agree {agree:.3f}  exact {exact:.3f}  wrong, no note {unsaid:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("patterns", nargs="*", default=["swde/*", "lists/*"])
    parser.add_argument("--raw", action="store_true", help="parse the pages with lxml.html, as Scrapy does")
    parser.add_argument("--cache", type=Path, help="keep inferred wrappers in this folder, and use them again")
    parser.add_argument("--verbose", action="store_true", help="show the columns that differ most")
    args = parser.parse_args()
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    sets: dict[str, Counter[str]] = {}
    for folder in sorted(pages.parent for pages in args.corpus.glob("*/*/pages")):
        name = f"{folder.parent.name}/{folder.name}"
        if any(fnmatch.fnmatch(name, pattern) for pattern in args.patterns):
            show(name, counts := measure(folder, args))
            sets.setdefault(folder.parent.name, Counter()).update(counts)
    if not sets:
        parser.error("no class found")
    print()
    for name, counts in (*sets.items(), ("all", sum(sets.values(), Counter[str]()))):
        show(name, counts)


if __name__ == "__main__":
    main()
