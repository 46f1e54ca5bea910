"""The papers' figures, each a grid of panels on the report's canvas."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import ceil, nan
from typing import Any, TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from pcos_automl.colours import BLUE, INK, ORANGE
from pcos_automl.measures.outcome.metrics import METRICS, measure
from pcos_automl.papers.scores import ACCURACY, Scored
from pcos_automl.papers.tables import PaperTable, summary
from pcos_automl.report.canvas import Chart, height_for, name_rows

T = TypeVar("T")

# The others are Okabe and Ito's, which readers with colour blindness can tell apart.
_COLOURS = (BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK)
_DASHES = ("-", "--", ":", "-.")
_MOST_BARS = 45


def line_style(index: int) -> dict[str, Any]:
    dashes, colour = divmod(index, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[dashes % len(_DASHES)]}


def panel_chart(
    name: str,
    title: str,
    panels: Mapping[str, T],
    draw: Callable[[Axes, T], None],
    size: tuple[float, float],
    columns: int,
) -> Chart:
    """A panel of `size` inches for each title, row by row. Labels that all share get a legend."""
    columns = min(columns, len(panels))
    rows = ceil(len(panels) / columns)

    def draw_all(figure: Figure) -> None:
        for place, (heading, content) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, place, title=heading)
            draw(axes, content)
        handles, labels = axes.get_legend_handles_labels()
        if labels and not axes.get_legend():
            figure.legend(handles, labels, loc="outside upper center", ncols=min(5, len(labels)))

    return Chart(name, title, "", draw_all, (size[0] * columns, size[1] * rows + 0.4))


def comparison_chart(table: PaperTable, protocols: Sequence[str]) -> Chart:
    """Each row's published accuracy beside our two means and ranges."""
    rows = [row for row in table.rows if row.metric == ACCURACY]

    def draw(axes: Axes, _: None) -> None:
        places = np.arange(len(rows))
        ours = [row.as_published for row in rows], [row.leak_free for row in rows]
        for values, label, colour, shift in zip(
            ours, protocols, (ORANGE, BLUE), (-0.15, 0.15), strict=True
        ):
            mean, low, high = 100 * np.array([summary(seeds) for seeds in values]).T
            axes.hlines(places + shift, low, high, color=colour)
            axes.plot(mean, places + shift, "o", color=colour, markersize=4, label=label)
        published = [nan if row.published is None else 100 * row.published for row in rows]
        axes.plot(published, places, "D", color=INK, markersize=4, label="Published")
        name_rows(axes, [""] * len(rows))
        axes.set_yticklabels(["; ".join(row.labels.values()) for row in rows])  # Never shortened.
        axes.set_xlabel("Accuracy, % (mean and range over seeds)")

    size = 10, height_for(len(rows), 0.26)
    return panel_chart(table.name, table.title, {table.title: None}, draw, size, 1)


def curve_chart(name: str, panels: Mapping[str, Mapping[str, Scored]], area: str) -> Chart:
    """A curve for each model. `area` is the metric under it: roc_auc or average_precision."""
    return panel_chart(name, METRICS[area].title, panels, partial(_curves, area), (5.2, 4.2), 2)


def _curves(area: str, axes: Axes, models: Mapping[str, Scored]) -> None:
    for index, (name, found) in enumerate(models.items()):
        if found.labels.min() == found.labels.max():
            continue
        line = line_style(index)
        line["label"] = f"{name} ({measure(found.predictions, [area])[area]:.3f})"
        if area == "roc_auc":
            axes.plot(*roc_curve(found.labels, found.risks)[:2], **line)
            axes.set(xlabel="1 - specificity", ylabel="Sensitivity")
        else:
            precision, recall, _ = precision_recall_curve(found.labels, found.risks)
            axes.plot(recall, precision, drawstyle="steps-post", **line)
            axes.set(xlabel="Recall", ylabel="Precision")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    if axes.lines:
        axes.legend(title=METRICS[area].title, fontsize=7, title_fontsize=7)


def confusion_chart(name: str, panels: Mapping[str, Mapping[str, Scored]]) -> Chart:
    """A row of confusion matrices for each panel's models."""
    matrices = {
        f"{model}; {title}": found
        for title, models in panels.items()
        for model, found in models.items()
    }
    columns = len(matrices) // len(panels)
    return panel_chart(name, "Confusion matrices", matrices, _confusion, (3.4, 3.2), columns)


def _confusion(axes: Axes, found: Scored) -> None:
    counts = confusion_matrix(found.labels, found.predictions.decisions.astype(int), labels=[0, 1])
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.8 * counts.max())
    for (truth, decision), count in np.ndenumerate(counts):
        axes.text(decision, truth, str(count), ha="center", va="center")
    axes.set_xticks([0, 1], ["negative", "positive"])
    axes.set_yticks([0, 1], ["negative", "positive"])
    axes.set(xlabel="Predicted", ylabel="True")


MODEL_CHARTS: dict[str, Callable[[str, Mapping[str, Mapping[str, Scored]]], Chart]] = {
    "roc": partial(curve_chart, area="roc_auc"),
    "precision-recall": partial(curve_chart, area="average_precision"),
    "confusion": confusion_chart,
}


def bar_chart(name: str, title: str, panels: Mapping[str, Mapping[str, float]]) -> Chart:
    """A bar for each of a panel's first names."""

    def draw(axes: Axes, values: Mapping[str, float]) -> None:
        names = list(values)[:_MOST_BARS]
        axes.barh(range(len(names)), [values[name] for name in names], color=BLUE)
        name_rows(axes, names)

    longest = min(_MOST_BARS, max(map(len, panels.values())))
    return panel_chart(name, title, panels, draw, (5.0, height_for(longest, 0.17)), 3)
