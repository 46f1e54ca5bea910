"""Resampling that copes with small folds and leaves yes/no and category columns valid."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pcos_automl.components.preparer import source_columns
from pcos_automl.components.registry import SAMPLERS, Step
from pcos_automl.measures.arrays import Floats, Ints

# What imbalanced-learn says when the classes are balanced or apart, and there is nothing to add.
_NOTHING_TO_ADD = (
    "No samples will be generated",
    "Not any neigbours belong to the majority",
    "All support vectors are considered as noise",
    "Found array with 0 sample",
)


def smoteenn(k_neighbors: int = 5, n_neighbors: int = 3, random_state: int | None = None) -> Any:
    """SMOTE, then edited nearest neighbours over `n_neighbors` (Batista et al. 2004)."""
    from imblearn.combine import SMOTEENN
    from imblearn.over_sampling import SMOTE
    from imblearn.under_sampling import EditedNearestNeighbours

    return SMOTEENN(
        smote=SMOTE(k_neighbors=k_neighbors, random_state=random_state),
        enn=EditedNearestNeighbours(sampling_strategy="all", n_neighbors=n_neighbors),
    )


def smote_tomek(k_neighbors: int = 5, random_state: int | None = None) -> Any:
    """SMOTE, then the removal of Tomek links (Batista et al. 2003)."""
    from imblearn.combine import SMOTETomek
    from imblearn.over_sampling import SMOTE

    return SMOTETomek(smote=SMOTE(k_neighbors=k_neighbors, random_state=random_state))


def resample(
    sampler: Step, X: Floats, y: Ints, levels: Sequence[int] | None = None, seed: int | None = 0
) -> tuple[Floats, Ints]:
    """Resample prepared rows.

    Counts of neighbours shrink to what the smaller class allows. The rows come back unchanged
    where the method has nothing to add, or would leave a class with fewer than two rows.
    """
    minority = int(np.bincount(y, minlength=2).min())
    if sampler.name == "none" or minority < 2:
        return X, y
    method = SAMPLERS[sampler.name].build(sampler.params, seed)
    method.set_params(
        **{
            key: minority - 1
            for key, count in method.get_params().items()
            if key.endswith("_neighbors") and isinstance(count, int) and count >= minority
        }
    )
    try:
        rows, labels = method.fit_resample(X, y)
    except (ValueError, RuntimeError) as error:
        if not str(error).startswith(_NOTHING_TO_ADD):
            raise
        return X, y
    if np.bincount(labels, minlength=2).min() < 2:
        return X, y
    return (rows if levels is None else _nearest_valid(rows, levels)), labels


def _nearest_valid(rows: Floats, levels: Sequence[int]) -> Floats:
    source = source_columns(levels)
    counts = np.asarray(levels)
    valid = np.where(counts[source] == 2, rows.round(), rows)
    for column in np.flatnonzero(counts > 2):
        group = source == column
        valid[:, group] = np.eye(counts[column])[rows[:, group].argmax(axis=1)]
    return valid
