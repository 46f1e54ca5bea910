"""Which parts of a scan move a score: a class activation map that suits any kind of model."""

from collections.abc import Callable
from itertools import product

import numpy as np

from pcos_automl.measures.arrays import Floats


def activation_map(departures: Floats, score: Callable[[Floats], Floats]) -> Floats:
    """What each cell of a scan's feature maps adds to its score.

    A scan's features are the means of its maps, so making a patch of cells typical shifts them by a
    known amount. Blurring or blacking out pixels would not do: the patch then looks like a cyst.

    Parameters
    ----------
    departures
        The maps (feature, y, x) less the typical value of each feature.
    score
        Gives the score for each row of changes to the scan's features.
    """
    _, height, width = departures.shape
    # One cell alone seldom moves a feature far enough for a tree to notice.
    side = max(1, min(height, width) // 3)
    patches = [
        np.s_[..., top : top + side, left : left + side]
        for top, left in product(range(height - side + 1), range(width - side + 1))
    ]
    changes = np.array([-departures[patch].sum((1, 2)) / (height * width) for patch in patches])
    whole, *rests = score(np.vstack([np.zeros(len(departures)), changes]))
    added, counts = np.zeros((2, height, width))
    for patch, rest in zip(patches, rests, strict=True):
        added[patch] += (whole - rest) / side**2
        counts[patch] += 1
    return np.asarray(added / counts)
