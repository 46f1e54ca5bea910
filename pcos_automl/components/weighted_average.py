"""Meta-learners for small samples: weighted averages whose weights move only on evidence."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, ClassifierMixin

from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import FLATTEST_SLOPE, expit, logit

# Keeps the weights' sum finite when the scores separate the classes.
_PULL_ON_SUM = 1.0
_BLEND_PULL_ON_SUM = 50.0
# A mean of calibrated models that disagree is too timid, the more so the more evenly they weigh.
_SHARPENING = 0.12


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


class Blend(ClassifierMixin, BaseEstimator):
    """A mean of log odds whose weights start from given shares, and always add up to the same.

    Parameters
    ----------
    shares
        What each learner usually deserves; equal by default. A stack takes them from the registry.
    pull
        The precision of a normal prior on each weight's distance from its share.
    """

    def __init__(self, shares: Sequence[float] | None = None, pull: float = 20.0) -> None:
        self.shares = shares
        self.pull = pull

    def fit(self, X: Floats, y: Ints) -> Self:
        if not self.pull >= 0:
            raise OptionError(f"pull must be at least 0, not {self.pull!r}.")
        shares = np.ones(X.shape[1]) if self.shares is None else np.array(self.shares, dtype=float)
        shares /= shares.sum()
        rate = float(logit(y.mean()))
        design = np.column_stack([np.ones(len(X)), X - rate])

        def loss(line: Floats) -> tuple[float, Floats]:
            # The intercept and the sum are free here, so that they do not bias the proportions.
            scores, weights = rate + design @ line, line[1:]
            spread, excess = weights - shares * weights.sum(), weights.sum() - 1
            gradient = (expit(scores) - y) @ design
            gradient[1:] += self.pull * (spread - spread @ shares) + _BLEND_PULL_ON_SUM * excess
            penalty = (self.pull * spread @ spread + _BLEND_PULL_ON_SUM * excess**2) / 2
            return np.logaddexp(0, scores).sum() - y @ scores + penalty, gradient

        bounds = [(None, None), *[(FLATTEST_SLOPE / len(shares), None)] * len(shares)]
        line = minimize(loss, np.append(0.0, shares), jac=True, method="L-BFGS-B", bounds=bounds).x
        proportions = line[1:] / line[1:].sum()
        self.classes_ = np.array([0, 1])
        self.weights_: Floats = proportions * (1 + _SHARPENING * (1 - proportions @ proportions))
        self.intercept_ = rate * (1 - float(self.weights_.sum()))
        return self

    def decision_function(self, X: Floats) -> Floats:
        return self.intercept_ + X @ self.weights_
