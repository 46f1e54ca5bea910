"""Held-out quality on the tables and outer folds of the baselines' peers.py.

python benchmarks/quality.py [peers] [ten] [ablations]
"""

import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from harness import RESULTS, baseline, measured, pcos, print_table, remembered
from sklearn.metrics import log_loss, roc_auc_score

from pcos_automl import nogueira_stability, open_study
from pcos_automl.search.choice import choose
from pcos_automl.search.settings import RULES
from pcos_automl.study.export import fit_trial

TABLES = ("kerala", "pima", "liver", "heart_failure", "cervical", "arrhythmia")
ABLATED = ("pima", "heart_failure")
# Stands for a machine of a third of the speed.
EARLY = "score, first third of the trials"
TIMED = ("--time", 50)
peers = baseline("peers")


def searched(name: str, table: str, fold: int, options: tuple[Any, ...]) -> dict[str, Any]:
    """Search the training rows on one core. The study stays beside the results."""
    X, y = peers.load(table)
    train, _ = list(peers.outer_folds(X, y))[fold]
    RESULTS.mkdir(exist_ok=True)
    (storage := RESULTS / f"{name}.db").unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        X.iloc[train].copy().assign(outcome=y[train]).to_csv(Path(folder, "train.csv"), index=False)
        command = pcos("search", "train.csv", "--target", "outcome", "--storage", storage)
        command += ["--estimate", "none", "--jobs", 1, *options]
        return measured(command, Path(folder), cores=[max(os.sched_getaffinity(0))])


def scored(name: str, table: str, fold: int) -> dict[str, Any]:
    """Score each rule's export on the rows that the search did not see."""
    X, y = peers.load(table)
    _, test = list(peers.outer_folds(X, y))[fold]
    study = open_study(storage=RESULTS / f"{name}.db")

    @cache
    def held_out(number: int) -> dict[str, Any]:
        model = fit_trial(study, study.trial(number))
        risks = model.pipeline.predict_proba(X.iloc[test])[:, 1]
        return {
            "auc": roc_auc_score(y[test], risks),
            "log_loss": log_loss(y[test], np.clip(risks, 1e-4, 1 - 1e-4)),
            "kept": [name in model.features for name in X.columns.str.strip()],
        }

    chosen = {rule: study.chosen(rule) for rule in RULES}
    chosen[EARLY] = choose(study.trials[: len(study.trials) // 3], "score")
    return {"trials": len(study.trials)} | {k: held_out(t.number) for k, t in chosen.items()}


def folds(variant: str, table: str, *options: Any) -> list[dict[str, Any]]:
    names = [f"{variant}-{table}-{fold}" for fold in range(5)]
    return [
        remembered(f"{name}-search", searched, name, table, fold, options)
        | remembered(f"{name}-scores", scored, name, table, fold)
        for fold, name in enumerate(names)
    ]


def figures(runs: list[dict[str, Any]], rule: str) -> list[float]:
    kept = np.array([run[rule]["kept"] for run in runs])
    means = [float(np.mean([run[rule][key] for run in runs])) for key in ("auc", "log_loss")]
    return [*means, float(kept.mean()), nogueira_stability(kept)]


FIGURES = ["AUC", "log loss", "share of columns", "agreement"]


def against_peers() -> None:
    runs = {table: folds("default", table, *TIMED) for table in TABLES}
    found = {k: np.array([figures(runs[table], k) for table in TABLES]) for k in (*RULES, EARLY)}
    for at, title in enumerate(FIGURES):
        rows = [[rule, *found[rule][:, at], f"{found[rule][:, at].mean():.4f}"] for rule in found]
        print_table([title, *TABLES, "mean"], rows)
    print("\ntrials:", {t: float(np.mean([run["trials"] for run in runs[t]])) for t in TABLES})


def ten_features() -> None:
    runs = folds("ten", "kerala", *TIMED, "--max-features", 10)
    print_table(["kerala, 10 features", *FIGURES], [[r, *figures(runs, r)] for r in RULES])


def ablations() -> None:
    """Every variant gets the same time on one core."""
    rows = []
    for table in ABLATED:
        for variant, runs in (
            ("default", folds("default", table, *TIMED)),
            ("random", folds("random", table, *TIMED, "--proposals", "random")),
            ("no pruning", folds("unpruned", table, *TIMED, "--no-pruning")),
        ):
            effort = [round(np.mean([run[key] for run in runs])) for key in ("trials", "cpu")]
            rows.append(
                [table, variant, *effort, *figures(runs, "score")[:2], *figures(runs, "stable")[:3]]
            )
    scores = ["AUC", "log loss"]
    print_table(
        [
            "table",
            "search",
            "trials",
            "CPU s",
            *(f"score: {s}" for s in scores),
            *(f"stable: {s}" for s in FIGURES[:3]),
        ],
        rows,
    )


PARTS = {"peers": against_peers, "ten": ten_features, "ablations": ablations}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
