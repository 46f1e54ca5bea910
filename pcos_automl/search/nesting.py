"""Repeat the whole procedure inside outer folds: search, choice, refit and threshold."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np

from pcos_automl.components.registry import Step
from pcos_automl.data.dataset import Dataset
from pcos_automl.engine.scheduler import Scheduler, TaskError
from pcos_automl.errors import DataError, StudyError
from pcos_automl.measures.arrays import Ints
from pcos_automl.measures.folds import FOLDS
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.pipeline.crossfit import refit_and_predict
from pcos_automl.pipeline.plan import Plan, make_plan
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.search.choice import choose
from pcos_automl.search.estimate import Estimate, by_site, compare, sample_size
from pcos_automl.search.loop import Search
from pcos_automl.search.settings import Goal, Settings

_FEWEST_OUTER_TRIALS = 13
_TRIALS_PER_OUTER_TRIAL = 40


def outer_budget(trials: int, method: str) -> int:
    """The trials that each outer search gets, for a study of `trials`."""
    smaller = max(_FEWEST_OUTER_TRIALS, trials // _TRIALS_PER_OUTER_TRIAL)
    return trials if method == "full" else min(trials, smaller)


def outer_folds(dataset: Dataset, seed: int) -> Ints:
    """One fold for each site; without sites, the study's own folds, whose fits are then shared."""
    sites = dataset.sites
    return make_plan(dataset, seed).folds if sites is None else np.unique_inverse(sites)[1]


def outer_plans(dataset: Dataset, seed: int) -> list[Plan]:
    """For each outer fold, the rest, less any copy of its rows that another site has."""
    folds, groups = outer_folds(dataset, seed), dataset.groups
    plans = []
    for fold in np.unique(folds):
        rows = ~np.isin(groups, groups[folds == fold])
        if min(len(np.unique(groups[rows & (dataset.labels == c)])) for c in (0, 1)) < FOLDS:
            copies = " that are no copies of its own" * (rows != (folds != fold)).any().item()
            raise DataError(
                f"An outer fold leaves fewer than {FOLDS} patients of one class{copies} to search "
                + ("on. Leave out --site, or pass" if dataset.site else "on. Pass")
                + " --estimate none to search without an estimate."
            )
        plans.append(make_plan(dataset, seed, rows))
    return plans


def baseline_recipe(dataset: Dataset, settings: Settings) -> Recipe:
    """A plain logistic regression: every column, median fill, z-scores, the default penalty."""
    return Recipe(
        learners=(Step("logistic"),),
        backbone=next(iter(dataset.backbones), None),
        calibration="none",
        threshold=settings.threshold,
    )


def held_out_predictions(
    recipes: Sequence[Recipe], plans: Sequence[Plan], scheduler: Scheduler
) -> Predictions:
    """Refit each plan's recipe on its rows, and predict its outer fold."""
    folds = outer_folds(plans[0].dataset, plans[0].seed)
    tests = [folds == fold for fold in np.unique(folds)]
    works = list(starmap(refit_and_predict, zip(recipes, plans, tests, strict=True)))
    try:
        results = scheduler.finish(works)
    except TaskError as error:
        raise StudyError(f"The estimate failed: {error}. Run `pcos-automl resume`.") from None
    labels = plans[0].dataset.labels
    held = Predictions(labels, np.empty(len(labels)), labels == 1, np.zeros_like(labels))
    for fold, (rows, (risks, decisions)) in enumerate(zip(tests, results, strict=True)):
        held.risks[rows], held.decisions[rows], held.folds[rows] = risks, decisions, fold
    return held


def make_estimate(
    goal: Goal, settings: Settings, trials: int, searches: Sequence[Search], scheduler: Scheduler
) -> tuple[Estimate, Predictions, Predictions]:
    """Score the outer searches' choices for a study of `trials`."""
    plans = [search.plan for search in searches]
    dataset = plans[0].dataset
    subject = (goal.estimate, trials, goal.choose, tuple(len(s.trials) for s in searches))
    chosen = [choose(search.trials, goal.choose) for search in searches]
    ours = held_out_predictions([trial.recipe for trial in chosen], plans, scheduler)
    plain = baseline_recipe(dataset, settings)
    baseline = held_out_predictions([plain] * len(plans), plans, scheduler)
    metrics, theirs, difference = compare(ours, baseline, dataset)
    wanted = outer_budget(trials, goal.estimate)
    estimate = Estimate(
        *subject,
        outer_features=tuple(trial.features for trial in chosen),
        metrics=metrics,
        baseline=theirs,
        difference=difference,
        sample_size=sample_size(dataset, metrics["log_loss"].value),
        sites=by_site(ours, dataset),
        cut_short=any(not s.finished and len(s.trials) < wanted for s in searches),
    )
    return estimate, ours, baseline
