"""Give new patients their risks, or say what must be measured first."""

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.patients import Patients
from pcos_automl.data.wording import counted, named
from pcos_automl.measures.arrays import Floats, Mask
from pcos_automl.model.fitted import Model


def prediction_table(model: Model, patients: Patients, risks: Floats) -> pd.DataFrame:
    """A row for each patient: identifiers, probability, prediction (1 or 0) and notes.

    Where `risks` has NaN, the probability and the prediction are empty.
    """
    withheld, notes = np.isnan(risks), list(patients.notes)
    needs = withheld_notes(model, patients.values[withheld])
    for row, need in zip(np.flatnonzero(withheld), needs, strict=True):
        notes[row] = _joined(need, notes[row])
    if model.manifest.synthetic:
        notes = [_joined(note, "synthetic model") for note in notes]
    decisions = pd.Series(risks >= model.manifest.threshold).astype("Int64").mask(withheld)
    results = pd.DataFrame({"probability": risks, "prediction": decisions, "notes": notes})
    # Empty rows are skipped, so without identifiers only their numbers tie results to the file.
    keys = patients.identifiers
    return pd.concat(
        [keys if keys.shape[1] else keys.assign(row=patients.table.rows), results], axis=1
    )


def withheld_notes(model: Model, values: Floats) -> list[str]:
    """The note for each of these rows, which get no risk."""
    needs = _most_needed(model, values)
    return [f"no risk: too little is known; measure first: {name}" for name in needs]


def unknown_findings(model: Model, values: Floats, withheld: Mask) -> list[Finding]:
    """How many rows have an averaged risk, and how many have none."""
    findings = []
    averaged = model.assessor.mixture.unknown(values).any(axis=1) & ~withheld
    if averaged.any():
        message = (
            f"In {counted(int(averaged.sum()), 'row')} a cell is not measured, so the risk is "
            "averaged over the values that it could have."
        )
        findings.append(Finding("averaged", message, shareable=True))
    if withheld.any():
        needs = pd.Series(_most_needed(model, values[withheld])).value_counts()
        message = (
            f"No risk is given for {withheld.sum():,} of {counted(len(values), 'row')}, because "
            f"too little is known. Measure first: {named(map(str, needs.index), 3)}."
        )
        findings.append(Finding("withheld", message, shareable=True))
    return findings


def _most_needed(model: Model, values: Floats) -> list[str]:
    if not len(values):
        return []
    columns = model.manifest.schema.columns
    return [columns[at].feature for at in model.assessor.most_needed(values)]


def _joined(first: str, second: str) -> str:
    return f"{first}; {second}" if first and second else first or second
