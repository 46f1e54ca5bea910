"""Codes for a missing measurement, and values too wild to be one, in a training column."""

from collections.abc import Iterator

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.read.cells import number_text
from pcos_automl.data.read.table import Table
from pcos_automl.data.spread import USUAL_CODES, Spread, is_never_zero
from pcos_automl.data.wording import counted, listed, quoted
from pcos_automl.measures.arrays import Floats, Mask

_CODES = frozenset(USUAL_CODES)
_ENDS_TO_CHECK = _CODES | {0.0, 9.0}
# A true spike at zero, as of pack-years, is common. So the commoner zero, the more must show that
# it is a code: above these shares it stays, in any column and in one that is never truly zero.
_MOST_ZEROS, _MOST_ZEROS_BY_NAME = 1 / 3, 0.6
# A value that stays is pointed out when it is this many usual ranges from the median.
_DOUBTFUL_RANGES = 5


def spread_of(ordered: Floats) -> Spread:
    """The spread of sorted values."""
    last = len(ordered) - 1
    return Spread(*ordered[[0, last // 20, last // 2, last - last // 20, last]].tolist())


def without_codes(name: str, ordered: Floats) -> tuple[Floats, list[float]]:
    """Sorted values less the codes that stand wholly apart from them, and those codes."""
    if float(ordered[0]) not in _ENDS_TO_CHECK and float(ordered[-1]) not in _ENDS_TO_CHECK:
        return ordered, []
    inner = ordered
    while len(inner) and float(inner[-1]) in _CODES and inner[-1] > 0:
        inner = inner[: inner.searchsorted(inner[-1])]
    while len(inner) and float(inner[0]) in _CODES and inner[0] < 0:
        inner = inner[inner.searchsorted(inner[0], "right") :]
    codes = []
    if len(inner) < len(ordered) and len(inner) and inner[0] < inner[-1]:
        spread = spread_of(inner)
        ends = np.unique(ordered[(ordered < inner[0]) | (ordered > inner[-1])]).tolist()
        # -1, 0 and 1 are a scale.
        codes = [c for c in ends if spread.stands_apart(c) and (c != -1 or spread.maximum > 1)]
        ordered = ordered[~np.isin(ordered, codes)]
    if ordered[-1] == 9 and _is_ninth_answer(rest := ordered[: ordered.searchsorted(9)]):
        ordered, codes = rest, [*codes, 9.0]
    if ordered[0] == 0 and _is_zero_apart(name, ordered):
        ordered, codes = ordered[ordered > 0], [*codes, 0.0]
    return ordered, sorted(codes)


def _is_ninth_answer(rest: Floats) -> bool:
    """Whether 9 is the "unknown" of answers numbered up to 5, and no rare large count."""
    if len(rest) < 20 or not 0 <= rest[0] < rest[-1] <= 5 or (rest % 1).any():
        return False
    return bool((rest == rest[-1]).mean() >= 0.05)


def _is_zero_apart(name: str, ordered: Floats) -> bool:
    rest = ordered[ordered.searchsorted(0, "right") :]
    most = _MOST_ZEROS_BY_NAME if is_never_zero(name) else _MOST_ZEROS
    if len(rest) < (1 - most) * len(ordered) or not spread_of(rest).excludes_zero(name):
        return False
    steps = np.diff(np.unique(rest))
    return bool(len(steps) >= 5 and rest[0] > 4 * np.median(steps))


def without_wild(ordered: Floats, spread: Spread) -> Floats:
    """Sorted values less those that a wide gap cuts off. A long tail has no such gap.

    Nothing is cut from a column that is often negative: such scores do have lone extremes.
    """
    if spread.low < 0:
        return ordered
    start, stop = 0, len(ordered)
    if spread.maximum > (ceiling := spread.ceiling(spread.high)):
        stop = int(ordered.searchsorted(ceiling, "right"))
        while stop < len(ordered) and ordered[stop] <= (
            ceiling := spread.ceiling(ordered[stop - 1])
        ):
            stop = int(ordered.searchsorted(ceiling, "right"))
    if spread.minimum < (floor := spread.floor(spread.low)):
        start = int(ordered.searchsorted(floor))
        while start and not _is_cut_off(ordered[start - 1], ordered[start], spread):
            start -= 1
    return ordered[start:stop]


def _is_cut_off(value: float, above: float, spread: Spread) -> bool:
    """Zero has its own rule, and a value just below it is no wilder than one just above."""
    is_far = value > 0 or (value < 0 and value < above - spread.reach)
    return is_far and value < spread.floor(above)


def code_findings(name: str, numbers: Floats, codes: list[float]) -> Iterator[Finding]:
    for code in codes:
        rows = counted(int((numbers == code).sum()), "row")
        message = (
            f"{quoted(name)} is {number_text(code)} in {rows}, wholly apart from its other values, "
            f"and is read there as not measured. If it is true, pass --keep {quoted(name)}."
        )
        yield Finding("suspicious_code", message, column=name, shareable=True)


def wild_finding(table: Table, name: str, spread: Spread, numbers: Floats, wild: Mask) -> Finding:
    message = (
        f"{_usual(name, spread)}, so these are read as not measured: "
        f"{_cells(table, spread, numbers, wild)}. If they are true, pass --keep {quoted(name)}."
    )
    return Finding("wild_values", message, column=name)


def doubt_findings(table: Table, name: str, spread: Spread, numbers: Floats) -> Iterator[Finding]:
    """Doubtful values that stay."""
    reach = _DOUBTFUL_RANGES * (spread.high - spread.low)
    if 0 < reach < max(spread.maximum - spread.median, spread.median - spread.minimum):
        kept = (numbers >= spread.minimum) & (numbers <= spread.maximum)
        far = kept & (np.abs(numbers - spread.median) > reach)
        cells = _cells(table, spread, numbers, far)
        message = f"{_usual(name, spread)}. Check these, which are used: {cells}."
        yield Finding("wild_values", message, column=name)
    if spread.minimum == 0 and spread.high > 1 and _has_gap_above_zero(numbers):
        message = (
            f"{quoted(name)} is 0 in {counted(int((numbers == 0).sum()), 'row')}, well below its "
            f"other values. If that means not measured, pass --missing {quoted(f'{name}=0')}."
        )
        yield Finding("suspicious_code", message, column=name, shareable=True)


def _usual(name: str, spread: Spread) -> str:
    return f"{quoted(name)} is usually {spread.low:g} to {spread.high:g}"


def _has_gap_above_zero(numbers: Floats) -> bool:
    others = np.unique(numbers[numbers > 0])
    return bool(len(others) >= 15 and others[0] > 5 * np.median(np.diff(others)))


def _cells(table: Table, spread: Spread, numbers: Floats, which: Mask) -> str:
    rows = np.flatnonzero(which)
    rows = rows[np.argsort(-np.abs(numbers[rows] - spread.median), kind="stable")]
    return listed((f"{numbers[at]:g} in {table.place(int(at))}" for at in rows), len(rows), 5)
