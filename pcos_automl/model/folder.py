"""Open a model folder. Nothing in it is run."""

import hashlib
import json
import warnings
from dataclasses import replace
from pathlib import Path

from sklearn.exceptions import InconsistentVersionWarning

from pcos_automl.components.registry import META_LEARNERS
from pcos_automl.data.schema import Column
from pcos_automl.engine.versions import changed_libraries
from pcos_automl.errors import ModelError, import_library
from pcos_automl.model.archive import foreign_types, unpack
from pcos_automl.model.fitted import Model
from pcos_automl.model.format1 import upgraded
from pcos_automl.model.images import WEIGHTS, with_embedding, with_weights
from pcos_automl.model.manifest import FORMAT, Manifest
from pcos_automl.serial import from_json, from_plain

MANIFEST = "recipe.json"
PIPELINE = "pipeline.skops"
SCRIPT = "pipeline.py"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise ModelError(
            f"{folder} is no model: it has no {MANIFEST}. `pcos-automl export` makes one."
        )
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise ModelError(
                f"{folder} has format {fields['format']}, and this release reads up to {FORMAT}. "
                "Upgrade pcos-automl."
            )
        manifest = from_plain(Manifest, fields)
        return replace(manifest, schema=with_weights(manifest.schema, folder.resolve() / WEIGHTS))
    except (ValueError, KeyError, TypeError):
        raise damaged(path) from None


def damaged(path: Path) -> ModelError:
    return ModelError(f"{path} is damaged, missing or was edited. Export the model again.")


def load_model(folder: str | Path) -> Model:
    """Load an exported model, and check that it still gives the risks that it gave."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    _import_learners(manifest)
    content = _vetted(folder, manifest)
    try:
        with warnings.catch_warnings():
            # What counts is whether the risks are the same, and that is checked.
            warnings.simplefilter("ignore", InconsistentVersionWarning)
            pipeline = unpack(content)
            if manifest.format == 1:
                pipeline = upgraded(pipeline, manifest, folder)
            model = Model(manifest, pipeline)
            described = _is_described(model)
            works = described and model.passes_check()
    except Exception:  # A library of another version can fail in any way.
        described, works = True, False
    if not described:
        raise damaged(folder / MANIFEST)
    if not works:
        changed = changed_libraries(manifest.versions) or "their versions are the same"
        raise ModelError(
            f"The fitted model in {folder} does not work with the libraries installed "
            f"({changed}). {_refit_advice(folder, manifest)}"
        )
    return replace(model, pipeline=with_embedding(model.pipeline, manifest.schema))


def _import_learners(manifest: Manifest) -> None:
    """A library that does not load has a remedy of its own, and a refit would not help."""
    for step in (*manifest.recipe.learners, manifest.recipe.meta):
        path = META_LEARNERS[step.name].path if step.name in META_LEARNERS else None
        if (library := (path or "").partition(":")[0]).isidentifier():
            import_library(library)


def _vetted(folder: Path, manifest: Manifest) -> bytes:
    """The fitted pipeline's file, checked before any library builds an object from it."""
    path = folder / PIPELINE
    content = path.read_bytes() if path.is_file() else b""
    try:
        foreign = foreign_types(content)
    except Exception:  # It is no archive, or one of a later skops: the digest tells which.
        foreign = ""
    if foreign:
        raise ModelError(
            f"{path} is refused, as it holds a type that we do not trust: {foreign}. "
            + _refit_advice(folder, manifest)
        )
    if hashlib.sha256(content).hexdigest() != manifest.digest:
        raise damaged(path)
    return content


def _is_described(model: Model) -> bool:
    """Files are read by the manifest and DataFrames by the pipeline, so the two must agree."""
    manifest = model.manifest
    columns = from_json(tuple[Column, ...], model.pipeline["read"].columns)
    return (columns, model.classifier.threshold_) == (manifest.schema.columns, manifest.threshold)


def _refit_advice(folder: Path, manifest: Manifest) -> str:
    data = "" if manifest.synthetic else " TRAINING_DATA"
    return f'Refit it from its recipe: `pcos-automl refit "{folder}"{data} -o NEW_FOLDER`.'
