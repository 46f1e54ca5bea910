"""From scores to risks."""

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints

# A score without signal keeps its order, and its risks shrink to the outcome rate.
FLATTEST_SLOPE = 1e-3
# Calibrated scores pass this likelihood ratio statistic, on two degrees of freedom, 8% of the time.
CALIBRATION_BAR = 5.0


def expit(scores: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -scores)))


def logit(risks: Floats) -> Floats:
    inside = np.clip(risks, 1e-15, 1 - 1e-15)
    return np.asarray(np.log(inside) - np.log1p(-inside))


def average_scores(scores: Floats) -> Floats:
    """The log odds of the mean of each row's probabilities."""
    if scores.shape[1] == 1:
        return scores[:, 0]
    return logit(expit(scores).mean(axis=1))


def logistic_line(
    scores: Floats, targets: Floats | Ints, weights: Floats, slope: float | None = None
) -> tuple[Floats, Floats]:
    """Intercept and slope of a logistic regression on one score, for each row of `weights`.

    With `slope` given, only the intercept is fitted. All rows take Newton's steps together,
    which is what makes a bootstrap of the calibration slope affordable.
    """
    centre, spread = scores.mean(), scores.std() or 1.0
    z = (scores - centre) / spread
    free = slope is None
    design = np.column_stack([np.ones_like(z), z])[:, : 1 + free]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(z), -1)
    offset = (slope or 0.0) * scores
    line = np.zeros((len(weights), 1 + free))
    longest, last = np.full((len(weights), 1), 4.0), np.zeros_like(line)
    for _ in range(60):
        risks = 0.5 + 0.5 * np.tanh(0.5 * (line @ design.T + offset))
        curvature = ((weights * risks * (1 - risks)) @ products).reshape(len(line), 1 + free, -1)
        gradient = (weights * (targets - risks)) @ design
        step = np.linalg.solve(curvature + 1e-9 * np.eye(1 + free), gradient[..., None])[..., 0]
        # A step that turns back has overshot, so later ones must be shorter.
        longest[(step * last).sum(axis=1) < 0] /= 2
        size = np.abs(step).max(axis=1, keepdims=True)
        last = step * np.minimum(1, longest / np.maximum(size, 1e-300))
        line += last
        if size.max() < 1e-5:
            break
    if slope is not None:
        return line[:, 0], np.full(len(line), slope)
    return line[:, 0] - line[:, 1] * centre / spread, line[:, 1] / spread


def platt_line(scores: Floats, labels: Ints) -> tuple[float, float]:
    """Intercept and slope that turn scores into log odds (Platt 1999), never reversing them."""
    positives, negatives = labels.sum(), len(labels) - labels.sum()
    targets = np.where(labels == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    weights = np.ones((1, len(labels)))
    intercept, slope = logistic_line(scores, targets, weights)
    if not slope[0] >= FLATTEST_SLOPE:
        intercept, slope = logistic_line(scores, targets, weights, FLATTEST_SLOPE)
    return float(intercept[0]), float(slope[0])


def shrunk_line(scores: Floats, labels: Ints) -> tuple[float, float]:
    """Platt's line, drawn towards no change unless the rows show that the scores need one.

    Two fitted numbers cost about 1/rows of log loss, more than a calibrated learner can gain. So
    the correction is shrunk by its likelihood ratio statistic, as in James and Stein's estimator.
    """
    intercept, slope = platt_line(scores, labels)
    signs = 1 - 2 * labels
    losses = [np.logaddexp(0, signs * line).sum() for line in (scores, intercept + slope * scores)]
    statistic = 2 * (losses[0] - losses[1])
    trust = 1 - CALIBRATION_BAR / statistic if statistic > CALIBRATION_BAR else 0.0
    return float(trust * intercept), float(1 + trust * (slope - 1))


def calibration_line(method: str, scores: Floats, labels: Ints) -> tuple[float, float]:
    """Intercept and slope by a recipe's method: `sigmoid`, `shrunk` or `none`."""
    if method == "none":
        return 0.0, 1.0
    return (shrunk_line if method == "shrunk" else platt_line)(scores, labels)
