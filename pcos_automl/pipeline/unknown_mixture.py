"""What an unknown cell could hold, given the patient's other cells.

A latent class model (Lazarsfeld and Henry 1968) of the binned columns, with a few classes for
each outcome. Used for imputation by Vermunt, van Ginkel, van der Ark and Sijtsma (2008).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints, Mask

# A column counts as often empty from this share of the training rows, and this many, on.
OFTEN_EMPTY_SHARE, OFTEN_EMPTY_ROWS = 0.2, 20
PATIENTS_PER_CLASS = 30
_MOST_CLASSES_PER_OUTCOME = 8
_MOST_COMPLETIONS, _FEWEST_COMPLETIONS = 128, 16
_MOST_EVIDENCE = 30
_MOST_BINS, _PATIENTS_PER_BIN = 12, 10
# A rarer value says nothing about the class, so that the tables cannot give its patients away.
_FEWEST_WITH_VALUE = 5
_MOST_PATIENTS_PER_OUTCOME, _MOST_CELLS = 2000, 2_000_000
_ROUNDS = 20
# Each class's table is drawn towards the cohort's with the weight of this many patients.
_PRIOR_PATIENTS = 2.0


@dataclass(frozen=True, eq=False)
class Mixture:
    """Classes of similar patients, and made-up patients that stand for each. It holds no real one.

    Attributes
    ----------
    shares, outcomes
        For each class: its share of the population, and its patients' outcome.
    evidence
        The columns whose known cells tell the classes apart.
    edges
        A row for each of those, padded with infinity. A cell's bin is the number of edges at or
        below its value.
    log_chances
        For each of those columns, bin and class: the log of the bin's probability in the class.
    completions
        Made-up patients, by class, draw and column. A class's draws are equally likely.
    often_empty, usual_gaps
        The columns whose empty cells the pipeline has learnt to read, and in a row with how many
        empty cells at most.
    """

    shares: Floats
    outcomes: Ints
    evidence: Ints
    edges: Floats
    log_chances: Floats
    completions: Floats
    often_empty: Mask
    usual_gaps: int

    def unknown(self, X: Floats) -> Mask:
        """The empty cells that a risk is averaged over."""
        empty = np.isnan(X)
        usual = empty.sum(axis=1, keepdims=True) <= self.usual_gaps
        return np.asarray(empty & ~(self.often_empty & usual))

    def class_weights(self, X: Floats) -> Floats:
        """Each class's probability, given each row's known cells."""
        scores = np.tile(np.log(self.shares), (len(X), 1))
        for column, edges, table in zip(self.evidence, self.edges, self.log_chances, strict=True):
            known = ~np.isnan(X[:, column])
            scores[known] += table[np.searchsorted(edges, X[known, column], side="right")]
        return _normalised(scores)

    def at_prevalence(self, prevalence: float) -> Self:
        """The mixture for a population in which this share has the outcome."""
        rate = self.shares @ self.outcomes
        factors = np.where(self.outcomes == 1, prevalence / rate, (1 - prevalence) / (1 - rate))
        return replace(self, shares=self.shares * factors)


def fit_mixture(X: Floats, y: Ints, levels: Sequence[int], groups: Ints | None = None) -> Mixture:
    """Fit to a model's own columns, with one row of each patient in `groups`."""
    rng = np.random.default_rng(0)
    rows = _sample(y, groups, X.shape[1], rng)
    labels, measured = y[rows], np.asarray(levels) == 0
    edges, points, bins = _bin(X[rows], np.asarray(levels))
    by_outcome = _counts(bins, np.eye(2)[labels], points.shape[1])
    evidence = np.sort(np.argsort(-_association(by_outcome), kind="stable")[:_MOST_EVIDENCE])
    most = int(np.clip(_MOST_CELLS // 4 // X.shape[1], _FEWEST_COMPLETIONS, _MOST_COMPLETIONS))
    parts = []
    for outcome in (0, 1):
        own = labels == outcome
        count = min(own.sum() // PATIENTS_PER_CLASS, _MOST_CLASSES_PER_OUTCOME, most // 8)
        totals = by_outcome[evidence].sum(axis=2)
        found = _memberships(bins[own][:, evidence], totals, measured[evidence], max(count, 1))
        parts.append(np.zeros((len(rows), found.shape[1])))
        parts[-1][own] = found
    members = np.hstack(parts)
    outcomes = np.repeat([0, 1], [part.shape[1] for part in parts])
    counts = _counts(bins, members, points.shape[1])
    chances = _chances(counts, counts.sum(axis=2), measured)
    empty = np.isnan(X)
    gaps = min(int(np.quantile(empty.sum(axis=1), 0.99)), X.shape[1] - 1)
    return Mixture(
        members.mean(axis=0),
        outcomes,
        evidence,
        edges[evidence],
        np.log(np.where(chances[evidence] > 0, chances[evidence], 1.0)),
        _completions(chances, points, most // len(outcomes), rng),
        empty.sum(axis=0) >= max(OFTEN_EMPTY_SHARE * len(X), OFTEN_EMPTY_ROWS),
        gaps,
    ).at_prevalence(float(y.mean()))


def _sample(y: Ints, groups: Ints | None, width: int, rng: np.random.Generator) -> Ints:
    """Rows of each outcome, one a patient, and no more than the tables need."""
    most = int(np.clip(_MOST_CELLS // width, 100, _MOST_PATIENTS_PER_OUTCOME))
    chosen = []
    for outcome in (0, 1):
        rows = np.flatnonzero(y == outcome)
        if groups is not None:
            rows = rows[np.unique(groups[rows], return_index=True)[1]]
        chosen.append(rng.permutation(rows)[:most])
    return np.sort(np.concatenate(chosen))


def _bin(X: Floats, levels: Ints) -> tuple[Floats, Floats, Ints]:
    """Each column's edges and its bins' typical values, and each cell's bin; -1 if it is empty.

    A measurement's bins hold equal numbers of patients, but for ties. A code is its own bin.
    """
    count = int(np.clip(len(X) // _PATIENTS_PER_BIN, 2, _MOST_BINS))
    size = max(count, levels.max())
    known = (~np.isnan(X)).sum(axis=0)
    places = np.outer(np.arange(1, 2 * count) / (2 * count), known).astype(int)
    quantiles = np.nan_to_num(np.take_along_axis(np.sort(X, axis=0), places, axis=0)).T
    points = np.pad(quantiles[:, ::2], [(0, 0), (0, size - count)], mode="edge")
    points = np.where(levels[:, None] > 0, np.minimum(np.arange(size), levels[:, None] - 1), points)
    # Tied quantiles become one bin, and the bins that are left over go to the end.
    repeated = np.diff(points, prepend=-np.inf) == 0
    points = np.sort(np.where(repeated, np.inf, points))
    edges = (points[:, :-1] + points[:, 1:]) / 2
    bins = np.where(np.isnan(X), -1, 0)
    for edge in edges.T:
        bins[edge <= X] += 1
    return edges, points, bins


def _counts(bins: Ints, members: Floats, size: int) -> Floats:
    """The patients in each column, bin and class."""
    return np.stack([(bins == at).T @ members for at in range(size)], axis=1)


def _association(counts: Floats) -> Floats:
    """Each column's chi-square against the outcome, less what chance would give."""
    totals = counts.sum(axis=2, keepdims=True)
    expected = totals * counts.sum(axis=1, keepdims=True) / np.maximum(totals.sum(1)[:, None], 1)
    chi_square = ((counts - expected) ** 2 / np.maximum(expected, 1e-9)).sum(axis=(1, 2))
    return np.asarray(chi_square - (totals > 0).sum(axis=(1, 2)))


def _chances(counts: Floats, totals: Floats, measured: Mask) -> Floats:
    """Each bin's probability in each class, smoothed. `totals` are the whole cohort's counts."""
    cohort = totals / np.maximum(totals.sum(axis=1, keepdims=True), 1)
    # A measurement's bin borrows from those next to it in rank.
    ranks = np.cumsum(cohort, axis=1) - cohort / 2
    apart = (ranks[:, :, None] - ranks[:, None, :]) * _MOST_BINS
    kernel = np.where(measured[:, None, None], np.exp(-(apart**2) / 2), np.eye(counts.shape[1]))
    enrichment = kernel @ counts / np.maximum(kernel @ totals[:, :, None], 1e-9)
    sizes = counts.sum(axis=1, keepdims=True) / np.maximum(totals.sum(axis=1), 1)[:, None, None]
    enrichment = np.where(totals[:, :, None] < _FEWEST_WITH_VALUE, sizes, enrichment)
    smoothed = enrichment * totals[:, :, None] + _PRIOR_PATIENTS * cohort[:, :, None]
    return np.asarray(smoothed / np.maximum(smoothed.sum(axis=1, keepdims=True), 1e-9))


def _memberships(bins: Ints, totals: Floats, measured: Mask, count: int) -> Floats:
    """Each patient's probability of each class, by EM from slices along the widest direction."""
    size = totals.shape[1]
    cells = (bins[:, :, None] == np.arange(size)).reshape(len(bins), -1).astype(float)
    scores = np.where(bins < 0, np.median(bins, axis=0), bins)
    scores = (scores - scores.mean(axis=0)) / np.maximum(scores.std(axis=0), 1e-9)
    members: Floats = np.zeros((len(bins), count))
    for at, rows in enumerate(split_evenly(scores, np.arange(len(bins)), count)):
        members[rows, at] = 1
    for _ in range(_ROUNDS if count > 1 else 0):
        counts = (cells.T @ members).reshape(len(totals), size, -1)
        chances = _chances(counts, totals, measured).reshape(cells.shape[1], -1)
        scores = cells @ np.log(np.maximum(chances, 1e-300)) + np.log(members.mean(axis=0))
        # A class that has shrunk to a few patients would describe them, so it is dissolved.
        sizes = _normalised(scores).sum(axis=0)
        members = _normalised(scores[:, sizes >= _PATIENTS_PER_BIN])
    return members


def split_evenly(scores: Floats, rows: Ints, parts: int) -> list[Ints]:
    """Cut again and again across the widest direction. k-means could leave a patient alone."""
    if parts == 1:
        return [rows]
    own = scores[rows] - scores[rows].mean(axis=0)
    ordered = rows[np.argsort(own @ np.linalg.eigh(own.T @ own)[1][:, -1], kind="stable")]
    half = parts // 2
    cut = len(rows) * half // parts
    below, above = ordered[:cut], ordered[cut:]
    return split_evenly(scores, below, half) + split_evenly(scores, above, parts - half)


def _completions(chances: Floats, points: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """A Latin hypercube from each class: every column's draws are evenly spread over its values."""
    shape = (chances.shape[2], draws, len(points))
    order = rng.permuted(np.broadcast_to(np.arange(draws)[:, None], shape), axis=1)
    places = (order + 0.5) / draws
    bins = np.zeros(shape, dtype=int)
    for below in np.cumsum(chances, axis=1).transpose(1, 2, 0):
        bins[(places > below[:, None]) & (below[:, None] > 0)] += 1
    last = np.isfinite(points).sum(axis=1) - 1
    return np.asarray(points[np.arange(len(points)), np.minimum(bins, last)])


def _normalised(log_weights: Floats) -> Floats:
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
