"""What a dataset is made from: a file, a folder of images, a DataFrame or the demo cohort."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.cohort import dataset_from_frame, dataset_from_table
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.demo import demo_frame
from pcos_automl.data.images.source import image_column, read_source
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.schema import Target
from pcos_automl.measures.arrays import Ints
from pcos_automl.measures.folds import FOLDS

if TYPE_CHECKING:
    from pcos_automl.data.images.cohort import ScanCohort

_GROUPS = "groups"


@dataclass(frozen=True, eq=False)
class LabelledFrame:
    """What `PipelineSearch.fit` was given. `named` is False for a bare array."""

    features: pd.DataFrame
    labels: Ints
    groups: NDArray[np.generic] | None
    target: Target
    named: bool


Data: TypeAlias = str | Path | LabelledFrame | None


@dataclass(frozen=True, eq=False)
class AuditedRows:
    """An audited dataset, the positions of its rows in the source's table, and their scans."""

    dataset: Dataset
    positions: Ints
    scan_cohort: "ScanCohort | None" = None


@dataclass(frozen=True, eq=False)
class Source:
    """A table, and a function that types and audits the rows at some of its positions."""

    table: Table
    read: Callable[[Ints, DataOptions], AuditedRows]


def open_source(data: Data, options: DataOptions) -> Source:
    """Open `data`. None stands for the demo cohort."""
    if data is None:
        table = frame_table(demo_frame(), "demo")
        return Source(table, partial(_read_demo, table))
    if isinstance(data, LabelledFrame):
        table = frame_table(data.features)
        if image_column(table, options) is None:
            return Source(table, partial(_read_frame, data))
        return Source(table, partial(_read_frame_of_images, data))
    table = read_source(Path(data), options)
    if image_column(table, options) is None:
        return Source(table, partial(_read_table, table))
    return Source(table, partial(_read_images, Path(data), table))


def _read_table(table: Table, positions: Ints, options: DataOptions) -> AuditedRows:
    dataset, kept = dataset_from_table(table.take(positions), options)
    return AuditedRows(dataset, positions[kept])


def _read_demo(table: Table, positions: Ints, options: DataOptions) -> AuditedRows:
    reading = _read_table(table, positions, options)
    return replace(reading, dataset=replace(reading.dataset, synthetic=True))


def _read_images(path: Path, table: Table, positions: Ints, options: DataOptions) -> AuditedRows:
    from pcos_automl.data.images.cohort import read_scan_cohort

    scan_cohort = read_scan_cohort(path, table.take(positions), options)
    return AuditedRows(scan_cohort.dataset, positions[scan_cohort.rows], scan_cohort)


def _read_frame(given: LabelledFrame, positions: Ints, options: DataOptions) -> AuditedRows:
    groups = None if given.groups is None else given.groups[positions]
    rows, labels = given.features.iloc[positions], given.labels[positions]
    dataset = _with_target(dataset_from_frame(rows, labels, groups, options), given.target)
    return AuditedRows(dataset if given.named else _without_stops(dataset), positions)


def _read_frame_of_images(
    given: LabelledFrame, positions: Ints, options: DataOptions
) -> AuditedRows:
    """The frame as the table that a file would be, with paths from the working folder."""
    frame = given.features.assign(**{given.target.name: given.labels})
    options = replace(options, positive=("1",), negative=("0",))
    if given.groups is not None:
        frame[_GROUPS], options = given.groups, replace(options, group=_GROUPS)
    reading = _read_images(Path.cwd() / "X", frame_table(frame), positions, options)
    return replace(reading, dataset=_with_target(reading.dataset, given.target))


def _with_target(dataset: Dataset, target: Target) -> Dataset:
    return replace(dataset, schema=replace(dataset.schema, target=target))


def _without_stops(dataset: Dataset) -> Dataset:
    """scikit-learn's contract is that tiny or separable arrays can be fitted, so only warn."""
    fewest = min(len(np.unique(dataset.groups[dataset.labels == label])) for label in (0, 1))
    # With three patients of a class, one is left when two folds are held out.
    if fewest < 3 or dataset.groups.max() < FOLDS or not dataset.schema.columns:
        require_searchable(dataset)
    findings = (replace(f, blocking=False, caveat=f.caveat or f.blocking) for f in dataset.findings)
    return replace(dataset, findings=tuple(findings))
