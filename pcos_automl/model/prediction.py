"""Apply a model to new patients: predict, or validate on an outside cohort."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.patients import Patients
from pcos_automl.data.wording import listed
from pcos_automl.measures.intervals import Interval, performance
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.model.fitted import Model
from pcos_automl.model.folder import damaged
from pcos_automl.model.trace import TRACE, Trace, seen_in_training, shifted_columns
from pcos_automl.serial import from_json


def prediction_table(model: Model, patients: Patients) -> pd.DataFrame:
    """A row for each patient: identifiers, probability, prediction (1 or 0) and notes."""
    risks = model.risks(patients.values)
    caveats = "; synthetic model" if model.manifest.synthetic else ""
    notes = (
        [(note + caveats).removeprefix("; ") for note in patients.notes]
        if caveats
        else patients.notes
    )
    decisions = (risks >= model.manifest.threshold).astype(int)
    results = pd.DataFrame({"probability": risks, "prediction": decisions, "notes": notes})
    # Empty rows are skipped, so without identifiers only their numbers tie results to the file.
    keys = patients.identifiers
    return pd.concat(
        [keys if keys.shape[1] else keys.assign(row=patients.table.rows), results], axis=1
    )


@dataclass(frozen=True, eq=False)
class Validation:
    """A model's performance on labelled rows.

    `trained_on` holds the file's row numbers of those that it was trained on, or is None if the
    file's columns cannot tell.
    """

    predictions: Predictions
    metrics: dict[str, Interval]
    trained_on: list[int] | None
    findings: list[Finding]


def validate(model: Model, folder: Path, patients: Patients) -> Validation:
    """Measure the model in `folder` on patients that were read with their labels."""
    assert patients.labels is not None and patients.groups is not None
    manifest = model.manifest
    try:
        trace = from_json(Trace, (folder / TRACE).read_bytes())
    except (OSError, ValueError):
        raise damaged(folder / TRACE) from None
    risks = model.risks(patients.values)
    one_model = np.zeros(len(risks), dtype=int)
    predictions = Predictions(patients.labels, risks, risks >= manifest.threshold, one_model)
    findings = shifted_columns(trace, manifest.schema.columns, patients.values, manifest.rows)
    seen = seen_in_training(trace, patients)
    trained_on = None if seen is None else patients.table.rows[seen].tolist()
    if patients.scans:
        message = (
            "Only exact copies of training images are recognised. To find altered ones, run "
            "`pcos-automl inspect` on a folder with both sets, under train/ and test/."
        )
        findings.append(Finding("near_copies_unknown", message))
    if trained_on is None:
        message = "These columns cannot tell whether the model was trained on some of the rows."
        findings.append(Finding("overlap_unknown", message))
    elif trained_on:
        rows = listed(map(str, trained_on), len(trained_on))
        message = (
            f"The model was trained on {len(trained_on)} of these {len(risks)} rows ({rows}), so "
            "this is no external validation and the figures are too good. Remove those rows."
        )
        findings.append(Finding("trained_on", message, caveat=True))
    return Validation(predictions, performance(predictions, patients.groups), trained_on, findings)
