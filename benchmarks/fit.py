#!/usr/bin/env python3
"""Fit the weights that choose the main table, its columns and their names, and judge them with sites left out.

    fit.py CORPUS [--write] [--cache FOLDER] [--verbose] [--json FILE]

CORPUS is as for accuracy.py, with a columns.json (see verdicts.py) in most classes. Each class is learnt from its
usual sample, and also from two pages and from one, as users give. The questions of roadrunner/schema/judge.py are
fitted in turn, with exercises.py and priors.py. The sites are dealt into ten folds, and each class is judged by
the weights that the other nine folds give: its default table is extracted from its first 60 pages and the judged ones.

    csv    F1 of the default table on unseen pages, as in accuracy.py
    junk   its columns that a person would delete, and second copies
    kept   the columns that a person would miss, and that it has
    names  those of them that bear a name a person would accept
    ready  csv and kept are at least 0.85, names at least 0.75, and junk at most 0.15

It also counts how often the main table is the right one, and how often `infer` doubts a right one and a wrong one
(another table, or csv under 0.5).

--write puts the weights from all sites in roadrunner/schema/weights.py. --cache keeps the grammars and what they
read, which take half of the time; empty it when induction or extraction has changed.
"""

import argparse
import json
import os
import pickle
import re
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small

from accuracy import mean_f1, show, split
from exercises import write_exercises
from lessons import IN_RECORD, Lesson
from priors import PRIORS, prior
from regression import SMALLEST, Choice, Problem
from verdicts import Verdicts

import roadrunner.schema.weights
from roadrunner.errors import RoadrunnerError
from roadrunner.extract.extractor import Extractor, Style
from roadrunner.inference import Account, infer_from
from roadrunner.io.pages import many_pages, open_page
from roadrunner.learner import induce, read_sample
from roadrunner.page.parser import Parsing
from roadrunner.schema.builder import doubt, schema_of

FOLDS = 10
PAGES_JUDGED = 60
SMALL_SAMPLE_WEIGHT, EXERCISE_WEIGHT = 0.3, 0.15
# How hard each question's weights are pulled towards zero, and a record's weights towards a page's.
RIDGES = {"ONE_FIELD": 0.5, "WORTH": 2.0, "NAME": 0.5, "COLUMN": 2.0, "MAIN_TABLE": 0.6}
RECORD_RIDGE = 4.0
# A weight with a prior of its own is pulled this many times harder.
BELIEF = 2.5
HOW = Parsing()
Weights = dict[str, float]


def samples_of(folder: Path, cache: Path | None) -> list[tuple]:
    """The usual sample, then smaller ones: each a grammar, its metadata, its raw records and their pages' names."""
    path = cache and cache / f"{folder.parent.name}-{folder.name}.pickle"
    if path and path.exists():
        return pickle.loads(path.read_bytes())
    account, samples = Account(), []
    try:
        grammar, _ = infer_from(many_pages(split(folder)[0], HOW), HOW, account)
    except RoadrunnerError:
        grammar = None  # perhaps for the weights that are about to be replaced
    used = account.sample or list(many_pages(split(folder)[0], HOW))
    for sources in (used[:size] for size in dict.fromkeys((len(used), min(2, len(used)), 1))):
        pages = [open_page(source, HOW) for source in sources]
        if samples or not grammar:
            grammar = induce(pages)
        _, metadata, records = read_sample(grammar, pages)
        samples.append((grammar, metadata, records, [Path(source.name).name for source in sources]))
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(samples))
    return samples


def site_of(folder: Path) -> str:
    """The part of a class's name that its pages' links have as a host, so that two classes of a site are one."""
    text = b"".join(page.read_bytes() for page in split(folder)[0][:2]).decode("latin-1").lower()
    labels = Counter(re.findall(r"([a-z\d]{4,})\.(?:com|org|net|co|gov|[a-z]{2})[./]", text))
    return next((label for label, _ in labels.most_common() if label in folder.name), folder.name)


