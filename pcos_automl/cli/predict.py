"""`pcos-automl predict`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_some_data_options
from pcos_automl.data.options import DataOptions
from pcos_automl.errors import OptionError


@with_some_data_options("sheet", "separator", "decimal", "encoding")
def predict(
    model: options.ModelFolder,
    data: Annotated[Path, typer.Argument(help="A table with the model's columns, or images.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="csv, tsv or xlsx. Default: print CSV."
        ),
    ] = None,
    allow_scale_shift: options.AllowScaleShift = False,
    force: Annotated[bool, typer.Option("--force", help="Replace any file at -o.")] = False,
    *,
    data_options: DataOptions,
) -> None:
    """Give each row its identifiers, probability, prediction and notes."""
    from pcos_automl.data.output import TABLE_SUFFIXES, Writer, print_table
    from pcos_automl.model.folder import load_model
    from pcos_automl.model.images import read_for_model
    from pcos_automl.model.prediction import prediction_table

    if output and output.exists() and data.exists() and output.samefile(data):
        raise OptionError(f"-o would overwrite the patients' file {data}. Name another.")
    writer = Writer("predict", force)
    writer.check(output, TABLE_SUFFIXES)
    loaded = load_model(model)
    schema = loaded.manifest.schema
    patients = read_for_model(
        data, schema, allow_scale_shift=allow_scale_shift, options=data_options
    )
    table = prediction_table(loaded, patients)
    if output:
        writer.write_table(table, output)
    else:
        print_table(table)
    for message in (*(finding.message for finding in patients.findings), *loaded.manifest.caveats):
        typer.echo(message, err=True)
