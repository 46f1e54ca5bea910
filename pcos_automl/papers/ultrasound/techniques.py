"""The paper's four techniques, each on one split. No fitted model leaves this module."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import chi2

from pcos_automl.components.learners import fit_learner, learner_scores
from pcos_automl.components.registry import NONE, Step
from pcos_automl.data.images.augmentation import COPIES
from pcos_automl.data.images.embedding import feature_maps
from pcos_automl.data.images.matching import Bytes
from pcos_automl.data.images.network import load_network
from pcos_automl.data.images.scans import Scan
from pcos_automl.data.schema import Backbone
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.papers.definition import UltrasoundPaper
from pcos_automl.papers.scores import AT_HALF, Scored
from pcos_automl.papers.ultrasound.cnn import train_cnn
from pcos_automl.papers.ultrasound.protocol import SPLITS, ScanSplit
from pcos_automl.pipeline.classifier import RecipeClassifier
from pcos_automl.pipeline.recipe import Recipe

RAW, CNN, STACK = "raw", "cnn", "stack"
NO_BACKBONE = "none"


@dataclass(frozen=True, eq=False)
class ScanBench:
    """What each worker holds. `raw` and `marked` are those of `pixel_squares`."""

    paper: UltrasoundPaper
    labels: Ints
    groups: Ints
    scans: Sequence[Scan]
    backbones: dict[str, Backbone]
    raw: Bytes
    marked: Bytes


@dataclass(frozen=True)
class Technique:
    """The classifiers of a table of pixels; or the CNN on a backbone, and stacks on its features.

    It gives the results by table and model.
    """

    cached: ClassVar[bool] = False

    table: str
    protocol: str
    seed: int
    backbone: str = NO_BACKBONE
    metas: tuple[str, ...] = ()

    @property
    def batch(self) -> Hashable:
        return self

    def run(self, bench: ScanBench, shared: dict[str, Any]) -> dict[tuple[str, str], Scored]:
        paper = bench.paper
        split = SPLITS[self.protocol](bench.labels, bench.groups, paper.test_tenths, self.seed)
        if self.table != CNN:
            return self._on_pixels(paper, bench.raw if self.table == RAW else bench.marked, split)
        if self.backbone == NO_BACKBONE:
            maps: Floats = bench.raw[:, None].astype(np.float16)
        else:
            maps = backbone_maps(paper, bench.backbones[self.backbone], bench.scans)
        began = time.perf_counter()
        output = train_cnn(maps, split.labels, split.train, paper.epochs, split.seed)
        results = {(CNN, self.backbone): _scored(split, expit(output.scores[split.test]), began)}
        return results | {(STACK, m): _stack(paper, output.features, m, split) for m in self.metas}

    def _on_pixels(
        self, paper: UltrasoundPaper, squares: Bytes, split: ScanSplit
    ) -> dict[tuple[str, str], Scored]:
        X: Floats = squares.reshape(len(squares), -1) / 255
        if self.table in REDUCERS:
            X = REDUCERS[self.table](X, split, round(paper.kept_share * X.shape[1]))
        results = {}
        for name in paper.published[self.table]:
            began, learner = time.perf_counter(), Step(name, paper.pixel_settings.get(name, {}))
            model = fit_learner(learner, X[split.train], split.labels[split.train], split.seed)
            risks = expit(learner_scores(name, model, X[split.test]))
            results[self.table, name] = _scored(split, risks, began)
        return results


def backbone_maps(paper: UltrasoundPaper, backbone: Backbone, scans: Sequence[Scan]) -> Floats:
    return feature_maps(replace(load_network(backbone), side=paper.side), scans, COPIES)


def _scored(split: ScanSplit, risks: Floats, began: float) -> Scored:
    return Scored(split.labels[split.test], risks, seconds=time.perf_counter() - began)


def _by_chi_square(X: Floats, split: ScanSplit, count: int) -> Floats:
    # A pixel that is always black has no statistic.
    with np.errstate(invalid="ignore"):
        scores = np.nan_to_num(chi2(X[split.reduced_on], split.labels[split.reduced_on])[0])
    return X[:, np.sort(np.argsort(-scores, kind="stable")[:count])]


def _by_pca(X: Floats, split: ScanSplit, count: int) -> Floats:
    fitted = PCA(svd_solver="full").fit(X[split.reduced_on])
    sizes = fitted.singular_values_
    rank = int((sizes > sizes[0] * max(X.shape) * np.finfo(float).eps).sum())
    return np.asarray(fitted.transform(X)[:, : min(count, rank)])


REDUCERS: dict[str, Callable[[Floats, ScanSplit, int], Floats]] = {
    "chi2": _by_chi_square,
    "pca": _by_pca,
}


def _stack(paper: UltrasoundPaper, X: Floats, meta: str, split: ScanSplit) -> Scored:
    began = time.perf_counter()
    recipe = Recipe(
        learners=tuple(map(Step, paper.stack_learners)),
        meta=Step(meta),
        scaler=NONE,
        augment=True,
        calibration="none",
        threshold=AT_HALF,
    )
    stack = RecipeClassifier(recipe, random_state=split.seed).fit(
        X[split.scored],
        split.labels[split.scored],
        groups=split.groups[split.scored],
        copies=(X[split.copies], split.parents),
    )
    return _scored(split, stack.predict_proba(X[split.test])[:, 1], began)
