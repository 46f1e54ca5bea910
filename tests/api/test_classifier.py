import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from pcos_automl import PipelineSearch, demo_frame, load_model, refit
from pcos_automl.errors import DataError
from tests.cohorts import TINY_SPACE

EXPECTED_FAILURES = {
    "check_classifiers_train": "predict uses the threshold chosen on training folds, not 0.5",
}


def tiny(**options):
    return PipelineSearch(2, space=TINY_SPACE, estimate="none").set_params(**options)


@pytest.fixture
def table():
    frame = demo_frame(200)
    return frame, frame.pop("PCOS (Y/N)").map({0: "healthy", 1: "pcos"})


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learn_checks():
    search = PipelineSearch(1, space={"learners": "logistic"}, estimate="none")
    results = check_estimator(search, expected_failed_checks=EXPECTED_FAILURES, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45


def test_labels_come_back_as_they_went_in_and_the_export_agrees(table, tmp_path):
    X, y = table
    search = tiny().fit(X, y)
    assert (search.predict(X) == y).mean() > 0.8
    search.export(tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert model.manifest.schema.target.positive == ("pcos",)
    assert (model.pipeline.predict_proba(X) == search.predict_proba(X)).all()


@pytest.mark.filterwarnings("ignore:.*unseen in training")
def test_clones_do_not_collide(table):
    assert cross_val_score(tiny(), *table, cv=2, scoring="roc_auc").min() > 0.8


def test_the_best_pipeline_can_be_refitted(table):
    X, y = table
    search = tiny(max_features=5).fit(X, y)
    again = clone(search.best_pipeline_).fit(X, y == "pcos")
    assert np.corrcoef(again.predict_proba(X)[:, 1], search.predict_proba(X)[:, 1])[0, 1] > 0.99


def test_a_leaking_column_stops_a_dataframe(table):
    X, y = table
    leaky = X.assign(insulin=(y == "pcos") * 20 + np.arange(200) % 10)
    with pytest.raises(DataError, match="insulin"):
        tiny().fit(leaky, y)
    assert "insulin" not in tiny(drop="insulin").fit(leaky, y).selected_features_


def test_the_best_pipeline_speaks_the_users_classes(table):
    X, y = table
    search = tiny(require=X.columns[1:3]).fit(X, y)
    assert search.best_pipeline_.score(X, y) == search.score(X, y) > 0.8
    assert any("Patient File No." in finding for finding in search.findings_)


def test_other_units_stop_a_prediction_and_an_unseen_code_warns(table):
    X, y = table
    height = next(name for name in X if name.startswith("Height"))
    search = tiny(require=[height, "Blood Group"]).fit(X, y)
    inches = X.assign(**{height: X[height] / 2.54})
    with pytest.raises(DataError, match="different scale"):
        search.predict(inches)
    assert len(search.set_params(allow_scale_shift=True).fit(X, y).predict(inches)) == 200
    with pytest.warns(UserWarning, match="unseen in training"):
        search.predict(X[:1].assign(**{"Blood Group": 99}))


def test_a_refit_finds_the_outcome_that_python_was_given(table, tmp_path):
    X, y = table
    X = X.assign(diagnosis=np.arange(200) % 2)
    tiny().fit(X, y.rename("dx")).export(tmp_path / "model")
    X.assign(dx=y).to_csv(tmp_path / "train.csv", index=False)
    exported = load_model(tmp_path / "model").manifest
    again = refit(exported.recipe, tmp_path / "train.csv", exported.origin.data_options)
    assert again.manifest.schema.target == exported.schema.target
    assert again.manifest.probe == pytest.approx(exported.probe)
