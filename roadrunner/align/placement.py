"""Where each child of an element stands among its slots, and what had to be read to tell."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from roadrunner.align.automaton import Step
from roadrunner.page.dom import TEXT
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import Item

Gains = dict[int, int]  # points by position
Answer = tuple[int, ...]
# What a nat of surprise costs in points. It is counted in steps, and up to a most, so that like pages share a plan.
A_NAT, A_STEP, MOST_COST = 36, 12, 288
UNKNOWN = -1


class Question(NamedTuple):
    """Asks for the inside points of some children in each of some positions."""

    start: int
    stop: int  # 0 asks about the content of the child at `start`
    positions: tuple[int, ...]
    of_values: bool = False  # asks instead what the surprise of their text costs there, or UNKNOWN


def cost_of(surprise: float | None) -> int:
    return UNKNOWN if surprise is None else min(MOST_COST, A_STEP * round(surprise * A_NAT / A_STEP))


@dataclass
class Placement:
    items: list[Item]
    gains: list[Gains]
    answer: Callable[[Question], Answer]
    answers: dict[Question, Answer]  # all that it knows of content, in order
    steps: dict[int, Step] = field(default_factory=dict)  # by item
    missing: list[int] = field(default_factory=list)  # required positions that are empty
    moved: dict[int, Step] = field(default_factory=dict)  # the steps that are out of the grammar's order
    bare: dict[int, tuple[int, int]] = field(default_factory=dict)  # items that lost their element: stop and position
    tied: list[int] = field(default_factory=list)  # positions left empty, as two readings are equally good
    refused: set[int] = field(default_factory=set)  # items whose values showed that they have no place
    # The items that were offered a position for their value alone, and whether their label has changed.
    stand_ins: dict[tuple[int, int], bool] = field(default_factory=dict)

    def gain(self, index: int) -> int:
        return self.gains[index].get(self.steps[index].position, 0) if index in self.steps else 0

    def strays(self) -> list[int]:
        """The items that have no place, separators apart."""
        covered = {index for start, (stop, _) in self.bare.items() for index in range(start, stop)}
        return [
            index
            for index, item in enumerate(self.items)
            if index not in self.steps and index not in covered and item.token.text != FILLER
        ]

    def in_order(self) -> list[int]:
        """The items that are neither separators nor line breaks."""
        return [index for index, (token, _, _) in enumerate(self.items) if token.text != FILLER and token.tag != "br"]

    def between(self, first: int, last: int, size: int) -> range:
        """The positions between those of the nearest placed items before `first` and after `last`."""
        placed = [index for index in self.in_order() if index in self.steps]
        before, after = [index for index in placed if index < first], [index for index in placed if index > last]
        return range(
            self.steps[before[-1]].position + 1 if before else 0, self.steps[after[0]].position if after else size
        )

    def inside(self, index: int, among: Iterable[int]) -> Gains:
        """The points for an item's content in each of these positions."""
        token, start, stop = self.items[index]
        return self.ask(Question(start, stop if token.tag == TEXT else 0, tuple(among)))

    def costs(self, first: int, last: int, among: Iterable[int]) -> Gains:
        """What the text of some items costs as the value in each of these positions."""
        return self.ask(Question(self.items[first].start, self.items[last].stop, tuple(among), of_values=True))

    def ask(self, question: Question) -> Gains:
        if question not in self.answers:
            self.answers[question] = self.answer(question)
        return dict(zip(question.positions, self.answers[question], strict=True))
