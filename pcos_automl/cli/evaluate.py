"""`pcos-automl evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_some_data_options
from pcos_automl.data.options import DataOptions


@with_some_data_options(
    "target",
    "positive",
    "negative",
    "group",
    "group_pattern",
    "sheet",
    "separator",
    "decimal",
    "encoding",
)
def evaluate(
    model: options.ModelFolder,
    data: Annotated[Path, typer.Argument(help="An outside cohort, with its outcomes.")],
    subgroup: options.Subgroups = None,
    allow_scale_shift: options.AllowScaleShift = False,
    as_json: options.AsJson = False,
    *,
    data_options: DataOptions,
) -> None:
    """Validate a model on labelled rows that it has not seen."""
    from pcos_automl.cli.output import out, print_json, table
    from pcos_automl.measures.outcome.metrics import METRICS
    from pcos_automl.model.folder import load_model
    from pcos_automl.model.images import read_for_model
    from pcos_automl.model.prediction import validate
    from pcos_automl.report.subgroups import subgroup_table, subgroups, table_column

    loaded = load_model(model)
    manifest = loaded.manifest
    patients = read_for_model(
        data,
        manifest.schema,
        allow_scale_shift=allow_scale_shift,
        labelled=True,
        options=data_options,
    )
    columns = [table_column(patients.table, manifest.schema, name) for name in subgroup or ()]
    result = validate(loaded, model, patients)
    findings, labels = [*patients.findings, *result.findings], result.predictions.labels
    assert patients.groups is not None
    parts = {by.column.name: subgroups(by, result.predictions, patients.groups) for by in columns}
    if as_json:
        print_json(
            {
                "rows": len(labels),
                "positives": int(labels.sum()),
                "threshold": manifest.threshold,
                **{name: asdict(figure) for name, figure in result.metrics.items()},
                "subgroups": {name: [*map(asdict, found)] for name, found in parts.items()},
                "trained_on": result.trained_on,
                "findings": [{"kind": found.kind, "message": found.message} for found in findings],
                "caveats": [*manifest.caveats, *(f.message for f in findings if f.caveat)],
            }
        )
        return
    out.print(
        f"{len(labels):,} rows, {labels.sum():,} positive; threshold {manifest.threshold:.4f}\n"
    )
    expected = manifest.origin.estimate or {}
    table(
        ("Measure", "Here (95% interval)", "Expected from the study"),
        [
            (METRICS[name].title, here, expected.get(name, "-"))
            for name, here in result.metrics.items()
        ],
    )
    for name, found in parts.items():
        out.print()
        table(*subgroup_table(name, found))
    for message in (*(finding.message for finding in findings), *manifest.caveats):
        out.print(f"- {message}")
