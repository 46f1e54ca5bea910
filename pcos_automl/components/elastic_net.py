"""Penalised logistic regression for a whole grid of penalties at once (Zou and Hastie 2005)."""

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints

# The lasso's share of the penalty, and the penalty for each row on standardised columns.
MIXES = (1.0, 0.5, 0.1, 0.0)
STRENGTHS = np.geomspace(1e-3, 1.0, 13)
_MOST_STEPS, _TOLERANCE = 500, 1e-5


def elastic_net_scores(X: Floats, y: Ints, new: Floats) -> Floats:
    """Log odds for `new` rows, in a column for each mix and strength.

    scikit-learn solves one penalty at a time, which takes minutes for a nested grid. Here all of
    them take accelerated proximal steps together (Beck and Teboulle 2009).
    """
    centre, spread = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
    design, fresh = (np.column_stack([np.ones(len(v)), (v - centre) / spread]) for v in (X, new))
    penalised = (np.arange(design.shape[1]) > 0)[:, None]
    lasso = penalised * np.outer(MIXES, STRENGTHS).ravel()
    ridge = penalised * np.outer(1 - np.array(MIXES), STRENGTHS).ravel()
    step = 4 * len(X) / np.linalg.norm(design, 2) ** 2
    weights = ahead = np.zeros(lasso.shape)
    run = np.zeros(lasso.shape[1])
    for _ in range(_MOST_STEPS):
        errors = 0.5 * np.tanh(0.5 * (design @ ahead)) + (0.5 - y)[:, None]
        moved = ahead - step / len(X) * (design.T @ errors)
        moved = np.sign(moved) * np.maximum(np.abs(moved) - step * lasso, 0) / (1 + step * ridge)
        change = moved - weights
        if np.abs(moved - ahead).max() < _TOLERANCE * step:
            break
        # Momentum starts again where it has carried the weights uphill.
        run = np.where(((ahead - moved) * change).sum(axis=0) > 0, 0, run + 1)
        weights, ahead = moved, moved + run / (run + 3) * change
    return np.asarray(fresh @ moved)
