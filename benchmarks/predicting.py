"""The figures of docs/predicting.md: python benchmarks/predicting.py PART [DATA_FOLDER]

PART is unknown, gaps, sensitivity, recalibration or time. The first two need the public data.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

from pcos_automl import DataOptions, PipelineSearch, Recipe, Step
from pcos_automl.api.dataset import load_dataset
from pcos_automl.api.evaluate import evaluate_model
from pcos_automl.api.predict import predict_risks
from pcos_automl.api.recalibrate import recalibrate_model
from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.dataset import TABLE, Block
from pcos_automl.data.read.table import frame_table
from pcos_automl.measures.folds import assign_folds
from pcos_automl.measures.outcome.calibration import logistic_line, logit
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.model.background import summarise
from pcos_automl.model.fitted import Model, fit_model
from pcos_automl.model.format1 import upgraded
from pcos_automl.model.manifest import Origin
from pcos_automl.model.recalibration import to_cohort, to_prevalence
from pcos_automl.serial import to_json

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.model.clinics import COUNT, OUTCOME, clinic, exported

FEW = {"n_estimators": 60}
STACK = Recipe(
    (
        Step("logistic"),
        Step("extra_trees", FEW | {"min_samples_leaf": 3}),
        Step("lightgbm", FEW | {"num_leaves": 4}),
    ),
    meta=Step("weighted_average"),
    selector=Step("anova"),
    feature_count=10,
)
ADDITIVE = Recipe(
    (Step("additive"),),
    outliers=Step("iqr", {"factor": 3.0}),
    selector=Step("projection", {"retained": 0.985}),
    feature_count=30,
    calibration="shrunk",
    distilled=True,
)
LOGISTIC = Recipe((Step("logistic"),), selector=Step("anova"), feature_count=10)


def fitted(recipe, dataset, rows, without=()):
    table = dataset.blocks[TABLE]
    kept = [at for at, name in enumerate(table.names) if name not in without]
    block = Block(tuple(table.columns[at] for at in kept), table.values[rows][:, kept])
    groups = np.unique_inverse(dataset.groups[rows])[1]
    part = replace(dataset, blocks={TABLE: block}, labels=dataset.labels[rows], groups=groups)
    return fit_model(recipe, part, Origin()), part


def matrix(model, dataset, rows, blank=()):
    table = dataset.blocks[TABLE]
    values = table.values[rows][:, [table.names.index(name) for name in model.features]]
    return np.where(np.isin(model.features, blank), np.nan, values)


def as_format_1(model, dataset):
    """The model as the migration makes it, from the summary that format 1 stored."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "background.json").write_text(to_json(summarise(model, dataset)))
        steps = {"read": model.pipeline["read"], "model": model.classifier}
        return Model(model.manifest, upgraded(steps, model.manifest, Path(folder)))


def unknown(data):
    """Held-out Kerala patients with both follicle counts blanked."""
    dataset = load_dataset(data / "kerala" / "PCOS_data_without_infertility.xlsx", DataOptions())
    counts, y = ["Follicle No. (L)", "Follicle No. (R)"], dataset.labels
    folds = assign_folds(y, dataset.groups, 5, 0)
    for title, recipe in {"additive": ADDITIVE, "stack": STACK}.items():
        found = {}
        for fold in range(5):
            train, test = folds != fold, folds == fold
            model, part = fitted(recipe, dataset, train)
            without = fitted(recipe, dataset, train, counts)[0]
            rows, old = matrix(model, dataset, test, counts), as_format_1(model, part)
            results = {
                "median fill": model.classifier.predict_proba(rows)[:, 1],
                "averaged": model.risks(rows),
                "averaged, format 1": old.risks(rows),
                "trained without": without.risks(matrix(without, dataset, test)),
                "withheld": model.assess(rows).withheld,
                "withheld, format 1": old.assess(rows).withheld,
            }
            for name, values in results.items():
                found.setdefault(name, np.empty(len(y)))[test] = values
        for name, values in found.items():
            loss = "" if "withheld" in name else f"log loss {log_loss(y, values):.3f}"
            print(f"{title}, {name}: mean {values.mean():.3f} (outcome rate {y.mean():.3f}) {loss}")


