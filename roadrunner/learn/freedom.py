"""FreeDOM (Lin, Sheng, Vo and Tata, 2020): a node encoder, then a network over pairs of nodes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from roadrunner.learn.cleaning import CleanPage
from roadrunner.learn.fitting import LabelledPage, Trainer, allowed_classes
from roadrunner.learn.node_encoder import Lexicon, NodeEncoder, tokens_in
from roadrunner.learn.pair_network import PairNetwork, pairs_of
from roadrunner.learn.traits import Vocabulary, known_traits

# A node encoder makes no mistakes on the sites that it learnt from, which would leave the second stage nothing to
# learn. So there are several, and each leaves out a part of the sites, for the second stage to see it fail on.
# With fewer sites than that there is one encoder and no second stage, which would only learn those sites by heart.
ENCODERS = 3
_MOST_WORDS, _MOST_CHARACTERS = 30_000, 2000


class FreeDom(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.settings = settings
        self._lexicon = Lexicon(*(Vocabulary(settings[name]) for name in ("words", "characters", "traits")))
        self._encoders = [NodeEncoder(self._lexicon, settings["columns"]) for _ in range(settings["encoders"])]
        self.encoders = nn.ModuleList(self._encoders)
        self.pairs = PairNetwork(len(self._lexicon.traits), settings["columns"])

    @torch.no_grad()
    def stages(self, page: CleanPage) -> tuple[Tensor, Tensor]:
        """The probability of each of the page's texts for each column, after the first stage and after the second."""
        tokens: dict[str, int] = {}
        inputs = self._lexicon.inputs(page, tokens)
        spellings = self._lexicon.spellings(tokens)
        logs = torch.stack([encoder.read(inputs, spellings) for encoder in self._encoders]).mean(0).log_softmax(1)
        first = logs[:, :-1].exp()
        if len(self._encoders) == 1:
            return first, first
        pairs = pairs_of(page, logs, inputs.traits, self._lexicon.traits)
        second = torch.zeros_like(first)
        second[pairs.rows, pairs.columns] = self.pairs(pairs)[1].sigmoid().cpu()
        return first, second

    def chances(self, page: CleanPage) -> Tensor:
        return self.stages(page)[1]

    @classmethod
    def trained(cls, pages: Sequence[LabelledPage], columns: int, trainer: Trainer) -> "FreeDom":
        sites = {site: number for number, site in enumerate(dict.fromkeys(each.page.site for each in pages))}
        folds = [sites[each.page.site] % ENCODERS if len(sites) >= ENCODERS else 0 for each in pages]
        model = cls(_vocabularies([each.page for each in pages]) | {"columns": columns, "encoders": max(folds) + 1})
        tokens: dict[str, int] = {}
        inputs = [model._lexicon.inputs(each.page, tokens) for each in pages]
        spellings = model._lexicon.spellings(tokens)
        allowed = [allowed_classes(each, each.page.texts, columns) for each in pages]
        for number, encoder in enumerate(model._encoders):
            taken = [at for at, fold in enumerate(folds) if fold != number or not any(folds)]
            stage = f"node encoder {number + 1} of {len(model._encoders)}"
            encoder.learn(stage, [(inputs[at], allowed[at]) for at in taken], spellings, trainer)
        if not any(folds):
            return model.eval()
        pairs = [
            pairs_of(each.page, model._encoders[fold].read(nodes, spellings), nodes.traits, model._lexicon.traits)
            for each, nodes, fold in zip(pages, inputs, folds, strict=True)
        ]
        model.pairs.learn(list(zip(pages, pairs, strict=True)), trainer)
        return model.eval()


def _vocabularies(pages: Sequence[CleanPage]) -> dict[str, Any]:
    texts = [(page.site, " ".join(node.text for node in page.lines)) for page in pages]
    return {
        "words": Vocabulary.of_sites(((site, tokens_in(text.lower())) for site, text in texts), _MOST_WORDS).words,
        "characters": Vocabulary.of_sites(texts, _MOST_CHARACTERS).words,
        "traits": known_traits(pages).words,
    }
