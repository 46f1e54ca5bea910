"""Validate a model on an outside cohort."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.marker import read_marker
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.output import Writer
from pcos_automl.data.patients import Patients
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.marker import MarkerComparison, compare_marker
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.model.folder import load_model
from pcos_automl.model.images import read_for_model
from pcos_automl.model.manifest import Manifest
from pcos_automl.model.validation import Validation, validate
from pcos_automl.report.subgroups import Subgroup, subgroups, table_column


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate_model` found.

    Attributes
    ----------
    predictions
        For every labelled row. The figures leave out those that are `predictions.withheld`.
    marker
        The comparison with `baseline`, if one was named.
    trained_on
        The numbers of the rows that the model was trained on; None if the columns cannot tell.
    """

    manifest: Manifest
    predictions: Predictions
    metrics: dict[str, Interval]
    subgroups: dict[str, list[Subgroup]]
    marker: MarkerComparison | None
    trained_on: list[int] | None
    findings: tuple[Finding, ...]

    @property
    def caveats(self) -> list[str]:
        """What must be said beside the figures."""
        return [*self.manifest.caveats, *(found.message for found in self.findings if found.caveat)]

    def as_json(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return {
            "rows": len(self.predictions.labels),
            "positives": int(self.predictions.labels.sum()),
            "withheld": int(self.predictions.withheld.sum()),
            "threshold": self.manifest.threshold,
            **{name: asdict(figure) for name, figure in self.metrics.items()},
            "subgroups": {name: [*map(asdict, found)] for name, found in self.subgroups.items()},
            "marker": asdict(self.marker) if self.marker else None,
            "trained_on": self.trained_on,
            "findings": [{"kind": found.kind, "message": found.message} for found in self.findings],
            "caveats": self.caveats,
        }


def evaluate_model(
    model: str | Path,
    data: str | Path | pd.DataFrame,
    *,
    subgroup: str | Sequence[str] = (),
    baseline: str | None = None,
    output: str | Path | None = None,
    force: bool = False,
    allow_scale_shift: bool = False,
    options: DataOptions = NO_OPTIONS,
) -> Evaluation:
    """Measure the model in a folder on labelled rows, as `pcos-automl evaluate` does.

    `subgroup` and `baseline` name columns of `data`. `output` is the report, as html or docx.
    """
    folder, writer = Path(model), Writer("evaluate", force)
    if output is not None:
        # The report's modules load Matplotlib, which is slow.
        from pcos_automl.report.files import DOCUMENT_SUFFIXES

        writer.check(Path(output), DOCUMENT_SUFFIXES)
    loaded = load_model(folder)
    manifest = loaded.manifest
    patients = read_for_model(
        data, manifest.schema, allow_scale_shift=allow_scale_shift, labelled=True, options=options
    )
    names = [subgroup] if isinstance(subgroup, str) else subgroup
    columns = [table_column(patients.table, manifest.schema, name) for name in names]
    found = validate(loaded, folder, patients)
    result = Evaluation(
        manifest,
        found.predictions,
        found.metrics,
        {by.column.name: subgroups(by, found.predictions, found.groups) for by in columns},
        _marker(baseline, manifest, patients, found, options) if baseline else None,
        found.trained_on,
        (*patients.findings, *found.findings),
    )
    if output is not None:
        from pcos_automl.report.validation_report import write_validation_report

        write_validation_report(
            Path(output),
            writer,
            manifest,
            found.predictions,
            found.groups,
            found.metrics,
            findings=result.findings,
            subgroups=result.subgroups,
            marker=result.marker,
        )
    return result


def _marker(
    name: str, manifest: Manifest, patients: Patients, found: Validation, options: DataOptions
) -> MarkerComparison:
    """The marker's cut-off follows the rule of the model's own threshold."""
    outcome = options.target or manifest.schema.target.name
    marker = read_marker(patients.table, name, options, outcome)
    sensitivity = manifest.recipe.threshold.params.get("at_least")
    return compare_marker(
        marker.column.name,
        marker.values,
        found.predictions,
        found.groups,
        sensitivity,
        answers=marker.column.categories,
    )
