"""Whether two datasets hold the same patients in the same order."""

import numpy as np

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.measures.arrays import Floats


def agreeing_columns(one: Dataset, other: Dataset) -> dict[str, bool]:
    """For each column that both code alike: whether the cells that both have are equal.

    The datasets must have as many rows.
    """
    first, second = _columns(one), _columns(other)
    return {
        name: not (np.abs(values - second[name, labels]) > 1e-6 * np.abs(values)).any()
        for (name, labels), values in first.items()
        if (name, labels) in second
    }


def _columns(dataset: Dataset) -> dict[tuple[str, tuple[str, ...]], Floats]:
    return {
        (column.name, column.labels): values[: len(dataset.labels)]
        for block in filter(None, [dataset.blocks[TABLE], dataset.context])
        for column, values in zip(block.columns, block.values.T, strict=True)
    }
