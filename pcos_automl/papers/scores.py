"""A model's risks for its test rows, and the papers' measures under the names that they use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from pcos_automl.components.registry import Step
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.metrics import Predictions, measure

ACCURACY = "accuracy"
AT_HALF = Step("fixed", {"risk": 0.5})
_OF_BOTH_CLASSES = {
    ACCURACY: ACCURACY,
    "AUC": "roc_auc",
    "MCC": "mcc",
    "specificity": "specificity",
}
_OF_ONE_CLASS = {"precision": "ppv", "recall": "sensitivity", "F1": "f1"}


@dataclass(frozen=True, eq=False)
class Scored:
    """One model on one split: with the columns that it kept, and the selector's score of each."""

    labels: Ints
    risks: Floats
    kept: Sequence[str] = ()
    selector_scores: Mapping[str, float] = field(default_factory=dict)
    seconds: float = float("nan")

    @property
    def predictions(self) -> Predictions:
        return Predictions(self.labels, self.risks, self.risks > 0.5, np.zeros_like(self.labels))

    def measure(self, metric: str, average: str = "positive") -> float:
        """`average` says how the classes count in precision, recall and F1."""
        found = self.predictions
        if name := _OF_BOTH_CLASSES.get(metric):
            return measure(found, [name])[name]
        name = _OF_ONE_CLASS[metric]
        mirrored = Predictions(1 - found.labels, 1 - found.risks, ~found.decisions, found.folds)
        # A class that is never predicted has precision 0, as in the papers' scikit-learn.
        both = np.nan_to_num([measure(side, [name])[name] for side in (found, mirrored)])
        weight = {"positive": 1.0, "macro": 0.5, "weighted": found.labels.mean()}[average]
        return float(both @ [weight, 1 - weight])
