"""The cohort by outcome, with nothing that points at one patient."""

from collections.abc import Collection, Iterator

import numpy as np

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.schema import Column
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.report.document import Cell, Row, Tabulation
from pcos_automl.report.pooling import FEWEST_SHOWN, pooled

MOST_COLUMNS = 100
_MOST_CATEGORIES = 10
# A quartile of fewer values than this is as good as a patient's own.
_FEWEST_VALUES = 5


def cohort_table(dataset: Dataset, used: Collection[str]) -> Tabulation:
    """Table 1, of the first `MOST_COLUMNS` candidate columns. Those that are `used` come first."""
    table, used, labels = dataset.blocks[TABLE], set(used), dataset.labels
    order = sorted(range(len(table.columns)), key=lambda at: table.columns[at].name not in used)
    rows = []
    for at in order[:MOST_COLUMNS]:
        column, values = table.columns[at], table.values[: len(labels), at]
        known = ~np.isnan(values)
        first, *levels = _lines(column, values[known], labels[known], dataset.groups[known])
        missing = "" if known.all() else _count(~known)
        rows.append(Row([*first, missing], "strong" if column.name in used else "plain"))
        rows += [Row([*level, ""], "nested") for level in levels]
    note = (
        "Median (quartiles), or count (share of the known values). The model's columns are in "
        "bold. The standardised difference is the mean or share among positives less that among "
        "negatives, over their pooled standard deviation. A value that fewer than "
        f"{FEWEST_SHOWN} patients have is pooled with others."
    )
    if len(order) > MOST_COLUMNS:
        note += f" Only {MOST_COLUMNS} of the {len(order):,} columns are shown."
    arms = {"All": len(labels), "Negative": (labels == 0).sum(), "Positive": labels.sum()}
    headers = [f"{arm} ({count:,})" for arm, count in arms.items()]
    headers = ["Column", *headers, "Standardised difference", "Missing"]
    return Tabulation("table1", "The cohort by outcome", headers, rows, note)


def _lines(column: Column, values: Floats, labels: Ints, groups: Ints) -> Iterator[list[Cell]]:
    """The column's own line, then any for its values: a name, the arms and their difference."""

    def counts(name: str, rows: Mask) -> list[Cell]:
        arms = [rows, rows[labels == 0], rows[labels == 1]]
        return [name, *map(_count, arms), standardised_difference(rows.astype(float), labels)]

    if not column.allowed:
        arms = [values, values[labels == 0], values[labels == 1]]
        yield [_with_unit(column), *map(_quartiles, arms), standardised_difference(values, labels)]
        return
    distinct, codes = np.unique_inverse(values)
    shown = pooled([*map(column.show, distinct)], codes, groups, _MOST_CATEGORIES, "rarer values")
    if len(shown) < 2:
        yield [column.title, "too few differ to be shown", "", "", None]
    elif len(distinct) == 2:
        yield counts(f"{column.title}: {shown[1][0]}", shown[1][1])
    else:
        yield [column.title, "", "", "", ""]
        yield from (counts(name, rows) for name, rows in shown)


def _with_unit(column: Column) -> str:
    unit = column.measured_in
    return column.title if unit in column.title else f"{column.title}, {unit}"


def standardised_difference(values: Floats, labels: Ints) -> float:
    """The positives' mean less the negatives', over the root of the mean of their variances.

    As in Austin (2009), a share has the variance p(1 - p), and a measurement its sample variance.
    """
    negatives, positives = values[labels == 0], values[labels == 1]
    if min(len(negatives), len(positives)) < _FEWEST_VALUES:
        return np.nan
    ddof = 0 if np.isin(values, (0, 1)).all() else 1
    spread = np.sqrt((negatives.var(ddof=ddof) + positives.var(ddof=ddof)) / 2)
    return float((positives.mean() - negatives.mean()) / spread) if spread else np.nan


def _count(rows: Mask) -> str:
    return f"{rows.sum():,} ({rows.mean():.1%})" if len(rows) else "-"


def _quartiles(values: Floats) -> str:
    if len(values) < _FEWEST_VALUES:
        return "-"
    digits = (float(f"{value:.4g}") for value in np.percentile(values, [50, 25, 75]))
    return "{:g} ({:g} to {:g})".format(*digits)


def missing_data(dataset: Dataset) -> str:
    """A sentence on how much of the table is empty."""
    gaps = np.isnan(dataset.blocks[TABLE].values[: len(dataset.labels)])
    if not gaps.any():
        return "No value of a candidate column was missing."
    return (
        f"Of {gaps.size:,} values, {gaps.sum():,} ({100 * gaps.mean():.2g}%) were missing, in "
        f"{gaps.any(axis=0).sum():,} of {gaps.shape[1]:,} columns and {gaps.any(axis=1).sum():,} "
        f"of {len(gaps):,} rows."
    )
