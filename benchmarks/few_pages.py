"""Accuracy of the default table when the wrapper is inferred from very few pages.

    few_pages.py CORPUS/SET [--pages N]

For each labelled class, wrappers are inferred from its first, second and third run of N pages. Each is scored on the
rest of the class's first 24 pages, by the rules of `accuracy.py`. A refusal to infer scores 0.
"""

import argparse
import json
import warnings
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from accuracy import Scorer, Table, Truth, mean_f1

import roadrunner

DRAWS = 3
PAGES_SCORED = 24


def score(truth: Truth, sample: list[Path], pages: list[Path]) -> float | None:
    """None if nothing can be scored."""
    unseen = [page.name for page in pages if page not in sample]
    scorer = Scorer(truth, [page.name for page in sample], unseen, constants=False)
    try:
        wrapper = roadrunner.infer(sample)
    except roadrunner.RoadrunnerError:
        return 0.0
    table: Table = defaultdict(list)
    for row in wrapper.rows(pages):
        table[Path(row.pop("_source")).name].append({name: cell or "" for name, cell in row.items()})
    return mean_f1(scorer.score([table])) if scorer.ignored else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--pages", type=int, default=1)
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # a page that is skipped counts as missed
    scores = []
    for labels in sorted(args.set.glob("*/truth.json")):
        truth = json.loads(labels.read_text("utf-8"))
        pages = sorted(labels.with_name("pages").iterdir())[:PAGES_SCORED]
        runs = [pages[draw * args.pages : (draw + 1) * args.pages] for draw in range(DRAWS)]
        own = [f1 for run in runs if len(run) == args.pages and (f1 := score(truth, run, pages)) is not None]
        print(f"{labels.parent.name:32}", *(f"{f1:.2f}" for f1 in own), flush=True)
        scores += own
    if not scores:
        parser.error("no labelled class found")
    print(f"mean F1 of {len(scores)} wrappers: {fmean(scores):.3f}")


if __name__ == "__main__":
    main()
