"""FreeDOM's vote across the pages of a site, which mostly have a value at the same XPath."""

from collections import Counter
from collections.abc import Sequence

from roadrunner.learn.cleaning import CleanNode
from roadrunner.learn.values import POSSIBLE, Attribute, Chances, Guess, best_guess

# Of two pages that disagree, neither is outvoted.
_FEWEST_VOTERS = 3


def voted(attribute: Attribute, pages: Sequence[Chances]) -> list[Guess]:
    """A guess for each page of one site."""
    if attribute.varies and len(pages) >= _FEWEST_VOTERS:
        pages = _without_template(pages)
    guesses = [best_guess(attribute, chances) for chances in pages]
    if attribute.is_list or len(pages) < _FEWEST_VOTERS:
        return guesses
    votes = Counter(guess.nodes[0].xpath for guess in guesses if len(guess.nodes) == 1)
    xpath, count = votes.most_common(1)[0] if votes else ("", 0)
    if 2 * count <= len(pages):
        return guesses
    chance = sum(guess.chance for guess in guesses if [node.xpath for node in guess.nodes] == [xpath]) / count
    for number, (chances, guess) in enumerate(zip(pages, guesses, strict=True)):
        # Where a page lacks a row, its XPath leads to the next row's value, which the model then rules out.
        there = [node for node in chances if node.xpath == xpath and chances[node] > POSSIBLE]
        if there and len(guess.nodes) <= 1:
            guesses[number] = Guess(there, max(chance, chances[there[0]]))
    return guesses


def _without_template(pages: Sequence[Chances]) -> list[Chances]:
    """A text that stands on all pages alike is no value, unless the pages are copies."""

    def key(node: CleanNode) -> tuple[str, str]:
        return node.xpath, node.text

    fixed = set.intersection(*({key(node) for node in chances} for chances in pages))
    varying = [{node: chance for node, chance in chances.items() if key(node) not in fixed} for chances in pages]
    return varying if any(chance > POSSIBLE for chances in varying for chance in chances.values()) else list(pages)
