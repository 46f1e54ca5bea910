"""From a folder of images, or a table that names them, to an audited dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from pcos_automl.data.audit.findings import condensed, require_searchable, size_findings
from pcos_automl.data.audit.groups import connect
from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.dataset import TABLE, Block, Dataset, Finding
from pcos_automl.data.images.audit import (
    OVERRIDES,
    copy_findings,
    patient_findings,
    scarcity_findings,
    shortcut_findings,
)
from pcos_automl.data.images.augmentation import COPIES
from pcos_automl.data.images.backbones import parse_backbones
from pcos_automl.data.images.copies import find_sources
from pcos_automl.data.images.scans import Scan
from pcos_automl.data.images.source import CLASS, image_column, open_rows, read_source
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Imaging
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints

# A patient's record repeats for each of her scans, and the copies change the count of patients.
_NOT_FOR_IMAGES = ("duplicates", "alike_rows", "resampled", "too_few")


@dataclass(frozen=True, eq=False)
class ScanCohort:
    """An audited dataset with no image features yet, each row's scan and its place in the table."""

    dataset: Dataset
    column: str
    scans: list[Scan]
    rows: Ints


def read_image_dataset(
    path: Path | str, options: DataOptions = NO_OPTIONS, backbones: Sequence[str] = ()
) -> Dataset:
    """Read, audit and embed. Findings that stop a search are raised before the embedding."""
    path = Path(path)
    return embed_scan_cohort(read_scan_cohort(path, read_source(path, options), options), backbones)


def read_scan_cohort(path: Path, table: Table, options: DataOptions = NO_OPTIONS) -> ScanCohort:
    """Audit the images that `table`, read from `path`, names. Blocking findings are not raised."""
    column = image_column(table, options)
    if column is None:
        raise DataError(f"{path} names no images. Give a folder, or a table with their paths.")
    if path.is_dir() and len(set(table.text(CLASS)) - {""}) < 2:
        raise DataError(
            f"{path} must have a subfolder of images for each class, such as pcos/ and normal/. "
            "They may lie under train/, val/ and test/."
        )
    opened, unread = open_rows(table, column, path)
    overrides = set(options.keep) & set(OVERRIDES)
    options = replace(options, keep=tuple(name for name in options.keep if name not in overrides))
    readable = np.array(list(opened))
    dataset, labelled = dataset_from_table(table.take(readable), options, codes=[column])
    rows, labels = readable[labelled], dataset.labels
    scans = [opened[row] for row in rows]
    digests = tuple(scan.digest for scan in scans)

    sources = find_sources(scans)
    patients = dataset.groups
    dataset = replace(dataset, groups=connect([patients, sources], len(rows)))
    scarcity = list(scarcity_findings(sources, labels, overrides))
    findings = [
        *shortcut_findings(dataset, scans, overrides),
        *scarcity,
        *([Finding("unreadable_images", f"{unread} They are left out.")] if unread else []),
        *patient_findings(dataset),
        *copy_findings(table.take(rows).text(column), scans, sources, labels),
        *(finding for finding in dataset.findings if finding.kind not in _NOT_FOR_IMAGES),
    ]
    if any(finding.caveat for finding in scarcity):
        identical = pd.factorize(np.array(digests))[0]
        dataset = replace(dataset, groups=connect([patients, identical], len(rows)))
    if not any(finding.blocking for finding in scarcity):
        findings += size_findings(dataset)
    dataset = replace(
        dataset,
        schema=replace(dataset.schema, imaging=Imaging(column, ())),
        dropped=tuple(gone for gone in dataset.dropped if gone.name != column),
        findings=condensed(findings),
        scans=digests,
    )
    return ScanCohort(dataset, column, scans, rows)


def embed_scan_cohort(scan_cohort: ScanCohort, backbones: Sequence[str] = ()) -> Dataset:
    """Add a block of features for each backbone, and rows for the augmented copies."""
    dataset, wanted = scan_cohort.dataset, parse_backbones(backbones)
    require_searchable(dataset)
    # Imported here because the audit alone does not need torch, which takes seconds to load.
    from pcos_automl.data.images.embedding import embed
    from pcos_automl.data.images.network import load_network

    networks = list(map(load_network, wanted))
    parents = np.tile(np.arange(len(scan_cohort.scans)), COPIES)
    record = dataset.blocks[TABLE]
    blocks = {TABLE: Block(record.columns, np.vstack([record.values, record.values[parents]]))}
    blocks |= {
        network.backbone.name: embed(network, scan_cohort.scans, COPIES) for network in networks
    }
    imaging = Imaging(scan_cohort.column, tuple(network.backbone for network in networks))
    schema = replace(dataset.schema, imaging=imaging)
    return replace(dataset, schema=schema, blocks=blocks, parents=parents)
