"""`pcos-automl recalibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_some_data_options
from pcos_automl.cli.evaluate import LABELLED_OPTIONS
from pcos_automl.data.options import DataOptions


@with_some_data_options(*LABELLED_OPTIONS)
def recalibrate(
    model: options.ModelFolder,
    data: Annotated[
        Path | None, typer.Argument(help="The new clinic's patients, with their outcomes.")
    ] = None,
    *,
    output: options.NewFolder,
    prevalence: Annotated[
        float | None,
        typer.Option(metavar="P", help="The share of its patients with the outcome, such as 0.08."),
    ] = None,
    sensitivity: Annotated[
        float | None,
        typer.Option(metavar="S", help="Set the threshold that finds this share of cases."),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="T", help="Call a risk positive from this value on.")
    ] = None,
    force: options.Force = False,
    allow_scale_shift: options.AllowScaleShift = False,
    as_json: options.AsJson = False,
    data_options: DataOptions,
) -> None:
    """Write a model for another clinic, or with another threshold."""
    from pcos_automl.api.recalibrate import recalibrate_model
    from pcos_automl.cli.output import out, print_json, table
    from pcos_automl.measures.outcome.metrics import METRICS

    result = recalibrate_model(
        model,
        data,
        output=output,
        prevalence=prevalence,
        sensitivity=sensitivity,
        threshold=threshold,
        force=force,
        allow_scale_shift=allow_scale_shift,
        options=data_options,
    )
    if as_json:
        print_json(result.as_json())
        return
    manifest = result.model.manifest
    out.print(f"Wrote {output}, with a threshold of {manifest.threshold:.4f}.")
    for change in result.changes:
        out.print(" ".join(change.describe()))
    if manifest.expected:
        measured_here = any(change.performance for change in manifest.recalibrations)
        source = "cross-validation on the new rows" if measured_here else "the study"
        out.print(f"\nThe figures that apply to this model, from {source}:")
        table(
            ("Measure", "Estimate (95% interval)"),
            [(METRICS[name].title, figure) for name, figure in manifest.expected.items()],
        )
    else:
        out.print("No estimate of performance applies to this model.")
    for message in (*(finding.message for finding in result.findings), *manifest.caveats):
        out.print(f"- {message}")
