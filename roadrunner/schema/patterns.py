"""The regular expressions of `edit --match`. A wrapper may come from anyone, so their time and size are limited."""

import time
from functools import lru_cache
from math import prod

import regex

from roadrunner.errors import RoadrunnerError

# A sound pattern takes microseconds. One that backtracks stops the run: when it has spent this reserve, to which each
# value adds a little.
_RESERVE_SECONDS, _SECONDS_A_VALUE = 1.0, 0.01
# The compiler writes out each counted repeat, so nested counts multiply.
_MOST_REPEATS = 100_000


def compiled(pattern: str) -> regex.Pattern[str]:
    counts = regex.findall(r"(\))?\s*\{\s*(\d{1,12})", pattern)
    of_groups = prod(int(count) or 1 for group, count in counts if group)
    if of_groups * max((int(count) or 1 for group, count in counts if not group), default=1) > _MOST_REPEATS:
        raise RoadrunnerError(f"the pattern '{pattern}' has counts that are too large; use + or * in their place")
    try:
        return regex.compile(pattern)
    except (regex.error, ValueError, KeyError, RecursionError, OverflowError) as error:
        raise RoadrunnerError(
            rf"'{pattern}' is no valid regular expression ({error}); write one such as 'No\. (\d+)'"
        ) from None


class _Matcher:
    def __init__(self, pattern: str) -> None:
        self._expression, self._reserve = compiled(pattern), _RESERVE_SECONDS

    def __call__(self, text: str) -> str:
        start, reserve = time.thread_time(), min(self._reserve + _SECONDS_A_VALUE, _RESERVE_SECONDS)
        try:
            found = self._expression.search(text, timeout=reserve)
        except (TimeoutError, MemoryError):
            self._reserve = _RESERVE_SECONDS
            raise RoadrunnerError(
                f"the pattern '{self._expression.pattern}' takes too long on values such as {text[:40]!r};"
                " set a simpler one with `roadrunner edit --match`"
            ) from None
        self._reserve = max(0.0, reserve - (time.thread_time() - start))
        return (found and found[min(1, self._expression.groups)]) or ""


_matcher = lru_cache(maxsize=64)(_Matcher)


def matched(pattern: str, text: str) -> str:
    """The first group, or the whole match if the pattern has none. Empty if it does not match."""
    return _matcher(pattern)(text)
