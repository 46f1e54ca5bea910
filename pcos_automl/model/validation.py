"""Measure a model on an outside cohort."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.patients import Patients
from pcos_automl.data.wording import listed, named
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints, Mask
from pcos_automl.measures.intervals import Interval, performance
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.model.fitted import Model
from pcos_automl.model.prediction import unknown_findings
from pcos_automl.model.profile import shifted_columns
from pcos_automl.model.trace import load_trace, seen_in_recalibration, seen_in_training

# An AUC this low is suspect even in a cohort too small for its interval to exclude chance.
_REVERSED_AUC = 0.3


@dataclass(frozen=True, eq=False)
class Validation:
    """A model's performance on labelled rows.

    Attributes
    ----------
    predictions, groups
        For every row. The metrics leave out those that are `predictions.withheld`.
    trained_on
        The file's numbers of the rows that the model was trained on, or None if the file's
        columns cannot tell.
    """

    predictions: Predictions
    groups: Ints
    metrics: dict[str, Interval]
    trained_on: list[int] | None
    findings: list[Finding]


def labelled_predictions(model: Model, patients: Patients) -> Predictions:
    """What `predict` gives to patients that were read with their labels."""
    assert patients.labels is not None
    risks = model.assess(patients.values).given
    one_model = np.zeros(len(risks), dtype=int)
    return Predictions(patients.labels, risks, risks >= model.manifest.threshold, one_model)


def validate(model: Model, folder: Path, patients: Patients) -> Validation:
    """Measure the model in `folder` on patients that were read with their labels."""
    assert patients.groups is not None
    manifest, trace = model.manifest, load_trace(folder)
    predictions = labelled_predictions(model, patients)
    given = ~predictions.withheld
    findings = unknown_findings(model, patients.values, predictions.withheld)
    if len(np.unique(predictions.labels[given])) < 2:
        raise DataError(f"The rows that get a risk must have both outcomes. {findings[-1].message}")
    if not given.all():
        message = f"{findings[-1].message} The figures are of the other {given.sum():,}."
        findings[-1] = replace(findings[-1], message=message, caveat=True)
    metrics = performance(predictions.take(given), patients.groups[given])
    if advice := reversal_advice(model, metrics["roc_auc"]):
        findings.append(Finding("reversed_outcome", advice, caveat=True, shareable=True))
    seen = seen_in_training(trace, patients)
    findings += _overlap("trained", seen, patients)
    findings += _overlap("recalibrated", seen_in_recalibration(trace, patients), patients)
    if seen is None:
        message = "These columns cannot tell whether the model was trained on some of the rows."
        findings.append(Finding("overlap_unknown", message, shareable=True))
    if patients.scans:
        message = (
            "Only exact copies of training images are recognised. To find altered ones, run "
            "`pcos-automl inspect` on a folder with both sets, under train/ and test/."
        )
        findings.append(Finding("near_copies_unknown", message, shareable=True))
    columns = manifest.schema.columns
    findings += shifted_columns(trace.profiles, columns, patients.values, manifest.rows)
    trained_on = None if seen is None else patients.table.rows[seen].tolist()
    return Validation(predictions, patients.groups, metrics, trained_on, findings)


def reversal_advice(model: Model, auc: Interval) -> str | None:
    """What to check if the risks run against the outcome."""
    if not (auc.high < 0.5 or auc.value < _REVERSED_AUC):
        return None
    target = model.manifest.schema.target
    return (
        f"The AUC is {auc.value:.2f}, below chance, so the outcome may be coded the other way "
        f"round. In training {named(target.positive)} meant the condition; name the label that "
        "means it here with --positive."
    )


def _overlap(how: str, seen: Mask | None, patients: Patients) -> list[Finding]:
    if seen is None or not seen.any():
        return []
    count = int(seen.sum())
    caveat = (
        f"The model was {how} on {count:,} of these {len(seen):,} rows, so this is no external "
        "validation and the figures are too good."
    )
    rows = listed(map(str, patients.table.rows[seen]), count)
    return [
        Finding(f"{how}_on", caveat, caveat=True, shareable=True),
        Finding(f"{how}_rows", f"Remove the rows that it was {how} on: {rows}."),
    ]
