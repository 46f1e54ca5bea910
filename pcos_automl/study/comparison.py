"""Paired differences between two studies of the same patients."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from pcos_automl.data.dataset import Dataset
from pcos_automl.data.matching import agreeing_columns
from pcos_automl.data.wording import counted, named
from pcos_automl.errors import OptionError, StudyError
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.metrics import METRICS, Metric, Predictions
from pcos_automl.measures.outcome.paired import net_benefit_at, paired, specificity_at
from pcos_automl.study.study import Study

DEFAULT_SENSITIVITY = 0.9


@dataclass(frozen=True)
class StudyComparison:
    """Two studies' held-out performance on the `rows` to which both gave a risk.

    Attributes
    ----------
    sensitivity, threshold
        Where the specificity is read off, and the risk at which the net benefit is.
    metrics
        The figures of the "first" study and of the "second".
    difference
        The first less the second.
    only_in
        For each of the two: the candidate columns that the other lacks.
    """

    first: str
    second: str
    rows: int
    sensitivity: float
    threshold: float
    metrics: dict[str, dict[str, Interval]]
    difference: dict[str, Interval]
    only_in: dict[str, list[str]]
    caveats: list[str]

    @property
    def measures(self) -> dict[str, Metric]:
        return _measures(self.sensitivity, self.threshold)

    def verdict(self) -> str:
        gap = self.difference["roc_auc"]
        if gap.low > 0 or gap.high < 0:
            return f"{self.first if gap.low > 0 else self.second} has the higher AUC."
        return "The two AUCs do not differ by more than chance."

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def _measures(sensitivity: float, threshold: float) -> dict[str, Metric]:
    return {
        **{name: METRICS[name] for name in ("roc_auc", "log_loss", "brier")},
        "specificity": specificity_at(sensitivity),
        "net_benefit": net_benefit_at(threshold),
    }


def compare_studies(
    first: Study, second: Study, *, sensitivity: float | None = None, threshold: float | None = None
) -> StudyComparison:
    """Compare two studies' estimates, patient by patient.

    Parameters
    ----------
    sensitivity
        At which the specificities are compared. By default the studies' own, or else 0.9.
    threshold
        The risk at which the net benefits are compared. By default the outcome rate.
    """
    if sensitivity is not None and not 0 < sensitivity <= 1:
        raise OptionError("--sensitivity is a share above 0 and at most 1, such as 0.9.")
    if threshold is not None and not 0 < threshold < 1:
        raise OptionError("--threshold is a risk between 0 and 1, such as 0.2.")
    one, other = _paired_predictions(first, second)
    own = first.settings.sensitivity or second.settings.sensitivity
    sensitivity = sensitivity or own or DEFAULT_SENSITIVITY
    threshold = threshold or float(f"{one.labels.mean():.2g}")
    both = ~one.withheld & ~other.withheld
    measures = _measures(sensitivity, threshold)
    found = paired(one.take(both), other.take(both), first.dataset.groups[both], measures)
    caveats = [f"{study.name}: {said}" for study in (first, second) for said in study.caveats]
    if left_out := int((~both).sum()):
        caveats.append(f"Left out: {counted(left_out, 'row')} to which a study gave no risk.")
    columns = [_candidates(study.dataset) for study in (first, second)]
    return StudyComparison(
        first.name,
        second.name,
        int(both.sum()),
        sensitivity,
        threshold,
        {"first": found.first, "second": found.second},
        found.difference,
        {"first": _lacking(*columns), "second": _lacking(*columns[::-1])},
        caveats,
    )


def _candidates(dataset: Dataset) -> list[str]:
    return [*(column.feature for column in dataset.schema.columns), *dataset.backbones]


def _lacking(own: list[str], others: list[str]) -> list[str]:
    shared = set(others)
    return [name for name in dict.fromkeys(own) if name not in shared]


def _paired_predictions(first: Study, second: Study) -> tuple[Predictions, Predictions]:
    def refusal(cause: str) -> StudyError:
        return StudyError(f"{first.name!r} and {second.name!r} cannot be compared: {cause}.")

    if cause := _other_patients(first, second):
        raise refusal(cause)
    for study in (first, second):
        if not study.estimate:
            raise refusal(f"{study.name!r} has no estimate. `{study.estimate_command}` makes one")
    one, other = first.predictions, second.predictions
    if not np.array_equal(one.folds, other.folds):
        raise refusal(
            f"their outer folds differ. Search again with the same {_fold_option(first, second)}"
        )
    return one, other


def _other_patients(first: Study, second: Study) -> str | None:
    """How the two are known not to be of the same patients, and the remedy."""
    one, other = first.dataset, second.dataset
    asked = first.header.validation, second.header.validation
    remedy = "Search one file twice, and leave columns out with --drop"
    if first.header.held_out or second.header.held_out:
        if len({(own.hold_out, own.date) for own in asked}) > 1:
            remedy = "Give both the same --hold-out and --date"
        elif first.settings.seed != second.settings.seed:
            remedy = "Give both the same --seed, which draws the hold-out"
    if len(one.labels) != len(other.labels):
        sizes = f"{len(one.labels):,} and {len(other.labels):,} rows"
        return f"they are of different patients, with {sizes}. {remedy}"
    agreement = agreeing_columns(one, other)
    differing = [name for name, agrees in agreement.items() if not agrees]
    # A few columns may have been corrected or converted. Other patients differ in nearly all.
    if len(differing) > len(agreement) / 2 or (
        one.scans and other.scans and one.scans != other.scans
    ):
        where = named(differing, 3) or "their images"
        return (
            f"they are of different patients, or in another order: they differ in {where}. {remedy}"
        )
    if unequal := int((one.labels != other.labels).sum()):
        return (
            f"their outcomes differ in {counted(unequal, 'row')}. Search the same patients with "
            "the same --target and --positive"
        )
    return None


def _fold_option(first: Study, second: Study) -> str:
    if first.dataset.site != second.dataset.site:
        return "--site"
    if first.settings.seed != second.settings.seed:
        return "--seed"
    return "patient groups, from one file and --group"
