"""The right answers to the questions about one sample, as far as the corpus gives them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from random import Random

from accuracy import ABSENT, ABSENT_ASKED, same_vertical
from regression import Choice, yes_or_no
from verdicts import COPY, Cells, Target, Verdicts, is_acceptable

from roadrunner.fields import judge
from roadrunner.fields.asking import SHORTLIST, Offered, acceptance, offered, settled
from roadrunner.fields.choices import is_twin, ranked
from roadrunner.fields.clues import clues_of
from roadrunner.fields.main_table import table_features
from roadrunner.fields.names import NOTHING
from roadrunner.fields.observed import ObservedField, ObservedTable
from roadrunner.fields.options import options_for
from roadrunner.fields.outline import Outline
from roadrunner.fields.sample import observe
from roadrunner.fields.scoring import Features, Weights, score
from roadrunner.fields.selection import contenders
from roadrunner.fields.titles import title_features
from roadrunner.fields.wishes import Wish
from roadrunner.grammar.places import places_of
from roadrunner.page.words import words_in, words_of

# For each verdict, the chance of being shown to aim for, and how much a mistake counts. Nobody judged the fields
# that the releases hid; most are junk, but not surely.
AIMS = {"true": (1, 6), "keep": (1, 2), "fine": (0.5, 0.3), "junk": (0, 1.5), None: (0, 0.5)}
# A name that says nothing is better than a wrong one, if no proposed name is right.
NO_NAME = 0.4
# From this sameness or F1, a field is a judged column or a true attribute.
MATCHES = 0.5
# The list that a reader sees is the right one, unless one in a script is much better.
EMBEDDED = 0.5
# How much a lesson counts from which the right answer was taken out.
WITHOUT_THE_RIGHT_ONE = 0.05
_BEST_FIRST = ("true", "keep", "fine", "junk", None)


class Lesson:
    """`site` is None for an invented one, which is never left out."""

    def __init__(self, folder: Path, sample: tuple, site: str | None, weight: float) -> None:
        self.grammar, metadata, records, self.pages = sample
        self.folder, self.site, self.weight = folder, site, weight
        self.places = places = places_of(self.grammar)
        self.outline = Outline(observe(places, metadata, records), places)
        self.verdicts = Verdicts(folder, self.pages)
        self.models: list[Lesson] = []
        self.matches, self.verdicts_true = cache(self._matches), cache(self._truth)
        merits = {table: self._merit(table) for table in self.outline.page.family()}
        best = max(merits.values())
        self.right = [table for table, merit in merits.items() if merit >= max(0.9 * best, 0.15)]
        self.table = max(self.right, key=merits.__getitem__, default=None)
        if self.table is self.outline.page and len(self.pages) == 1:
            self.table = None  # a lone page shows no fields
        # Every class counts in the figures alike, so a wide table's columns count for less.
        self.column_weight = weight * 4 / (4 + len(self.verdicts.bags)) ** 0.5

    def cells(self, field: ObservedField) -> Cells:
        cells = defaultdict(list)
        for page, value in zip(field.table.pages, field.values, strict=True):
            cells[self.pages[page]].append(value)
        return cells

    def _truth(self, field: ObservedField) -> dict[Target, float]:
        return self.verdicts.truthfulness(self.cells(field))

    def _matches(self, field: ObservedField) -> dict[Target, float]:
        found = self.verdicts.sameness(self.cells(field)) | self.verdicts_true(field)
        return {target: match for target, match in found.items() if match > 0.2}

    def _merit(self, table: ObservedTable) -> float:
        """How well a table has the right rows, and the wanted values in them."""
        ours, theirs = Counter(self.pages[page] for page in table.pages), Counter(self.verdicts.rows)
        rows = 2 * (ours & theirs).total() / max(1, sum(ours[page] for page in theirs) + theirs.total())
        if rows < 0.25 or not table.repeat:
            return rows * (rows > 0.9)
        wanted = list(self.verdicts.true) or [target for target in self.verdicts.bags if target.verdict == "keep"]
        found = [max((self.matches(field).get(t, 0) for field in table.members), default=0) for t in wanted]
        return rows * sum(found) / max(1, len(found)) * (EMBEDDED if table.place.is_embedded else 1)

    @cached_property
    def targets(self) -> dict[ObservedField, list[Target]]:
        """What each field's fact is: the targets that no other fact matches clearly better, the best verdict first."""
        best: Counter[Target] = Counter()
        for field in self.table.members:
            best |= Counter(self.matches(field))
        found = {}
        for field in self.table.members:
            pairs = (pair for each in field.fact for pair in self.matches(each).items())
            own = [target for target, match in pairs if match >= max(MATCHES, best[target] - 0.05)]
            found[field] = sorted(dict.fromkeys(own), key=lambda target: _BEST_FIRST.index(target.verdict))
        return found

    def verdict(self, field: ObservedField) -> str | None:
        return next((target.verdict for target in self.targets[field]), None)

    def _answer(self, features: Features, verdict: str | None, weight: float = 1) -> Iterator[Choice]:
        if verdict or self.verdicts.bags:
            yield yes_or_no(features, AIMS[verdict][0], AIMS[verdict][1] * weight * self.column_weight)

    def worths(self, weights: dict[str, Weights]) -> Iterator[Choice]:
        """Of a wanted fact, one field with enough worth will do; of an unwanted one, none may have it."""
        judge.weigh(self.table, self.outline, weights.get("worth", {}))
        for field in self.table.members:
            verdict = self.verdict(field)
            witness = max(field.fact, key=lambda each: score(each.features, weights.get("worth", {})))
            if "worth" not in weights:
                yield from self._answer(field.features, verdict, 1 / len(field.fact))
            elif field is witness:
                yield from self._answer(field.features, verdict)

    def titles(self, weights: dict[str, Weights]) -> Iterator[Choice]:
        def is_title(target: Target) -> bool:
            return not {"title", "name", "headline"}.isdisjoint(target.names[:3])

        judge.weigh(self.table, self.outline, weights["worth"])
        rivals = title_features(self.table, self.outline)
        has_none = bool(self.verdicts.bags) and not any(map(is_title, (*self.verdicts.bags, *self.verdicts.true)))
        if any(credits := [any(map(is_title, self.targets[field])) if field else has_none for field in rivals]):
            yield Choice(list(rivals.values()), credits, self.weight)

    def names(self, weights: dict[str, Weights]) -> Iterator[Choice]:
        judge.name(self.table, self.outline, {"name": {}} | weights)
        for field in self.table.members:
            judged = [target for target in self.targets[field] if target.verdict == "keep"] or self.targets[field]
            if not field.is_copy and (names := tuple(name for target in judged for name in target.names)):
                credits = [float(is_acceptable(name, names)) for name in field.proposals]
                weight = 1 if any(credits) else NO_NAME
                credits = credits if any(credits) else [NOTHING in each for each in field.proposals.values()]
                if any(credits):
                    yield Choice(list(field.proposals.values()), credits, weight * self.column_weight)

    def columns(self, weights: dict[str, Weights]) -> Iterator[Choice]:
        """A column is wanted if it gives what those shown before it do not. With no weights, the wanted are shown."""
        if "column" not in weights:
            judge.name(self.table, self.outline, weights)
        given: Counter[Target] = Counter()
        for field, features in contenders(self.table):
            verdict, matches = self.verdict(field), Counter()
            for each in field.fact:
                matches |= Counter(self.matches(each))
            new = [t.verdict for t, m in matches.items() if m >= MATCHES > given[t] or m > given[t] + 0.1 > MATCHES]
            if verdict in ("true", "keep", "fine") and verdict not in new:
                is_copy = any(m >= COPY * 0.8 for m in matches.values())
                verdict = "keep" if "keep" in new else "junk" if is_copy else None
            yield from self._answer(features, verdict)
            is_wanted = verdict in ("true", "keep", "fine")
            field.shown = score(features, weights["column"]) > 0 if "column" in weights else is_wanted
            if field.shown:
                given |= matches

    @cached_property
    def wishes(self) -> dict[Wish, Target | None]:
        """The true attributes by name, and things that the pages do not have."""
        true = {Wish(target.names[0]): target for target in self.verdicts.true if target.names[0].isidentifier()}
        if (
            not true
            or not self.table
            or len(self.pages) < 3 - (self.weight == 1)
            or self.folder.parent.name in ("wien", "pairs")
        ):  # their attributes have no names
            return {}
        absent = [name for name in ABSENT if self._lacks(name) and all(wish.name != name for wish in true)]
        return true | dict.fromkeys(map(Wish, Random(self.folder.name).sample(absent, min(ABSENT_ASKED, len(absent)))))

    def known(self) -> dict[str, ObservedField]:
        """The fields that a user would have picked for the true attributes."""
        options = options_for(self.table)
        best = {t.names[0]: max(options, key=lambda f: self._pick(f, t)) for t in self.wishes.values() if t}
        for field in best.values():
            clues_of(field, self.outline)
        return {name: field for name, field in best.items() if any(self.verdicts_true(field).values())}

    def _pick(self, field: ObservedField, target: Target) -> tuple[float, bool, bool]:
        return round(self.verdicts_true(field).get(target, 0), 1), field.is_visible, field.shown

    def choose_models(self, lessons: Sequence["Lesson"]) -> None:
        """The sites to learn `--like` from: those of the same vertical, or else the one with most names in common."""
        others = [
            each
            for each in lessons
            if each.folder != self.folder
            and (each.site != self.site or not self.site)
            and each.folder.parent == self.folder.parent
        ]
        others, names = [each for each in others if each.wishes], {wish.name for wish in self.wishes}
        self.models = [each for each in others if each.folder in same_vertical(self.folder)]
        if not self.models and self.wishes:
            self.models = sorted(others, key=lambda each: -sum(wish.name in names for wish in each.wishes))[:1]

    @cached_property
    def _said(self) -> set[str]:
        said = {word for table in self.outline.page.family() for f in table.raw for word in words_of(f.label + f.read)}
        return said | {word for place in self.places.values() for word in words_in(place.literal)}

    def _lacks(self, name: str) -> bool:
        """Whether the pages have no word of a name, and no true or wanted column is called so."""
        is_a_column = any(is_acceptable(name, target.names) for targets in self.targets.values() for target in targets)
        return self._said.isdisjoint(words_of(name)) and not is_a_column

    def _offered(self) -> Iterator[tuple[dict[Wish, Target | None], Offered]]:
        """The wishes, by name alone and beside each model's columns, with their options."""
        asked = [self.wishes]
        for known in (model.known() for model in self.models):
            true = {wish.name: target for wish, target in self.wishes.items() if wish.name in known}
            true |= dict.fromkeys([name for name in known if name not in true and self._lacks(name)][:ABSENT_ASKED])
            asked.append({Wish(name, known={0: known[name]}): target for name, target in true.items()})
        return ((wishes, offered(self.table, self.outline, list(wishes))) for wishes in filter(None, asked))

    def _asked(self, weights: dict[str, Weights]) -> Iterator[tuple[Wish, dict[ObservedField, Features], dict]]:
        """Each wish with its options, and the F1 of each."""
        for wishes, offers in self._offers:
            together = settled(offers, {"answer": {"suits the wish": 1}} | weights) if "option" in weights else {}
            for wish, target in wishes.items():
                options = {each.field: each.features for each in together[wish]} if together else offers[wish]
                f1 = {field: self.verdicts_true(field).get(target, 0) for field in offers[wish]}
                best = max(f1, key=f1.__getitem__, default=None)
                yield wish, ({best: offers[wish][best]} if best else {}) | options, f1

    def options(self, weights: dict[str, Weights]) -> Iterator[Choice]:
        if "option" not in weights:
            for table in (*self.table.ancestors(), self.table, *self.table.children) if self.wishes else ():
                judge.decide(table, self.outline, weights)
            self._offers = list(self._offered())
        for _, options, f1 in self._asked(weights):
            if any(credits := [f1[field] >= max(MATCHES, max(f1.values()) - 0.1) for field in options]):
                yield Choice(list(options.values()), credits, self.weight)

    def answers(self, weights: dict[str, Weights]) -> Iterator[Choice]:
        for wish, options, f1 in self._asked(weights):
            choices = ranked(options, weights["option"])
            for _, best, _ in choices[:1]:
                yield yes_or_no(acceptance(wish, choices), f1[best] >= MATCHES, self.weight)
                # Had the pages lacked it, the column should stay empty.
                wrong = [
                    c for c in choices[:SHORTLIST] if not f1[c.field] and not is_twin(c.field, best, exactly=False)
                ]
                if wrong and f1[best] >= MATCHES:
                    yield yes_or_no(acceptance(wish, wrong), 0, WITHOUT_THE_RIGHT_ONE * self.weight)

    def tables(self, weights: dict[str, Weights]) -> Iterator[Choice]:
        for table in self.outline.page.family():
            judge.weigh(table, self.outline, weights["worth"])
        tables = table_features(self.outline)
        if any(credits := [table in self.right for table in tables]):
            yield Choice(list(tables.values()), credits, self.weight)
