"""What the command says to people. Text from pages passes through here before it reaches a terminal."""

import sys
import time
from collections.abc import Generator, Iterable
from typing import TypeVar

from roadrunner.io.voice import Voice
from roadrunner.page.regexes import regex

T = TypeVar("T")
SOME_PAGES_SKIPPED = 3
# Work that ends sooner shows no progress bar, and a bar is redrawn no more often.
_PATIENCE_SECONDS = 0.7
_REDRAW_SECONDS = 0.1
_CONTROL = regex("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    """One line on standard error."""
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""  # a progress bar may stand there
    print(clear + printable(message).replace("\n", "\\n"), file=sys.stderr)


def show(text: str) -> None:
    """Lines on standard output, as UTF-8 whatever the locale."""
    sys.stdout.buffer.write(printable(text).encode() + b"\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def guessed(encoding: str, name: str) -> None:
    say(f"note: read {name}, and any pages like it, as {encoding} by guess; pass --encoding if that is wrong")


class Messages(Voice):
    """A run's messages, on standard error."""

    def _guess(self, encoding: str, name: str) -> None:
        guessed(encoding, name)

    def skipped(self, name: str, cause: str) -> None:
        say(f"skipped {name}: {cause}")

    def left_out(self, name: str, cause: str) -> None:
        say(f"left out {name}: {cause}")

    def warning(self, text: str) -> None:
        say(f"warning: {text}")

    def note(self, text: str) -> None:
        say(f"note: {text}")

    def progress(self, text: str) -> None:
        say(text)


def with_progress(items: Iterable[T], doing: str) -> Generator[T, None, None]:
    """Pages are streamed, so their number is not known: the bar pulses, and counts."""
    if not sys.stderr.isatty():
        yield from items
        return
    due, bar = time.monotonic() + _PATIENCE_SECONDS, None
    try:
        for count, item in enumerate(items, 1):
            if time.monotonic() > due:
                if bar is None:
                    from rich.console import Console
                    from rich.progress import BarColumn, Progress, TimeElapsedColumn

                    # No refreshing thread: workers can be forked only while there is one.
                    columns = (doing, BarColumn(), "{task.completed:,} pages", TimeElapsedColumn())
                    bar = Progress(
                        *columns,
                        console=Console(stderr=True),
                        auto_refresh=False,
                        transient=True,
                        redirect_stdout=False,
                        redirect_stderr=False,
                    )
                    bar.add_task(doing, total=None)
                    bar.start()
                bar.update(bar.task_ids[0], completed=count, refresh=True)
                due = time.monotonic() + _REDRAW_SECONDS
            yield item
    finally:
        if bar:
            bar.stop()
