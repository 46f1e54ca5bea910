"""Whether `predict --interval` holds the mean risk over cohorts.

python benchmarks/clinic.py
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import print_table, remembered

from pcos_automl import PipelineSearch, demo_frame, load_model
from pcos_automl.model.calculator.interval import load_interval

OUTCOME = "PCOS (Y/N)"
COHORTS, PATIENTS = 12, 500
# The default space's first trial is the additive model that a search takes unless another beats it.
ADDITIVE = {"trials": 1, "choose": "readable"}
# Rows, strength of the signal, and options of the search.
DESIGNS: dict[str, tuple[int, float, dict[str, Any]]] = {
    "additive-540-strong": (540, 1.0, ADDITIVE),
    "additive-200-weak": (200, 0.4, ADDITIVE),
    "logistic-200-weak": (200, 0.4, {"trials": 13, "space": "logistic"}),
}


def searched(rows: int, signal: float, seed: int, options: dict[str, Any]) -> PipelineSearch:
    cohort = demo_frame(rows, seed, signal)
    search = PipelineSearch(**options, estimate="none", random_state=seed)
    return search.fit(cohort.drop(columns=OUTCOME), cohort[OUTCOME])


def cohort_run(design: str, seed: int) -> list[list[float]]:
    """Search and export on one cohort: the risk, low and high of the same new patients."""
    rows, signal, options = DESIGNS[design]
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "model")
        searched(rows, signal, seed, options).export(folder)
        model = load_model(folder)
        values = model.pipeline["read"].transform(demo_frame(PATIENTS, 1_000_000, signal))
        risks = model.risks(values)
        ends = load_interval(folder, model).around(values, risks)
    return np.array([risks, *ends]).tolist()


def coverage() -> None:
    table = []
    for design in DESIGNS:
        runs = [
            remembered(f"interval-{design}-{seed}", cohort_run, design, seed)
            for seed in range(COHORTS)
        ]
        risks, low, high = np.array(runs).transpose(1, 0, 2)
        mean = risks.mean(axis=0)
        held = ((low <= mean) & (mean <= high)).mean(axis=1)
        between = 2 * 1.96 * risks.std(axis=0, ddof=1)
        table.append([design, held.mean(), held.min(), (high - low).mean(), between.mean()])
    headers = [
        "design",
        "holds the mean risk",
        "in the worst cohort",
        "width",
        "3.92 SD of the risks",
    ]
    print_table(headers, table)


if __name__ == "__main__":
    coverage()
