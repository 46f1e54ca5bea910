"""Which rows one search may see, and how it splits them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import FOLDS, assign_folds
from pcos_automl.measures.outcome.metrics import Predictions


@dataclass(frozen=True)
class Scheme:
    """How a search resamples its rows: its folds, and its splits in half for the stability."""

    folds: int = FOLDS
    half_splits: int = 6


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
    def halves(self) -> list[Mask]:
        """Pairs of disjoint halves, split by patient, one pair after another."""
        splits = [
            _assign(self.dataset, self.rows, 2, [self.seed, 1 + split])
            for split in range(self.scheme.half_splits)
        ]
        return [split == half for split in splits for half in (0, 1)]

    @cached_property
    def incomplete(self) -> Ints:
        """The columns with a missing cell. Image features have none."""
        return np.flatnonzero(np.isnan(self.dataset.blocks[TABLE].values).any(axis=0))

    @cached_property
    def _names(self) -> dict[str | None, list[str]]:
        blocks = self.dataset.blocks
        table = blocks[TABLE].names
        return {None: table} | {name: table + blocks[name].names for name in self.dataset.backbones}

    def names(self, backbone: str | None) -> list[str]:
        return self._names[backbone]

    def without(self, *folds: int) -> Mask:
        return self.rows & ~np.isin(self.folds, folds)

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
