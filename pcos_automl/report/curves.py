"""Curves of held-out predictions. Each is on a fixed grid or in bins, so it shows no patient."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve, roc_curve

from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.intervals import Z_95
from pcos_automl.measures.outcome.calibration import expit, logit
from pcos_automl.measures.outcome.metrics import Predictions

GRID = np.linspace(0, 1, 101)
_ROWS_PER_BIN, _MOST_BINS = 20, 10
# The quantiles of the risks at which Harrell (2015) puts four knots.
KNOTS = (0.05, 0.35, 0.65, 0.95)
# Weak enough to leave a fit alone, but it keeps that of perfectly separated outcomes finite.
_SPLINE_PENALTY = 0.01


@dataclass(frozen=True, eq=False)
class Curve:
    """Points, with the 95% limits of `y` where it has them."""

    x: Floats
    y: Floats
    low: Floats | None = None
    high: Floats | None = None


def every_curve(predictions: Predictions, groups: Ints) -> dict[str, Curve]:
    return {
        "roc": roc(predictions),
        "precision_recall": precision(predictions),
        "calibration": smooth_calibration(predictions, groups),
        "calibration_groups": grouped_calibration(predictions),
        "decision": Curve(GRID[1:-1], net_benefit(predictions, GRID[1:-1])),
    }


def roc(predictions: Predictions) -> Curve:
    """Sensitivity against the false positive rate.

    The folds' curves are averaged, as the reported AUC compares patients within a fold only.
    """
    curves, pairs = [], []
    for fold in np.unique(predictions.folds):
        own = predictions.take(predictions.folds == fold)
        if count := own.labels.sum() * (1 - own.labels).sum():
            curves.append(np.interp(GRID, *roc_curve(own.labels, own.risks)[:2]))
            pairs.append(count)
    mean = np.average(curves, axis=0, weights=pairs) if pairs else np.full(len(GRID), np.nan)
    return Curve(np.append(0, GRID), np.append(0, mean))


def precision(predictions: Predictions) -> Curve:
    """Positive predictive value at the highest threshold that reaches each recall."""
    precisions, recalls, _ = precision_recall_curve(predictions.labels, predictions.risks)
    return Curve(GRID, precisions[-2::-1][np.searchsorted(recalls[-2::-1], GRID)])


def grouped_calibration(predictions: Predictions) -> Curve:
    """The observed proportion, with Wilson's interval, against the mean risk of equal bins."""
    order = np.argsort(predictions.risks, kind="stable")
    count = int(np.clip(len(order) // _ROWS_PER_BIN, 2, _MOST_BINS))
    # Equal risks stay together, or the order of the file's rows would decide what a bin holds.
    starts = np.searchsorted(predictions.risks[order], predictions.risks)
    bins, columns = starts * count // len(order), []
    for rows in bins == np.unique(bins)[:, None]:
        test = binomtest(int(predictions.labels[rows].sum()), int(rows.sum()))
        interval = test.proportion_ci(method="wilson")
        columns.append((predictions.risks[rows].mean(), test.statistic, *interval))
    return Curve(*np.array(columns).T)


def smooth_calibration(predictions: Predictions, groups: Ints) -> Curve:
    """A logistic regression of the outcome on a restricted cubic spline of the log odds.

    It spans the central 98% of the risks. The band is Wald's, with each patient counted once.
    """
    scores = logit(predictions.risks)
    knots = np.unique(np.quantile(scores, KNOTS))
    design = _spline_basis(scores, knots)
    regression = LogisticRegression(
        C=1 / _SPLINE_PENALTY, fit_intercept=False, solver="newton-cholesky"
    ).fit(design, predictions.labels)
    fitted = regression.predict_proba(design)[:, 1]
    information = design.T @ (design * (fitted * (1 - fitted))[:, None])
    information += _SPLINE_PENALTY * np.eye(len(information))
    covariance = np.linalg.inv(information) * len(groups) / len(np.unique(groups))
    lowest, highest = np.quantile(predictions.risks, [0.01, 0.99])
    risks = np.linspace(lowest, highest, len(GRID))
    shown = _spline_basis(logit(risks), knots)
    centre = regression.decision_function(shown)
    half = Z_95 * np.sqrt(np.einsum("ij,jk,ik->i", shown, covariance, shown))
    return Curve(risks, expit(centre), expit(centre - half), expit(centre + half))


def _spline_basis(scores: Floats, knots: Floats) -> Floats:
    """A constant, the score, and cubic terms that are straight beyond the outer knots."""

    def cube(knot: float) -> Floats:
        return np.asarray(np.maximum(scores - knot, 0) ** 3)

    def bend(knot: float) -> Floats:
        return np.asarray((cube(knot) - cube(knots[-1])) / (knots[-1] - knot))

    bends = [(bend(knot) - bend(knots[-2])) / np.ptp(knots) for knot in knots[:-2]]
    return np.column_stack([np.ones(len(scores)), scores, *bends])


def net_benefit(predictions: Predictions, thresholds: Floats) -> Floats:
    """Net benefit at each threshold (Vickers and Elkin 2006)."""
    labels, risks = predictions.labels, predictions.risks
    true_positives, false_positives = (
        len(own) - np.searchsorted(own, thresholds)
        for own in (np.sort(risks[labels == 1]), np.sort(risks[labels == 0]))
    )
    odds = thresholds / (1 - thresholds)
    return np.asarray((true_positives - false_positives * odds) / len(labels))
