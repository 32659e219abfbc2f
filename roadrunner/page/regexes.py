"""`re.compile`, put off until a pattern is first used. Most runs use few, and compiling all takes 10 ms."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

__all__ = ["regex"]


def _method(name: str) -> Any:
    """Once looked up, it is the compiled pattern's own method, and as quick."""
    return cached_property(lambda lazy: getattr(re.compile(lazy.pattern, lazy.flags), name))


class _Lazy:
    search, match, fullmatch = map(_method, ("search", "match", "fullmatch"))
    findall, finditer, split, sub = map(_method, ("findall", "finditer", "split", "sub"))

    def __init__(self, pattern: str | bytes, flags: int = 0) -> None:
        self.pattern, self.flags = pattern, flags


if TYPE_CHECKING:
    from re import compile as regex
else:
    regex = _Lazy
