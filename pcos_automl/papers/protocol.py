"""The two orders of work. This is the only place where a table is resampled before a split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcos_automl.components.registry import Step
from pcos_automl.engine.tasks import Work
from pcos_automl.measures.arrays import Ints, Mask
from pcos_automl.measures.folds import assign_folds
from pcos_automl.papers.cohort import PaperCohort
from pcos_automl.papers.tasks import PreparedRows, TrainTest
from pcos_automl.pipeline.tasks import pack, unpack

TENTHS = 10
AS_PUBLISHED, LEAK_FREE = "as_published", "leak_free"
# Their titles, in the order of a `PaperRow`'s columns.
PROTOCOLS = {AS_PUBLISHED: "as published (leaky)", LEAK_FREE: "leak-free"}


class TooFewRows(Exception):
    """A paper's preparation leaves too little of a class to go on."""


@dataclass(frozen=True, eq=False)
class Split:
    """Rows held out from the rest, and folds of the rest."""

    outer: TrainTest
    inner: list[TrainTest]
    labels: Ints

    def truth(self, part: TrainTest) -> Ints:
        return self.labels[unpack(part.test)]


def labels_after(prepared: PreparedRows, fewest: int = 2) -> Work[Ints]:
    found: list[Ints] = yield [prepared]
    if np.bincount(found[0], minlength=2).min() < fewest:
        raise TooFewRows
    return found[0]


def split_rows(
    cohort: PaperCohort,
    protocol: str,
    steps: Sequence[Step],
    tenths: Sequence[int],
    inner_folds: int,
    seed: int,
) -> Work[Split]:
    """Hold out the given `tenths`.

    As published, the whole table is prepared, resampled and ranked, then split with no regard to
    patients. Leak-free, it is split by patient, and each set of training rows is prepared afresh.
    """
    whole = PreparedRows.of(np.arange(len(cohort.labels)), steps, seed)
    labels, groups = cohort.labels, cohort.groups
    if protocol == AS_PUBLISHED:
        labels = yield from labels_after(whole, TENTHS)
        groups = np.arange(len(labels))

    def part(train: Mask, test: Mask) -> TrainTest:
        if protocol == AS_PUBLISHED:
            return TrainTest(whole, pack(test), leaky_train=pack(train))
        return TrainTest(PreparedRows.of(np.flatnonzero(train), steps, seed), pack(test))

    rest = ~np.isin(assign_folds(labels, groups, TENTHS, seed), tenths)
    folds = np.full(len(labels), -1)
    folds[rest] = assign_folds(labels[rest], groups[rest], inner_folds, seed)
    inner = [part(rest & (folds != fold), folds == fold) for fold in np.unique(folds[rest])]
    return Split(part(rest, ~rest), inner, labels)
