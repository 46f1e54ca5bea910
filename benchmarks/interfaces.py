"""Time each command and Python entry point, on a small, a tall and a wide table.

python benchmarks/interfaces.py [commands] [python] [predict]

It uses the studies that `speed.py kerala large` leaves. Run it on an idle Linux machine.
"""

import pickle
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import KERALA, WORK, data_folder, measured, pcos, print_table, remembered
from threadpoolctl import threadpool_limits

import pcos_automl
from pcos_automl.data.infer.encoding import decode_block

# By the name of its study: each table, and the options that it is read with.
TABLES = {
    "kerala": (data_folder() / KERALA,),
    "cardio": (data_folder() / "clinical" / "cardio_70000_semicolon.csv", "--target", "cardio"),
    "wide": (WORK / "planted-200x20000.csv",),
}
TITLES = ["Kerala, 541 x 41", "70,000 x 11", "200 x 20,000"]
# The least that any program must do: load the learners, read, predict and write.
BARE_SCRIPT = """
import pickle, pandas as pd
steps, names = pickle.load(open("bare.pickle", "rb"))
patients = pd.read_csv("many.csv")
pd.Series(steps.predict_proba(patients[names].to_numpy())[:, 1]).to_csv("bare.csv")
"""


def wall(command: list[Any], repeats: int = 1) -> float:
    return float(np.median([measured(command, WORK)["wall"] for _ in range(repeats)]))


def seconds(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def _commands(name: str) -> dict[str, float]:
    table, *options = TABLES[name]
    study, model = ("--storage", f"{name}.db"), f"{name}-model"
    stored = pcos_automl.open_study(storage=WORK / f"{name}.db")
    marker = next(column.name for column in stored.dataset.schema.columns if column.spread)
    validated = "--trials", 1, "--hold-out", 0.25, "--baseline", marker, "--storage", "held.db"
    (WORK / "held.db").unlink(missing_ok=True)
    commands = {
        "--help": ["--help"],
        "list": ["list", *study],
        "show": ["show", *study],
        "compare": ["compare", stored.name, stored.name, *study],
        "search, 1 trial, --hold-out --baseline": ["search", table, *options, *validated],
        "inspect": ["inspect", table, *options],
        "export": ["export", *study, "-o", model, "--force"],
        "refit": ["refit", model, table, "-o", "refitted", "--force"],
        "report": ["report", *study, "-o", "report.html"],
        "report, docx and tables": ["report", *study, "-o", "paper.docx", "--tables", "tables"],
        "predict": ["predict", model, table, "-o", "risks.csv"],
        "evaluate": ["evaluate", model, table],
        "evaluate -o --baseline": ["evaluate", model, table, "-o", "e.html", "--baseline", marker],
        "recalibrate": ["recalibrate", model, "--prevalence", 0.1, "-o", "moved", "--force"],
        "explain --row 1": ["explain", model, table, "--row", 1],
        "explain": ["explain", model, table],
        "stability": ["stability", table, *options, "-o", "stability", "--force"],
    }
    return {title: wall(pcos(*arguments)) for title, arguments in commands.items()}


def _python(name: str) -> dict[str, float]:
    """After the imports, which `commands` includes."""
    storage = WORK / f"{name}.db"
    dataset = pcos_automl.open_study(storage=storage).dataset
    X, y = decode_block(dataset.features()), dataset.labels
    values = dataset.features().values
    gaps = np.where(np.random.default_rng(0).random(values.shape) < 0.05, np.nan, values)
    search = pcos_automl.PipelineSearch(6, estimate=None, n_jobs=-1)
    pcos_automl.load_model(WORK / f"{name}-model")
    calls: dict[str, Callable[[], object]] = {
        "fit, 6 trials": lambda: search.fit(X, y),
        "predict_proba": lambda: search.predict_proba(X),
        "predict_proba, one row": lambda: search.predict_proba(X[:1]),
        "export": lambda: search.export(WORK / "exported", force=True),
        "load_model": lambda: pcos_automl.load_model(WORK / "exported"),
        "open_study and summary": lambda: pcos_automl.open_study(storage=storage).summary(),
        "PPCAImputer": lambda: pcos_automl.PPCAImputer().fit_transform(gaps),
    }
    found = {title: seconds(call) for title, call in calls.items()}
    selectors = [getattr(pcos_automl, n) for n in pcos_automl.__all__ if n.endswith("Selector")]
    slowest = max(seconds(partial(selector().fit, values, y)) for selector in selectors)
    return found | {"the slowest selector": slowest}


def _predict() -> dict[str, float]:
    patients = pcos_automl.demo_frame(100_000, seed=1)
    patients.to_csv(WORK / "many.csv", index=False)
    patients[:1].to_csv(WORK / "one.csv", index=False)
    model = pcos_automl.load_model(WORK / "kerala-model")
    steps = model.classifier.pipeline_
    rows = steps[:-2].transform(model.pipeline["read"].transform(patients))
    (WORK / "bare.pickle").write_bytes(pickle.dumps((steps, model.features)))
    with threadpool_limits(1):
        learners = np.median([seconds(lambda: steps[-2:].predict_proba(rows)) for _ in range(5)])
    return {
        "predict, one patient": wall(pcos("predict", "kerala-model", "one.csv", "-o", "r.csv"), 5),
        "predict, 100,000": wall(pcos("predict", "kerala-model", "many.csv", "-o", "r.csv"), 5),
        "its learners alone": float(learners),
        "pandas reading the file": seconds(lambda: pd.read_csv(WORK / "many.csv")),
        "a bare script, 100,000": wall([sys.executable, "-c", BARE_SCRIPT], 5),
    }


def by_table(part: str, measure: Callable[[str], dict[str, float]]) -> None:
    found = [remembered(f"interfaces-{part}-{name}", measure, name) for name in TABLES]
    rows = [[title, *(f"{each[title]:.2f}" for each in found)] for title in found[0]]
    print_table([f"{part}, seconds", *TITLES], rows)


def predict() -> None:
    found = remembered("interfaces-predict", _predict)
    print_table(["predict", "seconds"], [[title, f"{s:.2f}"] for title, s in found.items()])


PARTS = {
    "commands": partial(by_table, "commands", _commands),
    "python": partial(by_table, "python", _python),
    "predict": predict,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
