"""The summary of the training rows that a model's explanations compare a patient with."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pcos_automl.data.dataset import Dataset
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.model.fitted import Model
from pcos_automl.model.folder import damaged
from pcos_automl.pipeline.unknown_mixture import split_evenly

BACKGROUND = "background.json"
FEWEST_PER_CENTRE = 10
# The cost of an explanation grows with the centres.
_MOST_CENTRES = 16
_MOST_PATIENTS = 1000
_COLUMNS_TO_SPLIT_ON = 100


@dataclass(frozen=True, eq=False)
class Background:
    """Groups of similar patients, of nearly equal size. No patient's row is in it.

    Attributes
    ----------
    centres, sizes
        A row of the model's columns for each group, and how many patients it stands for.
    quantiles
        As many evenly spaced quantiles of each column.
    order
        The columns, from the one most correlated with the model's risk to the least.
    """

    centres: Floats
    sizes: Ints
    quantiles: Floats
    order: Ints

    @property
    def weights(self) -> Floats:
        return np.asarray(self.sizes / self.sizes.sum())


def training_rows(model: Model, dataset: Dataset, rows: Ints) -> Floats:
    """These rows of a dataset, as the matrix that a model fitted on it takes."""
    found = {
        column.name: values
        for block in dataset.blocks.values()
        for column, values in zip(block.columns, block.values.T, strict=True)
    }
    return np.column_stack([found[name][rows] for name in model.features]).astype(float)


def summarise(model: Model, dataset: Dataset) -> Background:
    """Summarise the dataset that `model` was fitted on, with one row of each patient."""
    first = np.unique(dataset.groups, return_index=True)[1]
    rows = np.sort(np.random.default_rng(0).permutation(first)[:_MOST_PATIENTS])
    values = training_rows(model, dataset, rows)
    count = int(np.clip(len(rows) // FEWEST_PER_CENTRE, 1, _MOST_CENTRES))
    quantiles = _quantiles(values, count)
    coded = np.array([column.levels > 0 for column in model.manifest.schema.columns])
    # Without its tails, so that one typing error cannot drag a centre away.
    tamed = np.where(np.isnan(values), quantiles[count // 2], values)
    tamed = np.where(coded, tamed, np.clip(tamed, quantiles[0], quantiles[-1]))
    scores = np.nan_to_num(tamed - tamed.mean(axis=0))
    scores /= np.maximum(scores.std(axis=0), 1e-300)
    risks = model.risks(values)
    order = np.argsort(-np.abs((risks - risks.mean()) @ scores), kind="stable")
    groups = split_evenly(scores[:, order[:_COLUMNS_TO_SPLIT_ON]], np.arange(len(rows)), count)
    centres = np.array([tamed[group].mean(axis=0) for group in groups])
    # A mean of codes is no code, and each group's commonest code would lose every minority. So the
    # codes are dealt out among the centres in their true shares.
    places = centres[:, coded].argsort(axis=0, kind="stable").argsort(axis=0)
    centres[:, coded] = np.take_along_axis(quantiles[:, coded], places, axis=0)
    return Background(centres, np.array([len(group) for group in groups]), quantiles, order)


def load_background(folder: Path, model: Model) -> Background:
    path = folder / BACKGROUND
    try:
        fields = json.loads(path.read_bytes())
        sizes, width = np.array(fields["sizes"], dtype=int), len(model.features)
        centres, quantiles = (
            np.array(fields[name], dtype=float).reshape(len(sizes), width)
            for name in ("centres", "quantiles")
        )
        return Background(centres, sizes, quantiles, np.array(fields["order"]).reshape(width))
    except (OSError, ValueError, KeyError, TypeError):
        raise damaged(path) from None


def _quantiles(values: Floats, count: int) -> Floats:
    """NumPy's nanquantile loops over the columns, which a wide table cannot afford."""
    known = (~np.isnan(values)).sum(axis=0)
    places = np.outer((np.arange(count) + 0.5) / count, known).astype(int)
    return np.take_along_axis(np.sort(values, axis=0), places, axis=0)
