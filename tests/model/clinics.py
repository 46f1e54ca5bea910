"""Generated clinics whose cases and controls are alike everywhere, in any proportion."""

import numpy as np
import pandas as pd

from pcos_automl import Recipe, Step
from pcos_automl.data.cohort import dataset_from_table
from pcos_automl.data.read.table import frame_table
from pcos_automl.model.export import save_model
from pcos_automl.model.fitted import fit_model
from pcos_automl.model.manifest import Origin

COUNT, AMH, OUTCOME = "Follicle No. (R)", "AMH(ng/mL)", "PCOS"


def clinic(rows, seed, prevalence=0.33):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < prevalence
    return pd.DataFrame(
        {
            "Patient ID": [f"P{seed}-{row}" for row in range(rows)],
            "Weight (Kg)": rng.normal(58 + 5 * ill, 9).round(1),
            AMH: rng.lognormal(1 + 0.5 * ill, 0.6).round(2),
            "Hb(g/dl)": rng.normal(11.5, 0.9, rows).round(1),
            COUNT: rng.poisson(5 + 5 * ill),
            "hair growth(Y/N)": (rng.random(rows) < 0.15 + 0.4 * ill).astype(int),
            "Smoker": rng.choice(["never", "former", "current"], rows),
            OUTCOME: ill.astype(int),
        }
    )


def exported(frame, folder, learner="naive_bayes", **settings):
    dataset = dataset_from_table(frame_table(frame, "clinic"))[0]
    model = fit_model(Recipe((Step(learner),), **settings), dataset, Origin())
    save_model(model, dataset, folder)
    return folder
