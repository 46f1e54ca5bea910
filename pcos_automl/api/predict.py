"""Give risks to new patients."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.output import TABLE_SUFFIXES, Writer
from pcos_automl.errors import OptionError
from pcos_automl.model.folder import load_model
from pcos_automl.model.images import read_for_model
from pcos_automl.model.prediction import prediction_table, unknown_findings


@dataclass(frozen=True, eq=False)
class PatientRisks:
    """What `predict_risks` found.

    Attributes
    ----------
    table
        A row for each patient: identifiers, probability, prediction, notes, and low and high if
        they were asked for. All but the first and the notes are empty where too little is known.
    caveats
        What must be said wherever this model's risks are shown.
    """

    table: pd.DataFrame
    findings: tuple[Finding, ...]
    caveats: tuple[str, ...]


def predict_risks(
    model: str | Path,
    data: str | Path | pd.DataFrame,
    *,
    output: str | Path | None = None,
    interval: bool = False,
    force: bool = False,
    allow_scale_shift: bool = False,
    options: DataOptions = NO_OPTIONS,
) -> PatientRisks:
    """Apply the model in a folder to a file or a DataFrame, as `pcos-automl predict` does.

    `output` is a csv, tsv or xlsx file for the table. `interval` needs an additive model.
    """
    folder, writer = Path(model), Writer("predict", force)
    path = None if output is None else Path(output)
    if path and isinstance(data, str | Path) and _is_same_file(path, Path(data)):
        raise OptionError(f"-o would overwrite the patients' file {data}. Name another.")
    writer.check(path, TABLE_SUFFIXES)
    loaded, ranges = load_model(folder), None
    if interval:
        from pcos_automl.model.calculator.interval import load_interval

        ranges = load_interval(folder, loaded)
    patients = read_for_model(
        data, loaded.manifest.schema, allow_scale_shift=allow_scale_shift, options=options
    )
    assessed = loaded.assess(patients.values)
    table = prediction_table(loaded, patients, assessed.given)
    if ranges:
        low, high = ranges.around(patients.values, assessed.given)
        table = table.assign(low=low, high=high)
    if path:
        writer.write_table(table, path)
    findings = unknown_findings(loaded, patients.values, assessed.withheld)
    return PatientRisks(table, (*patients.findings, *findings), loaded.manifest.caveats)


def _is_same_file(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)
