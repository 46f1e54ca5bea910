"""From a file, a table or a DataFrame to an audited dataset."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pcos_automl.data.audit.findings import condensed, gap_findings, leak_findings, size_findings
from pcos_automl.data.audit.patients import ROW_OVERRIDES
from pcos_automl.data.audit.review import Review, block_of, find_patients, without_follow_up
from pcos_automl.data.dataset import TABLE, Dataset, Finding
from pcos_automl.data.infer.columns import resolve_requests, sort_columns
from pcos_automl.data.infer.kinds import Typed
from pcos_automl.data.infer.parsing import parse
from pcos_automl.data.infer.target import choose_classes, find_target, left_out, outcomes
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.read.files import read_table
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.schema import Column, Schema, Target
from pcos_automl.data.spelling import fold
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints

__all__ = ["dataset_from_frame", "dataset_from_table", "read_dataset", "read_table"]

FEWEST_FOR_A_LABEL = 5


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
    options, overrides = _split_overrides(table, options)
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
    review = Review(table, values[kept].astype(np.int64), requests, options, overrides)
    return _build(review, target, at), kept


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
    options, overrides = _split_overrides(table, options)
    requests = resolve_requests(table, options)
    declared = {at for at, dtype in enumerate(X.dtypes) if _is_coded(dtype)}
    requests = replace(requests, categorical=requests.categorical | declared)
    target = Target(options.target or "outcome", ("1",), ("0",))
    review = Review(table, labels.astype(np.int64), requests, options, overrides, links)
    return _build(review, target, None)


def _is_coded(dtype: object) -> bool:
    """Whether pandas was told that a column of numbers is a category."""
    return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind in "iuf"


def _split_overrides(table: Table, options: DataOptions) -> tuple[DataOptions, set[str]]:
    """The options with only columns in `keep`, and the stops that it lifts."""
    overrides = {fold(name) for name in options.keep}.intersection(ROW_OVERRIDES)
    columns = (
        name
        for name in options.keep
        if fold(name) not in overrides or table.header.find(name) is not None
    )
    return replace(options, keep=tuple(columns)), overrides


def _build(review: Review, target: Target, target_position: int | None) -> Dataset:
    table, labels, requests = review.table, review.labels, review.requests
    columns = sort_columns(table, requests, target_position, labels)
    columns, grouping = find_patients(review, columns)
    columns = without_follow_up(review, columns, target.name)
    features = block_of(columns.features, len(table))
    site = None if requests.site is None else table.names[requests.site]
    context = [own if own.column.name == site else _without_remarks(own) for own in columns.context]
    dataset = Dataset(
        name=table.name,
        schema=Schema(
            features.columns,
            target,
            tuple(table.names[at] for at in columns.identifiers),
            group=None if requests.group is None else table.names[requests.group],
            group_pattern=review.options.group_pattern,
        ),
        blocks={TABLE: features},
        labels=labels,
        groups=grouping.groups,
        context=block_of(context, len(table)) if context else None,
        site=site,
        dropped=tuple(columns.dropped),
        identified=grouping.identified,
    )
    kept = {table.names[at] for at in requests.keep}
    findings: list[Finding] = [
        *table.findings,
        *size_findings(dataset),
        *leak_findings(features, labels, target.name, kept),
        *gap_findings(features, labels, kept),
        *grouping.findings,
        *columns.findings,
    ]
    return replace(dataset, findings=condensed(findings))


def _without_remarks(typed: Typed) -> Typed:
    """A column that is kept for subgroups only, less the labels that few rows have.

    Such a label may be a remark about one patient, which a study must not store.
    """
    column, values = typed.column, typed.values
    if column.kind == "numeric" or not column.categories:
        return typed
    codes = np.nan_to_num(values, nan=-1).astype(np.int64)
    common = np.bincount(codes + 1, minlength=column.levels + 1)[1:] >= FEWEST_FOR_A_LABEL
    if common.all():
        return typed
    renumbered = np.append(np.where(common, np.cumsum(common) - 1, np.nan), np.nan)
    categories = tuple(compress(column.categories, common))
    return Typed(Column(column.name, "category", categories, part=column.part), renumbered[codes])
