"""From risks to decisions."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints

# With fewer, a search fits its few cases so closely that new ones fall below their risks.
FEWEST_CASES = 20
# A search chose its recipe on the same risks, so the lowest of them are a little too high.
_SPARE_CASES = 0.5
_TABULATED = (0.01, 0.25, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.925, 0.95, 0.97, 0.98, 0.99, 1.0)


def choose_threshold(risks: Floats, labels: Ints, sensitivity: float | None = None) -> float:
    """The cut with the best Youden's index, or the highest that finds `sensitivity` of new cases.

    A risk at or above it is positive. It lies midway between two observed risks.
    """
    levels, level = np.unique_inverse(-risks)
    found = np.cumsum(np.bincount(level, weights=labels))
    alarms = np.cumsum(np.bincount(level, weights=1 - labels))
    if sensitivity is None:
        at = np.argmax(found / max(found[-1], 1) - alarms / max(alarms[-1], 1))
    else:
        at = np.argmax(found >= min(_cases_to_find(sensitivity, found[-1]), found[-1]))
    return float(-(levels[at] + np.append(levels, 0.0)[at + 1]) / 2)


def _cases_to_find(sensitivity: float, cases: float) -> int:
    """A new case is as likely to fall in each of the n + 1 gaps between n cases' risks.

    So a cut that finds k of them finds k / (n + 1) of new ones on average, and not k / n.
    """
    return math.ceil(round(sensitivity * (cases + 1) + _SPARE_CASES, 9))


def cases_needed(sensitivity: float) -> int:
    """The fewest cases from which a threshold for this sensitivity can be set."""
    return max(FEWEST_CASES, math.ceil(round(sensitivity / (1 - sensitivity), 9)))


def require_cases(sensitivity: float | None, cases: int) -> None:
    """Refuse a sensitivity that so many patients with the outcome cannot vouch for."""
    if sensitivity is None:
        return
    if sensitivity >= 1:
        raise DataError(
            "No number of cases can vouch for a sensitivity of 1, since a new case may have a "
            "lower risk than all of them. Ask for less, such as 0.95."
        )
    if cases < (needed := cases_needed(sensitivity)):
        most = math.floor(1000 * cases / (cases + 1)) / 1000
        other = f"ask for {most:g} or less" if cases >= FEWEST_CASES else "leave it out"
        raise DataError(
            f"A sensitivity of {sensitivity:g} needs at least {needed} cases to set its threshold, "
            f"and there are {cases}. Add patients with the outcome, or {other}."
        )


@dataclass(frozen=True)
class SensitivityTable:
    """The threshold for each of a range of sensitivities, and how many cases they rest on."""

    cases: int
    sensitivities: tuple[float, ...]
    thresholds: tuple[float, ...]

    @classmethod
    def of(cls, risks: Floats, labels: Ints, groups: Ints) -> Self:
        thresholds = tuple(choose_threshold(risks, labels, share) for share in _TABULATED)
        return cls(len(np.unique(groups[labels == 1])), _TABULATED, thresholds)

    def threshold(self, sensitivity: float) -> float:
        require_cases(sensitivity, self.cases)
        return float(np.interp(sensitivity, self.sensitivities, self.thresholds))
