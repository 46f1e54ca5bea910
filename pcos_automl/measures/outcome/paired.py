"""Differences between two sets of predictions for the same rows, with intervals."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.intervals import (
    Interval,
    interval,
    performance,
    refit_widening,
    resamples,
)
from pcos_automl.measures.outcome.metrics import METRICS, Metric, Predictions


@dataclass(frozen=True)
class Paired:
    """Each measure for the first predictions, for the second, and the first less the second."""

    first: dict[str, Interval]
    second: dict[str, Interval]
    difference: dict[str, Interval]


def paired(
    first: Predictions, second: Predictions, groups: Ints, metrics: Mapping[str, Metric]
) -> Paired:
    """Measure both on the same resamples of the patients, allowing for refitting between folds."""
    if not len(groups):
        undefined = dict.fromkeys(metrics, Interval(np.nan, np.nan, np.nan))
        return Paired(undefined, undefined, undefined)
    widening = refit_widening(len(np.unique(first.folds)))
    draws: dict[str, list[Floats]] = {name: [] for name in metrics}
    with np.errstate(invalid="ignore", divide="ignore"):
        for weights in chain([np.ones((1, len(groups)))], resamples(groups)):
            for name, metric in metrics.items():
                draws[name].append(np.array([metric.compute(p, weights) for p in (first, second)]))

    def estimated(values: Floats, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Interval:
        found = interval(float(values[0]), values[1:], widening)
        return Interval(found.value, *np.clip([found.low, found.high], *bounds).tolist())

    def of_one_side(name: str, predictions: Predictions, values: Floats) -> Interval:
        if metrics[name] is not METRICS.get(name):
            return estimated(values, metrics[name].bounds)
        return performance(predictions, groups, widening=widening, draws={name: values[1:]})[name]

    result = Paired({}, {}, {})
    for name in metrics:
        one, other = np.hstack(draws[name])
        result.first[name] = of_one_side(name, first, one)
        result.second[name] = of_one_side(name, second, other)
        result.difference[name] = estimated(one - other)
    return result


def specificity_at(sensitivity: float) -> Metric:
    """The specificity at the highest threshold that reaches `sensitivity`."""

    def compute(predictions: Predictions, weights: Floats) -> Floats:
        order = np.argsort(-predictions.risks)
        ends = np.flatnonzero(np.diff(predictions.risks[order], append=-np.inf))
        labels, ordered = predictions.labels[order], weights[:, order]
        found = (ordered * labels).cumsum(axis=1)[:, ends]
        alarms = (ordered * (1 - labels)).cumsum(axis=1)[:, ends]
        reached = np.argmax(found >= sensitivity * found[:, -1:] - 1e-9, axis=1)
        return np.asarray(1 - alarms[np.arange(len(weights)), reached] / alarms[:, -1])

    return Metric(f"Specificity at a sensitivity of {sensitivity:g}", compute)


def net_benefit_at(threshold: float) -> Metric:
    """The net benefit of acting on a risk of `threshold` or more (Vickers and Elkin 2006)."""

    def compute(predictions: Predictions, weights: Floats) -> Floats:
        worth = np.where(predictions.labels == 1, 1.0, -threshold / (1 - threshold))
        gains = np.where(predictions.risks >= threshold, worth, 0.0)
        return np.asarray(weights @ gains / weights.sum(axis=1))

    return Metric(f"Net benefit at a risk of {threshold:g}", compute, bounds=(-np.inf, 1.0))
