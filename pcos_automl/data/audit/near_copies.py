"""Rows that were copied from others and then altered in some columns."""

import numpy as np
import pandas as pd

from pcos_automl.data.audit.groups import connect
from pcos_automl.data.dataset import Block, Finding
from pcos_automl.data.read.table import Table
from pcos_automl.data.wording import listed
from pcos_automl.measures.arrays import Floats, Ints

# More columns than this add nothing to the evidence that two rows are one patient.
_COMPARED_COLUMNS = 200
_FEWEST_AGREEMENTS = 6
# Fewer similar rows than the first share may be pasted laboratory panels.
# The second is a padded file.
_JOINED_SHARE, _PADDED_SHARE = 0.05, 0.1


def find_near_copies(table: Table, block: Block, groups: Ints) -> tuple[Ints, list[Finding]]:
    """The groups, with the near copies joined if there are many."""
    near = connect([groups, *_near_copies(block.values[:, :_COMPARED_COLUMNS])], len(table))
    count = int(groups.max() - near.max())
    if count >= _JOINED_SHARE * len(table):
        message = (
            f"The file holds repeated visits or altered copies: {count:,} rows share too many "
            "exact values with another to be different patients. They stay in one fold."
        )
        padded = count >= _PADDED_SHARE * len(table)
        return near, [Finding("near_copies", message, caveat=padded, shareable=True)]
    if not count:
        return groups, []
    first = np.unique(near, return_index=True)[1][near]
    later = np.flatnonzero((groups != groups[first]) & ~pd.Series(groups).duplicated())
    pairs = (f"{table.place(int(first[at]))} and {table.place(int(at))}" for at in later)
    message = (
        "Some different patients share many exact values, as if pasted from one another: "
        f"{listed(pairs, count, 5)}. If they are one patient, give them one identifier."
    )
    return groups, [Finding("near_copies", message)]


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
