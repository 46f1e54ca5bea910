"""A Gaussian process in a low-rank form, whose cost grows in step with the rows."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from pcos_automl.components.additive import FLOORS, PRIOR, AdditiveClassifier, column_relevance
from pcos_automl.components.curves import Basis
from pcos_automl.components.posterior import Posterior
from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints

_RADIAL_PRIOR = 0.7
# A centre is the mean of at least this many rows, so a fitted model holds no patient's row.
_SMALLEST_CLUSTER = 4
_FEWEST_CENTRES, _MOST_CENTRES, _ROWS_PER_CENTRE = 48, 150, 25


class GaussianProcessClassifier(AdditiveClassifier):
    """A process whose kernel has a linear, an additive and a radial part.

    The first two are `AdditiveClassifier`'s. The radial part lets columns interact, and is
    approximated at the centres of clusters of rows (Williams and Seeger 2001). Each part's
    variance comes from the marginal likelihood, under Laplace's approximation.

    Parameters
    ----------
    bend
        How readily curves depart from a line: a factor on their prior variance.
    length
        The radial kernel's length scale, where 1 is the typical distance of a row from the mean.
    """

    def __init__(self, bend: float = 1.0, length: float = 1.0, random_state: int | None = 0):
        self.bend = bend
        self.length = length
        self.random_state = random_state

    def fit(self, X: Floats, y: Ints) -> "GaussianProcessClassifier":  # type: ignore[override]
        if not self.length > 0:
            raise OptionError(f"length must be above 0, not {self.length!r}.")
        return super().fit(X, y)

    def _fit_labels(self, basis: Basis, placed: Floats, y: Floats, used: Ints) -> Floats:
        design, (sources, kinds) = basis.expand(placed), basis.layout()
        prior, width = np.append(PRIOR * self._bends(), _RADIAL_PRIOR), placed.shape[1]
        # The first fit has no radial part. It says which columns distances should heed.
        posterior = Posterior(design, y)
        scales = posterior.tune(np.full(len(kinds), 1 / width), kinds, prior, prior)
        first = posterior.weights
        stretch = (
            np.sqrt(column_relevance(basis, placed, first[1:], FLOORS[0]) / width) / self.length
        )
        self.columns_, self.places_ = used, basis.places * stretch[:, None]
        self.centres_ = _cluster_means(placed * stretch, np.random.default_rng(self.random_state))
        gram = _kernel(self.centres_, self.centres_) + 1e-4 * np.eye(len(self.centres_))
        whitening = solve_triangular(cholesky(gram), np.eye(len(gram)))
        radial = _kernel(placed * stretch, self.centres_) @ whitening

        posterior = Posterior(np.hstack([design, radial]), y, first)
        parts = np.append(kinds, np.full(len(gram), len(PRIOR)))
        fits = [np.append(first, np.zeros(len(gram)))]
        for floor in FLOORS:
            relevance = column_relevance(basis, placed, fits[-1][1 : len(first)], floor)
            shapes = np.append(relevance[sources] / width, np.ones(len(gram)))
            scales = posterior.tune(shapes, parts, scales, prior)
            fits.append(posterior.weights)
        additive, weights = np.split(np.mean(fits, axis=0), [len(first)])
        self.weights_ = whitening @ weights
        return additive

    def _log_odds(self, X: Floats) -> Floats:
        used = self.columns_
        points = np.array(list(map(np.interp, X[:, used].T, self.knots_[used], self.places_))).T
        return np.asarray(super()._log_odds(X) + _kernel(points, self.centres_) @ self.weights_)


def _kernel(points: Floats, centres: Floats) -> Floats:
    half_squares = (points**2).sum(axis=1)[:, None] / 2 + (centres**2).sum(axis=1) / 2
    return np.asarray(np.exp(points @ centres.T - half_squares))


def _cluster_means(points: Floats, rng: np.random.Generator) -> Floats:
    """Two rounds of k-means, less the clusters that are too small. The overall mean is one."""
    count = int(np.clip(len(points) // _ROWS_PER_CENTRE, _FEWEST_CENTRES, _MOST_CENTRES))
    centres = rng.permutation(points)[: min(count, 1 + len(points) // (2 * _SMALLEST_CLUSTER))]
    for _ in range(2):
        nearest = (points @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        members = (nearest == np.arange(len(centres))[:, None]).astype(float)
        sizes = members.sum(axis=1)
        centres = members @ points / np.maximum(sizes, 1)[:, None]
    return np.vstack([centres[sizes >= _SMALLEST_CLUSTER], points.mean(axis=0)])
