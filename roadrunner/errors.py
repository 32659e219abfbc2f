"""The errors that roadrunner raises. Each message is one line: the cause, then the remedy."""

import sys
import warnings
from types import FrameType


class RoadrunnerError(Exception):
    """The base of every error that roadrunner raises on purpose."""


class PageError(RoadrunnerError):
    """One page cannot be read, or does not fit. The other pages of a batch are not affected."""


class WrapperError(RoadrunnerError):
    """A wrapper file is damaged, or comes from a newer release."""


class RoadrunnerWarning(UserWarning):
    """Something that the command would say on standard error: a page left out, a guess, a value that does not parse."""


def warn(message: str) -> None:
    """Points at the caller's line, however deep in the package this is called."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("roadrunner."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RoadrunnerWarning, stacklevel=level)
