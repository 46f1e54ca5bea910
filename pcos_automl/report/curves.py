"""Curves of held-out predictions. Each is on a fixed grid or in bins, so it shows no patient."""

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_curve, roc_curve

from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.metrics import Predictions

GRID = np.linspace(0, 1, 101)
_ROWS_PER_BIN, _MOST_BINS = 20, 10


def roc(predictions: Predictions) -> Floats:
    """Sensitivity at each false positive rate of `GRID`.

    The folds' curves are averaged, as the reported AUC compares patients within a fold only.
    """
    curves, pairs = [], []
    for fold in np.unique(predictions.folds):
        own = predictions.take(predictions.folds == fold)
        if count := own.labels.sum() * (1 - own.labels).sum():
            curves.append(np.interp(GRID, *roc_curve(own.labels, own.risks)[:2]))
            pairs.append(count)
    return np.average(curves, axis=0, weights=pairs) if pairs else np.full(len(GRID), np.nan)


def precision(predictions: Predictions) -> Floats:
    """Positive predictive value at the highest threshold that reaches each recall of `GRID`."""
    precisions, recalls, _ = precision_recall_curve(predictions.labels, predictions.risks)
    return np.asarray(precisions[-2::-1][np.searchsorted(recalls[-2::-1], GRID)])


def calibration(predictions: Predictions) -> Floats:
    """For bins of equal size, a column each: mean risk, observed rate and its Wilson interval."""
    order = np.argsort(predictions.risks, kind="stable")
    count = int(np.clip(len(order) // _ROWS_PER_BIN, 2, _MOST_BINS))
    # Equal risks stay together, or the order of the file's rows would decide what a bin holds.
    starts = np.searchsorted(predictions.risks[order], predictions.risks)
    bins, columns = starts * count // len(order), []
    for rows in bins == np.unique(bins)[:, None]:
        test = binomtest(int(predictions.labels[rows].sum()), int(rows.sum()))
        interval = test.proportion_ci(method="wilson")
        columns.append((predictions.risks[rows].mean(), test.statistic, *interval))
    return np.array(columns).T


def net_benefit(labels: Ints, risks: Floats, thresholds: Floats) -> Floats:
    """Net benefit at each threshold (Vickers and Elkin 2006)."""
    hits, alarms = (
        len(own) - np.searchsorted(own, thresholds)
        for own in (np.sort(risks[labels == 1]), np.sort(risks[labels == 0]))
    )
    return np.asarray((hits - alarms * thresholds / (1 - thresholds)) / len(labels))
