"""The training loop that all networks share."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from roadrunner.learn.cleaning import CleanNode, CleanPage

T = TypeVar("T")

# The learning rate rises over this part of the training, then falls to nothing.
_WARM_UP = 0.1
_LONGEST_GRADIENT = 1.0
_SECONDS_BETWEEN_REPORTS = 20
# How far rare columns are made up for: 0 not at all, 1 wholly.
_BALANCE = 0.5


class LabelledPage(NamedTuple):
    page: CleanPage
    values: dict[CleanNode, int]  # the number of each value's column
    unknown: frozenset[int]  # the columns whose label was not found, so that any node may be their value


@dataclass
class Trainer:
    random: Random
    device: torch.device
    say: Callable[[str], None]
    epochs: int | None = None  # if the user says how many

    def steps(self, in_epoch: float, usual_epochs: int, limits: tuple[int, int]) -> int:
        """A few pages need the fewest steps to teach anything, and the most steps limit the time that many take."""
        if self.epochs:
            return ceil(self.epochs * in_epoch)
        return max(limits[0], min(ceil(usual_epochs * in_epoch), limits[1]))

    def batches(self, items: Iterable[T], size: int) -> Iterator[list[T]]:
        shuffled = list(items)
        self.random.shuffle(shuffled)
        return (shuffled[at : at + size] for at in range(0, len(shuffled), size))

    def fit(
        self,
        stage: str,
        network: nn.Module,
        rates: Sequence[tuple[Iterable[nn.Parameter], float]],
        batches: Iterable[T],
        steps: int,
        loss_of: Callable[[T], Tensor],
    ) -> None:
        """Takes `steps` of the batches. `rates` has the highest learning rate for each group of parameters."""
        network.to(self.device).train()
        optimizer = torch.optim.AdamW([{"params": list(group), "lr": rate} for group, rate in rates], fused=True)
        started = reported = time.monotonic()
        losses = []
        for step, batch in zip(range(1, steps + 1), batches, strict=False):
            for group, (_, rate) in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * min(1, step / (_WARM_UP * steps), (steps + 1 - step) / ((1 - _WARM_UP) * steps))
            loss = loss_of(batch)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT)
            optimizer.step()
            losses.append(loss.item())
            if (now := time.monotonic()) > reported + _SECONDS_BETWEEN_REPORTS or step == steps:
                left = f", about {(now - started) * (steps / step - 1) / 60:.1f} minutes left" * (step < steps)
                self.say(f"{stage}: {step / steps:.0%}, loss {sum(losses) / len(losses):.3f}{left}")
                reported, losses = now, []
        network.eval()


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def allowed_classes(labelled: LabelledPage, nodes: Sequence[CleanNode], columns: int) -> Tensor:
    """For each node, the classes that are right: one for each column, and a last one for no value."""
    allowed = torch.zeros(len(nodes), columns + 1, dtype=torch.bool)
    allowed[:, [*labelled.unknown, columns]] = True
    for row, node in enumerate(nodes):
        if node in labelled.values:
            allowed[row] = torch.arange(columns + 1) == labelled.values[node]
    return allowed


def class_weights(allowed: Tensor) -> Tensor:
    """From the right classes of all nodes. A page's one title counts for as much as several items of its list."""
    counts = allowed[~allowed[:, -1]].sum(0).clamp(min=1)
    return (counts.max() / counts) ** _BALANCE


def class_losses(logits: Tensor, allowed: Tensor, weights: Tensor) -> Tensor:
    """Each node's cross-entropy, where more than one class may be right."""
    allowed, weights = allowed.to(logits.device), weights.to(logits.device)
    losses = logits.logsumexp(-1) - logits.masked_fill(~allowed, -torch.inf).logsumexp(-1)
    return losses * torch.where(allowed[:, -1], 1, (allowed * weights).sum(1))
