"""What all selectors share: ranking on a robust copy, and the slice that they keep."""

import warnings
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from pcos_automl.components.costs import SELECTOR_COLUMNS, SELECTOR_ROWS
from pcos_automl.components.preparer import source_columns
from pcos_automl.components.registry import NONE, Step
from pcos_automl.components.robust import robust_copy
from pcos_automl.components.samplers import resample
from pcos_automl.errors import DataError, OptionError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import subsample
from pcos_automl.measures.stability import ranks_of


def min_max(Z: Floats) -> Floats:
    span = np.ptp(Z, axis=0)
    return np.asarray((Z - Z.min(axis=0)) / np.where(span > 0, span, 1))


def anova_f(Z: Floats, y: Ints | Floats) -> Floats:
    """The two-class ANOVA F of each column, which orders them as the Fisher score does."""
    centred, outcome = Z - Z.mean(axis=0), y - y.mean()
    explained = (outcome @ centred) ** 2 / (outcome @ outcome)
    rest = np.maximum((centred**2).sum(axis=0) - explained, 1e-12)
    return np.asarray(explained / rest * max(len(y) - 2, 1))


class RankingSelector(SelectorMixin, BaseEstimator):
    """Base of the selectors: keep the `k` best columns for a binary outcome.

    Ranking happens on a robust copy, so missing cells, typos and units need no earlier step.
    `transform` returns the original values. Ties are broken by the ANOVA F.

    Attributes
    ----------
    order_
        Column indices, best first.
    ranking_
        Each column's rank, from 1.
    scores_
        Each column's score, higher being better; minus infinity if the pre-filter removed it.
    """

    k: int
    # Costly selectors see only this many columns, the best by ANOVA, and this many rows.
    max_columns: ClassVar[int | None] = SELECTOR_COLUMNS
    max_rows: ClassVar[int | None] = SELECTOR_ROWS

    def fit(
        self, X: Any, y: Any, levels: Sequence[int] | None = None, sampler: Step = NONE
    ) -> Self:
        """Rank the columns.

        `levels` says how many values each column takes, coded from 0, or 0 for a measurement. A
        category is ranked by its best level. With a `sampler`, the copy is resampled first.
        """
        values, labels, levels = self._checked(X, y, levels)
        seed = getattr(self, "random_state", 0)
        Z, labels = resample(sampler, robust_copy(values, levels), labels, seed=seed)
        relevance = anova_f(Z, labels)
        columns = np.sort(np.argsort(-relevance, kind="stable")[: self.max_columns])
        columns = columns[np.ptp(Z, axis=0)[columns] > 0]
        rows = subsample(labels, self.max_rows, seed)
        scores = np.full(Z.shape[1], -np.inf)
        if len(columns):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)
                scores[columns] = self._score(Z[np.ix_(rows, columns)], labels[rows])
        starts = np.searchsorted(source_columns(levels), np.arange(len(levels)))
        return self._rank(
            np.maximum.reduceat(scores, starts), np.maximum.reduceat(relevance, starts)
        )

    def _score(self, Z: Floats, y: Ints) -> Floats:
        """Score each column of the robust copy, none of which is constant."""
        raise NotImplementedError

    def _checked(
        self, X: Any, y: Any, levels: Sequence[int] | None
    ) -> tuple[Floats, Ints, Sequence[int]]:
        if not isinstance(self.k, int | np.integer) or self.k < 1:
            raise OptionError(f"k must be a whole number of at least 1, not {self.k!r}.")
        values, y = validate_data(self, X, y, ensure_all_finite="allow-nan")
        classes, labels = np.unique_inverse(y)
        if len(classes) != 2:
            found = "one class" if len(classes) == 1 else f"{len(classes)} classes"
            raise DataError(f"Only binary classification is supported, but y has {found}.")
        return values, labels, (0,) * values.shape[1] if levels is None else levels

    def _rank(self, scores: Floats, ties: Floats) -> Self:
        self.scores_ = scores
        self.order_ = np.lexsort((-ties, -scores))
        self.ranking_ = ranks_of(self.order_)
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.ranking_ <= self.k

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
