"""Both errors of the audit: `python benchmarks/leaks.py [caught] [alarms]`.

Each table's results are stored as they come, so a stopped run goes on where it was.
"""

import argparse
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import KERALA, data_folder, print_table, remembered
from planting import (
    IDENTIFIER,
    OUTCOME,
    SAMPLERS,
    coarse_table,
    oversampled,
    with_visits,
    without_signal,
)
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from pcos_automl.data.cohort import dataset_from_frame, read_dataset
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.measures.folds import FOLDS, assign_folds
from pcos_automl.measures.intervals import Interval, bootstrap, performance, refit_widening
from pcos_automl.measures.outcome.metrics import Predictions

# More columns, or more patients who have a number, add time and no difficulty.
MOST_COLUMNS, MOST_NUMBERED = 30, 200
CLINICAL = {
    "arrhythmia": DataOptions(negative=("1",)),
    "cardio_70000_semicolon": NO_OPTIONS,
    "cervical_cancer": DataOptions(target="Biopsy"),
    "dermatology": DataOptions(positive=("1",)),
    "heart_failure": DataOptions(drop=("time",)),
    "kidney_ckd": NO_OPTIONS,
    "liver_ilpd": DataOptions(target="Dataset", positive=("1",)),
    "pima_diabetes": NO_OPTIONS,
    "stroke": NO_OPTIONS,
}
TRUE_IDENTIFIERS = {"id", "Sl. No", "Patient File No."}
SEED = 1
SLICES, COARSE_TABLES = 6, 150


def suite() -> list[str]:
    return list(pd.read_csv(data_folder() / "suite/index.csv")["name"])


def suite_table(name: str) -> pd.DataFrame:
    return pd.read_csv(data_folder() / f"suite/{name}.csv")


def seeded(name: str) -> np.random.Generator:
    return np.random.default_rng([SEED, zlib.crc32(name.encode())])


def audited(table: pd.DataFrame) -> Dataset:
    """The table as a user's file would be read."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        return read_dataset(Path(folder, "table.csv"), DataOptions(target=OUTCOME))


def planted(name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each kind of leak in a table whose outcome is noise, in order and shuffled."""
    random, whole = seeded(name), suite_table(name)
    whole = whole[[*whole.columns[:-1][:MOST_COLUMNS], OUTCOME]]
    kinds = [("visits, numbered", 0.05, 0.3)]
    kinds += [("visits, noise 5-15%", 0.05, 0.15), ("visits, noise 15-30%", 0.15, 0.3)]
    for (kind, low, high), shuffled in product(kinds, (False, True)):
        some = whole.sample(frac=1, random_state=0)[:MOST_NUMBERED] if "numbered" in kind else whole
        table = with_visits(without_signal(some, random), random, random.uniform(low, high))
        table = table if "numbered" in kind else table.drop(columns=IDENTIFIER)
        yield kind, table.sample(frac=1, random_state=0) if shuffled else table
    for sampler, shuffled in product(SAMPLERS, (False, True)):
        try:
            table = oversampled(without_signal(whole, random), random, sampler)
        except ValueError:  # ADASYN refuses a table that is all but balanced.
            continue
        if len(table) > 1.02 * len(whole):
            yield sampler, table.sample(frac=1, random_state=0) if shuffled else table


