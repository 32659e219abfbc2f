"""A real Dask scheduler and two worker processes on loopback.

Use it with `from dask_cluster import cluster  # noqa: F401`, and a test argument named `cluster`.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

# Generous, for a busy machine. No test waits this long unless it fails.
START_SECONDS = 60


class Cluster:
    """`address` is the scheduler's. `scheduler` and `workers` are processes that a test may kill."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.processes: list[subprocess.Popen[bytes]] = []
        self.workers: list[subprocess.Popen[bytes]] = []

    def start(self, workers: int) -> None:
        contact = self._folder / "scheduler.json"
        common = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", str(contact)]
        # Even without a dashboard each process serves a health page, by default on every interface.
        common += ["--dashboard-address", "127.0.0.1:0"]
        self.scheduler = self._launch("dask_scheduler", *common, "--port", "0")
        for _ in range(workers):
            # With no nanny, the process is the worker itself, and stays dead when it is killed.
            self.workers.append(self._launch("dask_worker", *common, "--no-nanny", "--nthreads", "1"))
        self.address = self._await_address(contact)
        if workers:
            with self.client() as client:
                client.wait_for_workers(workers, timeout=START_SECONDS)

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)

    def _launch(self, module: str, *arguments: str) -> subprocess.Popen[bytes]:
        tests = Path(__file__).parent
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(tests), str(tests / "io"), str(tests.parent)]),  # for the tasks
            "DASK_TEMPORARY_DIRECTORY": str(self._folder),
        }
        with (self._folder / "cluster.log").open("ab") as log:
            command = [sys.executable, "-m", f"distributed.cli.{module}", *arguments]
            self.processes.append(subprocess.Popen(command, cwd=self._folder, env=environment, stdout=log, stderr=log))
        return self.processes[-1]

    def _await_address(self, contact: Path) -> str:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and self.scheduler.poll() is None:
            try:
                return json.loads(contact.read_text())["address"]
            except (OSError, ValueError):
                time.sleep(0.05)
        raise RuntimeError(f"The scheduler did not start:\n{(self._folder / 'cluster.log').read_text()}")


@contextmanager
def running_cluster(folder: Path, workers: int = 2) -> Iterator[Cluster]:
    pytest.importorskip("distributed")
    started = Cluster(folder)
    try:
        started.start(workers)
        yield started
    finally:
        for process in started.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    """A fresh cluster for each test. Its workers run in another folder, so they need absolute paths."""
    with running_cluster(tmp_path_factory.mktemp("dask")) as started:
        yield started
