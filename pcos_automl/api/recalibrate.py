"""Write a model for another clinic, or with another threshold."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.patients import Patients
from pcos_automl.errors import DataError, OptionError
from pcos_automl.model.export import require_free, save_changed_model
from pcos_automl.model.fitted import Model
from pcos_automl.model.folder import load_model
from pcos_automl.model.images import read_for_model, with_embedding
from pcos_automl.model.manifest import Recalibration
from pcos_automl.model.prediction import unknown_findings
from pcos_automl.model.recalibration import to_cohort, to_prevalence
from pcos_automl.model.trace import (
    TRACE,
    Trace,
    load_trace,
    seen_in_training,
    with_recalibration_rows,
)
from pcos_automl.model.validation import labelled_predictions
from pcos_automl.serial import to_json


@dataclass(frozen=True, eq=False)
class RecalibratedModel:
    """The model that `recalibrate_model` wrote, what it changed, and what it noticed."""

    model: Model
    folder: Path
    changes: tuple[Recalibration, ...]
    findings: tuple[Finding, ...]

    def as_json(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        manifest = self.model.manifest
        return {
            "model": str(self.folder),
            "features": self.model.features,
            "threshold": manifest.threshold,
            "prevalence": manifest.prevalence,
            "changes": [asdict(change) for change in self.changes],
            "expected": {name: asdict(figure) for name, figure in manifest.expected.items()},
            "findings": [{"kind": found.kind, "message": found.message} for found in self.findings],
            "caveats": manifest.caveats,
        }


def recalibrate_model(
    model: str | Path,
    data: str | Path | pd.DataFrame | None = None,
    *,
    output: str | Path,
    prevalence: float | None = None,
    sensitivity: float | None = None,
    threshold: float | None = None,
    force: bool = False,
    allow_scale_shift: bool = False,
    options: DataOptions = NO_OPTIONS,
) -> RecalibratedModel:
    """Write the model in a folder to `output` with other risks or another threshold.

    `data` is a new clinic's labelled rows. With `prevalence` too, they count as a sample of cases
    and controls from a population that has that prevalence.
    """
    source, folder = Path(model), Path(output)
    _check_options(data is not None, prevalence, sensitivity, threshold)
    if folder.resolve() == source.resolve():
        raise OptionError(f"-o names the model itself. Give a new folder, so that {source} stays.")
    require_free(folder, force=force)
    former = changed = load_model(source)
    findings: list[Finding] = []
    files: dict[str, bytes] = {}
    if data is not None:
        patients = read_for_model(
            data,
            former.manifest.schema,
            allow_scale_shift=allow_scale_shift,
            labelled=True,
            options=options,
        )
        # A threshold is a risk in the population, which the sample's risks are not yet.
        cut = threshold if prevalence is None else None
        trace = load_trace(source) if (source / TRACE).exists() else None
        changed, findings = _on_new_rows(former, trace, patients, sensitivity, cut)
        if trace:
            files[TRACE] = to_json(with_recalibration_rows(trace, patients)).encode()
        sensitivity = None
    if data is None or prevalence is not None:
        changed = to_prevalence(changed, prevalence, sensitivity, threshold)
    save_changed_model(changed, source, folder, force=force, files=files)
    manifest = changed.manifest
    return RecalibratedModel(
        Model(manifest, with_embedding(changed.pipeline, manifest.schema)),
        folder,
        manifest.recalibrations[len(former.manifest.recalibrations) :],
        tuple(findings),
    )


def _check_options(
    has_data: bool, prevalence: float | None, sensitivity: float | None, threshold: float | None
) -> None:
    shares = {"prevalence": prevalence, "sensitivity": sensitivity, "threshold": threshold}
    for name, share in shares.items():
        if share is not None and not 0 < share < 1:
            raise OptionError(f"--{name} is a share above 0 and below 1: write 8% as 0.08.")
    if sensitivity is not None and threshold is not None:
        raise OptionError("Give --sensitivity or --threshold, not both: each sets the threshold.")
    if not has_data and all(share is None for share in shares.values()):
        raise OptionError(
            "There is nothing to change. Give a clinic's labelled rows as DATA, or --prevalence, "
            "--sensitivity or --threshold."
        )


def _on_new_rows(
    model: Model,
    trace: Trace | None,
    patients: Patients,
    sensitivity: float | None,
    threshold: float | None,
) -> tuple[Model, list[Finding]]:
    """Recalibrate on the rows that get a risk and were not trained on."""
    assert patients.groups is not None
    predictions = labelled_predictions(model, patients)
    findings = [*patients.findings, *unknown_findings(model, patients.values, predictions.withheld)]
    usable = ~predictions.withheld
    seen = seen_in_training(trace, patients) if trace else None
    if seen is not None and seen.any():
        message = (
            f"The model was trained on {seen.sum():,} of these {len(seen):,} rows. Their risks "
            "are too good, so they are left out, with any other row of the same patients."
        )
        findings.append(Finding("trained_on", message, shareable=True))
        usable &= ~np.isin(patients.groups, patients.groups[seen])
    try:
        rows, groups = predictions.take(usable), patients.groups[usable]
        return to_cohort(model, rows, groups, sensitivity, threshold), findings
    except DataError as error:
        causes = [found.message for found in findings if found.kind in ("withheld", "trained_on")]
        raise DataError(" ".join([*causes, str(error)])) from None
