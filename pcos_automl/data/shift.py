"""Whether a column of new patients means what it meant in training."""

import numpy as np
import pandas as pd

from pcos_automl.data.infer.encoding import Encoded
from pcos_automl.data.infer.readings import is_yes_no
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Column
from pcos_automl.data.spread import Spread
from pcos_automl.data.wording import quoted
from pcos_automl.measures.arrays import Floats

# From this many values on, their median speaks for the column and not for one unusual patient.
_MANY = 10
# Fewer unreadable cells than this are slips, unless they fit another coding.
_SEVERAL = 3


def describe_shift(table: Table, encoded: Encoded) -> str | None:
    """Say how the column is in another unit, coding or scale than in training, if it is."""
    column, at = encoded.column, encoded.position
    if at is None:
        return None
    name = quoted(column.feature)
    if encoded.factor is None:
        return (
            f"{name} was in {column.measured_in} in training, but {quoted(table.names[at])} is in "
            f"{encoded.unit}, and no factor between the two is known."
        )
    if _is_renumbered(encoded) or _is_mostly_unread(encoded):
        expected = " or ".join(level.shown for level in column.allowed) or "numbers"
        cells = table.quote(at, encoded.reading.unread)
        return f"{name} held {expected} in training, but here it has {cells}."
    spread, values = column.spread, _measurements(encoded)
    if spread is None or column.allowed or not len(values):
        return None
    if _is_shifted(values, spread) or _is_in_doubtful_unit(values, encoded, spread):
        return (
            f"{quoted(column.name)} is on a different scale: its median is "
            f"{np.median(values):.4g} here, and it was {spread.median:.4g} in training (usually "
            f"{spread.low:.4g} to {spread.high:.4g})."
        )
    return None


def _numbering(column: Column) -> set[float]:
    """The numbers that stood for a coded column's values in training; none if words did."""
    if column.codes:
        return set(column.codes)
    if is_yes_no(column):
        return {0.0, 1.0}
    numbers = pd.to_numeric([level.typed for level in column.allowed], errors="coerce")
    return set() if np.isnan(numbers).any() else set(map(float, numbers))


def _is_renumbered(encoded: Encoded) -> bool:
    """Whether the codes are training's, counted from one more or one less: 1/2 for 0/1.

    The cells that can be read then mean something else, so one telling cell is enough.
    """
    reading = encoded.reading
    if not reading.unread.any() or not (known := _numbering(encoded.column)):
        return False
    seen = set(np.unique(reading.numbers[~np.isnan(reading.numbers)]).tolist())
    # A 9 for "unknown" says nothing about where the counting starts.
    seen = {number for number in seen if min(known) - 1 <= number <= max(known) + 1}
    if max(known) - min(known) >= len(known) or seen <= known:
        return False
    fits = any(seen <= {code + step for code in known} for step in (-1, 1))
    return fits and (len(known) == 2 or reading.unread.sum() >= _SEVERAL)


def _is_mostly_unread(encoded: Encoded) -> bool:
    column, reading = encoded.column, encoded.reading
    unread, read = int(reading.unread.sum()), int((~np.isnan(reading.values)).sum())
    if unread < _SEVERAL or column.kind == "category":
        return False
    if not column.allowed:
        return unread >= read
    # Under another coding half of the cells may look fine, so a smaller share is enough. Among
    # several codes, only the cells that can be read are a danger.
    is_at_risk = column.kind == "binary" or read > 0
    return is_at_risk and bool(_numbering(column)) and unread >= read / 4


def _measurements(encoded: Encoded) -> Floats:
    """The column's numbers, wild ones included, since another scale makes them so."""
    reading = encoded.reading
    values = reading.numbers[~np.isnan(reading.values) | reading.wild]
    # An explainer gives every row the same value, which says no more than one patient does.
    if len(values) >= _MANY and (values == values[0]).all():
        return values[:0] if reading.wild.any() else values[:1]
    return values


def _is_shifted(values: Floats, spread: Spread) -> bool:
    median = float(np.median(values))
    width = spread.maximum - spread.minimum
    is_narrow = spread.low > 0 and spread.high < 2 * spread.low
    if len(values) >= _MANY:
        if spread.low > 0 and not spread.low <= median <= spread.high:
            # Pounds for kilograms are a factor of 2.2, and haemoglobin's mmol/L for g/dL 1.6.
            is_beyond = is_narrow and not spread.minimum <= median <= spread.maximum
            factor = 1.5 if is_beyond else 2
            return not 1 / factor < median / spread.median < factor
        return not spread.minimum - width <= median <= spread.maximum + width
    # One patient can have ten times the usual hormone level, but not twice the usual height.
    if is_narrow:
        outside = (values < spread.minimum) | (values > spread.maximum)
        return bool((outside & ((values < spread.median / 2) | (values > spread.median * 2))).all())
    return (
        len(values) > 1 and width > 0 and bool((np.abs(values - spread.median) > 10 * width).all())
    )


def _is_in_doubtful_unit(values: Floats, encoded: Encoded, spread: Spread) -> bool:
    """Whether values beyond the training range have a sign of another unit beside them."""
    column = encoded.column
    if column.measured_in == "%" and spread.minimum > 1 and (values > 0).all():
        return bool((values < 1).all())
    is_beyond = not spread.minimum <= np.median(values) <= spread.maximum
    return is_beyond and bool(encoded.unit) and not column.measured_in
