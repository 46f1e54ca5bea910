"""From a file, a table or a DataFrame to an audited dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pcos_automl.data.audit.copies import find_copies
from pcos_automl.data.audit.findings import condensed, gap_findings, leak_findings, size_findings
from pcos_automl.data.audit.groups import connect, patient_links
from pcos_automl.data.dataset import TABLE, Block, Dataset, Finding
from pcos_automl.data.infer.columns import Requests, resolve_requests, sort_columns
from pcos_automl.data.infer.encoding import as_matrix
from pcos_automl.data.infer.kinds import Typed
from pcos_automl.data.infer.parsing import parse
from pcos_automl.data.infer.target import choose_classes, find_target, left_out, outcomes
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.read.files import read_table
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.schema import Schema, Target
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints

__all__ = ["dataset_from_frame", "dataset_from_table", "read_dataset", "read_table"]


def read_dataset(path: Path | str, options: DataOptions = NO_OPTIONS) -> Dataset:
    """Read and audit a file. Blocking findings are returned with the rest, not raised."""
    return dataset_from_table(read_table(path, options), options)[0]


def dataset_from_table(
    table: Table, options: DataOptions = NO_OPTIONS, codes: Sequence[str] = ()
) -> tuple[Dataset, Ints]:
    """The dataset of a table's labelled rows, and the positions of those rows in the table.

    `codes` names columns that are identifiers whatever they hold.
    """
    table.header.require_distinct()
    requests = resolve_requests(table, options)
    requests = replace(requests, codes=frozenset(map(table.names.index, codes)))
    at = find_target(table, options)
    if at in requests.drop | {requests.group, requests.site}:
        raise DataError(
            f"{quoted(table.names[at])} is the outcome: --drop, --group or --site cannot name it."
        )
    cells = parse(table, at, requests.missing.get(at, ()), unit="").labels()
    target = choose_classes(table.names[at], cells, options)
    values = outcomes(target, cells)
    kept = np.flatnonzero(~np.isnan(values))
    table = replace(table, findings=(*table.findings, *left_out(target, cells, values))).take(kept)
    return _build(table, values[kept].astype(np.int64), target, at, requests, options), kept


def dataset_from_frame(
    X: pd.DataFrame,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    options: DataOptions = NO_OPTIONS,
) -> Dataset:
    """Type and audit a DataFrame of features with 0/1 outcomes. Every row is kept, in order."""
    labels = np.asarray(y)
    if labels.shape != (len(X),) or not np.isin(labels, (0, 1)).all():
        raise DataError(f"y must hold a 0 or a 1 for each of the {len(X):,} rows.")
    if len(np.unique(labels)) < 2:
        raise DataError("y has only one class. A model needs rows of two classes.")
    links = []
    if groups is not None:
        if np.shape(groups) != (len(X),):
            raise DataError(f"groups must name a patient for each of the {len(X):,} rows.")
        links.append(pd.factorize(np.asarray(groups))[0])
    table = replace(frame_table(X), decimal=options.decimal)
    table.header.require_distinct()
    requests = resolve_requests(table, options)
    declared = {at for at, dtype in enumerate(X.dtypes) if _is_coded(dtype)}
    requests = replace(requests, categorical=requests.categorical | declared)
    target = Target(options.target or "outcome", ("1",), ("0",))
    return _build(table, labels.astype(np.int64), target, None, requests, options, links)


def _is_coded(dtype: object) -> bool:
    """Whether pandas was told that a column of numbers is a category."""
    return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind in "iuf"


def _block(columns: Sequence[Typed], rows: int) -> Block:
    values = as_matrix([typed.values for typed in columns], rows)
    return Block(tuple(typed.column for typed in columns), values)


def _build(
    table: Table,
    labels: Ints,
    target: Target,
    target_position: int | None,
    requests: Requests,
    options: DataOptions,
    given_links: Sequence[Ints] = (),
) -> Dataset:
    columns = sort_columns(table, requests, target_position)
    features = _block(columns.features, len(table))
    identifiers = tuple(table.names[at] for at in columns.identifiers)
    group = None if requests.group is None else table.names[requests.group]
    dataset = Dataset(
        name=table.name,
        schema=Schema(
            features.columns, target, identifiers, group=group, group_pattern=options.group_pattern
        ),
        blocks={TABLE: features},
        labels=labels,
        groups=np.arange(len(table)),
        context=_block(columns.context, len(table)) if columns.context else None,
        site=None if requests.site is None else table.names[requests.site],
        dropped=tuple(columns.dropped),
    )
    sites = dataset.sites
    links, about_patients = patient_links(table, columns.identifiers, options, sites, given_links)
    identified = bool(group or given_links) or "patient" in columns.identifiers.values()
    groups, about_copies = find_copies(
        table, features, labels, connect(links, len(table)), identified=identified
    )
    gaps = {t.column.name: gap for t in columns.features if (gap := np.isnan(t.values)).any()}
    findings: list[Finding] = [
        *table.findings,
        *size_findings(labels, groups),
        *leak_findings(features, labels, target.name, {table.names[at] for at in requests.keep}),
        *gap_findings(gaps, labels),
        *about_patients,
        *about_copies,
        *columns.findings,
    ]
    return replace(dataset, groups=groups, findings=condensed(findings), identified=identified)
