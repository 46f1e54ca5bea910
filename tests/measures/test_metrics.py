import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

from pcos_automl.measures.folds import assign_folds
from pcos_automl.measures.intervals import Interval, jackknife, performance, standard_error
from pcos_automl.measures.outcome.calibration import expit, logit, platt_line
from pcos_automl.measures.outcome.decision import choose_threshold
from pcos_automl.measures.outcome.metrics import Predictions, measure, weighted
from pcos_automl.measures.outcome.sample_size import riley_minimum

seeds = st.integers(0, 10_000)


def predictions(seed, rows=150):
    rng = np.random.default_rng(seed)
    risks = rng.integers(1, 20, rows) / 20
    labels = (rng.random(rows) < risks).astype(int)
    return Predictions(labels, risks, risks >= 0.4, np.zeros(rows, dtype=int))


@given(seeds)
def test_weighted_metrics_agree_with_scikit_learn(seed):
    p = predictions(seed)
    weights = np.random.default_rng(seed).integers(0, 4, 150).astype(float)
    on_risks = {
        "roc_auc": sk.roc_auc_score,
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "brier": sk.brier_score_loss,
    }
    on_decisions = {
        "accuracy": sk.accuracy_score,
        "balanced_accuracy": sk.balanced_accuracy_score,
        "sensitivity": sk.recall_score,
        "ppv": sk.precision_score,
        "f1": sk.f1_score,
        "mcc": sk.matthews_corrcoef,
    }
    for oracles, given_ in ((on_risks, p.risks), (on_decisions, p.decisions.astype(int))):
        for name, oracle in oracles.items():
            expected = oracle(p.labels, given_, sample_weight=weights)
            assert weighted(name, p, weights[None])[0] == pytest.approx(expected), name


def test_calibration_finds_a_known_slope_and_offset():
    p = predictions(0, 40_000)
    bold = Predictions(p.labels, expit(2 * logit(p.risks)), p.decisions, p.folds)
    high = Predictions(p.labels, expit(1 + logit(p.risks)), p.decisions, p.folds)
    oracle = LogisticRegression(C=np.inf, tol=1e-8).fit(logit(bold.risks)[:, None], p.labels)
    assert measure(bold)["calibration_slope"] == pytest.approx(oracle.coef_[0, 0], abs=1e-4)
    assert measure(high)["calibration_intercept"] == pytest.approx(-1, abs=0.05)


def test_auc_compares_only_rows_of_one_fold():
    risks, folds = np.array([0.1, 0.2, 0.8, 0.9]), np.array([0, 0, 1, 1])
    assert measure(Predictions(np.array([0, 1, 0, 1]), risks, risks > 0.5, folds))["roc_auc"] == 1


@given(seeds, st.sampled_from([0, 1e-3, 1, 1e4]), st.sampled_from([-5, 0, 1, 50]))
def test_calibration_keeps_the_order_and_the_outcome_rate(seed, scale, signal):
    rng = np.random.default_rng(seed)
    labels = (np.arange(100) % 4 == 0).astype(int)
    scores = scale * (rng.standard_t(2, 100) + signal * labels)
    intercept, slope = platt_line(scores, labels)
    assert slope > 0
    assert expit(intercept + slope * scores).mean() == pytest.approx(0.25, abs=0.02)


@given(seeds)
def test_thresholds_meet_their_rule(seed):
    p = predictions(seed)
    alarms, recall, _ = sk.roc_curve(p.labels, p.risks)
    called = p.risks >= choose_threshold(p.risks, p.labels)
    youden = called[p.labels == 1].mean() - called[p.labels == 0].mean()
    assert youden == pytest.approx((recall - alarms).max())
    called = p.risks >= choose_threshold(p.risks, p.labels, 0.9)
    # It aims at new cases, which takes up to two more of the known ones.
    assert called[p.labels == 1].mean() >= 0.9
    assert (p.risks > p.risks[called].min())[p.labels == 1].sum() < 0.9 * p.labels.sum() + 2


def test_copies_of_a_patient_do_not_narrow_an_interval():
    p = predictions(0)
    once = performance(p, np.arange(150))["roc_auc"]
    rows = np.repeat(np.arange(150), 4)
    copied = performance(p.take(rows), rows)["roc_auc"]
    assert copied.high - copied.low == pytest.approx(once.high - once.low, rel=0.05)


def test_a_perfect_proportion_still_has_an_interval():
    labels = np.arange(40) % 2
    perfect = Predictions(labels, 0.1 + 0.8 * labels, labels == 1, 0 * labels)
    assert performance(perfect, np.arange(40))["sensitivity"].low == pytest.approx(0.839, abs=1e-3)


def test_the_jackknife_gives_the_standard_error_of_a_mean():
    p = predictions(0, 2000)
    found = standard_error(jackknife("brier", p, np.arange(2000)))
    assert found == pytest.approx(((p.risks - p.labels) ** 2).std() / 2000**0.5, rel=0.3)


@given(seeds)
def test_folds_keep_patients_together_and_spread_a_rare_class(seed):
    groups = np.random.default_rng(seed).permutation(np.arange(200) % 70)
    labels = (groups < 5).astype(int)
    folds = assign_folds(labels, groups, 5, seed)
    assert all(len(set(folds[groups == patient])) == 1 for patient in range(70))
    assert set(folds[labels == 1]) == set(range(5))


def test_riley_matches_the_published_example():
    # 24 parameters, an outcome rate of 0.174 and a Cox-Snell R squared of 0.288 need 662.
    assert riley_minimum(24, 0.174, 0.288) == 662


def test_a_figure_that_rounds_to_zero_has_no_sign():
    assert str(Interval(-0.0002, -0.0131, -0.0001)) == "0.000 (-0.013 to 0.000)"
