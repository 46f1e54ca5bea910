"""The page of one patient's explanation.

Its template draws the plots, as Matplotlib would take a good part of the command's time.
"""

from collections.abc import Sequence

import numpy as np

from pcos_automl.data.schema import Schema
from pcos_automl.explain.case import MOST_SHOWN, Case
from pcos_automl.report.document import Section
from pcos_automl.report.pages import fill_template
from pcos_automl.report.prose import outcome, without_advice

_TICK_STEPS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.5)
_MOST_TICKS = 7


def patient_page(
    schema: Schema, case: Case, caveats: Sequence[str], sections: Sequence[Section] = ()
) -> str:
    """The page, with any further `sections` above the plots."""
    stops = [x for move in (*case.waterfall(), *case.forces()) for x in (move.start, move.end)]
    # A sum of SHAP values that is not yet complete can lie outside 0 to 1.
    low, high = min(stops), max(stops)
    margin = 0.04 * (high - low) or 0.01
    low, high = low - margin, high + margin
    step = next((size for size in _TICK_STEPS if high - low < _MOST_TICKS * size), 1.0)
    return fill_template(
        "patient.html",
        outcome=outcome(schema),
        caveats=[without_advice(caveat) for caveat in caveats],
        case=case,
        sections=sections,
        rules=case.surrogate.rules[:MOST_SHOWN],
        place=lambda risk: round(100 * (risk - low) / (high - low), 2),
        ticks=[tick for tick in np.arange(0, 1 + step / 2, step) if low <= tick <= high],
    )
