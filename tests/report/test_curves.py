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
        assert np.trapezoid(curve(calibrated), curves.GRID) == pytest.approx(
            figures[name], abs=3e-3
        )


def test_true_risks_lie_on_the_diagonal(calibrated):
    risk, rate, low, high = curves.calibration(calibrated)
    assert len(risk) == 10 and np.abs(risk - rate).max() < 0.06
    assert ((low < rate) & (rate < high)).all()


def test_equal_risks_share_a_calibration_bin():
    labels = np.repeat([0, 1], 100)
    flat = Predictions(labels, np.full(200, 0.5), labels == 1, np.zeros(200, dtype=int))
    assert curves.calibration(flat)[:2].tolist() == [[0.5], [0.5]]


def test_net_benefit_weighs_false_alarms_by_the_odds():
    labels, risks = np.array([1, 1, 0, 0]), np.array([0.9, 0.1, 0.3, 0.05])
    benefit = curves.net_benefit(labels, risks, np.array([0.2, 0.5]))
    assert benefit == pytest.approx([(1 - 0.2 / 0.8) / 4, 1 / 4])
