"""Fit a recipe on all rows, as a pipeline that reads the user's own columns."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import cpu_count
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from pcos_automl.data.dataset import Dataset
from pcos_automl.data.patients import frame_values
from pcos_automl.data.schema import Column
from pcos_automl.engine.versions import library_versions
from pcos_automl.measures.arrays import Floats
from pcos_automl.model.images import keep_backbone
from pcos_automl.model.manifest import Manifest, Origin
from pcos_automl.pipeline.classifier import RecipeClassifier, fit_recipe
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.serial import from_json, to_json

_ROWS_AT_ONCE = 8192


def has_names(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and any(isinstance(name, str) for name in X.columns)


class ColumnReader(TransformerMixin, BaseEstimator):
    """Read the model's columns out of a DataFrame, as they were read in training.

    Parameters
    ----------
    columns
        The columns' definitions, as JSON.
    names
        The names to give the columns of a plain array.
    allow_scale_shift
        Go on although a column seems to be in other units than in training.
    """

    def __init__(self, columns: str, names: Sequence[str], allow_scale_shift: bool = False) -> None:
        self.columns = columns
        self.names = names
        self.allow_scale_shift = allow_scale_shift

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Floats:
        frame = X if has_names(X) else pd.DataFrame(X).set_axis(list(self.names), axis=1)
        return frame_values(frame, from_json(list[Column], self.columns), self.allow_scale_shift)

    def __sklearn_is_fitted__(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted pipeline, which takes a DataFrame, and its description."""

    manifest: Manifest
    pipeline: Pipeline

    @cached_property
    def classifier(self) -> RecipeClassifier:
        """The part that takes a matrix of the schema's columns."""
        classifier: RecipeClassifier = self.pipeline["model"]
        return classifier

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.manifest.schema.columns]

    def risks(self, values: Floats) -> Floats:
        """The risk for each row of a matrix of the schema's columns."""
        predict, starts = self.classifier.predict_proba, range(0, len(values), _ROWS_AT_ONCE)
        if len(starts) <= 1:
            return predict(values)[:, 1]
        # The learners let go of Python's lock, and keep their working memory to a part's size.
        # scikit-learn changes the warning filters in each thread, so they are put back here.
        with warnings.catch_warnings(), ThreadPoolExecutor(cpu_count()) as threads:
            parts = threads.map(lambda at: predict(values[at : at + _ROWS_AT_ONCE]), starts)
            return np.concatenate([part[:, 1] for part in parts])

    def probe(self) -> tuple[float, ...]:
        """The risks of three made-up patients: all values low, all high, and all missing."""
        columns = self.manifest.schema.columns
        ends = [
            (c.spread.low, c.spread.high, np.nan) if c.spread else (0, 1, np.nan) for c in columns
        ]
        return tuple(self.risks(np.array(ends, dtype=float).T).tolist())

    def passes_check(self) -> bool:
        """Whether the pipeline still computes what it did when it was fitted."""
        return bool(np.allclose(self.probe(), self.manifest.probe, rtol=0, atol=1e-5))


def fit_model(recipe: Recipe, dataset: Dataset, origin: Origin) -> Model:
    with threadpool_limits(1):
        fitted = fit_recipe(recipe, dataset, origin.seed)
    candidates = dataset.features(recipe.backbone).columns
    columns = tuple(candidates[at] for at in fitted.columns_)
    manifest = Manifest(
        recipe,
        keep_backbone(replace(dataset.schema, columns=columns), recipe.backbone),
        origin,
        threshold=fitted.threshold_,
        rows=len(dataset.labels),
        positives=int(dataset.labels.sum()),
        synthetic=dataset.synthetic,
        caveats=tuple(dataset.caveats),
        versions=library_versions(),
    )
    reader = ColumnReader(to_json(columns), [column.name for column in columns])
    model = Model(manifest, Pipeline([("read", reader), ("model", fitted.narrowed())]))
    return replace(model, manifest=replace(manifest, probe=model.probe()))
