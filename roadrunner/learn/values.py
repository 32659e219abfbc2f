"""From the probabilities of a page's nodes to the values of its row."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from roadrunner.learn.cleaning import LINE, CleanNode
from roadrunner.learn.finding import likeness, plain_words

# A value that is less likely than this is not given.
SURE = 0.35
# A node that is less likely than this is not looked at.
POSSIBLE = 0.01
# An item is judged this much by the others that stand in a like place.
_LIKE_PLACES_WEIGHT = 0.5
_ITEM_SURE = 0.5
# A page may show a list again, for print or in other units. Then this share of the items agree this well with others.
_REPEATED, _SAME_ITEM = 0.9, 0.6
# Fewer items may agree with others by chance, so they are judged with all that stand in like places.
_SHORTEST_RUN = 3
_BULLETS = "▢□☐•·✓ "

Chances = dict[CleanNode, float]  # in page order


class Attribute(NamedTuple):
    """A column of the labels, and what training saw of it."""

    name: str
    is_list: bool = False
    is_prose: bool = False  # a value may go on over several lines
    varies: bool = False  # pages of one site have different values
    prefixes: Sequence[str] = ()  # what pages write before the value, such as `By`
    suffixes: Sequence[str] = ()

    def trimmed(self, text: str) -> str:
        for prefix in self.prefixes:
            if text.lower().startswith(prefix) and len(text) > len(prefix):
                text = text[len(prefix) :]
        for suffix in self.suffixes:
            if text.lower().endswith(suffix) and len(text) > len(suffix):
                text = text[: -len(suffix)]
        return text.strip()


class Guess(NamedTuple):
    nodes: list[CleanNode]
    chance: float

    def items(self, attribute: Attribute) -> list[str]:
        """None if the guess is unsure, and one unless it is a list."""
        if self.chance < SURE:
            return []
        if not attribute.is_list:
            return [attribute.trimmed(" ".join(node.text for node in self.nodes))]
        items = (" ".join(node.text for node in nodes) for _, nodes in groupby(self.nodes, _item_of))
        return [item.lstrip(_BULLETS) or item for item in items]


def best_guess(attribute: Attribute, chances: Chances) -> Guess:
    return _list(chances) if attribute.is_list else _single(attribute, chances)


def _single(attribute: Attribute, chances: Chances) -> Guess:
    node = max(chances, key=chances.__getitem__, default=None)
    if node is None or chances[node] <= POSSIBLE:
        return Guess([], 0)
    if not (attribute.is_prose and node.parent and node.kind == LINE):
        return Guess([node], chances[node])

    def goes_on(other: CleanNode) -> bool:
        return other.path == node.path and chances.get(other, 0) >= _ITEM_SURE

    before = takewhile(goes_on, reversed(node.parent.children[: node.sibling]))
    after = takewhile(goes_on, node.parent.children[node.sibling + 1 :])
    return Guess([*reversed(list(before)), node, *after], chances[node])


def _list(own: Chances) -> Guess:
    alike: dict[object, list[float]] = {}
    for node, chance in own.items():
        alike.setdefault((node.path, node.parent), []).append(chance)
    means = {place: sum(each) / len(each) for place, each in alike.items()}
    chances = {
        node: chance + _LIKE_PLACES_WEIGHT * (means[node.path, node.parent] - chance) for node, chance in own.items()
    }
    chosen: list[CleanNode] = []
    for node, chance in chances.items():
        if chance >= _ITEM_SURE and not (chosen and chosen[-1].holds(node)):
            chosen.append(node)
    chosen = _without_repeats(chosen, chances)
    return Guess(chosen, sum(chances[node] for node in chosen) / len(chosen) if chosen else 0)


def _without_repeats(nodes: Sequence[CleanNode], chances: Chances) -> list[CleanNode]:
    siblings = Counter(node.parent for node in nodes)
    runs: dict[object, list[CleanNode]] = {}
    for node in nodes:
        runs.setdefault(node.parent if siblings[node.parent] >= _SHORTEST_RUN else node.path, []).append(node)
    kept: list[CleanNode] = []
    words = {node: Counter(plain_words(node.text)) for node in nodes}
    for run in sorted(runs.values(), key=lambda run: -sum(chances[node] ** 2 * len(node.text) for node in run)):
        repeats = sum(any(likeness(words[node], words[other]) >= _SAME_ITEM for other in kept) for node in run)
        if repeats < _REPEATED * len(run) or _item_of(run[0]) in map(_item_of, kept):
            kept += run
    return sorted(kept, key=lambda node: node.index)


def _item_of(node: CleanNode) -> CleanNode:
    """The cells of a table row, or the blocks of a list item, are one item."""
    parent = node.parent
    is_part = parent and node.kind == LINE and {"li", "tr"}.isdisjoint(node.tags)
    return parent if parent and is_part and not {"li", "tr"}.isdisjoint(parent.tags) else node
