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


def yes_or_no(features: Mapping[str, float], truth: float, weight: float) -> Choice:
    return Choice([features, {}], [truth, 1 - truth], weight)


class Problem:
    def __init__(self, choices: Sequence[Choice], shares_credit: bool = False) -> None:
        """With `shares_credit`, any one right option will do; otherwise credits are the chances to aim for."""
        options = [option for choice in choices for option in choice.options]
        self.names = sorted({name for option in options for name, value in option.items() if value})
        index = {name: at for at, name in enumerate(self.names)}
        self.matrix = np.zeros((len(options), len(index)))
        cells = [(row, index[name], value) for row, each in enumerate(options) for name, value in each.items() if value]
        rows, columns, values = zip(*cells, strict=True)
        self.matrix[rows, columns] = values
        sizes = [len(choice.options) for choice in choices]
        self.starts, self.owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(choices)), sizes)
        self.credits = np.array([credit for choice in choices for credit in choice.credits], dtype=float)
        self.weights = np.array([choice.weight for choice in choices])
        self.shares_credit = shares_credit

    def _normalized(self, amounts: np.ndarray) -> np.ndarray:
        return amounts / np.add.reduceat(amounts, self.starts)[self.owner]

    def chances(self, vector: np.ndarray) -> np.ndarray:
        points = self.matrix @ vector
        return self._normalized(np.exp(points - np.maximum.reduceat(points, self.starts)[self.owner]) + 1e-12)

    def solve(self, ridge: float) -> dict[str, float]:
        """`ridge` pulls each weight towards zero."""
        vector, each = np.zeros(len(self.names)), self.weights[self.owner]
        for _ in range(STEPS):
            chances = self.chances(vector)
            aims = self._normalized(self.credits * (chances if self.shares_credit else 1))
            slope = self.matrix.T @ (each * (aims - chances)) - ridge * vector
            means = np.add.reduceat(self.matrix * chances[:, None], self.starts)
            curvature = (self.matrix.T * (each * chances)) @ self.matrix - (means.T * self.weights) @ means
            change = np.linalg.solve(curvature + ridge * np.eye(len(vector)), slope)
            largest = np.abs(change).max()
            vector += change / max(1, largest / 2)
            if largest < SMALLEST / 2:
                break
        return {name: round(float(w), 2) for name, w in zip(self.names, vector, strict=True) if abs(w) >= SMALLEST}
