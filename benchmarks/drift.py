"""How often the check for drift raises an alarm on real tables, without a drift and with one.

python benchmarks/drift.py

Each table's held-out risks come from one cross-validated logistic regression. Folds are drawn
without regard to the order of the rows, so shuffling those risks stands for shuffling the file.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import KERALA, data_folder, print_table, remembered
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pcos_automl.api.dataset import load_dataset
from pcos_automl.data.options import DataOptions
from pcos_automl.measures.folds import FOLDS, assign_folds
from pcos_automl.measures.outcome.drift import check_drift
from pcos_automl.measures.outcome.metrics import Predictions

SHUFFLES = 40
MOST_ROWS = 1000
CASES = (
    "shuffled rows",
    "shuffled, then sorted by outcome",
    "random dates",
    "a drift: the risks of half of the later patients are shuffled",
)


def held_out(file: str) -> Predictions:
    dataset = load_dataset(data_folder() / file, DataOptions())
    rows = np.random.default_rng(0).permutation(len(dataset.labels))[:MOST_ROWS]
    X, y = dataset.features().values[rows], dataset.labels[rows]
    folds = assign_folds(y, None, FOLDS, 0)
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(C=0.1))
    risks = cross_val_predict(model, X, y, cv=PredefinedSplit(folds), method="predict_proba")[:, 1]
    return Predictions(y, risks, risks >= y.mean(), folds)


def alarms(file: str) -> list[int]:
    predictions, rng = held_out(file), np.random.default_rng(1)
    rows, found = np.arange(len(predictions.labels)), []
    for _ in range(SHUFFLES):
        shuffled = predictions.take(rng.permutation(rows))
        spoiled, risks = rows[len(rows) // 2 :: 2], shuffled.risks.copy()
        risks[spoiled] = rng.permutation(risks[spoiled])
        checks = (
            check_drift(shuffled, rows),
            check_drift(shuffled.take(np.argsort(shuffled.labels, kind="stable")), rows),
            check_drift(shuffled, rows, rng.integers(365, size=len(rows)).astype(float), "date"),
            check_drift(replace(shuffled, risks=risks), rows),
        )
        found.append([check.found for check in checks])
    return np.sum(found, axis=0).tolist()


if __name__ == "__main__":
    suite = pd.read_csv(data_folder() / "suite" / "index.csv").iloc[:, 0]
    files = [KERALA, *(Path("suite", name).with_suffix(".csv") for name in suite)]
    counts = np.sum([remembered(f"drift-{f.stem}", alarms, str(f)) for f in files], axis=0)
    tries = SHUFFLES * len(files)
    print_table(
        [f"{len(files)} tables", "alarms"],
        [
            [case, f"{n} of {tries} ({n / tries:.1%})"]
            for case, n in zip(CASES, counts, strict=True)
        ],
    )
