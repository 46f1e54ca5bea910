"""A logistic model with one smooth curve for each measurement."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pcos_automl.components.curves import Basis
from pcos_automl.components.posterior import Posterior
from pcos_automl.errors import DataError, OptionError
from pcos_automl.measures.arrays import Floats, Ints

# Prior variances of the log odds that all lines, all broad bumps and all narrow ones explain.
PRIOR = np.array([2.0, 0.7, 0.2])
# A reference's risks are smooth already, so a fit to them needs only a slight penalty.
DISTILLING_VARIANCES = np.array([4.0, 1.0, 1.0])
# Each fit after the first gives a column a prior spread of its last effect plus this share of
# the mean effect. The last fit is nearly sparse and the first is a ridge; their mean beats both.
FLOORS = (0.5, 0.15)
_MOST_COLUMNS = 2000


class AdditiveClassifier(ClassifierMixin, BaseEstimator):
    """A penalised logistic regression whose log odds are a sum of one curve for each column.

    A curve is straight between its knots and flat beyond the ends, so a table gives it exactly.
    The penalties come from the marginal likelihood, and are lighter on columns that matter more.

    Parameters
    ----------
    bend
        How readily curves depart from a line: a factor on their prior variance.

    Attributes
    ----------
    intercept_, knots_, values_
        The log odds are `intercept_` plus, for each column, `np.interp(x, knots_[j], values_[j])`.
    """

    def __init__(self, bend: float = 1.0) -> None:
        self.bend = bend

    def fit(self, X: Any, y: Any, reference_risks: Floats | None = None) -> Self:
        """Fit to the labels, or to a reference model's risks for the same rows."""
        X, labels = self._checked(X, y)
        targets = labels.astype(float) if reference_risks is None else reference_risks
        used = _most_related(X, targets)
        basis = Basis.of(X[:, used], targets)
        placed = basis.place(X[:, used])
        if reference_risks is None:
            weights = self._fit_labels(basis, placed, targets, used)
        else:
            posterior = Posterior(basis.expand(placed), targets)
            posterior.climb((DISTILLING_VARIANCES * self._bends())[basis.layout()[1]])
            weights = posterior.weights
        self.intercept_ = float(weights[0])
        self.knots_, self.values_ = np.zeros((2, X.shape[1], basis.knots.shape[1]))
        self.knots_[used], self.values_[used] = (
            basis.knots,
            basis.curves(basis.places.T, weights[1:]).T,
        )
        return self

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._log_odds(validate_data(self, X, reset=False, dtype=float))

    def predict_proba(self, X: Any) -> Floats:
        risks = expit(self.decision_function(X))
        return np.column_stack([1 - risks, risks])

    def predict(self, X: Any) -> Any:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def _log_odds(self, X: Floats) -> Floats:
        scores = np.full(len(X), self.intercept_)
        for at in np.flatnonzero(self.values_.any(axis=1)):
            scores += np.interp(X[:, at], self.knots_[at], self.values_[at])
        return scores

    def _bends(self) -> Floats:
        return np.array([1.0, self.bend, self.bend])

    def _fit_labels(self, basis: Basis, placed: Floats, y: Floats, used: Ints) -> Floats:
        design, (sources, kinds) = basis.expand(placed), basis.layout()
        prior = PRIOR * self._bends()
        relevance: Floats = np.ones(placed.shape[1])
        posterior, scales, fits = Posterior(design, y), prior, []
        for floor in (*FLOORS, None):
            scales = posterior.tune(relevance[sources] / len(relevance), kinds, scales, prior)
            fits.append(posterior.weights)
            if floor:
                relevance = column_relevance(basis, placed, fits[-1][1:], floor)
        return np.asarray(np.mean(fits, axis=0))

    def _checked(self, X: Any, y: Any) -> tuple[Floats, Ints]:
        if not self.bend > 0:
            raise OptionError(f"bend must be above 0, not {self.bend!r}.")
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, labels = np.unique_inverse(y)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise DataError(f"Only binary classification is supported, but y has {found}.")
        return X, labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def column_relevance(basis: Basis, placed: Floats, weights: Floats, floor: float) -> Floats:
    """Each column's prior variance for the next fit, with a mean of 1."""
    effects = basis.curves(placed, weights).std(axis=0) / np.maximum(placed.std(axis=0), 1e-9)
    relevance = (effects / max(effects.mean(), 1e-12) + floor) ** 2
    return np.asarray(relevance / relevance.mean())


def _most_related(X: Floats, y: Floats) -> Ints:
    if X.shape[1] <= _MOST_COLUMNS:
        return np.arange(X.shape[1])
    related = np.abs((y - y.mean()) @ X) / np.maximum(X.std(axis=0), 1e-9)
    return np.sort(np.argsort(-related, kind="stable")[:_MOST_COLUMNS])
