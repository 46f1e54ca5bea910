import json
import stat
from dataclasses import replace

import numpy as np
import pytest

from pcos_automl.components.registry import Step
from pcos_automl.data.cohort import dataset_from_frame
from pcos_automl.data.patients import read_patients
from pcos_automl.errors import ModelError, OptionError
from pcos_automl.explain import predictors, shapley
from pcos_automl.explain.case import explain_patient
from pcos_automl.explain.lime import lime
from pcos_automl.model.background import BACKGROUND, load_background, summarise, training_rows
from pcos_automl.model.export import save_model
from pcos_automl.report.patient import write_patient_page
from tests.report.clinic import LOGISTIC, PLANTED, clinic, fitted


@pytest.fixture(scope="module")
def stack(dataset):
    trees = Step("extra_trees", {"n_estimators": 10, "min_samples_leaf": 5})
    model = fitted(dataset, LOGISTIC, trees, meta=LOGISTIC, scaler=Step("quantile"))
    return model, summarise(model, dataset), training_rows(model, dataset, np.arange(160))


def from_frame(frame):
    return dataset_from_frame(frame.drop(columns="sick"), frame["sick"])


def in_model_order(explanation):
    return explanation.shap[:, np.argsort([p.positions[0] for p in explanation.predictors])]


def test_shap_values_add_up_and_the_planted_feature_leads(stack):
    model, background, rows = stack
    found = shapley.explain(model, background, rows)
    np.testing.assert_allclose(found.base + found.shap.sum(axis=1), model.risks(rows), atol=1e-12)
    assert found.predictors[0].name == PLANTED
    assert {predictor.name for predictor in found.predictors} == set(model.features)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # From importing shap.
def test_exact_values_are_those_of_the_shap_package(stack):
    shap = pytest.importorskip("shap")
    model, background, rows = stack
    assert np.ptp(background.sizes) == 0
    theirs = shap.KernelExplainer(model.risks, background.centres)
    found = shapley.explain(model, background, rows[:3])
    assert found.error == 0
    expected = theirs.shap_values(rows[:3], l1_reg=False, silent=True)
    np.testing.assert_allclose(in_model_order(found), expected, atol=1e-9)


def test_sampled_values_add_up_and_are_near_the_exact_ones(monkeypatch):
    dataset = from_frame(clinic(noise=4))
    model = fitted(dataset, Step("svm"), scaler=Step("quantile"))
    background, rows = summarise(model, dataset), training_rows(model, dataset, np.arange(2))
    exact = shapley.explain(model, background, rows)
    monkeypatch.setattr(shapley, "_ROWS_EACH", 4000)
    monkeypatch.setattr(predictors, "_ROWS_AT_ONCE", 1000)
    found = shapley.explain(model, background, rows)
    assert exact.error == 0 < found.error < 0.005
    np.testing.assert_allclose(found.shap.sum(axis=1), exact.shap.sum(axis=1), atol=1e-12)
    np.testing.assert_allclose(in_model_order(found), in_model_order(exact), atol=4 * found.error)


def test_a_wide_model_names_its_leading_columns_and_pools_the_rest():
    dataset = from_frame(clinic(noise=200).iloc[:, ::-1])
    model = fitted(dataset)
    background, rows = summarise(model, dataset), training_rows(model, dataset, np.arange(20))
    found = shapley.explain(model, background, rows)
    assert len(found.predictors) == predictors.MOST_PREDICTORS
    assert next(p for p in found.predictors if p.column).name == PLANTED
    np.testing.assert_allclose(found.base + found.shap.sum(axis=1), found.risks, atol=1e-12)


def test_a_single_feature_gets_all_of_the_difference(dataset):
    model = fitted(dataset, selector=Step("anova"), feature_count=1)
    background, patient = summarise(model, dataset), np.array([13.0])
    found = shapley.explain(model, background, patient[None])
    assert found.shap[0, 0] == pytest.approx(found.risks[0] - found.base)
    assert lime(model, background, patient).rules[0].weight > 0.3


@pytest.mark.parametrize(("value", "side", "sign"), [(14.0, "above", 1), (7.0, "at most", -1)])
def test_lime_finds_the_planted_feature_and_its_direction(stack, value, side, sign):
    model, background, rows = stack
    patient = rows[0].copy()
    patient[model.features.index(PLANTED)], patient[model.features.index("diet")] = value, np.nan
    rules = lime(model, background, patient).rules
    assert rules[0].feature == PLANTED and rules[0].condition.startswith(side)
    assert sign * rules[0].weight > 0.2
    assert {rule.feature: rule.condition for rule in rules}["diet"] == "is missing"


@pytest.mark.parametrize("patients", [25, 39, 160])
def test_each_centre_covers_ten_patients_and_is_none_of_them(stack, dataset, patients):
    model, _, rows = stack
    background = summarise(model, replace(dataset, groups=np.arange(160) % patients))
    assert background.sizes.min() >= 10 and background.sizes.sum() == patients
    assert not (background.centres[:, None] == rows).all(axis=2).any()


def test_the_background_resembles_the_cohort(stack):
    model, background, rows = stack
    smoker, age = model.features.index("smoker"), model.features.index("age")
    share = np.nanmean(rows[:, smoker])
    assert background.centres[:, smoker].mean() == pytest.approx(share, abs=1 / 32)
    assert background.centres[:, age].max() < 45  # In spite of the typing error.
    base = background.weights @ model.risks(background.centres)
    assert base == pytest.approx(model.risks(rows).mean(), abs=0.05)


def test_a_patients_page_is_private_and_keeps_text_as_text(stack, clinic_file, tmp_path):
    model, background, _ = stack
    patients = read_patients(clinic_file, model.manifest.schema)
    case = explain_patient(model, background, patients, 160)
    assert case.who == f"row 161 of the file, Patient ID {clinic().iloc[-1, 0]}"
    assert case.waterfall()[-1].end == pytest.approx(model.risks(patients.values)[-1])
    rises = [push for push in case.forces() if push.change > 0]
    assert all(push.end <= case.risk for push in rises)
    write_patient_page(tmp_path / "p.html", model, case, ["A caveat."])
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert "&lt;img src=x" in page and "<img" not in page and "A caveat." in page
    assert stat.S_IMODE((tmp_path / "p.html").stat().st_mode) == 0o600
    for row in (0, 161):
        with pytest.raises(OptionError, match="from 1 to 160"):
            explain_patient(model, background, patients, row)


def test_the_command_explains_an_exported_model(stack, dataset, clinic_file, cli, tmp_path):
    model, background, rows = stack
    save_model(model, dataset, tmp_path / "model")
    np.testing.assert_equal(vars(load_background(tmp_path / "model", model)), vars(background))
    said = json.loads(cli("explain", "model", clinic_file, "--row", 2, "--json").stdout)
    assert said["probability"] == pytest.approx(model.risks(rows)[1])
    total = said["base_value"] + sum(part["shap"] for part in said["shap"])
    assert total == pytest.approx(said["probability"])
    values = {part["feature"]: part["value"] for part in said["shap"]}
    assert values == clinic().iloc[1][model.features].to_dict()
    (tmp_path / "model" / BACKGROUND).write_text('{"sizes": [10], "centres": [[1]]}')
    with pytest.raises(ModelError, match="Export the model again"):
        load_background(tmp_path / "model", model)
