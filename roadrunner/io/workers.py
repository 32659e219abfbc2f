"""Run one task over many items, in order: in this process, in worker processes, or on an executor."""

from __future__ import annotations

import gc
import math
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from roadrunner.errors import RoadrunnerError

T = TypeVar("T")
R = TypeVar("R")

# With jobs=None, work starts in this process, and moves to workers once it has taken a few times what they cost.
_SECONDS_BEFORE_FORK = 0.05
_SECONDS_BEFORE_SPAWN = 1.0
# A batch should take some fifty times its round trip, and no longer, so that workers finish together.
_LOCAL_BATCH_SECONDS = 0.025
_EXECUTOR_BATCH_SECONDS = 0.25
# Items may be whole pages, so a batch is also bounded in number.
_MOST_IN_BATCH = 64
# How far the others may run ahead of one slow batch. This bounds the memory.
_BATCHES_PER_WORKER = 4


def ordered_map(
    task: Callable[[T], R], items: Iterable[T], *, jobs: int | None = 1, executor: object | None = None
) -> Generator[R, None, None]:
    """Like `map`, with the work shared out. Only a bounded number of items is read ahead of the results.

    An exception from `task` or `items` is raised in its turn, after the results before it. `jobs=None` uses all cores
    if the work is long enough to gain. `executor`, a `concurrent.futures.Executor` or a Dask client, overrides `jobs`.
    """
    if jobs is not None and jobs < 1:
        raise RoadrunnerError(f"Cannot work with {jobs} jobs. Give 1 or more.")
    if executor is not None:
        return _on_executor(task, iter(items), executor)
    return _on_this_machine(task, iter(items), jobs)


def scheduler_client(address: str) -> AbstractContextManager[Any]:
    """A client of the Dask scheduler at `address`, to pass to `ordered_map` as its executor."""
    from roadrunner.io.distributed import connect

    return connect(address)


def usable_cores() -> int:
    """The cores that this process may use, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


class _Outcome(NamedTuple):
    results: list[Any]
    seconds: float
    error: Exception | None

    def replay(self) -> Iterator[Any]:
        yield from self.results
        if self.error is not None:
            raise self.error


def _run_batch(task: Callable[[Any], Any], batch: Sequence[Any]) -> _Outcome:
    results, failure, start = [], None, time.perf_counter()
    try:
        for item in batch:
            results.append(task(item))
    except Exception as error:
        failure = _portable(error)
    return _Outcome(results, time.perf_counter() - start, failure)


def _portable(error: Exception) -> Exception:
    """The error in a form that survives pickling, which drops tracebacks and breaks on some classes."""
    import pickle
    import traceback

    trace = "".join(traceback.format_exception(error))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(error, RoadrunnerError):
        error.add_note(f"In the worker:\n{trace}")
    return error


class _Batches:
    """Cuts items into batches that take about `seconds`. An error from the items is kept for its turn."""

    def __init__(self, items: Iterator[Any], seconds: float) -> None:
        self._items = items
        self._seconds = seconds
        self.size = 1
        self.error: Exception | None = None

    def take(self) -> list[Any]:
        batch = []
        try:
            for item in islice(self._items, self.size):
                batch.append(item)
        except Exception as error:
            self.error, self._items = error, iter(())
        return batch

    def learn(self, outcome: _Outcome) -> None:
        fitting = len(outcome.results) * self._seconds / outcome.seconds if outcome.seconds else _MOST_IN_BATCH
        # Growth is gradual, since a few quick items say little about the rest.
        self.size = max(1, min(int(fitting), 2 * self.size, _MOST_IN_BATCH))


def _on_executor(task: Callable[[T], R], items: Iterator[T], executor: object) -> Generator[R, None, None]:
    from roadrunner.io.distributed import runner_for

    batches = _Batches(items, _EXECUTOR_BATCH_SECONDS)
    pending: deque[Any] = deque()
    runner = runner_for(executor, partial(_run_batch, task))
    try:
        while True:
            while len(pending) < (runner.slots() or usable_cores()) * _BATCHES_PER_WORKER and (batch := batches.take()):
                pending.append(runner.submit(batch))
            if not pending:
                break
            outcome = runner.result(pending[0])
            pending.popleft()
            batches.learn(outcome)
            yield from outcome.replay()
    finally:
        runner.cancel(pending)
    if batches.error is not None:
        raise batches.error


def _on_this_machine(task: Callable[[T], R], items: Iterator[T], jobs: int | None) -> Generator[R, None, None]:
    workers = jobs or usable_cores()
    if workers == 1 or _is_daemon():
        yield from map(task, items)
        return
    if jobs is None:
        allowance = _SECONDS_BEFORE_FORK if _can_fork() else _SECONDS_BEFORE_SPAWN
        for item in items:
            start = time.perf_counter()
            result = task(item)
            allowance -= time.perf_counter() - start
            yield result
            if allowance <= 0:
                break

    batches = _Batches(items, _LOCAL_BATCH_SECONDS)
    first = list(islice(iter(batches.take, []), workers))
    if len(first) > 1:
        with closing(_Pool()) as pool:
            pool.start(task, len(first))
            for outcome in pool.run(chain(first, iter(batches.take, []))):
                batches.learn(outcome)
                yield from outcome.replay()
    else:
        yield from map(task, chain.from_iterable(first))
    if batches.error is not None:
        raise batches.error


def _can_fork() -> bool:
    """A fork starts in milliseconds, but would inherit other threads' locks, and macOS libraries crash after it."""
    threading = sys.modules.get("threading")
    return sys.platform == "linux" and (threading is None or threading.active_count() == 1)


