"""Our trials in Optuna's terms."""

import math
from datetime import datetime
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from pcos_automl.search.settings import Settings
from pcos_automl.search.trial import Trial
from pcos_automl.serial import to_plain
from pcos_automl.space.grid import Grid

SCORES = "search scores"
_STATES = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.FAIL}
_FEATURES_SHOWN = 100


def optuna_trial(
    trial: Trial, grid: Grid, settings: Settings, began: datetime | None, ended: datetime | None
) -> FrozenTrial:
    # A setting that never varies shows in the recipe.
    params = {
        name: value
        for name, value in trial.params.items()
        if name in grid.structure or not grid.distributions[name].single()
    }
    if trial.recipe.feature_count is None:
        del params["feature_count"]
    frozen = optuna.trial.create_trial(
        state=_STATES[trial.state],
        values=_values(trial, settings),
        params=params,
        distributions={name: grid.distributions[name] for name in params},
        user_attrs=_attributes(trial),
    )
    frozen.number = trial.number
    if began and ended:
        frozen.datetime_start, frozen.datetime_complete = began, ended
    return frozen


def stands_for(shown: FrozenTrial, trial: Trial, settings: Settings) -> bool:
    """Whether a trial in the view was written for this one of ours."""
    return (
        (shown.state, shown.values) == (_STATES[trial.state], _values(trial, settings))
        and "recipe" in shown.user_attrs
        and shown.params.items() <= trial.params.items()
    )


def _values(trial: Trial, settings: Settings) -> list[float] | None:
    if trial.state != "complete":
        return None
    return [float(objective.value(trial)) for objective in settings.objectives]


def _attributes(trial: Trial) -> dict[str, Any]:
    features = list(trial.features[:_FEATURES_SHOWN])
    if len(trial.features) > _FEATURES_SHOWN:
        features.append(f"and {len(trial.features) - _FEATURES_SHOWN} more")
    stability = vars(trial.stability) if trial.stability else {}
    scores = trial.metrics | {f"stability_{form}": value for form, value in stability.items()}
    attributes = {
        "pipeline": trial.recipe.describe(),
        "recipe": to_plain(trial.recipe),
        "features": features,
        "feature_count": len(trial.features),
        SCORES: {
            name: round(value, 5)
            for name, value in scores.items()
            if value is not None and math.isfinite(value)
        },
    }
    if trial.reason:
        attributes["reason"] = trial.reason
    return attributes
