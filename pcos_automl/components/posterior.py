"""Logistic regression under normal priors, by Laplace's approximation."""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.lapack import dtrtri
from scipy.special import expit

from pcos_automl.measures.arrays import Floats, Ints

_INTERCEPT_VARIANCE = 25.0
# A part's prior variance counts as much as this many well-determined weights.
_PRIOR_WEIGHT = 2.0
_ROUNDS = 3
_MOST_STEPS, _MOST_HALVINGS = 30, 20


class Posterior:
    """The most probable weights for a design matrix, whose targets may be risks as well as labels.

    `weights` is where Newton's method starts, and its first entry is the intercept.
    """

    def __init__(self, design: Floats, targets: Floats, weights: Floats | None = None) -> None:
        self._centre = design.mean(axis=0)
        self._design = np.column_stack([np.ones(len(design)), design - self._centre])
        self._targets = targets
        self._weights = np.zeros(self._design.shape[1])
        if weights is not None:
            self._weights[1 : len(weights)] = weights[1:]
            self._weights[0] = weights[0] + self._centre @ self._weights[1:]

    @property
    def weights(self) -> Floats:
        """The intercept, then a weight for each column of the design."""
        return np.append(self._weights[0] - self._centre @ self._weights[1:], self._weights[1:])

    def climb(self, variances: Floats, tolerance: float = 1e-6) -> None:
        """Take Newton's steps until the log posterior gains less than `tolerance`."""
        for _ in range(_MOST_STEPS):
            if self._step(variances, measure=False)[0] < tolerance:
                break

    def tune(self, shapes: Floats, parts: Ints, start: Floats, prior: Floats) -> Floats:
        """Fit, with the variance of each part of the design set by the marginal likelihood.

        A weight's variance is its entry of `shapes` times its part's variance. Those move from
        `start` by MacKay's (1992) updates, drawn towards `prior`, and are returned.
        """
        scales = start
        self._step(shapes * scales[parts], measure=False)
        for _ in range(_ROUNDS):
            _, determined = self._step(shapes * scales[parts], measure=True)
            size = np.bincount(parts, self._weights[1:] ** 2 / shapes, len(prior))
            count = np.bincount(parts, determined, len(prior))
            scales = (size + _PRIOR_WEIGHT * prior) / (count + _PRIOR_WEIGHT)
        self.climb(shapes * scales[parts], tolerance=0.2)
        return scales

    def _step(self, variances: Floats, *, measure: bool) -> tuple[float, Floats]:
        """One step: what it gained and, if asked, how far the rows determine each weight."""
        spreads = np.sqrt(np.append(_INTERCEPT_VARIANCE, variances))
        scores = self._design @ self._weights
        risks = expit(scores)
        root = np.sqrt(risks * (1 - risks) + 1e-9)
        scaled = self._design * spreads * root[:, None]
        working = root * scores + (self._targets - risks) / root
        solve = _by_rows if scaled.shape[1] > len(scaled) else _by_columns
        standard, determined = solve(scaled, working, measure)
        before, move = self._log_density(self._weights, spreads), standard * spreads - self._weights
        for _ in range(_MOST_HALVINGS):
            gain = self._log_density(self._weights + move, spreads) - before
            if gain >= 0:
                self._weights = self._weights + move
                break
            move /= 2
        return gain, determined[1:]

    def _log_density(self, weights: Floats, spreads: Floats) -> float:
        scores = self._design @ weights
        likelihood = self._targets @ scores - np.logaddexp(0, scores).sum()
        return float(likelihood - ((weights / spreads) ** 2).sum() / 2)


def _factor(gram: Floats) -> Floats:
    gram[np.diag_indices_from(gram)] += 1
    return np.asarray(cholesky(gram, lower=True, overwrite_a=True, check_finite=False))


def _by_columns(scaled: Floats, working: Floats, measure: bool) -> tuple[Floats, Floats]:
    """Ridge regression with a penalty of 1, and each weight's effective degrees of freedom."""
    factor = _factor(scaled.T @ scaled)
    weights = cho_solve((factor, True), working @ scaled, check_finite=False)
    if not measure:
        return weights, np.empty(0)
    return weights, 1 - (dtrtri(factor, lower=1)[0] ** 2).sum(axis=0)


def _by_rows(scaled: Floats, working: Floats, measure: bool) -> tuple[Floats, Floats]:
    """The same in its dual form, which is the cheaper with more columns than rows."""
    factor = _factor(scaled @ scaled.T)
    weights = cho_solve((factor, True), working, check_finite=False) @ scaled
    if not measure:
        return weights, np.empty(0)
    whitened = solve_triangular(factor, scaled, lower=True, check_finite=False)
    return weights, (whitened**2).sum(axis=0)
