"""The labels that Python users give: which is the positive one, and predictions in their terms."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from pcos_automl.data.infer.parsing import parse
from pcos_automl.data.infer.target import choose_classes, outcomes
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.table import frame_table
from pcos_automl.data.schema import Target
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats


def plain_labels(y: Any) -> Any:
    """`y` in a type that scikit-learn reads as classes, such as bool for nullable booleans."""
    if not isinstance(y, pd.Series | np.ndarray | list) or np.ndim(y) != 1:
        return y
    labels = pd.Series(y, dtype=object)
    if empty := sum(pd.isna(label) or not str(label).strip() for label in labels):
        raise DataError(
            f"y is empty (NaN, None or blank) in {empty:,} of its {len(labels):,} rows. Leave "
            "those rows out of X and y."
        )
    if isinstance(y, np.ndarray) and y.dtype != object:
        return y
    return labels.infer_objects().to_numpy()


def require_same_order(X: Any, other: Any, name: str) -> None:
    """Rows are paired by position, which is a mistake if the indexes pair them otherwise."""
    if not isinstance(X, pd.DataFrame) or not isinstance(other, pd.Series | pd.DataFrame):
        return
    same_labels = len(X) == len(other) and set(X.index) == set(other.index)
    if same_labels and not X.index.equals(other.index):
        raise DataError(
            f"X and {name} have the same index in another order, so their rows would be paired "
            f"wrongly. Pass {name}.loc[X.index], or {name}.to_numpy() to pair them by position."
        )


def find_positive(
    name: str, y: NDArray[Any], options: DataOptions, *, may_guess: bool
) -> tuple[Target, Any]:
    """The outcome as a file's would be read, and which of `y`'s two classes is the positive one.

    scikit-learn requires that any bare array can be fitted. So with `may_guess`, labels that do
    not say which is the condition get its convention, the later in sorted order, and a warning.
    """
    cells = parse(frame_table(pd.DataFrame({name: y})), 0, unit="").labels()
    try:
        target = choose_classes(name, cells, options)
    except DataError:
        classes = np.unique(y)
        if not may_guess or options.positive or options.negative or len(classes) < 2:
            raise
        first, later = map(str, classes)
        message = f"{quoted(later)} is taken as the positive class. If it is not, pass positive=."
        warnings.warn(message, stacklevel=5)
        return Target(name, (later,), (first,)), classes[1]
    return target, y[np.argmax(outcomes(target, cells) == 1)]


class LabelledClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of 0 and 1, in the user's labels. Its columns follow the sorted `classes_`.

    Parameters
    ----------
    positive
        The label that `estimator` knows as 1. If it is not among the labels, the later one is.
    """

    def __init__(self, estimator: Any, positive: Any) -> None:
        self.estimator = estimator
        self.positive = positive

    @classmethod
    def around(cls, fitted: Any, classes: NDArray[Any], positive: Any) -> Self:
        labelled = cls(fitted, positive)
        labelled.estimator_, labelled.classes_ = fitted, classes
        return labelled

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        self.classes_ = np.unique(y)
        is_positive = np.asarray(y) == self._negative_first(self.classes_)[1]
        self.estimator_ = clone(self.estimator).fit(X, is_positive.astype(int), **params)
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(self.estimator_.predict_proba(X)[:, self._negative_first(np.arange(2))])

    def predict(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._negative_first(self.classes_)[self.estimator_.predict(X)]

    def _negative_first(self, pair: NDArray[Any]) -> NDArray[Any]:
        return pair[::-1] if self.classes_[0] == self.positive else pair
