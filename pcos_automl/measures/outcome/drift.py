"""Whether held-out performance changes along the dates or the rows of a cohort."""

from dataclasses import dataclass

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.intervals import Interval, bootstrap, performance, refit_widening
from pcos_automl.measures.outcome.metrics import Predictions

# The chance of an alarm in a uniform cohort, all cuts and both measures together.
FALSE_ALARMS = 0.02
CUTS = (0.25, 0.5, 0.75)
# Among very many patients any change is significant. Smaller ones than these matter to nobody.
SMALLEST_CHANGE = {"roc_auc": 0.03, "calibration_intercept": 0.3}
_FEWEST_OF_A_CLASS = 5
# A side of the middle cut with less than this share of a class shows a file sorted by outcome.
_SORTED_SHARE = 0.2


@dataclass(frozen=True)
class Stretch:
    """The rows on one side of a cut. `metrics` holds the measure that was compared."""

    rows: int
    positives: int
    metrics: dict[str, Interval]


@dataclass(frozen=True)
class Drift:
    """The check's result.

    Attributes
    ----------
    along
        The date column, or None for the order of the rows.
    by_outcome
        The rows are sorted by outcome, so each class was cut on its own.
    measure, earlier, later
        If one was found: the measure that drifted, and the two sides of the cut where it did.
    p_value
        From permuting the patients, allowing for every cut and measure that was looked at.
    skipped
        Why there was no check, if there was none.
    """

    found: bool
    along: str | None
    by_outcome: bool = False
    measure: str | None = None
    p_value: float | None = None
    earlier: Stretch | None = None
    later: Stretch | None = None
    skipped: str | None = None

    def describe(self) -> str:
        order = f'"{self.along}"' if self.along else "the order of the rows"
        if self.by_outcome:
            order += " within each outcome"
        if self.skipped:
            return f"Drift along {order} was not checked: {self.skipped}."
        if not (self.earlier and self.later and self.measure):
            return f"No drift in held-out performance was found along {order}."
        title = "AUC" if self.measure == "roc_auc" else "calibration intercept"
        before, after = (side.metrics[self.measure] for side in (self.earlier, self.later))
        return (
            f"The cohort is not uniform. Along {order}, the held-out {title} is {before} in the "
            f"first {self.earlier.rows:,} rows and {after} in the other {self.later.rows:,}. The "
            "estimate averages over both, and may not hold for later patients or another source."
        )


def check_drift(
    predictions: Predictions, groups: Ints, dates: Floats | None = None, along: str | None = None
) -> Drift:
    """Compare earlier with later patients, by `dates` if given and else by the order of the rows.

    The AUC is checked in any order. Calibration is checked along dates only, because files often
    hold their cases and controls in blocks.
    """
    times = np.arange(len(groups), dtype=float) if dates is None else dates
    times = first_seen(times, groups)[groups]
    usable = ~np.isnan(times) & ~predictions.withheld
    predictions, times = predictions.take(usable), times[usable]
    patient = np.unique_inverse(groups[usable])[1]
    first_rows = np.unique(patient, return_index=True)[1]
    outcome = np.round(np.bincount(patient, predictions.labels) / np.bincount(patient))
    place, by_outcome = _places(times[first_rows], outcome, may_be_sorted=dates is None)
    cuts = [place < cut for cut in CUTS]
    cuts = [cut for cut in cuts if _is_populated(cut, outcome)]
    if not cuts:
        reason = "no cut leaves enough patients of both outcomes on each side"
        return Drift(False, along, by_outcome, skipped=reason)

    influence = np.bincount(patient, _auc_influence(predictions)).astype(float)
    tests = {"roc_auc": _scan(influence, cuts, outcome)}
    if dates is not None:
        residuals = np.bincount(patient, predictions.labels - predictions.risks).astype(float)
        tests["calibration_intercept"] = _scan(residuals, cuts, np.zeros_like(outcome))
    p_values = {name: min(1.0, p_value * len(tests)) for name, (p_value, _) in tests.items()}
    for name in sorted(tests, key=p_values.__getitem__):
        if p_values[name] > FALSE_ALARMS:
            break
        rows = tests[name][1][patient]
        earlier, later = (_stretch(name, predictions, patient, side) for side in (rows, ~rows))
        if abs(earlier.metrics[name].value - later.metrics[name].value) >= SMALLEST_CHANGE[name]:
            return Drift(True, along, by_outcome, name, p_values[name], earlier, later)
    return Drift(False, along, by_outcome, p_value=min(p_values.values()))


