"""`pcos-automl evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_some_data_options
from pcos_automl.cli.predict import FILE_OPTIONS, ReplaceFile
from pcos_automl.data.options import DataOptions

if TYPE_CHECKING:
    from pcos_automl.api.evaluate import Evaluation

LABELLED_OPTIONS = ("target", "positive", "negative", "group", "group_pattern", *FILE_OPTIONS)


@with_some_data_options(*LABELLED_OPTIONS)
def evaluate(
    model: options.ModelFolder,
    data: Annotated[Path, typer.Argument(help="An outside cohort, with its outcomes.")],
    subgroup: options.Subgroups = None,
    baseline: options.Baseline = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write a report: html or docx."),
    ] = None,
    force: ReplaceFile = False,
    allow_scale_shift: options.AllowScaleShift = False,
    as_json: options.AsJson = False,
    *,
    data_options: DataOptions,
) -> None:
    """Validate a model on labelled rows that it has not seen."""
    from pcos_automl.api.evaluate import evaluate_model
    from pcos_automl.cli.output import err, print_json

    result = evaluate_model(
        model,
        data,
        subgroup=subgroup or (),
        baseline=baseline,
        output=output,
        force=force,
        allow_scale_shift=allow_scale_shift,
        options=data_options,
    )
    if as_json:
        print_json(result.as_json())
    else:
        _show(result)
    if output:
        err.print(f"Wrote {output}")


def _show(result: "Evaluation") -> None:
    from pcos_automl.cli.output import out, table
    from pcos_automl.cli.summary import show_marker
    from pcos_automl.measures.outcome.metrics import METRICS
    from pcos_automl.report.subgroups import subgroup_table

    labels, manifest = result.predictions.labels, result.manifest
    out.print(
        f"{len(labels):,} rows, {labels.sum():,} positive; threshold {manifest.threshold:.4f}"
    )
    for caveat in result.caveats:
        out.print(caveat, style="bold")
    out.print()
    expected = manifest.expected
    table(
        ("Measure", "Here (95% interval)", "Expected"),
        [
            (METRICS[name].title, here, expected.get(name, "-"))
            for name, here in result.metrics.items()
        ],
    )
    if result.marker:
        show_marker(result.marker)
    for name, found in result.subgroups.items():
        out.print()
        table(*subgroup_table(name, found))
    for finding in result.findings:
        if not finding.caveat:
            out.print(f"- {finding.message}")
