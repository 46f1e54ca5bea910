"""Read new patients for a model that looks at images."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pcos_automl.data.audit.groups import connect
from pcos_automl.data.dataset import Block, Finding
from pcos_automl.data.images.audit import copy_findings
from pcos_automl.data.images.copies import find_sources
from pcos_automl.data.images.embedding import embed
from pcos_automl.data.images.files import is_image_name
from pcos_automl.data.images.network import load_network
from pcos_automl.data.images.scans import Scan, open_scan
from pcos_automl.data.images.source import folder_table, image_column, open_rows
from pcos_automl.data.options import DataOptions
from pcos_automl.data.patients import Patients, patients_from_table
from pcos_automl.data.read.files import read_table
from pcos_automl.data.schema import Imaging, Schema, image_feature_index
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError


def read_scanned_patients(
    path: Path, schema: Schema, options: DataOptions, *, allow_scale_shift: bool, labelled: bool
) -> Patients:
    """Read a folder, one image, or a table with the image column and the model's other columns."""
    assert schema.imaging
    imaging, record = schema.imaging, replace(schema, columns=schema.record)
    listed = path.is_dir() or is_image_name(path.name)
    if listed:
        table = folder_table(path, imaging.column, schema.target.name)
    else:
        table = read_table(path, options, [imaging.column])
    at = table.header.find(imaging.column)
    column = image_column(table, options) if at is None else table.names[at]
    if column is None:
        raise DataError(f"The model needs the paths of images in {quoted(imaging.column)}. Add it.")
    opened, unread = open_rows(table, column, path)
    # A table's predictions get pasted beside it, so no row may go missing from them.
    if unread and not (listed or labelled):
        raise DataError(f"{unread} Mend or remove those rows.")
    cells = table.text(column)
    by_name = {cells[row]: scan for row, scan in opened.items()}
    patients = patients_from_table(
        table.take(np.array(list(opened))),
        replace(record, identifiers=(*record.identifiers, column)),
        options,
        allow_scale_shift=allow_scale_shift,
        labelled=labelled,
    )
    names = patients.table.text(column)
    scans = tuple(by_name[name] for name in names)
    findings = [*patients.findings]
    if unread:
        findings.append(Finding("unreadable_images", f"{unread} They are left out."))
    groups = patients.groups
    if patients.labels is not None and groups is not None:
        # Copies would narrow the intervals as if they were more patients.
        sources = find_sources(scans)
        groups = connect([groups, sources], len(scans))
        findings += copy_findings(names, scans, sources, patients.labels)
    seen = image_features(imaging, scans)
    values = np.hstack([patients.values, seen.values[:, feature_positions(schema)]])
    return replace(
        patients,
        values=values,
        groups=groups,
        findings=tuple(findings),
        images=tuple(scan.path for scan in scans),
        scans=tuple(scan.digest for scan in scans),
    )


def image_features(imaging: Imaging, scans: Sequence[Scan]) -> Block:
    """All the features of a model's one backbone."""
    return embed(load_network(imaging.backbones[0]), scans)


def feature_positions(schema: Schema) -> list[int]:
    """Where the schema's image features, which follow its record, are among its backbone's."""
    return [image_feature_index(column.name) for column in schema.columns[len(schema.record) :]]


def add_image_features(frame: pd.DataFrame, imaging: Imaging) -> pd.DataFrame:
    """A DataFrame with a column of image paths, and the features of those images beside it."""
    if imaging.column not in getattr(frame, "columns", ()):
        raise DataError(f"Give a DataFrame with the paths of images in {quoted(imaging.column)}.")
    seen = image_features(imaging, [open_scan(Path(cell)) for cell in frame[imaging.column]])
    return pd.concat([frame, pd.DataFrame(seen.values, frame.index, seen.names)], axis=1)
