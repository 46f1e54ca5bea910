import math
import re

import numpy as np
import pytest

from pcos_automl.components.registry import Step
from pcos_automl.model.calculator.calculator import make_calculator
from pcos_automl.model.card import model_card
from pcos_automl.model.equation import equation
from pcos_automl.space.definition import load_space
from tests.report.clinic import LOGISTIC, PRICE, clinic, fitted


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
    risks = []
    for _, patient in frame.iterrows():
        total = intercept
        for name, value, coefficient, fill, low, high in table:
            cell = patient[name]
            if value == "per unit":
                cell = float(fill) if math.isnan(cell) else cell
                total += float(coefficient) * np.clip(
                    cell, float(low or "-inf"), float(high or "inf")
                )
            else:
                known = [row[1] for row in table if row[0] == name]
                total += float(coefficient) * (value == (cell if cell in known else fill))
        risks.append(1 / (1 + math.exp(-total)))
    return np.array(risks), threshold


@pytest.mark.parametrize(
    "steps",
    [
        {},
        {"outliers": Step("iqr"), "scaler": Step("minmax"), "imputer": Step("mean")},
        {"outliers": Step("iqr"), "imputer": Step("zero"), "sampler": Step("smote")},
        {"selector": Step("anova"), "feature_count": 2, "scaler": Step("none")},
        {"selector": Step("pca_projection"), "feature_count": 3},
    ],
)
@pytest.mark.filterwarnings("ignore:.*unseen in training")
def test_the_printed_equation_alone_reproduces_predict(dataset, steps):
    model, fresh = fitted(dataset, **steps), clinic(seed=1)
    fresh.loc[0, "diet"], fresh.loc[1, PRICE] = "unseen", -40.0
    risks, threshold = risks_by_hand(model_card(model, make_calculator(model, dataset)), fresh)
    np.testing.assert_allclose(risks, model.pipeline.predict_proba(fresh)[:, 1], atol=1e-6)
    np.testing.assert_array_equal(risks >= threshold, model.pipeline.predict(fresh))


@pytest.mark.parametrize(
    ("learners", "steps"),
    [
        ([LOGISTIC], {"scaler": Step("quantile")}),
        ([LOGISTIC], {"imputer": Step("ppca")}),
        ([LOGISTIC], {"meta": Step("naive_bayes")}),
        ([LOGISTIC, Step("naive_bayes")], {}),
        ([Step("svm")], {}),
    ],
)
def test_a_model_that_is_not_linear_has_no_equation(dataset, learners, steps):
    assert equation(fitted(dataset, *learners, **steps)) is None


def test_every_step_of_the_logistic_space_keeps_the_equation(dataset):
    space = load_space("logistic")
    assert (list(space.learners), list(space.meta)) == (["logistic"], ["average"])
    for stage in ("imputer", "outliers", "scaler"):
        for name in space.choices(stage):
            assert equation(fitted(dataset, **{stage: Step(name)}))
