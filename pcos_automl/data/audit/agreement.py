"""Whether rows that share a code agree on the other columns, as one patient's rows do."""

from dataclasses import dataclass

import numpy as np

from pcos_automl.data.audit.profiles import Profiles, sample
from pcos_automl.measures.arrays import Floats, Ints

_FEWEST_REPEATED_CODES = 8
_PAIRS_PER_CODE = 3
_MOST_PAIRS = 1000
# In standard errors. Many columns of many tables are tried, so chance must all but never reach it.
_BEYOND_CHANCE = 5


@dataclass(frozen=True)
class Agreement:
    """How much less rows of one code differ than rows of neighbouring codes.

    Neighbouring values of a measurement agree as well as equal ones do, so it scores 0.

    Attributes
    ----------
    columns, outcome
        The share of the squared differences that is gone: an intraclass correlation. It is 0
        where chance explains it.
    fixes_a_column
        Whether a column or the outcome hardly varies within a code, as a patient's sex or height
        does not. An age that several patients share fixes nothing.
    """

    columns: float = 0.0
    outcome: float = 0.0
    fixes_a_column: bool = False

    @property
    def is_real(self) -> bool:
        """Whether folds that split these rows would flatter a model."""
        return self.columns >= 0.15 or self.outcome >= 0.5

    @property
    def is_personal(self) -> bool:
        """Whether each code seems to be one patient's."""
        return self.columns >= (0.25 if self.fixes_a_column else 0.7)


def agreement_within(codes: Ints, profiles: Profiles, labels: Ints, own: str) -> Agreement:
    """Compare rows within `codes`, which follow the values of the column `own`; -1 is none."""
    rows, partners, strangers = _pairs(codes)
    if len(np.unique(codes[rows])) < _FEWEST_REPEATED_CODES:
        return Agreement()
    others = [typed.column.feature != own for typed in profiles.columns]

    def squared_differences(compared: Ints) -> Floats:
        first, second = (profiles.scores[at].clip(-3, 3) for at in (rows, compared))
        known = profiles.filled[rows] & profiles.filled[partners] & profiles.filled[strangers]
        return np.where(known, (first - second) ** 2, 0.0)[:, others].astype(float)

    within, between = squared_differences(partners), squared_differences(strangers)
    outcome = _reduction(labels[rows] != labels[partners], labels[rows] != labels[strangers])
    # Two unrelated standard scores differ by 2 in the square.
    varied = between.mean(axis=0) >= 1
    fixed = varied & (within.mean(axis=0) <= 0.15 * between.mean(axis=0))
    columns = _reduction(within.sum(axis=1), between.sum(axis=1))
    return Agreement(columns, outcome, bool(fixed.any()) or outcome >= 0.85)


def _pairs(codes: Ints) -> tuple[Ints, Ints, Ints]:
    """Rows, for each another row of its code, and one of a neighbouring code."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))
    order = shuffled[np.argsort(codes[shuffled], kind="stable")]
    _, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
    if len(starts) < 2:
        return order[:0], order[:0], order[:0]
    places = np.arange(_PAIRS_PER_CODE)
    code, place = np.nonzero(places + 1 < sizes[:, None])
    kept = sample(np.arange(len(code)), _MOST_PAIRS)
    code, place = code[kept], place[kept]
    beside = np.where(code + 1 < len(starts), code + 1, code - 1)
    at = starts[code] + place
    return order[at], order[at + 1], order[starts[beside] + place % sizes[beside]]


def _reduction(within: np.ndarray, between: np.ndarray) -> float:
    gains = between.astype(float) - within
    if gains.mean() <= _BEYOND_CHANCE * gains.std() / np.sqrt(len(gains)):
        return 0.0
    return float(gains.mean() / between.mean())