def _is_daemon() -> bool:
    """A worker of someone else's pool may not have children."""
    multiprocessing = sys.modules.get("multiprocessing")
    return multiprocessing is not None and bool(multiprocessing.current_process().daemon)


class _Pool:
    """Worker processes with a pipe each, and no threads or shared locks that a dying worker could leave stuck.

    `ProcessPoolExecutor` cannot do this: its workers share one pipe for results, so it waits for ever if one is killed
    while it writes, as for lack of memory. Nor can it stop a worker in the middle of a batch.

    A worker gets a batch only while it is idle, so the two ends of a pipe never both wait to write.
    """

    def __init__(self) -> None:
        self._processes: dict[Any, Any] = {}
        self._forked = _can_fork()

    def start(self, task: Callable[[Any], Any], count: int) -> None:
        import multiprocessing

        context: Any = multiprocessing.get_context("fork" if self._forked else "spawn")
        try:
            for _ in range(count):
                ours, theirs = context.Pipe()
                arguments = (theirs, task, [ours, *self._processes]) if self._forked else (theirs, None, [])
                process = context.Process(target=_serve, args=arguments, daemon=True)
                with theirs, _interrupts_held(self._forked):
                    process.start()
                    self._processes[ours] = process
        except OSError as error:
            raise RoadrunnerError(f"Cannot start {count} worker processes: {error}. Use fewer --jobs.") from error
        if not self._forked:
            for pipe in self._processes:
                with self._watching(pipe):
                    pipe.send(task)

    def run(self, batches: Iterator[list[Any]]) -> Iterator[_Outcome]:
        from multiprocessing.connection import wait

        idle = list(self._processes)
        busy: dict[Any, int] = {}
        done: dict[int, _Outcome] = {}
        sent = turn = 0
        upcoming = next(batches, None)
        while upcoming or turn < sent:
            while upcoming and idle and sent - turn < len(self._processes) * _BATCHES_PER_WORKER:
                pipe = idle.pop()
                with self._watching(pipe):
                    pipe.send(upcoming)
                busy[pipe] = sent
                sent += 1
                upcoming = next(batches, None)
            if turn in done:
                yield done.pop(turn)
                turn += 1
            must_wait = turn < sent and turn not in done
            ready: list[Any] = wait(list(busy), timeout=None if must_wait else 0)
            for pipe in ready:
                with self._watching(pipe):
                    done[busy.pop(pipe)] = pipe.recv()
                idle.append(pipe)

    def close(self) -> None:
        # Workers hold nothing that needs saving, and one may be deep in a long page.
        for process in self._processes.values():
            process.kill()
        for pipe, process in self._processes.items():
            process.join()
            pipe.close()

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
            if code > 0 and not self._forked:
                remedy = 'In a script, start the work under `if __name__ == "__main__":`, or use one job.'
            raise RoadrunnerError(f"A worker process died ({cause}). {remedy}") from error


@contextmanager
def _interrupts_held(forked: bool) -> Iterator[None]:
    """A child inherits the blocked signal, so Ctrl-C cannot reach it before it has begun to ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    if not forked:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # Its first start unblocks the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Any, task: Callable[[Any], Any] | None, parents_pipes: Sequence[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Not the parent's handler.
    gc.freeze()  # A collection would touch, and so copy, all the memory shared with the parent.
    for inherited in parents_pipes:
        inherited.close()  # So that the parent's death ends the pipe, and with it this worker.
    with suppress(EOFError, OSError):
        work = pipe.recv() if task is None else task
        while True:
            outcome = _run_batch(work, pipe.recv())
            try:
                pipe.send(outcome)
            except Exception as error:  # A result that cannot be pickled.
                pipe.send(_Outcome([], outcome.seconds, _portable(error)))
