"""The right answers to the judge's questions about one sample, as far as the corpus gives them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from regression import Choice, yes_or_no
from verdicts import COPY, Cells, Target, Verdicts, is_acceptable

from roadrunner.grammar.places import places_of
from roadrunner.schema.candidates import Candidate, Draft
from roadrunner.schema.copies import alternatives
from roadrunner.schema.judge import Judge
from roadrunner.schema.main_table import table_features
from roadrunner.schema.names import NOTHING
from roadrunner.schema.scoring import Features, Weights, score
from roadrunner.schema.selection import contenders

# For each verdict, the chance of being shown to aim for, and how much a mistake counts. Losing a value is worse than
# showing junk. Nobody judged the fields that the judged release hid; most are junk, but not surely.
AIMS = {"true": (1, 10), "keep": (1, 3), "fine": (0.5, 0.3), "junk": (0, 1), None: (0, 0.5)}
# A name that says nothing is better than a wrong one, if no proposed name is right.
NO_NAME = 0.25
# From this sameness or F1, a field is a judged column or a true attribute.
MATCHES = 0.5
# The list that a reader sees is the right one, unless one in a script is much better.
EMBEDDED = 0.5
IN_RECORD = " (in a record)"


class Lesson:
    def __init__(self, folder: Path, sample: tuple, fold: int | None, weight: float) -> None:
        self.grammar, metadata, records, self.pages = sample
        self.folder, self.fold, self.weight = folder, fold, weight
        self.judge = Judge(places_of(self.grammar), metadata, records)
        self.verdicts = Verdicts(folder, self.pages)
        self._matches: dict[Candidate, dict[Target, float]] = {}
        merits = {draft: self._merit(draft) for draft in self.judge.page.family()}
        best = max(merits.values())
        self.right = [draft for draft, merit in merits.items() if merit >= max(0.9 * best, 0.15)]
        self.table = max(self.right, key=merits.__getitem__, default=None)
        if self.table is self.judge.page and len(self.pages) == 1:
            self.table = None  # a lone page shows no fields
        # Every class counts in the figures alike, so a wide table's columns count for less.
        self.column_weight = weight * 4 / (4 + len(self.verdicts.bags)) ** 0.5

    def cells(self, field: Candidate) -> Cells:
        cells = defaultdict(list)
        for page, value in zip(field.pages, field.values, strict=True):
            cells[self.pages[page]].append(value)
        return cells

    def matches(self, field: Candidate) -> dict[Target, float]:
        if field not in self._matches:
            cells = self.cells(field)
            true = {target: f1 for target, (_, f1) in self.verdicts.truthfulness(cells).items()}
            alike = self.verdicts.sameness(cells)
            self._matches[field] = {target: match for target, match in (alike | true).items() if match > 0.2}
        return self._matches[field]

    def _merit(self, draft: Draft) -> float:
        """How well a table has the right rows, and the wanted values in them."""
        ours, theirs = Counter(self.pages[page] for page in draft.pages), Counter(self.verdicts.rows)
        rows = 2 * (ours & theirs).total() / max(1, sum(ours[page] for page in theirs) + theirs.total())
        if rows < 0.25 or not draft.repeat:
            return rows * (rows > 0.9)
        wanted = list(self.verdicts.true) or [target for target in self.verdicts.bags if target.verdict == "keep"]
        found = [max((self.matches(field).get(t, 0) for field in draft.members), default=0) for t in wanted]
        return rows * sum(found) / max(1, len(found)) * (EMBEDDED if draft.place.is_embedded else 1)

    @cached_property
    def _targets(self) -> dict[Candidate, list[Target]]:
        """What each field is: the targets that no other field matches clearly better, the closest first."""
        best: Counter[Target] = Counter()
        for field in self.table.members:
            best |= Counter(self.matches(field))
        bonus = {"true": 0.5, "keep": 0.04, "fine": 0.02, "junk": 0}
        return {
            field: sorted(
                (target for target, match in matches.items() if match >= max(MATCHES, best[target] - 0.05)),
                key=lambda target: -matches[target] - bonus[target.verdict],
            )
            for field in self.table.members
            for matches in [self.matches(field)]
        }

    def _verdict(self, field: Candidate) -> str | None:
        return next((target.verdict for target in self._targets[field]), None)

    def _names(self, field: Candidate) -> tuple[str, ...]:
        targets = sorted(self._targets[field], key=lambda target: target.verdict == "true")
        return next((target.names for target in targets if target.names), ())

    def _answer(self, features: Features, verdict: str | None, weight: float = 1) -> Iterator[Choice]:
        if self.table and self.table.repeat:
            features = {**features, **{name + IN_RECORD: value for name, value in features.items()}}
        if verdict or self.verdicts.bags:
            yield yes_or_no(features, AIMS[verdict][0], AIMS[verdict][1] * weight * self.column_weight, self.fold)

    def joins(self) -> Iterator[Choice]:
        """Two slots are one field if both hold parts of one wanted column."""
        parts: dict[Candidate, set[str]] = {}

        def wanted_as(field: Candidate) -> set[str]:
            if field not in parts:
                cells = self.cells(field)
                true = [t for t, (precision, _) in self.verdicts.truthfulness(cells).items() if precision >= 0.8]
                kept = [t for t, each in self.verdicts.likeness(cells).items() if each >= 0.8 * field.filled**0.5]
                parts[field] = {target.names[0] for target in true + kept if target.names}
            return parts[field]

        pairs = list(alternatives(self.table.fields, self.judge.captions[self.table])) if self.table else []
        pairs = [(wanted_as(a), wanted_as(b), features) for a, b, features in pairs if wanted_as(a) or wanted_as(b)]
        for a, b, features in pairs:
            weight = self.weight * (1 if a and b else 0.3) * 4 / (4 + len(pairs)) ** 0.5
            yield yes_or_no(features, not a.isdisjoint(b), weight, self.fold)

    def worths(self) -> Iterator[Choice]:
        for field in self.table.members if self.table else ():
            yield from self._answer(field.features, self._verdict(field), 1 / len(field.twins))

    def names(self) -> Iterator[Choice]:
        for field in self.table.members if self.table else ():
            if not field.is_copy and (names := self._names(field)) and self._verdict(field) != "junk":
                credits = [float(is_acceptable(name, names)) for name in field.proposals]
                weight = 1 if any(credits) else NO_NAME
                credits = credits if any(credits) else [NOTHING in each for each in field.proposals.values()]
                if any(credits):
                    yield Choice(list(field.proposals.values()), credits, weight * self.column_weight, self.fold)

    def columns(self, weights: tuple[Weights, Weights] | None) -> Iterator[Choice]:
        """A column is wanted if it gives what those shown before it do not. With no weights, the wanted are shown."""
        given: Counter[Target] = Counter()
        for field, features in contenders(self.table) if self.table else ():
            verdict, matches = self._verdict(field), self.matches(field)
            new = [t.verdict for t, m in matches.items() if m >= MATCHES > given[t] or m > given[t] + 0.1 > MATCHES]
            if verdict in ("true", "keep", "fine") and verdict not in new:
                is_copy = any(m >= COPY * 0.8 for m in matches.values())
                verdict = "keep" if "keep" in new else "junk" if is_copy else None
            yield from self._answer(features, verdict)
            is_record = bool(self.table.repeat)
            field.shown = score(features, weights[is_record]) > 0 if weights else verdict in ("true", "keep", "fine")
            if field.shown:
                given |= Counter(matches)

    def tables(self) -> Iterator[Choice]:
        tables = table_features(self.judge.outline)
        if any(credits := [draft in self.right for draft in tables]):
            yield Choice(list(tables.values()), credits, self.weight, self.fold)
