"""Keeps an output from replacing an input."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from roadrunner.errors import RoadrunnerError


def guarded(sources: Iterable[Any], outputs: Sequence[Path]) -> Iterator[Any]:
    """The pages. Meeting one that an output would replace is an error."""
    inodes = {output.stat().st_ino for output in outputs if output.is_file()}
    for source in sources:
        # One cheap look at each of millions of pages; a page that cannot be looked at is reported when it is read.
        with suppress(OSError):
            place = inodes and getattr(source, "place", None)  # a page in memory has none
            if place and os.stat(place.absolute).st_ino in inodes:  # noqa: PTH116
                refuse_to_replace(source.path, outputs)
        yield source


def refuse_to_replace(path: Path | str | None, outputs: Iterable[Path | None]) -> None:
    for output in outputs:
        if path and output and os.path.isfile(path) and output.is_file() and output.samefile(path):  # noqa: PTH113
            raise RoadrunnerError(f"the output {output} is also an input, and would be lost; name another output")
