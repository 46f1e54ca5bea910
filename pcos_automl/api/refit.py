"""Fit a recipe on a file, outside any study."""

from pathlib import Path

from pcos_automl.api.dataset import load_dataset
from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.infer.names import Header
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.model.fitted import Model, fit_model
from pcos_automl.model.images import WEIGHTS
from pcos_automl.model.manifest import Origin
from pcos_automl.pipeline.recipe import Recipe


def training_data(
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
    return fit_model(recipe, training_data(recipe, data, options, folder), origin)
