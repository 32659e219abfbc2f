"""FreeDOM's first stage, which classifies each node by its text, the text before it and its discrete features."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from roadrunner.learn.cleaning import CleanPage
from roadrunner.learn.fitting import Lessons, Pace, Trainer, class_losses, class_weights, device_of
from roadrunner.learn.traits import BAGS, PADDING, UNKNOWN, Vocabulary, traits_of

# The paper's sizes.
_CHARACTER, _WORD, _FILTERS, _KERNEL, _TEXT, _TRAIT, _HIDDEN = 100, 100, 50, 3, 100, 30, 100
_WORDS_BEFORE = 10
DROPOUT, RATE = 0.3, 0.002
# The start of a text or word tells its kind.
_WORDS, _CHARACTERS = 16, 12
# In training, this share of words and traits is hidden, as a new site has many that were never seen.
_HIDDEN_SHARE = 0.2
_PACE, _BATCH_TO_READ = Pace(batch=64, epochs=4, fewest_steps=300, most_steps=5000), 1024
_HARD_LOSS, _EASY_FOR_A_VALUE = 0.05, 5
_TOKEN = re.compile(r"\w+|\S")


class NodeInputs(NamedTuple):
    """A row for each node."""

    words: Tensor  # its own, then those before it, as rows of `spellings`
    traits: Tensor


class Lexicon:
    """Turns pages into numbers."""

    def __init__(self, words: Vocabulary, characters: Vocabulary, traits: Vocabulary) -> None:
        self.words, self.characters, self.traits = words, characters, traits

    def inputs(self, page: CleanPage, tokens: dict[str, int]) -> NodeInputs:
        """`tokens` numbers the tokens as they are written, from 1, and gains the page's."""
        traits, rows = traits_of(page), []
        before = [PADDING] * _WORDS_BEFORE
        for node in page.texts:
            own = [tokens.setdefault(token, len(tokens) + 1) for token in tokens_in(node.text)]
            rows.append((own + [PADDING] * _WORDS)[:_WORDS] + before)
            if not node.children:
                before = (before + own)[-_WORDS_BEFORE:]
        bags = [self.traits.of_bags(traits[node]) for node in page.texts]
        return NodeInputs(torch.tensor(rows, dtype=torch.int32), torch.tensor(bags, dtype=torch.int32))

    def spellings(self, tokens: dict[str, int]) -> Tensor:
        """For each token, the number of its word and then those of its characters."""
        rows = [[self.words.number(token.lower()), *self.characters.numbers(token, _CHARACTERS)] for token in tokens]
        return torch.tensor([[PADDING] * (1 + _CHARACTERS), *rows], dtype=torch.int32)


def tokens_in(text: str) -> list[str]:
    return _TOKEN.findall(text)


def partly_hidden(numbers: Tensor, instead: int) -> Tensor:
    return numbers.masked_fill(torch.rand(numbers.shape, device=numbers.device) < _HIDDEN_SHARE, instead)


class TraitPool(nn.Module):
    """The largest of each bag's embeddings, side by side."""

    size = _TRAIT * len(BAGS)

    def __init__(self, traits: int) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag(traits, _TRAIT, mode="max", padding_idx=PADDING)
        nn.init.normal_(self.embedding.weight, std=0.1)

    def forward(self, traits: Tensor) -> Tensor:
        traits = partly_hidden(traits, PADDING) if self.training else traits
        return torch.cat([self.embedding(bag) for bag in torch.split(traits.long(), list(BAGS.values()), 1)], 1)


class NodeEncoder(nn.Module):
    def __init__(self, lexicon: Lexicon, columns: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(len(lexicon.characters), _CHARACTER, PADDING)
        self.cnn = nn.Conv1d(_CHARACTER, _FILTERS, _KERNEL, padding="same")
        self.words = nn.Embedding(len(lexicon.words), _WORD)
        nn.init.normal_(self.words.weight, std=0.1)
        self.lstm = nn.LSTM(_WORD + _FILTERS, _TEXT // 2, batch_first=True, bidirectional=True)
        self.traits = TraitPool(len(lexicon.traits))
        self.classifier = nn.Sequential(
            nn.Dropout(DROPOUT),
            nn.Linear(2 * _TEXT + TraitPool.size, _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, columns + 1),
        )

    def forward(self, nodes: NodeInputs, spellings: Tensor) -> Tensor:
        device = device_of(self)
        distinct, places = torch.unique(nodes.words, return_inverse=True)
        spelt, places = spellings[distinct].to(device), places.to(device)
        shapes = self.cnn(self.characters(spelt[:, 1:]).transpose(1, 2)).amax(2).tanh()
        words = partly_hidden(spelt[:, 0], UNKNOWN) if self.training else spelt[:, 0]
        tokens = nn.functional.embedding(places, torch.cat([self.words(words), shapes], 1))
        present = (nodes.words != PADDING).unsqueeze(2).to(device)
        texts = [
            (self.lstm(text * mask)[0] * mask).sum(1) / mask.sum(1).clamp(min=1)
            for text, mask in zip(torch.split(tokens, _WORDS, 1), torch.split(present, _WORDS, 1), strict=True)
        ]
        logits: Tensor = self.classifier(torch.cat([*texts, self.traits(nodes.traits.to(device))], 1))
        return logits

    @torch.no_grad()
    def read(self, nodes: NodeInputs, spellings: Tensor) -> Tensor:
        """The logarithm of each class's probability."""
        parts = zip(*(torch.split(each, _BATCH_TO_READ) for each in nodes), strict=True)
        return torch.cat([self(NodeInputs(*part), spellings).log_softmax(1).cpu() for part in parts])

    def learn(
        self, stage: str, pages: Sequence[tuple[NodeInputs, Tensor]], spellings: Tensor, trainer: Trainer
    ) -> None:
        """Each page comes with the classes that are right for its nodes."""
        nodes = NodeInputs(*map(torch.cat, zip(*(inputs for inputs, _ in pages), strict=True)))
        allowed = torch.cat([classes for _, classes in pages])
        weights = class_weights(allowed)

        def losses_of(rows: list[int]) -> Tensor:
            logits = self(NodeInputs(nodes.words[rows], nodes.traits[rows]), spellings)
            return class_losses(logits, allowed[rows], weights)

        lessons = Lessons((~allowed[:, -1]).tolist(), _HARD_LOSS, _EASY_FOR_A_VALUE)
        trainer.fit(stage, self, [(self.parameters(), RATE)], lessons, _PACE, losses_of)
