"""The range in which a patient's risk would fall, had another cohort of this size been used.

An estimate from a random half of a cohort varies about the whole cohort's as that one varies
between cohorts (half-sampling: Shao and Wu 1989, the delete-d jackknife with d = n / 2). Each
refit selects its own columns, so its log odds are split by least squares into a part that the
model's columns give, and a remainder whose variance is added for every patient.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.linalg import block_diag
from scipy.special import stdtrit

from pcos_automl.errors import ModelError
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import expit, logit
from pcos_automl.model.calculator.refits import Refit
from pcos_automl.model.equation import Equation
from pcos_automl.model.fitted import Model
from pcos_automl.model.fitted_equation import equation
from pcos_automl.model.folder import damaged
from pcos_automl.serial import from_json

INTERVAL = "interval.json"
LEVEL = 0.95
# One typing error in a column that the model lacks must not widen every patient's interval.
_CAPPED_AT_QUANTILE = 0.98
# A slope for each of a curve's many pieces would rest on a patient or two.
_STRETCHES = 4
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Variation:
    """How the refits vary, on the scale of the learner's score, which no recalibration alters.

    Attributes
    ----------
    baselines, slopes
        Each refit's departure from the model: at the typical patient, and in each term's slopes.
    remainder
        The variance that is the same for every patient.
    """

    baselines: tuple[float, ...]
    slopes: tuple[tuple[tuple[float, ...], ...], ...]
    remainder: float


@dataclass(frozen=True, eq=False)
class RiskInterval:
    """Half of its width in log odds is sqrt(floor + sum((shifts + pieces @ loadings) ** 2))."""

    equation: Equation
    shifts: Floats
    loadings: Floats
    floor: float

    def around(self, values: Floats, risks: Floats) -> tuple[Floats, Floats]:
        """The low and high ends for rows of the model's columns. No risk gives no interval."""
        reach = np.empty(len(values))
        for start in range(0, len(values), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            departures = self.shifts + self.equation.pieces(values[rows]) @ self.loadings
            reach[rows] = np.sqrt(self.floor + (departures**2).sum(axis=1))
        with np.errstate(invalid="ignore"):
            centre = logit(risks)
            low, high = expit(centre - reach), expit(centre + reach)
        return np.minimum(low, risks), np.maximum(high, risks)


def measure_variation(
    found: Equation, values: Floats, labels: Ints, groups: Ints, refits: Sequence[Refit]
) -> Variation:
    """The variation of an equation that was fitted on these rows."""
    log_odds = np.column_stack([refit.calibrated_log_odds(labels) for refit in refits])
    departures = log_odds - found.log_odds(values)[:, None]
    stretches = block_diag(*(_stretches(len(term.slopes)) for term in found.terms))
    design = np.column_stack([np.ones(len(values)), found.pieces(values) @ stretches])
    sizes = np.linalg.norm(design, axis=0)
    sizes[sizes == 0] = 1
    fit = np.linalg.lstsq(design / sizes, departures, rcond=1e-8)[0] / sizes[:, None]
    unexplained = ((departures - design @ fit) ** 2).mean(axis=1)
    remainder = np.minimum(unexplained, np.quantile(unexplained, _CAPPED_AT_QUANTILE)).mean()
    # The halves keep the outcome rate, which another cohort would not.
    remainder += sum(1 / len(np.unique(groups[labels == label])) for label in (0, 1))
    slope = found.calibration[1]
    ends = np.cumsum([len(term.slopes) for term in found.terms])[:-1]
    by_term = np.split(stretches @ fit[1:] / slope, ends)
    return Variation(
        tuple((fit[0] / slope).tolist()),
        tuple(tuple(map(tuple, own.tolist())) for own in by_term),
        float(remainder / slope**2),
    )


def _stretches(pieces: int) -> Floats:
    """Which of a few stretches each piece of a curve lies in. A stretch's pieces share a slope."""
    count = min(pieces, _STRETCHES)
    return np.eye(count)[np.arange(pieces) * count // pieces]


def risk_interval(found: Equation, variation: Variation) -> RiskInterval:
    freedom = len(variation.baselines)
    factor = found.calibration[1] * float(stdtrit(freedom, (1 + LEVEL) / 2))
    each = factor / np.sqrt(freedom)
    shifts, loadings = np.array(variation.baselines), np.vstack(variation.slopes)
    return RiskInterval(found, each * shifts, each * loadings, factor**2 * variation.remainder)


def load_interval(folder: Path, model: Model) -> RiskInterval:
    """The interval of the model in `folder`."""
    found, path = equation(model), folder / INTERVAL
    if found is None:
        raise ModelError(
            f"--interval needs an additive model, and {folder} holds another kind. "
            "`pcos-automl export --choose readable` writes one."
        )
    if not path.exists():
        raise ModelError(
            f"--interval needs {path}, which an export by an earlier release lacks. Export the "
            f'model again, or run `pcos-automl refit "{folder}" TRAINING_DATA -o NEW_FOLDER`.'
        )
    return risk_interval(found, read_variation(folder, found))


def read_variation(folder: Path, found: Equation) -> Variation:
    path = folder / INTERVAL
    try:
        variation = from_json(Variation, path.read_bytes())
        shapes = [np.shape(slopes) for slopes in variation.slopes]
    except (OSError, ValueError):
        raise damaged(path) from None
    if shapes != [(len(term.slopes), len(variation.baselines)) for term in found.terms]:
        raise damaged(path)
    return variation
