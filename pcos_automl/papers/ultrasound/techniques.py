"""The paper's four techniques, each on one split. No fitted model leaves this module."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import chi2

from pcos_automl.components.registry import NONE, Step
from pcos_automl.data.images.augmentation import COPIES
from pcos_automl.data.images.embedding import feature_maps
from pcos_automl.data.images.matching import Bytes
from pcos_automl.data.images.network import load_network
from pcos_automl.data.images.scans import Scan
from pcos_automl.data.schema import Backbone
from pcos_automl.measures.arrays import Floats
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.papers.ultrasound.cnn import train_cnn
from pcos_automl.papers.ultrasound.definition import CNN, NO_BACKBONE, STACK, UltrasoundPaper
from pcos_automl.papers.ultrasound.protocol import Split
from pcos_automl.pipeline.classifier import RecipeClassifier
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.pipeline.stack import Panel


@dataclass(frozen=True, eq=False)
class Fit:
    """A model's predictions of the test rows, and the seconds that it took to train and predict."""

    predictions: Predictions
    seconds: float


# By table and model.
Fits = dict[tuple[str, str], Fit]


def _fit(split: Split, risks: Floats, began: float) -> Fit:
    truth = split.labels[split.test]
    predictions = Predictions(truth, risks, risks > 0.5, np.zeros_like(truth))
    return Fit(predictions, time.perf_counter() - began)


def _by_chi_square(X: Floats, split: Split, count: int) -> Floats:
    # A pixel that is always black has no statistic.
    with np.errstate(invalid="ignore"):
        scores = np.nan_to_num(chi2(X[split.reduced_on], split.labels[split.reduced_on])[0])
    return X[:, np.sort(np.argsort(-scores, kind="stable")[:count])]


def _by_pca(X: Floats, split: Split, count: int) -> Floats:
    fitted = PCA(svd_solver="full").fit(X[split.reduced_on])
    sizes = fitted.singular_values_
    rank = int((sizes > sizes[0] * max(X.shape) * np.finfo(float).eps).sum())
    return np.asarray(fitted.transform(X)[:, : min(count, rank)])


REDUCERS: dict[str, Callable[[Floats, Split, int], Floats]] = {
    "chi2": _by_chi_square,
    "pca": _by_pca,
}


def on_pixels(paper: UltrasoundPaper, table: str, squares: Bytes, split: Split) -> Fits:
    """Techniques 1 and 2: ten classifiers on flattened pixels, reduced if the table says so."""
    X: Floats = squares.reshape(len(squares), -1) / 255
    if table in REDUCERS:
        X = REDUCERS[table](X, split, round(paper.kept_share * X.shape[1]))
    fits = {}
    for name in paper.published[table]:
        began, learner = time.perf_counter(), Step(name, paper.pixel_settings.get(name, {}))
        panel = Panel([learner], split.seed).fit(X[split.train], split.labels[split.train])
        fits[table, name] = _fit(split, expit(panel.transform(X[split.test])[:, 0]), began)
    return fits


def backbone_maps(paper: UltrasoundPaper, backbone: Backbone, scans: Sequence[Scan]) -> Floats:
    return feature_maps(replace(load_network(backbone), side=paper.side), scans, COPIES)


def on_backbone(
    paper: UltrasoundPaper,
    backbone: Backbone,
    scans: Sequence[Scan],
    metas: Sequence[str],
    split: Split,
) -> Fits:
    """Technique 3 on a backbone's maps, and technique 4 under each of `metas`."""
    fit, features = _cnn(paper, backbone_maps(paper, backbone, scans), split)
    stacks = {(STACK, meta): _stack(paper, features, meta, split) for meta in metas}
    return {(CNN, backbone.name): fit, **stacks}


def on_no_backbone(paper: UltrasoundPaper, squares: Bytes, split: Split) -> Fits:
    """Technique 3 on bare pixels."""
    return {(CNN, NO_BACKBONE): _cnn(paper, squares[:, None].astype(np.float16), split)[0]}


def _cnn(paper: UltrasoundPaper, maps: Floats, split: Split) -> tuple[Fit, Floats]:
    began = time.perf_counter()
    output = train_cnn(maps, split.labels, split.train, paper.epochs, split.seed)
    return _fit(split, expit(output.scores[split.test]), began), output.features


def _stack(paper: UltrasoundPaper, X: Floats, meta: str, split: Split) -> Fit:
    began = time.perf_counter()
    recipe = Recipe(
        learners=tuple(map(Step, paper.stack_learners)),
        meta=Step(meta),
        scaler=NONE,
        augment=True,
        calibration="none",
        threshold=Step("fixed", {"risk": 0.5}),
    )
    stack = RecipeClassifier(recipe, random_state=split.seed).fit(
        X[split.scored],
        split.labels[split.scored],
        groups=split.groups[split.scored],
        copies=(X[split.copies], split.parents),
    )
    return _fit(split, stack.predict_proba(X[split.test])[:, 1], began)
