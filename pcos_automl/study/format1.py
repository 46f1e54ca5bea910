"""Recognise the command that began a format 1 study, although reading and spaces have changed."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import yaml

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.matching import agreeing_columns
from pcos_automl.errors import StudyError
from pcos_automl.space.definition import Space, bundled_spaces
from pcos_automl.study.header import StudyHeader, changed_options
from pcos_automl.study.study import Study, mismatch

SpaceSource: TypeAlias = str | Path | Mapping[str, Any]

# Format 1 did not record a space's name. This is how each bundled space's description began.
_BUNDLED = {
    "default": "Every component that needs no extra.",
    "eefoa": "PPCA, IQR clipping, SMOTE,",
    "images": "Frozen image features, alone",
    "logistic": "One logistic regression,",
    "mlp": "The default space with a neural network",
    "pca-stack": "SMOTE, chi-square, PCA or RFE,",
    "quick": "Only the cheapest learners",
    "smoteenn": "SMOTEENN, the top 30",
    "swiss": "SVM-SMOTE, an ensemble selector,",
    "ultrasound": "Frozen image features into the stack",
}


def stored_space_name(space: Space) -> str:
    starts = _BUNDLED.items()
    return next((name for name, start in starts if space.description.startswith(start)), "custom")


def require_same_command(
    study: Study, given: StudyHeader, dataset: Dataset, space: SpaceSource
) -> None:
    """Refuse a search that is not the one that began the study, or that now finds it to leak."""
    # Imported here because it loads pandas and the readers, which listing studies can do without.
    from pcos_automl.study.missed_leaks import missed_leaks

    header, stored = study.header, study.store.dataset()
    # The scheme of folds is no option: each release has its own.
    changed = [o for o in changed_options(header.settings, given.settings) if o != "--scheme"]
    if "--space" in changed and _is_same_space(header.settings.space, given.settings.space, space):
        changed.remove("--space")
    changed += changed_options(header.validation, given.validation)
    # Today's audit may ask for a --keep that changes no column, such as `resampled`.
    columns = {*header.data_options.keep, *(column.name for column in stored.dropped)}
    keep = tuple(name for name in given.data_options.keep if name in columns)
    changed += changed_options(header.data_options, replace(given.data_options, keep=keep))
    if changed or not _is_same_table(stored, dataset):
        raise mismatch(study.name, f"another {changed[0]}" if changed else "other data")
    if leaks := missed_leaks(stored, dataset):
        raise StudyError(
            f"The release that began study {study.name!r} missed a leak: {leaks}. Its figures are "
            "probably too high. Give another --study to start afresh."
        )


def _is_same_space(stored: Space, given: Space, source: SpaceSource) -> bool:
    """Whether `source` named the stored space, although the bundled spaces have changed since."""
    if source in bundled_spaces():
        return stored_space_name(stored) == source
    stated = source if isinstance(source, Mapping) else yaml.safe_load(Path(source).read_bytes())
    own = stated.keys() - {"extends"}
    return "extends" in stated and all(getattr(stored, k) == getattr(given, k) for k in own)


def _is_same_table(stored: Dataset, dataset: Dataset) -> bool:
    """Whether two readings are of one table. Either may leave out cells that the other reads."""

    def headers(own: Dataset) -> set[str]:
        features = (column.feature for column in own.blocks[TABLE].columns)
        return {*features, *(column.name for column in own.dropped)}

    return (
        np.array_equal(stored.labels, dataset.labels)
        and (stored.scans, stored.backbones) == (dataset.scans, dataset.backbones)
        and headers(stored) == headers(dataset)
        and all(agreeing_columns(stored, dataset).values())
    )
