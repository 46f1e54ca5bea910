"""Bring a format 1 model up to date, which stored nothing about unknown cells.

Its background.json has the means of groups of similar patients, and each column's quantiles. A
cohort is made up from those, and the mixture is fitted to it as to real rows.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from pcos_automl.data.schema import Column
from pcos_automl.measures.arrays import Floats
from pcos_automl.model.manifest import Manifest
from pcos_automl.pipeline.unknown_classifier import AveragingClassifier
from pcos_automl.pipeline.unknown_mixture import fit_mixture

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 1500, 100, 500_000
# A group's code was rounded, so how much of its column the groups explain is not stored.
_EXPLAINED_OF_A_CODE = 0.4
_CHANCE_ON_MODEL_COLUMNS = 0.005


def upgraded(pipeline: Pipeline, manifest: Manifest, folder: Path) -> Pipeline:
    """The pipeline with its classifier averaging over unknown cells."""
    classifier, columns = pipeline["model"], manifest.schema.columns
    rng = np.random.default_rng(0)
    values = _made_up_cohort(*_summary(folder, columns), columns, rng)
    labels = (rng.random(len(values)) < classifier.predict_proba(values)[:, 1]).astype(int)
    labels[:2] = 0, 1  # Both outcomes occur, however rare one is.
    mixture = fit_mixture(values, labels, [column.levels for column in columns])
    averaging = AveragingClassifier.around(classifier, mixture.at_prevalence(manifest.prevalence))
    return Pipeline([("read", pipeline["read"]), ("model", averaging)])


def _summary(folder: Path, columns: tuple[Column, ...]) -> tuple[Floats, Floats]:
    """The groups' means and the quantiles; without the file, one group and each column's range."""
    try:
        fields = json.loads((folder / "background.json").read_bytes())
        centres, quantiles = (
            np.array(fields[name], dtype=float).reshape(-1, len(columns))
            for name in ("centres", "quantiles")
        )
    except (OSError, ValueError, KeyError, TypeError):
        ranges = [
            (c.spread.low, c.spread.median, c.spread.high) if c.spread else (0, 0, c.levels - 1)
            for c in columns
        ]
        quantiles = np.array(ranges, dtype=float).T
        centres = quantiles[1:2]
    return np.nan_to_num(centres), np.nan_to_num(quantiles)


def _made_up_cohort(
    centres: Floats, quantiles: Floats, columns: tuple[Column, ...], rng: np.random.Generator
) -> Floats:
    """Rows scattered about the groups' means, and then given each column's quantiles by rank."""
    count = int(np.clip(_MOST_CELLS // len(columns), _FEWEST_ROWS, _MOST_ROWS))
    coded = np.array([column.levels > 0 for column in columns])
    between = np.maximum(centres.var(axis=0), 1e-300)
    explained = np.minimum(between / np.maximum(quantiles.var(axis=0), 1e-300), 0.95)
    explained = np.where(coded, _EXPLAINED_OF_A_CODE, explained)
    scores = (centres - centres.mean(axis=0)) * np.sqrt(explained / between)
    scattered = scores[np.arange(count) % len(centres)]
    scattered = scattered + rng.normal(size=scattered.shape) * np.sqrt(1 - explained)
    ranks = scattered.argsort(axis=0).argsort(axis=0)
    return np.take_along_axis(quantiles, ranks * len(quantiles) // count, axis=0)


def upgraded_trace(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 1 hashed all of the table's columns, then the model's, and described each set."""
    columns: list[Any] = []
    sets: list[dict[str, Any]] = []
    for rows in fields["rows"]:
        positions = list(range(len(columns), len(columns) + len(rows["columns"])))
        columns += rows["columns"]
        # It stored no chance of a match, and other patients often matched on the second set.
        fallback = bool(sets)
        chance = _CHANCE_ON_MODEL_COLUMNS if fallback else 0.0
        sets.append(rows | {"columns": positions, "chance": chance, "fallback": fallback})
    return fields | {"columns": columns, "rows": sets}
