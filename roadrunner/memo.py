"""Results that are kept for reuse, in a bounded amount of memory."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")
# A longer text seldom comes twice, and would take much room.
LONGEST_KEY = 500


class Memo(dict[K, V]):
    """`memo[key]` is `compute(key)`. A hit costs half of what it does in `lru_cache`. Once full, it starts again."""

    __slots__ = ("_compute", "_most")

    def __init__(self, compute: Callable[[K], V], most: int) -> None:
        self._compute, self._most = compute, most

    def __missing__(self, key: K) -> V:
        if len(self) >= self._most:
            self.clear()
        value = self._compute(key)
        if not isinstance(key, str) or len(key) <= LONGEST_KEY:
            self[key] = value
        return value
