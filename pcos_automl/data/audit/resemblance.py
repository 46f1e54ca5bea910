"""Rows that are far closer to each other than the cohort's patients are.

Among independent patients, a neighbour's distance grows as a power of its rank. So the difference
from it grows by no larger a factor between the 1st neighbour and the 10th than between the 10th and
the 100th. A patient's own rows, or rows made from hers, add a step at the first few ranks. The
difference is always taken on values that played no part in finding the neighbours, so rows of a
coarse table that are equal by chance add nothing.
"""

from dataclasses import dataclass

import numpy as np

from pcos_automl.data.audit.linkage import join_close_rows
from pcos_automl.data.audit.profiles import Profiles, nearest, sample
from pcos_automl.data.audit.resampling import is_balanced
from pcos_automl.measures.arrays import Floats, Ints

# Grouping compares every row with every other, so a larger table is stopped instead.
MOST_GROUPED_ROWS = 20_000
_FEWEST_ROWS = 40
# In a smaller class, the later neighbours would be of the other class for want of any more.
_FEWEST_OF_A_CLASS = 25
# The first look is cheap. Only a doubtful one is repeated, with more rows.
_QUERIES = (400, 5000)
_MOST_COMPARISONS = 2e8
_COLUMN_FOLDS = 4
# A real signal may change this much faster among the nearest neighbours than among later ones.
_ALLOWANCE = 1.5
# In standard errors. Two rows are often each other's neighbour, so one is really about 0.85.
_DOUBTFUL, _SUGGESTIVE, _CORROBORATED, _STRONG, _OVERWHELMING = 0.5, 2.0, 3.0, 4.5, 7.0


@dataclass(frozen=True)
class Closeness:
    """How much less the nearest rows differ than the trend allows; unrelated rows differ by 1."""

    size: float = 0.0
    error: float = 1.0

    def reaches(self, errors: float) -> bool:
        # With very many rows, a step too small to matter would be significant.
        return self.size > max(errors * self.error, errors / 100)


@dataclass(frozen=True, eq=False)
class Resemblance:
    """The groups with close rows joined, and whether rows that would inflate a figure are left."""

    groups: Ints
    is_unresolved: bool = False


def find_resemblance(profiles: Profiles, labels: Ints, groups: Ints) -> Resemblance:
    """Join the rows that are one patient's by their values, where that is clear."""
    outcome, columns = _outcome_step(profiles, labels, groups), _column_step(profiles, groups)
    # Less evidence will do beside another sign: oversampling balances the classes, and a patient's
    # visits are usually typed together.
    corroborated = is_balanced(labels) or _come_in_runs(labels[_one_row_each(profiles, groups)])
    leaks = outcome.reaches(_CORROBORATED if corroborated else _STRONG)
    if not leaks and not columns.reaches(_STRONG):
        return Resemblance(groups)
    if columns.reaches(_SUGGESTIVE) and len(groups) <= MOST_GROUPED_ROWS:
        joined = join_close_rows(profiles, labels, groups)
        if joined is not None and not _is_left_over(profiles, labels, joined):
            return Resemblance(joined)
    return Resemblance(groups, outcome.reaches(_SUGGESTIVE) or columns.reaches(_OVERWHELMING))


def _is_left_over(profiles: Profiles, labels: Ints, groups: Ints) -> bool:
    outcome, columns = _outcome_step(profiles, labels, groups), _column_step(profiles, groups)
    return outcome.reaches(_STRONG) or columns.reaches(_CORROBORATED)


def _come_in_runs(labels: Ints) -> bool:
    """Whether the outcome stays the same for a few rows at a time. Sorting makes longer runs."""
    if len(labels) < _FEWEST_ROWS:
        return False
    soon, later = ((labels[lag:] != labels[:-lag]).sum() for lag in (1, 10))
    by_chance = 2 * len(labels) * labels.var()
    return bool(later - soon > _STRONG * np.sqrt(later + soon) and later > by_chance / 4)


