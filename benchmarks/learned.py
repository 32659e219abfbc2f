"""Trains a model on some sites of the corpus, and scores it on the others. The method is in docs/learned.md."""

import argparse
import csv
import json
import resource
import tempfile
import time
from collections import Counter
from hashlib import sha256
from itertools import combinations, groupby
from pathlib import Path
from statistics import fmean

import roadrunner
from roadrunner import learn
from roadrunner.learn.finding import likeness, plain_words

RIGHT = 0.9  # the F1 of a cell's words against the label's
FOLDS, PAGES_OF_A_SITE = 5, 10


def is_right(cell, label):
    return bool(cell) and likeness(Counter(plain_words(cell)), Counter(plain_words(label))) >= RIGHT


def f1(cells):
    """Of each cell with its true values. Cells that have none are not scored."""
    cells = [(cell, labels) for cell, labels in cells if any(labels)]
    right = sum(any(is_right(cell, label) for label in labels) for cell, labels in cells)
    return 2 * right / (len(cells) + sum(bool(cell) for cell, _ in cells))


def trained(header, rows):
    with tempfile.NamedTemporaryFile("w", newline="", suffix=".csv", encoding="utf-8") as file:
        csv.writer(file).writerows([["_source", *header], *rows])
        file.flush()
        return learn.train(file.name, **options)


def scores(model, truth, batches):
    """Each column's F1. Pages vote only within their batch."""
    rows = {Path(row["_source"]): row for pages in batches for row in model.rows(pages)}
    return {
        name: f1([(rows.get(page, {}).get(name), own.get(name, [])) for page, own in truth.items()])
        for name in model.columns()
    }


def number(site):
    return int(sha256(site.name.encode()).hexdigest(), 16)


def recipes():
    with (corpus / "recipes/labels.csv").open(newline="", encoding="utf-8") as file:
        (_, *names), *rows = csv.reader(file)
    pages = {corpus / "recipes" / source: cells for source, *cells in rows}
    test = [page for page in pages if number(page.parent) % FOLDS == fold]
    truth = {page: {name: [cell] for name, cell in zip(names, pages[page], strict=True)} for page in test}
    seeds = sorted({page.parent for page in pages if page not in test}, key=number)[:most_sites]
    model = trained(names, [[page, *cells] for page, cells in pages.items() if page.parent in seeds])
    print(f"{time.process_time():.0f} CPU-seconds, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
    for variant in variants(model):
        started, found = time.process_time(), scores(model, truth, [[page] for page in test])
        print(variant, *(f"{name} {score:.3f}" for name, score in found.items()), f"mean {fmean(found.values()):.3f}")
        print(f"{len(test) / (time.process_time() - started):.1f} pages a CPU-second")


def variants(model):
    yield "whole"
    if options["method"] == "freedom":
        model._network.chances = lambda page: model._network.stages(page)[0]
        yield "first stage"


def sites_of(name):
    return {
        site.name: {site / "pages" / page: rows[0] for page, rows in sorted(truth.items())[:PAGES_OF_A_SITE] if rows}
        for site in sorted(each for pattern in only for each in (corpus / "classes" / name).glob(pattern))
        for truth in [json.loads((site / "truth.json").read_bytes())]
    }


def swde():
    sites, found = sites_of("swde"), {}
    for vertical, (*own,) in groupby(sites, lambda site: site.partition("-")[0]):
        names = sorted(set.intersection(*({name for page in sites[site].values() for name in page} for site in own)))
        for seeds in (each for size in range(1, len(own)) for each in combinations(own, size)):
            pages = {page: truth for site in seeds for page, truth in sites[site].items()}
            model = trained(names, [[page, *(pages[page].get(name, [""])[0] for name in names)] for page in pages])
            for site in (site for site in own if site not in seeds):
                score = fmean(scores(model, sites[site], [list(sites[site])]).values())
                found.setdefault(len(seeds), {}).setdefault(vertical, []).append(score)
                print(*seeds, "to", site, f"{score:.2f}", flush=True)
    for size, own in sorted(found.items()):
        print(size, *(f"{name} {fmean(own[name]):.2f}" for name in own), f"mean {fmean(map(fmean, own.values())):.3f}")


def pairs():
    """Wrappers label three pages of each other site of SWDE."""
    labelled, rows = sites_of("pairs"), []
    for pages in (list(pages) for site, pages in sites_of("swde").items() if site not in labelled):
        rows += [list(row.values()) for row in roadrunner.infer(pages[:4]).pairs(pages[:3])]
    model = trained(["label", "value"], rows)
    for site, pages in labelled.items():
        got = [row.values() for row in model.pairs(list(pages))]
        wanted = [(page, label, value) for page, own in pages.items() for label in own for value in own[label]]
        one, other = ({(str(page), *map(plain_words, pair)) for page, *pair in each} for each in (got, wanted))
        print(site, f"{len(one & other)} right of {len(one)} given and {len(other)} labelled:", end=" ")
        print(f"F1 {2 * len(one & other) / (len(one) + len(other)):.3f}")


def questions():
    """Learns from half the pages of every other site."""

    def asked(pages):
        return {
            page: {f"What is the {name.replace('_', ' ')}?": values for name, values in truth.items() if values}
            for page, truth in pages
        }

    sites = [list(pages.items()) for pages in sites_of("swde").values()]
    seen = asked(page for pages in sites[::2] for page in pages[::2])
    model = trained(["question", "answer"], [(page, text, own[text][0]) for page, own in seen.items() for text in own])
    for name, first in ("same sites", 0), ("new sites", 1):
        unseen = asked(page for pages in sites[first::2] for page in pages[1::2])
        answers = [(row, own) for page, own in unseen.items() for row in model.ask([page], list(own))]
        print(name, f"{f1([(row['answer'], own[row['question']]) for row, own in answers]):.3f} of {len(answers)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("set", choices=["recipes", "swde", "pairs", "questions"])
    parser.add_argument("--corpus", type=Path, default=Path(".corpus"))
    parser.add_argument("--fold", type=int, default=0, help="the fifth of the recipe sites to leave out")
    parser.add_argument(
        "--only", nargs="+", default=["*"], help="patterns for the sites of the other sets, such as book-*"
    )
    parser.add_argument("--sites", type=int, default=None, help="train on only so many recipe sites")
    parser.add_argument("--method", default="dom-lm")
    parser.add_argument("--encoder")
    parser.add_argument("--pretraining-steps", type=int)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--seed", type=int)
    options = vars(parser.parse_args())
    corpus, fold, only, most_sites = options.pop("corpus").resolve(), *map(options.pop, ("fold", "only", "sites"))
    globals()[options.pop("set")]()
