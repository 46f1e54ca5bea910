"""Every speed target, beside the hand-written search. Run it on an idle Linux machine.

python benchmarks/speed.py [kerala] [release] [large] [growth]

`release` times the `pcos-automl` that PCOS_AUTOML_RELEASE names, such as an install of 0.1.0.
interfaces.py goes on from the studies that this leaves.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import KERALA, WORK, data_folder, measured, pcos, print_table, remembered

CORES = sorted(os.sched_getaffinity(0))[:2]
PLANTED, PLAIN_TRIALS, SECONDS = 5, 10, 60


def search(name: str, *arguments: Any) -> dict[str, Any]:
    storage = WORK / f"{name}.db"
    storage.unlink(missing_ok=True)
    run = measured(pcos("search", *arguments, "--storage", storage, "--json"), WORK, CORES)
    return run | {"out": json.loads(run["out"])}


def _default_search() -> dict[str, Any]:
    return dict(
        remembered("speed-kerala", search, "kerala", data_folder() / KERALA, "--trials", 500)
    )


def kerala() -> list[list[Any]]:
    run = _default_search()
    script = data_folder().parent / "baselines" / "plain_search.py"
    command = [sys.executable, script, data_folder() / KERALA, "--trials", PLAIN_TRIALS]
    theirs = json.loads(remembered("speed-plain", measured, command, WORK)["out"])[
        "cpu_seconds_per_trial"
    ]
    ours = run["cpu"] / (500 + sum(run["out"]["estimate"]["outer_trials"]))
    return [
        ["hand-written search", f"{theirs} CPU s a trial"],
        ["ours", f"{ours:.3f} CPU s a trial, {theirs / ours:.0f} times fewer"],
        ["wall time; memory", f"{run['wall']:.0f} s; {run['gigabytes']:.2f} GB"],
        ["the study's own trials", run["out"]["trials"]],
        ["first completed trial", f"{run['first_trial']:.1f} s"],
    ]


def release() -> list[list[Any]]:
    if "PCOS_AUTOML_RELEASE" not in os.environ:
        return [["the release", "not timed: set PCOS_AUTOML_RELEASE"]]
    (WORK / "release.db").unlink(missing_ok=True)
    command = [os.environ["PCOS_AUTOML_RELEASE"], "search", data_folder() / KERALA]
    command += ["--trials", 500, "--storage", "release.db"]
    theirs = remembered("speed-release", measured, command, WORK, CORES)["wall"]
    return [
        [
            "the release",
            f"{theirs:.0f} s; ours takes {_default_search()['wall'] / theirs:.2f} times that",
        ]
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


def large() -> list[list[Any]]:
    inputs = {
        "middle": (planted_table(5000, 40),),
        "cardio": (data_folder() / "clinical" / "cardio_70000_semicolon.csv", "--target", "cardio"),
        "wide": (planted_table(200, 20_000),),
    }
    rows = []
    for name, arguments in inputs.items():
        run = remembered(f"speed-{name}", search, name, *arguments, "--time", SECONDS)
        out, features = run["out"], run["out"]["chosen"]["features"]
        said = [f"{run['wall']:.0f} s", f"{run['gigabytes']:.2f} GB"]
        said += [f"{sum(out['trials'].values())} trials", f"{len(features)} features"]
        if name != "cardio":
            said.append(f"{len({f'm{at}' for at in range(PLANTED)} & set(features))} planted")
        if estimate := out["estimate"]:
            said.append(f"outer {estimate['outer_trials']}, AUC {estimate['roc_auc']['value']:.4f}")
            said.append(f"comparator {estimate['baseline']['roc_auc']['value']:.4f}")
        rows.append([f"{name}, --time {SECONDS}", ", ".join(said)])
    return rows


def growth() -> list[list[Any]]:
    def run(rows: int, columns: int) -> dict[str, Any]:
        options = (planted_table(rows, columns), "--trials", 30, "--estimate", "none")
        return dict(remembered(f"speed-{rows}x{columns}", search, "growth", *options))

    small = run(500, 30)
    return [
        [
            f"ten times the {what}",
            f"{big['cpu'] / small['cpu']:.1f} times the CPU, {big['gigabytes']:.2f} GB",
        ]
        for what, big in (("rows", run(5000, 30)), ("columns", run(500, 300)))
    ]


PARTS = {part.__name__: part for part in (kerala, release, large, growth)}

if __name__ == "__main__":
    WORK.mkdir(mode=0o700, exist_ok=True)
    for name in sys.argv[1:] or PARTS:
        print_table([name, "measured"], PARTS[name]())