def _one_row_each(profiles: Profiles, groups: Ints) -> Ints:
    """A group's rows share their neighbours, so together they count as one observation."""
    rows = profiles.measured_rows
    if groups.max() + 1 == len(groups):
        return rows
    return rows[np.unique(groups[rows], return_index=True)[1]]


def _outcome_step(profiles: Profiles, labels: Ints, groups: Ints) -> Closeness:
    """The step in how often a neighbour has the other outcome: the leak itself."""
    among, step = _one_row_each(profiles, groups), Closeness()
    if len(among) < _FEWEST_ROWS or profiles.scores.shape[1] < 2:
        return step
    classes = [among[labels[among] == label] for label in (0, 1)]
    for most in _QUERIES:
        most = min(most, int(_MOST_COMPARISONS / 2 / len(among)))
        parts = []
        for label, own in enumerate(classes):
            if len(own) >= _FEWEST_OF_A_CLASS:
                found = nearest(profiles.points, sample(own, most), among, groups)
                differs = (labels != label).astype(float)
                parts.append(_steps(differs[found.rows], differs.mean(), found.ranks, len(among)))
        step = _largest(parts)
        if step.reaches(_STRONG) or not step.reaches(_DOUBTFUL) or max(map(len, classes)) <= most:
            break
    return step


def _column_step(profiles: Profiles, groups: Ints) -> Closeness:
    """The step in the difference on each fold of the columns, of neighbours found on the others."""
    among, width = _one_row_each(profiles, groups), profiles.scores.shape[1]
    if width < 3 or not _FEWEST_ROWS <= len(among) <= MOST_GROUPED_ROWS:
        return Closeness()
    queries = sample(among, _QUERIES[0])
    scores = profiles.scores.clip(-3, 3)
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    differences = []
    for fold in range(min(_COLUMN_FOLDS, width)):
        held = np.arange(width) % _COLUMN_FOLDS == fold
        found = nearest(profiles.points[:, ~held], queries, among, groups)
        hidden = scores[:, held]
        differences.append(((hidden[found.rows] - hidden[queries, None]) ** 2).sum(axis=2))
    # Scaled so that two unrelated rows differ by 1.
    difference = np.sum(differences, axis=0, dtype=float) / (2 * width)
    return _largest([_steps(difference, 1.0, found.ranks, len(among))])


def _steps(difference: Floats, chance: float, ranks: Floats, rows: int) -> Floats:
    """Each query's step after a few neighbours, and after the 24 of a patient with many rows."""

    def band(low: float, high: float) -> tuple[Floats, float]:
        within = (ranks > low) & (ranks < high)
        return difference[:, within].mean(axis=1), float(np.log(ranks[within]).mean())

    def step(middle: Floats, middle_rank: float, far: Floats, far_rank: float) -> Floats:
        near, near_rank = band(0, 2.5)
        if not (middle.any() and far.any()):
            return -near
        power = _ALLOWANCE * (middle_rank - near_rank) / (far_rank - middle_rank)
        # A difference that falls with the rank is noise, and must not raise the trend.
        trend = middle.mean() * min(middle.mean() / far.mean(), 1) ** power
        # Each query's part in the trend, by the delta method, so that they give its error.
        parts = (1 + power) * middle / middle.mean() - power * far / far.mean()
        return np.asarray(trend * parts - near)

    early = step(*band(7.5, min(20, rows / 3)), *band(min(40, rows / 2.5), min(160, 0.8 * rows)))
    if rows < 200:
        return early[None]
    # The median neighbour differs as much as any row does.
    late = step(*band(24, 48), np.full(len(difference), chance), np.log(rows / 2))
    return np.array([early, late])


def _largest(parts: list[Floats]) -> Closeness:
    """The step, summed over the parts. The late one is coarser, and counts only if it is large."""
    if not parts:
        return Closeness()
    sizes = np.sum([part.mean(axis=1) for part in parts], axis=0)
    errors = np.sqrt(np.sum([part.var(axis=1) / part.shape[1] for part in parts], axis=0))
    at = -1 if sizes[-1] > max(sizes[0], 0.5) else 0
    return Closeness(float(sizes[at]), float(errors[at]))
