"""FreeDOM's second stage, which judges a doubtful node by how it stands to the likely values of all columns."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from roadrunner.learn.cleaning import LINE, CleanNode, CleanPage
from roadrunner.learn.finding import plain_words
from roadrunner.learn.fitting import LabelledPage, Lessons, Pace, Trainer, device_of
from roadrunner.learn.node_encoder import DROPOUT, RATE, TraitPool
from roadrunner.learn.traits import Vocabulary, magnitude

# The paper's sizes: of an XPath's tags and a position, of the layers, and the number of positions.
_EMBEDDING, _HIDDEN, _POSITIONS = 30, 100, 100
# A column's candidates are its best nodes (the paper's m), and for the sake of lists all others that are possible.
_BEST, _POSSIBLE, _MOST_CANDIDATES = 10, 0.02, 200
# Each candidate is paired with this many of each column's best nodes.
_PIVOTS = 2
_XPATH_TAGS = 10
# Two nodes are related in these ways, each a number of which larger ones count as the largest.
_RELATIONS, _LARGEST = 6, 11
# What counts is the vote. The labels of the single pairs count this much beside it.
_PAIR_WEIGHT = 0.3
_PACE = Pace(batch=2, epochs=10, fewest_steps=300, most_steps=5000)
# What `_opinions` gives beside a node's own scores.
_OPINIONS = 15
# Logarithms of probabilities are cut off here, and scaled to about 1.
_LEAST_LOG = -12


class Pairs(NamedTuple):
    """Of one page. Each candidate is the head of a pair with each pivot."""

    rows: Tensor  # of each candidate, its row in the first stage
    columns: Tensor  # and the column that it is a candidate for
    opinions: Tensor  # what the first stage made of it and its neighbours
    traits: Tensor
    xpaths: Tensor
    positions: Tensor
    pivots: Tensor  # the candidates that are tails
    relations: Tensor  # by head and tail


def pairs_of(page: CleanPage, logs: Tensor, traits: Tensor, tags: Vocabulary) -> Pairs:
    """`logs` are the first stage's answers for the page's texts."""
    chances = logs[:, :-1].exp()
    chosen: list[tuple[int, int]] = []
    pivots: list[int] = []
    for column, own in enumerate(chances.T):
        size = min(max(_BEST, int((own > _POSSIBLE).sum())), _MOST_CANDIDATES, len(own))
        pivots += [len(chosen) + min(rank, size - 1) for rank in range(_PIVOTS)]
        chosen += [(row, column) for row in own.topk(size).indices.tolist()]
    rows, columns = torch.tensor(chosen).T
    nodes = [page.texts[row] for row, _ in chosen]
    xpaths = [(f"tags:{tag}" for each in node.lineage() for tag in reversed(each.tags)) for node in nodes]
    return Pairs(
        rows,
        columns,
        _opinions(page, logs, rows, columns),
        traits[rows],
        torch.tensor([tags.numbers(xpath, _XPATH_TAGS) for xpath in xpaths]),
        rows * _POSITIONS // len(page.texts),
        torch.tensor(pivots),
        _relations(nodes, [nodes[pivot] for pivot in pivots]),
    )


def _opinions(page: CleanPage, logs: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """A candidate's scores; and its own column's, on the page, in the lines around it and in nodes that are like it."""
    chances = logs.exp()
    lines = torch.tensor([node.kind == LINE for node in page.texts])
    of_lines = nn.functional.pad(chances[lines], (0, 0, 2, 2))
    around = [of_lines[lines.cumsum(0) + 1 + step] for step in (-2, -1, 0, 1, 2)]
    for keys in (
        [node.path for node in page.texts],
        [node.parent for node in page.texts],
        [plain_words(node.text) for node in page.texts],
    ):
        numbers: dict[object, int] = {}
        groups = torch.tensor([numbers.setdefault(key, len(numbers)) for key in keys]).unsqueeze(1).expand_as(chances)
        for way in "mean", "amax":
            around.append(chances.scatter_reduce(0, groups, chances, way, include_self=False).gather(0, groups))
    scaled = 1 - logs.clamp(min=_LEAST_LOG) / _LEAST_LOG
    around += [chances, scaled, chances / chances.sum(0).clamp(min=1e-6), scaled - scaled.amax(0)]
    return torch.cat([scaled[rows], torch.stack(around, 2)[rows, columns]], 1)


def _relations(heads: Sequence[CleanNode], tails: Sequence[CleanNode]) -> Tensor:
    words = {node: plain_words(node.text) for node in heads}

    def related(head: CleanNode, tail: CleanNode) -> list[int]:
        fork = next(each for each in head.lineage() if each.holds(tail))
        after = magnitude(head.index - tail.index)
        same = (head.path == tail.path) + 2 * (words[head] == words[tail]) + 4 * (head.marks == tail.marks)
        return [after, -after, head.depth - fork.depth, tail.depth - fork.depth, magnitude(fork.end - fork.index), same]

    table = torch.tensor([[related(head, tail) for tail in tails] for head in heads])
    return table.clamp(0, _LARGEST) + torch.arange(_RELATIONS) * (_LARGEST + 1)


class PairNetwork(nn.Module):
    def __init__(self, traits: int, columns: int) -> None:
        super().__init__()
        self.traits = TraitPool(traits)
        self.tags = nn.Embedding(traits, _EMBEDDING)
        self.xpath = nn.LSTM(_EMBEDDING, _HIDDEN // 2, batch_first=True, bidirectional=True)
        self.positions = nn.Embedding(_POSITIONS, _EMBEDDING)
        self.dropout = nn.Dropout(DROPOUT)
        self.opinions = nn.Linear(columns + 1 + _OPINIONS, _HIDDEN)
        self.columns = nn.Embedding(columns, _HIDDEN)
        # One layer over head and tail together, split so that each node is multiplied once.
        self.head, self.tail = (nn.Linear(TraitPool.size + 2 * _HIDDEN + _EMBEDDING, _HIDDEN) for _ in range(2))
        self.relations = nn.EmbeddingBag(_RELATIONS * (_LARGEST + 1), _HIDDEN, mode="sum")
        self.ranks = nn.Embedding(columns * _PIVOTS, _HIDDEN)
        self.pair = nn.Sequential(nn.ReLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU())
        self.labels = nn.Linear(_HIDDEN, 4)  # none-none, none-value, value-none, value-value
        self.vote = nn.Sequential(nn.Linear(2 * _HIDDEN, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))
        self.same_column = nn.Embedding(2, _HIDDEN)
        for table in self.positions, self.columns, self.relations, self.ranks, self.same_column:
            nn.init.normal_(table.weight, std=0.1)

    def forward(self, given: Pairs) -> tuple[Tensor, Tensor]:
        """The logits of each pair's labels, and of each candidate being a value, by the vote of its pairs."""
        pairs = Pairs(*(each.to(device_of(self)) for each in given))
        xpaths = self.xpath(self.tags(pairs.xpaths))[0].mean(1)
        markup = self.dropout(torch.cat([self.traits(pairs.traits), xpaths, self.positions(pairs.positions)], 1))
        opinions = (self.opinions(pairs.opinions) + self.columns(pairs.columns)).relu()
        nodes = torch.cat([opinions, markup], 1)
        relations = self.relations(pairs.relations.flatten(0, 1)).unflatten(0, pairs.relations.shape[:2])
        relations = relations + self.same_column((pairs.columns.unsqueeze(1) == pairs.columns[pairs.pivots]).long())
        tails = self.tail(nodes[pairs.pivots]) + self.ranks.weight
        hidden = self.pair(self.head(nodes).unsqueeze(1) + tails + relations)
        return self.labels(hidden), self.vote(torch.cat([hidden.mean(1), opinions], 1))[:, 0]

    def learn(self, pages: Sequence[tuple[LabelledPage, Pairs]], trainer: Trainer) -> None:
        def loss_of_page(labelled: LabelledPage, pairs: Pairs) -> Tensor:
            candidates = list(zip(pairs.rows.tolist(), pairs.columns.tolist(), strict=True))
            right = [labelled.values.get(labelled.page.texts[row]) == column for row, column in candidates]
            known = [column not in labelled.unknown for _, column in candidates]
            is_value, is_known = torch.tensor([right, known], device=trainer.device)
            labels, votes = self(pairs)
            wanted = 2 * is_value.unsqueeze(1) + is_value[pairs.pivots]
            of_pairs = nn.functional.cross_entropy(labels.transpose(1, 2), wanted, reduction="none").mean(1)
            of_votes = nn.functional.binary_cross_entropy_with_logits(votes, is_value.float(), reduction="none")
            return torch.mean((_PAIR_WEIGHT * of_pairs + of_votes) * is_known)

        def losses_of(batch: list[int]) -> Tensor:
            return torch.stack([loss_of_page(*pages[at]) for at in batch])

        trainer.fit("pair network", self, [(self.parameters(), RATE)], Lessons([True] * len(pages)), _PACE, losses_of)
