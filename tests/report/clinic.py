"""A generated clinic's table with hostile names and one planted predictor, and models of it."""

import numpy as np
import pandas as pd

from pcos_automl.components.registry import Step
from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.read.table import frame_table
from pcos_automl.model.fitted import fit_model
from pcos_automl.model.manifest import Origin
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.space.definition import load_space
from pcos_automl.study.database import Database
from pcos_automl.study.run import run_study
from pcos_automl.study.study import begin_study

PLANTED = "<img src=x onerror=alert(1)>"
PRICE = r"_$\frac{a$ | *体重* {{7}}"
TAG = "</td><script>alert(2)</script>"
TYPO = 98765.4
LOGISTIC = Step("logistic")
SPACE = {
    "outliers": ["iqr"],
    "selector": ["anova", "none"],
    "feature_count": [2, 4],
    "learners": {"logistic": {"C": [1.0, 0.1]}},
}


def clinic(rows=160, seed=0, noise=0):
    rng = np.random.default_rng(seed)
    sick = rng.random(rows) < 0.4
    frame = pd.DataFrame(
        {
            "Patient ID": [f"MRN-{number}" for number in rng.permutation(89999)[:rows] + 10000],
            "age": rng.normal(30, 5, rows).round(1),
            PLANTED: (10 + 2 * sick + rng.normal(size=rows)).round(3),
            PRICE: (5 + 0.8 * sick + rng.normal(size=rows)).round(3),
            "smoker": np.where(rng.random(rows) < 0.15 + 0.3 * sick, "yes", "no"),
            "diet": np.where(sick & (rng.random(rows) < 0.3), TAG, rng.choice(["a", "b"], rows)),
            "ward": rng.choice(["north", "south"], rows),
            "sick": sick.astype(int),
            **{f"gene {at}": rng.normal(size=rows).round(3) for at in range(noise)},
        }
    )
    frame.loc[7, "age"] = TYPO
    for name in (PRICE, "smoker", "diet"):
        frame.loc[rng.random(rows) < 0.05, name] = None
    return frame


def read(frame, **options):
    return dataset_from_table(frame_table(frame), DataOptions(target="sick", **options))[0]


def fitted(dataset, *learners, **steps):
    return fit_model(Recipe(learners or (LOGISTIC,), **steps), dataset, Origin())


def searched(dataset, file, trials=3, estimate="full", space=SPACE, **settings):
    database, goal = Database(file, create=True), Goal(trials, estimate=estimate)
    settings = Settings(load_space(space), **settings)
    begun = begin_study(database, "clinic", dataset, settings, goal, NO_OPTIONS)
    return run_study(begun, goal, Resources())[0]
