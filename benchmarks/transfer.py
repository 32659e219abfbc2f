#!/usr/bin/env python3
"""Score `infer --like` on each ordered pair of `swde` sites in one vertical.

    transfer.py CORPUS [PATTERN ...] [--cache FOLDER] [--verbose]

The first site's fields are named with `pick`, from the true values of one sample page. They are transferred to the
second site's sample, and the named columns are scored on its unseen pages by accuracy.py's rules. A pair's F1 is the
mean over the attributes that are labelled on both sites, apart from those that never vary in the second's sample.
"""

import argparse
import fnmatch
import statistics
import warnings
from itertools import permutations
from pathlib import Path

from accuracy import scorer_for, split
from picking import MOST_UNSEEN, NamedScorer, picked, table_of, wrapper_for

import roadrunner
from roadrunner.api import wishes_in
from roadrunner.choose.named import fill, offered_by
from roadrunner.io.pages import many_pages, open_page
from roadrunner.page.parser import Parsing


def measure(first: Path, second: Path, wrappers: dict[Path, roadrunner.Wrapper], verbose: bool) -> float | None:
    known, labels = scorer_for(first), scorer_for(second)
    if not known or not labels:
        return None
    page = max(split(first)[0], key=lambda page: sum(map(len, known.truth[page.name][:1])))
    examples = {name: values[0] for name, values in known.truth[page.name][0].items()}
    sample, unseen = split(second)
    unseen = unseen[:MOST_UNSEEN]
    wrapper, pairings = None, []
    if model := picked(wrappers[first], page, examples, []):
        # What `infer(sample, like=model)` does after inference, which is done once for each site.
        pages = [open_page(source, Parsing()) for source in many_pages(sample, Parsing())]
        grammar, schema = wrappers[second]._grammar, wrappers[second]._schema
        schema, pairings = fill(grammar, schema, offered_by(grammar, schema, pages), wishes_in(None, [model]))
        wrapper = roadrunner.Wrapper(grammar, schema)
    scorer = NamedScorer(labels.truth, labels.sample, [page.name for page in unseen], constants=False)
    scores = {name: f1 for name, (f1, _) in scorer.score([table_of(wrapper, unseen)]).items() if name in examples}
    for pairing in pairings if verbose else ():
        print(f"    {f'{scores[pairing.name]:.2f}' if pairing.name in scores else '   -'} {pairing.description}")
    return statistics.fmean(scores.values()) if scores else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], help="for example 'book-*'")
    parser.add_argument("--cache", type=Path, help="keep inferred wrappers in this folder, and use them again")
    parser.add_argument("--verbose", action="store_true", help="show each match")
    args = parser.parse_args()
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    sites = sorted(truth.parent for truth in args.corpus.glob("swde/*/truth.json"))
    sites = [site for site in sites if any(fnmatch.fnmatch(site.name, pattern) for pattern in args.patterns)]
    pairs = [(a, b) for a, b in permutations(sites, 2) if a.name.split("-")[0] == b.name.split("-")[0]]
    wrappers = {site: wrapper_for(site, args.cache) for site in dict.fromkeys(first for first, _ in pairs)}
    results = []
    for first, second in pairs:
        if (f1 := measure(first, second, wrappers, args.verbose)) is not None:
            results.append(f1)
            print(f"{f'{first.name} -> {second.name}':56} F1 {f1:.3f}", flush=True)
    if not results:
        parser.error("no two labelled sites of one vertical found")
    print(f"\n{f'mean of {len(results)} pairs':56} F1 {statistics.fmean(results):.3f}")


if __name__ == "__main__":
    main()
