"""`pcos-automl refit`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.export import announce
from pcos_automl.errors import OptionError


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
    from pcos_automl.api.refit import training_data
    from pcos_automl.model.export import require_free, save_model
    from pcos_automl.model.fitted import fit_model
    from pcos_automl.model.folder import read_manifest
    from pcos_automl.model.manifest import Origin

    manifest = read_manifest(model)
    if data is None and not manifest.synthetic:
        raise OptionError("Give the training data: pcos-automl refit MODEL DATA -o NEW_FOLDER.")
    require_free(output, force=force)
    origin = Origin(seed=manifest.origin.seed, data_options=manifest.origin.data_options)
    dataset = training_data(manifest.recipe, data, origin.data_options, model)
    fitted = fit_model(manifest.recipe, dataset, origin)
    save_model(fitted, dataset, output, force=force)
    announce(fitted, output, as_json=as_json)
