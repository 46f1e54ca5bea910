"""A generated clinic with every kind of column, and new patients with every kind of cell."""

import numpy as np
import pandas as pd

from pcos_automl.components.registry import Step
from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.options import DataOptions
from pcos_automl.data.patients import read_patients
from pcos_automl.data.read.table import frame_table
from pcos_automl.model.calculator.interval import load_interval
from pcos_automl.model.fitted import fit_model
from pcos_automl.model.folder import load_model
from pcos_automl.model.manifest import Origin
from pcos_automl.pipeline.recipe import Recipe

MARKUP = '</script><img src=x onerror=alert(1)> {{7}} "体重"'
FORMULA = "=1+1"
DIETS = ["a*", "ab", FORMULA, "<b>c</b>"]
SOURCES = ["Weight (kg)", "Height (cm)"]


def cohort(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    sick = rng.random(rows) < 0.35
    height, weight = rng.normal(160, 6, rows).round(), rng.normal(62 + 5 * sick, 9).round(1)
    frame = pd.DataFrame(
        {
            "Patient ID": [f"MRN-{7_654_321 + 13 * row}" for row in range(rows)],
            "Weight (kg)": weight,
            "Height (cm)": height,
            "BMI": (1e4 * weight / height**2).round(2),
            MARKUP: rng.poisson(5 + 5 * sick).astype(float),
            FORMULA: rng.normal(0, 1 + sick).round(2),
            "AMH (ng/mL)": np.exp(rng.normal(1 + 0.5 * sick, 0.6)).round(2),
            "Body fat (%)": rng.normal(30 + 4 * sick, 6).round(),
            "Cycle(R/I)": np.where(rng.random(rows) < 0.15 + 0.4 * sick, 4, 2),
            "smoker": np.where(rng.random(rows) < 0.2 + 0.2 * sick, "yes", "no"),
            "acne": np.array(["never", "sometimes", "often"])[rng.binomial(2, 0.3 + 0.3 * sick)],
            "diet": np.where(sick & (rng.random(rows) < 0.3), FORMULA, rng.choice(DIETS, rows)),
            "sick": sick.astype(int),
        }
    )
    frame.loc[rng.random(rows) < 0.25, "AMH (ng/mL)"] = np.nan
    return frame


def cohort_dataset(rows=300, seed=0):
    options = DataOptions(target="sick")
    return dataset_from_table(frame_table(cohort(rows, seed), "clinic"), options)[0]


def additive_model(dataset, learner="additive", **steps):
    """It lacks the height, which is then only a source of the BMI."""
    kept = tuple(name for name in dataset.features().names if name != SOURCES[1])
    chosen = {"selector": Step("anova"), "feature_count": len(kept), "required": kept}
    return fit_model(Recipe((Step(learner),), **(chosen | steps)), dataset, Origin())


def new_patients(rows=200):
    """Their cells as typed. The first rows are complete, and the last is empty."""
    rng = np.random.default_rng(1)
    frame = cohort(rows, seed=1).drop(columns="sick").astype(object)
    odd_numbers = [0, -1, -40, 25, 31.5, 88, 999, 1e6, 1e40, "<0.5", ">20", "\u22655", "pending"]
    emptied = np.linspace(-0.2, 0.7, rows)
    for name in frame.columns[1:]:
        coded = name in ("Cycle(R/I)", "smoker", "acne", "diet")
        for row in np.flatnonzero((rng.random(rows) < 0.1) & (emptied > -0.1)):
            frame.loc[row, name] = "7" if coded else odd_numbers[rng.integers(len(odd_numbers))]
        frame.loc[rng.random(rows) < emptied, name] = None
    frame.iloc[-1, 1:] = None
    return frame.where(frame.notna(), None)


def borderline_patients(folder):
    """With one cell unknown, and another typed on a limit of its range or an edge of its bins."""
    model, usual = load_model(folder), new_patients().iloc[0].to_dict() | {"smoker": None}
    mixture, rows = model.assessor.mixture, []
    for at, edges in zip(mixture.evidence, mixture.edges, strict=True):
        column = model.manifest.schema.columns[at]
        if not column.allowed:
            limits = [*edges[np.isfinite(edges)], *column.plausible]
            rows += [usual | {column.name: round(float(limit), 6)} for limit in limits[-10:]]
    return pd.DataFrame(rows[:45], dtype=object)


def predicted(folder, patients, tmp_path):
    """What `predict --interval` gives: probability, prediction, low and high, NaN if withheld."""
    model, path = load_model(folder), tmp_path / "patients.csv"
    patients.to_csv(path, index=False)
    values = read_patients(path, model.manifest.schema, allow_scale_shift=True).values
    risks = model.assess(values).given
    decisions = np.where(np.isnan(risks), np.nan, risks >= model.manifest.threshold)
    return np.column_stack([risks, decisions, *load_interval(folder, model).around(values, risks)])
