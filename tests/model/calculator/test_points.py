import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pcos_automl.components.registry import Step
from pcos_automl.model.background import training_rows
from pcos_automl.model.calculator.calculator import load_calculator
from pcos_automl.model.calculator.points import auc_losses, points_chart
from pcos_automl.model.calculator.refits import REFITS, refit_on_halves
from pcos_automl.model.folder import load_model
from pcos_automl.pipeline.recipe import Recipe
from tests.cohorts import cohort


def covers(band, value):
    """Whether a band, as it is printed, holds a number."""
    low = re.match(r"(\S+) (to|or more)", band)
    high = re.search(r"under (\S+)", band)
    return (not low or value >= float(low[1])) and (not high or value < float(high[1]))


def risk_on_paper(point_rows, risk_rows, columns, row):
    total = 0
    for column, value in zip(columns, row, strict=True):
        own = [(band, points) for name, band, points in point_rows if name == column.title]
        found = [
            int(points)
            for band, points in own
            if (band == column.show(value) if column.allowed else covers(band, value))
        ]
        assert len(found) == min(len(own), 1)
        total += sum(found)
    (risk,) = [
        risk
        for totals, risk, _ in risk_rows
        if int(totals.split()[0]) <= total <= int(totals.split()[-1])
    ]
    return int(re.search(r"\d+", risk)[0]) / 100


def test_the_printed_chart_alone_comes_near_the_models_risks(exported, cohort_data):
    model = load_model(exported)
    calculator = load_calculator(exported, model)
    chart, found = calculator.chart, calculator.equation
    values = training_rows(model, cohort_data, np.arange(300))
    values = values[~np.isnan(values).any(axis=1)]
    tables = list(chart.point_rows(found)), list(chart.risk_rows(found))
    paper = [risk_on_paper(*tables, model.manifest.schema.columns, row) for row in values]
    errors = paper - model.risks(values)
    assert abs(errors.mean()) < 0.015
    assert np.abs(errors).mean() < 0.05


@pytest.fixture(scope="module")
def refitted():
    dataset = cohort(200)
    recipe = Recipe((Step("logistic"),), selector=Step("anova"), feature_count=3)
    return dataset, recipe, refit_on_halves(recipe, (), dataset, 0)


def test_a_patient_is_never_in_both_halves(refitted):
    dataset, _, refits = refitted
    assert len({refit.trained.tobytes() for refit in refits}) == REFITS
    for refit in refits:
        assert not set(dataset.groups[refit.trained]) & set(dataset.groups[~refit.trained])


def test_a_refit_learns_nothing_from_its_held_out_half(refitted):
    _, recipe, (first, *_) = refitted
    changed = cohort(200)
    changed.features().values[~first.trained, :6] *= -3
    again = refit_on_halves(recipe, (), changed, 0)[0]
    own = first.values[first.trained]
    np.testing.assert_array_equal(again.equation.log_odds(own), first.equation.log_odds(own))


def test_the_cost_of_rounding_is_the_loss_of_auc_on_the_held_out_half(refitted):
    dataset, _, (refit, *_) = refitted
    found, labels = refit.equation, dataset.labels[~refit.trained]
    chart, held_out = points_chart(found, refit.values[refit.trained]), refit.values[~refit.trained]
    exact = roc_auc_score(labels, found.log_odds(held_out))
    rounded = roc_auc_score(labels, chart.totals(found, held_out))
    assert auc_losses([refit], dataset.labels) == pytest.approx([exact - rounded])
