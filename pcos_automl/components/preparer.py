"""From the chosen columns to the matrix that learners see."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone

from pcos_automl.measures.arrays import Floats, Ints


def source_columns(levels: Sequence[int] | Ints) -> Ints:
    """For each prepared column, the input column that it comes from."""
    counts = np.asarray(levels)
    return np.repeat(np.arange(len(counts)), np.where(counts > 2, counts, 1))


def one_hot(values: Floats, levels: Sequence[int] | Ints) -> Floats:
    """Expand each column of more than two levels, in place, into one column a level."""
    source = source_columns(levels)
    if len(source) == values.shape[1]:
        return values
    level = np.arange(len(source)) - np.searchsorted(source, source)
    wide = values[:, source]
    return np.where(np.asarray(levels)[source] > 2, wide == level, wide)


class Preparer(TransformerMixin, BaseEstimator):
    """Impute, clip and scale the measurements; fill and one-hot encode the rest.

    Parameters
    ----------
    levels
        For each column, how many values it takes, coded from 0; 0 for a measurement. A missing
        yes/no or category cell gets the most frequent value.
    steps
        The transformers that the measurements pass through, in order.
    """

    def __init__(self, levels: Sequence[int], steps: Sequence[Any]) -> None:
        self.levels = levels
        self.steps = steps

    def fit(self, X: Floats, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Floats, y: Any = None) -> Floats:
        self.measured_ = np.asarray(self.levels) == 0
        self.steps_ = [clone(step) for step in self.steps] if self.measured_.any() else []
        self.modes_ = np.array(
            [
                np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1).argmax()
                for codes in X[:, ~self.measured_].T
            ]
        )
        return self._apply(X, "fit_transform")

    def transform(self, X: Floats) -> Floats:
        return self._apply(X, "transform")

    def _apply(self, X: Floats, method: str) -> Floats:
        values, measured = np.ascontiguousarray(X, dtype=float), self.measured_
        mixed = not measured.all()
        measurements = values[:, measured] if mixed else values
        for step in self.steps_:
            measurements = getattr(step, method)(measurements)
        if not mixed:
            return np.ascontiguousarray(measurements)
        codes, filled = values[:, ~measured], np.empty_like(values)
        filled[:, measured] = measurements
        filled[:, ~measured] = np.where(np.isnan(codes), self.modes_, codes)
        return np.ascontiguousarray(one_hot(filled, self.levels))
