#!/usr/bin/env python3
"""Score `infer --rows` with the selectors of selectors.json.

    selected_rows.py CORPUS [PATTERN ...] [--verbose]

The default table of each class is scored on its unseen pages by accuracy.py's rules. The selectors are
model-labelled: some chosen from the pages' markup, the others by a search for the one that best covers the true values.
"""

import argparse
import fnmatch
import json
import statistics
import time
import warnings
from pathlib import Path

from accuracy import scorer_for, split
from picking import table_of

import roadrunner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], help="for example '*-search'")
    parser.add_argument("--verbose", action="store_true", help="show each attribute")
    args = parser.parse_args()
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    results = []
    for name, selector in json.loads(Path(__file__).with_name("selectors.json").read_text("utf-8")).items():
        folder = args.corpus / name
        if any(fnmatch.fnmatch(name, pattern) for pattern in args.patterns) and (scorer := scorer_for(folder)):
            start = time.process_time()
            wrapper = roadrunner.infer(split(folder)[0], rows=selector)
            seconds = time.process_time() - start
            scores = scorer.score([table_of(wrapper, sorted((folder / "pages").iterdir()))])
            results.append(statistics.fmean(f1 for f1, _ in scores.values()))
            print(f"{name:40} F1 {results[-1]:.3f}  inference {seconds:.1f} s", flush=True)
            for attribute, (f1, column) in scores.items() if args.verbose else ():
                print(f"    {attribute:24} {f1:.2f}  {' + '.join(column)}")
    if not results:
        parser.error("no labelled class found")
    print(f"\n{f'mean of {len(results)} classes':40} F1 {statistics.fmean(results):.3f}")


if __name__ == "__main__":
    main()
