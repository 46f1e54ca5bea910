"""Whether more patients would help: the held-out AUC of models fitted on fewer."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from pcos_automl.data.audit.findings import FEWEST_PATIENTS
from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler, TaskError
from pcos_automl.measures.arrays import Mask
from pcos_automl.measures.folds import assign_folds
from pcos_automl.measures.intervals import (
    Interval,
    bootstrap,
    interval,
    performance,
    refit_widening,
)
from pcos_automl.measures.outcome.calibration import average_scores, expit
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.pipeline.crossfit import base_scores
from pcos_automl.pipeline.plan import Plan
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.pipeline.tasks import Workbench
from pcos_automl.report.canvas import Chart
from pcos_automl.report.document import Gallery, Paragraph, Part, Row, Tabulation
from pcos_automl.report.performance_charts import plot_aucs
from pcos_automl.search.choice import choose
from pcos_automl.search.nesting import outer_plans
from pcos_automl.study.study import Study

# The training patients are dealt into eight parts, and each size takes so many of those.
_PARTS, _SIZES = 8, (1, 2, 4, 8)
_SMALL_GAIN = 0.02


@dataclass(frozen=True)
class LearningCurve:
    """The AUC for each mean number of training rows, and the `gain` from the last doubling."""

    aucs: dict[float, Interval]
    gain: Interval


def learning_curve(study: Study) -> LearningCurve | None:
    """Refit each outer search's choice on parts of its rows, and score it on its outer fold.

    None if not even half of the rows are enough to fit on.
    """
    dataset, estimate = study.dataset, study.estimate
    assert estimate
    ours = study.store.predictions()[0]
    plans = outer_plans(dataset, study.settings.seed, study.settings.scheme)
    # A format 1 estimate did not keep them.
    recipes = list(estimate.outer_recipes) or [
        choose(study.store.trials(fold)[:trials], estimate.choose).recipe
        for fold, trials in enumerate(estimate.outer_trials)
    ]
    groups, widening = dataset.groups[~ours.withheld], refit_widening(len(plans))
    aucs: dict[float, Interval] = {}
    draws = []
    with open_lanes(Workbench(dataset), None, None) as lanes:
        for size in reversed(_SIZES):
            trains = [_first_parts(plan, size) for plan in plans]
            found = _predictions(recipes, plans, trains, ours, Scheduler(lanes))
            if found is None:
                break
            draws.append(bootstrap(found, groups, ["roc_auc"]))
            rows = round(float(np.mean([train.sum() for train in trains])))
            aucs[rows] = performance(found, groups, widening=widening, draws=draws[-1])["roc_auc"]
    if len(aucs) < 2:
        return None
    whole, half, *_ = aucs.values()
    gains = draws[0]["roc_auc"] - draws[1]["roc_auc"]
    gain = interval(whole.value - half.value, gains, widening)
    return LearningCurve(dict(reversed(aucs.items())), gain)


def _first_parts(plan: Plan, size: int) -> Mask:
    dataset, rows = plan.dataset, plan.rows.copy()
    parts = assign_folds(dataset.labels[rows], dataset.groups[rows], _PARTS, plan.seed)
    rows[plan.rows] = parts < size
    return rows


def _predictions(
    recipes: list[Recipe],
    plans: list[Plan],
    trains: list[Mask],
    ours: Predictions,
    scheduler: Scheduler,
) -> Predictions | None:
    """Each fold's risks from its `trains` rows; None if they are too few for its recipe."""
    labels, groups = ours.labels, plans[0].dataset.groups
    classes = (groups[train & (labels == label)] for train in trains for label in (0, 1))
    if min(len(np.unique(patients)) for patients in classes) < FEWEST_PATIENTS:
        return None
    tests = [ours.folds == fold for fold in range(len(plans))]
    fits = zip(recipes, plans, trains, strict=True)
    try:
        results = scheduler.finish(
            [base_scores(recipe, plan, [rows]) for recipe, plan, rows in fits]
        )
    except TaskError:
        if all(train.sum() == plan.rows.sum() for train, plan in zip(trains, plans, strict=True)):
            raise  # The estimate made these very fits, so the size is not at fault.
        return None
    risks = np.empty(len(labels))
    for test, (scores,) in zip(tests, results, strict=True):
        risks[test] = expit(average_scores(scores[test]))
    return Predictions(labels, risks, ours.decisions, ours.folds).take(~ours.withheld)


def _verdict(gain: Interval) -> str:
    if gain.low > 0:
        return "The curve is still rising, so more patients would probably help."
    if gain.high < _SMALL_GAIN:
        return (
            f"That is less than {_SMALL_GAIN:g}, so more patients like these would narrow the "
            "intervals more than they would raise this pipeline's AUC."
        )
    return "The interval is too wide to tell whether more patients would raise the AUC."


def learning_parts(curve: LearningCurve | None) -> list[Part]:
    if curve is None:
        return [
            Paragraph("There is no learning curve, as half of the rows were too few to fit on.")
        ]
    *_, half, whole = curve.aucs
    method = (
        "The pipeline that each outer search selected was refitted on part of that search's rows, "
        "its selector included, and scored on the outer fold. The search was not repeated, which "
        "flatters the smaller sizes. Where a pipeline has several learners they were averaged "
        "with equal weights, so the last AUC can differ a little from the estimate."
    )
    caption = "AUC on the outer folds, with 95% intervals, by the mean number of training rows."
    draw = partial(plot_aucs, aucs=curve.aucs, across="Training rows")
    rows = [Row([size, auc]) for size, auc in curve.aucs.items()]
    return [
        Paragraph(
            f"Going from {half:,} to {whole:,} training rows changed the AUC by {curve.gain}. "
            f"{_verdict(curve.gain)}"
        ),
        Gallery([Chart("learning_curve", "Learning curve", caption, draw)]),
        Tabulation("learning_curve", "AUC by training size", ["Rows", "AUC"], rows, method, 3),
    ]
