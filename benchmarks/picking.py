#!/usr/bin/env python3
"""Score `pick` on labelled pages that have one record each.

    picking.py FOLDER [PATTERN ...] [--every] [--pages] [--cache FOLDER] [--verbose]

FOLDER holds classes as accuracy.py describes them, such as CORPUS/swde. A wrapper is
inferred from each class's sample. The examples are the first true value of each
attribute on one sample page: the first of those that have the most attributes. The
picked columns are scored under their own names, on the unseen pages, by accuracy.py's
rules. An attribute that cannot be picked scores 0.
"""

import argparse
import fnmatch
import statistics
import warnings
from collections import defaultdict
from pathlib import Path

from accuracy import Column, Scorer, Table, scorer_for, split

import roadrunner

# Pages beyond these move a class's figure by little, and take time.
MOST_UNSEEN = 200


class NamedScorer(Scorer):
    """Takes the column that has the attribute's name, not the best one."""

    def best_column(self, table: Table, name: str) -> tuple[float, Column]:
        return 0.0, (name,)


def wrapper_for(folder: Path, cache: Path | None) -> roadrunner.Wrapper:
    saved = cache / f"{folder.name}.json" if cache else None
    if saved and saved.exists():
        return roadrunner.load(saved)
    wrapper = roadrunner.infer(split(folder)[0])
    if saved:
        wrapper.save(saved)
    return wrapper


def table_of(wrapper: roadrunner.Wrapper | None, pages: list[Path]) -> Table:
    table: Table = defaultdict(list)
    for row in wrapper.rows(pages) if wrapper else ():
        table[Path(row.pop("_source")).name].append({name: text or "" for name, text in row.items()})
    return table


def picked(
    wrapper: roadrunner.Wrapper, page: Path, examples: dict[str, str], others: list[Path]
) -> roadrunner.Wrapper | None:
    """Without the examples that are refused, as a user would go on."""
    try:
        return wrapper.pick(page, examples, pages=others)
    except roadrunner.RoadrunnerError as error:
        print(f"    {page.name}: {error}")
        rest = {name: value for name, value in examples.items() if not str(error).startswith(f"{name}:")}
        return picked(wrapper, page, rest, others) if 0 < len(rest) < len(examples) else None


def measure(folder: Path, labels: Scorer, args: argparse.Namespace) -> float:
    sample, unseen = split(folder)
    unseen = unseen[:MOST_UNSEEN]
    scorer = NamedScorer(labels.truth, labels.sample, [page.name for page in unseen], constants=False)
    wrapper = wrapper_for(folder, args.cache)
    examples = {
        page: {name: values[0] for name, values in rows[0].items() if name in scorer.ignored}
        for page in sample
        if (rows := scorer.truth[page.name])
    }
    fullest = [page for page in examples if len(examples[page]) == max(map(len, examples.values()))]
    scores = defaultdict(list)
    for page in fullest if args.every else fullest[:1]:
        mine = picked(wrapper, page, examples[page], [each for each in sample if each != page and args.pages])
        for name, (score, _) in scorer.score([table_of(mine, unseen)]).items():
            scores[name].append(score)
    for name, each in scores.items() if args.verbose else ():
        print(f"    {name:24}", *(f"{score:.2f}" for score in each))
    return statistics.fmean(map(statistics.fmean, scores.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], help="for example 'book-*'")
    parser.add_argument("--every", action="store_true", help="pick from each such page in turn, and take the mean")
    parser.add_argument("--pages", action="store_true", help="give pick the rest of the sample as further pages")
    parser.add_argument("--cache", type=Path, help="keep inferred wrappers in this folder, and use them again")
    parser.add_argument("--verbose", action="store_true", help="show each attribute")
    args = parser.parse_args()
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    results = []
    for folder in sorted(pages.parent for pages in args.folder.glob("*/pages")):
        if any(fnmatch.fnmatch(folder.name, pattern) for pattern in args.patterns) and (labels := scorer_for(folder)):
            results.append(measure(folder, labels, args))
            print(f"{folder.name:32} F1 {results[-1]:.3f}", flush=True)
    if not results:
        parser.error("no labelled class found")
    print(f"\n{f'mean of {len(results)} classes':32} F1 {statistics.fmean(results):.3f}")


if __name__ == "__main__":
    main()