def fit(question: str, lessons: list[Lesson], ask: Callable[[Lesson], Iterable[Choice]]) -> dict[int | None, Weights]:
    """The weights without each fold, and under None those from all."""
    problem = Problem([choice for lesson in lessons for choice in ask(lesson)], question in ("NAME", "MAIN_TABLE"))
    ridges = [RECORD_RIDGE if name.endswith(IN_RECORD) else RIDGES[question] for name in problem.names]
    priors = [prior(question, name) for name in problem.names]
    ridges = [
        ridge * (BELIEF if name in PRIORS[question] else 1) for name, ridge in zip(problem.names, ridges, strict=True)
    ]
    return {fold: problem.solve(priors, ridges, fold) for fold in (None, *range(FOLDS))}


def apart(weights: Weights) -> tuple[Weights, Weights]:
    """For the page's fields, and for a record's."""
    of_page = {name: weight for name, weight in weights.items() if not name.endswith(IN_RECORD)}
    names = dict.fromkeys(name.removesuffix(IN_RECORD) for name in weights)
    of_record = {name: round(weights.get(name, 0) + weights.get(name + IN_RECORD, 0), 2) for name in names}
    return of_page, {name: weight for name, weight in of_record.items() if abs(weight) >= SMALLEST}


def fit_all(lessons: list[Lesson]) -> dict[str, dict[int | None, Weights]]:
    """Every lesson goes on to the next question with the answers that the other folds' weights give."""
    fitted = {"ONE_FIELD": fit("ONE_FIELD", lessons, Lesson.joins)}
    for lesson in lessons:
        lesson.judge.join(fitted["ONE_FIELD"][lesson.fold])
    fitted["WORTH"] = fit("WORTH", lessons, Lesson.worths)
    for lesson in lessons:
        lesson.judge.weigh(*apart(fitted["WORTH"][lesson.fold]))
        lesson.judge.name({}, only=lesson.table or lesson.judge.page)
    fitted["NAME"] = fit("NAME", lessons, Lesson.names)
    # Links are named after their text, so their proposals are known only now.
    for lesson in lessons:
        lesson.judge.name(fitted["NAME"][lesson.fold])
    fitted["NAME"] = fit("NAME", lessons, Lesson.names)
    for lesson in lessons:
        lesson.judge.name(fitted["NAME"][lesson.fold], only=lesson.table or lesson.judge.page)
    first = fit("COLUMN", lessons, lambda lesson: lesson.columns(None))
    fitted["COLUMN"] = fit("COLUMN", lessons, lambda lesson: lesson.columns(apart(first[lesson.fold])))
    for lesson in lessons:
        lesson.judge.select(*apart(fitted["COLUMN"][lesson.fold]))
    fitted["MAIN_TABLE"] = fit("MAIN_TABLE", lessons, Lesson.tables)
    return fitted


def measure(lesson: Lesson, fitted: dict[str, dict[int | None, Weights]]) -> tuple[dict[str, float], list[str]]:
    ranking = lesson.judge.rank(fitted["MAIN_TABLE"][lesson.fold])
    schema, rivals = schema_of(lesson.judge, ranking, fitted["NAME"][lesson.fold])
    verdicts, headers = Verdicts(lesson.folder), schema.headers(schema.table())
    extractor, table = Extractor(lesson.grammar, schema, Style(), schema.table()), {}
    for number, path in enumerate(sorted((lesson.folder / "pages").iterdir())):
        if number < PAGES_JUDGED or path.name in verdicts.pages:
            rows = extractor.extract(open_page(next(many_pages([path], HOW)), HOW)).data or []
            table[path.name] = [{name: cell or "" for name, cell in zip(headers, row, strict=True)} for row in rows]
    figures, faults = {}, []
    if scorer := verdicts.scorer:
        scorer.unseen = [page for page in scorer.unseen if page in table]
        scores = scorer.score([table])
        figures["csv"] = mean_f1(scores)
        faults += [f"F1 {score:.2f} {name}" for name, (score, _) in scores.items() if score < 0.85]
    if verdicts.bags:
        more, found = verdicts.judge({h: {page: [row[h] for row in table[page]] for page in table} for h in headers})
        figures, faults = figures | more, faults + found
    if figures:
        is_whole = min(figures.get("csv", 1), figures.get("kept", 1)) >= 0.85
        figures["ready"] = float(is_whole and figures.get("names", 1) >= 0.75 and figures.get("junk", 0) <= 0.15)
    is_right = next(iter(ranking)) in lesson.right
    verdict = "right" if is_right and figures.get("csv", 1) >= 0.5 else "wrong"
    figures |= {"right_table": float(is_right), f"doubt_if_{verdict}": float(bool(doubt(rivals)))}
    return figures | {"cols": len(headers)}, faults


