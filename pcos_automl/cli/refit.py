"""`pcos-automl refit`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.export import announce


def refit(
    model: options.ModelFolder,
    data: Annotated[
        Path | None, typer.Argument(help="The training data. A demo model needs none.")
    ] = None,
    *,
    output: options.NewFolder,
    force: options.Force = False,
    as_json: options.AsJson = False,
) -> None:
    """Fit a model's recipe again, with the libraries that are installed now."""
    from pcos_automl.api.refit import refit_model

    fitted = refit_model(model, data, output=output, force=force)
    announce(fitted, output, as_json=as_json)
    if fitted.manifest.recalibrations:
        typer.echo(
            "The former model was recalibrated, so this one was moved to the same prevalence, "
            f"{fitted.manifest.prevalence:.1%}. Recalibrate it again if you have local rows.",
            err=True,
        )
