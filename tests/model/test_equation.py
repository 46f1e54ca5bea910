import re

import numpy as np
import pytest

from pcos_automl.components.registry import Step
from pcos_automl.model.calculator.calculator import Calculator
from pcos_automl.model.card import model_card
from pcos_automl.model.fitted import fit_model
from pcos_automl.model.fitted_equation import equation
from pcos_automl.model.manifest import Origin
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.space.definition import load_space
from tests.model.calculator.cohort import FORMULA, cohort, cohort_dataset

LOGISTIC, ADDITIVE = Step("logistic"), Step("additive")


@pytest.fixture(scope="module")
def dataset():
    return cohort_dataset(150)


def fitted(dataset, *learners, **steps):
    return fit_model(Recipe(learners, **steps), dataset, Origin())


def risks_by_hand(card, frame):
    """What a reader with the card and a calculator gets: the risks, and the threshold."""
    section = card.partition("## Equation")[2].partition("\n## ")[0]
    intercept, threshold = (
        float(re.search(rf"the {name}, (\S+)\.\s", section)[1])
        for name in ("intercept", "threshold")
    )
    table = [
        [re.sub(r"\\(.)", r"\1", cell.strip()) for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in section.splitlines()
        if line.startswith("| ")
    ][1:]
    total = np.full(len(frame), intercept)
    for name in dict.fromkeys(row[0] for row in table):
        _, values, coefficients, low, high = zip(*(r for r in table if r[0] == name), strict=True)
        cells, coefficients = frame[name].to_numpy(), np.array(coefficients, dtype=float)
        if values == ("per unit",):
            total += coefficients * cells.clip(float(low[0] or "-inf"), float(high[0] or "inf"))
        elif values[0].startswith("at "):
            total += np.interp(cells, [float(value[3:]) for value in values], coefficients)
        else:
            labels = [value.partition(" (")[0] for value in values]
            total += coefficients[[labels.index(str(cell)) for cell in cells]]
    return 1 / (1 + np.exp(-total)), threshold


@pytest.mark.parametrize(
    ("learner", "steps"),
    [
        (LOGISTIC, {}),
        (LOGISTIC, {"outliers": Step("iqr"), "imputer": Step("zero"), "sampler": Step("smote")}),
        (LOGISTIC, {"selector": Step("anova"), "feature_count": 2, "scaler": Step("none")}),
        (LOGISTIC, {"selector": Step("pca_projection"), "feature_count": 3}),
        (ADDITIVE, {"outliers": Step("iqr"), "scaler": Step("minmax"), "imputer": Step("mean")}),
        (ADDITIVE, {"selector": Step("projection"), "feature_count": 4, "distilled": True}),
    ],
)
def test_the_printed_equation_alone_reproduces_predict(dataset, learner, steps):
    model, fresh = fitted(dataset, learner, **steps), cohort(100, seed=1).dropna()
    fresh.loc[fresh.index[0], FORMULA] = -8.5
    card = model_card(model, Calculator(model, equation(model), None, None))
    risks, threshold = risks_by_hand(card, fresh)
    np.testing.assert_allclose(risks, model.pipeline.predict_proba(fresh)[:, 1], atol=1e-6)
    np.testing.assert_array_equal(risks >= threshold, model.pipeline.predict(fresh))


@pytest.mark.parametrize(
    ("learners", "steps"),
    [
        ([LOGISTIC], {"scaler": Step("quantile")}),
        ([LOGISTIC], {"imputer": Step("ppca")}),
        ([LOGISTIC], {"meta": Step("naive_bayes")}),
        ([LOGISTIC, Step("naive_bayes")], {}),
        ([ADDITIVE], {"selector": Step("pca_projection"), "feature_count": 3}),
        ([Step("svm")], {}),
    ],
)
def test_a_model_that_is_not_additive_has_no_equation(dataset, learners, steps):
    assert equation(fitted(dataset, *learners, **steps)) is None


def test_an_equation_that_the_pipeline_does_not_follow_is_not_given(dataset):
    model = fitted(dataset, LOGISTIC)
    learner = model.classifier.pipeline_["learners"].models_[0]
    learner.decision_function = lambda X: X[:, 0] * X[:, 1]
    assert equation(model) is None


def test_every_step_of_the_logistic_space_keeps_the_equation(dataset):
    space = load_space("logistic")
    assert (list(space.learners), list(space.meta)) == (["logistic"], ["average"])
    for stage in ("imputer", "outliers", "scaler"):
        for name in space.choices(stage):
            assert equation(fitted(dataset, LOGISTIC, **{stage: Step(name)}))
