"""The units of work. Each is a pure function of its fields and the dataset, and its own cache key.

scikit-learn is imported only where a task runs, so the process that owns a study starts quickly.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

import numpy as np

from pcos_automl.components.registry import SELECTORS, Step
from pcos_automl.data.dataset import Block, Dataset
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.pipeline.recipe import Preparation, Recipe


def pack(mask: Mask) -> bytes:
    """A set of rows or columns in a form that is small and can be hashed."""
    return np.packbits(mask).tobytes()


def unpack(packed: bytes) -> Ints:
    return np.flatnonzero(np.unpackbits(np.frombuffer(packed, dtype=np.uint8)))


class Workbench:
    """The dataset as a worker holds it."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.block = cache(dataset.features)
        self.levels = cache(lambda backbone: self.block(backbone).levels)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack_bench, (self.dataset,)


def _unpack_bench(dataset: Dataset) -> Workbench:
    # Loaded as a worker starts, so that the wait for it counts against no task's timeout.
    import pcos_automl.pipeline.classifier  # noqa: F401

    return Workbench(dataset)


@contextmanager
def _unchecked() -> Iterator[None]:
    """Spare scikit-learn its checks of matrices and settings that we have made ourselves."""
    from sklearn import config_context

    with config_context(assume_finite=True, skip_parameter_validation=True):
        yield


@dataclass(frozen=True)
class Rank:
    """Order the columns on some rows. An ensemble selector is given its members' orders."""

    cached: ClassVar[bool] = True

    backbone: str | None
    rows: bytes
    selector: Step
    sampler: Step
    seed: int
    orders: tuple[bytes, ...] = ()

    @property
    def batch(self) -> Hashable:
        return self

    @_unchecked()
    def run(self, bench: Workbench, shared: dict[str, Any]) -> Ints:
        rows = unpack(self.rows)
        selector = SELECTORS[self.selector.name].build(self.selector.params, self.seed)
        orders = [np.frombuffer(order, dtype=np.int32) for order in self.orders]
        selector.fit(
            bench.block(self.backbone).values[rows],
            bench.dataset.labels[rows],
            bench.levels(self.backbone),
            self.sampler,
            *([orders] if orders else []),
        )
        return np.asarray(selector.order_, dtype=np.int32)


@dataclass(frozen=True)
class Table:
    """The matrices that several learners share: prepared on `train`, applied to `held`."""

    backbone: str | None
    train: bytes
    held: bytes
    augment: bool
    columns: bytes
    preparation: Preparation
    seed: int

    def prepare(self, bench: Workbench) -> tuple[Floats, Ints, Floats]:
        from pcos_automl.pipeline.classifier import prepare

        dataset, columns = bench.dataset, unpack(self.columns)
        block: Block = bench.block(self.backbone)
        rows = labelled = unpack(self.train)
        if self.augment:
            copies = np.flatnonzero(np.isin(dataset.parents, rows))
            labelled = np.append(rows, dataset.parents[copies])
            rows = np.append(rows, len(dataset.labels) + copies)
        levels = tuple(block.columns[column].levels for column in columns)
        train, held = (block.values[np.ix_(at, columns)] for at in (rows, unpack(self.held)))
        steps, X, y = prepare(self.preparation, levels, train, dataset.labels[labelled], self.seed)
        for _, step in steps:
            held = step.transform(held)
        return X, y, held


@dataclass(frozen=True)
class Fit:
    """Fit one base learner, and score the held rows."""

    cached: ClassVar[bool] = True

    table: Table
    learner: Step

    @property
    def batch(self) -> Hashable:
        return self.table

    @_unchecked()
    def run(self, bench: Workbench, shared: dict[str, Any]) -> Floats:
        from pcos_automl.components.learners import fit_learner, learner_scores

        if not shared:
            shared["matrices"] = self.table.prepare(bench)
        X, y, held = shared["matrices"]
        model = fit_learner(self.learner, X, y, self.table.seed)
        scores = learner_scores(self.learner.name, model, held)
        if not np.isfinite(scores).all():
            raise ArithmeticError(f"{self.learner.name} gave scores that are not numbers")
        return scores


@dataclass(frozen=True, eq=False)
class Combine:
    """Fit meta-learner, calibration and threshold on out-of-fold scores.

    It gives risks and decisions for the `new` scores, or for the training rows if there are none.
    """

    cached: ClassVar[bool] = False

    recipe: Recipe
    scores: Floats
    labels: Ints
    folds: Ints
    seed: int
    new: Floats | None = None

    @property
    def batch(self) -> Hashable:
        return self.recipe

    @_unchecked()
    def run(self, bench: Workbench, shared: dict[str, Any]) -> tuple[Floats, Mask]:
        from pcos_automl.pipeline.stack import Combiner

        recipe = self.recipe
        combiner = Combiner(recipe.meta, recipe.calibration, recipe.threshold, self.seed)
        risks = combiner.fit_risks(self.scores, self.labels, self.folds)
        if self.new is not None:
            risks = combiner.predict_proba(self.new)[:, 1]
        return risks, risks >= combiner.threshold_
