"""The two orders of work, over the rows of all scans followed by their augmented copies."""

from dataclasses import dataclass

import numpy as np

from pcos_automl.data.images.augmentation import COPIES
from pcos_automl.measures.arrays import Ints
from pcos_automl.measures.folds import assign_folds
from pcos_automl.papers.protocol import AS_PUBLISHED, LEAK_FREE, TENTHS


@dataclass(frozen=True, eq=False)
class ScanSplit:
    """Which rows do what.

    Attributes
    ----------
    labels, groups
        For every row.
    scored, copies
        The training rows: those that a stack's inner folds may score, and those only trained on.
    parents
        For each of `copies`, the position in `scored` of its original.
    reduced_on
        The rows that chi-square and PCA are fitted on.
    """

    labels: Ints
    groups: Ints
    test: Ints
    scored: Ints
    copies: Ints
    parents: Ints
    reduced_on: Ints
    seed: int

    @property
    def train(self) -> Ints:
        return np.concatenate([self.scored, self.copies])


def as_published(labels: Ints, groups: Ints, tenths: int, seed: int) -> ScanSplit:
    """Augment, then split with no regard to which scan a row came from."""
    every = np.tile(labels, COPIES + 1)
    rows, held = np.arange(len(every)), assign_folds(every, None, TENTHS, seed) < tenths
    return ScanSplit(every, rows, rows[held], rows[~held], rows[:0], rows[:0], rows, seed)


def leak_free(labels: Ints, groups: Ints, tenths: int, seed: int) -> ScanSplit:
    """ScanSplit by patient and source scan, then augment the training side alone."""
    held = assign_folds(labels, groups, TENTHS, seed) < tenths
    test, scored = np.flatnonzero(held), np.flatnonzero(~held)
    copies = np.concatenate([scored + len(labels) * (1 + copy) for copy in range(COPIES)])
    parents, train = np.tile(np.arange(len(scored)), COPIES), np.concatenate([scored, copies])
    labels, groups = np.tile([labels, groups], COPIES + 1)
    return ScanSplit(labels, groups, test, scored, copies, parents, train, seed)


SPLITS = {AS_PUBLISHED: as_published, LEAK_FREE: leak_free}
