"""Every speed target, beside the hand-written search. Run it on an idle Linux machine.

python benchmarks/speed.py [kerala] [bookkeeping] [large] [growth]

With no part named, it goes on to those of interfaces.py.
"""

import hashlib
import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import interfaces
import numpy as np
import pandas as pd
from harness import KERALA, WORK, data_folder, measured, pcos, print_table, remembered
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score

from pcos_automl import DataOptions, open_study
from pcos_automl.search.loop import horizon
from pcos_automl.search.proposals import Proposer
from pcos_automl.search.settings import Goal
from pcos_automl.serial import to_json
from pcos_automl.space.grid import Grid
from pcos_automl.study.dashboard.view import Mirror
from pcos_automl.study.database import Database
from pcos_automl.study.store import MAIN
from pcos_automl.study.study import begin_study

CORES = sorted(os.sched_getaffinity(0))[:2]
PLANTED = 5


def search(name: str, cores: list[int], *arguments: Any) -> dict[str, Any]:
    storage = WORK / f"{name}.db"
    storage.unlink(missing_ok=True)
    run = measured(pcos("search", *arguments, "--storage", storage, "--json"), WORK, cores)
    trials = open_study(storage=storage).trials
    return run | {
        "out": json.loads(run["out"]),
        "digest": hashlib.sha256(to_json(trials).encode()).hexdigest(),
        "unscored": sum(not trial.rounds for trial in trials),
        "distinct": len({trial.recipe for trial in trials}),
    }


def kerala() -> list[list[Any]]:
    table, script = data_folder() / KERALA, data_folder().parent / "baselines" / "plain_search.py"
    plain = remembered(
        "speed-plain", measured, [sys.executable, script, table, "--trials", 30], WORK
    )
    alone = (table, "--trials", 500, "--estimate", "none")
    two = remembered("speed-two", search, "two", CORES, *alone)
    nested = remembered("speed-nested", search, "nested", CORES, table, "--trials", 500)
    one = remembered("speed-one", search, "one", CORES[:1], *alone)
    theirs, ours = json.loads(plain["out"])["cpu_seconds_per_trial"], two["cpu"] / 500
    return [
        ["hand-written search", f"{theirs} CPU s a trial"],
        [
            "500 trials",
            f"{ours:.3f} CPU s a trial, {theirs / ours:.1f} times fewer; {two['wall']:.0f} s",
        ],
        [
            "its trials",
            f"{two['out']['trials']}, {two['distinct']} distinct, {two['unscored']} unscored",
        ],
        [
            "with the estimate",
            f"{nested['wall']:.0f} s, {nested['wall'] / two['wall']:.2f} times; "
            f"CPU {nested['cpu'] / two['cpu']:.2f} times",
        ],
        ["its AUC", nested["out"]["estimate"]["roc_auc"]],
        [
            "two cores against one",
            f"{one['wall'] / two['wall']:.2f} times; identical: {one['digest'] == two['digest']}",
        ],
        ["first completed trial", f"{two['first_trial']:.1f} s"],
    ]


def _bookkeeping() -> list[float]:
    """CPU seconds to propose and store each of 2,000 trials, without evaluating them.

    Each takes the result of one of the 500 trials that `kerala` leaves.
    """
    real = open_study(storage=WORK / "one.db")
    dataset, settings = real.dataset, real.settings
    grid, seconds, trials, tried = Grid(settings.space, dataset), [], [], set()
    (WORK / "bookkeeping.db").unlink(missing_ok=True)
    database = Database(WORK / "bookkeeping.db", create=True)
    study = begin_study(database, "long", dataset, settings, Goal(), DataOptions())
    mirror, proposer = Mirror(database, "long", "", settings, grid), Proposer(grid, settings, 541)
    for number in range(2000):
        start = time.process_time()
        params = proposer.propose(number, trials[: horizon(number, settings.window)], tried)
        trial = replace(
            real.trials[number % 500], number=number, params=params, recipe=grid.recipe(params)
        )
        study.store.add_trial(MAIN, trial, real.store.risks(0) if trial.jackknife else None)
        mirror.add(trial, 0.0)
        seconds.append(time.process_time() - start)
        trials.append(trial)
        tried.add(trial.recipe)
    return seconds


