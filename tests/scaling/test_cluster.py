"""Searches on a real Dask scheduler with two worker processes, on loopback."""

import json
import logging
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.engine.versions import library_versions
from pcos_automl.errors import LibraryError, StudyError
from pcos_automl.search.settings import Resources
from tests.cohorts import cohort
from tests.faults.hazards import Hazard, attempt
from tests.faults.processes import Running, launcher, posix_only, wait_until
from tests.faults.studies import (
    search,
    search_command,
    stored_estimate,
    stored_trials,
    trials_so_far,
)

distributed = pytest.importorskip("distributed")
pytestmark = [pytest.mark.slow, posix_only]
TRIALS = 16


@dataclass
class Cluster:
    address: str
    scheduler: Running
    folder: Path

    def ask(self, question):
        with distributed.Client(self.address, set_as_default=False, timeout=120) as client:
            return question(client)

    def workers(self):
        return self.ask(lambda client: list(client.run(lambda: psutil.Process().pid).values()))

    def take_ledger(self):
        """What the workers have noted since the last call, as (process, entry)."""
        lines = []
        for path in self.folder.glob("*/ledger.txt"):
            lines += path.read_text().splitlines()
            path.unlink()
        return [tuple(line.split(" ", 1)) for line in lines]

    def holds_data(self):
        def names(dask_worker):
            return list(dask_worker.plugins)

        held = self.ask(
            lambda client: [
                client.run(names),
                client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.worker_plugins)),
            ]
        )
        return "pcos-automl" in str(held)


@contextmanager
def running_cluster(folder, workers):
    """Each worker has a folder of its own, with no study and no data file in it."""
    with launcher(folder) as start:
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        contact = folder / "scheduler.json"
        options = "--port", 0, "--scheduler-file", contact
        scheduler = start("scheduler", *local, *options, module="dask")
        scheduler.wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        cluster = Cluster(json.loads(contact.read_text())["address"], scheduler, folder)
        options = cluster.address, "--nthreads", 1, "--preload", "tests.scaling.ledger"
        for number in range(workers):
            (home := folder / f"worker{number}").mkdir()
            start("worker", *options, *local, module="dask", cwd=home)
        wait_until(lambda: len(cluster.workers()) == workers, pause=0.5)
        yield cluster


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), 2) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.ask(lambda client: client.wait_for_workers(2, timeout=240))
    shared_cluster.take_ledger()
    return shared_cluster


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    path = tmp_path_factory.mktemp("local") / "studies.db"
    search(path, TRIALS)
    return stored_trials(path)


def test_the_command_gives_a_local_runs_trials_and_estimate(cli, cluster, tmp_path):
    command = search_command(4, estimate="nested")
    cli(*command, "--storage", "there.db", "--cluster", cluster.address)
    cli(*command, "--storage", "here.db", "--jobs", 1)
    assert len({process for process, entry in cluster.take_ledger() if entry != "data"}) == 2
    assert stored_trials(tmp_path / "there.db") == stored_trials(tmp_path / "here.db")
    assert stored_estimate(tmp_path / "there.db") == stored_estimate(tmp_path / "here.db") != []


@pytest.mark.bounds
def test_workers_get_the_data_once_and_no_ranking_is_computed_twice(cluster, local, tmp_path):
    search(tmp_path / "s.db", TRIALS, resources=Resources(cluster=cluster.address))
    assert stored_trials(tmp_path / "s.db") == local
    ledger = cluster.take_ledger()
    received = [int(process) for process, entry in ledger if entry == "data"]
    assert sorted(received) == sorted(cluster.workers())
    rankings = [entry for _, entry in ledger if entry != "data"]
    assert len(rankings) == len(set(rankings)) > 0
    wait_until(lambda: not cluster.holds_data(), pause=0.2)


def test_a_worker_that_is_killed_midway_changes_nothing(cluster, local, tmp_path):
    victim = psutil.Process(cluster.workers()[0])

    def kill(number):
        if number == 3:
            victim.kill()

    search(tmp_path / "s.db", TRIALS, on_trial=kill, resources=Resources(cluster=cluster.address))
    assert not victim.is_running()
    assert stored_trials(tmp_path / "s.db") == local


@pytest.mark.parametrize(("harm", "timeout"), [("crash", 600), ("hang", 15)])
def test_a_lost_task_is_retried_and_its_worker_replaced(cluster, tmp_path, harm, timeout):
    task = Hazard(harm, tmp_path / "runs")
    with open_lanes(cohort(), None, cluster.address) as lanes:
        assert Scheduler(lanes, timeout).finish([attempt(task)]) == [["done"]]
    harmed, _ = task.runs()
    wait_until(lambda: not psutil.pid_exists(harmed))


def test_a_search_that_is_killed_leaves_no_rows_on_the_cluster(start, cluster, tmp_path):
    process = start(*search_command(10_000, "--storage", "s.db", "--cluster", cluster.address))
    process.wait_for(lambda: trials_so_far(tmp_path / "s.db"))
    assert cluster.holds_data()
    process.kill()
    wait_until(lambda: not cluster.holds_data(), pause=0.2)


def test_a_worker_with_other_libraries_is_refused(cluster, tmp_path, monkeypatch):
    ours = library_versions() | {"numpy": "0.1"}
    monkeypatch.setattr("pcos_automl.engine.cluster.library_versions", lambda: ours)
    with pytest.raises(LibraryError, match=r"numpy \S+ instead of 0\.1"):
        search(tmp_path / "s.db", 2, resources=Resources(cluster=cluster.address))
    assert stored_trials(tmp_path / "s.db") == []


def test_losing_the_whole_cluster_fails_no_trial(start, tmp_path):
    (tmp_path / "cluster").mkdir()
    with running_cluster(tmp_path / "cluster", 1) as cluster:
        process = start(*search_command(10_000, "--storage", "s.db", "--cluster", cluster.address))
        process.wait_for(lambda: trials_so_far(tmp_path / "s.db") > 1)
        cluster.scheduler.kill()
        assert "has lost its scheduler" in process.finish(2)
    assert not [text for _, _, text, _ in stored_trials(tmp_path / "s.db") if '"failed"' in text]


def test_dask_logs_no_traceback_while_a_search_runs(cluster):
    batched = logging.getLogger("distributed.batched")
    with open_lanes(cohort(), None, cluster.address):
        assert not batched.isEnabledFor(logging.ERROR)
    assert batched.isEnabledFor(logging.ERROR)


def test_a_cluster_without_workers_or_scheduler_is_named(tmp_path, monkeypatch):
    with running_cluster(tmp_path, 0) as cluster:
        monkeypatch.setattr("pcos_automl.engine.cluster._PATIENCE", 5)
        resources = Resources(cluster=cluster.address)
        with pytest.raises(StudyError, match="at least one worker"):
            search(tmp_path / "s.db", 2, resources=resources)
    with pytest.raises(StudyError, match="No Dask scheduler answers"):
        search(tmp_path / "s.db", 2, resources=resources)
