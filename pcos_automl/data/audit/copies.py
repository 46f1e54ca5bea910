"""Rows that were copied or invented from other rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pcos_automl.data.audit.groups import connect
from pcos_automl.data.dataset import Block, Finding
from pcos_automl.data.read.table import Table
from pcos_automl.data.wording import listed, named
from pcos_automl.measures.arrays import Floats, Ints

# More columns than this add nothing to the evidence that two rows are one patient.
_COMPARED_COLUMNS = 200
_FEWEST_AGREEMENTS = 6
# A few similar rows may be a pasted laboratory panel; this share of them is a padded file.
_PADDED_SHARE = 0.1
# Above this many expected twins, correlated columns alone can make many patients equal.
COARSE_TWINS = 1e-3
_TOO_HIGH = "Figures from it are too high; use the original rows."


def find_copies(
    table: Table,
    block: Block,
    labels: Ints,
    patients: Ints,
    *,
    identified: bool = False,
) -> tuple[Ints, list[Finding]]:
    """The patient groups with copies joined, and any signs of resampling.

    `identified` says that `patients` come from a patient identifier.
    """
    if not block.values.size:
        return patients, []
    exact, findings = _duplicates(block.values, labels, patients, identified)
    groups = connect([patients, *exact], len(table))
    near = connect([groups, *_near_copies(block.values[:, :_COMPARED_COLUMNS])], len(table))
    count = int(groups.max() - near.max())
    if count >= _PADDED_SHARE * len(table):
        groups = near
        message = (
            f"The file looks padded with altered copies: {count:,} rows share too many exact "
            "values with another to be different patients. Copies stay in one fold."
        )
        findings.append(Finding("near_copies", message, caveat=True, shareable=True))
    elif count:
        first = np.unique(near, return_index=True)[1][near]
        later = np.flatnonzero((groups != groups[first]) & ~pd.Series(groups).duplicated())
        pairs = (f"{table.place(int(first[at]))} and {table.place(int(at))}" for at in later)
        message = (
            "Some different patients share many exact values, as if pasted from one another: "
            f"{listed(pairs, count, 5)}. If they are one patient, give them one identifier."
        )
        findings.append(Finding("near_copies", message))
    return groups, findings + _interpolation(block, labels)


def _duplicates(
    values: Floats, labels: Ints, patients: Ints, identified: bool
) -> tuple[list[Ints], list[Finding]]:
    # Adding zero and refilling the gaps gives equal numbers equal bytes.
    gaps = np.isnan(values)
    rows = np.ascontiguousarray(np.where(gaps, np.inf, values + 0.0))
    as_bytes = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel().astype(object)
    codes = np.where(gaps.all(axis=1), -1, pd.factorize(as_bytes)[0])
    repeats = pd.Series(codes).duplicated().to_numpy() & (codes >= 0)
    if not (count := int(repeats.sum())):
        return [], []
    twins = expected_twins(rows)
    # Between patients with several rows each, chance ties would chain the cohort into one group.
    chains = patients.max() + 1 < len(rows) and count < 2 * twins * len(rows)
    if twins > (COARSE_TWINS if identified else 1) or chains:
        message = (
            f"Rows equal to an earlier one: {count:,}. With so few different values that is "
            "chance, so they count as different patients."
        )
        return [], [Finding("alike_rows", message, shareable=True)]
    message = f"Exact duplicates of an earlier row: {count:,}. Copies stay in one fold."
    findings = [Finding("duplicates", message, shareable=True)]
    shares = sorted(float(repeats[labels == label].mean()) for label in np.unique(labels))
    if count >= 10 and (count > len(rows) / 4 or shares[-1] > 0.1 + 4 * shares[0]):
        message = (
            f"The file looks already resampled: {count:,} of its {len(rows):,} rows are "
            f"duplicates. {_TOO_HIGH}"
        )
        if twins > COARSE_TWINS:
            message += " If they are different patients, add a column of patient identifiers."
        findings.append(Finding("resampled", message, caveat=True, shareable=True))
    return [codes], findings


def _near_copies(values: Floats) -> list[Ints]:
    """Tie rows that agree on many rare values, as a copy with noise in some columns does.

    Sorting by two finely measured columns puts such rows side by side, so no more pairs are
    compared than there are rows.
    """
    rows = len(values)
    fine = []
    for column in values.T:
        codes = pd.factorize(column)[0]
        counts = np.bincount(codes + 1)
        rare = (codes >= 0) & (counts[codes + 1] <= max(rows / 50, 5))
        if rare.mean() > 0.5:
            fine.append((int((counts > 1).sum()), np.where(rare, codes, -1).astype(np.int32)))
    if len(fine) < _FEWEST_AGREEMENTS or rows < 50:
        return []
    columns = [codes for _, codes in sorted(fine, key=lambda pair: -pair[0])]
    links = []
    for first, second in zip(columns[0:8:2], columns[1:8:2], strict=False):
        key = first.astype(np.int64) * (rows + 1) + second
        order = np.argsort(key)
        at = np.flatnonzero(
            (np.diff(key[order]) == 0) & (np.minimum(first, second)[order[1:]] >= 0)
        )
        one, other = order[at], order[at + 1]
        agreements = sum((codes[one] == codes[other]) & (codes[one] >= 0) for codes in columns)
        alike = np.asarray(agreements) >= max(_FEWEST_AGREEMENTS, len(columns) / 3)
        starts = np.ones(rows, dtype=bool)
        starts[at[alike] + 1] = False
        codes = np.empty(rows, dtype=np.int64)
        codes[order] = np.cumsum(starts)
        links.append(codes)
    return links


def expected_twins(values: Floats) -> float:
    """How many other rows would equal a given one if the columns were independent."""
    twins = float(len(values))
    for column in values.T:
        counts = np.unique_counts(column).counts
        twins *= float((counts * (counts - 1)).sum()) / (len(column) * (len(column) - 1))
        if twins < 1e-9:
            break
    return twins


def _interpolation(block: Block, labels: Ints) -> list[Finding]:
    """SMOTE leaves fractions in one class where the other has only round numbers."""
    classes = [block.values[labels == label, :_COMPARED_COLUMNS] for label in (0, 1)]
    if min(map(len, classes)) < 20:
        return []
    suspect = np.zeros((2, classes[0].shape[1]), dtype=bool)
    for scale in (1, 1000):
        odd = [np.abs(rows * scale - np.round(rows * scale)) > 1e-3 for rows in classes]
        for label in (0, 1):
            own, other = odd[label], odd[1 - label]
            beyond_chance = own.mean(axis=0) * len(other) > 12
            suspect[label] |= beyond_chance & (own.mean(axis=0) > 0.05) & ~other.any(axis=0)
    columns: Sequence[int] = np.flatnonzero(suspect[suspect.sum(axis=1).argmax()]).tolist()
    if len(columns) < 2:
        return []
    message = (
        "The file looks already resampled, or imputed by class: one class alone has in-between "
        f"values in {named((block.columns[at].name for at in columns), 3)}. {_TOO_HIGH}"
    )
    return [Finding("resampled", message, caveat=True, shareable=True)]
