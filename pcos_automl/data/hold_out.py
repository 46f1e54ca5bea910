"""The patients that `--hold-out` keeps from a study."""

import hashlib
from dataclasses import dataclass

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.outcome.drift import first_seen

FEWEST_OF_A_CLASS = 5
# Patients of one date stay together, so few dates may not come near the share that was asked for.
_LARGEST_MISS = 0.15


@dataclass(frozen=True, eq=False)
class HeldRows:
    """Held-out rows, read as a model reads new patients.

    Attributes
    ----------
    names, values
        Every candidate feature of the study, and a column for each.
    findings
        What `predict` would stop at, such as a column in other units.
    """

    names: tuple[str, ...]
    values: Floats
    labels: Ints
    groups: Ints
    file_rows: Ints
    marker: Floats | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def digest(self) -> str:
        # Single precision, because a spreadsheet and its CSV differ in the last digits.
        values = np.nan_to_num(self.values, nan=np.pi).astype("<f4")
        return hashlib.sha256(values.tobytes() + self.labels.astype("<i8").tobytes()).hexdigest()


def rows_to_hold_out(
    share: float, labels: Ints, groups: Ints, dates: Floats | None, seed: int
) -> Mask:
    """About `share` of the rows, in whole patients: the latest if there are dates, else any."""
    patients = (
        _at_random(share, labels, groups, seed) if dates is None else _latest(share, groups, dates)
    )
    held = patients[groups]
    for label, side in ((1, "positive"), (0, "negative")):
        if (count := len(np.unique(groups[held & (labels == label)]))) < FEWEST_OF_A_CLASS:
            raise DataError(
                f"--hold-out {share:g} keeps back too few {side}s to measure anything: {count}, "
                f"where it needs {FEWEST_OF_A_CLASS}. Give a larger share, or leave it out."
            )
    return held


def _at_random(share: float, labels: Ints, groups: Ints, seed: int) -> Mask:
    """Patients at even steps through a list sorted by outcome, so both sides have one rate."""
    sizes = np.bincount(groups)
    rate = np.bincount(groups, weights=labels) / sizes
    order = np.lexsort((np.random.default_rng([seed, 0]).random(len(sizes)), sizes, rate))
    held = np.zeros(len(sizes), dtype=bool)
    count = round(share * len(sizes))
    held[order[((np.arange(count) + 0.5) * len(sizes) / max(count, 1)).astype(int)]] = True
    return held


def _latest(share: float, groups: Ints, dates: Floats) -> Mask:
    """The patients who were first seen last. One without any date is never among them."""
    earliest = first_seen(dates, groups)
    days, rows = np.unique(earliest[groups][~np.isnan(earliest[groups])], return_counts=True)
    shares = rows[::-1].cumsum()[::-1] / len(groups)
    cut = int(np.abs(shares - share).argmin())
    if cut == 0 or abs(shares[cut] - share) > _LARGEST_MISS:
        raise DataError(
            f"No date divides the patients near --hold-out {share:g}: the nearest keeps back "
            f"{shares[cut]:.0%} of the rows. Give another share, or a column of finer dates."
        )
    return np.asarray(earliest >= days[cut])
