"""Worker processes with a pipe each, and no threads or shared locks that a dying worker could leave stuck.

The pools of `concurrent.futures` and loky share one pipe for results, and wait for ever if a worker is killed while it
writes, as for lack of memory. Nor can they stop a worker in the middle of its work.
"""

import gc
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from roadrunner.errors import RoadrunnerError

_STOPS = {signal.SIGINT, signal.SIGTERM}


def can_fork() -> bool:
    """A fork starts in milliseconds, but would inherit other threads' locks, and macOS libraries crash after it."""
    threading = sys.modules.get("threading")
    return sys.platform == "linux" and (threading is None or threading.active_count() == 1)


class Pool:
    """A `Runner`. A worker gets an argument only while it is idle, so both ends of a pipe never wait to write."""

    def __init__(self, function: Callable[[Any], Any], size: int) -> None:
        self._function, self._size, self._forks = function, size, can_fork()
        self._processes: dict[Any, Any] = {}
        # A ticket is a list, which gets the result.
        self._busy: dict[Any, list[Any]] = {}
        self._waiting: deque[tuple[Any, list[Any]]] = deque()

    def slots(self) -> int:
        return self._size

    def submit(self, argument: Any) -> list[Any]:
        self._waiting.append((argument, ticket := list[Any]()))
        self._hand_out()
        return ticket

    def result(self, ticket: list[Any]) -> Any:
        from multiprocessing.connection import wait

        while True:
            ready: list[Any] = wait(self._busy, timeout=0 if ticket else None)
            for pipe in ready:
                with self._watching(pipe):
                    self._busy.pop(pipe).append(pipe.recv())
            self._hand_out()
            if ticket:
                return ticket[0]

    def cancel(self, tickets: Iterable[Any]) -> None:
        # Workers hold nothing that needs saving, and one may be deep in a long page.
        for process in self._processes.values():
            process.kill()
        for pipe, process in self._processes.items():
            process.join()
            pipe.close()

    def _hand_out(self) -> None:
        while self._waiting and len(self._busy) < self._size:
            pipe = next((pipe for pipe in self._processes if pipe not in self._busy), None) or self._start()
            argument, self._busy[pipe] = self._waiting.popleft()
            with self._watching(pipe):
                pipe.send(argument)

    def _start(self) -> Any:
        self._forks = self._forks and can_fork()
        with _stops_held(self._forks):
            import multiprocessing

            context: Any = multiprocessing.get_context("fork" if self._forks else "spawn")
            try:
                ours, theirs = context.Pipe()
                arguments = (theirs, self._function, [ours, *self._processes]) if self._forks else (theirs, None, [])
                process = context.Process(target=_serve, args=arguments, daemon=True)
                with theirs:
                    process.start()
            except OSError as error:
                raise RoadrunnerError(f"Cannot start a worker process: {error}. Use fewer --jobs.") from error
            self._processes[ours] = process
        if not self._forks:
            with self._watching(ours):
                ours.send(self._function)
        return ours

    @contextmanager
    def _watching(self, pipe: Any) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError) as error:
            process = self._processes[pipe]
            process.kill()
            process.join()
            code = process.exitcode or 0
            cause = f"signal {-code}" if code < 0 else f"exit status {code}"
            remedy = "If memory ran out, use fewer --jobs; --jobs 1 uses no workers."
            if code > 0 and not self._forks:
                remedy = 'In a script, start the work under `if __name__ == "__main__":`, or use one job.'
            raise RoadrunnerError(f"A worker process died ({cause}). {remedy}") from error


@contextmanager
def _stops_held(forks: bool) -> Iterator[None]:
    """Python drops an exception that a signal raises during a fork, and a child must not run its parent's handler."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if not forks:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # Its first start unblocks the signals.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Any, function: Callable[[Any], Any] | None, parents_pipes: Sequence[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    gc.freeze()  # A collection would touch, and so copy, all the memory shared with the parent.
    for inherited in parents_pipes:
        inherited.close()  # So that the parent's death ends the pipe, and with it this worker.
    with suppress(EOFError, OSError):
        work = pipe.recv() if function is None else function
        while True:
            pipe.send(work(pipe.recv()))
