"""Every question about a table is decided by one weighted sum of named features. The sum is a log of odds."""

import math
from collections.abc import Collection, Mapping, Sequence

Features = Mapping[str, float]
Weights = Mapping[str, float]
# A part of a score that is no reason worth giving.
SLIGHT = 0.2
# More reasons than this are not read.
REASONS = 3


def score(features: Features, weights: Weights) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in features.items() if value)


def chance(points: float) -> float:
    """How likely the answer to a question of yes or no is yes."""
    return (1 + math.tanh(points / 2)) / 2


def chances(points: Sequence[float]) -> list[float]:
    """How likely each of several rivals is to be the right one."""
    best = max(points, default=0.0)
    odds = [math.exp(each - best) for each in points]
    total = sum(odds)
    return [each / total for each in odds]


def reasons(
    features: Features, weights: Weights, against: bool = False, passed_over: Collection[str] = ()
) -> list[str]:
    """The features that added most to a score, or took most from it."""
    parts = {name: value * weights.get(name, 0.0) * (-1 if against else 1) for name, value in features.items()}
    return sorted(
        (name for name, part in parts.items() if part > SLIGHT and name not in passed_over),
        key=lambda name: -parts[name],
    )[:REASONS]
