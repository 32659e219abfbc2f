"""ordered_map gives what map gives, wherever the work runs and whatever goes wrong there."""

import itertools
import multiprocessing
import multiprocessing.connection
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import pytest
from command import SHOP, saved
from dask_cluster import cluster, running_cluster  # noqa: F401

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.io import distributed, pool, workers
from roadrunner.io.workers import ordered_map, scheduler_client

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and signals")


def square(number):
    return number * number


def slow_pid(_):
    time.sleep(0.002)
    return os.getpid()


def refuse_fifty(number):
    if number == 50:
        raise PageError("fifty")
    return number


def die_at_fifty(number):
    if number == 50:
        os.kill(os.getpid(), signal.SIGTERM)
    return number


class Counted:
    """A task that notes each process that unpickles it."""

    def __init__(self, log):
        self.log = log

    def __setstate__(self, state):
        self.log = state["log"]
        with self.log.open("a") as log:
            print(os.getpid(), file=log)

    def __call__(self, number):
        time.sleep(0.002)
        return number, os.getpid()

    def arrivals(self):
        return sorted(map(int, self.log.read_text().split()))


class DiesOnce:
    """Kills the first worker that reaches item 150."""

    def __init__(self, marker):
        self.marker = marker

    def __call__(self, number):
        if number == 150 and not self.marker.exists():
            self.marker.touch()
            os._exit(1)
        return square(number)


def process_pool():
    return ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn"))


@pytest.fixture(params=["one job", "automatic", "two jobs", "spawned", "threads", "processes"])
def options(request, monkeypatch):
    if request.param in ("threads", "processes"):
        with ThreadPoolExecutor(2) if request.param == "threads" else process_pool() as executor:
            yield {"executor": executor}
        return
    if request.param == "spawned":
        monkeypatch.setattr(pool, "can_fork", lambda: False)
    yield {"jobs": {"one job": 1, "automatic": None}.get(request.param, 2)}


