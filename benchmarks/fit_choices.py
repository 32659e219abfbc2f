#!/usr/bin/env python3
"""Fit the weights of `pick`, `--like` and `--want`, and score all three with whole sites left out.

    fit_choices.py CORPUS [--cache FOLDER] [--write] [--tuned] [--verbose] [--only want,like,pick]

The classes are those of `details`, `results` and `swde`. Each gives lessons on its sample:

    want  the wishes are the attribute names of truth.json
    pick  the examples are a page's first true record
    like  the known wrapper was picked so on another site: of the same `swde` vertical, or else of the same set

An option is right if its F1 on the sample is nearly the best. Each lesson of want and like is also given without its
right options, and then the column should stay empty. The sites are dealt into folds, and each class is scored with the
weights from the other folds, or with --tuned from all: on its unseen pages, by accuracy.py's rules, and only by the
column that has the attribute's name. `pick` is scored on `swde`.
The judge's own weights are the saved ones, so run fit.py first, and empty the
cache after any change to inference.
"""

import argparse
import functools
import gc
import pickle
import statistics
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from accuracy import f1, scorer_for, split
from choice_priors import PRIORS
from fit import site_of
from picking import MOST_UNSEEN, NamedScorer, table_of
from regression import Choice, Problem

import roadrunner
from roadrunner.api import wishes_in
from roadrunner.choose.choices import SHORTLIST, overlap, ranked, settled
from roadrunner.choose.evidence import features_of
from roadrunner.choose.matches import matches_for
from roadrunner.choose.named import fill, offered_by, table_features
from roadrunner.choose.offers import Catalogue
from roadrunner.choose.options import Option, Options
from roadrunner.choose.pick import offered_for, pick
from roadrunner.choose.wishes import Wish, wishes_of
from roadrunner.grammar.places import Place, places_of
from roadrunner.inference import Account, infer_from
from roadrunner.io.pages import many_pages, open_page
from roadrunner.page.parser import Page, Parsing

SETS = ("details", "results", "swde")
FOLDS, ROUNDS, RIDGE = 10, 2, 2.0
# An option is right from this F1, and this share of the best option's.
GOOD, NEARLY_BEST = 0.5, 0.9
# How much a lesson counts in which the column should stay empty.
ABSENT = 0.04
WEIGHTS_FILE = Path(roadrunner.__file__).parent / "choose/weights.py"
Weights = dict[str, float]


def opened(paths: list[Path]) -> list[Page]:
    return [open_page(source, Parsing()) for source in many_pages(paths, Parsing())]