def gaps(data):
    """The share of held-out rows withheld, as they are and with a tenth of the cells blanked."""
    shares = {}
    for name in pd.read_csv(data / "suite" / "index.csv").iloc[:, 0]:
        dataset = load_dataset(data / "suite" / Path(name).with_suffix(".csv"), DataOptions())
        test = assign_folds(dataset.labels, dataset.groups, 3, 0) == 0
        model = fitted(LOGISTIC, dataset, ~test)[0]
        rows = matrix(model, dataset, test)
        sparse = np.where(np.random.default_rng(0).random(rows.shape) < 0.1, np.nan, rows)
        shares[name] = [model.assess(values).withheld.mean() for values in (rows, sparse)]
    print(pd.DataFrame(shares, index=["as they are", "a tenth blanked"]).T.describe().round(3))


def sensitivity(_):
    """What a search for a sensitivity of 0.9 finds of new cases, by its number of cases."""
    new = clinic(3000, 10_000, prevalence=1).drop(columns=OUTCOME)
    for cases in (20, 29, 60):
        found = []
        for seed in range(20):
            frame = pd.concat(
                [clinic(cases, seed, 1), clinic(200, 1000 + seed, 0)], ignore_index=True
            )
            y = frame.pop(OUTCOME)
            search = PipelineSearch(
                13, space="quick", sensitivity=0.9, estimate=None, allow_scale_shift=True
            )
            found.append(search.fit(frame, y).predict(new).mean())
        print(f"{cases} cases: {np.mean(found):.3f} (standard deviation {np.std(found):.3f})")


def recalibration(_):
    """The calibration intercept at 8% of models that were fitted on 541 patients at 33%."""
    elsewhere, found = clinic(50_000, 10_000, prevalence=0.08), []
    for seed in range(30):
        dataset = dataset_from_table(frame_table(clinic(541, seed)))[0]
        model, local = fit_model(LOGISTIC, dataset, Origin()), clinic(1000, 1000 + seed, 0.08)
        risks, labels = model.pipeline.predict_proba(local)[:, 1], local[OUTCOME].to_numpy()
        own = Predictions(labels, risks, risks > 0.5, np.zeros_like(labels))
        models = {
            "as it was": model,
            "--prevalence 0.08": to_prevalence(model, 0.08),
            "1,000 local rows": to_cohort(model, own, np.arange(len(labels))),
        }
        values = model.pipeline["read"].transform(elsewhere)
        found.append({name: intercept(m.risks(values), elsewhere) for name, m in models.items()})
    table = pd.DataFrame(found)
    print(table.agg(["mean", "std"]).round(3), (table.abs() < 0.15).mean().round(2), sep="\n")


def intercept(risks, frame):
    return logistic_line(logit(risks), frame[OUTCOME].to_numpy(), np.ones((1, len(risks))), 1.0)[0][
        0
    ]


def timings(_):
    """CPU seconds of each job, without the start of Python."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, path = (
            exported(clinic(541, 0), Path(scratch, "model"), "logistic"),
            Path(scratch, "new.csv"),
        )
        for rows in (500, 100_000):
            frame = clinic(rows, 1)
            frame.to_csv(path, index=False)
            frame.assign(**{COUNT: np.nan}).to_csv(path.with_stem("gaps"), index=False)
            jobs = {
                "predict": lambda: predict_risks(folder, path),
                "predict, a column empty": lambda: predict_risks(folder, path.with_stem("gaps")),
                "predict --interval": lambda: predict_risks(folder, path, interval=True),
                "evaluate": lambda: evaluate_model(folder, path),
                "recalibrate DATA": lambda: recalibrate_model(
                    folder, path, output=Path(scratch, "a"), force=True
                ),
                "recalibrate --prevalence": lambda: recalibrate_model(
                    folder, output=Path(scratch, "a"), prevalence=0.08, force=True
                ),
            }
            for name, job in jobs.items():
                began = time.process_time()
                job()
                print(f"{name}, {rows:,} rows: {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (unknown, gaps, sensitivity, recalibration)}
    (parts | {"time": timings})[sys.argv[1]](Path(sys.argv[-1]))
