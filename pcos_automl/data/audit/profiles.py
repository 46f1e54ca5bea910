"""A table's rows as points, so that the audit can ask which of them lie close together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pcos_automl.data.infer.kinds import Typed
from pcos_automl.measures.arrays import Floats, Ints, Mask

Singles = NDArray[np.float32]

# More columns than this add nothing to the evidence that two rows are one patient.
MOST_COLUMNS = 64
# A neighbour search deals the rows into this many parts, and takes the nearest row of each.
PARTS = 96
# Equal rows are moved this far apart, so that they are not all given the same neighbour.
_JITTER = 0.02


@dataclass(frozen=True, eq=False)
class Profiles:
    """Standard scores with a column for each of `columns`. An empty cell scores 0."""

    columns: tuple[Typed, ...]
    scores: Singles
    filled: Mask

    @cached_property
    def points(self) -> Singles:
        """The scores with their ties broken, the same way every time."""
        shifts = np.random.default_rng(0).random(self.scores.shape, dtype=np.float32)
        return np.asarray(self.scores + np.float32(_JITTER) * shifts)

    @cached_property
    def measured_rows(self) -> Ints:
        """The rows that can be compared. Nearly empty ones would all seem to be one patient."""
        counts = self.filled.sum(axis=1)
        return np.flatnonzero((counts > 0) & (counts >= np.median(counts) / 4))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each query, rows of other groups and their distances, nearest first.

    The first is the nearest of all. Later ones skip a few, and `ranks` gives their true rank.
    """

    rows: Ints
    distances: Singles
    ranks: Floats


def profiles_of(columns: Sequence[Typed], rows: int) -> Profiles:
    """The profiles on the columns that vary, or on an even selection from a wide table."""
    spaced = columns[:: -(-len(columns) // MOST_COLUMNS) or 1]
    varied = [(typed, scores) for typed in spaced if (scores := _scores(typed)) is not None]
    matrix = np.array([scores for _, scores in varied], np.float32).reshape(len(varied), rows).T
    filled = ~np.isnan(matrix)
    points = np.ascontiguousarray(np.where(filled, matrix, np.float32(0)))
    return Profiles(tuple(typed for typed, _ in varied), points, filled)


def _scores(typed: Typed) -> Floats | None:
    gaps = np.isnan(typed.values)
    present = typed.values[~gaps] if gaps.any() else typed.values
    if len(present) < 2 or not (spread := present.std()) > 0:
        return None
    # A rare answer would otherwise outweigh every measurement.
    if typed.column.kind == "binary":
        spread = 0.5
    return np.asarray((typed.values - present.mean()) / spread)


def sample(rows: Ints, most: int) -> Ints:
    """At most so many of the rows, the same ones every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def nearest(points: Singles, queries: Ints, among: Ints, groups: Ints) -> Neighbours:
    """The neighbours of the `queries` rows `among` other rows. Time grows as their product.

    Taking each part's nearest row costs a tenth of sorting the distances.
    """
    parts = np.array_split(np.random.default_rng(0).permutation(among), min(PARTS, len(among)))
    asked = np.column_stack([-2 * points[queries], np.ones(len(queries), np.float32)])
    own, each = groups[queries], np.arange(len(queries))
    rows = np.empty((len(queries), len(parts)), np.int64)
    squares = np.empty(rows.shape, np.float32)
    for at, part in enumerate(parts):
        others = points.take(part, axis=0)
        found = asked @ np.column_stack([others, np.einsum("ij,ij->i", others, others)]).T
        best = found.argmin(axis=1)
        if len(same := np.flatnonzero(groups[part[best]] == own)):
            found[same] = np.where(groups[part] == own[same, None], np.inf, found[same])
            best[same] = found[same].argmin(axis=1)
        rows[:, at], squares[:, at] = part[best], found[each, best]
    order = squares.argsort(axis=1)
    squares = np.take_along_axis(squares, order, 1) + (points[queries] ** 2).sum(axis=1)[:, None]
    unseen = 1 - np.arange(len(parts)) / len(parts)
    ranks = 1 + len(among) * (1 - unseen ** (len(parts) / len(among)))
    return Neighbours(np.take_along_axis(rows, order, 1), np.sqrt(squares.clip(0)), ranks)