class Site:
    def __init__(self, folder: Path, cache: Path | None) -> None:
        self.name, self.fold, self.host = f"{folder.parent.name}/{folder.name}", 0, site_of(folder)
        self.sample, unseen = split(folder)
        self.unseen, labels = unseen[:MOST_UNSEEN], scorer_for(folder)
        self.scorer = NamedScorer(labels.truth, labels.sample, [page.name for page in self.unseen], constants=False)
        self.names = list(self.scorer.ignored)
        self._true = {
            name: [[self.scorer.accepted(row, name) for row in labels.truth[p] if name in row] for p in labels.sample]
            for name in self.names
        }
        firsts = {page: rows[0] for page in self.sample if (rows := labels.truth[page.name])}
        examples = {page: {n: row[n][0] for n in self.names if n in row} for page, row in firsts.items()}
        (self.page, self.examples), self.refused = max(examples.items(), key=lambda pair: len(pair[1])), set()
        path = cache and cache / f"{folder.parent.name}-{folder.name}.choices"
        if path and path.exists():
            self._load(path)
        else:
            learnt = infer_from(many_pages(self.sample, Parsing()), Parsing(), Account())
            self.wrapper = roadrunner.Wrapper(*learnt)
            self.tables, self.picks = offered_by(*learnt, opened(self.sample)), list(self._picks())
            self.known = self.picked(PRIORS)
            if path:
                self._save(path)
        gc.collect()
        gc.freeze()

    def _save(self, path: Path) -> None:
        """Places are linked in a chain too long to pickle, so they are saved by id."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            pickle.dump(self.wrapper, file)
            pickler = pickle.Pickler(file)
            pickler.persistent_id = lambda thing: thing.term.id if isinstance(thing, Place) else None
            pickler.dump((self.tables, self.picks, self.refused, self.known))

    def _load(self, path: Path) -> None:
        with path.open("rb") as file:
            self.wrapper = pickle.load(file)
            unpickler = pickle.Unpickler(file)
            unpickler.persistent_load = places_of(self.wrapper._grammar).get
            self.tables, self.picks, self.refused, self.known = unpickler.load()

    @functools.cache  # noqa: B019
    def merit(self, option: Option, name: str) -> float:
        """Its F1 on the sample, as far as its rows go."""
        got: dict[int, Counter[str]] = defaultdict(Counter)
        for page, value in zip(option.pages, option.values, strict=True):
            if value:
                got[page][self.scorer.offered(self.sample[page].name, {name: value}, (name,), name)] += 1
        true = self._true[name][: option.pages[-1] + 1 if len(option.pages) > len(self.sample) else None]
        right = sum((got[at] & Counter(key for row in rows for key in row)).total() for at, rows in enumerate(true))
        return min(1.0, f1(right, sum(map(Counter.total, got.values())), sum(map(len, true))))

    def _picks(self) -> Iterator[tuple[list, list[float]]]:
        """For each example, the features and merits of its options."""
        learnt = self.wrapper._grammar, self.wrapper._schema
        catalogue, found = Catalogue(*learnt, opened([self.page])), {}
        for wish in wishes_of(self.examples):
            try:
                found[wish] = matches_for(wish, catalogue)
            except roadrunner.RoadrunnerError:
                self.refused.add(wish.name)
        offered = offered_for(found, catalogue).items()
        sources = [source for _, options in offered for option in options for source in option.offer.field.sources]
        whole = Options(Catalogue(*learnt, opened(self.sample), sources))
        for wish, options in offered:
            read = (whole.option(option.match, learnt[1].table(option.table)) for option in options)
            yield list(options.values()), [self.merit(option, wish.name) for option in read]

    def picked(self, weights: Weights) -> roadrunner.Wrapper | None:
        """Without the examples that are refused, as a user would go on."""
        learnt = self.wrapper._grammar, self.wrapper._schema
        examples = {name: value for name, value in self.examples.items() if name not in self.refused}
        with suppress(roadrunner.RoadrunnerError):
            return roadrunner.Wrapper(learnt[0], pick(*learnt, *opened([self.page]), examples, [], weights=weights)[0])
        return None

    def scores(self, wrapper: roadrunner.Wrapper | None) -> dict[str, float]:
        return {name: score for name, (score, _) in self.scorer.score([table_of(wrapper, self.unseen)]).items()}


def credits(merits: list[float]) -> list[float]:
    return [float(merit >= max(GOOD, NEARLY_BEST * max(merits))) for merit in merits]


@dataclass
class Task:
    """Some wishes on one site. For each of its tables, the options worth keeping, with their features and merits."""

    kind: str
    name: str
    site: Site
    wishes: list[Wish]
    tables: list[tuple[str, dict, dict]] = field(default_factory=list)

    def __post_init__(self) -> None:
        for table, options in self.site.tables.items():
            features, merits = {}, {}
            for wish in self.wishes:
                every = ranked({option: features_of(wish, option) for option in options}, PRIORS)
                features[wish] = {each.option: each.features for each in every[: 2 * SHORTLIST]}
                merits[wish] = {option: self.site.merit(option, wish.name) for option in features[wish]}
            self.tables.append((table, features, merits))

    def lessons(self, weights: Weights) -> Iterator[Choice]:
        fold, settlings = self.site.fold, [settled(features, weights) for _, features, _ in self.tables]
        worths = [statistics.fmean(max(own.values(), default=0) for own in each[2].values()) for each in self.tables]
        if len(worths) > 1 and any(right := credits(worths)):
            yield Choice(
                [
                    table_features(self.site.wrapper._schema, t[0], own)
                    for t, own in zip(self.tables, settlings, strict=True)
                ],
                right,
                1,
                fold,
            )
        best = worths.index(max(worths))
        for wish, choices in settlings[best].items():
            merits = [self.tables[best][2][wish][choice.option] for choice in choices]
            if any(right := credits(merits)):
                yield Choice([*(choice.features for choice in choices), {}], [*right, 0], 1, fold)
                answer = choices[merits.index(max(merits))].option
                pairs = zip(choices, merits, strict=True)
                wrong = [
                    each.features for each, merit in pairs if merit < GOOD / 2 and not overlap(each.option, answer)
                ]
                yield Choice([*wrong, {}], [0] * len(wrong) + [1], ABSENT, fold)


def tasks_of(sites: list[Site]) -> Iterator[Task]:
    for site in sites:
        yield Task("want", site.name, site, wishes_in(site.names, []))
        kin = site.name.partition("-" if site.name.startswith("swde") else "/")[0]
        others = [each for each in sites if each is not site and each.name.startswith(kin) and each.known]
        others.sort(key=lambda each: -len(set(each.names) & set(site.names)))
        for other in others[: None if site.name.startswith("swde") else 1]:
            if wishes := [wish for wish in wishes_in(None, [other.known]) if wish.name in site.names]:
                yield Task("like", f"{site.name} from {other.name}", site, wishes)


def fitted(sites: list[Site], tasks: list[Task]) -> dict[int | None, Weights]:
    """The weights without each fold, and under None those from all. Each round settles with the last one's."""
    picks = [
        Choice(options, right, 1, site.fold)
        for site in sites
        for options, merits in site.picks
        if any(right := credits(merits))
    ]
    folds: dict[int | None, Weights] = defaultdict(lambda: PRIORS)
    for _ in range(ROUNDS):
        problem = Problem([*picks, *(each for task in tasks for each in task.lessons(folds[task.site.fold]))], True)
        priors, ridges = [PRIORS.get(name, 0) for name in problem.names], [RIDGE] * len(problem.names)
        unseen = {name: weight for name, weight in PRIORS.items() if name not in problem.names}
        folds = {fold: problem.solve(priors, ridges, fold) | unseen for fold in (None, *range(FOLDS))}
    return folds


