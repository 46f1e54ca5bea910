"""Figures as matplotlib objects, made without pyplot and its global state."""

import textwrap
import warnings
from collections.abc import Mapping, Sequence
from math import ceil, nan
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from pcos_automl.measures.arrays import Floats
from pcos_automl.measures.outcome.metrics import METRICS, Predictions, measure
from pcos_automl.papers.result import Row, summary

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
LEAKY, SAFE = "#D55E00", "#0072B2"
_COLOURS = (SAFE, LEAKY, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_FOOTER_CHARACTERS_PER_INCH = 16


def plain(text: str) -> str:
    """Text that matplotlib shows as it is, and never reads as a formula."""
    return text.replace("$", r"\$")


def line_style(index: int) -> dict[str, Any]:
    dashes, colour = divmod(index, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[dashes % len(_DASHES)]}


def panels(
    titles: Sequence[str], columns: int, size: tuple[float, float]
) -> tuple[Figure, list[Axes]]:
    """A figure with a titled panel of `size` inches for each title, filled row by row."""
    columns = min(columns, len(titles))
    rows = ceil(len(titles) / columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows + 0.6), layout="constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(plain(title), fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=8)
    return figure, axes


def name_rows(panel: Axes, names: Sequence[str]) -> None:
    """Label a panel's rows from the top down."""
    panel.set_yticks(range(len(names)), [plain(name) for name in names])
    panel.set_ylim(len(names) - 0.4, -0.6)


def comparison_figure(rows: Sequence[Row], protocols: tuple[str, str], title: str) -> Figure:
    """Each row's published figure beside our two means and ranges."""
    figure, (panel,) = panels([title], 1, (10, 1.2 + 0.26 * len(rows)))
    places = np.arange(len(rows))
    ours = [row.as_published for row in rows], [row.leak_free for row in rows]
    for values, label, colour, shift in zip(
        ours, protocols, (LEAKY, SAFE), (-0.15, 0.15), strict=True
    ):
        mean, low, high = 100 * np.array([summary(seeds) for seeds in values]).T
        panel.hlines(places + shift, low, high, color=colour)
        panel.plot(mean, places + shift, "o", color=colour, markersize=4, label=label)
    published = [nan if row.published is None else 100 * row.published for row in rows]
    panel.plot(published, places, "kD", markersize=4, label="Published")
    name_rows(panel, ["; ".join(row.labels.values()) for row in rows])
    panel.set_xlabel(f"{rows[0].metric}, % (mean and range over seeds)")
    panel.grid(alpha=0.2)
    figure.legend(loc="outside upper center", ncols=3, fontsize=8, frameon=False)
    return figure


def _roc(found: Predictions) -> tuple[Floats, Floats]:
    false, true, _ = roc_curve(found.labels, found.risks)
    return false, true


def _precision_recall(found: Predictions) -> tuple[Floats, Floats]:
    precision, recall, _ = precision_recall_curve(found.labels, found.risks)
    return recall, precision


# By the metric that is the area under it: a curve's points, its axes, and how they are joined.
_CURVES = {
    "roc_auc": (_roc, "1 - specificity", "Sensitivity", "default"),
    "average_precision": (_precision_recall, "Recall", "Precision", "steps-post"),
}


def curve_figure(
    models: Mapping[str, Mapping[str, Predictions]], area: str = "roc_auc", columns: int = 2
) -> Figure:
    """ROC or precision-recall curves: a panel for each title, a line for each of its models."""
    points, across, up, joins = _CURVES[area]
    figure, axes = panels(list(models), columns, (5.2, 4.2))
    for panel, lines in zip(axes, models.values(), strict=True):
        for index, (name, found) in enumerate(lines.items()):
            if found.labels.min() < found.labels.max():
                label = plain(f"{name} ({measure(found, [area])[area]:.3f})")
                panel.plot(*points(found), label=label, drawstyle=joins, **line_style(index))
        panel.set(xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        if panel.lines:
            panel.legend(title=METRICS[area].title, fontsize=7, title_fontsize=7)
    return figure


def confusion_figure(models: Mapping[str, Predictions], columns: int) -> Figure:
    """A confusion matrix for each title."""
    figure, axes = panels(list(models), columns, (3.4, 3.2))
    for panel, found in zip(axes, models.values(), strict=True):
        counts = confusion_matrix(found.labels, found.decisions.astype(int), labels=[0, 1])
        panel.imshow(counts, cmap="Blues", vmin=0, vmax=1.8 * counts.max())
        for (truth, decision), count in np.ndenumerate(counts):
            panel.text(decision, truth, str(count), ha="center", va="center")
        panel.set_xticks([0, 1], ["negative", "positive"])
        panel.set_yticks([0, 1], ["negative", "positive"])
        panel.set(xlabel="Predicted", ylabel="True")
    return figure


def bar_figure(bars: Mapping[str, Mapping[str, float]], most: int = 45) -> Figure:
    """A panel for each title, with a bar for each of its first `most` names."""
    longest = min(most, max(map(len, bars.values())))
    figure, axes = panels(list(bars), 3, (5.0, 1.0 + 0.17 * longest))
    for panel, values in zip(axes, bars.values(), strict=True):
        names = list(values)[:most]
        panel.barh(range(len(names)), [values[name] for name in names], color=SAFE)
        name_rows(panel, [name if len(name) <= 32 else name[:31] + "…" for name in names])
    return figure


def save_figure(figure: Figure, path: Path, footer: Sequence[str]) -> None:
    """Save a figure with the sentences that must not be parted from it."""
    width, height = figure.get_size_inches()
    room = int(width * _FOOTER_CHARACTERS_PER_INCH)
    lines = [line for sentence in footer for line in textwrap.wrap(sentence, room)]
    figure.text(0.01, -0.05 / height, plain("\n".join(lines)), fontsize=7, va="top")
    with warnings.catch_warnings():
        # A column named in a script that the font lacks is still right in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(path, dpi=130, bbox_inches="tight")
