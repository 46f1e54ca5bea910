"""The two orders of work. This is the only place where rows are resampled before a split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcos_automl.components.registry import IMPUTERS, OUTLIERS, SAMPLERS, SCALERS, Step
from pcos_automl.components.samplers import resample
from pcos_automl.components.scalers import fences
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import assign_folds
from pcos_automl.papers.cohort import Cohort
from pcos_automl.papers.ranking import Ranker, ranker

TENTHS = 10
# The search never removes a patient for a wild value, so this step is no registered component.
_REMOVAL = "iqr_removal"
_TRANSFORMERS = {**IMPUTERS, **OUTLIERS, **SCALERS}
STEP_TITLES = {_REMOVAL: "IQR removal"} | {
    name: component.title for name, component in (_TRANSFORMERS | SAMPLERS).items()
}


class TooFewRows(DataError):
    """A paper's preparation leaves too little of a class to go on."""


@dataclass(frozen=True, eq=False)
class Part:
    """Prepared rows to train on, the rows to score, and the rankings that choose the columns."""

    train: Floats
    labels: Ints
    test: Floats
    truth: Ints
    rank: Ranker


@dataclass(frozen=True, eq=False)
class Split:
    """Rows held out from the rest, and folds of the rest."""

    part: Callable[[Mask, Mask], Part]
    labels: Ints
    groups: Ints
    held: Mask
    inner_folds: int
    seed: int

    @cached_property
    def outer(self) -> Part:
        return self.part(~self.held, self.held)

    @cached_property
    def inner(self) -> list[Part]:
        rest, folds = ~self.held, np.full(len(self.held), -1)
        folds[rest] = assign_folds(
            self.labels[rest], self.groups[rest], self.inner_folds, self.seed
        )
        return [self.part(rest & (folds != fold), folds == fold) for fold in np.unique(folds[rest])]


def _prepare(
    steps: Sequence[Step], train: Floats, labels: Ints, test: Floats, seed: int
) -> tuple[Floats, Ints, Floats]:
    """Apply the steps in order. They learn from the training rows, and add or remove only those."""
    for step in steps:
        if step.name in SAMPLERS:
            train, labels = resample(step, train, labels, seed=seed)
        elif step.name == _REMOVAL:
            low, high = fences(train, **step.params)
            inside = ((train >= low) & (train <= high)).all(axis=1)
            train, labels = train[inside], labels[inside]
            _require_rows(labels, 2)
        else:
            fitted = _TRANSFORMERS[step.name].build(step.params, seed).fit(train)
            train, test = fitted.transform(train), fitted.transform(test)
    return train, labels, test


def _require_rows(labels: Ints, fewest: int) -> None:
    if (left := np.bincount(labels, minlength=2).min()) < fewest:
        raise TooFewRows(f"The paper's preparation leaves {left} rows of one class.")


def as_published(
    cohort: Cohort, steps: Sequence[Step], tenths: Sequence[int], inner_folds: int, seed: int
) -> Split:
    """Prepare, resample and rank the whole table, then split it with no regard to patients."""
    X, y, _ = _prepare(steps, cohort.values, cohort.labels, cohort.values[:1], seed)
    _require_rows(y, TENTHS)
    rank = ranker(X, y, cohort.levels, seed)

    def part(train: Mask, test: Mask) -> Part:
        return Part(X[train], y[train], X[test], y[test], rank)

    held = np.isin(assign_folds(y, None, TENTHS, seed), tenths)
    return Split(part, y, np.arange(len(y)), held, inner_folds, seed)


def leak_free(
    cohort: Cohort, steps: Sequence[Step], tenths: Sequence[int], inner_folds: int, seed: int
) -> Split:
    """Split by patient, then prepare, resample and rank each set of training rows afresh."""
    X, y = cohort.values, cohort.labels

    def part(train: Mask, test: Mask) -> Part:
        rows, labels, scored = _prepare(steps, X[train], y[train], X[test], seed)
        return Part(rows, labels, scored, y[test], ranker(rows, labels, cohort.levels, seed))

    held = np.isin(assign_folds(y, cohort.groups, TENTHS, seed), tenths)
    return Split(part, y, cohort.groups, held, inner_folds, seed)


# In the order of a `Row`'s columns.
PROTOCOLS = {"as_published": as_published, "leak_free": leak_free}
