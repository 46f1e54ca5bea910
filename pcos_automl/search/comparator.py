"""What a statistician would fit by hand: a penalised logistic regression, tuned on its own rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pcos_automl.components.elastic_net import elastic_net_scores
from pcos_automl.components.registry import NONE, Step
from pcos_automl.engine.tasks import Work
from pcos_automl.measures.arrays import Floats, Mask
from pcos_automl.measures.folds import subsample
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.measures.outcome.decision import choose_threshold
from pcos_automl.pipeline.crossfit import make_split, merge_folds, selections
from pcos_automl.pipeline.plan import Plan
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.pipeline.tasks import Split, Workbench

MOST_ROWS, MOST_COLUMNS = 20_000, 2000


@dataclass(frozen=True)
class PenaltyGrid:
    """Fit every penalty on a split's training rows, and score the other rows."""

    cached: ClassVar[bool] = True

    split: Split

    @property
    def batch(self) -> Hashable:
        return self

    def run(self, bench: Workbench, shared: dict[str, Any]) -> Floats:
        X, y, held = self.split.matrices(bench)
        rows = subsample(y, MOST_ROWS, self.split.seed)
        return elastic_net_scores(X[rows], y[rows], held).astype(np.float32)


def comparator_predictions(
    plan: Plan, new: Mask, sensitivity: float | None
) -> Work[tuple[Floats, Mask]]:
    """Risks and decisions for `new` rows, with the penalty and threshold from the plan's folds."""
    dataset = plan.dataset
    backbone = next(iter(dataset.backbones), None)
    wide = len(dataset.features(backbone).columns) > MOST_COLUMNS
    recipe = Recipe(
        (),
        outliers=Step("iqr", {"factor": 3.0}),
        selector=Step("anova") if wide else NONE,
        feature_count=MOST_COLUMNS if wide else None,
        backbone=backbone,
    )
    trains = [plan.rows, *(plan.without(fold) for fold in plan.fold_numbers)]
    kept = yield from selections(recipe, plan, trains)
    splits = [make_split(recipe, plan, *pair) for pair in zip(trains, kept, strict=True)]
    scores = []
    for train, held in zip(trains, (yield list(map(PenaltyGrid, splits))), strict=True):
        scores.append(np.full((len(train), held.shape[1]), np.nan, dtype=np.float32))
        scores[-1][~train] = held
    inner, labels = merge_folds(scores[1:])[plan.rows].astype(float), dataset.labels[plan.rows]
    best = np.logaddexp(0, (1 - 2 * labels)[:, None] * inner).sum(axis=0).argmin()
    risks = expit(scores[0][new, best].astype(float))
    return risks, risks >= choose_threshold(expit(inner[:, best]), labels, sensitivity)
