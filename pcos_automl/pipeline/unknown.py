"""Risks for rows with unknown cells: averaged over what the cells could hold, or withheld."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.pipeline.unknown_mixture import Mixture

# A risk is withheld while it has this share of the variance that it has with nothing known.
WITHHELD_FROM = 0.5
# Cells that account for less of the outcome's variance than this are not worth waiting for.
_NEGLIGIBLE = 0.005
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Assessment:
    """Each row's risk, its variance over the row's unknown cells, and whether it is withheld."""

    risks: Floats
    variances: Floats
    withheld: Mask

    @property
    def given(self) -> Floats:
        """The risks as `predict` gives them: NaN where too little is known."""
        return np.where(self.withheld, np.nan, self.risks)


@dataclass(frozen=True, eq=False)
class Assessor:
    """A mixture, and the function that gives a pipeline's own risk for each row of a matrix."""

    mixture: Mixture
    predict: Callable[[Floats], Floats]

    def risks(self, X: Floats) -> Floats:
        """Each row's risk, averaged over its unknown cells. None is withheld."""
        return self._moments(X)[0]

    def assess(self, X: Floats) -> Assessment:
        risks, variances = self._moments(X)
        withheld = np.asarray(np.isnan(X).all(axis=1))
        if variances.any():
            absolute, relative = self.limits
            withheld |= variances > np.maximum(absolute, relative * risks * (1 - risks))
        return Assessment(risks, variances, withheld)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """A risk r is withheld if its variance exceeds the first, and the second times r(1 - r).

        The second allows for a rare outcome, where a high risk varies more than a typical one.
        """
        nothing = np.full((1, self.mixture.completions.shape[2]), np.nan)
        (rate,), (variance,) = self._moments(nothing)
        absolute = WITHHELD_FROM * float(variance)
        return absolute, max(absolute / max(float(rate * (1 - rate)), 1e-12), _NEGLIGIBLE)

    @cached_property
    def priority(self) -> Ints:
        """The columns, from the one that moves the made-up patients' risks most to the least."""
        mixture = self.mixture
        _, draws, width = mixture.completions.shape
        rows = mixture.completions.reshape(-1, width)
        weights, before = np.repeat(mixture.shares, draws), self.predict(rows)
        donors = np.random.default_rng(0).permutation(rows)
        swapped = np.tile(rows, (len(mixture.evidence), 1, 1))
        for own, column in zip(swapped, mixture.evidence, strict=True):
            own[:, column] = donors[:, column]
        after = self.predict(swapped.reshape(-1, width)).reshape(-1, len(rows))
        effects = np.zeros(width)
        effects[mixture.evidence] = (after - before) ** 2 @ weights
        return np.argsort(-effects, kind="stable")

    def most_needed(self, X: Floats) -> Ints:
        """For rows with an empty cell: the column that would do most to settle each one's risk."""
        return np.asarray(self.priority[np.isnan(X)[:, self.priority].argmax(axis=1)])

    def _moments(self, X: Floats) -> tuple[Floats, Floats]:
        unknown = self.mixture.unknown(X)
        incomplete = unknown.any(axis=1)
        if not incomplete.any():
            return self.predict(X), np.zeros(len(X))
        means, squares = np.zeros((2, len(X)))
        if not incomplete.all():
            means[~incomplete] = self.predict(X[~incomplete])
        for parts in _batches(self._completed(X, unknown)):
            owners, weights, rows = (np.concatenate(part) for part in zip(*parts, strict=True))
            risks = self.predict(rows)
            np.add.at(means, owners, weights * risks)
            np.add.at(squares, owners, weights * risks**2)
        return means, np.where(incomplete, np.maximum(squares - means**2, 0), 0)

    def _completed(self, X: Floats, unknown: Mask) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Each way to fill each row's unknown cells: the row's index, a weight, the filled row.

        Rows with the same gaps go together, and equal fillings count once: an unknown yes/no
        costs two predictions, however many made-up patients there are.
        """
        classes, draws, width = self.mixture.completions.shape
        made_up = self.mixture.completions.reshape(-1, width)
        incomplete = np.flatnonzero(unknown.any(axis=1))
        class_weights = self.mixture.class_weights(X[incomplete])
        for alike in _equal_rows(np.packbits(unknown[incomplete], axis=1)):
            gaps = unknown[incomplete[alike[0]]]
            same = _equal_rows(made_up[:, gaps])
            fillings = made_up[[rows[0] for rows in same]][:, gaps]
            chances = np.array([np.bincount(rows // draws, minlength=classes) for rows in same])
            step = max(1, _CELLS_AT_ONCE // (len(fillings) * width))
            for part in np.split(alike, range(step, len(alike), step)):
                owners = np.repeat(incomplete[part], len(fillings))
                rows = X[owners]
                rows[:, gaps] = np.tile(fillings, (len(part), 1))
                yield owners, (class_weights[part] @ chances.T).ravel() / draws, rows


def _equal_rows(matrix: Floats | Ints) -> list[Ints]:
    """The indices of each set of equal rows."""
    sets: dict[bytes, list[int]] = {}
    for at, row in enumerate(matrix):
        sets.setdefault(row.tobytes(), []).append(at)
    return [np.array(rows) for rows in sets.values()]


def _batches(
    parts: Iterator[tuple[Ints, Floats, Floats]],
) -> Iterator[list[tuple[Ints, Floats, Floats]]]:
    """Gather parts up to a size that bounds the memory, since each call of a pipeline costs."""
    batch, cells = [], 0
    for part in parts:
        batch.append(part)
        cells += part[2].size
        if cells >= _CELLS_AT_ONCE:
            yield batch
            batch, cells = [], 0
    if batch:
        yield batch