def results(sites: list[Site], tasks: list[Task], folds: dict, args: argparse.Namespace) -> Iterator[tuple]:
    """For each task, its kind and name, and each attribute's F1 with what was said of it."""
    for task in (task for task in tasks if task.kind in args.only):
        site, grammar = task.site, task.site.wrapper._grammar
        weights = folds[None if args.tuned else site.fold]
        schema, pairings = fill(grammar, site.wrapper._schema, site.tables, task.wishes, weights)
        scores = site.scores(roadrunner.Wrapper(grammar, schema))
        yield task.kind, task.name, [(scores[each.name], each.description) for each in pairings]
    for site in (site for site in sites if "pick" in args.only and site.name.startswith("swde")):
        scores = site.scores(site.picked(folds[None if args.tuned else site.fold]))
        yield "pick", site.name, [(score, name) for name, score in scores.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the wrappers and their options in this folder")
    parser.add_argument("--write", action="store_true", help="save the weights in the package")
    parser.add_argument("--tuned", action="store_true", help="score with the weights from all sites")
    parser.add_argument("--only", default="want,like,pick", help="what to score")
    parser.add_argument("--verbose", action="store_true", help="show each attribute")
    args = parser.parse_args()
    gc.disable()  # the sites stay in memory, so it collects after each instead
    warnings.simplefilter("ignore", roadrunner.RoadrunnerWarning)
    folders = [truth.parent for name in SETS for truth in sorted(args.corpus.glob(f"{name}/*/truth.json"))]
    if not (sites := [Site(folder, args.cache) for folder in folders if scorer_for(folder)]):
        parser.error("no labelled class found")
    hosts = list(dict.fromkeys(site.host for site in sites))
    for site in sites:
        site.fold = hosts.index(site.host) % FOLDS
    tasks = list(tasks_of(sites))
    folds = fitted(sites, tasks)
    if args.write:
        lines = [
            f'    "{name}": {weight},\n' for name, weight in sorted(folds[None].items(), key=lambda pair: -pair[1])
        ]
        head = '"""What each feature adds to the log of the odds. Written by `benchmarks/fit_choices.py --write`."""'
        WEIGHTS_FILE.write_text(f"{head}\n\nWEIGHTS = {{\n{''.join(lines)}}}\n", "utf-8")
    means = defaultdict(list)
    for kind, name, attributes in results(sites, tasks, folds, args):
        mean = statistics.fmean(score for score, _ in attributes)
        means[kind, name.partition("/")[0]].append(mean)
        means[kind, "all"].append(mean)
        print(f"{kind} {name:72} F1 {mean:.3f}", flush=True)
        for score, description in attributes if args.verbose else ():
            print(f"    {name}: {score:.2f} {description}")
    for (kind, group), own in sorted(means.items()):
        print(f"{kind} {f'{group}, mean of {len(own)}':72} F1 {statistics.fmean(own):.3f}")


if __name__ == "__main__":
    main()
