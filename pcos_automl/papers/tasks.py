"""What workers do for a tabular paper: prepare rows in its order, rank columns, fit a learner."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.decomposition import PCA

from pcos_automl.components.learners import fit_learner, learner_scores
from pcos_automl.components.registry import SAMPLERS, SELECTORS, Step, member_steps
from pcos_automl.components.samplers import resample
from pcos_automl.components.scalers import fences
from pcos_automl.engine.tasks import Work
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.stability import ranks_of
from pcos_automl.papers.cohort import PaperCohort
from pcos_automl.pipeline.stages import TRANSFORMS
from pcos_automl.pipeline.tasks import unpack

# The search never removes a patient for a wild value, so this step is no registered component.
_REMOVAL = "iqr_removal"
_TRANSFORMERS = {name: each for stage in TRANSFORMS for name, each in stage.components.items()}
STEP_TITLES = {_REMOVAL: "IQR removal"} | {
    name: component.title for name, component in (_TRANSFORMERS | SAMPLERS).items()
}


@dataclass(frozen=True)
class PreparedRows:
    """Some of the cohort's rows after a paper's steps. As a task, it gives their labels."""

    cached: ClassVar[bool] = True

    steps: tuple[Step, ...]
    rows: bytes
    seed: int

    @classmethod
    def of(cls, rows: Ints, steps: Sequence[Step], seed: int) -> Self:
        return cls(tuple(steps), rows.astype(np.int32).tobytes(), seed)

    @property
    def batch(self) -> Hashable:
        return self

    def run(self, bench: PaperCohort, shared: dict[str, Any]) -> Ints:
        return _prepare(self, bench)[1]


# Tuning asks for the same few folds again and again, each time in a new batch.
@lru_cache(maxsize=12)
def _prepare(rows: PreparedRows, cohort: PaperCohort) -> tuple[Floats, Ints, list[Any]]:
    """The rows and their labels, and the fitted steps that other rows must pass."""
    at, fitted = np.frombuffer(rows.rows, dtype=np.int32), []
    X, y = cohort.values[at], cohort.labels[at]
    for step in rows.steps:
        if np.bincount(y, minlength=2).min() < 2:
            break
        if step.name in SAMPLERS:
            X, y = resample(step, X, y, seed=rows.seed)
        elif step.name == _REMOVAL:
            low, high = fences(X, **step.params)
            inside = ((low <= X) & (high >= X)).all(axis=1)
            X, y = X[inside], y[inside]
        else:
            fitted.append(_TRANSFORMERS[step.name].build(step.params, rows.seed).fit(X))
            X = fitted[-1].transform(X)
    return X, y, fitted


@dataclass(frozen=True)
class TrainTest:
    """Rows to train on and rows to score. Columns are ranked on all of `prepared`.

    Leak-free, all of `prepared` is trained on and `test` is of the cohort's other rows. As
    published, `leaky_train` and `test` are both among the prepared rows.
    """

    prepared: PreparedRows
    test: bytes
    leaky_train: bytes | None = None

    def matrices(self, cohort: PaperCohort) -> tuple[Floats, Ints, Floats]:
        X, y, fitted = _prepare(self.prepared, cohort)
        if self.leaky_train is not None:
            train = unpack(self.leaky_train)
            return X[train], y[train], X[unpack(self.test)]
        test = cohort.values[unpack(self.test)]
        for step in fitted:
            test = step.transform(test)
        return X, y, test


@dataclass(frozen=True, eq=False)
class ColumnRanks:
    """For each column: its rank from 1, its score, and its worst rank in an ensemble's members."""

    ranks: Ints
    scores: Floats
    worst: Ints

    @property
    def nbytes(self) -> int:
        return self.ranks.nbytes + self.scores.nbytes + self.worst.nbytes

    def within(self, threshold: int) -> Mask:
        """The columns that every member ranks within a threshold; failing any, the best one."""
        return np.asarray((self.worst <= threshold) | (self.ranks == 1))


@dataclass(frozen=True)
class RankPrepared:
    """An ensemble selector is given its members' orders."""

    cached: ClassVar[bool] = True

    prepared: PreparedRows
    selector: Step
    orders: tuple[tuple[int, ...], ...] = ()

    @property
    def batch(self) -> Hashable:
        return self.prepared

    def run(self, bench: PaperCohort, shared: dict[str, Any]) -> ColumnRanks:
        X, y, _ = _prepare(self.prepared, bench)
        selector = SELECTORS[self.selector.name].build(self.selector.params, self.prepared.seed)
        selector.fit(X, y, bench.levels, **({"orders": self.orders} if self.orders else {}))
        worst = ranks_of(self.orders).max(axis=0) if self.orders else selector.ranking_
        return ColumnRanks(selector.ranking_, selector.scores_, worst)


def rank(prepared: PreparedRows, selector: Step) -> Work[ColumnRanks]:
    members = yield [RankPrepared(prepared, step) for step in member_steps(selector)]
    orders = tuple(tuple(np.argsort(member.ranks).tolist()) for member in members)
    found: list[ColumnRanks] = yield [RankPrepared(prepared, selector, orders)]
    return found[0]


@dataclass(frozen=True)
class FitAndScore:
    """Fit a learner on some columns, or their principal `components`, and score the test rows."""

    cached: ClassVar[bool] = True

    part: TrainTest
    columns: bytes
    components: int | None
    learner: Step

    @property
    def batch(self) -> Hashable:
        return self.part

    def run(self, bench: PaperCohort, shared: dict[str, Any]) -> Floats:
        (X, y, test), seed = self.part.matrices(bench), self.part.prepared.seed
        X, test = X[:, unpack(self.columns)], test[:, unpack(self.columns)]
        if self.components:
            with np.errstate(invalid="ignore"):  # Constant columns explain no share of no variance.
                projection = PCA(min(self.components, *X.shape), random_state=seed).fit(X)
            X, test = projection.transform(X), projection.transform(test)
        return learner_scores(self.learner.name, fit_learner(self.learner, X, y, seed), test)
