"""Charts of the nested predictions, beside those of the plain logistic regression."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from pcos_automl.colours import BLUE, GREY, INK, ORANGE
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.report import curves
from pcos_automl.report.canvas import HALF, Chart
from pcos_automl.search.estimate import Estimate

_LINES: tuple[dict[str, Any], ...] = (
    {"color": BLUE, "linewidth": 2, "zorder": 3, "label": "This search"},
    {"color": ORANGE, "linewidth": 1.2, "linestyle": "--", "label": "Plain logistic regression"},
)
_REFERENCE: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "linestyle": ":"}
_WHOLE = (-0.02, 1.02)

Pair = tuple[Predictions, Predictions]


def performance_charts(estimate: Estimate, pair: Pair) -> list[Chart]:
    """`pair` is our held-out predictions, then the baseline's."""
    metrics = estimate.metrics
    return [
        Chart(
            "roc",
            "ROC curve",
            f"AUC {metrics['roc_auc']}. The nearer the top left corner, the better the model "
            "tells the two groups apart. The curve is the mean over the outer folds.",
            partial(_roc, pair),
        ),
        Chart(
            "precision_recall",
            "Precision-recall curve",
            f"Average precision {metrics['average_precision']}. It shows how many alarms are "
            "true as more cases are found. The dotted line is guessing.",
            partial(_precision, pair),
        ),
        Chart(
            "calibration",
            "Calibration",
            f"Slope {metrics['calibration_slope']}; 1 is ideal. Patients are grouped by risk. "
            "On the diagonal, a risk means what it says. Bars are 95% intervals.",
            partial(_calibration, pair),
        ),
        Chart(
            "decision_curve",
            "Decision curve",
            "The model is worth using at the thresholds where its line is above both acting on "
            "everyone and acting on no one.",
            partial(_decision, pair),
        ),
        Chart(
            "confusion_matrix",
            "Confusion matrix",
            "Rows of the data, and their share of each true outcome. Each outer fold's model "
            "used the threshold that it had chosen on its own training rows.",
            partial(_confusion, pair[0]),
            (HALF, 2.5),
        ),
        Chart(
            "risk_distribution",
            "Predicted risks, by true outcome",
            "The less the two overlap, the fewer patients are left in doubt.",
            partial(_distribution, pair[0]),
            (HALF, 2.5),
        ),
    ]


def _finish(axes: Axes, legend: Any, **settings: Any) -> None:
    axes.set(**{"xlim": _WHOLE, "ylim": _WHOLE} | settings)
    axes.grid()
    axes.legend(loc=legend)


def _roc(pair: Pair, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], **_REFERENCE)
    for predictions, line in zip(pair, _LINES, strict=True):
        axes.plot(np.append(0, curves.GRID), np.append(0, curves.roc(predictions)), **line)
    _finish(axes, "lower right", xlabel="1 - specificity", ylabel="Sensitivity")


def _precision(pair: Pair, figure: Figure) -> None:
    axes = figure.subplots()
    axes.axhline(pair[0].labels.mean(), **_REFERENCE)
    for predictions, line in zip(pair, _LINES, strict=True):
        axes.plot(curves.GRID, curves.precision(predictions), **line)
    _finish(axes, "best", xlabel="Sensitivity (recall)", ylabel="Positive predictive value")


def _calibration(pair: Pair, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], **_REFERENCE)
    bins = [curves.calibration(predictions) for predictions in pair]
    for (risk, rate, *_), line in zip(bins, _LINES, strict=True):
        axes.plot(risk, rate, marker="o", markersize=2.5 * line["linewidth"], **line)
    risk, _, low, high = bins[0]
    axes.vlines(risk, low, high, color=BLUE, linewidth=1)
    # A rare outcome would huddle in one corner of the unit square.
    reach = np.multiply(_WHOLE, min(1.0, 1.15 * max(found.max() for found in bins)))
    names = {"xlabel": "Predicted risk", "ylabel": "Observed share"}
    _finish(axes, "upper left", xlim=reach, ylim=reach, **names)


def _highest_risk(predictions: Predictions) -> float:
    """Where an axis of risks ends: with a rare outcome, well short of 1."""
    return min(1.0, float(np.ceil(15 * np.quantile(predictions.risks, 0.995))) / 10)


def _decision(pair: Pair, figure: Figure) -> None:
    axes, labels, end = figure.subplots(), pair[0].labels, _highest_risk(pair[0])
    thresholds = end * curves.GRID[1:-1]
    for predictions, line in zip(pair, _LINES, strict=True):
        axes.plot(thresholds, curves.net_benefit(labels, predictions.risks, thresholds), **line)
    everyone = curves.net_benefit(labels, np.ones(len(labels)), thresholds)
    axes.plot(thresholds, everyone, color=GREY, linewidth=1, label="Act on everyone")
    axes.axhline(0, color=INK, linewidth=1, label="Act on no one")
    axes.set(xlabel="Risk threshold", ylabel="Net benefit")
    _finish(axes, "upper right", xlim=(0, end), ylim=np.multiply((-0.15, 1.35), labels.mean()))


def _confusion(predictions: Predictions, figure: Figure) -> None:
    cells = 2 * predictions.labels + predictions.decisions
    counts = np.bincount(cells, minlength=4)[::-1].reshape(2, 2)
    shares, axes = counts / counts.sum(axis=1, keepdims=True), figure.subplots()
    blues = LinearSegmentedColormap.from_list("shares", ["white", BLUE])
    axes.pcolormesh(shares, cmap=blues, vmin=0, vmax=1, edgecolors="white", linewidth=3)
    for (row, column), count in np.ndenumerate(counts):
        share = shares[row, column]
        place, colour = (column + 0.5, row + 0.5), "white" if share > 0.65 else INK
        axes.text(*place, f"{count:,} ({share:.0%})", ha="center", va="center", c=colour, size=12)
    axes.set_xticks([0.5, 1.5], ["Predicted positive", "Predicted negative"])
    axes.set_yticks([0.5, 1.5], ["Truly\npositive", "Truly\nnegative"])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _distribution(predictions: Predictions, figure: Figure) -> None:
    axes, end = figure.subplots(), _highest_risk(predictions)
    edges, risks = end * curves.GRID[::10], predictions.risks.clip(max=end)
    for label, name, colour in ((0, "Truly negative", BLUE), (1, "Truly positive", ORANGE)):
        counts = np.histogram(risks[predictions.labels == label], edges)[0]
        places = edges[:-1] + end * (0.03 + 0.04 * label)
        axes.bar(places, 100 * counts / counts.sum(), 0.04 * end, color=colour, label=name)
    axes.set(xlabel="Predicted risk", ylabel="Share of the group (%)")
    _finish(axes, "best", xlim=(0, end), ylim=(0, None))
