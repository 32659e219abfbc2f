"""Subtrees as DOM-LM's input: each node's tag, marks and text as tokens, with their positions in the tree."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from roadrunner.learn.cleaning import CleanNode, CleanPage
from roadrunner.learn.subtrees import subtrees
from roadrunner.learn.traits import PADDING, Vocabulary, traits_of

# The tree positions of a token: its node, its node's parent, the index among siblings, the depth and the tag.
TREE_POSITIONS = 5
# Later siblings and deeper nodes count as the last.
LAST_SIBLING, DEEPEST = 63, 63
# No tokenizer makes a token of more characters than this, on average, so the rest of a long text is not looked at.
_CHARACTERS_IN_TOKEN = 12


class Window(NamedTuple):
    """One subtree."""

    nodes: list[CleanNode]
    starts: list[int]  # of each node, the place of its first token, which is its tag
    tokens: Tensor
    positions: Tensor  # a row for each token
    traits: Tensor  # a row for each node
    spans: list[tuple[CleanNode, int, int] | None]  # of each token of a text, its characters there


class _Written(NamedTuple):
    tokens: list[int]
    spans: list[tuple[CleanNode, int, int] | None]


class WindowCutter:
    def __init__(self, tokenizer: Tokenizer, settings: dict[str, Any]) -> None:
        self.tokenizer, self._settings = tokenizer, settings
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # `[MASK]` on a page is text
        self.traits, self.tags = Vocabulary(settings["traits"]), Vocabulary(settings["tags"])

    def tokens_of(self, text: str) -> list[int]:
        tokens: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return tokens or [self._settings["start token"]]

    def windows(self, page: CleanPage) -> list[Window]:
        written = [self._written(node) for node in page.nodes]
        traits = torch.tensor([self.traits.of_bags(bags) for bags in traits_of(page).values()], dtype=torch.int32)
        sizes = [len(each.tokens) for each in written]
        trees = subtrees(page.nodes, sizes, self._settings["window"] - 1, self._settings["stride"])
        return [self._window(nodes, written, traits) for nodes in trees]

    def _written(self, node: CleanNode) -> _Written:
        # A mark of several tokens is mostly a build tool's hash.
        marks = (tokens[0] for tokens in map(self.tokens_of, node.marks) if len(tokens) == 1)
        tokens = [self.tokens_of(node.tag)[0], *islice(marks, self._settings["mark tokens"])]
        spans: list[tuple[CleanNode, int, int] | None] = [None] * len(tokens)
        if not node.children:
            most = self._settings["text tokens"]
            text = self.tokenizer.encode(node.text[: most * _CHARACTERS_IN_TOKEN], add_special_tokens=False)
            tokens += text.ids[:most]
            spans += [(node, start, end) for start, end in text.offsets[:most]]
        return _Written(tokens, spans)

    def _window(self, nodes: list[CleanNode], written: Sequence[_Written], traits: Tensor) -> Window:
        numbers: dict[CleanNode | None, int] = {node: number for number, node in enumerate(nodes, 1)}
        tokens, positions, starts = [self._settings["start token"]], [[PADDING] * TREE_POSITIONS], []
        spans: list[tuple[CleanNode, int, int] | None] = [None]
        for node in nodes:
            own = written[node.index]
            place = [numbers[node], numbers.get(node.parent, 0), min(node.sibling, LAST_SIBLING)]
            starts.append(len(tokens))
            tokens += own.tokens
            spans += own.spans
            positions += [[*place, min(node.depth, DEEPEST), self.tags.number(node.tag)]] * len(own.tokens)
        rows = [node.index for node in nodes]
        return Window(
            nodes, starts, torch.tensor(tokens), torch.tensor(positions, dtype=torch.int32), traits[rows], spans
        )


def after_question(question: Sequence[int], window: Window) -> Window:
    """The window with these tokens after its first."""
    size = len(question)
    return window._replace(
        starts=[start + size for start in window.starts],
        tokens=torch.cat([window.tokens[:1], torch.tensor(question), window.tokens[1:]]),
        positions=torch.nn.functional.pad(window.positions, (0, 0, size, 0)),
        spans=[*[None] * size, *window.spans],
    )
