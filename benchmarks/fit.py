#!/usr/bin/env python3
"""Fit the weights in roadrunner/fields/weights.py, or judge the fit with whole sites left out.

    fit.py CORPUS [--write] [--cache FOLDER]

CORPUS is as for accuracy.py. Each class is learnt from its usual sample, and also from two pages and from one, as
users give. The small invented sites of exercises.py are added. lessons.py says what the right answers are.

Without --write, the sites are dealt into five folds. For each fold, all weights are fitted anew from the other four
alone, so that nothing of a site reaches the weights that judge it, not even as the known side of --like. Its default
table, --want and --like are then scored as accuracy.py does. It also counts how often the main table is the right one,
and how often `infer` doubts a good table and a bad one (F1 under 0.5).

--cache keeps the grammars and what they read; empty it when induction or extraction has changed.
"""

import argparse
import gc
import os
import pickle
import re
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small

import accuracy
from exercises import write_exercises
from lessons import Lesson
from regression import Problem
from scorer import split

import roadrunner.fields.weights
from roadrunner.fields.asking import answered
from roadrunner.fields.builder import doubt, judged
from roadrunner.fields.scoring import Weights
from roadrunner.fields.wishes import Wish
from roadrunner.inference import Account, infer_from
from roadrunner.io.pages import many_pages, open_page
from roadrunner.learner import induce, read_sample
from roadrunner.page.parser import Parsing

FOLDS = 5
SMALL_SAMPLE_WEIGHT, EXERCISE_WEIGHT = 0.3, 0.25
# For each question: its lessons, how hard its weights are pulled towards zero, and how often it is fitted, since
# some features depend on the answers.
QUESTIONS = {
    "worth": (Lesson.worths, 2.0, 2),
    "title": (Lesson.titles, 0.5, 1),
    "name": (Lesson.names, 0.5, 1),
    "column": (Lesson.columns, 2.0, 2),
    "main table": (Lesson.tables, 0.3, 1),
    "option": (Lesson.options, 1.0, 2),
    "answer": (Lesson.answers, 0.5, 1),
}
HOW = Parsing()


def samples_of(folder: Path, cache: Path | None) -> list[tuple]:
    """The usual sample, then smaller ones: each a grammar, its metadata, its raw records and their pages' names."""
    path = cache and cache / f"{folder.parent.name}-{folder.name}.pickle"
    if path and path.exists():
        return pickle.loads(path.read_bytes())
    account, samples, used = Account(), [], list(many_pages(split(folder)[0], HOW))
    grammar = None if folder.parent.name == "exercises" else infer_from(used, HOW, account)[0]
    used = account.sample or used
    for sources in (used[:size] for size in dict.fromkeys((len(used), min(2, len(used)), 1))):
        pages = [open_page(source, HOW) for source in sources]
        grammar = induce(pages) if samples or not grammar else grammar
        samples.append((grammar, *read_sample(grammar, pages)[1:], [Path(source.name).name for source in sources]))
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(samples))
    return samples


def site_of(folder: Path) -> str:
    """The part of a class's name that its pages' links have as a host, so that two classes of a site are one."""
    text = b"".join(page.read_bytes() for page in split(folder)[0][:2]).decode("latin-1").lower()
    labels = Counter(re.findall(r"([a-z\d]{4,})\.(?:com|org|net|co|gov|[a-z]{2})[./]", text))
    return next((label for label, _ in labels.most_common() if label in folder.name), folder.name)


def lessons_of(corpus: Path, cache: Path | None) -> list[Lesson]:
    with tempfile.TemporaryDirectory() as scratch:
        write_exercises(Path(scratch))
        folders = [pages.parent for pages in sorted(Path(scratch).glob("*/*/pages"))]
        lessons = [Lesson(each, sample, None, EXERCISE_WEIGHT) for each in folders for sample in samples_of(each, None)]
    for folder in (pages.parent for pages in sorted(corpus.glob("*/*/pages"))):
        site = site_of(folder)
        for number, sample in enumerate(samples_of(folder, cache)):
            lessons.append(Lesson(folder, sample, site, SMALL_SAMPLE_WEIGHT if number else 1))
    return lessons


