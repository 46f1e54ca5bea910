import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.inspection import partial_dependence
from sklearn.metrics import get_scorer, recall_score
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from pcos_automl import PipelineSearch, demo_frame, load_model, open_study, refit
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


def test_the_condition_is_positive_wherever_it_sorts(table, tmp_path):
    X, y = table
    y = y.map({"pcos": "PCOS", "healthy": "control"})
    search = tiny(sensitivity=0.9).fit(X, y)
    assert list(search.classes_) == ["PCOS", "control"] and search.positive_class_ == "PCOS"
    assert recall_score(y, search.predict(X), pos_label="PCOS") >= 0.9
    for estimator in (search, search.best_pipeline_, clone(search.best_pipeline_).fit(X, y)):
        assert get_scorer("roc_auc")(estimator, X, y) > 0.85
    search.export(tmp_path / "model")
    exported = load_model(tmp_path / "model").pipeline.predict_proba(X)[:, 1]
    assert (exported == search.predict_proba(X)[:, 0]).all()


def test_labels_that_name_no_condition_need_positive(table):
    X, y = table
    y = y.map({"pcos": 1, "healthy": 2})
    with pytest.raises(DataError, match="positive="):
        tiny().fit(X, y)
    assert tiny(positive=1).fit(X, y).summary_["positives"] == (y == 1).sum()
    with pytest.warns(UserWarning, match='"2" is taken as the positive class'):
        tiny().fit(X[["BMI", "Follicle No. (L)"]].to_numpy(), y)


@pytest.mark.parametrize("dtype", ["boolean", object, "category", "Int64"])
def test_labels_keep_their_type(table, dtype):
    X, y = table
    y = (y == "pcos").astype(dtype)
    search = tiny().fit(X, y)
    assert search.predict(X).dtype == (int if dtype == "Int64" else bool)
    assert search.score(X, y) > 0.8


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, " "])
def test_empty_labels_are_counted(table, gap):
    X, y = table
    with pytest.raises(DataError, match="in 3 of its 200 rows"):
        tiny().fit(X, pd.Series([gap] * 3 + list(y[3:]), dtype=object))


def test_indexes_in_another_order_are_refused(table):
    X, y = table
    with pytest.raises(DataError, match=r"y\.loc\[X\.index\]"):
        tiny().fit(X, y[::-1])
    with pytest.raises(DataError, match=r"groups\.loc"):
        tiny().fit(X, y, groups=X["Patient File No."][::-1])


def test_polars_and_a_file_give_what_pandas_gives(table, tmp_path):
    X, y = table
    X.assign(dx=y).to_csv(tmp_path / "cohort.csv", index=False)
    by_pandas, frame = tiny().fit(X, y), pl.from_pandas(X)
    by_polars = tiny().fit(frame, pl.Series("dx", list(y)))
    by_file = tiny(target="dx", storage=tmp_path / "s.db").fit(tmp_path / "cohort.csv")
    assert by_polars.selected_features_ == by_pandas.selected_features_
    assert by_polars.predict_proba(frame) == pytest.approx(by_pandas.predict_proba(X))
    assert by_file.predict_proba(X) == pytest.approx(by_pandas.predict_proba(X))
    assert open_study(by_file.summary_["study"], tmp_path / "s.db").versions["pandas"]


def test_a_pattern_finds_the_patients_of_a_frame(table):
    X, y = table
    X = X.assign(scan=[f"S{at // 2}x{at % 2}" for at in range(200)])
    search = tiny(group="scan", group_pattern="^(.+)x").fit(X, y)
    assert search.summary_["groups"] == 100


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_explainers_can_pass_arrays_and_constant_columns(table):
    X, y = table
    X = X.assign(smoker=np.array(["never", "former", "daily"])[np.arange(200) % 3])
    search = tiny(require=["smoker", "AMH(ng/mL)"]).fit(X, y)
    assert search.predict_proba(X.to_numpy()) == pytest.approx(search.predict_proba(X))
    curve = partial_dependence(search, X.dropna(), ["AMH(ng/mL)"], grid_resolution=3)["average"]
    assert curve[0, 0] != curve[0, -1]


@pytest.mark.slow
def test_a_frame_can_name_images(tmp_path, monkeypatch):
    timm, torch = pytest.importorskip("timm"), pytest.importorskip("torch")
    from safetensors.torch import save_file

    from tests.data.images.phantoms import write_classes

    monkeypatch.setenv("PCOS_AUTOML_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    save_file(
        timm.create_model("test_resnet", num_classes=0).state_dict(), tmp_path / "w.safetensors"
    )
    write_classes(tmp_path / "scans", 20)
    files = sorted((tmp_path / "scans").rglob("*.png"))
    X, y = pd.DataFrame({"scan": map(str, files)}), [file.parent.name for file in files]
    options = {"backbone": f"test_resnet={tmp_path / 'w.safetensors'}", "estimate": None}
    by_frame = PipelineSearch(1, hold_out=0.25, **options).fit(X, y)
    by_folder = PipelineSearch(1, hold_out=0.25, **options).fit(tmp_path / "scans")
    assert by_frame.hold_out_["rows"] == 10
    assert by_frame.hold_out_["log_loss"] == pytest.approx(by_folder.hold_out_["log_loss"])
    assert set(by_frame.predict(X)) <= set(y)
