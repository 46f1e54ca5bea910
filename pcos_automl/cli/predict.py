"""`pcos-automl predict`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_some_data_options
from pcos_automl.data.options import DataOptions

FILE_OPTIONS = ("sheet", "separator", "decimal", "encoding", "no_header")
ReplaceFile = Annotated[bool, typer.Option("--force", help="Replace whatever file is at -o.")]


@with_some_data_options(*FILE_OPTIONS)
def predict(
    model: options.ModelFolder,
    data: Annotated[Path, typer.Argument(help="A table with the model's columns, or images.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="csv, tsv or xlsx. Default: print CSV."
        ),
    ] = None,
    interval: Annotated[
        bool,
        typer.Option("--interval", help="Add each risk's 95% interval. For an additive model."),
    ] = False,
    allow_scale_shift: options.AllowScaleShift = False,
    force: ReplaceFile = False,
    *,
    data_options: DataOptions,
) -> None:
    """Give each row its identifiers, probability, prediction and notes."""
    from pcos_automl.api.predict import predict_risks
    from pcos_automl.data.output import print_table

    result = predict_risks(
        model,
        data,
        output=output,
        interval=interval,
        force=force,
        allow_scale_shift=allow_scale_shift,
        options=data_options,
    )
    if output is None:
        print_table(result.table)
    for message in (*(finding.message for finding in result.findings), *result.caveats):
        typer.echo(message, err=True)
