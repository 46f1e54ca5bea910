"""A points chart for paper, and what its rounding costs.

As in Sullivan, Massaro and D'Agostino (2004), each measurement is cut into bands, each band gets
whole points, and a second table turns the total into a risk.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.measures.outcome.metrics import Predictions, measure
from pcos_automl.model.calculator.refits import Refit
from pcos_automl.model.equation import Equation, Term

POINTS = "points.json"
POINT_HEADERS = ("Column", "Value", "Points")
RISK_HEADERS = ("Total points", "Risk", "Prediction")
# What the strongest column is worth. More would lengthen the table of risks and gain little.
_WIDEST_RANGE = 15
_MOST_BANDS = 8
_POINTS_PER_BAND = 1.5
# Bands are laid between these quantiles, and the outer bands are open.
_USUAL = (0.025, 0.975)
_LOWEST_RISK, _HIGHEST_RISK = 0.01, 0.99


@dataclass(frozen=True)
class Bands:
    """One column's points. A value at a cut is in the band above it; each code is a band."""

    cuts: tuple[float, ...]
    points: tuple[int, ...]


@dataclass(frozen=True)
class PointsChart:
    """A total of points stands for the learner's score `offset + step * total`.

    Attributes
    ----------
    auc_losses
        For each refit: its AUC less its own chart's, on the half that neither saw.
    """

    bands: tuple[Bands, ...]
    offset: float
    step: float
    auc_losses: tuple[float, ...] = ()

    def totals(self, found: Equation, values: Floats) -> Ints:
        totals = np.zeros(len(values), dtype=np.int64)
        for term, bands, cells in zip(found.terms, self.bands, values.T, strict=True):
            totals += np.take(bands.points, np.digitize(_filled(term, cells), bands.cuts))
        return totals

    def risks(self, found: Equation, totals: Ints) -> Floats:
        intercept, slope = found.calibration
        return expit(intercept + slope * (self.offset + self.step * totals))

    def point_rows(self, found: Equation) -> Iterator[tuple[str, str, str]]:
        """The table under `POINT_HEADERS`. A column that scores nothing is left out."""
        for term, bands in zip(found.terms, self.bands, strict=True):
            if any(bands.points):
                values = [level.shown for level in term.column.allowed] or _band_names(bands.cuts)
                for value, points in zip(values, bands.points, strict=True):
                    yield term.column.title, value, str(points)

    def risk_rows(self, found: Equation) -> Iterator[tuple[str, str, str]]:
        """The table under `RISK_HEADERS`. Totals that would read alike share a row."""
        totals = np.arange(sum(max(bands.points) for bands in self.bands) + 1)
        alike: dict[tuple[str, str], list[int]] = {}
        for total, risk in zip(totals.tolist(), self.risks(found, totals), strict=True):
            prediction = "positive" if risk >= found.threshold else "negative"
            alike.setdefault((_percent(risk), prediction), []).append(total)
        for reading, own in alike.items():
            yield (f"{own[0]} to {own[-1]}" if len(own) > 1 else str(own[0]), *reading)

    def sentences(self) -> list[str]:
        """How to use the chart, and what it costs."""
        said = ["Add the points of each column, and look the total up. It needs every value."]
        if self.auc_losses:
            said.append(
                "Rounding to bands and whole points changes the held-out AUC by "
                f"{-fmean(self.auc_losses):+z.3f} on average (from "
                f"{-max(self.auc_losses):+z.3f} to {-min(self.auc_losses):+z.3f}). To "
                f"measure this, the pipeline was refitted {len(self.auc_losses)} times with its "
                "settings fixed, each time selecting columns and drawing up a chart on a random "
                "half of the cohort. Each refit and its chart were scored on the other half, "
                "with any empty cells filled alike for both."
            )
        return said


def points_chart(found: Equation, values: Floats) -> PointsChart:
    """The chart of an equation that was fitted on these rows."""
    cells = [_filled(term, own) for term, own in zip(found.terms, values.T, strict=True)]
    paths = [_usual_path(term, own) for term, own in zip(found.terms, cells, strict=True)]
    step = max(float(np.ptp(heights)) for _, heights in paths) / _WIDEST_RANGE or 1.0
    bands = tuple(
        _bands(term, own, path, step)
        for term, own, path in zip(found.terms, cells, paths, strict=True)
    )
    totals = PointsChart(bands, 0.0, step).totals(found, values)
    # Set last, so that the rounding errors of the columns do not add up to a bias.
    offset = float(np.median(found.log_odds(values) - step * totals))
    intercept, slope = found.calibration
    return PointsChart(bands, (offset - intercept) / slope, step / slope)


