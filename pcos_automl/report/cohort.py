"""The cohort by outcome and the audit's findings, with nothing that points at one patient."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.schema import Column
from pcos_automl.data.wording import listed, quoted
from pcos_automl.measures.arrays import Floats, Ints

MOST_COLUMNS = 100
_MOST_CATEGORIES = 10
# A label or a quartile of fewer patients than this is as good as a patient's own value.
_FEWEST_PATIENTS = 5

# The findings whose messages hold only column names and counts. Any other may quote a cell, a row
# or a file's name, and is summarised.
_QUOTABLE = {
    *("alike_rows", "copies_across_split", "duplicates", "encoding", "image_copies", "sheets"),
    *("informative_missing", "large_group", "named_after_target", "not_recomputed", "recomputed"),
    *("possible_groups", "repeated_patients", "strong_column", "suspicious_code", "weak_shortcut"),
}
_SUMMARIES = {
    "wild_values": "Values far outside the usual range, which may be typing errors",
    "stray_text": "Cells that are no number, read as missing",
    "partly_numeric": "Columns that are only partly numeric",
    "near_copies": "Some different patients share many exact values",
    "rows_left_out": "Rows were left out, because their outcome is empty or of neither class",
    "layout": "Some lines of the file were not read as patients",
    "short_rows": "Some rows have fewer cells than the header",
    "conflicting_labels": "Copies of some scans are in both classes",
    "stray_files": "Files that are no images were skipped",
    "unreadable_images": "Images that cannot be read were left out",
}


@dataclass(frozen=True)
class Characteristic:
    """A row of the cohort table. `cells` are for all rows, the negatives and the positives."""

    name: str
    cells: list[str]
    missing: str = ""
    used: bool = False
    is_category: bool = False


def characteristics(dataset: Dataset, used: Collection[str]) -> Iterator[Characteristic]:
    """The table of the first `MOST_COLUMNS` candidate columns, the model's own first."""
    table, used = dataset.blocks[TABLE], set(used)
    order = sorted(range(len(table.columns)), key=lambda at: table.columns[at].name not in used)
    for at in order[:MOST_COLUMNS]:
        column, values = table.columns[at], table.values[: len(dataset.labels), at]
        known = ~np.isnan(values)
        arms = [values[known], *(values[known & (dataset.labels == label)] for label in (0, 1))]
        missing = _count(int((~known).sum()), len(known)) if not known.all() else ""
        if not column.levels:
            yield Characteristic(
                column.name, [*map(_quartiles, arms)], missing, column.name in used
            )
            continue
        rows = [
            (label, [_count(int(np.isin(arm, codes).sum()), len(arm)) for arm in arms])
            for label, codes in _categories(column, arms[0], dataset.groups[known])
        ]
        if len(rows) == 2 == column.levels:
            name, cells = f"{column.name}: {rows[1][0]}", rows[1][1]
            yield Characteristic(name, cells, missing, column.name in used)
        else:
            yield Characteristic(column.name, [""] * len(arms), missing, column.name in used)
            yield from (Characteristic(label, cells, is_category=True) for label, cells in rows)


def _categories(column: Column, codes: Floats, groups: Ints) -> list[tuple[str, list[int]]]:
    """The labels to show, each with its codes. Rare ones share a row."""
    pairs = np.unique(groups * column.levels + codes.astype(int))
    patients = np.bincount(pairs % column.levels, minlength=column.levels)
    commonest = np.sort(np.argsort(-patients, kind="stable")[:_MOST_CATEGORIES]).tolist()
    kept = [code for code in commonest if patients[code] >= _FEWEST_PATIENTS]
    rest = np.setdiff1d(np.flatnonzero(patients), kept).tolist()
    shown = [(column.labels[code], [code]) for code in kept]
    return [*shown, ("rarer values", rest)] if rest else shown


def _count(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if total else "-"


def _quartiles(values: Floats) -> str:
    if len(values) < _FEWEST_PATIENTS:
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


def shareable_findings(dataset: Dataset) -> list[str]:
    """What `inspect` found, apart from the caveats, and without the cells that it quotes."""
    names = [*dataset.blocks[TABLE].names, *(column.name for column in dataset.dropped)]
    lines = []
    columns: dict[str, list[str]] = defaultdict(list)
    for finding in dataset.findings:
        if finding.caveat:
            continue
        if finding.kind in _QUOTABLE:
            lines.append(finding.message)
        else:
            columns[finding.kind] += filter(finding.message.startswith, map(quoted, names))
    for kind, own in columns.items():
        summary = _SUMMARIES.get(kind, kind.replace("_", " ").capitalize())
        lines.append(f"{summary}: {listed(own, len(own), 20)}." if own else f"{summary}.")
    return lines
