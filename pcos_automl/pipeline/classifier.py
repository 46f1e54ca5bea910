"""A recipe as a plain scikit-learn estimator: the reference that the fast path must equal."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, validate_data

from pcos_automl.components.preparer import Preparer
from pcos_automl.components.reference import reference_risks
from pcos_automl.components.registry import AVERAGE, NONE, SELECTORS
from pcos_automl.components.samplers import resample
from pcos_automl.data.dataset import Dataset
from pcos_automl.errors import DataError, OptionError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import FOLDS, assign_folds
from pcos_automl.measures.outcome.decision import SensitivityTable
from pcos_automl.pipeline.recipe import Preparation, Recipe
from pcos_automl.pipeline.selection import Candidates, rank
from pcos_automl.pipeline.stack import Combiner, Panel
from pcos_automl.pipeline.stages import TRANSFORMS

_NOTHING_TO_FIT = (AVERAGE, "none", "fixed")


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
        Indices of columns that are always kept, beside those that the recipe names.
    names
        For each column, the feature that it counts as. By default, a DataFrame's own names.

    Attributes
    ----------
    columns_
        Indices of the chosen columns.
    pipeline_
        The fitted steps that those columns pass: prepare, (project,) learners, combine.
    """

    # A stored model may lack these.
    names: Sequence[str] | None = None
    sensitivity_table_: SensitivityTable | None = None

    def __init__(
        self,
        recipe: Recipe,
        levels: Sequence[int] | None = None,
        required: Sequence[int] = (),
        random_state: int = 0,
        names: Sequence[str] | None = None,
    ) -> None:
        self.recipe = recipe
        self.levels = levels
        self.required = required
        self.random_state = random_state
        self.names = names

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
        X, recipe = np.asarray(validate_data(self, X, skip_check_array=True)), self.recipe
        self.classes_, y = np.unique_inverse(np.asarray(y))
        if len(self.classes_) != 2:
            raise DataError(f"y must have two classes, not {len(self.classes_)}.")
        if recipe.distilled and (recipe.sampler != NONE or recipe.augment):
            raise OptionError("A distilled recipe takes no sampler and no augmentation.")
        if folds is None:
            folds = assign_folds(y, groups, FOLDS, self.random_state)
        candidates, scores = self._candidates(), np.zeros((len(y), len(recipe.learners)))
        reads_scores = (recipe.meta, recipe.calibration, recipe.threshold.name) != _NOTHING_TO_FIT
        for fold in np.unique(folds) if reads_scores else ():
            columns, steps = self._fit_base(X, y, folds != fold, copies, candidates)
            scores[folds == fold] = Pipeline(steps).transform(X[np.ix_(folds == fold, columns)])
        combiner = Combiner.of(recipe, self.random_state)
        risks = combiner.fit_risks(scores, y, folds)
        patients = np.arange(len(y)) if groups is None else np.asarray(groups)
        self.sensitivity_table_ = SensitivityTable.of(risks, y, patients) if reads_scores else None
        self.columns_, steps = self._fit_base(X, y, np.ones(len(y), dtype=bool), copies, candidates)
        self.pipeline_ = Pipeline([*steps, ("combine", combiner)])
        self.threshold_: float = combiner.threshold_
        return self

    def predict_proba(self, X: Floats) -> Floats:
        check_is_fitted(self, "pipeline_")
        X = np.asarray(validate_data(self, X, reset=False, skip_check_array=True))
        chosen = X if np.array_equal(self.columns_, np.arange(X.shape[1])) else X[:, self.columns_]
        return np.asarray(self.pipeline_.predict_proba(chosen))

    def predict(self, X: Floats) -> Any:
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.threshold_).astype(int)]

    def narrowed(self) -> Self:
        """The same fitted model, taking only its chosen columns."""
        narrow = copy.copy(self)
        narrow.recipe = replace(self.recipe, required=(), prices=(), budget=None)
        if self.recipe.selects:
            narrow.recipe = replace(narrow.recipe, selector=NONE, feature_count=None)
        narrow.levels, narrow.required, narrow.names = self.pipeline_["prepare"].levels, (), None
        narrow.columns_, narrow.n_features_in_ = np.arange(len(self.columns_)), len(self.columns_)
        if hasattr(self, "feature_names_in_"):
            narrow.feature_names_in_ = self.feature_names_in_[self.columns_]
        return narrow

    def _candidates(self) -> Candidates:
        recipe, by_position = self.recipe, [f"x{at}" for at in range(self.n_features_in_)]
        names = list(self.names or getattr(self, "feature_names_in_", by_position))
        absent = [name for name in recipe.required if name not in names]
        if absent and len(self.required) < len(absent):
            raise DataError(f"The recipe requires {absent[0]!r}, and X has no such column.")
        priced = {name for _, _, columns in recipe.prices for name in columns}
        if recipe.budget is not None and (unpriced := [n for n in names if n not in priced]):
            raise DataError(f"The recipe has a budget, and no price for {unpriced[0]!r}.")
        named = [names.index(name) for name in recipe.required if name in names]
        return Candidates(names, list(dict.fromkeys([*self.required, *named])), recipe.prices)

    def _fit_base(
        self,
        X: Floats,
        y: Ints,
        train: Mask,
        copies: tuple[Floats, Ints] | None,
        candidates: Candidates,
    ) -> tuple[Ints, list[tuple[str, Any]]]:
        recipe, seed = self.recipe, self.random_state
        levels = self.levels or (0,) * X.shape[1]
        rows, labels = X[train], y[train]
        reference = reference_risks(rows, labels, levels, seed) if recipe.needs_reference else None
        columns: Ints = np.arange(X.shape[1])
        if recipe.selects:
            follows = SELECTORS[recipe.selector.name].follows_reference
            known: dict[str, Any] = {"reference": reference} if follows else {}
            ranked = partial(rank, recipe.selector, rows, labels, levels, recipe.ranking_sampler)
            ranking = ranked(seed, **known)
            if recipe.budget is not None:
                among = np.flatnonzero(candidates.affordable(ranking, recipe.budget))
                ranking = ranked(seed, among, **known)
            columns = np.flatnonzero(
                candidates.mask(candidates.kept(ranking, recipe.feature_count))
            )
        if recipe.augment and copies:
            extra, parents = copies
            rows = np.vstack([rows, extra[train[parents]]])
            labels = np.append(labels, y[parents[train[parents]]])
        kept = tuple(levels[column] for column in columns)
        steps, rows, labels = prepare(recipe.preparation, kept, rows[:, columns], labels, seed)
        panel = Panel(recipe.learners, seed).fit(
            rows, labels, reference if recipe.distilled else None
        )
        return columns, [*steps, ("learners", panel)]


def fit_recipe(recipe: Recipe, dataset: Dataset, seed: int = 0) -> RecipeClassifier:
    """Fit a recipe on all of a dataset's rows, with the folds that a study of this seed uses."""
    block = dataset.features(recipe.backbone)
    real, extra = np.split(block.values, [len(dataset.labels)])
    names = tuple(column.feature for column in block.columns)
    return RecipeClassifier(recipe, block.levels, random_state=seed, names=names).fit(
        real, dataset.labels, groups=dataset.groups, copies=(extra, dataset.parents)
    )
