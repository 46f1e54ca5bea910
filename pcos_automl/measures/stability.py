"""How well repeated runs of a selector agree.

References
----------
Guzman-Martinez and Alaiz-Rodriguez (2011), Feature selection stability assessment based on the
Jensen-Shannon divergence. Nogueira, Sechidis and Brown (2018), On the stability of feature
selection algorithms.
"""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints, Mask

Form = Literal["full", "partial", "set"]


def ranks_of(order: ArrayLike) -> Ints:
    """Turn feature indices, best first, into each feature's rank, 1 being best."""
    return np.argsort(order, axis=-1) + 1


def jensen_shannon_stability(
    ranks: ArrayLike, k: int | None = None, *, form: Form = "set", corrected: bool = False
) -> float:
    """Jensen-Shannon stability of several rankings: 1 when they all agree.

    Parameters
    ----------
    ranks
        One row for each run, holding each feature's rank from 1.
    k
        The length of the lists that are compared. The full form needs none.
    form
        Compare whole rankings, their first `k` places in order, or the first `k` as a set.
    corrected
        Scale by the divergence expected of as many random runs, so that chance scores 0.
        The raw measure rewards short lists even when they are random.

    Examples
    --------
    >>> round(jensen_shannon_stability([[1, 2, 3, 4, 5], [2, 1, 3, 5, 4], [1, 3, 2, 4, 5]], 2), 3)
    0.653
    """
    table = np.asarray(ranks, dtype=np.int64)
    if table.ndim != 2 or len(table) < 2:
        raise OptionError("Stability needs at least two rankings, one in each row.")
    runs, total = table.shape
    if (np.sort(table) != np.arange(1, total + 1)).any():
        raise OptionError(f"Each ranking must hold every rank from 1 to {total} once.")
    if form not in ("full", "partial", "set"):
        raise OptionError(f"The form must be full, partial or set, not {form!r}.")
    length = total if form == "full" else k
    if length is None or not 0 <= length <= total:
        raise OptionError(f"The {form} form needs a list length k from 0 to {total}.")
    if total == 1 or length == 0 or (form == "set" and length == total):
        return 0.0  # Keeping every feature, or none, selects nothing.
    weights = _rank_weights(total, length, form)[table - 1]
    divergence = _negative_entropy(weights) / runs - _negative_entropy(weights.mean(axis=0))
    chance: float = _random_divergence(total, length, form, runs if corrected else None)
    return float(1 - divergence / chance)


def paired_set_stability(first: Mask, second: Mask) -> Floats:
    """The corrected set form for pairs of lists of one length, each list a row of booleans.

    Between two lists the divergence is in proportion to the share of features that they differ in.
    """
    length, total = first.sum(axis=1), first.shape[1]
    differing = 1 - (first & second).sum(axis=1) / length
    return np.asarray(1 - differing / (1 - length / total))


def nogueira_stability(selected: ArrayLike) -> float:
    """Nogueira's index of several selections, each a row of booleans; sizes may differ."""
    table = np.asarray(selected, dtype=bool)
    if table.ndim != 2 or len(table) < 2:
        raise OptionError("Stability needs at least two selections, one in each row.")
    share = table.mean()
    if share in (0, 1):
        return 0.0
    return float(1 - table.var(axis=0, ddof=1).mean() / (share * (1 - share)))


def _negative_entropy(weights: Floats) -> float:
    present = weights[weights > 0]
    return float(present @ np.log(present))


def _rank_weights(total: int, length: int, form: Form) -> Floats:
    weights = np.zeros(total)
    tails = np.cumsum(1 / np.arange(length, 0, -1))[::-1]
    weights[:length] = 1 / length if form == "set" else (1 + tails) / (2 * length)
    return weights


@lru_cache(maxsize=1024)
def _random_divergence(total: int, length: int, form: Form, runs: int | None) -> float:
    """The expected divergence of `runs` random rankings; of infinitely many for None."""
    weights = _rank_weights(total, length, form)
    limit = _negative_entropy(weights) + float(np.log(total))
    if runs is None:
        return limit
    # The expected log of a sum of random weights, as an integral over their Laplace transform.
    step = 0.25
    s = np.exp(np.arange(-40, 10 + step, step))
    u, counts = np.unique(total * weights, return_counts=True)
    decay = np.exp(-np.outer(s, u)) * counts / total
    integrand = np.exp(-s) - (decay @ u) * decay.sum(axis=1) ** (runs - 1)
    return float(limit + np.log(runs) - step * integrand.sum())
