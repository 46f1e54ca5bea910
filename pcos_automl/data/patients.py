"""Read new patients by a model's own schema."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from pcos_automl.data.audit.findings import condensed
from pcos_automl.data.audit.groups import connect, patient_links
from pcos_automl.data.audit.identifiers import Role, role_by_name
from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.encoding import Encoded, as_matrix, encode_columns, table_of
from pcos_automl.data.infer.parsing import parse
from pcos_automl.data.infer.target import choose_classes, left_out, outcomes
from pcos_automl.data.notes import column_findings, lost_cells, row_notes
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.read.cells import texts
from pcos_automl.data.read.files import read_table
from pcos_automl.data.read.frames import as_pandas
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Column, Schema
from pcos_automl.data.shift import describe_shift
from pcos_automl.data.spelling import compact
from pcos_automl.data.wording import for_python, named, quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Patients:
    """The rows of a file, ready for a model.

    Attributes
    ----------
    table
        The same rows with all of the file's columns, for `encode_table` and `Table.text`.
    values
        A column for each of the schema's.
    identifiers
        The identifier columns that the file has, as they were typed.
    notes
        For each row, which of its cells are imputed, and which were not read just as typed.
    labels, groups
        As in a dataset; None unless labels were asked for.
    images, scans
        For a model that reads images: each row's file, and the digest of its pixels.
    """

    table: Table
    values: Floats
    identifiers: pd.DataFrame
    notes: list[str]
    findings: tuple[Finding, ...]
    labels: Ints | None = None
    groups: Ints | None = None
    images: tuple[Path, ...] = ()
    scans: tuple[str, ...] = ()


def read_patients(
    path: Path | str,
    schema: Schema,
    *,
    sheet: tuple[str, ...] = (),
    allow_scale_shift: bool = False,
    labelled: bool = False,
    options: DataOptions = NO_OPTIONS,
) -> Patients:
    """Read a file's rows, one to one, or with `labelled` those that have an outcome.

    Of `options`, these apply: sheet, no_header, separator, decimal, encoding; and with `labelled`
    also target, positive, negative, group and group_pattern, where the file differs from training.
    """
    options = replace(options, sheet=tuple(sheet) or options.sheet)
    table = read_table(path, options, [column.feature for column in schema.columns])
    return patients_from_table(
        table, schema, options, allow_scale_shift=allow_scale_shift, labelled=labelled
    )


def patients_from_table(
    table: Table, schema: Schema, options: DataOptions, *, allow_scale_shift: bool, labelled: bool
) -> Patients:
    """As `read_patients`, for a table that is already read."""
    labels = groups = None
    if labelled:
        table, labels = _labelled_rows(table, schema, options)
    encoded, shifts = _encode(table, schema.columns, allow_scale_shift)
    findings = [*table.findings, *shifts]
    findings += dict.fromkeys(found for own in encoded for found in column_findings(table, own))
    roles = _identifiers(table, schema, {column.position for column in encoded})
    if labelled:
        if not options.group and schema.group and table.header.find(schema.group) is not None:
            options = replace(options, group=schema.group, group_pattern=schema.group_pattern)
        links, about_patients = patient_links(table, roles, options)
        groups = connect(links, len(table))
        findings += about_patients
    identifiers = {table.names[at]: texts(table.cells[at]) for at in roles}
    return Patients(
        table,
        as_matrix([column.values for column in encoded], len(table)),
        pd.DataFrame(identifiers, index=range(len(table)), dtype="str"),
        row_notes(encoded, len(table)),
        condensed(findings),
        labels,
        groups,
    )


def frame_values(
    frame: pd.DataFrame, columns: Sequence[Column], allow_scale_shift: bool = False
) -> Floats:
    """A DataFrame's matrix, checked as a file's is. Cells that count as missing raise a warning."""
    try:
        table = table_of(as_pandas(frame), columns)
        encoded, _ = _encode(table, columns, allow_scale_shift)
    except DataError as error:
        raise DataError(for_python(str(error))) from None
    for finding in dict.fromkeys(found for own in encoded for found in lost_cells(table, own)):
        warnings.warn(finding.message, stacklevel=2)
    return as_matrix([column.values for column in encoded], len(table))


def _labelled_rows(table: Table, schema: Schema, options: DataOptions) -> tuple[Table, Ints]:
    target = schema.target
    if not options.target and table.header.find(target.name) is None:
        raise DataError(
            f"The outcome column {quoted(target.name)} is absent. Name it with --target."
        )
    at = table.header.require(options.target or target.name, "--target")
    cells = parse(table, at, unit="").labels()
    if options.positive or options.negative:
        target = choose_classes(table.names[at], cells, options)
    values = outcomes(target, cells)
    kept = np.flatnonzero(~np.isnan(values))
    # 1/2 in place of 0/1 leaves one class, and it may be the wrong one.
    if len(np.unique(values[kept])) < 2:
        raise DataError(
            f"{quoted(table.names[at])} must hold both {named(target.positive)} and "
            f"{named(target.negative)}, but its labels are {named(cells.spellings) or 'empty'}. "
            "If it is coded another way, pass --positive."
        )
    table = replace(table, findings=(*table.findings, *left_out(target, cells, values)))
    return table.take(kept), values[kept].astype(np.int64)


def _identifiers(table: Table, schema: Schema, features: set[int | None]) -> dict[int, Role]:
    trained = {compact(name) for name in schema.identifiers}
    roles = {
        at: role_by_name(name) or ("code" if compact(name) in trained else None)
        for at, name in enumerate(table.names)
        if at not in features
    }
    return {at: role for at, role in roles.items() if role}


def _encode(
    table: Table, columns: Sequence[Column], allow_scale_shift: bool
) -> tuple[list[Encoded], list[Finding]]:
    """The columns, and how any differs from training. Unless that is allowed, it is an error."""
    encoded = encode_columns(table, columns)
    sources = [source for own in encoded for source in own.sources if _is_needed(source, own)]
    shifts = {
        own.column.name: said for own in encoded + sources if (said := describe_shift(table, own))
    }
    messages = list(dict.fromkeys(shifts.values()))
    if shifts and not allow_scale_shift:
        remedy = "Convert to the training file's units and codes, or pass --allow-scale-shift."
        raise DataError("\n".join([*messages[:20], remedy]))
    if shifts:
        encoded = encode_columns(table, columns, trusted=list(shifts))
    features = {own.column.feature: None for own in encoded + sources if own.column.name in shifts}
    caveat = "is on a different scale than in training, or in other codes, and was used as it is."
    return encoded, [
        Finding("scale_shift", f"{quoted(name)} {caveat}", caveat=True, column=name, shareable=True)
        for name in features
    ]


def _is_needed(source: Encoded, derived: Encoded) -> bool:
    """Whether a source has numbers in rows where the derived column has none of its own."""
    return bool((np.isnan(derived.reading.values) & ~np.isnan(source.reading.numbers)).any())
