"""From risks to decisions."""

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints


def choose_threshold(risks: Floats, labels: Ints, sensitivity: float | None = None) -> float:
    """The cut with the best Youden's index, or the highest that reaches `sensitivity`.

    A risk at or above it is positive. It lies midway between two observed risks.
    """
    levels, level = np.unique_inverse(-risks)
    found = np.cumsum(np.bincount(level, weights=labels))
    alarms = np.cumsum(np.bincount(level, weights=1 - labels))
    recall = found / max(found[-1], 1)
    if sensitivity is None:
        at = np.argmax(recall - alarms / max(alarms[-1], 1))
    else:
        at = np.argmax(recall >= sensitivity)
    return float(-(levels[at] + np.append(levels, 0.0)[at + 1]) / 2)
