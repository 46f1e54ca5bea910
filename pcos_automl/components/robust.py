"""The copy of a matrix that selectors and the reference model read, whatever the recipe."""

from collections.abc import Sequence

import numpy as np

from pcos_automl.components.preparer import one_hot
from pcos_automl.components.scalers import fences
from pcos_automl.measures.arrays import Floats


def robust_copy(X: Floats, levels: Sequence[int]) -> Floats:
    """Median-filled, clipped at three interquartile ranges, one-hot encoded and z-scored."""
    values = np.array(X, dtype=float, order="C")
    counts = np.asarray(levels)
    gaps = np.isnan(values)
    partial = gaps.any(axis=0) & ~gaps.all(axis=0) & (counts <= 2)
    fill = np.where(counts > 2, -1.0, 0.0)
    if partial.any():
        fill[partial] = np.nanmedian(values[:, partial], axis=0)
    values = np.where(gaps, fill, values)
    values = np.where(counts == 0, np.clip(values, *fences(values, 3.0)), values)
    values = one_hot(values, levels)
    varies = np.ptp(values, axis=0) > 0
    return np.asarray((values - values.mean(axis=0)) / np.where(varies, values.std(axis=0), np.inf))
