"""Clipping and quantile scaling of measurements."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from pcos_automl.measures.arrays import Floats


def _quantiles(values: Floats, levels: Floats) -> Floats:
    """Each column's quantiles. NumPy finds them three times as fast if it sorts first."""
    return np.asarray(np.quantile(np.sort(values.T), levels, axis=1, overwrite_input=True))


def fences(values: Floats, factor: float) -> tuple[Floats, Floats]:
    """Tukey's fences of each column; none for a column that is mostly one value."""
    low, high = _quantiles(values, np.array([0.25, 0.75]))
    reach = np.where(high > low, factor * (high - low), np.inf)
    return low - reach, high + reach


class IQRClipper(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Clip each column at `factor` interquartile ranges beyond its quartiles."""

    def __init__(self, factor: float = 1.5) -> None:
        self.factor = factor

    def fit(self, X: Any, y: Any = None) -> Self:
        self.low_, self.high_ = fences(validate_data(self, X, dtype=float), self.factor)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(np.clip(validate_data(self, X, reset=False), self.low_, self.high_))


class QuantileScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replace each value by its place in the training distribution, centred, with unit variance.

    Unlike scikit-learn's QuantileTransformer it gives a run of equal values at either end their
    middle rank, which suits counts that are mostly zero, and fits a wide table in one call.
    """

    def __init__(self, quantiles: int = 32) -> None:
        self.quantiles = quantiles

    def fit(self, X: Any, y: Any = None) -> Self:
        levels = np.linspace(0, 1, self.quantiles + 1)
        self.knots_ = _quantiles(validate_data(self, X, dtype=float), levels).T
        tied = self.knots_[:, :, None] == self.knots_[:, None, :]
        self.places_ = ((tied * levels).sum(axis=2) / tied.sum(axis=2) - 0.5) * np.sqrt(12)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        columns = validate_data(self, X, reset=False).T
        return np.array(list(map(np.interp, columns, self.knots_, self.places_))).T