def fitted(lessons: list[Lesson], questions: Iterable[str] = QUESTIONS) -> dict[str, Weights]:
    """Each question is fitted on the answers that the weights so far give."""
    weights: dict[str, Weights] = {}
    for lesson in lessons:
        lesson.choose_models(lessons)
    for question in questions:
        ask, ridge, rounds = QUESTIONS[question]
        own = [lesson for lesson in lessons if lesson.table or question == "main table"]
        for _ in range(rounds):
            choices = [choice for lesson in own for choice in ask(lesson, weights)]
            weights[question] = Problem(choices, shares_credit=question not in ("worth", "column", "answer")).solve(
                ridge
            )
    return weights


def measured(lesson: Lesson, lessons: list[Lesson], weights: dict[str, Weights]) -> accuracy.Figures:
    folder, result = lesson.folder, judged(lesson.outline, None, weights)
    is_right = any(table.name == result.schema.main for table in lesson.right)
    if lesson.weight < 1:
        yield from [(f"right table from {len(lesson.pages)}", is_right)] * bool(lesson.right)
        return
    figures = dict(accuracy.default_table(folder, roadrunner.Wrapper(lesson.grammar, result.schema)))
    yield from (*figures.items(), ("right table", is_right))
    yield "doubts if good" if is_right and figures.get("f1", 1) >= 0.5 else "doubts if bad", bool(doubt(result.rivals))

    def asked(wishes: list[Wish]) -> roadrunner.Wrapper:
        return roadrunner.Wrapper(lesson.grammar, answered(result, wishes, weights)[0])

    if folder.parent.name in ("details", "results", "swde") and lesson.verdicts.scorer:
        names = [*lesson.verdicts.scorer.ignored, *accuracy.absent_from(folder)]
        yield from accuracy.wanted(folder, asked(list(map(Wish, names))))
    for other in (each for each in lessons if each.folder in accuracy.same_vertical(folder) and each.weight == 1):
        judged(other.outline, None, weights)
        wishes = [Wish(name, known={0: field}) for name, field in other.known().items()]
        yield from accuracy.liked(folder, asked(wishes), other.folder)


def left_out(lessons: list[Lesson]) -> Iterator[tuple[Path, accuracy.Figures]]:
    sites = list(dict.fromkeys(lesson.site for lesson in lessons if lesson.site))
    for fold in (sites[start::FOLDS] for start in range(FOLDS)):
        weights = fitted([lesson for lesson in lessons if lesson.site not in fold])
        yield from ((each.folder, measured(each, lessons, weights)) for each in lessons if each.site in fold)


def write(weights: dict[str, Weights]) -> None:
    lines = [
        '"""What each feature adds to the log of the odds. Written by `benchmarks/fit.py --write`."""',
        "",
        "WEIGHTS = {",
    ]
    for question, own in weights.items():
        entries = [f'        "{name}": {own[name]},' for name in sorted(own, key=own.__getitem__, reverse=True)]
        lines += [f'    "{question}": {{', *entries, "    },"]
    Path(roadrunner.fields.weights.__file__).write_text("\n".join([*lines, "}", ""]), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="fit on all sites, and replace the package's weights")
    parser.add_argument("--cache", type=Path, help="keep the grammars in this folder")
    args = parser.parse_args()
    sys.setrecursionlimit(20_000)  # for pickling deep grammars
    gc.disable()  # the lessons live to the end, and searching them for garbage takes half of the time
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    lessons = lessons_of(args.corpus, args.cache)
    if not any(lesson.site for lesson in lessons):
        parser.error("no class found")
    if args.write:
        write(fitted(lessons))
    else:
        accuracy.report(left_out(lessons))


if __name__ == "__main__":
    main()
