"""Finds the nodes of a page that show a label's value."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from roadrunner.learn.cleaning import CleanNode, CleanPage
from roadrunner.page.words import words_in

# A node shows a value if their words agree this well. Labels often lack a note or a number that the page has.
_ALIKE = 0.75
# A node that holds a value, and more, shows it if it has at most so many other words, as in `Written by Ada Byrne`.
_MOST_OTHER_WORDS = 4

Words = tuple[str, ...]
# The nodes that together show a value once.
Showing = list[CleanNode]


def plain_words(text: str) -> Words:
    return words_in(unicodedata.normalize("NFKC", text))


def likeness(one: Counter[str], other: Counter[str]) -> float:
    """The F1 of two bags of words."""
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


class Tally:
    """Counts the labels that were found on their pages, and those that were not."""

    def __init__(self) -> None:
        self.found: Counter[str] = Counter()
        self.missed: dict[str, list[str]] = {}  # the pages, by column

    def add(self, column: str, page: str, is_found: bool) -> None:
        if is_found:
            self.found[column] += 1
        else:
            self.missed.setdefault(column, []).append(page)


class Finder:
    def __init__(self, page: CleanPage) -> None:
        self._words = {node: plain_words(node.text) for node in page.texts}
        self._bags = {node: Counter(words) for node, words in self._words.items() if words}
        self._lines = [line for line in page.lines if self._words[line]]
        # Without spaces, since markup decides where they fall.
        letters = ["".join(self._words[line]) for line in self._lines]
        self._letters, self._starts = "".join(letters), [0, *accumulate(map(len, letters))]

    def showings(self, value: str) -> list[Showing]:
        """Each place that shows the value. A looser way to match is tried only if the stricter ones find nothing."""
        words = plain_words(value)
        if not words:
            return []
        for way in self._equal, self._spread, self._alike, self._within:
            if found := list(way(words)):
                return found
        return []

    def list_nodes(self, items: Sequence[str]) -> list[CleanNode]:
        """The nodes that show a list; none unless most of its items are found."""
        found = [showings for showings in map(self.showings, items) if showings]
        if 2 * len(found) <= len(items):
            return [node for showing in self.showings(" ".join(items)) for node in showing]
        # `salt` is an ingredient where it stands among the others, and not where a step links to it.
        shared = Counter(path for showings in found for path in {showing[0].path for showing in showings})
        nodes = []
        for showings in found:
            most = max(shared[showing[0].path] for showing in showings)
            nodes += [node for showing in showings if 2 * shared[showing[0].path] > most for node in showing]
        return nodes

    def _equal(self, words: Words) -> Iterator[Showing]:
        letters = "".join(words)
        return _outermost([node for node in self._bags if "".join(self._words[node]) == letters])

    def _spread(self, words: Words) -> Iterator[Showing]:
        """Over several lines, of which it fills the greater part."""
        letters = "".join(words)
        at = self._letters.find(letters)
        while at >= 0:
            end = at + len(letters)
            lines = [
                self._lines[number]
                for number in range(bisect_right(self._starts, at) - 1, bisect_left(self._starts, end))
                if 2 * (min(end, self._starts[number + 1]) - max(at, self._starts[number]))
                > self._starts[number + 1] - self._starts[number]
            ]
            if len(lines) > 1:
                yield lines
            at = self._letters.find(letters, end)

    def _alike(self, words: Words) -> Iterator[Showing]:
        bag = Counter(words)
        near = (node for node in self._bags if len(words) / 2 < len(self._words[node]) < 2 * len(words))
        scores = {node: likeness(bag, self._bags[node]) for node in near}
        best = max([*scores.values(), _ALIKE])
        return _outermost([node for node, score in scores.items() if score == best])

    def _within(self, words: Words) -> Iterator[Showing]:
        """In the smallest nodes that hold it: with a few other words, or as a sentence or two of a paragraph."""
        phrase = f" {' '.join(words)} "
        holders = [node for node in self._bags if phrase in f" {' '.join(self._words[node])} "]
        size = min((len(self._words[node]) for node in holders), default=0)
        fits = size - len(words) <= _MOST_OTHER_WORDS or len(words) > 2 * _MOST_OTHER_WORDS
        return _outermost([node for node in holders if fits and len(self._words[node]) == size])


def _outermost(nodes: Sequence[CleanNode]) -> Iterator[Showing]:
    return ([node] for node in nodes if node.parent not in nodes)
