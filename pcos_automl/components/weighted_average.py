"""A meta-learner for small samples: a weighted average that must earn its unequal weights."""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, ClassifierMixin

from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import FLATTEST_SLOPE, expit, logit

# Keeps the weights' sum finite when the scores separate the classes.
_PULL_ON_SUM = 1.0


class WeightedAverage(ClassifierMixin, BaseEstimator):
    """A logistic regression on log odds, with weights that are never negative and drawn together.

    Parameters
    ----------
    pull
        The precision of a normal prior on each weight's distance from their mean. The rows'
        evidence adds up against it, so a large table gets free weights and a small one equal.
    """

    def __init__(self, pull: float = 8.0) -> None:
        self.pull = pull

    def fit(self, X: Floats, y: Ints) -> Self:
        if not self.pull >= 0:
            raise OptionError(f"pull must be at least 0, not {self.pull!r}.")
        centre, count = X.mean(axis=0), X.shape[1]
        design = np.column_stack([np.ones(len(X)), X - centre])

        def loss(line: Floats) -> tuple[float, Floats]:
            scores, weights = design @ line, line[1:]
            spread, excess = weights - weights.mean(), weights.sum() - 1
            gradient = (expit(scores) - y) @ design
            gradient[1:] += self.pull * spread + _PULL_ON_SUM * excess
            penalty = (self.pull * spread @ spread + _PULL_ON_SUM * excess**2) / 2
            return np.logaddexp(0, scores).sum() - y @ scores + penalty, gradient

        start = np.append(logit(y.mean()), np.full(count, 1 / count))
        bounds = [(None, None), *[(FLATTEST_SLOPE / count, None)] * count]
        line = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        self.classes_ = np.array([0, 1])
        self.weights_: Floats = line[1:]
        self.intercept_ = float(line[0] - centre @ self.weights_)
        return self

    def decision_function(self, X: Floats) -> Floats:
        return self.intercept_ + X @ self.weights_
