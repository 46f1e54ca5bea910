"""A model against an existing score or marker, on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.decision import choose_threshold
from pcos_automl.measures.outcome.metrics import METRICS, Predictions, measure
from pcos_automl.measures.outcome.paired import paired

# A marker is no risk, so it has no calibration and no log loss.
MARKER_METRICS = ("roc_auc", "sensitivity", "specificity")


@dataclass(frozen=True)
class Cutoff:
    """A marker is positive from `value` up, or with `higher` False from `value` down.

    `answer` is the word that `value` stands for, in a marker of graded answers or of yes and no.
    """

    value: float
    higher: bool
    answer: str | None = None

    def scores(self, marker: Floats) -> Floats:
        return marker if self.higher else -marker

    def is_positive(self, marker: Floats) -> Mask:
        return marker >= self.value if self.higher else marker <= self.value

    def __str__(self) -> str:
        shown = f'"{self.answer}"' if self.answer else f"{self.value:g}"
        return f"{shown} or {'more' if self.higher else 'less'}"


@dataclass(frozen=True)
class MarkerComparison:
    """The model and the marker on the `rows` that have both a risk and a marker.

    Attributes
    ----------
    difference
        The model's figures less the marker's.
    fitted_here
        The cut-off was chosen on the very rows that it is scored on, which flatters the marker.
    """

    name: str
    rows: int
    cutoff: Cutoff
    model: dict[str, Interval]
    marker: dict[str, Interval]
    difference: dict[str, Interval]
    fitted_here: bool = False

    def describe(self) -> str:
        """The comparison in two sentences."""
        gap = self.difference["roc_auc"]
        if np.isnan(gap.value):
            return f'"{self.name}" cannot be compared: it is not known for both outcomes.'
        verdict = "does not differ from it by more than chance"
        if gap.low > 0 or gap.high < 0:
            verdict = f"ranks patients {'better' if gap.low > 0 else 'worse'}"
        cutoff = f'"{self.name}" counts as positive at {self.cutoff}'
        if self.fitted_here:
            cutoff += ", a cut-off that was chosen on these rows and so flatters it"
        return (
            f'"{self.name}" alone has an AUC of {self.marker["roc_auc"]} on {self.rows:,} rows, '
            f"and the model {verdict}: the difference in AUC is {gap}. {cutoff}."
        )


def choose_cutoff(marker: Floats, labels: Ints, sensitivity: float | None) -> Cutoff:
    """The direction that ranks better, and the observed value that the model's own rule picks."""
    known = ~np.isnan(marker)
    marker, labels = marker[known], labels[known]
    if not len(marker):
        return Cutoff(np.nan, True)
    ranked = Predictions(labels, marker, labels == 1, np.zeros_like(labels))
    higher = not measure(ranked, ["roc_auc"])["roc_auc"] < 0.5
    values, level = np.unique_inverse(marker if higher else -marker)
    # The rule takes risks, so it gets the ranks, spread between 0 and 1.
    shares = (np.arange(len(values)) + 1) / (len(values) + 1)
    at = int(shares.searchsorted(choose_threshold(shares[level], labels, sensitivity)))
    if len(values) == 2:  # A test with two results is its own cut-off.
        at = 1
    value = float(values[min(at, len(values) - 1)])
    return Cutoff(value if higher else -value + 0.0, higher)


def compare_marker(
    name: str,
    marker: Floats,
    predictions: Predictions,
    groups: Ints,
    sensitivity: float | None = None,
    cutoff: Cutoff | None = None,
    answers: Sequence[str] = (),
) -> MarkerComparison:
    """Compare held-out predictions with a marker, which is NaN where it was not measured.

    Without a `cutoff` from other rows, each fold gets the direction and cut-off of the other folds.
    With a single fold they come from these rows. `answers` are the words for a marker's 0, 1, ...
    """
    labels, folds = predictions.labels, np.unique(predictions.folds)
    cross_fitted = cutoff is None and len(folds) > 1
    overall = cutoff or choose_cutoff(marker, labels, sensitivity)
    scores, decisions = np.empty(len(labels)), np.empty(len(labels), dtype=bool)
    for fold in folds:
        rows = predictions.folds == fold
        own = choose_cutoff(marker[~rows], labels[~rows], sensitivity) if cross_fitted else overall
        scores[rows], decisions[rows] = own.scores(marker[rows]), own.is_positive(marker[rows])
    both = ~np.isnan(marker) & ~predictions.withheld
    theirs = replace(predictions, risks=scores, decisions=decisions)
    metrics = {key: METRICS[key] for key in MARKER_METRICS}
    found = paired(predictions.take(both), theirs.take(both), groups[both], metrics)
    if answers and not np.isnan(overall.value):
        overall = replace(overall, answer=answers[int(overall.value)])
    fitted_here = cutoff is None and not cross_fitted
    return MarkerComparison(
        name, int(both.sum()), overall, found.first, found.second, found.difference, fitted_here
    )
