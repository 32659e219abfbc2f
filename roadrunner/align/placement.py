"""Where each child of an element stands among its slots, and what had to be read to tell."""

from dataclasses import dataclass, field
from typing import NamedTuple

from roadrunner.align.automaton import Step
from roadrunner.page.kinds import FILLER
from roadrunner.page.tokens import Item

Gains = dict[int, int]  # points by position
Answer = tuple[int, ...]
UNKNOWN = -1


class Question(NamedTuple):
    """Asks for the inside points of some children in each of some positions."""

    start: int
    stop: int  # 0 asks about the content of the child at `start`
    positions: tuple[int, ...]
    of_values: bool = False  # asks instead what the surprise of their text costs there, or UNKNOWN


@dataclass
class Placement:
    items: list[Item]
    gains: list[Gains]
    steps: dict[int, Step] = field(default_factory=dict)  # by item
    missing: list[int] = field(default_factory=list)  # required positions that are empty
    bare: dict[int, tuple[int, int]] = field(default_factory=dict)  # items that lost their element: stop and position
    tied: list[int] = field(default_factory=list)  # positions left empty, as two readings are equally good
    refused: set[int] = field(default_factory=set)  # items whose values showed that they have no place
    answers: dict[Question, Answer] = field(default_factory=dict)  # all that it knows of content, in order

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
