import json
import stat
from dataclasses import replace

import numpy as np
import pytest

from pcos_automl.components.registry import Step
from pcos_automl.data.cohort import dataset_from_frame
from pcos_automl.data.patients import read_patients
from pcos_automl.errors import DataError, ModelError, OptionError
from pcos_automl.explain import predictors, shapley
from pcos_automl.explain.case import explain_patient
from pcos_automl.explain.lime import lime
from pcos_automl.model.background import BACKGROUND, load_background, summarise, training_rows
from pcos_automl.model.export import save_model
from pcos_automl.report.patient import patient_page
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
    rows = rows[~np.isnan(rows).any(axis=1)]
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


def test_lime_agrees_with_changing_one_value_at_low_middle_and_high_risk(stack):
    model, background, rows = stack
    complete = rows[~np.isnan(rows).any(axis=1)]
    risks, smoker, sizes = model.risks(complete), model.features.index("smoker"), []
    for patient in (complete[np.abs(risks - risk).argmin()] for risk in (0.012, 0.43, 0.99)):
        rules = {rule.feature: rule for rule in lime(model, background, patient).rules}
        for name in ("smoker", PLANTED):
            changed, at = patient.copy(), model.features.index(name)
            other = rules[name].condition.rpartition(" ")[2]
            changed[at] = ["no", "yes"].index(other) if at == smoker else float(other)
            own, then = model.risks(np.array([patient, changed]))
            assert rules[name].weight == pytest.approx(own - then, abs=0.02)
        sizes.append(abs(rules["smoker"].weight))
    assert sizes[1] > 2 * max(sizes[0], sizes[2])


def test_a_stand_in_that_fits_badly_is_not_shown(stack, monkeypatch):
    model, background, rows = stack
    complete = rows[~np.isnan(rows).any(axis=1)][:8]
    patient, *others = (row for row in complete if lime(model, background, row).rules)
    assert len(others) >= 4
    parity = lambda _, values: np.where((values != patient).sum(axis=1) % 2, 0.9, 0.1)  # noqa: E731
    monkeypatch.setattr(type(model), "risks", parity)
    found = lime(model, background, patient)
    assert found.rules == [] and "none is shown" in found.verdict()


def test_a_risk_is_explained_only_where_predict_gives_it(stack, tmp_path):
    model, background, _ = stack
    frame = clinic().head(30)
    frame.loc[0, model.features], frame.loc[1, "age"] = None, None
    frame.to_csv(tmp_path / "new.csv", index=False)
    patients = read_patients(tmp_path / "new.csv", model.manifest.schema)
    given = model.assess(patients.values).given
    with pytest.raises(DataError, match="no risk"):
        explain_patient(model, background, patients, 1)
    case = explain_patient(model, background, patients, 2)
    assert case.risk == pytest.approx(given[1]) == case.waterfall()[-1].end
    assert any(rule.condition.startswith("is not measured") for rule in case.surrogate.rules)
    taken = shapley.affordable_rows(model, background, patients.values)
    assert taken.tolist() == np.flatnonzero(~np.isnan(given)).tolist() and 0 not in taken
    with pytest.raises(DataError, match="No row has a risk"):
        shapley.affordable_rows(model, background, patients.values[:1])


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


def test_a_patients_page_keeps_text_as_text(stack, clinic_file):
    model, background, _ = stack
    patients = read_patients(clinic_file, model.manifest.schema)
    case = explain_patient(model, background, patients, 160)
    assert case.who == f"row 161 of the file, Patient ID {clinic().iloc[-1, 0]}"
    assert case.waterfall()[-1].end == pytest.approx(model.risks(patients.values)[-1])
    rises = [push for push in case.forces() if push.change > 0]
    assert all(push.end <= case.risk for push in rises)
    page = patient_page(model.manifest.schema, case, ["A caveat."])
    assert "&lt;img src=x" in page and "<img" not in page and "A caveat." in page
    for row in (0, 161):
        with pytest.raises(OptionError, match="from 1 to 160"):
            explain_patient(model, background, patients, row)


def test_the_command_explains_an_exported_model(stack, dataset, clinic_file, cli, tmp_path):
    model, background, rows = stack
    save_model(model, dataset, tmp_path / "model")
    np.testing.assert_equal(vars(load_background(tmp_path / "model", model)), vars(background))
    said = json.loads(
        cli("explain", "model", clinic_file, "--row", 2, "--json", "-o", "p.html").stdout
    )
    assert stat.S_IMODE((tmp_path / "p.html").stat().st_mode) == 0o600
    assert said["probability"] == pytest.approx(model.risks(rows)[1])
    total = said["base_value"] + sum(part["shap"] for part in said["shap"])
    assert total == pytest.approx(said["probability"])
    values = {part["feature"]: part["value"] for part in said["shap"]}
    assert values == clinic().iloc[1][model.features].to_dict()
    (tmp_path / "model" / BACKGROUND).write_text('{"sizes": [10], "centres": [[1]]}')
    with pytest.raises(ModelError, match="Export the model again"):
        load_background(tmp_path / "model", model)
