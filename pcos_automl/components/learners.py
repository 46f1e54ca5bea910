"""Fit any registered learner, and read its opinion on one scale."""

import warnings
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning

from pcos_automl.components.registry import META_LEARNERS, Step
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.folds import subsample
from pcos_automl.measures.outcome.calibration import logit

# Forests and neighbours give probabilities of exactly 0 and 1, which have no log odds.
_SMOOTHING = 0.005


def fit_learner(
    learner: Step, X: Floats, y: Ints, seed: int, reference: Floats | None = None
) -> Any:
    """Fit a learner, on a subsample where its registry entry limits the rows.

    One that can follow a reference model is fitted to that model's risks, if they are given.
    """
    component = META_LEARNERS[learner.name]
    if y.min() == y.max() or (X[0] == X).all():
        return DummyClassifier().fit(X, y)  # Nothing to learn, and several libraries would raise.
    rows = subsample(y, component.max_rows, seed)
    model = component.build(learner.params, seed)
    if getattr(model, "n_neighbors", 0) > len(rows):
        model.set_params(n_neighbors=len(rows))
    with warnings.catch_warnings():
        # A fit that stops at its iteration limit is judged like any other, by its score.
        warnings.simplefilter("ignore", ConvergenceWarning)
        try:
            if reference is not None and component.follows_reference:
                return model.fit(X[rows], y[rows], reference[rows])
            return model.fit(X[rows], y[rows])
        except ValueError as error:
            if "worse than random" not in str(error):  # AdaBoost, when no stump beats chance.
                raise
            return DummyClassifier().fit(X, y)


def learner_scores(name: str, model: Any, X: Floats) -> Floats:
    """A fitted learner's score for each row, on the scale of log odds but not yet calibrated."""
    if META_LEARNERS[name].linear and not isinstance(model, DummyClassifier):
        return np.asarray(model.decision_function(X), dtype=float)
    risks = _probabilities(model, X) @ np.asarray(model.classes_, dtype=float)
    return logit((risks + _SMOOTHING) / (1 + 2 * _SMOOTHING))


def _probabilities(model: Any, X: Floats) -> Floats:
    if type(model).__name__ == "CatBoostClassifier":
        # Whatever it was fitted with, it would predict on every core.
        return np.asarray(model.predict_proba(X, thread_count=1))
    if not hasattr(model, "oob_score"):
        return np.asarray(model.predict_proba(X))
    # A forest's own method resets the warning filters for each tree: slow, and unsafe in threads.
    rows, trees = X.astype(np.float32), model.estimators_
    total = sum(tree.predict_proba(rows, check_input=False) for tree in trees)
    return np.asarray(total / len(trees))
