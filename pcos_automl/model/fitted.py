"""Fit a recipe on all rows, as a pipeline that reads the user's own columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from pcos_automl.data.dataset import Dataset
from pcos_automl.data.patients import frame_values
from pcos_automl.data.read.frames import as_pandas
from pcos_automl.data.schema import Column
from pcos_automl.engine.versions import library_versions
from pcos_automl.measures.arrays import Floats
from pcos_automl.model.images import keep_backbone
from pcos_automl.model.manifest import Manifest, Origin
from pcos_automl.pipeline.classifier import RecipeClassifier, fit_recipe
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.pipeline.unknown import Assessment, Assessor
from pcos_automl.pipeline.unknown_classifier import AveragingClassifier
from pcos_automl.pipeline.unknown_mixture import fit_mixture
from pcos_automl.serial import from_json, to_json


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
        frame = as_pandas(X)
        if not has_names(frame):
            frame = pd.DataFrame(frame).infer_objects().set_axis(list(self.names), axis=1)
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
        """The fitted recipe. It takes a matrix of the schema's columns, and imputes empty cells."""
        classifier: RecipeClassifier = self.pipeline["model"].classifier_
        return classifier

    @cached_property
    def assessor(self) -> Assessor:
        assessor: Assessor = self.pipeline["model"].assessor()
        return assessor

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.manifest.schema.columns]

    def risks(self, values: Floats) -> Floats:
        """Each row's risk, averaged over its unknown cells. None is withheld."""
        return self.assessor.risks(values)

    def assess(self, values: Floats) -> Assessment:
        """Each row's risk, and whether too little is known to give it."""
        return self.assessor.assess(values)

    def probe(self) -> tuple[float, ...]:
        """The risks of three made-up patients: all values low, all high, and all missing."""
        columns = self.manifest.schema.columns
        ends = [
            (c.spread.low, c.spread.high, np.nan) if c.spread else (0, 1, np.nan) for c in columns
        ]
        return tuple(self.assessor.predict(np.array(ends, dtype=float).T).tolist())

    def passes_check(self) -> bool:
        """Whether the pipeline still computes what it did when it was fitted."""
        return bool(np.allclose(self.probe(), self.manifest.probe, rtol=0, atol=1e-5))


def fit_model(recipe: Recipe, dataset: Dataset, origin: Origin) -> Model:
    with threadpool_limits(1):
        fitted = fit_recipe(recipe, dataset, origin.seed)
        block = dataset.features(recipe.backbone)
        columns = tuple(block.columns[at] for at in fitted.columns_)
        values = block.values[: len(dataset.labels), fitted.columns_]
        levels = [column.levels for column in columns]
        mixture = fit_mixture(values, dataset.labels, levels, dataset.groups)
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
        sensitivity_table=fitted.sensitivity_table_,
    )
    reader = ColumnReader(to_json(columns), [column.name for column in columns])
    averaging = AveragingClassifier.around(fitted.narrowed(), mixture)
    model = Model(manifest, Pipeline([("read", reader), ("model", averaging)]))
    return replace(model, manifest=replace(manifest, probe=model.probe()))
