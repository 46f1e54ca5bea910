import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from pcos_automl.api.evaluate import evaluate_model
from pcos_automl.data.infer.kinds import Typed
from pcos_automl.data.schema import Column
from pcos_automl.errors import PcosAutomlError
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.model.export import save_model
from pcos_automl.report.pooling import FEWEST_SHOWN
from pcos_automl.report.subgroups import dataset_column, subgroups
from tests.report.clinic import clinic, fitted


def perfect(labels):
    return Predictions(labels, 0.1 + 0.8 * labels, labels == 1, np.zeros_like(labels))


def found_in(sizes):
    codes = np.repeat([0, 1, 2, 3, np.nan], sizes)
    labels = np.where(codes == 1, 0, np.arange(len(codes)) % 2)
    by = Typed(Column("x", "category", ("a", "b", "rare", "rarer")), codes)
    return subgroups(by, perfect(labels), np.arange(len(codes))), labels


def test_small_groups_are_pooled():
    found, _ = found_in([20, 12, 4, 3, 3])
    assert [(group.name, group.rows, group.positives) for group in found] == [
        ("a", 20, 10),
        ("b", 12, 0),
        ("smaller groups", 10, 5),
    ]
    auc = found[0].metrics["roc_auc"]
    assert auc.value == 1 and 0.7 < auc.low < 0.9
    assert np.isnan(found[1].metrics["roc_auc"].value)


@given(st.lists(st.integers(0, 14), min_size=4, max_size=4))
@settings(max_examples=8)
def test_no_small_groups_outcome_follows_by_subtraction(sizes):
    found, labels = found_in([15, *sizes])
    assert min(group.rows for group in found) >= FEWEST_SHOWN
    assert sum(group.rows for group in found) == len(labels)
    assert sum(group.positives for group in found) == labels.sum()


def test_rows_without_a_risk_are_in_no_group():
    predictions = perfect(np.arange(60) % 2)
    predictions.risks[:6] = np.nan
    found = subgroups(
        Typed(Column("x", "binary"), np.arange(60) // 30.0), predictions, np.arange(60)
    )
    assert [(group.rows, group.metrics["roc_auc"].value) for group in found] == [(24, 1), (30, 1)]


def test_a_measurement_is_cut_into_thirds():
    by = Typed(Column("age"), np.arange(1.0, 61))
    found = subgroups(by, perfect(np.arange(60) % 2), np.arange(60))
    assert [group.name for group in found] == ["up to 20", "above 20, up to 40", "above 40"]
    assert [group.rows for group in found] == [20, 20, 20]


@pytest.mark.parametrize(
    ("name", "why"), [("patient id", "identifier"), ("sick", "the outcome"), ("wart", '"ward"')]
)
def test_a_column_that_makes_no_subgroups_is_refused(dataset, name, why):
    with pytest.raises(PcosAutomlError, match=why):
        dataset_column(dataset, name)


def test_evaluate_splits_by_a_column_that_the_model_does_not_use(dataset, tmp_path):
    model, fresh = fitted(dataset), clinic(seed=1).dropna().query("age < 99")
    save_model(model, dataset, tmp_path / "model")
    said = evaluate_model(tmp_path / "model", fresh, subgroup="ward").as_json()
    assert [group["name"] for group in said["subgroups"]["ward"]] == ["north", "south"]
    for group in said["subgroups"]["ward"]:
        rows, auc = fresh[fresh["ward"] == group["name"]], group["metrics"]["roc_auc"]
        expected = roc_auc_score(rows["sick"], model.pipeline.predict_proba(rows)[:, 1])
        assert auc["low"] < auc["value"] == pytest.approx(expected)
