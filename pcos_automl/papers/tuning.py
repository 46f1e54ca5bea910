"""Tune one learner by TPE."""

from collections.abc import Callable, Mapping

import optuna
from optuna.distributions import BaseDistribution

from pcos_automl.components.registry import Step
from pcos_automl.data.dataset import Dataset
from pcos_automl.papers.definition import Paper
from pcos_automl.search.proposals import quiet_optuna
from pcos_automl.space.definition import load_space
from pcos_automl.space.grid import Distributions, Grid

# Optuna's own ten would leave a short budget nothing but random draws.
_RANDOM_TRIALS = 4


def tuning_ranges(paper: Paper, dataset: Dataset) -> dict[str, Distributions]:
    """The settings on offer for each tuned learner: those of the paper's search space."""
    settings = Grid(load_space(paper.name), dataset).settings
    return {
        name: {key.rpartition(".")[2]: values for key, values in settings[f"base.{name}"].items()}
        for name in paper.training.tuning.learners
    }


def tune(
    name: str,
    ranges: Mapping[str, BaseDistribution],
    score: Callable[[Step], float],
    trials: int,
    seed: int,
) -> Step:
    """The learner with the settings that scored highest."""
    sampler = optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed)
    with quiet_optuna():
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for _ in range(trials):
            trial = study.ask(dict(ranges))
            study.tell(trial, score(Step(name, trial.params)))
    return Step(name, study.best_params)
