"""Uncertainty of a metric, with the patient as the unit that is resampled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.folds import assign_folds
from pcos_automl.measures.outcome.metrics import METRICS, Predictions, measure, weighted

JACKKNIFE_BLOCKS = 40
Z_95 = 1.959964


@dataclass(frozen=True)
class Interval:
    """A figure and its 95% interval. All are NaN where the figure is undefined."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "undefined"
        return f"{self.value:z.3f} ({self.low:z.3f} to {self.high:z.3f})"


def refit_widening(folds: int) -> float:
    """How much wider an interval must be when each fold has a refitted model of its own.

    Nadeau and Bengio (2003) scale the variance of a mean over K overlapping training sets from
    1/K to 1/K + 1/(K - 1). One fixed model needs nothing.
    """
    return float(np.sqrt(1 + folds / (folds - 1))) if folds > 1 else 1.0


def resamples(groups: Ints, seed: int = 0) -> Iterator[Floats]:
    """Resamples of the patients, some at a time, each as a row of weights for the rows."""
    patient = np.unique_inverse(groups)[1]
    patients, rows = int(patient.max()) + 1, len(patient)
    count = int(np.clip(10_000_000 // rows, 200, 2000))
    at_once = max(1, 250_000 // rows)
    rng = np.random.default_rng(seed)
    for start in range(0, count, at_once):
        drawn = rng.integers(patients, size=(min(at_once, count - start), patients))
        yield np.array([np.bincount(row, minlength=patients)[patient] for row in drawn], float)


def bootstrap(
    predictions: Predictions, groups: Ints, names: Iterable[str] = METRICS, seed: int = 0
) -> dict[str, Floats]:
    """Each metric on resamples of the patients. The same groups and seed give the same ones."""
    draws: dict[str, list[Floats]] = {name: [] for name in names}
    for weights in resamples(groups, seed):
        for name, values in draws.items():
            values.append(weighted(name, predictions, weights))
    return {name: np.concatenate(values) for name, values in draws.items()}


def interval(value: float, draws: Floats, widening: float = 1.0) -> Interval:
    """The percentile interval of `draws`, stretched about `value`."""
    defined = draws[np.isfinite(draws)]
    if np.isnan(value) or not len(defined):
        return Interval(np.nan, np.nan, np.nan)
    low, high = value + widening * (np.percentile(defined, [2.5, 97.5]) - value)
    return Interval(value, float(min(low, value)), float(max(high, value)))


def performance(
    predictions: Predictions,
    groups: Ints,
    *,
    widening: float = 1.0,
    draws: dict[str, Floats] | None = None,
) -> dict[str, Interval]:
    """Every metric with its interval, or those of `draws` if the bootstrap is at hand."""
    draws = draws or bootstrap(predictions, groups)
    result = {}
    for name, value in measure(predictions, draws).items():
        metric, found = METRICS[name], interval(value, draws[name], widening)
        low, high = found.low, found.high
        if metric.among and not np.isnan(value):
            # A bootstrap of 20 right out of 20 has no width at all; Wilson's interval has.
            floor = _wilson(value, len(np.unique(groups[metric.among(predictions)])))
            low, high = min(low, floor[0]), max(high, floor[1])
        if name == "roc_auc" and not np.isnan(value):
            # Nor has that of a small group that is ranked perfectly.
            sizes = (len(np.unique(groups[predictions.labels == label])) for label in (0, 1))
            floor = _newcombe(value, *sizes)
            low, high = min(low, floor[0]), max(high, floor[1])
        result[name] = Interval(value, *np.clip([low, high], *metric.bounds).tolist())
    return result


def _wilson(share: float, count: int) -> tuple[float, float]:
    pull = Z_95**2 / count
    half = Z_95 * float(np.sqrt((share * (1 - share) + pull / 4) / count))
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)


def _newcombe(auc: float, negatives: int, positives: int) -> tuple[float, float]:
    """The score interval of an AUC, with Hanley and McNeil's variance (Newcombe 2006)."""
    true = np.append(np.linspace(0, 1, 2001), auc)
    overlap = ((negatives + positives) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * (1 + overlap) / (negatives * positives)
    inside = true[(true - auc) ** 2 <= Z_95**2 * np.maximum(variance, 0)]
    return float(inside.min()), float(inside.max())


def jackknife(name: str, predictions: Predictions, groups: Ints) -> Floats:
    """A metric with each of a fixed set of blocks of patients left out in turn."""
    block = assign_folds(predictions.labels, groups, JACKKNIFE_BLOCKS, seed=0)
    return weighted(name, predictions, (block != np.unique(block)[:, None]).astype(float))


def standard_error(left_out: ArrayLike) -> float:
    """The standard error that goes with `jackknife` values, or with a difference of two."""
    values = np.asarray(left_out)
    values = values[np.isfinite(values)]
    return float(np.sqrt((len(values) - 1) * values.var())) if len(values) else 0.0
