"""Held-out quality on the tables and folds of the baselines' suite.py and peers.py.

python benchmarks/quality.py [core] [long] [timed] [random] [others] [peers] [rugged]

Each part searches every fold once on one core, and keeps the study. Since a seed fixes the trials,
a study's first 13 or 50 are what a shorter search would have run.
"""

import sys
import time
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from harness import RESULTS, baseline, data_folder, print_table, remembered
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from pcos_automl import PipelineSearch, nogueira_stability, open_study
from pcos_automl.search.choice import choose
from pcos_automl.search.trial import Trial
from pcos_automl.study.export import fit_trial

SUITE = data_folder() / "suite"
INDEX = pd.read_csv(SUITE / "index.csv")
CORE, OTHERS = list(INDEX.name[INDEX.core]), list(INDEX.name[~INDEX.core])
PEERS = ["kerala", "pima", "liver", "heart_failure", "cervical", "arrhythmia"]
# The core's first four by name.
FOUR = sorted(CORE)[:4]
RULES = ("score", "stable", "readable", "small")
FIGURES = ["AUC", "log loss", "share of columns", "agreement"]


def splits(table: str) -> Iterator[tuple[pd.DataFrame, Any, pd.DataFrame, Any]]:
    if table in PEERS:
        X, y = baseline("peers").load(table)
    else:
        X = pd.read_csv(SUITE / f"{table}.csv")
        y = X.pop("outcome").to_numpy()
    for a, b in StratifiedKFold(5 if table in PEERS else 3, shuffle=True, random_state=0).split(
        X, y
    ):
        yield X.iloc[a], y[a], X.iloc[b], y[b]


def searched(name: str, X: pd.DataFrame, y: Any, options: dict[str, Any]) -> dict[str, float]:
    """Search, or go on with the study of that name."""
    began, cpu = time.monotonic(), time.process_time()
    PipelineSearch(estimate=None, storage=RESULTS / f"{name}.db", study="s", **options).fit(X, y)
    return {"wall": time.monotonic() - began, "cpu": time.process_time() - cpu}


def held_out(name: str, trial: Trial, X: pd.DataFrame, y: Any) -> dict[str, Any]:
    """Score a trial's export on rows that the search did not see."""
    model = fit_trial(open_study(storage=RESULTS / f"{name}.db"), trial)
    risks = model.pipeline.predict_proba(X)[:, 1]
    return {
        "auc": roc_auc_score(y, risks),
        "log_loss": log_loss(y, np.clip(risks, 1e-4, 1 - 1e-4)),
        "kept": [name in trial.features for name in X.columns.str.strip()],
    }


def table_figures(
    variant: str, table: str, options: dict[str, Any], budgets: list[int | None]
) -> dict[str, list[float]]:
    """`FIGURES` for each rule and number of trials, and for the rules' fixed defaults."""
    scores: dict[str, list[dict[str, Any]]] = {}
    for fold, (X, y, new, outcomes) in enumerate(splits(table)):
        name = f"{variant}-{table}-{fold}"
        remembered(f"{name}-search-{options.get('trials')}", searched, name, X, y, options)
        trials = open_study(storage=RESULTS / f"{name}.db").trials
        chosen = {f"{r}@{n or 'end'}": choose(trials[:n], r) for r in RULES for n in budgets}
        for trial in trials:
            chosen |= {f"{rule}, fixed": trial for rule in trial.default_for if rule != "small"}
        for label, trial in chosen.items():
            found = remembered(f"{name}-trial-{trial.number}", held_out, name, trial, new, outcomes)
            scores.setdefault(label, []).append(found)
    figures = {}
    for label, folds in scores.items():
        kept = np.array([fold["kept"] for fold in folds])
        means = [float(np.mean([fold[key] for fold in folds])) for key in ("auc", "log_loss")]
        figures[label] = [*means, float(kept.mean()), nogueira_stability(kept)]
    return figures


def report(variant: str, tables: list[str], budgets: list[int | None], **options: Any) -> None:
    found = {table: table_figures(variant, table, options, budgets) for table in tables}
    labels = [label for label in found[tables[0]] if all(label in each for each in found.values())]
    values = {label: np.array([found[table][label] for table in tables]) for label in labels}
    if set(tables) <= set(CORE):
        results = pd.read_csv(SUITE / "results.csv").query("tool == 'autogluon'")
        theirs = results.groupby("table")[["auc", "log_loss"]].mean().loc[tables]
        rows = []
        for label, own in values.items():
            ratio = own[:, 1] / theirs.log_loss.to_numpy()
            error = ratio.std(ddof=1) / np.sqrt(len(ratio))
            gap = f"{own[:, 0].mean() - theirs.auc.mean():+.4f}"
            rows.append([label, f"{ratio.mean():.4f}", float(error), gap, *own.mean(axis=0)])
        print_table([variant, "ratio", "its error", "AUC less AutoGluon's", *FIGURES], rows)
        return
    for at, title in enumerate(FIGURES):
        rows = [[label, *own[:, at], own[:, at].mean()] for label, own in values.items()]
        print_table([title, *tables, "mean"], rows)


def rugged() -> None:
    """A table of sharp thresholds, which the defaults do not suit."""
    report("tpe", ["thyroid_sick"], [13, 50, 100, 200], trials=200)
    report("random", ["thyroid_sick"], [100], trials=100, proposals="random")


PARTS = {
    "core": lambda: report("tpe", CORE, [13, 50, 200], trials=200),
    "long": lambda: report("tpe", FOUR, [13, 50, 200, 500], trials=500),
    "timed": lambda: report("timed", CORE, [None], time_limit=10),
    "random": lambda: report("random", FOUR, [100], trials=100, proposals="random"),
    "others": lambda: report("tpe", OTHERS, [13, 50], trials=50),
    "peers": lambda: report("tpe", PEERS, [13, 50], trials=50),
    "rugged": rugged,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
