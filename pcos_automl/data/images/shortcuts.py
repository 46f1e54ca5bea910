"""How well the class follows from an image's file, without a look at the picture."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score

from pcos_automl.data.images.scans import Scan
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.folds import FOLDS, assign_folds


@dataclass(frozen=True)
class Cue:
    """A property of the files. `describe` gets the scans and the names of the classes."""

    title: str
    remedy: str
    describe: Callable[[Sequence[Scan], Sequence[str]], Floats]


def _sizes(scans: Sequence[Scan], _: Sequence[str]) -> Floats:
    width, height = np.array([(scan.width, scan.height) for scan in scans], float).T
    return np.column_stack([width, height, width * height, width / height])


def _names(scans: Sequence[Scan], classes: Sequence[str]) -> Floats:
    return _count([_name_style(scan, classes) for scan in scans])


def _name_style(scan: Scan, classes: Sequence[str]) -> list[str]:
    """A name's pattern and words. Naming files by class and numbering them is only filing."""
    name = scan.path.stem.lower()
    for label in sorted({*classes, scan.path.parent.name}, key=len, reverse=True):
        if words := re.findall(r"[^\W\d_]+", label.lower()):
            name = re.sub(rf"(?<![^\W\d_]){'[ _-]?'.join(words)}(?![^\W\d_])", "*", name)
    pattern = re.sub(r"\d+", "#", name)
    return [f"/{pattern}/", *re.findall(r"[^\W_]+", pattern)]


def _encodings(scans: Sequence[Scan], _: Sequence[str]) -> Floats:
    return _count([scan.encoding.split() for scan in scans])


def _count(words: list[list[str]]) -> Floats:
    counter = CountVectorizer(analyzer=list, max_features=100)
    return np.asarray(counter.fit_transform(words).toarray(), float)


# Each key is what `--keep` takes to override its finding.
CUES = {
    "image-size": Cue(
        "Image size and shape alone predict",
        "Take both classes from the same scanners, exported the same way; resizing only hides it.",
        _sizes,
    ),
    "file-name": Cue(
        "The style of the file names alone predicts",
        "Check that both classes come from the same source.",
        _names,
    ),
    "file-type": Cue(
        "File format and colour mode alone predict",
        "Export both classes the same way from the original scans.",
        _encodings,
    ),
}


def cue_auc(values: Floats, labels: Ints, groups: Ints) -> float:
    """The AUC of a small forest on unseen groups, which copies of one scan cannot inflate."""
    folds = assign_folds(labels, groups, FOLDS, seed=0)
    if (values == values[0]).all() or folds.max() == 0:
        return 0.5
    risks = np.zeros(len(labels))
    for fold in np.unique(folds):
        held = folds == fold
        forest = RandomForestClassifier(
            25, min_samples_leaf=2, class_weight="balanced", random_state=0
        ).fit(values[~held], labels[~held])
        risks[held] = forest.predict_proba(values[held]) @ forest.classes_
    return float(roc_auc_score(labels, risks))
