"""Whether a column of new patients means what it meant in training."""

import numpy as np

from pcos_automl.data.infer.encoding import Encoded, is_yes_no
from pcos_automl.data.read.table import Table
from pcos_automl.data.spread import Spread
from pcos_automl.data.wording import quoted
from pcos_automl.measures.arrays import Floats

# From this many values on, their median speaks for the column and not for one unusual patient.
_MANY = 10


def describe_shift(table: Table, encoded: Encoded) -> str | None:
    """Say how the column is on another scale or in another coding than in training, if it is."""
    column, unread = encoded.column, int(encoded.unread.sum())
    values = encoded.values[~np.isnan(encoded.values)]
    name = quoted(column.name)
    coded = column.kind == "numeric" or is_yes_no(column) or column.labels[0].isdigit()
    # Under 1/2 in place of 0/1 a half of the cells look fine, so a smaller share is enough.
    share = 1 if column.kind == "numeric" else 1 / 4
    if column.kind != "category" and coded and unread >= max(3, share * len(values)):
        assert encoded.position is not None
        expected = "numbers" if column.kind == "numeric" else " or ".join(column.labels)
        return (
            f"{name} held {expected} in training, but here it has "
            f"{table.quote(encoded.position, encoded.unread)}."
        )
    if column.spread and len(values) and _is_shifted(values, column.spread):
        return (
            f"{name} is on a different scale: its median is {np.median(values):.4g} here, and it "
            f"was {column.spread.median:.4g} in training (usually {column.spread.low:.4g} to "
            f"{column.spread.high:.4g})."
        )
    return None


def _is_shifted(values: Floats, spread: Spread) -> bool:
    median = float(np.median(values))
    width = spread.maximum - spread.minimum
    if len(values) >= _MANY:
        if spread.low > 0 and not spread.low <= median <= spread.high:
            # The nearest usual mix-up of units, pounds for kilograms, is a factor of 2.2.
            return not 0.5 < median / spread.median < 2
        return not spread.minimum - width <= median <= spread.maximum + width
    # One patient can have ten times the usual hormone level, but not twice the usual height.
    if spread.low > 0 and spread.high < 2 * spread.low:
        outside = (values < spread.minimum) | (values > spread.maximum)
        return bool((outside & ((values < spread.median / 2) | (values > spread.median * 2))).all())
    return bool((np.abs(values - spread.median) > 10 * width).all()) and width > 0
