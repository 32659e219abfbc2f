"""The training loop that all networks share."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, inf
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn

from roadrunner.learn.cleaning import CleanNode, CleanPage

# The learning rate rises over this part of the training, then falls to nothing.
_WARM_UP = 0.1
_LONGEST_GRADIENT = 1.0
_SECONDS_BETWEEN_REPORTS = 20
# How far rare columns are made up for: 0 not at all, 1 wholly.
_BALANCE = 0.5
# An epoch has this share of the examples that hold no value and were last got right.
_EASY_SHARE = 0.2


class LabelledPage(NamedTuple):
    page: CleanPage
    values: dict[CleanNode, int]  # the number of each value's column
    unknown: set[int]  # the columns whose label was not found, so that any node may be their value


class Pace(NamedTuple):
    """A few pages need the fewest steps, and the most limit the time for many. Epochs that the user asks for win."""

    batch: int
    epochs: int
    fewest_steps: int
    most_steps: int


class Lessons:
    """The examples to learn from, by number. Nearly all are plainly no value, so an epoch has only some of those."""

    def __init__(self, has_value: Sequence[bool], hard_loss: float = inf, easy_for_a_value: float = inf) -> None:
        """An example with more than `hard_loss` comes again. Rare values come several times, to keep the ratio."""
        self.hard_loss, self.is_hard = hard_loss, [False] * len(has_value)
        self._has_value, values = has_value, [at for at, has in enumerate(has_value) if has]
        easy = _EASY_SHARE * (len(has_value) - len(values))
        self._again = values * int(easy / easy_for_a_value / max(1, len(values)))
        self.in_epoch = len(values) + len(self._again) + easy

    def batches(self, size: int, random: Random) -> Iterator[list[int]]:
        while True:
            own = (
                at for at, has in enumerate(self._has_value) if has or self.is_hard[at] or random.random() < _EASY_SHARE
            )
            epoch = [*own, *self._again]
            random.shuffle(epoch)
            yield from (epoch[at : at + size] for at in range(0, len(epoch), size))


@dataclass
class Trainer:
    random: Random
    device: torch.device
    say: Callable[[str], None]
    epochs: int | None = None  # if the user says how many

    def fit(
        self,
        stage: str,
        network: nn.Module,
        rates: Sequence[tuple[Iterable[nn.Parameter], float]],
        lessons: Lessons,
        pace: Pace,
        losses_of: Callable[[list[int]], Tensor],
    ) -> None:
        """`rates` has the highest learning rate for each group of parameters. Each example of a batch has a loss."""
        steps = ceil((self.epochs or pace.epochs) * lessons.in_epoch / pace.batch)
        steps = steps if self.epochs else max(pace.fewest_steps, min(steps, pace.most_steps))
        network.to(self.device).train()
        optimizer = torch.optim.AdamW([{"params": list(group), "lr": rate} for group, rate in rates], fused=True)
        started = reported = time.monotonic()
        losses = []
        for step, batch in zip(range(1, steps + 1), lessons.batches(pace.batch, self.random), strict=False):
            for group, (_, rate) in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * min(1, step / (_WARM_UP * steps), (steps + 1 - step) / ((1 - _WARM_UP) * steps))
            own = losses_of(batch)
            for at, is_hard in zip(batch, (own > lessons.hard_loss).tolist(), strict=True):
                lessons.is_hard[at] = is_hard
            optimizer.zero_grad()
            torch.autograd.backward(own.mean())
            nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT)
            optimizer.step()
            losses.append(own.mean().item())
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
