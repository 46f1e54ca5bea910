"""Rows that an oversampler invented between other rows of their class."""

import numpy as np

from pcos_automl.data.audit.profiles import Profiles, Singles, nearest, sample
from pcos_automl.data.dataset import Block
from pcos_automl.data.wording import named
from pcos_automl.measures.arrays import Floats, Ints, Mask

_FEWEST_OF_A_CLASS = 20
_QUERIES = 300
_MOST_COMPARISONS = 2e7
_NEIGHBOURS = 32
# A point can lie on a line by chance in two columns, and hardly in three or more.
_FEWEST_MOVES = 3
# A derived column may have been computed afresh.
_MOST_MISFITS = 0.15
_COMPARED_COLUMNS = 200
# In standard scores.
_FINEST_UNIT = 0.005
_MOST_CHANCE = 0.1


def interpolation(profiles: Profiles, labels: Ints) -> str | None:
    """In words, the evidence that one class's rows lie on lines between others of that class.

    SMOTE and its relatives put them there, and rounding moves them by less than a column's last
    digit. The other class shows how often the table's rows do so anyway.
    """
    measured = [at for at, own in enumerate(profiles.columns) if own.column.kind != "category"]
    classes = [profiles.measured_rows[labels[profiles.measured_rows] == label] for label in (0, 1)]
    if len(measured) < _FEWEST_MOVES or min(map(len, classes)) < _FEWEST_OF_A_CLASS:
        return None
    digits = _last_digits(profiles.scores[sample(profiles.measured_rows, 2000)][:, measured])
    units = np.maximum(digits, _FINEST_UNIT)
    found = [_on_lines(_offsets(profiles, rows, measured) / units) for rows in classes]
    low, high = sorted(found, key=np.mean)
    if not exceeds(high, low):
        return None
    return (
        f"{high.mean():.0%} of the rows tried in one class, and {low.mean():.0%} in the other, lie "
        "on a line between two others of their class, as those of SMOTE do"
    )


def exceeds(marked: Mask, others: Mask) -> bool:
    """Whether rows are marked four times as often as the others, and far beyond chance."""
    share = np.concatenate([marked, others]).mean()
    error = np.sqrt(share * (1 - share) * (1 / len(marked) + 1 / len(others)))
    return bool(marked.mean() > max(4 * others.mean(), others.mean() + 4 * error))


def _last_digits(scores: Singles) -> Floats:
    """The step between each column's values, in standard scores."""
    gaps = np.diff(np.sort(scores.astype(float), axis=0), axis=0)
    # Small gaps, but not the smallest, which is that of an imputed mean.
    return np.array([np.quantile(own, 0.2) if len(own := g[g > 1e-5]) else 1.0 for g in gaps.T])


def _offsets(profiles: Profiles, rows: Ints, measured: list[int]) -> Singles:
    """For a sample of the rows, where each one's neighbours among them lie, seen from it."""
    queries = sample(rows, min(_QUERIES, max(50, int(_MOST_COMPARISONS / len(rows)))))
    found = nearest(profiles.points, queries, rows, np.arange(len(profiles.points)))
    around = found.rows[:, : min(_NEIGHBOURS, len(rows) - 1)]
    return (profiles.scores[around] - profiles.scores[queries, None])[:, :, measured]


def _on_lines(offsets: Floats) -> Mask:
    """Whether each row lies between two of its neighbours. Rounding moves an offset by under 1."""
    far_enough = (np.abs(offsets) > 1.5).sum(axis=2) >= _FEWEST_MOVES
    directions = offsets / np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-9)
    directions[~far_enough] = 0
    cosines = (directions @ directions.transpose(0, 2, 1)).reshape(len(offsets), -1)
    first, second = np.divmod(cosines.argmin(axis=1), offsets.shape[1])
    each = np.arange(len(offsets))
    start, line = offsets[each, first], offsets[each, second] - offsets[each, first]
    along = -(start * line).sum(axis=1) / np.maximum((line**2).sum(axis=1), 1e-9)
    misfits = np.abs(start + along[:, None] * line) > 0.99
    allowed = _MOST_MISFITS * (np.abs(line) > 0.5).sum(axis=1)
    found: Mask = (cosines.min(axis=1) < -0.5) & (misfits.sum(axis=1) <= allowed)
    found[found] = _chance_of_a_line(offsets[found], misfits[found]) < _MOST_CHANCE
    return found


def _chance_of_a_line(offsets: Floats, misfits: Mask) -> Floats:
    """How many pairs of each row's neighbours would have it on their line by chance.

    Where values are coarse or closely correlated, the neighbours fill a thin tube, and most do.
    """
    count, width = offsets.shape[1:]
    fitting = np.where(misfits[:, None], 0, offsets)
    # The line takes up the widest direction.
    spreads = np.linalg.svd(fitting, compute_uv=False)[:, 1:] / np.sqrt(count)
    tries = count**2 / 4 * float(width) ** misfits.sum(axis=1)
    return np.asarray(tries / np.maximum(spreads, 1).prod(axis=1))


def is_balanced(labels: Ints) -> bool:
    """Whether the classes are as even as an oversampler leaves them. ADASYN is not exact."""
    return bool(abs(labels.mean() - 0.5) <= 0.03)


def appended_rows(profiles: Profiles, labels: Ints) -> str | None:
    """In words, the evidence that rows of one class were added at the end to balance the table.

    An oversampler leaves them there, and gives them no value beyond those that the class had.
    """
    changes = np.flatnonzero(np.diff(labels))
    if len(changes) < _FEWEST_OF_A_CLASS or not is_balanced(labels):
        return None
    start = int(changes[-1]) + 1
    added = len(labels) - start
    # A table that is sorted by a strong predictor has other long runs too.
    if added < max(_FEWEST_OF_A_CLASS, 3 * np.diff(changes, prepend=-1).max()):
        return None
    if not profiles.filled[start:].all() or not profiles.columns:
        return None
    # The run may begin with a few of the original rows.
    start += int(np.log2(len(labels)))
    own, later = profiles.scores[:start][labels[:start] == labels[-1]], profiles.scores[start:]
    if (later < own.min(axis=0) - 1e-3).any() or (later > own.max(axis=0) + 1e-3).any():
        return None
    return (
        f"its last {added:,} rows are of one class, balance the classes, and hold no value beyond "
        "those of that class's earlier rows"
    )


def one_sided_fractions(block: Block, labels: Ints) -> str | None:
    """In words, the evidence that one class has fractions where the other has round numbers."""
    rows = sample(np.arange(len(labels)), 20_000)
    values = block.values[rows, :_COMPARED_COLUMNS]
    classes = [values[labels[rows] == label] for label in (0, 1)]
    if min(map(len, classes)) < _FEWEST_OF_A_CLASS:
        return None
    suspect = np.zeros((2, values.shape[1]), dtype=bool)
    for scale in (1, 1000):
        odd = [np.abs(own * scale - np.round(own * scale)) > 1e-3 for own in classes]
        for label in (0, 1):
            own, other = odd[label], odd[1 - label]
            beyond_chance = own.mean(axis=0) * len(other) > 12
            suspect[label] |= beyond_chance & (own.mean(axis=0) > 0.05) & ~other.any(axis=0)
    columns = np.flatnonzero(suspect[suspect.sum(axis=1).argmax()]).tolist()
    if len(columns) < 2:
        return None
    return (
        "one class alone has in-between values in "
        f"{named((block.columns[at].name for at in columns), 3)}, as after SMOTE or after "
        "imputing each class by itself"
    )
