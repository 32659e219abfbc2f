"""Call one large function many times on a caller's executor or a Dask cluster."""

from __future__ import annotations

import importlib
import logging
import pickle
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, Protocol

from roadrunner.errors import RoadrunnerError

# A scheduler that is up answers at once; this allows for a slow network.
_CONNECT_SECONDS = 10.0
# Workers that were started together with the command need a moment to join.
_FIRST_WORKER_SECONDS = 10.0
# How long a run waits with no workers at all. A supervisor restarts one well within this.
_NO_WORKERS_SECONDS = 60.0
# How often the scheduler is asked about its workers.
_POLL_SECONDS = 1.0
# Workers outlive a run, so they keep the functions of only the last few.
_FUNCTIONS_KEPT = 8


class Runner(Protocol):
    """Calls one function elsewhere."""

    def slots(self) -> int | None:
        """How many calls can run at once, if that is known."""

    def submit(self, argument: Any) -> Any:
        """Start a call, and give a ticket for it."""

    def result(self, ticket: Any) -> Any: ...

    def cancel(self, tickets: Iterable[Any]) -> None: ...


def runner_for(executor: object, function: Callable[[Any], Any]) -> Runner:
    dask = sys.modules.get("distributed")  # Whoever has a client has imported it.
    if dask is not None:
        client = getattr(executor, "_client", executor)  # Client.get_executor() keeps its client there.
        if isinstance(client, dask.Client):
            return _Dask(client, function, getattr(executor, "_kwargs", {}))
    if isinstance(executor, Executor):
        return _Standard(executor, function)
    raise RoadrunnerError(
        f"A {type(executor).__name__} is not an executor. Pass a concurrent.futures.Executor or a distributed.Client."
    )


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the Dask scheduler at `address`, which has at least one worker."""
    try:
        dask = importlib.import_module("distributed")
    except ImportError as error:
        raise RoadrunnerError(
            'A scheduler needs the dask extra. Install it with `pip install ".[dask]"` in a clone.'
        ) from error
    if not address.strip():  # Dask would start a cluster of its own.
        raise RoadrunnerError("The scheduler's address is empty. Give one such as tcp://127.0.0.1:8786.")
    with _quiet("distributed"), _quiet("distributed.client"):
        try:
            client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise RoadrunnerError(
                f"Cannot reach a Dask scheduler at {address} ({_brief(error)}). "
                "Check the address, and that `dask scheduler` is running there."
            ) from error
        try:
            try:
                client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
            except OSError as error:
                raise RoadrunnerError(
                    f"The Dask scheduler at {address} has no workers. Start some with `dask worker {address}`."
                ) from error
            yield client
        finally:
            with suppress(Exception):
                client.close()


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    """Dask logs a traceback for each failure that is reported here in one line."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)


def _brief(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


@lru_cache(maxsize=_FUNCTIONS_KEPT)
def _unpickled(function: bytes) -> Any:
    return pickle.loads(function)


def _call_in_worker(function: bytes, argument: bytes) -> bytes:
    """Bytes are cheap to send again, but loading a wrapper is not, so each worker does that once."""
    return pickle.dumps(_unpickled(function)(pickle.loads(argument)))


class _Standard:
    def __init__(self, executor: Executor, function: Callable[[Any], Any]) -> None:
        self._executor, self._function = executor, function
        self._pickled = None if type(executor) is ThreadPoolExecutor else pickle.dumps(function)

    def slots(self) -> int | None:
        return getattr(self._executor, "_max_workers", None)

    def submit(self, argument: Any) -> Future[Any]:
        with self._reporting():
            if self._pickled is None:
                return self._executor.submit(self._function, argument)
            return self._executor.submit(_call_in_worker, self._pickled, pickle.dumps(argument))

    def result(self, ticket: Future[Any]) -> Any:
        with self._reporting():
            return ticket.result() if self._pickled is None else pickle.loads(ticket.result())

    def cancel(self, tickets: Iterable[Future[Any]]) -> None:
        # Before Python 3.11.3, a process pool may never shut down if a call was cancelled. Few are waiting.
        if self._pickled is None or sys.version_info >= (3, 11, 3):
            for future in tickets:
                future.cancel()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (BrokenExecutor, CancelledError) as error:
            raise RoadrunnerError(
                f"A worker of the executor died, or its work was cancelled ({_brief(error)}). "
                "Run again with a new executor; if memory ran out, give it fewer workers."
            ) from error


class _Dask:
    """Arguments travel as bytes, because Dask looks inside lists and tuples for things to run."""

    def __init__(self, client: Any, function: Callable[[Any], Any], options: dict[str, Any]) -> None:
        self._client = client
        self._options = {**options, "pure": False}
        self._threads = 0
        self._asked_at = -_POLL_SECONDS
        pickled = importlib.import_module("cloudpickle").dumps(function)
        with self._reporting():
            # A task's result is fetched once by each worker. Unlike scattered data, it outlives those that hold it.
            self._function = client.submit(bytes, pickled, **self._options)

    def slots(self) -> int:
        if time.monotonic() - self._asked_at >= _POLL_SECONDS:
            with self._reporting():
                self._threads = sum(self._client.nthreads().values())
            self._asked_at = time.monotonic()
        return self._threads

    def submit(self, argument: Any) -> Any:
        pickled = pickle.dumps(argument)
        with self._reporting():
            return self._client.submit(_call_in_worker, self._function, pickled, **self._options)

    def result(self, ticket: Any) -> Any:
        workers_seen = time.monotonic()
        while True:
            with self._reporting(), suppress(TimeoutError):
                return pickle.loads(ticket.result(timeout=_POLL_SECONDS))
            if self.slots():
                workers_seen = time.monotonic()
            elif time.monotonic() - workers_seen > _NO_WORKERS_SECONDS:
                raise RoadrunnerError(
                    f"The Dask cluster has had no workers for {_NO_WORKERS_SECONDS:g} s. Start some, and run again."
                )

    def cancel(self, tickets: Iterable[Any]) -> None:
        # Releasing does not wait for an answer, so it cannot hang on a scheduler that has gone.
        for future in (*tickets, self._function):
            with suppress(Exception):
                future.release()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """The function's own errors come back as results, so whatever is raised here is the cluster's."""
        try:
            yield
        except Exception as error:
            if type(error).__name__ == "KilledWorker":
                raise RoadrunnerError(
                    "Several Dask workers died on the same pages. Look at their logs, and give them more memory."
                ) from error
            raise RoadrunnerError(
                f"The Dask cluster failed ({_brief(error)}). Check that the scheduler is running, "
                "and that it and its workers have this version of roadrunner installed."
            ) from error
