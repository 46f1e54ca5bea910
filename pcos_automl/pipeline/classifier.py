"""A recipe as a plain scikit-learn estimator: the reference that the fast path must equal."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from pcos_automl.components.preparer import Preparer
from pcos_automl.components.registry import NONE, SELECTORS
from pcos_automl.components.samplers import resample
from pcos_automl.data.dataset import Dataset
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import FOLDS, assign_folds
from pcos_automl.pipeline.recipe import Preparation, Recipe, chosen_columns
from pcos_automl.pipeline.stack import Combiner, Panel
from pcos_automl.pipeline.stages import TRANSFORMS


def prepare(
    preparation: Preparation, levels: Sequence[int], X: Floats, y: Ints, seed: int
) -> tuple[list[tuple[str, Any]], Floats, Ints]:
    """Fit the preparation: the steps that new rows will pass, and the rows to train on."""
    chosen = [(stage, getattr(preparation, stage.key)) for stage in TRANSFORMS]
    built = [stage.components[s.name].build(s.params, seed) for stage, s in chosen if s != NONE]
    preparer = Preparer(levels, built)
    real = preparer.fit_transform(X)
    rows, labels = resample(preparation.sampler, real, y, levels, seed)
    steps: list[tuple[str, Any]] = [("prepare", preparer)]
    if preparation.components:
        with np.errstate(invalid="ignore"):  # Constant columns explain no share of no variance.
            projection = PCA(min(preparation.components, *real.shape), random_state=seed).fit(real)
        steps.append(("project", projection))
        rows = projection.transform(rows)
    return steps, rows, labels


class RecipeClassifier(ClassifierMixin, BaseEstimator):
    """Fit a recipe to a matrix of coded features and two classes.

    Selection, preparation and resampling are repeated inside each of the stack's inner folds, so
    the meta-learner, the calibration and the threshold see honest scores of real rows only.

    Parameters
    ----------
    levels
        For each column, how many values it takes; 0 for a measurement. By default all are 0.
    required
        Indices of the columns that are always kept.

    Attributes
    ----------
    columns_
        Indices of the chosen columns.
    pipeline_
        The fitted steps that those columns pass: prepare, (project,) learners, combine.
    """

    def __init__(
        self,
        recipe: Recipe,
        levels: Sequence[int] | None = None,
        required: Sequence[int] = (),
        random_state: int = 0,
    ) -> None:
        self.recipe = recipe
        self.levels = levels
        self.required = required
        self.random_state = random_state

    def fit(
        self,
        X: Floats,
        y: Ints,
        folds: Ints | None = None,
        groups: Ints | None = None,
        copies: tuple[Floats, Ints] | None = None,
    ) -> Self:
        """Fit, with `folds` as the stack's inner folds, or five made from `groups`.

        `copies` are rows that are only trained on, and the index of the row that each came from.
        """
        X, recipe = np.asarray(X), self.recipe
        self.classes_, y = np.unique_inverse(np.asarray(y))
        if len(self.classes_) != 2:
            raise DataError(f"y must have two classes, not {len(self.classes_)}.")
        if folds is None:
            folds = assign_folds(y, groups, FOLDS, self.random_state)
        scores = np.empty((len(y), len(recipe.learners)))
        for fold in np.unique(folds):
            columns, steps = self._fit_base(X, y, folds != fold, copies)
            scores[folds == fold] = Pipeline(steps).transform(X[np.ix_(folds == fold, columns)])
        combiner = Combiner(recipe.meta, recipe.calibration, recipe.threshold, self.random_state)
        self.columns_, steps = self._fit_base(X, y, np.ones(len(y), dtype=bool), copies)
        self.pipeline_ = Pipeline([*steps, ("combine", combiner.fit(scores, y, folds))])
        self.threshold_: float = combiner.threshold_
        return self

    def predict_proba(self, X: Floats) -> Floats:
        check_is_fitted(self)
        X = np.asarray(X)
        chosen = X if np.array_equal(self.columns_, np.arange(X.shape[1])) else X[:, self.columns_]
        return np.asarray(self.pipeline_.predict_proba(chosen))

    def predict(self, X: Floats) -> Any:
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.threshold_).astype(int)]

    def narrowed(self) -> Self:
        """The same fitted model, taking only its chosen columns."""
        narrow = copy.copy(self)
        if self.recipe.selects:
            narrow.recipe = replace(self.recipe, selector=NONE, feature_count=None)
        narrow.levels, narrow.required = self.pipeline_["prepare"].levels, ()
        narrow.columns_ = np.arange(len(self.columns_))
        return narrow

    def _fit_base(
        self, X: Floats, y: Ints, train: Mask, copies: tuple[Floats, Ints] | None
    ) -> tuple[Ints, list[tuple[str, Any]]]:
        recipe, seed = self.recipe, self.random_state
        levels = self.levels or (0,) * X.shape[1]
        rows, labels = X[train], y[train]
        columns: Ints = np.arange(X.shape[1])
        if recipe.selects:
            selector = SELECTORS[recipe.selector.name].build(recipe.selector.params, seed)
            order = selector.fit(rows, labels, levels, recipe.ranking_sampler).order_
            columns = chosen_columns(order, self.required, recipe.feature_count)
        if recipe.augment and copies:
            extra, parents = copies
            rows = np.vstack([rows, extra[train[parents]]])
            labels = np.append(labels, y[parents[train[parents]]])
        kept = tuple(levels[column] for column in columns)
        steps, rows, labels = prepare(recipe.preparation, kept, rows[:, columns], labels, seed)
        return columns, [*steps, ("learners", Panel(recipe.learners, seed).fit(rows, labels))]


def fit_recipe(recipe: Recipe, dataset: Dataset, seed: int = 0) -> RecipeClassifier:
    """Fit a recipe on all of a dataset's rows, with the folds that a study of this seed uses."""
    block = dataset.features(recipe.backbone)
    real, extra = np.split(block.values, [len(dataset.labels)])
    required = tuple(block.names.index(name) for name in recipe.required)
    return RecipeClassifier(recipe, block.levels, required, seed).fit(
        real, dataset.labels, groups=dataset.groups, copies=(extra, dataset.parents)
    )
