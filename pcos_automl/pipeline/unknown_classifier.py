"""A recipe's classifier whose risks allow for unknown cells."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from joblib import cpu_count
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from pcos_automl.measures.arrays import Floats
from pcos_automl.pipeline.classifier import RecipeClassifier
from pcos_automl.pipeline.unknown import Assessor
from pcos_automl.pipeline.unknown_mixture import Mixture, fit_mixture

_ROWS_AT_ONCE = 8192


class AveragingClassifier(ClassifierMixin, BaseEstimator):
    """Average a classifier's risk over the values that a row's unknown cells could have.

    A complete row gets the classifier's own risk. scikit-learn's protocol has no way to withhold
    one, so a row with nothing known gets about the outcome rate.

    Parameters
    ----------
    classifier
        It should need all of its columns, as one that was `narrowed` does.
    """

    def __init__(self, classifier: RecipeClassifier) -> None:
        self.classifier = classifier

    @classmethod
    def around(cls, fitted: RecipeClassifier, mixture: Mixture) -> Self:
        """Put together parts that are fitted already."""
        whole = cls(clone(fitted))
        whole.classifier_, whole.mixture_, whole.classes_ = fitted, mixture, fitted.classes_
        return whole

    def fit(self, X: Floats, y: Any, groups: Any = None) -> Self:
        X = np.asarray(X, dtype=float)
        self.classifier_: RecipeClassifier = clone(self.classifier).fit(X, y, groups=groups)
        self.classes_, labels = np.unique_inverse(np.asarray(y))
        levels = self.classifier.levels or (0,) * X.shape[1]
        self.mixture_: Mixture = fit_mixture(X, labels, levels, groups)
        return self

    @property
    def threshold_(self) -> float:
        return self.classifier_.threshold_

    def assessor(self) -> Assessor:
        check_is_fitted(self)
        return Assessor(self.mixture_, self._own_risks)

    def predict_proba(self, X: Floats) -> Floats:
        risks = self.assessor().risks(np.asarray(X, dtype=float))
        return np.column_stack([1 - risks, risks])

    def predict(self, X: Floats) -> Any:
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.threshold_).astype(int)]

    def _own_risks(self, X: Floats) -> Floats:
        predict, starts = self.classifier_.predict_proba, range(0, len(X), _ROWS_AT_ONCE)
        if len(starts) <= 1:
            return predict(X)[:, 1]
        # The learners let go of Python's lock, and keep their working memory to a part's size.
        # scikit-learn changes the warning filters in each thread, so they are put back here.
        with warnings.catch_warnings(), ThreadPoolExecutor(cpu_count()) as threads:
            parts = threads.map(lambda at: predict(X[at : at + _ROWS_AT_ONCE]), starts)
            return np.concatenate([part[:, 1] for part in parts])
