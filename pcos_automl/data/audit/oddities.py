"""Values that are probably typing errors, or codes for a missing measurement."""

from collections.abc import Iterator

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.kinds import Typed
from pcos_automl.data.read.cells import number_text
from pcos_automl.data.read.table import Table
from pcos_automl.data.wording import counted, listed, quoted
from pcos_automl.measures.arrays import Floats

_USUAL_CODES = {0, -1, -9, -99, -999, -9999, 9, 88, 99, 99.9, 777, 888, 999, 999.9, 9999, 99999}
# A value is wild when it is this many times the 5th-to-95th percentile range from the median.
_WILD_RANGES = 5


def odd_values(table: Table, typed: Typed) -> Iterator[Finding]:
    """Suspicious codes and wild values of a measurement."""
    spread, values, name = typed.column.spread, typed.values, typed.column.name
    if spread is None:
        return
    for code in sorted({spread.minimum, spread.maximum} & _USUAL_CODES):
        coded = values == code
        if _stands_apart(code, np.unique(values[~coded & ~np.isnan(values)])):
            message = (
                f"{quoted(name)} is {number_text(code)} in {counted(int(coded.sum()), 'row')}, "
                "far from its other values. If that means not measured, pass "
                f"--missing {quoted(f'{name}={number_text(code)}')}."
            )
            yield Finding("suspicious_code", message, column=name, shareable=True)
            values = np.where(coded, np.nan, values)
    reach = _WILD_RANGES * (spread.high - spread.low)
    if 0 < reach < max(spread.maximum - spread.median, spread.median - spread.minimum):
        distance = np.abs(values - spread.median)
        wild = np.flatnonzero(distance > reach)
        wild = wild[np.argsort(-distance[wild], kind="stable")]
        if len(wild):
            cells = listed(
                (f"{values[at]:g} in {table.place(int(at))}" for at in wild), len(wild), 5
            )
            message = f"{quoted(name)} is usually {spread.low:g} to {spread.high:g}, but {cells}."
            yield Finding("wild_values", message, column=name)


def _stands_apart(code: float, others: Floats) -> bool:
    """Whether a column's lowest or highest value is cut off from its other distinct values."""
    if len(others) < 2:
        return False
    gap = np.abs(others - code).min()
    if code == 0:
        return bool(len(others) >= 15 and gap > 5 * np.median(np.diff(others)))
    if code < 0 <= others[0]:
        return code < -1 or len(others) > 2
    return bool(gap > max(np.ptp(others) / 2, 3))
