"""DOM-LM (Deng, Shiralkar, Lockard, Huang and Sun, 2022), fine-tuned to give the values of fixed columns."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from roadrunner.learn.cleaning import CleanPage
from roadrunner.learn.fitting import LabelledPage, Trainer, allowed_classes, class_losses, class_weights
from roadrunner.learn.tree_encoder import TreeEncoder, tag_places
from roadrunner.learn.windows import Window

# In tokens: a subtree, what is new in it, and what is read of a node's text and marks.
SIZES = {"window": 96, "stride": 80, "text tokens": 12, "mark tokens": 1}


class DomLm(nn.Module):
    def __init__(self, settings: dict[str, Any], encoder: TreeEncoder | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder or TreeEncoder(settings)
        size = self.encoder.size
        self.head = nn.Sequential(nn.Linear(size, size), nn.GELU(), nn.Linear(size, settings["columns"] + 1))

    @torch.no_grad()
    def chances(self, page: CleanPage) -> Tensor:
        """The probability of each of the page's texts for each column. Windows that overlap have an equal say."""
        sums = torch.zeros(len(page.nodes), self.settings["columns"] + 1)
        for window, vectors in self.encoder.read(self.encoder.cutter.windows(page)):
            sums[[node.index for node in window.nodes]] += self.head(vectors[window.starts]).softmax(1).cpu()
        return (sums / sums.sum(1, keepdim=True))[[node.index for node in page.texts], :-1]

    @classmethod
    def trained(cls, encoder: TreeEncoder, pages: Sequence[LabelledPage], columns: int, trainer: Trainer) -> "DomLm":
        model = cls(encoder.settings | {"columns": columns}, encoder)
        examples: list[tuple[Window, Tensor]] = [
            (window, allowed_classes(each, window.nodes, columns))
            for each in pages
            for window in encoder.cutter.windows(each.page)
        ]
        weights = class_weights(torch.cat([allowed for _, allowed in examples]))

        def losses_of(batch: list[int]) -> Tensor:
            windows = [examples[at][0] for at in batch]
            allowed = torch.cat([examples[at][1] for at in batch])
            rows, starts = tag_places(windows, trainer.device)
            losses = class_losses(model.head(encoder(windows)[rows, starts]), allowed, weights)
            return torch.zeros(len(batch), device=trainer.device).index_add(0, rows, losses)

        encoder.fine_tune(model.head, [not allowed[:, -1].all() for _, allowed in examples], losses_of, trainer)
        return model.eval()
