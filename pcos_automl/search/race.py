"""One trial: a race of three rounds, of which only a recipe that could reach the front runs all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcos_automl.engine.scheduler import TaskError
from pcos_automl.engine.tasks import Work
from pcos_automl.measures.arrays import Floats
from pcos_automl.measures.intervals import jackknife
from pcos_automl.measures.outcome.metrics import METRICS, Predictions, as_loss, measure
from pcos_automl.pipeline import crossfit
from pcos_automl.pipeline.plan import Plan
from pcos_automl.pipeline.selection import price_of
from pcos_automl.search.objectives import PRICE, SIZE, STABILITY
from pcos_automl.search.settings import Settings
from pcos_automl.search.trial import Trial, loss_of

FIRST_FOLDS = 2
# For each of the first two rounds: its name, and the share of trials, those nearest their rivals,
# that go on. A trial that beats its rival always does.
ROUNDS = ((f"{FIRST_FOLDS} folds", 0.5), ("one fit for each fold", 0.5))
_FEWEST_GAPS, _LATEST = 4, 200
_ROUGH_METRICS = [name for name in METRICS if not name.startswith("calibration")]

Outcome = tuple[Trial, Floats | None]


def run_trial(
    trial: Trial, plan: Plan, settings: Settings, history: Sequence[Trial], limit: float
) -> Work[Outcome]:
    """The finished trial, with its out-of-fold risks if it completed."""
    if trial.cost > limit:
        reason = f"predicted to cost {trial.cost:.0f} CPU seconds, where the limit is {limit:.0f}"
        return replace(trial, state="pruned", reason=reason), None
    try:
        return (yield from _race(trial, plan, settings, history))
    except TaskError as error:
        return replace(trial, state="failed", reason=str(error)), None


def _race(trial: Trial, plan: Plan, settings: Settings, history: Sequence[Trial]) -> Work[Outcome]:
    recipe, metric = trial.recipe, settings.metric
    may_prune = settings.pruning and not trial.preset
    (kept,) = yield from crossfit.selections(recipe, plan, [plan.rows])
    names = plan.candidates(recipe).names
    trial = replace(trial, features=tuple(names[feature] for feature in kept))
    if settings.prices:
        trial = replace(trial, price=price_of(trial.features, settings.prices))
    rounds = (
        crossfit.score_first_folds(recipe, plan, FIRST_FOLDS),
        crossfit.score_all_folds(recipe, plan),
    )
    for at, (scoring, (name, share)) in enumerate(zip(rounds, ROUNDS, strict=True)):
        if settings.stability:
            found = yield from crossfit.stability(recipe, plan, len(kept), rough=at == 0)
            trial = replace(trial, stability=found)
        rival = find_rival(trial, history)
        rough = measure((yield from scoring), _ROUGH_METRICS)
        loss = as_loss(metric, rough[metric])
        gap = loss - rival.rounds[at] if rival else None
        trial = replace(trial, rounds=(*trial.rounds, loss), gaps=(*trial.gaps, gap))
        if rival and gap and may_prune and gap > allowed_gap(history, at, share):
            reason = f"{gap:.4f} behind trial {rival.number} after {name}"
            loss = loss_of(rival) + gap
            return replace(trial, state="pruned", reason=reason, metrics=rough, loss=loss), None
    predictions = yield from crossfit.cross_fit(recipe, plan)
    return _completed(trial, predictions, plan, metric), predictions.risks


def _completed(trial: Trial, predictions: Predictions, plan: Plan, metric: str) -> Trial:
    metrics = measure(predictions)
    left_out = jackknife(metric, predictions, plan.dataset.groups[plan.rows])
    labels, loss = predictions.labels, as_loss(metric, metrics[metric])
    blind = plan.predictions(plan.rows, np.full(len(labels), labels.mean()), labels >= 0)
    return replace(
        trial,
        state="complete",
        metrics=metrics,
        loss=loss,
        gain=as_loss(metric, measure(blind, [metric])[metric]) - loss,
        jackknife=tuple(left_out.tolist()),
    )


def find_rival(trial: Trial, history: Sequence[Trial]) -> Trial | None:
    """The trial to beat: the weakest of the best ones that are as stable, as small and as cheap.

    An additive model is only held to additive ones. A trial that leads on any of these has none.
    """
    others = [other for other in history if other.state == "complete"]
    if trial.recipe.additive:
        others = [other for other in others if other.recipe.additive]
    leaders = []
    for objective in (STABILITY, SIZE, PRICE):
        own = objective.loss(trial)
        as_good = [other for other in others if objective.loss(other) <= own]
        if not as_good:
            return None
        leaders.append(min(as_good, key=loss_of))
    return max(leaders, key=loss_of)


def allowed_gap(history: Sequence[Trial], at: int, share: float) -> float:
    """How far behind its rival a trial may be after a round: a quantile of the latest gaps."""
    gaps = [
        gap for other in history[-_LATEST:] for gap in other.gaps[at : at + 1] if gap is not None
    ]
    return max(0.0, float(np.quantile(gaps, share))) if len(gaps) >= _FEWEST_GAPS else np.inf
