"""Checks on real pages that kept plans and shortcuts give what aligning every element afresh gives.

    differential.py FOLDER ...

Each FOLDER holds pages of one template. Its wrapper is a .json file in it, or else is inferred from every second page.
Every field of every table is compared, with each page's fit, error and problems. The status is 1 if any page differs.
"""

import sys
import warnings
from dataclasses import replace
from pathlib import Path
from unittest import mock

import roadrunner
from roadrunner.extract import visits
from roadrunner.extract.extractor import Extracted, Extractor, Style
from roadrunner.page.dom import children
from roadrunner.page.parser import Parsing, parse

MOST_PAGES = 60


def is_readable(path: Path) -> bool:
    try:
        parse(path.read_bytes(), Parsing())
    except roadrunner.PageError:
        return False
    return True


def results(wrapper: roadrunner.Wrapper, pages: list[Path]) -> list[list[Extracted]]:
    """Of the default fields, and then of all."""
    schema = wrapper._schema
    tables = [replace(each, fields=tuple(replace(f, shown=True) for f in each.fields)) for each in schema.tables]
    extractors = [
        Extractor(wrapper._grammar, each, Style()) for each in (schema, replace(schema, tables=tuple(tables)))
    ]
    return [[each.extract(parse(page.read_bytes(), Parsing()), True) for each in extractors] for page in pages]


def differing(wrapper: roadrunner.Wrapper, pages: list[Path]) -> list[Path]:
    # Twice, so that each page meets the shortcuts of all the others.
    with mock.patch.object(visits, "USES_BEFORE_SHORTCUT", 1):
        quick = results(wrapper, pages * 2)

    def read_children(visit, parent, _, record, walk):
        visit.read_nodes(parent, children(parent), record, walk)

    with (
        mock.patch.object(visits, "CHILDREN_KEPT", 0),
        mock.patch.object(visits.Visit, "read_children", read_children),
    ):
        afresh = results(wrapper, pages)
    return [page for at, page in enumerate(pages) if not quick[at] == quick[len(pages) + at] == afresh[at]]


def main() -> None:
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    compared, faults = 0, []
    for folder in map(Path, sys.argv[1:]):
        pages = sorted(path for path in folder.iterdir() if path.suffix != ".json" and is_readable(path))[:MOST_PAGES]
        saved = next(folder.glob("*.json"), None)
        faults += differing(roadrunner.load(saved) if saved else roadrunner.infer(pages[::2]), pages)
        compared += len(pages)
    print(*faults, f"{len(faults)} of {compared:,} pages differ", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
