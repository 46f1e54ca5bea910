"""The page of one patient's explanation.

Its template draws the plots, as Matplotlib would take a good part of the command's time.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pcos_automl.explain.case import MOST_SHOWN, Case
from pcos_automl.model.fitted import Model
from pcos_automl.report.pages import write_page

if TYPE_CHECKING:
    from pcos_automl.report.canvas import Chart


def write_patient_page(
    path: Path, model: Model, case: Case, caveats: list[str], heat_maps: Sequence["Chart"] = ()
) -> None:
    stops = [x for move in (*case.waterfall(), *case.forces()) for x in (move.start, move.end)]
    # A sum of SHAP values that is not yet complete can lie outside 0 to 1.
    low, high = min(stops), max(stops)
    margin = 0.04 * (high - low) or 0.01
    low, high = low - margin, high + margin
    step = next(size for size in (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 1e9) if high - low < 8 * size)
    write_page(
        path,
        "patient.html",
        manifest=model.manifest,
        caveats=caveats,
        case=case,
        heat_maps=heat_maps,
        rules=case.surrogate.rules[:MOST_SHOWN],
        place=lambda risk: round(100 * (risk - low) / (high - low), 2),
        ticks=[tick for tick in np.arange(0, 1 + step / 2, step) if low <= tick <= high],
    )
