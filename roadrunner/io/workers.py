"""Run one task over many items, in order: in this process, in worker processes, or on an executor."""

import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from roadrunner.errors import RoadrunnerError

if TYPE_CHECKING:
    from roadrunner.io.distributed import Runner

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
    return _mapped(task, iter(items), jobs, executor)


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


def _mapped(task: Callable[[T], R], items: Iterator[T], jobs: int | None, executor: object) -> Generator[R, None, None]:
    if executor is not None:
        from roadrunner.io.distributed import runner_for

        yield from _in_batches(items, runner_for(executor, partial(_run_batch, task)), _EXECUTOR_BATCH_SECONDS)
        return
    workers = jobs or usable_cores()
    # A worker of someone else's pool may not have children.
    multiprocessing = sys.modules.get("multiprocessing")
    if workers == 1 or (multiprocessing and multiprocessing.current_process().daemon):
        yield from map(task, items)
        return
    from roadrunner.io.pool import Pool, can_fork

    allowance = 0 if jobs else _SECONDS_BEFORE_FORK if can_fork() else _SECONDS_BEFORE_SPAWN
    while allowance > 0:
        if not (item := list(islice(items, 1))):
            return
        start = time.perf_counter()
        result = task(item[0])
        allowance -= time.perf_counter() - start
        yield result
    yield from _in_batches(items, Pool(partial(_run_batch, task), workers), _LOCAL_BATCH_SECONDS)


class _Outcome(NamedTuple):
    results: list[Any]
    seconds: float
    error: Exception | None


def _in_batches(items: Iterator[Any], runner: "Runner", seconds: float) -> Iterator[Any]:
    """Each batch is sized to take about `seconds`. An error from the items is kept for its turn."""
    pending: deque[Any] = deque()
    size, failure = 1, None
    try:
        while True:
            while not failure and len(pending) < (runner.slots() or usable_cores()) * _BATCHES_PER_WORKER:
                batch, failure = _until_error(islice(items, size))
                if not batch:
                    break
                pending.append(runner.submit(batch))
            if not pending:
                break
            results, took, error = runner.result(pending[0])
            pending.popleft()
            # Growth is gradual, since a few quick items say little about the rest.
            size = max(1, min(int(len(results) * seconds / max(took, 1e-9)), 2 * size, _MOST_IN_BATCH))
            yield from results
            if error:
                raise error
    finally:
        runner.cancel(pending)
    if failure:
        raise failure


def _until_error(items: Iterable[Any]) -> tuple[list[Any], Exception | None]:
    found: list[Any] = []
    try:
        found.extend(items)
    except Exception as error:
        return found, error
    return found, None


def _run_batch(task: Callable[[Any], Any], batch: Sequence[Any]) -> _Outcome:
    start = time.perf_counter()
    results, error = _until_error(map(task, batch))
    return _Outcome(results, time.perf_counter() - start, error and _portable(error))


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
