"""The regular expressions of `edit --match`. A wrapper may come from anyone, so their time and size are limited."""

from functools import lru_cache
from math import prod

import regex

from roadrunner.errors import RoadrunnerError

# A sound pattern takes microseconds. One that backtracks this long on a value will do so on others, so the run stops.
_SECONDS_A_VALUE = 1.0
# The compiler writes out each counted repeat, so nested counts multiply.
_MOST_REPEATS = 100_000


@lru_cache(maxsize=64)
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


def matched(pattern: str, text: str) -> str:
    """The first group, or the whole match if the pattern has none. Empty if it does not match."""
    expression = compiled(pattern)
    try:
        found = expression.search(text, timeout=_SECONDS_A_VALUE)
    except (TimeoutError, MemoryError):
        raise RoadrunnerError(
            f"the pattern '{pattern}' takes too long on {text[:40]!r}; set a simpler one with `roadrunner edit --match`"
        ) from None
    return (found and found[min(1, expression.groups)]) or ""
