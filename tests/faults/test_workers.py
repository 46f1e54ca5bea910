"""Workers that crash, hang, run out of memory or cannot load a library."""

import os
import signal
import sys

import psutil
import pytest

from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.errors import LibraryError, StudyError
from pcos_automl.search.settings import Resources
from pcos_automl.space.definition import Space
from pcos_automl.study.study import open_study
from tests.cohorts import cohort
from tests.faults.hazards import Hazard, attempt
from tests.faults.processes import alive, posix_only, wait_until
from tests.faults.studies import search, search_command, trials_so_far

slow = pytest.mark.slow
ONE_AT_A_TIME = Space.model_validate(
    {"learners": {"logistic": {"C": [0.1, 1.0]}, "catboost": {}}, "max_learners": 1}
)


@pytest.fixture(scope="module")
def lanes():
    # More rows than a pipe holds.
    with open_lanes(cohort(rows=3000), 1, None) as lanes:
        yield lanes


@pytest.fixture
def catboost(tmp_path, monkeypatch):
    """Put a module of the given source in CatBoost's place, here and in workers."""

    def replace(source):
        (tmp_path / "catboost.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        # Set first, so that whatever is imported under the name is taken away afterwards.
        monkeypatch.setitem(sys.modules, "catboost", None)
        del sys.modules["catboost"]

    return replace


def patience(harm):
    return 2 if harm == "hang" else 600


@pytest.mark.parametrize(
    "harm", ["memory", "crash", "hang", pytest.param("crash_in_answer", marks=slow)]
)
def test_a_lost_task_is_retried(lanes, tmp_path, harm):
    task = Hazard(harm, tmp_path / "runs")
    assert Scheduler(lanes, patience(harm)).finish([attempt(task)]) == [["done"]]
    first, second = task.runs()
    assert first == second if harm == "memory" else not psutil.pid_exists(first)


@pytest.mark.parametrize(
    ("harm", "reason"),
    [
        ("memory", "ran out of memory"),
        pytest.param("crash", "a worker died (", marks=slow),
        pytest.param("hang", "gave no answer in 2 seconds", marks=slow),
    ],
)
def test_a_second_loss_fails_that_task_only(lanes, tmp_path, harm, reason):
    task = Hazard(harm, tmp_path / "runs", times=99)
    in_its_batch = Hazard("none", tmp_path / "mate")
    behind_it = Hazard("none", tmp_path / "next", batch="two")
    works = [attempt(task, in_its_batch), attempt(in_its_batch), attempt(behind_it)]
    failed, *others = Scheduler(lanes, patience(harm)).finish(works)
    assert reason in failed
    assert others == [["done"], ["done"]]
    assert len(task.runs()) == 2


def test_what_a_library_prints_disturbs_no_answer(lanes, tmp_path):
    task = Hazard("chatter", tmp_path / "runs")
    assert Scheduler(lanes).finish([attempt(task)]) == [["done"]]
    assert len(task.runs()) == 1


@slow
def test_a_learner_that_kills_its_worker_fails_one_trial(storage, catboost):
    catboost("from tests.faults.hazards import die\ndef CatBoostClassifier(**settings): die()")
    study = search(storage, 3, space=ONE_AT_A_TIME, resources=Resources(1), pruning=False)
    states = sorted((trial.recipe.learners[0].name, trial.state) for trial in study.trials)
    assert states == [("catboost", "failed"), ("logistic", "complete"), ("logistic", "complete")]
    assert "a worker died" in next(trial.reason for trial in study.trials if trial.reason)


def test_a_search_stops_early_if_every_trial_fails(storage, catboost):
    catboost("def CatBoostClassifier(**settings): raise ValueError('no such luck')")
    space = Space.model_validate({"learners": {"catboost": {"max_depth": list(range(1, 60))}}})
    with pytest.raises(StudyError, match="ValueError: no such luck"):
        search(storage, 50, space=space)
    assert 0 < open_study(storage=storage).counts()["failed"] <= 10


@pytest.mark.parametrize(("system", "remedy"), [("darwin", "brew install"), ("linux", "libgomp")])
def test_a_library_that_does_not_load_gets_a_remedy_and_fails_no_trial(
    storage, catboost, monkeypatch, system, remedy
):
    catboost("raise OSError('Library not loaded: libomp.dylib')")
    monkeypatch.setattr("pcos_automl.errors.sys", type("sys", (), {"platform": system}))
    with pytest.raises(LibraryError, match=f"catboost cannot be loaded.*libomp.dylib.*{remedy}"):
        search(storage, 3, space=ONE_AT_A_TIME)
    assert open_study(storage=storage).counts()["failed"] == 0


@slow
@posix_only
@pytest.mark.parametrize("trials_done", [0, 2])
def test_ctrl_c_stops_the_workers_without_a_traceback(start, storage, trials_done):
    process = start(*search_command(10_000, "--jobs", 2))
    workers = process.wait_for(lambda: trials_so_far(storage) >= trials_done and process.children())
    os.killpg(process.pid, signal.SIGINT)
    assert "Finished trials are kept" in process.finish(130)
    # A worker that was still being started ends by itself, when it finds its pipe closed.
    wait_until(lambda: not any(map(alive, workers)))


@slow
def test_a_hung_worker_does_not_outlive_its_parent(start, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "catboost.py").write_text("open('hung', 'w').close()\nwhile True: pass")
    (tmp_path / "space.yaml").write_text("learners: catboost")
    process = start("search", "--space", "space.yaml", "--jobs", 1)
    process.wait_for((tmp_path / "hung").exists)
    (worker,) = process.children()
    process.kill()
    try:
        wait_until(lambda: not alive(worker))
    finally:
        if alive(worker):
            worker.kill()
