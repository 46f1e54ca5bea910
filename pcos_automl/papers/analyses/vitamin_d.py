"""How common a low vitamin D3 level is with and without the outcome."""

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from pcos_automl.data.infer.known import known_name
from pcos_automl.data.wording import quoted
from pcos_automl.papers.tables import Findings, OtherTable
from pcos_automl.papers.tabular import TabularDesign
from pcos_automl.papers.workers import Workers

# By the ng/mL that a level is below.
_STATES = {20: "deficient", 30: "deficient or insufficient"}
_NMOL_PER_LITRE = 2.496


def vitamin_d(design: TabularDesign, workers: Workers) -> Findings:
    cohort, as_read = design.bench, design.dataset.features()
    name = next((name for name in cohort.names if known_name(name) == "vitamin_d"), None)
    if name is None or as_read.levels[as_read.names.index(name)]:
        return Findings(notes=["No column measures vitamin D3, so that analysis is left out."])
    unit, factor = ("nmol/L", _NMOL_PER_LITRE) if "nmol" in name.lower() else ("ng/mL", 1.0)
    levels = cohort.values[:, cohort.names.index(name)] / factor
    measured = np.flatnonzero(~np.isnan(levels))
    patients = measured[np.unique(cohort.groups[measured], return_index=True)[1]]
    sides = [levels[patients][cohort.labels[patients] == label] for label in (1, 0)]
    rows = []
    for limit, state in _STATES.items():
        counts = [[(side < limit).sum(), (side >= limit).sum()] for side in sides]
        shares = [(side < limit).mean() if len(side) else np.nan for side in sides]
        rows.append((f"{state}: below {limit} ng/mL", *shares, fisher_exact(counts).pvalue))
    frame = pd.DataFrame(rows, columns=["level", "share_of_positives", "share_of_negatives", "p"])
    note = (
        f"{quoted(name)}, read as {unit}, in {len(sides[0]):,} positive and {len(sides[1]):,} "
        "negative patients, each by their first measured row; p is Fisher's exact test. The paper "
        f"has {design.paper.facts['low_vitamin_d']:g}% of its positives deficient or insufficient."
    )
    return Findings([OtherTable("vitamin-d", "Vitamin D3 by outcome", frame, note)])
