"""The units of work. Each is a pure function of its fields and the dataset, and its own cache key.

scikit-learn is imported only where a task runs, so the process that owns a study starts quickly.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from pcos_automl.components.registry import Step
from pcos_automl.data.dataset import Dataset
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.pipeline.recipe import Preparation, Recipe
from pcos_automl.pipeline.selection import Ranking, rank

if TYPE_CHECKING:
    from pcos_automl.pipeline.stack import Combiner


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

    def training(self, backbone: str | None, rows: bytes) -> tuple[Floats, Ints, tuple[int, ...]]:
        """Some rows' values and labels, and the columns' levels."""
        at = unpack(rows)
        return self.block(backbone).values[at], self.dataset.labels[at], self.levels(backbone)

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
class Reference:
    """Fit the reference model on some rows, and give its risks for those rows."""

    cached: ClassVar[bool] = True

    backbone: str | None
    rows: bytes
    seed: int

    @property
    def batch(self) -> Hashable:
        return self

    @_unchecked()
    def run(self, bench: Workbench, shared: dict[str, Any]) -> Floats:
        from pcos_automl.components.reference import reference_risks

        return reference_risks(*bench.training(self.backbone, self.rows), self.seed)


@dataclass(frozen=True)
class Rank:
    """Order the columns, or those `among`, on some rows.

    `known` holds what other tasks have worked out for it: the reference's risks, or the orders of
    an ensemble's members. The other fields fix those, so they are no part of its identity.
    """

    cached: ClassVar[bool] = True

    backbone: str | None
    rows: bytes
    selector: Step
    sampler: Step
    seed: int
    among: bytes | None = None
    known: dict[str, Any] = field(default_factory=dict, compare=False)

    @property
    def batch(self) -> Hashable:
        return self

    @_unchecked()
    def run(self, bench: Workbench, shared: dict[str, Any]) -> Ranking:
        X, y, levels = bench.training(self.backbone, self.rows)
        among = None if self.among is None else unpack(self.among)
        return rank(self.selector, X, y, levels, self.sampler, self.seed, among, **self.known)


@dataclass(frozen=True)
class Split:
    """The matrices that several learners share: prepared on `train`, applied to all other rows.

    So searches that hold out different rows share a fit, and each reads only its own rows.
    """

    backbone: str | None
    train: bytes
    augment: bool
    columns: bytes
    preparation: Preparation
    seed: int

    def values(self, bench: Workbench, rows: Ints) -> Floats:
        return np.asarray(bench.block(self.backbone).values[np.ix_(rows, unpack(self.columns))])

    def levels(self, bench: Workbench) -> tuple[int, ...]:
        levels = bench.levels(self.backbone)
        return tuple(levels[column] for column in unpack(self.columns))

    def fit(self, bench: Workbench) -> tuple[list[tuple[str, Any]], Floats, Ints]:
        """The fitted preparation, and the rows and labels to train on."""
        from pcos_automl.pipeline.classifier import prepare

        dataset = bench.dataset
        rows = labelled = unpack(self.train)
        if self.augment:
            copies = np.flatnonzero(np.isin(dataset.parents, rows))
            labelled = np.append(rows, dataset.parents[copies])
            rows = np.append(rows, len(dataset.labels) + copies)
        X, y = self.values(bench, rows), dataset.labels[labelled]
        return prepare(self.preparation, self.levels(bench), X, y, self.seed)

    def matrices(self, bench: Workbench) -> tuple[Floats, Ints, Floats]:
        """The rows and labels to train on, and the other rows."""
        steps, X, y = self.fit(bench)
        rest = np.delete(np.arange(len(bench.dataset.labels)), unpack(self.train))
        held = self.values(bench, rest)
        for _, step in steps:
            held = step.transform(held)
        return X, y, held


@dataclass(frozen=True)
class Fit:
    """Fit one base learner, and score the other rows. A `distilled` one follows `reference`."""

    cached: ClassVar[bool] = True

    split: Split
    learner: Step
    distilled: bool = False
    reference: Floats | None = field(default=None, compare=False)

    @property
    def batch(self) -> Hashable:
        return self.split

    @_unchecked()
    def run(self, bench: Workbench, shared: dict[str, Any]) -> Floats:
        from pcos_automl.components.learners import fit_learner, learner_scores

        if not shared:
            shared["matrices"] = self.split.matrices(bench)
        X, y, held = shared["matrices"]
        model = fit_learner(self.learner, X, y, self.split.seed, self.reference)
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
        return id(self.recipe)

    def fit(self) -> tuple["Combiner", Floats]:
        from pcos_automl.pipeline.stack import Combiner

        combiner = Combiner.of(self.recipe, self.seed)
        return combiner, combiner.fit_risks(self.scores, self.labels, self.folds)

    @_unchecked()
    def run(self, bench: Workbench, shared: dict[str, Any]) -> tuple[Floats, Mask]:
        combiner, risks = self.fit()
        if self.new is not None:
            risks = combiner.predict_proba(self.new)[:, 1]
        return risks, risks >= combiner.threshold_


@dataclass(frozen=True, eq=False)
class Assess:
    """Fit a whole pipeline, and treat rows with empty cells as `predict` would.

    It gives risks, NaN where too little is known, and decisions.
    """

    cached: ClassVar[bool] = False

    split: Split
    combine: Combine
    reference: Floats | None
    rows: Ints

    @property
    def batch(self) -> Hashable:
        return self

    @_unchecked()
    def run(self, bench: Workbench, shared: dict[str, Any]) -> tuple[Floats, Mask]:
        from sklearn.pipeline import Pipeline

        from pcos_automl.pipeline.stack import Panel
        from pcos_automl.pipeline.unknown import Assessor
        from pcos_automl.pipeline.unknown_mixture import fit_mixture

        split, dataset, train = self.split, bench.dataset, unpack(self.split.train)
        steps, X, y = split.fit(bench)
        panel = Panel(self.combine.recipe.learners, split.seed).fit(X, y, self.reference)
        combiner, _ = self.combine.fit()
        pipeline = Pipeline([*steps, ("learners", panel), ("combine", combiner)])
        values, levels = split.values(bench, train), split.levels(bench)
        mixture = fit_mixture(values, dataset.labels[train], levels, dataset.groups[train])
        assessor = Assessor(mixture, lambda rows: pipeline.predict_proba(rows)[:, 1])
        risks = assessor.assess(split.values(bench, self.rows)).given
        return risks, risks >= combiner.threshold_
