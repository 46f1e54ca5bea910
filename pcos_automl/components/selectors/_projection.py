"""Projection predictive selection (Piironen, Paasiniemi and Vehtari 2020)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from pcos_automl.components.costs import SELECTOR_COLUMNS
from pcos_automl.components.curves import LINE, Basis
from pcos_automl.components.preparer import source_columns
from pcos_automl.components.reference import reference_risks
from pcos_automl.components.registry import NONE, Step
from pcos_automl.components.robust import robust_copy
from pcos_automl.components.selectors._base import RankingSelector, anova_f
from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import subsample
from pcos_automl.measures.outcome.calibration import logit

LONGEST_PATH = 40
_MOST_ROWS = 20_000
_LINE_PENALTY, _BUMP_PENALTY = 1.0, 3.0


class ProjectionSelector(RankingSelector):
    """Add, one by one, the column whose curve best helps to reproduce a reference model's risks.

    The reference is a Gaussian process on every column. Its risks have far less noise than the
    labels, so the list repeats better than one that is chosen on them.

    Parameters
    ----------
    retained
        Stop at the shortest list with this share of the whole path's gain, if that is below `k`.
        With 1, keep `k` columns.

    Attributes
    ----------
    size_
        The length of that list.
    """

    def __init__(self, k: int = 10, retained: float = 1.0, random_state: int | None = 0) -> None:
        self.k = k
        self.retained = retained
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        levels: Sequence[int] | None = None,
        sampler: Step = NONE,
        reference: Floats | None = None,
    ) -> Self:
        """Rank the real rows' columns, whatever the sampler. `reference` spares fitting that."""
        if not 0 < self.retained <= 1:
            raise OptionError(f"retained must be above 0 and at most 1, not {self.retained!r}.")
        values, labels, levels = self._checked(X, y, levels)
        if reference is None:
            reference = reference_risks(values, labels, levels, self.random_state or 0)
        rows = subsample(labels, _MOST_ROWS, self.random_state)
        Z, risks, sources = (
            robust_copy(values[rows], levels),
            reference[rows],
            source_columns(levels),
        )
        relevance = np.zeros(len(levels))
        np.maximum.at(relevance, sources, anova_f(Z, logit(risks)))
        offered = np.isin(sources, np.argsort(-relevance, kind="stable")[:SELECTOR_COLUMNS])
        order, gains = _path(Z[:, offered], sources[offered], risks)
        scores = np.zeros(len(levels))
        scores[order] = np.arange(len(order), 0, -1)
        enough = int(np.searchsorted(gains.cumsum(), self.retained * gains.sum())) + 1
        self.size_ = len(levels) if self.retained == 1 else min(enough, len(order))
        return self._rank(scores, relevance)

    def _get_support_mask(self) -> Mask:
        return super()._get_support_mask() & (self.ranking_ <= self.size_)


def _path(Z: Floats, sources: Ints, risks: Floats) -> tuple[Ints, Floats]:
    """Forward selection of whole curves by weighted least squares on the reference's log odds."""
    basis = Basis.of(Z, risks)
    expanded_from, kinds = basis.layout()
    # Half of the weight is the likelihood's, and half is even, so that sure rows count too.
    weights = risks * (1 - risks)
    weights = (weights + weights.mean()) / 2
    both = np.column_stack([basis.expand(basis.place(Z)), logit(risks)])
    both = (both - weights @ both / weights.sum()) * np.sqrt(weights)[:, None]
    design, target = both[:, :-1], both[:, -1]
    # The last term is a dummy, which pads every column's terms to the same number.
    gram = np.pad(design.T @ design, (0, 1))
    gram[np.diag_indices(len(kinds))] += np.where(kinds == LINE, _LINE_PENALTY, _BUMP_PENALTY)
    moments = np.append(target @ design, 0.0)
    columns, owner, counts = np.unique(
        sources[expanded_from], return_inverse=True, return_counts=True
    )
    real = np.arange(counts.max()) < counts[:, None]
    terms = np.full(real.shape, len(kinds))
    terms[real] = np.argsort(owner, kind="stable")
    padding = np.eye(counts.max()) * ~real[:, None, :]

    left, gains = list(range(len(columns))), []
    order: list[int] = []
    while left and len(order) < LONGEST_PATH:
        at = terms[left]
        blocks = gram[at[:, :, None], at[:, None, :]] + padding[left]
        offers = (np.linalg.solve(blocks, moments[at][..., None])[..., 0] * moments[at]).sum(axis=1)
        best = left.pop(int(offers.argmax()))
        own = terms[best][real[best]]
        swept = np.linalg.solve(gram[np.ix_(own, own)], gram[own])
        moments = moments - moments[own] @ swept
        gram -= gram[:, own] @ swept
        order.append(columns[best])
        gains.append(offers.max())
    return np.array(order), np.array(gains)