def bookkeeping() -> list[list[Any]]:
    seconds = np.array(remembered("speed-bookkeeping", _bookkeeping))
    alone = (data_folder() / KERALA, "--trials", 500, "--estimate", "none")
    total = remembered("speed-two", search, "two", CORES, *alone)["cpu"]
    early, late = seconds[450:500].mean(), seconds[-50:].mean()
    return [
        ["Optuna and SQLite", f"{seconds[:500].sum() / total:.1%} of the Kerala run's CPU time"],
        ["trial 2,000 against trial 500", f"{1e3 * late:.1f} against {1e3 * early:.1f} ms"],
    ]


def planted_table(rows: int, columns: int) -> Path:
    """Noise, but for the first few columns."""
    rng = np.random.default_rng(0)
    outcome, values = rng.integers(2, size=rows), rng.normal(size=(rows, columns))
    values[:, :PLANTED] += outcome[:, None]
    frame = pd.DataFrame(values.round(3)).add_prefix("m").assign(outcome=outcome)
    path = WORK / f"planted-{rows}x{columns}.csv"
    frame.iloc[:, rng.permutation(columns + 1)].to_csv(path, index=False)
    return path


def _limited(name: str, *arguments: Any) -> dict[str, Any]:
    run = search(name, CORES, *arguments, "--time", 300)
    study = open_study(storage=WORK / f"{name}.db")
    X, held = study.dataset.features().values, study.store.predictions()[0]
    scores = []
    for test in (held.folds == fold for fold in range(5)):
        booster = LGBMClassifier(verbose=-1).fit(X[~test], held.labels[~test])
        scores.append(roc_auc_score(held.labels[test], booster.booster_.predict(X[test])))
    return run | {"lightgbm": np.mean(scores)}


def large() -> list[list[Any]]:
    clinical = data_folder() / "clinical"
    inputs = {
        "cardio": (clinical / "cardio_70000_semicolon.csv", "--target", "cardio"),
        "arrhythmia": (clinical / "arrhythmia.csv", "--negative", 1),
        "wide": (planted_table(200, 20_000),),
    }
    rows = []
    for name, arguments in inputs.items():
        run = remembered(f"speed-{name}", _limited, name, *arguments)
        out, features = run["out"], run["out"]["chosen"]["features"]
        found = len({f"m{at}" for at in range(PLANTED)} & set(features))
        rows.append(
            [
                f"{name}, --time 300",
                f"{run['wall']:.0f} s, {run['gigabytes']:.2f} GB, "
                f"{sum(out['trials'].values())} trials, "
                f"outer {out['estimate']['outer_trials']}, "
                f"AUC {out['estimate']['roc_auc']['value']:.4f} "
                f"against LightGBM's {run['lightgbm']:.4f}, {len(features)} features"
                + f", {found} of {PLANTED} planted"
                * (name == "wide"),
            ]
        )
    return rows


def growth() -> list[list[Any]]:
    def run(rows: int, columns: int) -> dict[str, Any]:
        options = (planted_table(rows, columns), "--trials", 30, "--estimate", "none")
        return dict(remembered(f"speed-{rows}x{columns}", search, "growth", CORES, *options))

    small = run(500, 30)
    return [
        [
            f"ten times the {what}",
            f"{big['cpu'] / small['cpu']:.1f} times the CPU, {big['gigabytes']:.2f} GB",
        ]
        for what, big in (("rows", run(5000, 30)), ("columns", run(500, 300)))
    ]


PARTS = {part.__name__: part for part in (kerala, bookkeeping, large, growth)}

if __name__ == "__main__":
    WORK.mkdir(mode=0o700, exist_ok=True)
    for name in sys.argv[1:] or PARTS:
        print_table([name, "measured"], PARTS[name]())
    if not sys.argv[1:]:
        for part in interfaces.PARTS.values():
            part()
