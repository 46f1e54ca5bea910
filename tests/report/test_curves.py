from dataclasses import replace

import numpy as np
import pytest

from pcos_automl.measures.outcome.metrics import Predictions, measure
from pcos_automl.report import curves


@pytest.fixture(scope="module")
def calibrated():
    rng = np.random.default_rng(0)
    risks = rng.beta(1, 2, 4000)
    labels = (rng.random(4000) < risks).astype(int)
    return Predictions(labels, risks, risks >= 0.5, np.arange(4000) % 5)


def test_the_areas_under_the_curves_are_the_reported_figures(calibrated):
    figures = measure(calibrated)
    for curve, name in ((curves.roc, "roc_auc"), (curves.precision, "average_precision")):
        drawn = curve(calibrated)
        assert np.trapezoid(drawn.y, drawn.x) == pytest.approx(figures[name], abs=3e-3)


def test_true_risks_lie_on_the_diagonal(calibrated):
    risk, rate, low, high = vars(curves.grouped_calibration(calibrated)).values()
    assert len(risk) == 10 and np.abs(risk - rate).max() < 0.06
    assert ((low < rate) & (rate < high)).all()


def test_equal_risks_share_a_calibration_bin():
    labels = np.repeat([0, 1], 100)
    flat = Predictions(labels, np.full(200, 0.5), labels == 1, np.zeros(200, dtype=int))
    for curve in (
        curves.grouped_calibration(flat),
        curves.smooth_calibration(flat, np.arange(200)),
    ):
        assert np.allclose([curve.x, curve.y], 0.5)


def test_the_smooth_curve_finds_a_bend_that_a_slope_cannot(calibrated):
    distorted = replace(calibrated, risks=calibrated.risks**3)
    curve = curves.smooth_calibration(distorted, np.arange(4000))
    truth = curve.x ** (1 / 3)
    assert np.abs(curve.y - truth).max() < 0.05
    repeated = curves.smooth_calibration(distorted, np.arange(4000) // 4)
    assert np.mean(repeated.high - repeated.low) > 1.9 * np.mean(curve.high - curve.low)


def test_the_band_holds_the_true_curve_at_about_95_in_100_points():
    rng, covered = np.random.default_rng(1), []
    for _ in range(60):
        risks = rng.beta(1, 2, 400)
        labels = (rng.random(400) < risks).astype(int)
        found = Predictions(labels, risks, risks > 0.5, 0 * labels)
        curve = curves.smooth_calibration(found, np.arange(400))
        covered.append((curve.low < curve.x) & (curve.x < curve.high))
    assert 0.91 < np.mean(covered) < 0.99


def test_perfectly_separated_outcomes_still_have_a_smooth_curve():
    risks = np.linspace(0.01, 0.99, 60)
    split = Predictions((risks > 0.5).astype(int), risks, risks > 0.5, np.zeros(60, dtype=int))
    curve = curves.smooth_calibration(split, np.arange(60))
    assert curve.y[0] < 0.01 and curve.y[-1] > 0.99 and np.isfinite(curve.high).all()


def test_net_benefit_weighs_false_positives_by_the_odds():
    labels, risks = np.array([1, 1, 0, 0]), np.array([0.9, 0.1, 0.3, 0.05])
    benefit = curves.net_benefit(
        Predictions(labels, risks, risks > 0, labels), np.array([0.2, 0.5])
    )
    assert benefit == pytest.approx([(1 - 0.2 / 0.8) / 4, 1 / 4])
