"""Whole numbers that were handed out, not measured.

A register counts up, gives no number twice, and is as dense at its ends as in its middle. A
measurement repeats by chance and thins out towards its extremes.
"""

from statistics import NormalDist

import numpy as np

from pcos_automl.data.spelling import words
from pcos_automl.data.units import split_unit
from pcos_automl.measures.arrays import Floats

_FEWEST_NUMBERS = 30
# Typing errors and second samples give a register a few repeats.
_MOST_REPEATS = 0.1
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


def counts_rows(numbers: Floats) -> bool:
    """Whether the numbers run down the file, with gaps, or take a range's numbers once each."""
    if len(numbers) < _FEWEST_NUMBERS:
        return False
    steps = np.diff(numbers)
    if (steps == 1).mean() > 0.9:
        return True
    distinct = _nearly_distinct(numbers)
    if distinct is None:
        return False
    repeats = len(numbers) - len(distinct)
    # By chance a value is repeated half as often as it is followed by the next number.
    neighbours = int((np.diff(distinct) == 1).sum())
    if neighbours >= 30 and repeats <= neighbours / 10:
        return True
    # A file may also be sorted by a measurement.
    in_order = max((steps > 0).mean(), (steps < 0).mean()) >= 0.9
    return bool(in_order and repeats <= neighbours / 10 and not thins_out(distinct))


def numbers_records(name: str, numbers: Floats) -> bool:
    """Whether numbers in no order, which hardly repeat, are those of records."""
    if len(numbers) < _FEWEST_NUMBERS or (distinct := _nearly_distinct(numbers)) is None:
        return False
    neighbours = int((np.diff(distinct) == 1).sum())
    if len(numbers) - len(distinct) > 1 + neighbours / 10 + len(numbers) / 50:
        return False
    if split_unit(name)[1] or _are_rounded(distinct):
        return False
    low, high = np.quantile(distinct, [0.02, 0.98]).tolist()
    digits = len(str(int(low)))
    if digits >= 8 and high < 10 * low:
        return True
    if digits < 4:
        return says_number(name) and not thins_out(distinct)
    if says_number(name):
        return high < 10 * low or not thins_out(distinct)
    one_series = high < 1.3 * low or (digits >= 7 and high < 10 * low)
    fills_its_digits = digits >= 5 and low < 2 * 10 ** (digits - 1) and 6 < high / low < 10
    return (one_series or fills_its_digits) and not thins_out(distinct)


def may_number_patients(name: str, distinct: Floats) -> bool:
    """Whether a column that has one value for each patient is her number, and not her height."""
    if split_unit(name)[1] or _are_rounded(distinct):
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
    """Whether sorted values grow sparse at their extremes, as a measurement's do.

    The log of the gap between neighbours is regressed on half their squared normal score. The
    slope is 0 for a flat distribution and 1 for a normal one, and a jump or a typing error moves
    one gap only.
    """
    spaced = distinct[:: max(len(distinct) // 500, 1)]
    shares = np.arange(1, len(spaced)) / len(spaced)
    scores = np.array([NormalDist().inv_cdf(share) for share in shares.tolist()])
    return bool(np.polyfit(scores**2 / 2, np.log(np.diff(spaced)), 1)[0] > 0.5)


def _nearly_distinct(numbers: Floats) -> Floats | None:
    ordered = np.sort(numbers)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    return distinct if len(distinct) >= (1 - _MOST_REPEATS) * len(numbers) else None


def _are_rounded(distinct: Floats) -> bool:
    """Large counts are rounded; record numbers end in any digit."""
    return bool((distinct % 5 == 0).mean() > 0.6)
