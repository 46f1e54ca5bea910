"""The global SHAP plots. Whatever has a mark for each patient is rasterised or binned."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from scipy.stats import rankdata

from pcos_automl.colours import BLUE, GREY, INK, ORANGE
from pcos_automl.data.schema import Level
from pcos_automl.explain.shapley import Explanation
from pcos_automl.measures.arrays import Floats, Mask
from pcos_automl.report.canvas import (
    FULL,
    HALF,
    Chart,
    height_for,
    name_rows,
    panel_chart,
    panel_label,
    panels,
    short,
)

_MOST_SHOWN, _DEPENDENCE_PLOTS, _MOST_TICKS = 15, 6, 12
_LONGEST_TICK = 14
_PATIENTS_PER_BIN, _MOST_BINS = 5, 60
_LOW_TO_HIGH = LinearSegmentedColormap.from_list("values", [BLUE, "#9a5fb5", ORANGE])
_DOWN_TO_UP = LinearSegmentedColormap.from_list("effects", [BLUE, "white", ORANGE])
_EFFECT = "SHAP value (percentage points)"
_SIZE = "Mean absolute SHAP value (percentage points)"
_EFFECT_IN_TWO_LINES = "SHAP value\n(percentage points)"


def shap_charts(explanation: Explanation, cohorts: Mapping[str, Mask]) -> list[Chart]:
    """`cohorts` names two groups of the explained patients, to compare."""
    shown = min(len(explanation.predictors), _MOST_SHOWN)
    height, cohorts = height_for(shown, 0.26), {k: v for k, v in cohorts.items() if v.any()}
    charts = [
        Chart(
            "shap_bar",
            "SHAP bar plot: what moves the risk most",
            "How far each predictor moves a patient's risk on average, up or down.",
            partial(_bars, explanation, {"": np.ones(len(explanation.risks), dtype=bool)}),
            (HALF, height),
        ),
        Chart(
            "shap_cohorts",
            "Cohort plot: the same in two groups",
            "A longer bar means that the predictor moves that group's risks more.",
            partial(_bars, explanation, cohorts),
            (HALF, height),
        ),
        Chart(
            "shap_beeswarm",
            "Beeswarm: which way each predictor moves the risk",
            "A dot is a patient. Orange to the right means that high values raise the risk. Under "
            "a predictor with labels stand those of the two end colours. Grey dots are missing "
            "values, or have no order.",
            partial(_beeswarm, explanation),
            (FULL, height_for(shown, 0.34)),
        ),
        Chart(
            "shap_heat_map",
            "Heat map: how risks are made up, from the lowest to the highest",
            "A column is the mean of several patients with similar risks.",
            partial(_heat_map, explanation),
            (FULL, height_for(shown) + 0.9),
        ),
    ]
    single = [at for at, p in enumerate(explanation.predictors) if p.column][:_DEPENDENCE_PLOTS]
    if single:
        charts.append(
            panel_chart(
                "shap_dependence",
                "Dependence plots: value against effect, for the leading predictors",
                "A dot is a patient. Spread at one value shows that other predictors matter to "
                "its effect. Missing values, rare categories and the outermost 1% at each end "
                "are left out.",
                partial(_dependence, explanation, single),
                len(single),
            )
        )
    return charts


def _names(explanation: Explanation) -> list[str]:
    return [predictor.name for predictor in explanation.predictors[:_MOST_SHOWN]]


def _bars(explanation: Explanation, cohorts: Mapping[str, Mask], figure: Figure) -> None:
    axes, names, thickness = figure.subplots(), _names(explanation), 0.76 / len(cohorts)
    handles = []
    for at, (rows, colour) in enumerate(zip(cohorts.values(), (BLUE, ORANGE), strict=False)):
        sizes = 100 * np.abs(explanation.shap[rows, :_MOST_SHOWN]).mean(axis=0)
        places = np.arange(len(names)) - 0.38 + (at + 0.5) * thickness
        handles.append(axes.barh(places, sizes, thickness, color=colour))
    if any(cohorts):
        labels = [f"{short(name)} ({rows.sum():,})" for name, rows in cohorts.items()]
        figure.legend([bars[0] for bars in handles], labels, loc="outside upper center", ncols=2)
    else:
        axes.bar_label(handles[0], fmt="%.1f", padding=3, fontsize=8)
        axes.margins(x=0.12)
    name_rows(axes, names)
    axes.set_xlabel(_SIZE, loc="right")


def _beeswarm(explanation: Explanation, figure: Figure) -> None:
    axes, names, shap = figure.subplots(), _names(explanation), 100 * explanation.shap
    colours = _LOW_TO_HIGH.with_extremes(bad=GREY)
    labels = [*map(short, names)]
    for at, predictor in enumerate(explanation.predictors[:_MOST_SHOWN]):
        column, values = predictor.column, explanation.patients[:, predictor.positions[0]]
        if column is None or column.levels > 2:
            values = np.full(len(values), np.nan)
        elif len(column.allowed) > 1:
            common = _common_levels(values, column.allowed)
            blue, *_, orange = common if len(common) > 1 else column.allowed
            values = values.clip(blue.value, orange.value)
            ends = (short(level.shown, _LONGEST_TICK) for level in (blue, orange))
            labels[at] += "\nblue: {}; orange: {}".format(*ends)
        dots = axes.scatter(
            shap[:, at],
            at + _swarm(shap[:, at], float(np.ptp(shap)) / 120),
            c=_shades(values),
            cmap=colours,
            norm=Normalize(0, 1),
            s=9,
            linewidths=0,
            plotnonfinite=True,
            rasterized=True,
        )
    axes.axvline(0, color=GREY, linewidth=0.8)
    name_rows(axes, names)
    axes.set_yticklabels(labels)
    axes.set_xlabel(_EFFECT, loc="right")
    bar = figure.colorbar(dots, location="top", shrink=0.5, aspect=25, pad=0.02)
    bar.set_ticks([0, 1], labels=["Low", "High"])


def _common_levels(values: Floats, levels: Sequence[Level]) -> list[Level]:
    """The commonest levels, in their own order. A rare label could name a patient."""
    counts = np.array([np.count_nonzero(values == level.value) for level in levels])
    commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_TICKS])
    return [levels[at] for at in commonest if counts[at] >= _PATIENTS_PER_BIN]


def _shades(values: Floats) -> Floats:
    """Each value's rank from 0 to 1, so that one wild value does not take all the colour."""
    ranks = rankdata(values, nan_policy="omit")
    known = ranks[~np.isnan(ranks)]
    if not len(known) or not np.ptp(known):
        return np.full(len(values), np.nan)
    return np.asarray((ranks - known.min()) / np.ptp(known))