def first_seen(dates: Floats, groups: Ints) -> Floats:
    """Each patient's earliest date; NaN for one who has none."""
    earliest = np.full(groups.max() + 1, np.nan)
    np.fmin.at(earliest, groups, dates)
    return earliest


def _share_below(values: Floats, others: Floats) -> Floats:
    """For each value, the share of `others` below it. A tie counts as half."""
    ordered = np.sort(others)
    below = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return np.asarray(below / (2 * len(ordered)))


def _places(times: Floats, outcome: Floats, *, may_be_sorted: bool) -> tuple[Floats, bool]:
    """Each patient's place from 0 to 1: in the cohort, or in her class if that is sorted apart."""
    place = _share_below(times, times)
    classes = [outcome == label for label in np.unique(outcome)]
    early = [np.mean(place[own] < 0.5) for own in classes]
    if not may_be_sorted or all(_SORTED_SHARE <= share <= 1 - _SORTED_SHARE for share in early):
        return place, False
    for own in classes:
        place[own] = _share_below(times[own], times[own])
    return place, True


def _is_populated(cut: Mask, outcome: Floats) -> bool:
    counts = (np.sum(side & (outcome == label)) for side in (cut, ~cut) for label in (0, 1))
    return bool(min(counts) >= _FEWEST_OF_A_CLASS)


def _auc_influence(predictions: Predictions) -> Floats:
    """What each row adds to the AUC: its placement value (DeLong 1988), centred in its class."""
    risks, positive = predictions.risks, predictions.labels == 1
    placement = np.full(len(risks), np.nan)
    for fold in np.unique(predictions.folds):
        cases, controls = ((predictions.folds == fold) & own for own in (positive, ~positive))
        if cases.any() and controls.any():
            placement[cases] = _share_below(risks[cases], risks[controls])
            placement[controls] = 1 - _share_below(risks[controls], risks[cases])
    influence = np.zeros(len(risks))
    for own in (positive, ~positive):
        if (placed := own & ~np.isnan(placement)).any():
            influence[placed] = (placement[placed] - placement[placed].mean()) / placed.sum()
    return influence


def _scan(values: Floats, cuts: list[Mask], strata: Floats) -> tuple[float, Mask]:
    """The cut at which the patients' `values` differ most, and how often chance does as much."""
    rng, count = np.random.default_rng(0), int(np.clip(20_000_000 // len(values), 200, 2000))
    at_once = max(1, 1_000_000 // len(values))
    sums, variances = np.zeros((1 + count, len(cuts))), np.zeros(len(cuts))
    for stratum in np.unique(strata):
        own = values[strata == stratum] - values[strata == stratum].mean()
        sides = np.column_stack(cuts)[strata == stratum].astype(float)
        variances += own @ own * sides.var(axis=0)
        sums[0] += own @ sides
        for start in range(1, 1 + count, at_once):
            rows = sums[start : start + at_once]
            rows += rng.permuted(np.tile(own, (len(rows), 1)), axis=1) @ sides
    scores = np.abs(sums) / np.sqrt(np.maximum(variances, 1e-300))
    largest = scores.max(axis=1)
    return float(np.mean(largest >= largest[0] - 1e-9)), cuts[int(scores[0].argmax())]


def _stretch(name: str, predictions: Predictions, groups: Ints, rows: Mask) -> Stretch:
    own, groups = predictions.take(rows), groups[rows]
    widening = refit_widening(len(np.unique(own.folds)))
    draws = bootstrap(own, groups, [name])
    metrics = performance(own, groups, widening=widening, draws=draws)
    return Stretch(len(groups), int(own.labels.sum()), metrics)
