"""Performance measures, computed for many weightings of the rows at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.outcome.calibration import logistic_line, logit


@dataclass(frozen=True, eq=False)
class Predictions:
    """Risks and decisions for labelled rows. `folds` says which model made each."""

    labels: Ints
    risks: Floats
    decisions: Mask
    folds: Ints

    @property
    def withheld(self) -> Mask:
        """The rows that got no risk, because too little was known of them."""
        return np.isnan(self.risks)

    def take(self, rows: Mask | Ints) -> "Predictions":
        return Predictions(
            self.labels[rows], self.risks[rows], self.decisions[rows], self.folds[rows]
        )


@dataclass(frozen=True)
class Metric:
    """A measure: its title, its range, and a function of predictions and rows of weights."""

    title: str
    compute: Callable[[Predictions, Floats], Floats]
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    # For a proportion: the rows that it is a proportion of.
    among: Callable[[Predictions], Mask] | None = None


def _mean(values: Floats | Mask, weights: Floats) -> Floats:
    return np.asarray(weights @ values / weights.sum(axis=1))


def _by_risk(labels: Ints, risks: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The positive and the negative weight at each distinct risk, from the highest down."""
    order = np.argsort(-risks)
    starts = np.flatnonzero(np.diff(risks[order], prepend=np.inf))
    ordered = weights[:, order]
    positive = np.add.reduceat(ordered * labels[order], starts, axis=1)
    return positive, np.add.reduceat(ordered, starts, axis=1) - positive


def _roc_auc(p: Predictions, weights: Floats) -> Floats:
    # Only pairs scored by the same model count: pooling folds biases a weak model's AUC down.
    concordant, pairs = np.zeros((2, len(weights)))
    for fold in np.unique(p.folds):
        rows = p.folds == fold
        positive, negative = _by_risk(p.labels[rows], p.risks[rows], weights[:, rows])
        concordant += (negative * (positive.cumsum(axis=1) - positive / 2)).sum(axis=1)
        pairs += positive.sum(axis=1) * negative.sum(axis=1)
    return np.asarray(concordant / pairs)


def _average_precision(p: Predictions, weights: Floats) -> Floats:
    positive, negative = _by_risk(p.labels, p.risks, weights)
    precision = positive.cumsum(axis=1) / np.maximum((positive + negative).cumsum(axis=1), 1e-300)
    return np.asarray((positive * precision).sum(axis=1) / positive.sum(axis=1))


def _log_loss(p: Predictions, weights: Floats) -> Floats:
    return _mean(np.logaddexp(0, (1 - 2 * p.labels) * logit(p.risks)), weights)


def _calibration(p: Predictions, weights: Floats, slope: float | None) -> Floats:
    intercepts, slopes = logistic_line(logit(p.risks), p.labels, weights, slope)
    defined = (weights @ p.labels > 0) & (weights @ (1 - p.labels) > 0)
    return np.where(defined, slopes if slope is None else intercepts, np.nan)


def _from_counts(formula: Callable[..., Floats]) -> Callable[[Predictions, Floats], Floats]:
    """A metric given as a formula of true negatives, false positives, misses and hits."""
    return lambda p, weights: formula(*(weights @ np.eye(4)[2 * p.labels + p.decisions]).T)


def _mcc(tn: Floats, fp: Floats, fn: Floats, tp: Floats) -> Floats:
    margins = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return np.asarray((tp * tn - fp * fn) / np.maximum(margins, 1e-300))


def _right_among(title: str, among: Callable[[Predictions], Mask]) -> Metric:
    return Metric(title, lambda p, w: _mean(p.decisions == p.labels, w * among(p)), among=among)


_ANY = (-np.inf, np.inf)

METRICS = {
    "roc_auc": Metric("AUC", _roc_auc),
    "average_precision": Metric("Average precision", _average_precision),
    "log_loss": Metric("Log loss", _log_loss, False, (0.0, np.inf)),
    "brier": Metric("Brier score", lambda p, w: _mean((p.risks - p.labels) ** 2, w), False),
    "calibration_slope": Metric(
        "Calibration slope", lambda p, w: _calibration(p, w, None), bounds=_ANY
    ),
    "calibration_intercept": Metric(
        "Calibration intercept", lambda p, w: _calibration(p, w, 1.0), bounds=_ANY
    ),
    "accuracy": _right_among("Accuracy", lambda p: np.ones_like(p.decisions)),
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        _from_counts(lambda tn, fp, fn, tp: (tp / (tp + fn) + tn / (tn + fp)) / 2),
    ),
    "sensitivity": _right_among("Sensitivity", lambda p: p.labels == 1),
    "specificity": _right_among("Specificity", lambda p: p.labels == 0),
    "ppv": _right_among("Positive predictive value", lambda p: p.decisions),
    "npv": _right_among("Negative predictive value", lambda p: ~p.decisions),
    "f1": Metric("F1", _from_counts(lambda tn, fp, fn, tp: 2 * tp / (2 * tp + fp + fn))),
    "mcc": Metric("MCC", _from_counts(_mcc), bounds=(-1.0, 1.0)),
}

# The metrics that a search can optimise.
OBJECTIVES = (
    "log_loss",
    "roc_auc",
    "average_precision",
    "accuracy",
    "balanced_accuracy",
    "f1",
    "mcc",
    "brier",
)


def weighted(name: str, predictions: Predictions, weights: Floats) -> Floats:
    """A metric for each row of `weights`; NaN where it is undefined."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return METRICS[name].compute(predictions, weights)


def measure(predictions: Predictions, names: Iterable[str] = METRICS) -> dict[str, float]:
    """The named metrics, by default all."""
    weights = np.ones((1, len(predictions.labels)))
    return {name: float(weighted(name, predictions, weights)[0]) for name in names}


def as_loss(name: str, value: float) -> float:
    """A metric's value, signed so that lower is better."""
    return -value if METRICS[name].higher_is_better else value
