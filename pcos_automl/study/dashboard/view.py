"""The study as Optuna and its dashboard see it. Whatever it lacks is rebuilt from our tables."""

import math
import weakref
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import optuna
from optuna.study import StudyDirection
from optuna.trial import TrialState

from pcos_automl.errors import StudyError
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.search.proposals import quiet_optuna
from pcos_automl.search.settings import Settings
from pcos_automl.search.trial import Trial
from pcos_automl.serial import to_plain
from pcos_automl.space.grid import Grid
from pcos_automl.study.dashboard.optuna_rows import OptunaRows
from pcos_automl.study.database import Database

_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.FAIL}
_FEATURES_SHOWN = 100
_IDENTITY = "pcos_automl:identity"


def optuna_storage(database: Database) -> optuna.storages.BaseStorage:
    """Optuna's handle on the database, with our busy timeout."""
    if database.in_memory:
        return optuna.storages.InMemoryStorage()
    # Two first searches must not both create Optuna's tables.
    with database.lock("", wait=True), database.guard():
        url = database.url.render_as_string(hide_password=False)
        try:
            storage = optuna.storages.RDBStorage(url, engine_kwargs=database.engine_options)
        except RuntimeError as error:  # Its tables are of another version of Optuna.
            raise StudyError(f"Cannot use {database.label}. {error}") from None
    weakref.finalize(storage, storage.engine.dispose)
    return storage


class Mirror:
    """Writes each trial of the user's own search to Optuna, whole, in one transaction."""

    def __init__(
        self, database: Database, name: str, identity: str, settings: Settings, grid: Grid
    ) -> None:
        self._database, self._name, self._identity = database, name, identity
        self._settings, self._grid = settings, grid
        self.storage = optuna_storage(database)
        self._trials: list[Trial] = []
        self._rows: OptunaRows | None = None

    def catch_up(self, trials: Sequence[Trial]) -> None:
        """Create Optuna's study if it is not there, and add the trials that it lacks."""
        self._trials = list(trials)
        with quiet_optuna(), self._database.guard():
            for trial in trials[self._attach() :]:
                self._write(trial, 0.0)

    def add(self, trial: Trial, seconds: float) -> None:
        self._trials.append(trial)
        try:
            with self._database.guard():
                self._write(trial, seconds)
        except KeyError:  # Somebody has deleted or renamed the study in the dashboard.
            self.catch_up(self._trials)

    def _attach(self) -> int:
        """Open or create Optuna's study, and count its trials."""
        storage, name, settings = self.storage, self._name, self._settings
        higher = [METRICS[settings.metric].higher_is_better] + [True] * settings.stability
        directions = [StudyDirection.MAXIMIZE if up else StudyDirection.MINIMIZE for up in higher]
        names = [f"{settings.metric} (search score)"] + ["stability"] * settings.stability
        try:
            key = storage.get_study_id_from_name(name)
        except KeyError:
            key = storage.create_new_study(directions, name)
        count = storage.get_n_trials(key)
        ours = storage.get_study_system_attrs(key).get(_IDENTITY) == self._identity
        if (count and not ours) or storage.get_study_directions(key) != directions:
            raise StudyError(f"Another Optuna study is named {name!r}. Give another --study.")
        storage.set_study_system_attr(key, _IDENTITY, self._identity)
        # What Study.set_metric_names writes, without its warning that it is experimental.
        storage.set_study_system_attr(key, "study:metric_names", names)
        self.study = optuna.Study(name, storage)
        if self._grid.dataset.caveats:
            self.study.set_user_attr("caveats", self._grid.dataset.caveats)
        return count

    def _write(self, trial: Trial, seconds: float) -> None:
        # A setting that never varies shows in the recipe.
        params = {
            name: value
            for name, value in trial.params.items()
            if name in self._grid.structure or not self._grid.distributions[name].single()
        }
        if trial.recipe.feature_count is None:
            del params["feature_count"]
        objectives = [trial.metrics.get(self._settings.metric, 0.0)]
        objectives += [trial.stability_score] * self._settings.stability
        frozen = optuna.trial.create_trial(
            state=_STATES[trial.state],
            values=objectives if trial.state == "complete" else None,
            params=params,
            distributions={name: self._grid.distributions[name] for name in params},
            user_attrs=_attributes(trial),
        )
        frozen.datetime_start = datetime.now() - timedelta(seconds=seconds)
        frozen.datetime_complete = datetime.now()
        frozen.number = trial.number
        if self._database.in_memory:
            self.storage.create_new_trial(self.storage.get_study_id_from_name(self._name), frozen)
            return
        with self._database.transaction() as connection:
            self._rows = self._rows or OptunaRows(connection)
            self._rows.insert(connection, self._name, frozen)


def _attributes(trial: Trial) -> dict[str, Any]:
    features = list(trial.features[:_FEATURES_SHOWN])
    if len(trial.features) > _FEATURES_SHOWN:
        features.append(f"and {len(trial.features) - _FEATURES_SHOWN} more")
    stability = vars(trial.stability) if trial.stability else {}
    figures = trial.metrics | {f"stability_{form}": value for form, value in stability.items()}
    return {
        "pipeline": trial.recipe.describe(),
        "recipe": to_plain(trial.recipe),
        "features": features,
        "feature_count": len(trial.features),
        "metrics": {
            k: round(v, 5) for k, v in figures.items() if v is not None and math.isfinite(v)
        },
        **({"reason": trial.reason} if trial.reason else {}),
    }