def auc_losses(refits: Sequence[Refit], labels: Ints) -> tuple[float, ...]:
    """What each refit loses on its held-out half when it is replaced by its own chart."""
    losses = []
    for refit in refits:
        found, held_out = refit.equation, refit.values[~refit.trained]
        chart = points_chart(found, refit.values[refit.trained])
        scores = (found.log_odds(held_out), chart.totals(found, held_out).astype(float))
        exact, rounded = (_auc(labels[~refit.trained], own) for own in scores)
        losses.append(exact - rounded)
    return tuple(loss for loss in losses if np.isfinite(loss))


def _auc(labels: Ints, scores: Floats) -> float:
    one_model = np.zeros_like(labels)
    return measure(Predictions(labels, scores, scores > 0, one_model), ["roc_auc"])["roc_auc"]


def _filled(term: Term, cells: Floats) -> Floats:
    return np.where(np.isnan(cells), term.fill, cells)


def _usual_path(term: Term, cells: Floats) -> tuple[Floats, Floats]:
    """The corners of a term over the column's usual values, and its log odds at each."""
    if term.column.allowed:
        return term.allowed, term.log_odds(term.allowed)
    low, high = np.quantile(cells, _USUAL)
    if low == high:  # A measurement that is nearly always the same.
        low, high = cells.min(), cells.max()
    corners = np.unique(np.clip(np.append(term.knots, [low, high]), low, high))
    return corners, term.log_odds(corners)


def _bands(term: Term, cells: Floats, path: tuple[Floats, Floats], step: float) -> Bands:
    corners, heights = path
    if term.column.allowed:
        points = np.round((heights - heights.min()) / step).astype(int)
        return Bands(tuple(corners[1:].tolist()), tuple(points.tolist()))
    cuts = _round_cuts(corners, heights, step)
    if (cells == np.round(cells)).all():
        cuts = np.unique(np.ceil(cuts))
    # A band counts as the median of the rows in it, so one that holds none joins the one below.
    filled = np.unique(np.digitize(cells, cuts))
    cuts = cuts[filled[1:] - 1]
    band, log_odds = np.digitize(cells, cuts), term.log_odds(cells)
    middles = np.array([np.median(log_odds[band == at]) for at in range(len(cuts) + 1)])
    points = np.round((middles - middles.min()) / step).astype(int)
    differs = np.diff(points) != 0
    return Bands(tuple(cuts[differs].tolist()), (int(points[0]), *points[1:][differs].tolist()))


def _round_cuts(corners: Floats, heights: Floats, step: float) -> Floats:
    """Round numbers between which the curve moves by about the same amount."""
    travelled = np.append(0, np.cumsum(np.abs(np.diff(heights))))
    if travelled[-1] < step / 2:
        return np.empty(0)
    count = int(np.clip(np.ceil(travelled[-1] / step / _POINTS_PER_BAND), 2, _MOST_BANDS))
    edges = np.interp(np.linspace(0, travelled[-1], count + 1), travelled, corners)
    gaps = np.minimum(np.diff(edges)[:-1], np.diff(edges)[1:])
    decimals = -np.floor(np.log10(gaps)).astype(int)
    return np.unique(list(map(round, edges[1:-1].tolist(), decimals.tolist())))


def _band_names(cuts: Sequence[float]) -> list[str]:
    shown = [f"{cut + 0.0:.10g}" for cut in cuts]
    between = [f"{low} to under {high}" for low, high in pairwise(shown)]
    return [f"under {shown[0]}", *between, f"{shown[-1]} or more"]


def _percent(risk: float) -> str:
    if risk < _LOWEST_RISK:
        return f"under {_LOWEST_RISK:.0%}"
    return f"over {_HIGHEST_RISK:.0%}" if risk > _HIGHEST_RISK else f"{risk:.0%}"
