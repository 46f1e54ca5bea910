"""The check for drift on a study's held-out predictions."""

import numpy as np

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.wording import quoted
from pcos_automl.measures.outcome.drift import Drift, check_drift
from pcos_automl.measures.outcome.metrics import Predictions

# A sorted column with fewer values, such as a sex or a ward, still divides the cohort in earnest.
_FEWEST_SORTED_VALUES = 5


def study_drift(predictions: Predictions, dataset: Dataset, date: str | None) -> Drift:
    """Check along the study's dates, or else along its rows unless a measurement ordered them."""
    if dataset.dates is None and (column := _sorting_feature(dataset)):
        return Drift(False, None, skipped=f"the rows are sorted by {quoted(column)}")
    return check_drift(predictions, dataset.groups, dataset.dates, date)


def _sorting_feature(dataset: Dataset) -> str | None:
    """A feature that only rises or only falls in each class. Performance differs along any such."""
    block = dataset.blocks[TABLE]
    values = block.values[: len(dataset.labels)]
    in_order, changes = np.ones(len(block.columns), dtype=bool), np.zeros(len(block.columns))
    for label in (0, 1):
        steps = np.diff(values[dataset.labels == label], axis=0)
        rises, falls = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
        in_order &= np.minimum(rises, falls) == 0
        changes = np.maximum(changes, rises + falls)
    found = np.flatnonzero(in_order & (changes >= _FEWEST_SORTED_VALUES - 1))
    return block.names[found[0]] if len(found) else None