def memorised(X: np.ndarray, labels: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The risks of the `held` rows from the two learners of the default space that memorise."""
    X = StandardScaler().fit_transform(SimpleImputer().fit(X[~held]).transform(X))
    learners = ExtraTreesClassifier(5, random_state=0), KNeighborsClassifier(3, weights="distance")
    fitted = (learner.fit(X[~held], labels[~held]) for learner in learners)
    return np.mean([learner.predict_proba(X[held])[:, 1] for learner in fitted], axis=0)


def estimate(dataset: Dataset) -> Interval:
    """The AUC on a search's outer folds, with its interval, for that one pipeline."""
    X, labels = dataset.features().values, dataset.labels
    folds, risks = assign_folds(labels, dataset.groups, FOLDS, seed=0), np.empty(len(labels))
    for fold in range(FOLDS):
        risks[folds == fold] = memorised(X, labels, folds == fold)
    predictions = Predictions(labels, risks, risks >= 0.5, folds)
    draws = bootstrap(predictions, dataset.groups, ["roc_auc"])
    widening = refit_widening(FOLDS)
    return performance(predictions, dataset.groups, widening=widening, draws=draws)["roc_auc"]


def try_leaks(name: str) -> list[dict[str, Any]]:
    results = []
    for kind, table in planted(name):
        dataset = dataset_from_frame(table.drop(columns=OUTCOME), table[OUTCOME])
        held = assign_folds(dataset.labels, None, FOLDS, seed=0) == 0
        risks = memorised(dataset.features().values, dataset.labels, held)
        stopped = any(finding.blocking for finding in dataset.findings)
        result = {"table": name, "kind": kind, "stopped": stopped}
        result["unaudited"] = roc_auc_score(dataset.labels[held], risks)
        results.append(result if stopped else result | asdict(estimate(dataset)))
    return results


def caught() -> None:
    cases = pd.DataFrame(
        case for name in suite() for case in remembered(f"leaks-{name}", try_leaks, name)
    )
    cases["covered"] = (cases["low"] <= 0.5) & (cases["high"] >= 0.5)
    rows = [
        [
            kind,
            len(own),
            own["unaudited"].mean(),
            own["stopped"].sum(),
            own["covered"].sum(),
            (own["low"] > 0.5).sum(),
            (own["high"] < 0.5).sum(),
            own["value"].mean(),
        ]
        for kind, own in [*cases.groupby("kind", sort=False), ("all", cases)]
    ]
    headers = ["leak", "cases", "AUC unaudited", "stopped", "covers 0.5", "above", "below", "AUC"]
    print_table(headers, rows)
    print(f"\nCaught: {(cases['stopped'] | cases['covered']).mean():.1%}. The others:")
    print(cases[~cases["stopped"] & ~cases["covered"]].round(3).to_string(index=False))


def alarms_of(name: str, dataset: Dataset) -> dict[str, Any]:
    """A stop for too few patients, or for one column's AUC, is about what the table does hold."""
    stops = {finding.kind for finding in dataset.findings if finding.blocking}
    lost = {*dataset.schema.identifiers} - TRUE_IDENTIFIERS
    lost |= {finding.column for finding in dataset.findings if finding.kind == "follow_up"}
    return {
        "table": name,
        "stopped": bool(stops - {"too_few", "leak"}),
        "lost": len(lost),
        "merged": 1 - (dataset.groups.max() + 1) / len(dataset.labels),
    }


def try_whole() -> list[dict[str, Any]]:
    files = {f"suite/{name}.csv": NO_OPTIONS for name in suite()} | {str(KERALA): NO_OPTIONS}
    files |= {f"clinical/{name}.csv": options for name, options in CLINICAL.items()}
    return [alarms_of(name, read_dataset(data_folder() / name, files[name])) for name in files]


def try_slices(name: str) -> list[dict[str, Any]]:
    """Some of a table's rows and a few of its columns, every other time sorted by one."""
    random, whole, results = seeded(name), suite_table(name), []
    for at in range(SLICES):
        columns = list(random.permutation(whole.columns[:-1])[: random.integers(3, 16)])
        table = whole.sample(frac=random.uniform(0.3, 1), random_state=at)[[*columns, OUTCOME]]
        table = table.sort_values(columns[0]) if at % 2 else table
        results.append(alarms_of(f"{name} {at}", audited(table)))
    return results


def try_coarse(first: int) -> list[dict[str, Any]]:
    seeds = range(first, first + 50)
    return [alarms_of(f"seed {s}", audited(coarse_table(seeded(f"coarse {s}")))) for s in seeds]


def alarms() -> None:
    sets = {
        "public tables": [remembered("alarms-whole", try_whole)],
        "slices of the suite": [remembered(f"alarms-{n}", try_slices, n) for n in suite()],
        "generated coarse tables": [
            remembered(f"alarms-coarse-{first}", try_coarse, first)
            for first in range(0, COARSE_TABLES, 50)
        ],
    }
    rows = []
    for name, parts in sets.items():
        own = pd.DataFrame(result for part in parts for result in part)
        faults = [own["stopped"], own["lost"] > 0, own["merged"] > 0.1]
        rows.append([name, len(own), *(fault.sum() for fault in faults), own["merged"].max()])
        if len(wrong := own[np.any(faults, axis=0)]):
            print(wrong.to_string(index=False))
    headers = [
        "clean tables",
        "count",
        "stopped",
        "lost a column",
        "over 10% merged",
        "most merged",
    ]
    print_table(headers, rows)


if __name__ == "__main__":
    parts = {run.__name__: run for run in (caught, alarms)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(parts))
    for part in parser.parse_args().parts or parts:
        parts[part]()
