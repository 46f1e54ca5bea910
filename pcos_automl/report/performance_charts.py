"""Charts of predictions for rows that a model never saw, beside a comparator's if there is one."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import confusion_matrix

from pcos_automl.colours import BLUE, GREY, INK, ORANGE
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.report import curves
from pcos_automl.report.canvas import HALF, Chart
from pcos_automl.report.subject import Results

_LINES: tuple[dict[str, Any], ...] = (
    {"color": BLUE, "linewidth": 2, "zorder": 3},
    {"color": ORANGE, "linewidth": 1.2, "linestyle": "--"},
)
_REFERENCE: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "linestyle": ":"}
_WHOLE = (-0.02, 1.02)


def performance_charts(found: Results) -> list[Chart]:
    metrics, averaged, thresholds = found.metrics, "", ""
    if len(np.unique(found.ours.folds)) > 1:
        averaged = " The curve is the mean over the outer folds."
        thresholds = " Each outer fold's model used the threshold from its own training rows."
    return [
        Chart(
            "roc",
            "ROC curve",
            f"AUC {metrics['roc_auc']}. The nearer the top left corner, the better the model "
            f"tells the two outcomes apart.{averaged}",
            partial(_roc, found),
        ),
        Chart(
            "precision_recall",
            "Precision-recall curve",
            f"Average precision {metrics['average_precision']}. It shows how many positive "
            "predictions are true as more cases are found. The dotted line is guessing.",
            partial(_precision, found),
        ),
        Chart(
            "calibration",
            "Calibration",
            f"Slope {metrics['calibration_slope']}; 1 is ideal. On the diagonal, a risk means "
            "what it says. The curve is a restricted cubic spline with a pointwise 95% band, and "
            "the dots are groups of equal size with 95% intervals.",
            partial(_calibration, found),
        ),
        Chart(
            "decision_curve",
            "Decision curve",
            "The model is worth using at the thresholds where its line is above both treating "
            "all and treating none.",
            partial(_decision, found),
        ),
        Chart(
            "confusion_matrix",
            "Confusion matrix",
            f"Rows of the data, and their share of each observed outcome.{thresholds}",
            partial(_confusion, found.ours),
            (HALF, 2.5),
        ),
        Chart(
            "risk_distribution",
            "Predicted risks, by observed outcome",
            "The less the two overlap, the fewer patients are left in doubt.",
            partial(_distribution, found.ours),
            (HALF, 2.5),
        ),
    ]


def _plot_each(
    axes: Axes, found: Results, curve_of: Callable[[Predictions], curves.Curve]
) -> list[curves.Curve]:
    drawn = [curve_of(predictions) for predictions in found.models.values()]
    for label, curve, line in zip(found.models, drawn, _LINES, strict=False):
        axes.plot(curve.x, curve.y, label=label, **line)
    return drawn


def _finish(axes: Axes, **settings: Any) -> None:
    axes.set(**{"xlim": _WHOLE, "ylim": _WHOLE} | settings)
    axes.grid()
    axes.figure.legend(loc="outside upper center", ncols=2, columnspacing=1)


def _roc(found: Results, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], **_REFERENCE)
    _plot_each(axes, found, curves.roc)
    _finish(axes, xlabel="1 - specificity", ylabel="Sensitivity")


def _precision(found: Results, figure: Figure) -> None:
    axes = figure.subplots()
    axes.axhline(found.ours.labels.mean(), **_REFERENCE)
    _plot_each(axes, found, curves.precision)
    _finish(axes, xlabel="Sensitivity (recall)", ylabel="Positive predictive value")


def _calibration(found: Results, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], **_REFERENCE)
    smooth = _plot_each(axes, found, partial(curves.smooth_calibration, groups=found.groups))[0]
    bins = curves.grouped_calibration(found.ours)
    assert not (smooth.low is None or smooth.high is None or bins.low is None or bins.high is None)
    axes.fill_between(smooth.x, smooth.low, smooth.high, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(bins.x, bins.y, "o", color=INK, markersize=3, zorder=4)
    axes.vlines(bins.x, bins.low, bins.high, color=INK, linewidth=0.6)
    # A rare outcome would huddle in one corner of the unit square.
    highest = max(smooth.x.max(), smooth.y.max(), bins.high.max())
    reach = np.multiply(_WHOLE, min(1.0, 1.15 * highest))
    names = {"xlabel": "Predicted risk", "ylabel": "Observed proportion"}
    _finish(axes, xlim=reach, ylim=reach, **names)


def _highest_risk(predictions: Predictions) -> float:
    """Where an axis of risks ends: with a rare outcome, well short of 1."""
    return min(1.0, float(np.ceil(15 * np.quantile(predictions.risks, 0.995))) / 10)


def _decision(found: Results, figure: Figure) -> None:
    axes, labels, end = figure.subplots(), found.ours.labels, _highest_risk(found.ours)
    thresholds = end * curves.GRID[1:-1]
    _plot_each(
        axes, found, lambda own: curves.Curve(thresholds, curves.net_benefit(own, thresholds))
    )
    everyone = curves.net_benefit(replace(found.ours, risks=np.ones(len(labels))), thresholds)
    axes.plot(thresholds, everyone, color=GREY, linewidth=1, label="Treat all")
    axes.axhline(0, color=INK, linewidth=1, label="Treat none")
    axes.set(xlabel="Risk threshold", ylabel="Net benefit")
    _finish(axes, xlim=(0, end), ylim=np.multiply((-0.15, 1.1), labels.mean()))


def _confusion(predictions: Predictions, figure: Figure) -> None:
    counts = confusion_matrix(predictions.labels, predictions.decisions.astype(int), labels=[1, 0])
    shares, axes = counts / counts.sum(axis=1, keepdims=True), figure.subplots()
    blues = LinearSegmentedColormap.from_list("shares", ["white", BLUE])
    axes.pcolormesh(shares, cmap=blues, vmin=0, vmax=1, edgecolors="white", linewidth=3)
    for (row, column), count in np.ndenumerate(counts):
        share = shares[row, column]
        place, colour = (column + 0.5, row + 0.5), "white" if share > 0.65 else INK
        axes.text(*place, f"{count:,} ({share:.0%})", ha="center", va="center", c=colour, size=12)
    axes.set_xticks([0.5, 1.5], ["Predicted positive", "Predicted negative"])
    axes.set_yticks([0.5, 1.5], ["Observed\npositive", "Observed\nnegative"])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _distribution(predictions: Predictions, figure: Figure) -> None:
    axes, end = figure.subplots(), _highest_risk(predictions)
    edges, risks = end * curves.GRID[::10], predictions.risks.clip(max=end)
    for label, name, colour in ((0, "Observed negative", BLUE), (1, "Observed positive", ORANGE)):
        counts = np.histogram(risks[predictions.labels == label], edges)[0]
        places = edges[:-1] + end * (0.03 + 0.04 * label)
        axes.bar(places, 100 * counts / counts.sum(), 0.04 * end, color=colour, label=name)
    axes.set(xlabel="Predicted risk", ylabel="Share of the group (%)")
    _finish(axes, xlim=(0, end), ylim=(0, None))


def plot_aucs(figure: Figure, aucs: Mapping[float, Interval], across: str) -> None:
    """Held-out AUCs and their intervals, against an amount of something."""
    axes, amounts, figures = figure.subplots(), list(aucs), aucs.values()
    axes.plot(amounts, [auc.value for auc in figures], "o-", color=BLUE)
    axes.vlines(amounts, [auc.low for auc in figures], [auc.high for auc in figures], color=BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(xlabel=across, ylabel="Held-out AUC")
    axes.grid()
