"""Ridge-regularized logistic and softmax regression over named features, by Newton's method."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

STEPS = 25
# Weights are kept to two decimals, and smaller ones than this are dropped.
SMALLEST = 0.05


class Choice(NamedTuple):
    """Rivals, of which one is taken. A question of yes or no is the choice between its features and none."""

    options: Sequence[Mapping[str, float]]
    credits: Sequence[float]  # how right each is
    weight: float
    fold: int | None  # with none, it is never left out


def yes_or_no(features: Mapping[str, float], truth: float, weight: float, fold: int | None) -> Choice:
    return Choice([features, {}], [truth, 1 - truth], weight, fold)


class Problem:
    def __init__(self, choices: Sequence[Choice], shares_credit: bool = False) -> None:
        """With `shares_credit`, any one right option will do; otherwise credits are the chances to aim for."""
        options = [option for choice in choices for option in choice.options]
        self.names = sorted({name for option in options for name, value in option.items() if value})
        index = {name: at for at, name in enumerate(self.names)}
        self.matrix = np.zeros((len(options), len(index)))
        for row, option in enumerate(options):
            for name, value in option.items():
                if value:
                    self.matrix[row, index[name]] = value
        sizes = [len(choice.options) for choice in choices]
        self.starts, self.owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(choices)), sizes)
        self.credits = np.array([credit for choice in choices for credit in choice.credits], dtype=float)
        self.weights = np.array([choice.weight for choice in choices])
        self.folds = np.array([-1 if choice.fold is None else choice.fold for choice in choices])
        self.shares_credit = shares_credit
        self.start = np.zeros(len(index))

    def _normalized(self, amounts: np.ndarray) -> np.ndarray:
        return amounts / np.add.reduceat(amounts, self.starts)[self.owner]

    def chances(self, vector: np.ndarray) -> np.ndarray:
        points = self.matrix @ vector
        return self._normalized(np.exp(points - np.maximum.reduceat(points, self.starts)[self.owner]) + 1e-12)

    def solve(self, priors: Sequence[float], ridges: Sequence[float], left_out: int | None = None) -> dict[str, float]:
        """`ridges` pull each feature's weight towards its prior."""
        weights, ridge, vector = self.weights * (self.folds != left_out), np.array(ridges), self.start.copy()
        each, curvature = weights[self.owner], None
        for step in range(STEPS):
            chances = self.chances(vector)
            aims = self._normalized(self.credits * (chances if self.shares_credit else 1))
            slope = self.matrix.T @ (each * (aims - chances)) - ridge * (vector - priors)
            if curvature is None or left_out is None or step % 5 == 0:
                means = np.add.reduceat(self.matrix * chances[:, None], self.starts)
                curvature = (self.matrix.T * (each * chances)) @ self.matrix - (means.T * weights) @ means
            change = np.linalg.solve(curvature + np.diag(ridge), slope)
            largest = np.abs(change).max()
            vector += change / max(1, largest / 2)
            if largest < SMALLEST / 10:
                break
        if left_out is None:
            self.start = vector  # only to save steps: the ridge leaves one optimum
        return {name: round(float(w), 2) for name, w in zip(self.names, vector, strict=True) if abs(w) >= SMALLEST}
