import shutil

import numpy as np
import pytest

from pcos_automl.components.registry import Step
from pcos_automl.data.dataset import TABLE, Block, Dataset
from pcos_automl.data.schema import Column, Schema, Target
from pcos_automl.errors import ModelError
from pcos_automl.measures.outcome.calibration import expit, logit
from pcos_automl.model.calculator.calculator import make_calculator
from pcos_automl.model.calculator.interval import INTERVAL, load_interval, risk_interval
from pcos_automl.model.fitted import fit_model
from pcos_automl.model.folder import load_model
from pcos_automl.model.manifest import Origin
from pcos_automl.pipeline.recipe import Recipe
from tests.model.calculator.cohort import additive_model

EFFECTS = np.array([1.0, -0.6, 0.3])
PATIENTS = np.random.default_rng(99).normal(size=(200, 3))


def reach(rows, rivals=()):
    """Half the width of each patient's interval in log odds."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 3))
    labels = (rng.random(rows) < expit(values @ EFFECTS - 0.5)).astype(int)
    columns = tuple(map(Column, "abc"))
    schema = Schema(columns, Target("y", ("1",), ("0",)))
    dataset = Dataset("toy", schema, {TABLE: Block(columns, values)}, labels, np.arange(rows))
    model = fit_model(Recipe((Step("logistic", {"C": 10.0}),)), dataset, Origin(rivals=rivals))
    calculator, risks = make_calculator(model, dataset), model.risks(PATIENTS)
    low, high = risk_interval(calculator.equation, calculator.variation).around(PATIENTS, risks)
    return (logit(high) - logit(low)) / 2


@pytest.mark.parametrize("rows", [300, 3000])
def test_a_plain_logistic_regression_gets_about_its_textbook_interval(rows):
    population = np.column_stack(
        [np.ones(50_000), np.random.default_rng(1).normal(size=(50_000, 3))]
    )
    risks = expit(population @ [-0.5, *EFFECTS])
    information = rows * (population.T * risks * (1 - risks)) @ population / len(risks)
    design = np.column_stack([np.ones(len(PATIENTS)), PATIENTS])
    textbook = 1.96 * np.sqrt((design @ np.linalg.inv(information) * design).sum(axis=1))
    assert 0.85 < np.median(reach(rows) / textbook) < 1.4


def test_a_search_that_could_have_chosen_otherwise_widens_it():
    rival = Recipe((Step("logistic"),), selector=Step("anova"), feature_count=1)
    assert np.median(reach(1000, (rival,) * 10) / reach(1000)) > 1.5


def test_a_model_without_one_gets_the_cause_and_the_remedy(exported, cohort_data, tmp_path):
    with pytest.raises(ModelError, match=r"additive model.*--choose readable"):
        load_interval(tmp_path, additive_model(cohort_data, "naive_bayes"))
    folder, model = shutil.copytree(exported, tmp_path / "model"), load_model(exported)
    (folder / INTERVAL).write_text('{"baselines": [0], "slopes": [], "remainder": 0}')
    with pytest.raises(ModelError, match="damaged"):
        load_interval(folder, model)
    (folder / INTERVAL).unlink()
    with pytest.raises(ModelError, match="pcos-automl refit"):
        load_interval(folder, model)
