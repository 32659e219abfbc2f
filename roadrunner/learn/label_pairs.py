"""DOM-LM, fine-tuned to find any label with its value, with no fixed columns. The paper calls this OpenIE."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from roadrunner.learn.cleaning import CleanNode, CleanPage
from roadrunner.learn.finding import Finder, Tally
from roadrunner.learn.fitting import Trainer
from roadrunner.learn.label_table import LabelledRows
from roadrunner.learn.tree_encoder import TreeEncoder
from roadrunner.learn.windows import Window
from roadrunner.schema.model import AND

# The size in which a label and a value are compared.
_MATCH = 64
# Nodes that are farther apart count as this far.
_FARTHEST = 6
# The logit that a node starts with, as few are labels or values.
_RARE = -3
# A label and its value must be in one subtree, so subtrees overlap more.
SIZES = {"window": 96, "stride": 64, "text tokens": 12, "mark tokens": 1}

Pair = tuple[CleanNode, CleanNode]


def found_pairs(labelled: LabelledRows, tally: Tally) -> set[Pair]:
    """Of the places that show a label and its value, the closest two."""
    finder, pairs = Finder(labelled.page), set()
    for label, cell in labelled.rows:
        labels = [showing[0] for showing in finder.showings(label)]
        for value in filter(None, cell.split(AND)):
            ways = [(own, nodes) for nodes in finder.showings(value) for own in labels if not own.holds(nodes[0])]
            tally.add("value", labelled.name, bool(ways))
            if ways:
                own, nodes = min(ways, key=lambda way: abs(way[1][0].index - way[0].index - 0.5))
                pairs |= {(own, node) for node in nodes}
    return pairs


class _PairHead(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.roles, self.match, self.pair = nn.Linear(size, 2), nn.Linear(size, 2 * _MATCH), nn.Linear(3, 1)
        nn.init.constant_(self.roles.bias, _RARE)
        nn.init.ones_(self.pair.weight)
        # A few pages cannot teach the encoder that a value mostly follows its label closely, so the head starts there.
        self.distances = nn.Parameter(-_RARE - (torch.arange(-_FARTHEST, _FARTHEST + 1) - 1.25).abs() * 2)

    def forward(self, nodes: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each node as a label and as a value, and of each label and value as a pair."""
        roles = self.roles(nodes)
        as_label, as_value = self.match(nodes).chunk(2, 1)
        order = torch.arange(len(nodes), device=nodes.device)
        distances = self.distances[(order - order.unsqueeze(1)).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST]
        parts = roles[:, :1], roles[:, 1], as_label @ as_value.T / _MATCH**0.5 + distances
        return roles, self.pair(torch.stack([part.expand_as(distances) for part in parts], 2))[:, :, 0]


class PairReader(nn.Module):
    def __init__(self, settings: dict[str, Any], encoder: TreeEncoder | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder or TreeEncoder(settings)
        self.head = _PairHead(self.encoder.size)

    @torch.no_grad()
    def labels_and_values(self, page: CleanPage) -> list[tuple[str, str]]:
        """Each value with its likeliest label."""
        best: dict[CleanNode, tuple[float, str]] = {}
        for window, vectors in self.encoder.read(self.encoder.cutter.windows(page)):
            roles, pairs = self.head(vectors[window.starts])
            for i, j in ((pairs > 0) & (roles[:, :1] > 0) & (roles[:, 1] > 0)).nonzero().tolist():
                label, value = window.nodes[i], window.nodes[j]
                if label.text and value.text and not label.holds(value) and not value.holds(label):
                    best[value] = max(best.get(value, (0, "")), (float(pairs[i, j]), label.text.rstrip(":： ")))
        return list(dict.fromkeys((best[node][1], node.text) for node in page.texts if node in best))

    @classmethod
    def trained(
        cls, encoder: TreeEncoder, pages: Sequence[tuple[CleanPage, set[Pair]]], trainer: Trainer
    ) -> "PairReader":
        model = cls(encoder.settings, encoder)
        examples = [
            (window, *_wanted(window, pairs)) for page, pairs in pages for window in encoder.cutter.windows(page)
        ]

        def losses_of(batch: list[int]) -> Tensor:
            losses = []
            for at, vectors in zip(batch, encoder([examples[at][0] for at in batch]), strict=True):
                window, *wanted = examples[at]
                losses += [
                    nn.functional.binary_cross_entropy_with_logits(logits, right.to(logits), reduction="sum")
                    for logits, right in zip(model.head(vectors[window.starts]), wanted, strict=True)
                ]
            return torch.stack(losses).view(len(batch), -1).sum(1)

        encoder.fine_tune(model.head, [bool(roles.any()) for _, roles, _ in examples], losses_of, trainer)
        return model.eval()


def _wanted(window: Window, pairs: set[Pair]) -> tuple[Tensor, Tensor]:
    labels, values = {label for label, _ in pairs}, {value for _, value in pairs}
    roles = [[node in labels, node in values] for node in window.nodes]
    return torch.tensor(roles), torch.tensor([[(a, b) in pairs for b in window.nodes] for a in window.nodes])
