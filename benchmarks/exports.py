#!/usr/bin/env python3
"""How far a wrapper's XPaths, Datalog program and automaton agree with the extractor, and how the last two scale.

    exports.py CORPUS [PATTERN ...] [--cache FOLDER]
    exports.py --scale

Each class's wrapper is inferred from its sample, and its main table is compared on those pages. Every cell that either
side fills is counted. XPaths run with lxml, and agree if the texts are equal but for white space and the separators of
a list. The program and the automaton agree if the cell is made of the same nodes.

    agree   of the cells in columns without a note
    noted   the share of columns that have a note. A note on the rows counts for every column.

The last line has the means of the classes.
"""

import argparse
import fnmatch
import statistics
import time
import warnings
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import lxml.html

import roadrunner
from roadrunner.page.parser import Parsing, parse

SAMPLE = 20
LANGUAGES = ("XPath", "Datalog", "automaton")


def squeezed(found):
    nodes = [found or ""] if not isinstance(found, list) else found
    text = "".join(each if isinstance(each, str) else each.xpath("string()") for each in nodes)
    return "".join(text.replace("|", "").split())


def by_xpath(wrapper, sample):
    """The notes, the cells that were compared and those that agreed, all by column."""
    paths, compared, agreed = wrapper.xpaths()[wrapper.main_table], Counter(), Counter()
    for page in sample:
        rows = list(wrapper.rows([page]))
        # Decoding is no business of an XPath, so both sides get the same text.
        utf8 = parse(page.read_bytes(), Parsing()).root.parser.raw_html
        tree = lxml.html.document_fromstring(utf8, lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
        for row, node in zip_longest(rows, tree.xpath(paths["rows"]) if rows and paths["rows"] else []):
            for name, path in paths["fields"].items():
                wanted, found = squeezed(row and row[name]), squeezed(hasattr(node, "xpath") and node.xpath(path))
                compared[name] += bool(wanted or found)
                agreed[name] += wanted == found != ""
    return (
        {name: paths["notes"].get(name) or paths["notes"].get("_rows") for name in wrapper.columns()},
        compared,
        agreed,
    )


def by_logic(wrapper, sample, walking):
    export = wrapper._logic(walking)
    export.check(parse(page.read_bytes(), Parsing()) for page in sample)
    notes = {name: note or export.notes["row"] for name, note in export.notes.items() if name != "row"}
    return notes, export.compared, export.agreed


def figures(notes, compared, agreed):
    exact = [name for name, note in notes.items() if not note]
    cells = sum(compared[name] for name in exact)
    return sum(agreed[name] for name in exact) / cells if cells else None, 1 - len(exact) / len(notes)


def measure(folder, cache):
    pages = sorted((folder / "pages").iterdir())
    sample = pages[::2][:SAMPLE] if len(pages) > 2 else pages
    saved = cache and cache / f"{folder.parent.name}-{folder.name}.json"
    wrapper = roadrunner.load(saved) if saved and saved.exists() else roadrunner.infer(sample)
    if saved:
        cache.mkdir(parents=True, exist_ok=True)
        wrapper.save(saved)
    results = by_xpath(wrapper, sample), by_logic(wrapper, sample, False), by_logic(wrapper, sample, True)
    return [figure for result in results for figure in figures(*result)]


def show(name, results):
    known = ([each for each in column if each is not None] for column in zip(*results, strict=True))
    print(f"{name:40}", *(f"{statistics.fmean(each):9.3f}" if each else " " * 9 for each in known), flush=True)


def scale():
    def shop(start, size):
        item = "<li><h3><a href='/{0}'>Tea {0}</a></h3><p>{0} g</p><p>${0}.50</p></li>"
        return f"<h1>Shelf {start}</h1><ul>{''.join(map(item.format, range(start, start + size)))}</ul>"

    wrapper = roadrunner.infer([shop(start, 5) for start in (1, 11, 21)])
    for records in 200, 2_000, 20_000:
        page, seconds = shop(1, records), []
        for text in wrapper.datalog(), wrapper.automaton():
            start = time.process_time()
            assert sum(each["predicate"] == "row" for each in roadrunner.query(text, page)) == records
            seconds.append(time.process_time() - start)
        print(f"{8 * records:9,} nodes: Datalog {seconds[0]:6.2f} s, automaton {seconds[1]:6.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--cache", type=Path, help="keep inferred wrappers in this folder, and use them again")
    parser.add_argument("--scale", action="store_true", help="time both engines on pages of growing size")
    args = parser.parse_args()
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    if args.scale:
        return scale()
    folders = {f"{each.parts[-3]}/{each.parts[-2]}": each.parent for each in (args.corpus or Path()).glob("*/*/pages")}
    names = sorted(name for name in folders if any(fnmatch.fnmatch(name, pattern) for pattern in args.patterns))
    if not names:
        parser.error("no class found")
    print(" " * 40, *(f"{name:>9} {'noted':>9}" for name in LANGUAGES))
    results = []
    for name in names:
        results.append(measure(folders[name], args.cache))
        show(name, results[-1:])
    return show(f"all {len(results)} classes", results)


if __name__ == "__main__":
    main()
