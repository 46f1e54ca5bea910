"""What a model that reads images adds: its backbone's weights, and a step that runs them.

Everything here imports torch only for such a model.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.patients import Patients, patients_from_table, read_patients
from pcos_automl.data.read.frames import as_pandas
from pcos_automl.data.read.table import frame_table
from pcos_automl.data.schema import Schema
from pcos_automl.errors import DataError

WEIGHTS = "backbone.safetensors"


def keep_backbone(schema: Schema, name: str | None) -> Schema:
    """The schema with that backbone alone, or with none if it has no image feature left."""
    if not schema.imaging or len(schema.record) == len(schema.columns):
        return replace(schema, imaging=None)
    kept = tuple(backbone for backbone in schema.imaging.backbones if backbone.name == name)
    return replace(schema, imaging=replace(schema.imaging, backbones=kept))


def with_weights(schema: Schema, path: Path) -> Schema:
    """The schema with its backbone's weights read from `path`."""
    if not schema.imaging:
        return schema
    moved = tuple(replace(backbone, weights=str(path)) for backbone in schema.imaging.backbones)
    return replace(schema, imaging=replace(schema.imaging, backbones=moved))


def weight_files(schema: Schema) -> dict[str, bytes]:
    """The weights go with the model, so that it works offline and on another machine."""
    if not schema.imaging:
        return {}
    from pcos_automl.data.images.network import load_network

    return {WEIGHTS: load_network(schema.imaging.backbones[0]).weights()}


def with_embedding(pipeline: Pipeline, schema: Schema) -> Pipeline:
    """The pipeline, taking image paths in place of image features."""
    if not schema.imaging:
        return pipeline
    from pcos_automl.data.images.patients import add_image_features

    step = FunctionTransformer(add_image_features, kw_args={"imaging": schema.imaging})
    return Pipeline([("embed", step), *pipeline.steps])


def read_for_model(
    data: str | Path | pd.DataFrame,
    schema: Schema,
    *,
    allow_scale_shift: bool = False,
    labelled: bool = False,
    options: DataOptions = NO_OPTIONS,
) -> Patients:
    """Read the patients in a table or, if the schema has images, also in a folder or an image."""
    if not isinstance(data, str | Path):
        if schema.imaging:
            raise DataError("This model reads images. Give their folder, or a file of their paths.")
        return patients_from_table(
            frame_table(as_pandas(data)),
            schema,
            options,
            allow_scale_shift=allow_scale_shift,
            labelled=labelled,
        )
    path = Path(data)
    if not schema.imaging:
        return read_patients(
            path, schema, allow_scale_shift=allow_scale_shift, labelled=labelled, options=options
        )
    from pcos_automl.data.images.patients import read_scanned_patients

    return read_scanned_patients(
        path, schema, options, allow_scale_shift=allow_scale_shift, labelled=labelled
    )
