"""Whether the estimate holds, where the truth is known.

python benchmarks/honesty.py [shuffled] [cohorts] [budget] [stability]
"""

import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from harness import KERALA, data_folder, print_table, remembered
from sklearn.metrics import log_loss, roc_auc_score

from pcos_automl import PipelineSearch, Recipe, Step, demo_frame, open_study
from pcos_automl.components.registry import SELECTORS
from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.infer.encoding import decode_block
from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.measures.intervals import bootstrap
from pcos_automl.pipeline.crossfit import stability
from pcos_automl.pipeline.plan import make_plan
from pcos_automl.pipeline.tasks import Workbench

OUTCOME = "PCOS (Y/N)"
CHEAP = {"trials": 30, "space": "quick"}
SIGNALS = {"weak": 0.4, "strong": 1.0}
FRESH_ROWS, FRESH_SEED = 50_000, 1_000_000


def shuffled_run(seed: int) -> dict[str, float]:
    kerala = read_dataset(data_folder() / KERALA)
    labels = np.random.default_rng(seed).permutation(kerala.labels)
    search = PipelineSearch(**CHEAP, random_state=seed).fit(decode_block(kerala.features()), labels)
    return search.estimate_["roc_auc"]


def cohort_run(rows: int, signal: float, seed: int, options: dict[str, Any]) -> dict[str, Any]:
    frame, fresh = demo_frame(rows, seed, signal), demo_frame(FRESH_ROWS, FRESH_SEED + seed, signal)
    with tempfile.TemporaryDirectory() as folder:
        storage = Path(folder, "studies.db")
        search = PipelineSearch(**options, random_state=seed, storage=storage)
        search.fit(frame.drop(columns=OUTCOME), frame[OUTCOME])
        study = open_study(storage=storage)
        draws = bootstrap(study.store.predictions()[0], study.dataset.groups, ["roc_auc"])
        search_score = study.chosen().metrics["roc_auc"]
    risks = search.predict_proba(fresh)[:, 1]
    return {
        **search.estimate_["roc_auc"],
        "truth": roc_auc_score(fresh[OUTCOME], risks),
        "search_score": search_score,
        "plain_width": float(np.ptp(np.percentile(draws["roc_auc"], [2.5, 97.5]))),
        "log_loss": search.estimate_["log_loss"]["value"],
        "true_log_loss": log_loss(fresh[OUTCOME], risks),
    }


def shuffled() -> None:
    runs = [remembered(f"shuffled-{seed}", shuffled_run, seed) for seed in range(20)]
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
        mean("search_score") - mean("truth"),
        f"{sum(run['low'] <= run['truth'] <= run['high'] for run in runs)} of {len(runs)}",
        max((run["high"] - run["low"]) / run["plain_width"] for run in runs),
        mean("log_loss") - mean("true_log_loss"),
    ]


COLUMNS = [
    "cohort",
    "true AUC",
    "estimate's error",
    "search score's error",
    "covered",
    "width, at most",
    "log loss error",
]


def cohorts() -> None:
    groups = {
        f"{rows} rows, {name}": [
            remembered(f"cohort-{seed}", cohort_run, rows, SIGNALS[name], seed, CHEAP)
            for seed in range(100 + 10 * at, 110 + 10 * at)
        ]
        for at, (rows, name) in enumerate(product((200, 540), SIGNALS))
    }
    groups["all"] = [run for runs in groups.values() for run in runs]
    print_table(COLUMNS, [_summary(label, runs) for label, runs in groups.items()])


def budget() -> None:
    """The outer searches get a smaller budget than the 500 trials that choose the model."""
    run = remembered("budget", cohort_run, 540, SIGNALS["strong"], 200, {"trials": 500})
    print_table(COLUMNS, [_summary("540 rows, strong, 500 trials", [run])])


def null_stability(seed: int) -> dict[str, float]:
    kerala = read_dataset(data_folder() / KERALA)
    dataset = replace(kerala, labels=np.random.default_rng(seed).permutation(kerala.labels))
    plan, found = make_plan(dataset, seed), {}
    with open_lanes(Workbench(dataset), None, None) as lanes:
        scheduler = Scheduler(lanes)
        for name in (name for name, entry in SELECTORS.items() if entry.path):
            recipes = [Recipe((), selector=Step(name), feature_count=k) for k in (3, 6, 10, 20, 30)]
            results = scheduler.finish([stability(recipe, plan) for recipe in recipes])
            found[name] = float(np.mean([result.corrected for result in results]))
    return found


def stability_without_signal() -> None:
    runs = [remembered(f"stability-{seed}", null_stability, seed) for seed in range(10)]
    rows = [[name, float(np.mean([run[name] for run in runs]))] for name in runs[0]]
    print_table(["selector", "stability with shuffled labels"], rows)


PARTS = {
    "shuffled": shuffled,
    "cohorts": cohorts,
    "budget": budget,
    "stability": stability_without_signal,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
