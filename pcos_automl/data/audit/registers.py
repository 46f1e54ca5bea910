"""Whole numbers that were handed out, not measured.

A register counts up, gives no number twice, and is as dense at its ends as in its middle. A
measurement repeats by chance and thins out towards its extremes.
"""

from functools import cache
from statistics import NormalDist
from typing import Literal

import numpy as np

from pcos_automl.data.spelling import words
from pcos_automl.data.units import split_unit
from pcos_automl.measures.arrays import Floats

_FEWEST_NUMBERS = 30
# These words only tip a column whose values already look like a register's.
_NUMBERING_WORDS = {
    *("no", "nr", "num", "number", "nbr", "serial", "code", "ref", "numero", "número", "numéro"),
    *("nummer", "nro", "nomor", "codigo", "código", "protocol", "protokol", "номер", "编号"),
}


def whole_numbers(numbers: Floats) -> Floats | None:
    """The filled cells, if every one is a whole number from 0 up."""
    first = numbers[:3].tolist()
    if any(number % 1 > 0 for number in first):
        return None
    filled = numbers[np.isfinite(numbers)]
    if not len(filled) or filled.min() < 0 or (filled != np.floor(filled)).any():
        return None
    return filled


def register_kind(name: str, numbers: Floats) -> Literal["index", "code"] | None:
    """Whether whole numbers count the rows, number the records in no order, or do neither."""
    if len(numbers) < _FEWEST_NUMBERS:
        return None
    steps = numbers[1:] - numbers[:-1]
    if np.count_nonzero(steps == 1) > 0.9 * len(steps):
        return "index"
    ordered = np.sort(numbers)
    gaps = ordered[1:] - ordered[:-1]
    repeats, successors = np.count_nonzero(gaps == 0), np.count_nonzero(gaps == 1)
    # By chance a value is repeated half as often as it is followed by the next number.
    unrepeated = repeats <= successors / 10
    if unrepeated and successors >= 30:
        return "index"
    # Typing errors and second samples give a register a few repeats.
    if repeats > 1 + successors / 10 + len(numbers) / 50:
        return None
    distinct = ordered[np.append(True, gaps > 0)]
    rising, falling = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    # A file may also be sorted by a measurement.
    if unrepeated and max(rising, falling) >= 0.9 * len(steps) and not thins_out(distinct):
        return "index"
    if not repeats and successors >= 12 and _is_flat(distinct):
        return "index"
    if _is_a_series(name, distinct) and not _is_measured(name, distinct):
        return "code"
    return None


def _is_a_series(name: str, distinct: Floats) -> bool:
    """Whether sparse numbers have the shape of those that an office hands out."""
    trimmed = len(distinct) // 50
    low, high = float(distinct[trimmed]), float(distinct[-1 - trimmed])
    digits, same_length = len(str(int(low))), high < 10 * low
    if digits >= 8 and same_length:
        return True
    if says_number(name):
        return (digits >= 4 and same_length) or not thins_out(distinct)
    if digits == 7 and same_length:
        return not thins_out(distinct)
    narrow = digits >= 4 and high < 1.3 * low
    fills_its_digits = digits >= 5 and same_length and high > 6 * low and high < 10**digits
    return (narrow or fills_its_digits) and _is_flat(distinct)


def may_number_patients(name: str, distinct: Floats) -> bool:
    """Whether a column that has one value for each patient is her number, and not her height."""
    if _is_measured(name, distinct):
        return False
    if np.median(distinct) >= 10_000 and not thins_out(distinct):
        return True
    width = float(distinct[-1] - distinct[0]) + 1
    runs = len(distinct) >= 0.9 * width or (distinct[0] <= 1 and len(distinct) >= 0.6 * width)
    return says_number(name) or runs or (width >= 500 and not thins_out(distinct))


def says_number(name: str) -> bool:
    """Whether a header has a word for "number"."""
    return "#" in name or bool(_NUMBERING_WORDS.intersection(words(name)))


def thins_out(distinct: Floats) -> bool:
    """Whether sorted values more likely thin out as a normal distribution does than not at all."""
    return _thinning(distinct)[0] > 0.5


def _is_flat(distinct: Floats) -> bool:
    """Whether they surely do not: in a wide table, some measurements seem flat by chance."""
    slope, error = _thinning(distinct)
    return slope < min(0.5, 1 - 3.5 * error)


def _thinning(distinct: Floats) -> tuple[float, float]:
    """The slope of the log gaps between sorted values on half their squared normal scores.

    It is 0 for a flat distribution and 1 for a normal one, and a jump or a typing error moves one
    gap only. Its standard error comes with it.
    """
    gaps = np.diff(distinct)
    shape = _normal_shape(min(len(gaps), 500))
    logs = np.log(gaps[np.linspace(0, len(gaps) - 1, len(shape)).astype(np.int64)])
    # The log of an exponential gap has the variance of Gumbel's distribution.
    return float(shape @ logs / (shape @ shape)), float(np.pi / np.sqrt(6 * shape @ shape))


@cache
def _normal_shape(count: int) -> Floats:
    scores = np.array([NormalDist().inv_cdf(at / (count + 1)) for at in range(1, count + 1)])
    return np.asarray((scores**2 - (scores**2).mean()) / 2)


def _is_measured(name: str, distinct: Floats) -> bool:
    """A measurement may state its unit, or be rounded. Record numbers end in any digit."""
    return bool(split_unit(name)[1] or (distinct % 5 == 0).mean() > 0.6)
