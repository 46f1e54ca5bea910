"""Whether the estimate holds, where the truth is known.

python benchmarks/honesty.py [cohorts] [shuffled] [stability]
"""

import sys
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from harness import KERALA, data_folder, print_table, remembered
from sklearn.metrics import log_loss, roc_auc_score

from pcos_automl import PipelineSearch, Recipe, Step, demo_frame
from pcos_automl.components.registry import SELECTORS
from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.infer.encoding import decode_block
from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.pipeline.crossfit import stability
from pcos_automl.pipeline.plan import make_plan
from pcos_automl.pipeline.tasks import Workbench

OUTCOME = "PCOS (Y/N)"
TRIALS = 100
ROWS = (200, 400)
SIGNALS = {"weak": 0.4, "strong": 1.0}
FRESH_ROWS, FRESH_SEED = 20_000, 1_000_000
SHUFFLES = 4


def shuffled_run(seed: int) -> dict[str, float]:
    kerala = read_dataset(data_folder() / KERALA)
    labels = np.random.default_rng(seed).permutation(kerala.labels)
    search = PipelineSearch(TRIALS, random_state=seed).fit(decode_block(kerala.features()), labels)
    return search.estimate_["roc_auc"]


def cohort_run(rows: int, signal: float, seed: int) -> dict[str, Any]:
    frame, fresh = demo_frame(rows, seed, signal), demo_frame(FRESH_ROWS, FRESH_SEED + seed, signal)
    search = PipelineSearch(TRIALS, random_state=seed).fit(
        frame.drop(columns=OUTCOME), frame[OUTCOME]
    )
    risks = search.predict_proba(fresh)[:, 1]
    return {
        **search.estimate_["roc_auc"],
        "truth": roc_auc_score(fresh[OUTCOME], risks),
        "log_loss": search.estimate_["log_loss"]["value"],
        "true_log_loss": log_loss(fresh[OUTCOME], risks),
    }


def shuffled() -> None:
    runs = [remembered(f"shuffled-{seed}", shuffled_run, seed) for seed in range(SHUFFLES)]
    covered = sum(run["low"] <= 0.5 <= run["high"] for run in runs)
    mean = float(np.mean([run["value"] for run in runs]))
    print_table(["shuffled labels", "mean AUC", "covers 0.5"], [[len(runs), mean, covered]])


def _summary(label: str, runs: list[dict[str, Any]]) -> list[Any]:
    def mean(key: str) -> float:
        return float(np.mean([run[key] for run in runs]))

    return [
        label,
        mean("truth"),
        mean("value") - mean("truth"),
        f"{sum(run['low'] <= run['truth'] <= run['high'] for run in runs)} of {len(runs)}",
        mean("log_loss") - mean("true_log_loss"),
    ]


COLUMNS = [
    "cohort",
    "true AUC",
    "estimate's error",
    "covered",
    "log loss error",
]


def cohorts() -> None:
    kinds = list(product(ROWS, SIGNALS))
    groups: dict[str, list[dict[str, Any]]] = {}
    for seed in range(100, 140):
        rows, name = kinds[seed % len(kinds)]
        run = remembered(f"cohort-{seed}", cohort_run, rows, SIGNALS[name], seed)
        groups.setdefault(f"{rows} rows, {name}", []).append(run)
    groups["all"] = [run for runs in groups.values() for run in runs]
    print_table(COLUMNS, [_summary(label, runs) for label, runs in groups.items()])


def null_stability(seed: int) -> dict[str, float]:
    kerala = read_dataset(data_folder() / KERALA)
    dataset = replace(kerala, labels=np.random.default_rng(seed).permutation(kerala.labels))
    plan, found = make_plan(dataset, seed), {}
    with open_lanes(Workbench(dataset), None, None) as lanes:
        scheduler = Scheduler(lanes)
        for name in (name for name, entry in SELECTORS.items() if entry.path):
            recipes = [Recipe((), selector=Step(name), feature_count=k) for k in (3, 6, 10, 20, 30)]
            results = scheduler.finish([stability(r, plan, r.feature_count) for r in recipes])
            found[name] = float(np.mean([result.corrected for result in results]))
    return found


def stability_without_signal() -> None:
    runs = [remembered(f"stability-{seed}", null_stability, seed) for seed in range(3)]
    rows = [[name, float(np.mean([run[name] for run in runs]))] for name in runs[0]]
    print_table(["selector", "stability with shuffled labels"], rows)


PARTS = {
    "cohorts": cohorts,
    "shuffled": shuffled,
    "stability": stability_without_signal,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