def script(code, **options):
    source = "import os, sys, time\nfrom roadrunner.io.workers import ordered_map\n" + code
    return subprocess.Popen(
        [sys.executable, "-c", source], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def test_results_keep_the_order_of_the_items(options):
    for count in (0, 1, 1000):
        assert list(ordered_map(square, range(count), **options)) == [n * n for n in range(count)]


def test_an_endless_input_is_read_only_a_little_ahead(options):
    items = itertools.count()
    with closing(ordered_map(square, items, **options)) as results:
        assert next(itertools.islice(results, 2000, None)) == 2000**2
    assert next(items) < 3000


def test_an_error_of_the_task_comes_after_the_results_before_it(options):
    seen = []
    with pytest.raises(PageError, match=r"^fifty$"):
        seen.extend(ordered_map(refuse_fifty, range(200), **options))
    assert seen == list(range(50))


def test_an_error_of_the_input_comes_after_the_results_before_it(options):
    seen = []
    with pytest.raises(PageError):
        seen.extend(ordered_map(abs, map(refuse_fifty, range(200)), **options))
    assert seen == list(range(50))


def test_items_and_results_larger_than_a_pipe():
    pages = [bytes([number]) * 1_000_000 for number in range(20)]
    assert list(ordered_map(bytes, pages, jobs=2)) == pages


def test_automatic_jobs_start_workers_only_for_long_work(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    for allowance, processes in ((3600, 1), (0.001, 3)):
        monkeypatch.setattr(workers, "_SECONDS_BEFORE_FORK", allowance)
        monkeypatch.setattr(workers, "_SECONDS_BEFORE_SPAWN", allowance)
        assert len(set(ordered_map(slow_pid, range(20), jobs=None))) == processes


def test_each_process_of_an_executor_unpickles_the_task_once(tmp_path):
    task = Counted(tmp_path / "log")
    with process_pool() as executor:
        results = list(ordered_map(task, range(200), executor=executor))
    assert [number for number, _ in results] == list(range(200))
    assert task.arrivals() == sorted({pid for _, pid in results})


def test_a_dead_worker_is_an_error():
    with pytest.raises(RoadrunnerError, match="worker process died"):
        list(ordered_map(die_at_fifty, range(200), jobs=2))
    assert not multiprocessing.active_children()
    with process_pool() as executor, pytest.raises(RoadrunnerError, match="died"):
        list(ordered_map(die_at_fifty, range(200), executor=executor))


def die_while_answering(number):
    def send_half(pipe, _):
        os.write(pipe.fileno(), (1000).to_bytes(4, "big") + b"half")
        os.kill(os.getpid(), signal.SIGKILL)

    if number == 1:
        # Not `send`, which the worker has looked up already: it might never be given another batch.
        multiprocessing.connection.Connection._send_bytes = send_half
    return number


@linux_only
def test_a_worker_that_dies_in_the_middle_of_its_answer_is_an_error():
    with pytest.raises(RoadrunnerError, match="worker process died"):
        list(ordered_map(die_while_answering, range(9), jobs=2))


def test_closing_early_stops_the_workers():
    results = ordered_map(time.sleep, [0, 3600, 3600], jobs=2)
    next(results)
    assert len(multiprocessing.active_children()) == 2
    results.close()
    assert not multiprocessing.active_children()


def test_wrong_arguments():
    with pytest.raises(RoadrunnerError, match="1 or more"):
        ordered_map(square, [], jobs=0)
    with pytest.raises(RoadrunnerError, match="not an executor"):
        list(ordered_map(square, [1], executor="threads"))


def test_one_job_imports_nothing_heavy():
    code = "list(ordered_map(abs, range(9))); print({'multiprocessing', 'concurrent', 'dask'} & set(sys.modules))"
    assert script(code).communicate() == ("set()\n", "")


@linux_only
def test_forked_workers_neither_repeat_buffered_output_nor_need_a_pickle():
    code = "print('head'); print(sum(ordered_map(lambda n: n, range(100), jobs=2)))"
    assert script(code).communicate() == ("head\n4950\n", "")


@linux_only
@pytest.mark.parametrize("threaded", [False, True])
def test_ctrl_c_prints_no_tracebacks(threaded):
    code = f"""
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
if {threaded}:
    threading.Thread(target=time.sleep, args=[3600], daemon=True).start()
try:
    for _ in ordered_map(time.sleep, [0, 3600, 3600], jobs=2):
        print("working", flush=True)
except KeyboardInterrupt:
    sys.exit(130)
"""
    process = script(code, start_new_session=True)
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60) == ("", "")
    assert process.returncode == 130


@linux_only
@pytest.mark.parametrize("moment", ["before", "after_in_parent"])
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGINT"])
def test_a_signal_while_the_workers_start_ends_the_run_and_keeps_the_old_output(stop, moment, tmp_path):
    (output := tmp_path / "out.csv").write_text("old")
    arguments = ["", "extract", str(saved(SHOP, tmp_path)), str(SHOP), "--jobs", "2", "-o", str(output)]
    code = f"""
import signal
from roadrunner.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
os.register_at_fork({moment}=lambda: os.kill(os.getpid(), signal.{stop}))
sys.argv = {arguments!r}
main()
"""
    process = script(code)
    assert process.communicate(timeout=60) == ("", "interrupted; no output file was written\n")
    assert (process.returncode, output.read_text(), len(list(tmp_path.iterdir()))) == (130, "old", 2)


@linux_only
def test_workers_do_not_outlive_a_killed_parent():
    process = script("for _ in ordered_map(abs, range(999), jobs=2): print(flush=True); time.sleep(3600)")
    process.stdout.readline()
    process.kill()
    # The pipes end only when the workers, which share them, have gone too.
    assert process.communicate(timeout=60) == ("", "")


def test_dask_gives_the_same_results_and_each_worker_the_task_once(cluster, tmp_path):  # noqa: F811
    task = Counted(tmp_path / "log")
    with scheduler_client(cluster.address) as client:
        results = list(ordered_map(task, range(400), executor=client))
        assert [number for number, _ in results] == list(range(400))
        assert task.arrivals() == sorted(worker.pid for worker in cluster.workers)

        looks_like_a_dask_task = [(square, 2), (square, 3)]
        assert list(ordered_map(len, looks_like_a_dask_task, executor=client.get_executor())) == [2, 2]
        with pytest.raises(PageError, match="fifty"):
            list(ordered_map(refuse_fifty, range(200), executor=client))


def test_dask_survives_one_killed_worker_but_reports_the_loss_of_all(cluster, tmp_path, monkeypatch):  # noqa: F811
    with scheduler_client(cluster.address) as client:
        results = list(ordered_map(DiesOnce(tmp_path / "first"), range(600), executor=client))
        assert results == [n * n for n in range(600)]
        assert sum(worker.poll() is None for worker in cluster.workers) == 1

        monkeypatch.setattr(distributed, "_NO_WORKERS_SECONDS", 0.1)
        with pytest.raises(RoadrunnerError, match="no workers"):
            list(ordered_map(DiesOnce(tmp_path / "second"), range(600), executor=client))


def test_a_scheduler_that_dies_is_an_error(cluster):  # noqa: F811
    with pytest.raises(RoadrunnerError, match="Dask cluster failed"), scheduler_client(cluster.address) as client:
        for number, _ in enumerate(ordered_map(slow_pid, itertools.count(), executor=client)):
            if number == 20:
                cluster.scheduler.kill()


def test_a_scheduler_without_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(distributed, "_FIRST_WORKER_SECONDS", 0.1)
    with (
        running_cluster(tmp_path, workers=0) as empty,
        pytest.raises(RoadrunnerError, match="has no workers"),
        scheduler_client(empty.address),
    ):
        pass


def test_an_unreachable_scheduler(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(distributed, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held, but not listening.
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(RoadrunnerError, match="Cannot reach"), scheduler_client(address):
            pass
    with pytest.raises(RoadrunnerError, match="empty"), scheduler_client(""):
        pass


def test_a_missing_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(RoadrunnerError, match=r"\.\[dask\]"), scheduler_client("unused"):
        pass
