"""The papers' measures, under the names that they give them."""

import numpy as np

from pcos_automl.measures.outcome.metrics import Predictions, measure

_OF_BOTH_CLASSES = {
    "accuracy": "accuracy",
    "AUC": "roc_auc",
    "MCC": "mcc",
    "specificity": "specificity",
}
_OF_ONE_CLASS = {"precision": "ppv", "recall": "sensitivity", "F1": "f1"}


def score(found: Predictions, metric: str, average: str) -> float:
    """A measure. `average` says how the classes count in precision, recall and F1."""
    if name := _OF_BOTH_CLASSES.get(metric):
        return measure(found, [name])[name]
    name = _OF_ONE_CLASS[metric]
    mirrored = Predictions(1 - found.labels, 1 - found.risks, ~found.decisions, found.folds)
    # A class that is never predicted has precision 0, as in scikit-learn, which the papers used.
    both = np.nan_to_num([measure(side, [name])[name] for side in (found, mirrored)])
    weight = {"positive": 1.0, "macro": 0.5, "weighted": found.labels.mean()}[average]
    return float(both @ [weight, 1 - weight])
