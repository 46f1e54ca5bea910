"""Read new patients by a model's own schema."""

import warnings
from collections.abc import Iterator, Sequence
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
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.read.cells import texts
from pcos_automl.data.read.files import read_table
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Column, Schema
from pcos_automl.data.shift import describe_shift
from pcos_automl.data.spelling import compact
from pcos_automl.data.wording import counted, named, quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints, Mask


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
        For each row, which of its cells are imputed, recomputed, unseen or out of range.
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

    Of `options`, these apply: sheet, separator, decimal, encoding; and with `labelled` also target,
    positive, negative, group and group_pattern, where the file differs from the training file.
    """
    options = replace(options, sheet=tuple(sheet) or options.sheet)
    table = read_table(path, options, [column.name for column in schema.columns])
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
    encoded = encode_columns(table, schema.columns)
    findings = [*table.findings, *_shifts(table, encoded, allow_scale_shift)]
    findings += [finding for column in encoded for finding in _column_findings(table, column)]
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
        _notes(encoded, len(table)),
        condensed(findings),
        labels,
        groups,
    )


def frame_values(
    frame: pd.DataFrame, columns: Sequence[Column], allow_scale_shift: bool = False
) -> Floats:
    """A DataFrame's matrix, checked as a file's is. Cells that cannot be read raise a warning."""
    table = table_of(frame, columns)
    encoded = encode_columns(table, columns)
    _shifts(table, encoded, allow_scale_shift)
    for column in (column for column in encoded if column.unread.any()):
        for finding in _column_findings(table, column):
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


def _shifts(table: Table, encoded: list[Encoded], allowed: bool) -> list[Finding]:
    used = [source for column in encoded if column.recomputed.any() for source in column.sources]
    shifts = list(dict.fromkeys(filter(None, (describe_shift(table, c) for c in encoded + used))))
    if shifts and not allowed:
        remedy = "Convert to the training file's units and codes, or pass --allow-scale-shift."
        raise DataError("\n".join([*shifts[:20], remedy]))
    return [Finding("scale_shift", message, caveat=True) for message in shifts]


def _column_findings(table: Table, encoded: Encoded) -> Iterator[Finding]:
    column, at = encoded.column, encoded.position
    name = quoted(column.name)
    if at is not None and compact(table.names[at]) != compact(column.name):
        yield Finding("renamed", f"{quoted(table.names[at])} was read as {name}.")
    if at is not None and encoded.unread.any():
        kind, what = (
            ("stray_text", "cells that are no finite number")
            if column.kind == "numeric"
            else ("unseen_category", "values unseen in training")
        )
        yield Finding(
            kind, f"{name} has {what}, read as missing: {table.quote(at, encoded.unread)}."
        )
    elif np.isnan(encoded.values).all():
        yield Finding("empty_column", f"{name} is empty in every row, and is imputed.")
    beyond = int(np.sum(_remarks(encoded).get("out of range", 0)))
    if beyond >= max(3, len(table) / 5):
        message = f"{name} is outside its training range in {beyond:,} rows. Check its unit."
        yield Finding("out_of_range", message)
    if count := int(encoded.recomputed.sum()):
        message = f"{name} was recomputed from {named(column.sources)} in {counted(count, 'row')}."
        yield Finding("recomputed", message)


def _remarks(encoded: Encoded) -> dict[str, Mask]:
    spread, values = encoded.column.spread, encoded.values
    remarks = {"imputed": np.isnan(values), "recomputed": encoded.recomputed}
    remarks["unreadable" if encoded.column.kind == "numeric" else "unseen"] = encoded.unread
    if spread:
        remarks["out of range"] = (values < spread.minimum) | (values > spread.maximum)
    return remarks


def _notes(encoded: list[Encoded], rows: int) -> list[str]:
    """Such as "imputed: AMH, TSH; out of range: Age". The work grows with the cells noted."""
    notes = np.full(rows, "", dtype=object)
    remarks = [(column.column.name, _remarks(column)) for column in encoded]
    for heading in ("imputed", "unseen", "unreadable", "out of range", "recomputed"):
        begun = np.zeros(rows, dtype=bool)
        for name, marked in remarks:
            if heading in marked and (cells := marked[heading]).any():
                notes[cells & begun] += f", {name}"
                notes[cells & ~begun] += f"; {heading}: {name}"
                begun |= cells
    return [note[2:] for note in notes]
