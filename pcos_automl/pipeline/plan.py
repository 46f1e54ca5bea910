"""Which rows one search may see, and how it splits them."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import FOLDS, assign_folds
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.pipeline.selection import Candidates


@dataclass(frozen=True)
class Scheme:
    """How a search resamples its rows.

    Attributes
    ----------
    shared
        Every set of rows is made of the study's own folds, so that the search and its outer
        searches share fits: an outer search's folds are the study's other ones, and a half is two
        folds. Otherwise each search draws its own folds, and `half_splits` splits in half.
    """

    folds: int = FOLDS
    half_splits: int = 6
    shared: bool = True


SCHEME = Scheme()


@dataclass(frozen=True, eq=False)
class Plan:
    """A dataset's rows that take part, each with its fold.

    Attributes
    ----------
    folds
        A fold for every real row of the dataset; -1 for a row that this search must not see.
    """

    dataset: Dataset
    folds: Ints
    seed: int
    scheme: Scheme = SCHEME

    @cached_property
    def fold_numbers(self) -> list[int]:
        return [int(fold) for fold in np.unique(self.folds[self.rows])]

    @cached_property
    def rows(self) -> Mask:
        return self.folds >= 0

    @cached_property
    def halves(self) -> tuple[list[Mask], list[tuple[int, int]]]:
        """Sets of up to half of the patients, and the pairs of them that share nobody."""
        labels = self.dataset.labels
        mixed = all(np.ptp(labels[self.folds == fold]) for fold in self.fold_numbers)
        if self.scheme.shared and mixed:
            sets = list(combinations(self.fold_numbers, len(self.fold_numbers) // 2))
            pairs = combinations(range(len(sets)), 2)
            disjoint = [(a, b) for a, b in pairs if set(sets[a]).isdisjoint(sets[b])]
            return [np.isin(self.folds, folds) for folds in sets], disjoint
        splits = [
            _assign(self.dataset, self.rows, 2, [self.seed, 1 + split])
            for split in range(self.scheme.half_splits)
        ]
        halves = [split == half for split in splits for half in (0, 1)]
        return halves, [(at, at + 1) for at in range(0, len(halves), 2)]

    @cached_property
    def incomplete(self) -> Ints:
        """The columns with a missing cell. Image features have none."""
        return np.flatnonzero(np.isnan(self.dataset.blocks[TABLE].values).any(axis=0))

    @cached_property
    def _candidates(self) -> dict[Hashable, Candidates]:
        return {}

    def candidates(self, recipe: Recipe) -> Candidates:
        key = (recipe.backbone, recipe.required, recipe.prices)
        if key not in self._candidates:
            names = [column.feature for column in self.dataset.features(recipe.backbone).columns]
            required = [names.index(name) for name in recipe.required]
            self._candidates[key] = Candidates(names, required, recipe.prices)
        return self._candidates[key]

    def without(self, *folds: int) -> Mask:
        rows = self.rows.copy()
        for fold in folds:
            rows &= self.folds != fold
        return rows

    def predictions(self, rows: Mask, risks: Floats, decisions: Mask) -> Predictions:
        return Predictions(self.dataset.labels[rows], risks, decisions, self.folds[rows])


def make_plan(
    dataset: Dataset, seed: int, rows: Mask | None = None, scheme: Scheme = SCHEME
) -> Plan:
    """Split `rows`, by default all, into folds."""
    rows = np.ones(len(dataset.labels), dtype=bool) if rows is None else rows
    return Plan(dataset, _assign(dataset, rows, scheme.folds, seed), seed, scheme)


def _assign(dataset: Dataset, rows: Mask, parts: int, seed: int | list[int]) -> Ints:
    part = np.full(len(rows), -1)
    part[rows] = assign_folds(dataset.labels[rows], dataset.groups[rows], parts, seed)
    return part
