"""The two layers of a stack: base learners side by side, and what combines their scores."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

from pcos_automl.components.learners import fit_learner, learner_scores
from pcos_automl.components.registry import AVERAGE, LEARNERS, Step
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import average_scores, calibration_line, expit
from pcos_automl.measures.outcome.decision import choose_threshold
from pcos_automl.pipeline.recipe import Recipe

# One wild cell can give a linear learner a huge score, which must not set the meta-learner's scale.
_META_INPUT_LIMIT = 8.0
# With one weight a learner at most, these cannot memorise their training rows.
_RIGID = (AVERAGE.name, "weighted_average", "blend", "logistic")


class Panel(TransformerMixin, BaseEstimator):
    """Fit several learners on the same rows; `transform` gives a column of scores for each."""

    def __init__(self, learners: Sequence[Step], random_state: int = 0) -> None:
        self.learners = learners
        self.random_state = random_state

    def fit(self, X: Floats, y: Ints, reference: Floats | None = None) -> Self:
        seed = self.random_state
        self.models_ = [fit_learner(step, X, y, seed, reference) for step in self.learners]
        return self

    def transform(self, X: Floats) -> Floats:
        pairs = zip(self.learners, self.models_, strict=True)
        return np.column_stack([learner_scores(step.name, model, X) for step, model in pairs])


class Combiner(ClassifierMixin, BaseEstimator):
    """Turn base scores into a calibrated risk and a decision.

    It is fitted on out-of-fold scores of real rows. A meta-learner that could memorise those is
    fitted twice, on alternate folds: each copy scores the other's rows for the calibration and
    the threshold, and new rows get the mean of both.

    Attributes
    ----------
    intercept_, slope_
        The calibration: log odds = intercept + slope * combined score.
    threshold_
        A risk at or above this is positive.
    """

    def __init__(
        self, meta: Step, calibration: str, threshold: Step, random_state: int = 0
    ) -> None:
        self.meta = meta
        self.calibration = calibration
        self.threshold = threshold
        self.random_state = random_state

    @classmethod
    def of(cls, recipe: Recipe, seed: int) -> Self:
        meta = recipe.meta
        if meta.name == "blend":
            shares = tuple(LEARNERS[learner.name].share for learner in recipe.learners)
            meta = Step(meta.name, {"shares": shares, **meta.params})
        return cls(meta, recipe.calibration, recipe.threshold, seed)

    def fit(self, X: Floats, y: Ints, folds: Ints) -> Self:
        self.fit_risks(X, y, folds)
        return self

    def fit_risks(self, X: Floats, y: Ints, folds: Ints) -> Floats:
        """Fit, and return the training rows' risks that the threshold was chosen on."""
        self.classes_ = np.array([0, 1])
        self.models_: list[Any] = []
        reads_own_scores = self.calibration != "none" or self.threshold.name != "fixed"
        if self.meta.name in _RIGID or not reads_own_scores:
            if self.meta != AVERAGE:
                self._add_model(X, y)
            scores = self._combine(X)
        else:
            scores = np.empty(len(y))
            odd = np.unique_inverse(folds)[1] % 2 == 1
            for rows in (odd, ~odd):
                scores[rows] = self._meta_scores(self._add_model(X[~rows], y[~rows]), X[rows])
        self.intercept_, self.slope_ = calibration_line(self.calibration, scores, y)
        risks = expit(self.intercept_ + self.slope_ * scores)
        rule = self.threshold.params
        self.threshold_: float = rule.get("risk") or choose_threshold(
            risks, y, rule.get("at_least")
        )
        return risks

    def predict_proba(self, X: Floats) -> Floats:
        risks = expit(self.intercept_ + self.slope_ * self._combine(X))
        return np.column_stack([1 - risks, risks])

    def predict(self, X: Floats) -> Ints:
        return (self.predict_proba(X)[:, 1] >= self.threshold_).astype(int)

    def _add_model(self, X: Floats, y: Ints) -> Any:
        self.models_.append(fit_learner(self.meta, _bounded(X), y, self.random_state))
        return self.models_[-1]

    def _meta_scores(self, model: Any, X: Floats) -> Floats:
        return learner_scores(self.meta.name, model, _bounded(X))

    def _combine(self, X: Floats) -> Floats:
        if not self.models_:
            return average_scores(X)
        return np.asarray(np.mean([self._meta_scores(model, X) for model in self.models_], axis=0))


def _bounded(scores: Floats) -> Floats:
    return np.clip(scores, -_META_INPUT_LIMIT, _META_INPUT_LIMIT)
