"""A cheap study, run from Python or from the command line, and what it stored."""

from contextlib import suppress
from pathlib import Path

import optuna
import sqlalchemy as sql

from pcos_automl.data.options import NO_OPTIONS
from pcos_automl.errors import StudyError
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.space.definition import load_space
from pcos_automl.study.dashboard.view import optuna_storage
from pcos_automl.study.database import Database
from pcos_automl.study.run import run_study
from pcos_automl.study.store import ESTIMATES, TRIALS
from pcos_automl.study.study import begin_study
from tests.cohorts import cohort

SPACE_FILE = Path(__file__).with_name("space.yaml")
SPACE = load_space(SPACE_FILE)


def search(storage, trials, name="study", *, data=None, on_trial=None, resources=None, **settings):
    """Search without an estimate, in this process unless `resources` say otherwise."""
    goal = Goal(trials, estimate="none")
    database, settings = Database(storage, create=True), Settings(**{"space": SPACE, **settings})
    study = begin_study(database, name, data or cohort(), settings, goal, NO_OPTIONS)

    def report(progress):
        if on_trial and progress.trial:
            on_trial(progress.trial.number)

    return run_study(study, goal, resources or Resources(), report)[0]


def search_command(trials, *options, estimate="none"):
    """The arguments of a search of the demo cohort."""
    return "search", "--space", SPACE_FILE, "--trials", trials, "--estimate", estimate, *options


def stored_trials(storage, name=None):
    """Each trial's stored text and risks, those of the outer searches included."""
    columns = TRIALS.c.scope, TRIALS.c.number, TRIALS.c.trial, TRIALS.c.risks
    return _rows(storage, sql.select(*columns).where(name is None or TRIALS.c.study == name))


def stored_estimate(storage):
    return _rows(storage, sql.select(ESTIMATES.c.estimate))


def trials_so_far(storage):
    """How many trials are stored; none before the search has made its tables."""
    with suppress(StudyError):
        return _rows(storage, sql.select(sql.func.count()).select_from(TRIALS))[0][0]
    return 0


def optuna_trials(storage):
    """The trials of all studies as the dashboard sees them."""
    view = optuna_storage(Database(storage))
    studies = [optuna.Study(name, view) for name in optuna.get_all_study_names(view)]
    return [
        (trial.number, trial.state, trial.values, trial.params, trial.user_attrs)
        for study in studies
        for trial in study.trials
    ]


def _rows(storage, query):
    with Database(storage).transaction() as connection:
        return sorted(map(tuple, connection.execute(query)))
