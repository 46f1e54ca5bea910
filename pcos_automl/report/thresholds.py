"""What a model's predictions come to at each of several thresholds."""

from dataclasses import replace

import numpy as np

from pcos_automl.measures.intervals import performance, refit_widening, resamples
from pcos_automl.measures.outcome.metrics import METRICS, weighted
from pcos_automl.report.curves import net_benefit
from pcos_automl.report.document import Cell, Row, Tabulation
from pcos_automl.report.subject import Results

_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_MEASURES = ("sensitivity", "specificity", "ppv", "npv")


def threshold_table(found: Results, own: float) -> Tabulation:
    """A row for the model's `own` threshold, and for each round one that splits the rows."""
    ours = found.ours
    widening = refit_widening(len(np.unique(ours.folds)))
    splitting = [t for t in _THRESHOLDS if ours.risks.min() < t <= ours.risks.max()]
    cuts = {t: replace(ours, decisions=ours.risks >= t) for t in sorted({own, *splitting})}
    # Drawing the resamples costs more than measuring them, so all thresholds share them.
    batches = [
        [[weighted(name, cut, weights) for name in _MEASURES] for cut in cuts.values()]
        for weights in resamples(found.groups)
    ]
    rows = []
    for (threshold, cut), drawn in zip(cuts.items(), np.concatenate(batches, axis=-1), strict=True):
        draws = dict(zip(_MEASURES, drawn, strict=True))
        measures = performance(cut, found.groups, widening=widening, draws=draws)
        benefit = float(net_benefit(ours, np.array([threshold]))[0])
        cells: list[Cell] = [threshold, float(cut.decisions.mean()), *measures.values(), benefit]
        rows.append(Row(cells, "strong" if threshold == own else "plain"))
    titles = [METRICS[name].title for name in _MEASURES]
    note = (
        "A risk at or above the threshold is predicted positive. Brackets hold 95% intervals. The "
        f"model's own threshold, {own:.3f}, is in bold."
    )
    if widening > 1:
        note += (
            " It was chosen with these rows in view, so the figures to report for it are those "
            "of the table of performance, where each outer fold chose its own."
        )
    return Tabulation(
        "thresholds",
        "Performance at each threshold",
        ["Threshold", "Share predicted positive", *titles, "Net benefit"],
        rows,
        note,
    )
