"""Selectors that merge the rankings of four others."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from pcos_automl.components.preparer import source_columns
from pcos_automl.components.registry import NONE, SELECTORS, Step, member_steps
from pcos_automl.components.robust import robust_copy
from pcos_automl.components.selectors._base import RankingSelector
from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.stability import ranks_of

AGGREGATIONS = ("worst", "mean", "best_member")


class _Ensemble(RankingSelector):
    registered_as: ClassVar[str]
    aggregation: str
    random_state: int | None

    def fit(
        self,
        X: Any,
        y: Any,
        levels: Sequence[int] | None = None,
        sampler: Step = NONE,
        orders: Sequence[Sequence[int]] = (),
    ) -> Self:
        """Rank the columns. `orders` are the members' own, where they are already known."""
        if self.aggregation not in AGGREGATIONS:
            raise OptionError(f"The aggregation must be one of {', '.join(AGGREGATIONS)}.")
        values, labels, levels = self._checked(X, y, levels)
        settings = self.get_params()
        del settings["k"], settings["random_state"]
        orders = orders or [
            SELECTORS[member.name]
            .build(member.params, self.random_state)
            .fit(values, labels, levels, sampler)
            .order_
            for member in member_steps(Step(self.registered_as, settings))
        ]
        self.member_rankings_ = ranks = ranks_of(orders)
        worst, mean = -ranks.max(axis=0).astype(float), -ranks.mean(axis=0)
        if self.aggregation == "best_member":
            return self._rank(-_best_member(ranks, values, labels, levels).astype(float), mean)
        return self._rank(worst, mean) if self.aggregation == "worst" else self._rank(mean, worst)


def _best_member(ranks: Ints, X: Floats, y: Ints, levels: Sequence[int]) -> Ints:
    """The ranking whose best third, up to 30 columns, gives the best logistic regression."""
    Z, length = robust_copy(X, levels), min(30, max(1, X.shape[1] // 3))
    model, folds = LogisticRegression(C=0.1), min(3, int(np.bincount(y).min()))
    if folds < 2:
        return np.asarray(ranks[0])
    scores = [
        cross_val_score(model, Z[:, kept], y, cv=folds, scoring="neg_log_loss").mean()
        for kept in ranks[:, source_columns(levels)] <= length
    ]
    return np.asarray(ranks[np.argmax(scores)])


class EnsembleFilterSelector(_Ensemble):
    """Merge chi-square, ReliefF, the Fisher score and mRMR.

    Parameters
    ----------
    aggregation
        "worst" orders columns by their worst rank, so that the columns which every member ranks
        within a threshold are a prefix; `scores_` is then minus that rank. "mean" orders them by
        mean rank. "best_member" takes the list of the member that predicts best.
    """

    registered_as = "ensemble_filter"

    def __init__(
        self, k: int = 10, aggregation: str = "worst", random_state: int | None = None
    ) -> None:
        self.k = k
        self.aggregation = aggregation
        self.random_state = random_state


class EnsembleWrapperSelector(_Ensemble):
    """Merge recursive elimination by a linear SVM, logistic regression, a forest and extra trees.

    `aggregation` is that of `EnsembleFilterSelector`; `step` and `debias` go to `RFESelector`.
    """

    registered_as = "ensemble_wrapper"

    def __init__(
        self,
        k: int = 10,
        aggregation: str = "worst",
        step: float = 0.3,
        debias: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.k = k
        self.aggregation = aggregation
        self.step = step
        self.debias = debias
        self.random_state = random_state
