"""A basis of smooth curves for each column: a line, and bumps along it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from pcos_automl.measures.arrays import Floats, Ints

# Knots are the least value, the greatest, and quantiles at equal steps of a normal score.
_LEVELS = np.concatenate([[0.0], ndtr(np.linspace(-2.25, 2.25, 19)), [1.0]])
_LARGEST_Z = 3.0
# A yes or a no moves the risk about as far as this many standard deviations of a measurement.
_YES_NO_STEP = 1.7
_BROAD_CENTRES, _BROAD_WIDTH = np.linspace(-1.5, 1.5, 4), 0.8
_NARROW_CENTRES, _NARROW_WIDTH = np.linspace(-2.25, 2.25, 10), 0.3
# Fewer rows cannot show a sharp step in the risk.
_ROWS_FOR_NARROW_BUMPS = 1000
# Only so many measurements, those most related to the outcome, may bend.
MOST_CURVES = 60
LINE, BROAD, NARROW = range(3)


@dataclass(frozen=True, eq=False)
class Basis:
    """Puts each column on a standard scale, and expands it.

    Attributes
    ----------
    knots, places
        For each column, some of its values and their places on the scale. A measurement's place
        is the mean of its clipped z-score and its normal quantile score, standardised.
    curved
        The columns that get bumps as well as a line.
    narrow
        Whether they get narrow bumps as well as broad ones.
    """

    knots: Floats
    places: Floats
    curved: Ints
    narrow: bool

    @classmethod
    def of(cls, X: Floats, y: Floats) -> Self:
        ordered = np.sort(X.T)
        knots = ordered[:, np.round(_LEVELS * (len(X) - 1)).astype(int)]
        low, high = knots[:, :1], knots[:, -1:]
        measured = np.count_nonzero((ordered > low) & (ordered < high), axis=1) > 0
        centred = knots - X.mean(axis=0)[:, None]
        places = _YES_NO_STEP * centred / np.where(high > low, high - low, np.inf)
        spreads = X.std(axis=0)
        for at in np.flatnonzero(measured):
            values, own = ordered[at], knots[at]
            middle_rank = (values.searchsorted(own) + values.searchsorted(own, "right")) / 2
            z = (centred[at] / spreads[at]).clip(-_LARGEST_Z, _LARGEST_Z)
            place = ndtri(middle_rank / len(X)) + z
            placed = np.interp(values, own, place)
            places[at] = (place - placed.mean()) / placed.std()
        related = np.abs((y - y.mean()) @ X) / np.where(measured, spreads, np.inf)
        best = np.argsort(-related, kind="stable")
        curved = np.sort(best[measured[best]][:MOST_CURVES])
        return cls(knots, places, curved, len(X) >= _ROWS_FOR_NARROW_BUMPS)

    def place(self, X: Floats) -> Floats:
        """Each value's place on its column's scale. Beyond the end knots it stays put."""
        return np.array(list(map(np.interp, X.T, self.knots, self.places))).T

    def expand(self, placed: Floats) -> Floats:
        """The lines of all columns, then each curved column's bumps."""
        centres, widths, _ = self._bumps()
        bumps = np.exp(-0.5 * ((placed[:, self.curved, None] - centres) / widths) ** 2)
        return np.hstack([placed, bumps.reshape(len(placed), len(self.curved) * len(centres))])

    def layout(self) -> tuple[Ints, Ints]:
        """For each expanded column: the column that it comes from, and its kind of term."""
        width, kinds = len(self.knots), self._bumps()[2]
        sources = np.append(np.arange(width), np.repeat(self.curved, len(kinds)))
        return sources, np.append(np.full(width, LINE), np.tile(kinds, len(self.curved)))

    def curves(self, placed: Floats, weights: Floats) -> Floats:
        """Each column's share of the weighted sum of the expanded columns."""
        width = placed.shape[1]
        terms = self.expand(placed) * weights
        shares = terms[:, :width]
        bumps = terms[:, width:].reshape(len(placed), len(self.curved), len(self._bumps()[0]))
        shares[:, self.curved] += bumps.sum(axis=2)
        return np.asarray(shares)

    def _bumps(self) -> tuple[Floats, Floats, Ints]:
        bumps = [(centre, _BROAD_WIDTH, BROAD) for centre in _BROAD_CENTRES]
        if self.narrow:
            bumps += [(centre, _NARROW_WIDTH, NARROW) for centre in _NARROW_CENTRES]
        centres, widths, kinds = map(np.array, zip(*bumps, strict=True))
        return centres, widths, kinds
