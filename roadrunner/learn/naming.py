"""Lets a model name the fields of a wrapper, by a vote over the sample."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from roadrunner.errors import RoadrunnerError, RoadrunnerWarning
from roadrunner.io.pages import Input, as_given
from roadrunner.learn.finding import likeness, plain_words
from roadrunner.page.parser import Parsing
from roadrunner.schema.model import AND
from roadrunner.wrapper import Wrapper

# Each of this many pages proposes the fields that have the model's values there.
_PROPOSERS = 4
# A page votes for a field whose words agree this well with the model's value.
_AGREED = 0.8

# For each column and page, the value or the items of the list.
Values = Mapping[str, Sequence[list[str]]]


class Naming(NamedTuple):
    found: bool
    description: str
    is_close: bool = False


def with_names(wrapper: Wrapper, sample: Sequence[Input], values: Values, how: Parsing) -> tuple[Wrapper, list[Naming]]:
    """A field gets a column's name if it has the model's value on at least half of the pages where there is one."""
    election = _Election(wrapper, sample, values, how)
    fullest = sorted(range(len(sample)), key=lambda at: -sum(bool(own[at]) for own in values.values()))
    with warnings.catch_warnings(action="ignore", category=RoadrunnerWarning):  # of choices that the vote settles
        proposals = [proposal for at in fullest[:_PROPOSERS] if (proposal := election.proposal(at))]
    if not proposals:
        raise RoadrunnerError(
            f"no field has what the model takes for {', '.join(values)}; check that the pages are of the model's kind"
        )
    named, votes = max(proposals, key=lambda proposal: proposal[1].total())
    namings = []
    for name, own in values.items():
        voters = sum(map(bool, own))
        if votes[name]:
            told = f"{name}: the field has the model's value on {votes[name]} of {voters} pages"
            namings.append(Naming(True, told, is_close=2 * votes[name] <= len(sample)))
        else:
            cause = "no field has the model's values" if voters else "the model is sure of no value"
            namings.append(Naming(False, f"{name} is left out: {cause}; add it with `roadrunner pick`"))
    return named, namings


class _Election:
    def __init__(self, wrapper: Wrapper, sample: Sequence[Input], values: Values, how: Parsing) -> None:
        self._wrapper, self._values = wrapper, values
        self._pages = [as_given(source) for source in sample]
        self._options: dict[str, Any] = asdict(how) | {"limits": how.limits}

    def proposal(self, at: int) -> tuple[Wrapper, Counter[str]] | None:
        """The wrapper that this page's values pick, with the votes for each of its columns."""
        examples = {}
        for name, own in self._values.items():
            # If the model has an item too many or too few, one item still shows which list is meant.
            ways = dict.fromkeys((AND.join(own[at]), own[at][len(own[at]) // 2])) if own[at] else ()
            if example := next((way for way in ways if (tried := self._picked(at, {name: way})) and tried[1]), None):
                examples[name] = example
        # A field that wins its vote alone may lose it beside the others.
        while examples:
            tried = self._picked(at, examples)
            if tried and len(tried[1]) == len(examples):
                return tried
            del examples[next(name for name in reversed(examples) if not tried or name not in tried[1])]
        return None

    def _picked(self, at: int, examples: Mapping[str, str]) -> tuple[Wrapper, Counter[str]] | None:
        wrapper, options = self._wrapper, self._options
        try:
            picked = wrapper.pick(self._pages[at], examples, pages=self._pages, main=wrapper.tables[0], **options)
        except RoadrunnerError:
            return None
        rows = [next(picked.rows([page], **options), {}) for page in self._pages]
        votes: Counter[str] = Counter()
        for name in examples:
            agreed = [
                _agree(row.get(name) or "", own) for row, own in zip(rows, self._values[name], strict=True) if own
            ]
            if 2 * sum(agreed) >= len(agreed):
                votes[name] = sum(agreed)
        return picked, votes


def _agree(cell: str, items: Sequence[str]) -> bool:
    return likeness(Counter(plain_words(cell)), Counter(plain_words(" ".join(items)))) >= _AGREED
