"""`kill -9` at twenty random moments of a search, its estimate and an export."""

import random
import signal
import time

import psutil
import pytest
from optuna.trial import TrialState

from pcos_automl.model.folder import load_model
from tests.faults.processes import alive, posix_only, wait_until
from tests.faults.studies import (
    optuna_trials,
    search_command,
    stored_estimate,
    stored_trials,
    trials_so_far,
)

pytestmark = [pytest.mark.slow, posix_only]
TRIALS = 20


def kill(process):
    """Kill the parent alone, and see its workers follow."""
    process.suspend()  # So that it starts no worker between the count and the kill.
    wait_until(lambda: process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))
    status = -signal.SIGKILL if alive(process) else 0  # On a busy machine it may have just ended.
    workers = process.children(recursive=True)
    process.kill()
    wait_until(lambda: not any(map(alive, workers)))
    process.finish(status)


def test_a_study_that_is_killed_fifteen_times_equals_an_unbroken_one(start, storage, tmp_path):
    command, whole = search_command(TRIALS, estimate="nested"), tmp_path / "whole.db"
    start(*command, "--jobs", 1, "--storage", whole).finish()
    unbroken, rng = stored_trials(whole), random.Random(0)
    assert len(unbroken) > 2 * TRIALS

    def reached(count):
        return lambda process: trials_so_far(storage) >= count

    moments = [
        lambda process: storage.exists(),  # While the tables are made.
        lambda process: process.children(),  # While a worker starts.
        *map(reached, sorted(rng.sample(range(1, TRIALS), 6))),
        *map(reached, sorted(rng.sample(range(TRIALS, len(unbroken)), 6))),
        reached(len(unbroken)),  # While the estimate's pipelines are refitted.
    ]
    for moment in moments:
        process = start(*command, "--jobs", rng.choice([1, 1, 1, 2]))
        process.wait_for(lambda: moment(process), pause=0.02)  # noqa: B023
        seen = trials_so_far(storage)
        time.sleep(rng.uniform(0, 0.03))
        kill(process)
        if trials_so_far(storage):
            kept = stored_trials(storage)
            assert len(kept) >= seen
            assert set(kept) <= set(unbroken)
            assert TrialState.RUNNING not in [state for _, state, *_ in optuna_trials(storage)]

    start("resume", "--jobs", 2).finish()
    assert stored_trials(storage) == unbroken
    assert stored_estimate(storage) == stored_estimate(whole) != []
    assert optuna_trials(storage) == optuna_trials(whole)


def test_an_export_that_is_killed_five_times_leaves_no_half_model(start, unbroken_file, tmp_path):
    command, rng = ("export", "--storage", unbroken_file, "--force"), random.Random(0)
    model = tmp_path / "model"

    def export_until(event, turn):
        start(event, turn, *command, module="tests.faults.doomed").finish(-signal.SIGKILL)

    def content(folder):
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    export_until("open", rng.randint(1, 10))
    assert not model.exists()

    start(*command).finish()
    former = content(model)
    for moment in [("open", rng.randint(1, 10)), ("os.rename", 1)]:
        export_until(*moment)
        assert content(model) == former

    export_until("shutil.rmtree", 1)  # The new model is in place, and the former not yet removed.
    assert former != content(model) and former.keys() == content(model).keys()
    load_model(model)

    former = content(model)
    export_until("os.rename", 2)  # The former is set aside, and the new one not yet in place.
    assert not model.exists()
    assert former in map(content, tmp_path.glob(".model.draft-*/old"))

    start(*command).finish()
    assert not list(tmp_path.glob(".model*"))