def source_of(fitted: dict[str, dict[int | None, Weights]]) -> str:
    text = '"""What each feature adds to the log of the odds. Written by `benchmarks/fit.py --write`."""\n'
    for question, folds in fitted.items():
        weights = folds[None]
        if question in ("WORTH", "COLUMN"):
            of_page, of_record = apart(weights)
            text += "\n# For a field of the page, and of a record."
            weights = {name: (of_page.get(name, 0.0), of_record.get(name, 0.0)) for name in of_page | of_record}
        order = sorted(weights, key=lambda name: (name.rpartition(": ")[0], weights[name]), reverse=True)
        text += f"\n{question} = {{\n" + "".join(f'    "{name}": {weights[name]},\n' for name in order) + "}\n"
    return text


def report(lessons: list[Lesson], fitted: dict[str, dict[int | None, Weights]], verbose: bool) -> dict:
    classes, sets, small = {}, defaultdict(list), defaultdict(list)
    for lesson in (lesson for lesson in lessons if lesson.fold is not None):
        if lesson.weight < 1:
            best = next(iter(lesson.judge.rank(fitted["MAIN_TABLE"][lesson.fold])))
            small[len(lesson.pages)] += [best in lesson.right] if lesson.right else []
            continue
        name = f"{lesson.folder.parent.name}/{lesson.folder.name}"
        classes[name], faults = measure(lesson, fitted)
        sets[lesson.folder.parent.name].append(classes[name])
        show(name, classes[name])
        if verbose and faults:
            print("   ", "; ".join(faults))
    print("\nWith each site left out of the fit: means by set")
    summary = {}
    for name, results in (sets | {"all": list(classes.values())}).items():
        keys = dict.fromkeys(key for result in results for key in result)
        summary[name] = {key: statistics.fmean(each[key] for each in results if key in each) for key in keys}
        show(f"{name} ({len(results)} classes)", summary[name])
    show("right table, from so many pages", {str(size): statistics.fmean(each) for size, each in sorted(small.items())})
    return {"sets": summary, "classes": classes}


def lessons_of(corpus: Path, cache: Path | None) -> list[Lesson]:
    sites = {pages.parent: site_of(pages.parent) for pages in sorted(corpus.glob("*/*/pages"))}
    folds = {site: number % FOLDS for number, site in enumerate(dict.fromkeys(sites.values()))}
    with tempfile.TemporaryDirectory() as scratch:
        write_exercises(Path(scratch))
        exercises = [
            Lesson(pages.parent, sample, None, EXERCISE_WEIGHT)
            for pages in sorted(Path(scratch).glob("*/*/pages"))
            for sample in samples_of(pages.parent, None)
        ]
    return exercises + [
        Lesson(folder, sample, folds[site], SMALL_SAMPLE_WEIGHT if number else 1)
        for folder, site in sites.items()
        for number, sample in enumerate(samples_of(folder, cache))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    parser.add_argument("--cache", type=Path, help="keep the grammars in this folder")
    parser.add_argument("--verbose", action="store_true", help="show each column at fault")
    parser.add_argument("--json", type=Path, help="write the figures of each set and class here")
    args = parser.parse_args()
    sys.setrecursionlimit(20_000)  # for pickling deep grammars
    lessons = lessons_of(args.corpus, args.cache)
    if not lessons:
        parser.error("no class found")
    fitted = fit_all(lessons)
    if args.write:
        Path(roadrunner.schema.weights.__file__).write_text(source_of(fitted), "utf-8")
    figures = report(lessons, fitted, args.verbose)
    if args.json:
        args.json.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
