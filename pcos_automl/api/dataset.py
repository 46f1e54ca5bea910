"""From DATA to the dataset that a study learns from, and the rows that are kept from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcos_automl.api.source import AuditedRows, Data, Source, open_source
from pcos_automl.data.audit.groups import connect
from pcos_automl.data.dataset import Dataset, Finding
from pcos_automl.data.dates import date_ranks
from pcos_automl.data.hold_out import HeldRows, rows_to_hold_out
from pcos_automl.data.infer.encoding import encode_table
from pcos_automl.data.marker import read_marker
from pcos_automl.data.options import DataOptions
from pcos_automl.data.patients import patients_from_table
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Column
from pcos_automl.data.validation import NO_VALIDATION, ValidationOptions
from pcos_automl.data.wording import counted, quoted
from pcos_automl.measures.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Cohort:
    """A study's rows, and the options that they were read with, spelled as the table spells."""

    dataset: Dataset
    held: HeldRows | None
    options: DataOptions
    validation: ValidationOptions
    marker: Column | None


def load_dataset(
    data: Data, options: DataOptions, backbones: Sequence[str] = (), *, embed: bool = True
) -> Dataset:
    """Read a table or images, or generate the demo cohort for None.

    Without `embed`, images are audited but not turned into features.
    """
    return load_cohort(data, options, backbones=backbones, embed=embed).dataset


def load_cohort(
    data: Data,
    options: DataOptions,
    validation: ValidationOptions = NO_VALIDATION,
    seed: int = 0,
    *,
    backbones: Sequence[str] = (),
    embed: bool = True,
) -> Cohort:
    """As `load_dataset`, with the dates, the marker and the hold-out that `validation` asks for."""
    source = open_source(data, options)
    table, dates = source.table, None
    if validation.date:
        dates = date_ranks(table, validation.date)
        name = table.names[table.header.require(validation.date, "--date")]
        options, validation = _without_date(options, table, name), replace(validation, date=name)
    reading = whole = source.read(np.arange(len(table)), options)
    held = None
    if validation.hold_out:
        labels, groups = whole.dataset.labels, whole.dataset.groups
        own_dates = None if dates is None else dates[whole.positions]
        held = rows_to_hold_out(validation.hold_out, labels, groups, own_dates, seed)
        reading = _read_without(held, whole, source, options)
    dataset = replace(reading.dataset, file_rows=table.rows[reading.positions])
    if dates is not None:
        dataset = _with_dates(dataset, dates[reading.positions], str(validation.date))
    marker = None
    if validation.baseline:
        outcome = dataset.schema.target.name
        typed = read_marker(table.take(reading.positions), validation.baseline, options, outcome)
        dataset, marker = replace(dataset, marker=typed.values), typed.column
        validation = replace(validation, baseline=marker.name)
    if reading.scan_cohort and embed:
        from pcos_automl.data.images.cohort import embed_scan_cohort

        dataset = embed_scan_cohort(replace(reading.scan_cohort, dataset=dataset), backbones)
    rows = None if held is None else _held_rows(held, whole, table, dataset, marker, options)
    return Cohort(dataset, rows, options, validation, marker)


def _without_date(options: DataOptions, table: Table, name: str) -> DataOptions:
    """A date, even as a number, is no measurement that a later patient could share."""
    named = {table.header.find(own) for own in (*options.drop, *options.keep)}
    if table.header.find(name) in named:
        return options
    return replace(options, drop=(*options.drop, name))


def _with_dates(dataset: Dataset, dates: Floats, name: str) -> Dataset:
    findings = dataset.findings
    if undated := int(np.isnan(dates).sum()):
        message = (
            f"{quoted(name)} is empty in {counted(undated, 'row')}. A patient without any date is "
            "never held out, and is left out of the check for drift."
        )
        findings += (Finding("undated", message, column=name, shareable=True),)
    return replace(dataset, dates=dates, findings=findings)


def _read_without(
    held: Mask, whole: AuditedRows, source: Source, options: DataOptions
) -> AuditedRows:
    """Type and audit the other rows afresh, so that no choice rests on a held-out value.

    Only who is one patient, and which rows are copies, is taken from the whole table.
    """
    reading = source.read(whole.positions[~held], options)
    own, all_rows = reading.dataset, whole.dataset
    patients = all_rows.groups[whole.positions.searchsorted(reading.positions)]
    kinds = {finding.kind for finding in own.findings}
    about_rows = [
        finding
        for finding in all_rows.findings
        if finding.kind not in kinds and finding.column is None
        if finding.blocking or finding.caveat or finding.kind == "rows_left_out"
    ]
    dataset = replace(
        own,
        groups=connect([own.groups, patients], len(patients)),
        identified=own.identified or all_rows.identified,
        findings=(*about_rows, *own.findings),
    )
    return replace(reading, dataset=dataset)


def _held_rows(
    held: Mask,
    whole: AuditedRows,
    table: Table,
    dataset: Dataset,
    marker: Column | None,
    options: DataOptions,
) -> HeldRows:
    """Read the held-out rows by the training rows' schema, as `predict` reads a file."""
    table, schema = table.take(whole.positions[held]), dataset.schema
    patients = patients_from_table(table, schema, options, allow_scale_shift=True, labelled=False)
    names, values = [column.name for column in schema.columns], [patients.values]
    if whole.scan_cohort and schema.imaging:
        from pcos_automl.data.images.embedding import embed
        from pcos_automl.data.images.network import load_network

        scans = [whole.scan_cohort.scans[at] for at in np.flatnonzero(held)]
        for backbone in schema.imaging.backbones:
            block = embed(load_network(backbone), scans)
            names += block.names
            values.append(block.values)
    return HeldRows(
        tuple(names),
        np.hstack(values),
        whole.dataset.labels[held],
        np.unique_inverse(whole.dataset.groups[held])[1],
        table.rows,
        encode_table(table, [marker])[:, 0] if marker else None,
        tuple(finding for finding in patients.findings if finding.caveat),
    )
