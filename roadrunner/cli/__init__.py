"""The command's process: its signals and streams. Nothing slow is imported before Ctrl-C can be answered."""

import gc
import os
import signal
import sys

# What shells report for a process that Ctrl-C ended.
INTERRUPTED = 130
_RETRY_SECONDS = 0.01


def main() -> None:
    # A scheduler may start us with a stream closed. Messages then go nowhere, and writing data fails.
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    # Page trees are many small objects that live long; the default has the collector scan them over and over.
    gc.set_threshold(100_000, 10, 10)
    status = _run_until_stopped(sys.argv[1:])
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            # Python flushes again as it exits, which would fail again, aloud and with another status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # Spares the collections on the way out, which cost a tenth of a short run.
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    from roadrunner.cli.commands import run

    return run(arguments)


def _run_until_stopped(arguments: list[str]) -> int:
    """Ctrl-C and SIGTERM become an exception, so that unfinished files are removed."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    # A shell has its background jobs ignore Ctrl-C.
    signals = [each for each in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(each) != signal.SIG_IGN]
    try:
        for each in signals:
            signal.signal(each, interrupt)
        sys.unraisablehook = _interrupt_again
        return _run(arguments)
    except BaseException as error:
        # An import that is interrupted may fail with an error of another kind.
        if not received and not isinstance(error, KeyboardInterrupt):
            raise
        print("\r\x1b[K" * sys.stderr.isatty() + "interrupted; no output file was written", file=sys.stderr)
        return INTERRUPTED
    finally:
        for each in signals:
            signal.signal(each, signal.SIG_DFL)


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """An exception in a callback, such as runs after each import, is printed and dropped. Ctrl-C must not be."""
    if not isinstance(lost.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(lost)
        return
    from threading import Timer

    timer = Timer(_RETRY_SECONDS, os.kill, (os.getpid(), signal.SIGTERM))
    timer.daemon = True
    timer.start()