def _swarm(effects: Floats, width: float) -> Floats:
    """Offsets that pile up the dots of each narrow bin, to either side of their row."""
    _, bins, counts = np.unique(effects // (width or 1), return_inverse=True, return_counts=True)
    return np.asarray(0.4 * _jitter(effects) * np.sqrt((counts[bins] - 1) / counts.max()))


def _jitter(effects: Floats) -> Floats:
    """Offsets from -1 to 1, dealt out by rank: by row, they would link a patient's dots."""
    return np.random.default_rng(0).uniform(-1, 1, len(effects))[effects.argsort().argsort()]


def _heat_map(explanation: Explanation, figure: Figure) -> None:
    names, order = _names(explanation), np.argsort(explanation.risks)
    bins = np.array_split(order, int(np.clip(len(order) // _PATIENTS_PER_BIN, 1, _MOST_BINS)))
    means = 100 * np.array([explanation.shap[rows, :_MOST_SHOWN].mean(axis=0) for rows in bins])
    top, axes = figure.subplots(2, sharex=True, height_ratios=(3.5, max(len(names), 4)))
    risks = [100 * explanation.risks[rows].mean() for rows in bins]
    top.stairs(risks, np.linspace(0, 100, len(bins) + 1), baseline=None, color=INK)
    top.axhline(100 * explanation.base, color=GREY, linestyle=":")
    top.set(ylabel="Risk (%)", ylim=(-3, 103))
    reach = np.abs(means).max() or 1.0
    image = axes.imshow(
        means.T,
        cmap=_DOWN_TO_UP,
        norm=Normalize(-reach, reach),
        aspect="auto",
        extent=(0, 100, len(names) - 0.5, -0.5),
        interpolation="nearest",
    )
    name_rows(axes, names)
    axes.grid(visible=False)
    axes.set_xlabel("Percentile of predicted risk", loc="right")
    figure.colorbar(image, ax=[top, axes], aspect=35, pad=0.02, label=_EFFECT)


def _dependence(explanation: Explanation, shown: list[int], figure: Figure) -> None:
    grid = panels(figure, len(shown))
    for axes, at in zip(grid.flat, shown, strict=False):
        predictor = explanation.predictors[at]
        values = explanation.patients[:, predictor.positions[0]]
        if predictor.column and predictor.column.allowed:
            values = _place_categories(axes, values, predictor.column.allowed)
            values += 0.18 * _jitter(explanation.shap[:, at])
        kept = ~np.isnan(values)
        if kept.any():
            low, high = np.percentile(values[kept], [1, 99], method="nearest")
            kept &= (low <= values) & (values <= high)
        effects = 100 * explanation.shap[kept, at]
        axes.scatter(values[kept], effects, 9, BLUE, alpha=0.5, linewidths=0, rasterized=True)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set_xlabel(panel_label(predictor.name))
    for axes in grid[:, 0]:
        axes.set_ylabel(_EFFECT_IN_TWO_LINES)


def _place_categories(axes: Axes, values: Floats, levels: Sequence[Level]) -> Floats:
    """Label the axis, and give each patient a place on it."""
    shown = _common_levels(values, levels)
    texts = [short(level.shown, _LONGEST_TICK) for level in shown]
    axes.set_xticks(range(len(shown)), texts, rotation=90 if len("  ".join(texts)) > 27 else 0)
    axes.set_xlim(-0.5, max(len(shown), 1) - 0.5)
    places = {level.value: place for place, level in enumerate(shown)}
    return np.array([places.get(value, np.nan) for value in values], dtype=float)
