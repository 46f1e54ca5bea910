"""A study's view, as a user of Optuna reads it."""

import optuna

from pcos_automl.search.settings import Goal, Resources
from pcos_automl.study.dashboard.storage import optuna_storage
from pcos_automl.study.database import Database
from pcos_automl.study.run import run_study
from pcos_automl.study.study import open_study


def view_of(file, name="clinic"):
    return optuna.load_study(study_name=name, storage=optuna_storage(Database(file)))


def trial_in(file, number):
    """The handle that a trial's note is read and saved through."""
    storage = optuna_storage(Database(file))
    key = storage.get_study_id_from_name("clinic")
    trial = storage.get_trial_id_from_study_id_trial_number(key, number)
    return optuna.Trial(optuna.Study("clinic", storage), trial)


def resume(file, trials, on_trial=lambda number: None, **goal):
    """The study, and what a Python user is given as Optuna's."""

    def report(progress):
        if progress.trial:
            on_trial(progress.trial.number)

    goal = Goal(trials, estimate="none", **goal)
    return run_study(open_study(storage=file), goal, Resources(), report)


def pipelines(view):
    return [trial.user_attrs["pipeline"] for trial in view.trials]


def described(study):
    return [trial.recipe.describe() for trial in study.trials]
