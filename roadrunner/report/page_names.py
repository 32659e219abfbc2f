"""The order of pages in a report, and short names that tell them apart."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

# What the first column of a table has room for, and how much of that a name's start keeps if its middle is left out.
LONGEST_NAME, START_KEPT = 20, 5
_DIGITS = re.compile(r"([0-9]+)")
_LAST_WORD = re.compile(r"[^\W_]{0,8}$")


def natural_key(name: str) -> list[tuple[int, str]]:
    """Sorts 2 before 10."""
    parts = _DIGITS.split(name.casefold())
    return [(len(part.lstrip("0")), part.lstrip("0")) if at % 2 else (0, part) for at, part in enumerate(parts)]


def without_shared_folder(names: Sequence[str]) -> list[str]:
    shared = min(names)[: _shared_length(min(names), max(names))]
    folder = max(shared.rstrip("/").rfind("/") if shared in names else shared.rfind("/"), shared.rfind("\\")) + 1
    return _numbered(name[folder:] for name in names)


def shortened(names: Sequence[str]) -> list[str]:
    """Each keeps the place where it parts from the name that is most like it."""

    def short(name: str) -> str:
        if len(name) <= LONGEST_NAME:
            return name
        shared = max((_shared_length(name, other) for other in names if other != name), default=0)
        if shared >= LONGEST_NAME - 2:
            name = f"{name[:START_KEPT]}…{name[len(_LAST_WORD.sub('', name[:shared])) :]}"
        return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"

    return _numbered(map(short, names))


def _shared_length(a: str, b: str) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _numbered(names: Iterable[str]) -> list[str]:
    seen, result = Counter[str](), []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result
