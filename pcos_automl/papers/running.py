"""Fit and score a paper's models on one split. No fitted model leaves this module."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from pcos_automl.components.registry import Step
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.papers.cohort import Cohort
from pcos_automl.papers.definition import Selection, Training, meta_learner
from pcos_automl.papers.protocol import PROTOCOLS, Part, Split, TooFewRows
from pcos_automl.papers.selecting import kept_columns, narrowed, ranks_columns
from pcos_automl.papers.tuning import tune
from pcos_automl.pipeline.stack import Combiner, Panel
from pcos_automl.space.grid import Distributions

_HALF = Step("fixed", {"risk": 0.5})


@dataclass(frozen=True, eq=False)
class Setup:
    """What every job of a replication shares."""

    cohort: Cohort
    training: Training
    ranges: Mapping[str, Distributions]


@dataclass(frozen=True)
class Job:
    """One split, and the models to try on each selection. `tenths` are those held out."""

    protocol: str
    seed: int
    steps: tuple[Step, ...]
    tenths: tuple[int, ...]
    work: tuple[tuple[Selection, tuple[str, ...]], ...]


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each model's predictions of the held-out rows; the kept columns; the selector's scores."""

    predictions: dict[str, Predictions]
    kept: list[str]
    scores: dict[str, float]


def run_job(setup: Setup, job: Job) -> list[Outcome]:
    """An outcome for each item of work; none at all if the preparation leaves too few rows."""
    protocol, folds = PROTOCOLS[job.protocol], setup.training.inner_folds
    try:
        split = protocol(setup.cohort, job.steps, job.tenths, folds, job.seed)
        return [_run(setup, split, selection, models) for selection, models in job.work]
    except TooFewRows:
        return []


def _scores(learner: Step, part: Part, seed: int) -> Floats:
    return Panel([learner], seed).fit(part.train, part.labels).transform(part.test)[:, 0]


def _run(setup: Setup, split: Split, selection: Selection, models: Sequence[str]) -> Outcome:
    cohort, training, seed = setup.cohort, setup.training, split.seed
    outer = narrowed(split.outer, selection, cohort, seed)

    # Each of these is worked out only if some model needs it, and then once for all of them.
    @cache
    def inner() -> tuple[list[Part], Ints]:
        parts = [narrowed(part, selection, cohort, seed) for part in split.inner]
        return parts, np.concatenate([part.truth for part in parts])

    @cache
    def out_of_fold(learner: Step) -> Floats:
        return np.concatenate([_scores(learner, part, seed) for part in inner()[0]])

    def accuracy(learner: Step) -> float:
        return float(np.mean((out_of_fold(learner) > 0) == inner()[1]))

    @cache
    def tuned(name: str) -> Step:
        if name not in setup.ranges:
            return Step(name)
        return tune(name, setup.ranges[name], accuracy, training.tuning.trials, seed)

    @cache
    def held_out(name: str) -> Floats:
        return _scores(tuned(name), outer, seed)

    def stacked(meta: str) -> Floats:
        ranked = sorted(training.stacking.learners, key=lambda name: -accuracy(tuned(name)))
        base, (parts, truth) = ranked[: training.stacking.best], inner()
        folds = np.repeat(np.arange(len(parts)), [len(part.truth) for part in parts])
        combiner = Combiner(Step(meta), "none", _HALF, seed)
        combiner.fit(np.column_stack([out_of_fold(tuned(name)) for name in base]), truth, folds)
        return combiner.predict_proba(np.column_stack([held_out(name) for name in base]))[:, 1]

    predictions = {}
    for model in models:
        risks = stacked(meta) if (meta := meta_learner(model)) else expit(held_out(model))
        predictions[model] = Predictions(
            outer.truth, risks, risks > 0.5, np.zeros_like(outer.truth)
        )
    names = np.array(cohort.names)
    kept = kept_columns(split.outer, selection, cohort)
    if not ranks_columns(selection):
        return Outcome(predictions, names.tolist(), {})
    selector = split.outer.rank(selection.selector)
    order = selector.order_
    scores = dict(zip(names[order].tolist(), selector.scores_[order].tolist(), strict=True))
    return Outcome(predictions, names[order[kept[order]]].tolist(), scores)
