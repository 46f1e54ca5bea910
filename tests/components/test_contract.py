"""What every registered component must do, alone in an otherwise plain recipe."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pcos_automl import Recipe, Step, load_model
from pcos_automl.components.learners import fit_learner, learner_scores
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.model.export import save_model
from pcos_automl.model.fitted import fit_model
from pcos_automl.model.manifest import Origin
from pcos_automl.pipeline.classifier import RecipeClassifier
from pcos_automl.pipeline.crossfit import refit_and_predict
from pcos_automl.pipeline.stages import STAGES
from pcos_automl.search.nesting import outer_plans
from pcos_automl.space.cost import predicted_seconds
from pcos_automl.space.definition import load_space
from tests.cohorts import cohort, finish

ENTRIES = [(key, name) for key, stage in STAGES.items() for name in stage.components]
FEW_TREES = ("forest", "trees", "boost", "lightgbm")


def recipe_with(key, name):
    if name == "mlp":
        pytest.importorskip("torch")
    small = key in ("learners", "meta") and any(word in name for word in FEW_TREES)
    step = Step(name, {"n_estimators": 10} if small else {})
    recipe = Recipe((Step("logistic"),), outliers=Step("iqr"))
    if key == "selector":
        recipe = replace(recipe, feature_count=None if name == "none" else 5)
    return replace(recipe, **{key: (step,) if key == "learners" else step})


@pytest.mark.parametrize(("key", "name"), ENTRIES)
def test_it_learns_survives_export_and_equals_the_fast_path(key, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recipe, dataset, fresh = recipe_with(key, name), cohort(), cohort(300, seed=1)
    save_model(fit_model(recipe, dataset, Origin()), dataset, "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]

    model = load_model("model")
    columns = [dataset.features().names.index(feature) for feature in model.features]
    values = fresh.features().values[:, columns]
    risks = model.risks(values)
    assert roc_auc_score(fresh.labels, risks) > (0.6 if name.startswith("pca") else 0.7)
    assert model.risks(values[7:8]) == pytest.approx(risks[7], abs=1e-9)

    plan, X = outer_plans(dataset, 0)[0], dataset.features().values
    fast, _ = finish(dataset, refit_and_predict(recipe, plan, ~plan.rows))
    plain = RecipeClassifier(recipe, dataset.features().levels)
    plain.fit(X[plan.rows], dataset.labels[plan.rows], plan.folds[plan.rows])
    whole = ~np.isnan(X[~plan.rows]).any(axis=1)
    assert fast[whole] == pytest.approx(plain.predict_proba(X[~plan.rows][whole])[:, 1], abs=1e-6)
    assert abs(model.risks(X[:, columns]).mean() - dataset.labels.mean()) < 0.06
    assert predicted_seconds(recipe, 5000, 40) > predicted_seconds(recipe, 500, 40) > 0


@pytest.mark.parametrize(("key", "name"), ENTRIES)
def test_it_copes_with_three_positives_and_useless_columns(key, name):
    X = np.column_stack([np.ones(20), np.full(20, np.nan), np.arange(20) % 2, np.arange(20) == 1])
    y = (np.arange(20) < 3).astype(int)
    model = RecipeClassifier(recipe_with(key, name), (0, 0, 2, 2))
    risks = model.fit(X, y, folds=np.arange(20) % 2).predict_proba(X)
    assert ((risks > 0) & (risks < 1)).all()


def test_the_bundled_spaces_offer_every_component():
    default, with_torch = load_space("default"), load_space("mlp")
    absent = {(key, name) for key, name in ENTRIES if name not in default.choices(key)}
    as_meta = {("meta", name) for name in ("mlp", "additive", "gaussian_process")}
    assert absent == {("scaler", "none"), ("learners", "mlp"), *as_meta}
    assert "mlp" in with_torch.learners.keys() & with_torch.meta.keys()


@pytest.mark.parametrize("name", ["random_forest", "extra_trees"])
def test_a_forests_scores_are_those_of_its_own_method(name):
    X, y = np.random.default_rng(0).normal(size=(90, 4)), np.arange(90) % 2
    forest = fit_learner(Step(name, {"n_estimators": 7}), X[:60], y[:60], 0)
    risks = expit(learner_scores(name, forest, X))
    assert risks == pytest.approx(forest.predict_proba(X)[:, 1], abs=0.005)


def test_a_matrix_is_not_taken_for_the_chosen_columns_by_its_width_alone():
    X, y = np.random.default_rng(0).normal(size=(60, 8)), np.arange(60) % 2
    X[:, 7] += 3 * y
    model = RecipeClassifier(recipe_with("selector", "anova")).fit(X, y)
    with pytest.raises(ValueError, match="expecting 8 features"):
        model.predict_proba(X[:, :5])


def test_lightgbm_heeds_its_subsample():
    X, y = np.random.default_rng(0).normal(size=(200, 4)), np.arange(200) % 2
    steps = (Step("lightgbm", {"n_estimators": 5, "subsample": share}) for share in (0.5, 1.0))
    half, whole = (fit_learner(step, X, y, 0).predict_proba(X) for step in steps)
    assert not np.allclose(half, whole)


def test_catboost_predicts_on_one_thread(monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(60, 4)), np.arange(60) % 2
    model, asked = fit_learner(Step("catboost", {"n_estimators": 2}), X, y, 0), {}
    real = model.predict_proba
    monkeypatch.setattr(model, "predict_proba", lambda X, **own: asked.update(own) or real(X))
    learner_scores("catboost", model, X)
    assert asked == {"thread_count": 1}
