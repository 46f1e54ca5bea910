"""Fit a recipe on a file, outside any study."""

from pathlib import Path

from pcos_automl.api.dataset import load_dataset
from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.infer.names import Header
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.errors import OptionError
from pcos_automl.model.export import require_free, save_model
from pcos_automl.model.fitted import Model, fit_model
from pcos_automl.model.folder import read_manifest
from pcos_automl.model.images import WEIGHTS
from pcos_automl.model.manifest import Origin
from pcos_automl.model.recalibration import to_prevalence
from pcos_automl.pipeline.recipe import Recipe


def _training_data(
    recipe: Recipe, data: str | Path | None, options: DataOptions, folder: Path | None = None
) -> Dataset:
    backbones = [recipe.backbone] if recipe.backbone else []
    if folder and (folder / WEIGHTS).is_file():
        backbones = [f"{name}={folder / WEIGHTS}" for name in backbones]
    dataset = load_dataset(None if data is None else Path(data), options, backbones)
    require_searchable(dataset)
    for name in recipe.required:
        Header(dataset.features().names).require(name, "The recipe")
    return dataset


def refit(
    recipe: Recipe,
    data: str | Path | None,
    options: DataOptions = NO_OPTIONS,
    seed: int = 0,
    folder: Path | None = None,
) -> Model:
    """Fit a recipe on all rows of a file, or of the demo cohort if `data` is None.

    A recipe that reads images takes its backbone's weights from the exported model in `folder`.
    """
    origin = Origin(seed=seed, data_options=options)
    return fit_model(recipe, _training_data(recipe, data, options, folder), origin)


def refit_model(
    model: str | Path, data: str | Path | None = None, *, output: str | Path, force: bool = False
) -> Model:
    """Fit the recipe of the model in a folder again, and write the result to `output`.

    A model that was recalibrated is moved to the prevalence that it had.
    """
    source, folder = Path(model), Path(output)
    manifest = read_manifest(source)
    if data is None and not manifest.synthetic:
        raise OptionError("Give the training data: pcos-automl refit MODEL DATA -o NEW_FOLDER.")
    require_free(folder, force=force)
    former = manifest.origin
    origin = Origin(seed=former.seed, data_options=former.data_options, rivals=former.rivals)
    dataset = _training_data(manifest.recipe, data, origin.data_options, source)
    fitted = fit_model(manifest.recipe, dataset, origin)
    if any(change.method != "none" for change in manifest.recalibrations):
        fitted = to_prevalence(fitted, manifest.prevalence)
    save_model(fitted, dataset, folder, force=force)
    return fitted
