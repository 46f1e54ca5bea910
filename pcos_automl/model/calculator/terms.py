"""terms.csv: an additive model as a table of knots, for any language."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pcos_automl.data.output import defused
from pcos_automl.measures.outcome.calibration import logit
from pcos_automl.model.equation import Equation, Term

TERMS = "terms.csv"
# Where a column has no plausible range, its outer knots lie this far from its typical value.
_FAR = 1e6
_Row = tuple[str, str, str, float]


def terms_csv(found: Equation) -> bytes:
    """The log odds are the intercept plus each column's: a level's own, or between two knots."""
    rows: list[_Row] = [
        ("intercept", "", "", found.baseline),
        ("threshold", "", "", float(logit(np.array(found.threshold)))),
        *(row for term in found.terms for row in _rows(term)),
    ]
    table = pd.DataFrame(rows, columns=["kind", "column", "value", "log_odds"])
    return defused(table).to_csv(index=False, lineterminator="\n").encode()


def _rows(term: Term) -> Iterator[_Row]:
    column = term.column
    if column.allowed:
        for level in column.allowed:
            yield "level", column.name, level.typed, float(term.log_odds([level.value])[0])
        return
    low, high = np.nan_to_num(
        column.plausible, neginf=term.typical - _FAR, posinf=term.typical + _FAR
    )
    # Interpolation needs two knots, even where a column never varied.
    high = max(high, np.nextafter(low, np.inf))
    knots = np.unique(np.clip(np.append(term.knots, [low, high]), low, high))
    for knot, log_odds in zip(knots, term.log_odds(knots).tolist(), strict=True):
        yield "knot", column.name, _plain(knot), log_odds
    for code in column.missing_values:
        if low <= code <= high:
            yield "missing", column.name, _plain(code), np.nan


def _plain(number: float) -> str:
    return np.format_float_positional(number + 0.0, trim="-")
