import numpy as np
import pytest

from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.measures.outcome.drift import check_drift
from pcos_automl.measures.outcome.metrics import Predictions

ROWS = 400
ALONE = np.arange(ROWS)


def predictions(seed, signal=2.0, rate=0.35):
    """Calibrated risks, if the signal and the rate are the defaults."""
    rng = np.random.default_rng(seed)
    labels = (rng.random(ROWS) < rate).astype(int)
    risks = expit(2 * (signal * (labels - 0.5) + rng.normal(size=ROWS)) - 0.62)
    return Predictions(labels, risks, risks > 0.35, rng.integers(5, size=ROWS))


def test_a_weaker_second_half_is_found_along_rows_and_along_dates():
    drifting = predictions(0, signal=np.repeat([2.6, 0.9], ROWS // 2))
    found = check_drift(drifting, ALONE)
    assert found.found and found.earlier.rows == 200
    assert found.earlier.metrics["roc_auc"].low > found.later.metrics["roc_auc"].high
    order = np.random.default_rng(0).permutation(ROWS)
    assert not check_drift(drifting.take(order), ALONE).found
    dated = check_drift(drifting.take(order), ALONE, order.astype(float), "Seen")
    assert dated.found and 'Along "Seen"' in dated.describe()


@pytest.mark.parametrize(("signal", "drifts"), [(2.0, False), (np.repeat([2.6, 0.9], 200), True)])
def test_a_file_sorted_by_outcome_is_checked_within_each_outcome(signal, drifts):
    own = predictions(1, signal)
    found = check_drift(own.take(np.argsort(own.labels, kind="stable")), ALONE)
    assert found.by_outcome and found.found == drifts


def test_a_changing_outcome_rate_counts_along_dates_only():
    own = predictions(2, rate=np.repeat([0.2, 0.6], ROWS // 2))
    assert not check_drift(own, ALONE).found
    assert check_drift(own, ALONE, ALONE.astype(float), "Seen").measure == "calibration_intercept"


def test_a_patients_visits_count_once():
    visits = np.repeat(np.arange(80), 5)
    found = [check_drift(predictions(seed).take(visits), visits).found for seed in range(20)]
    assert sum(found) <= 1


def test_too_few_patients_are_not_checked():
    found = check_drift(predictions(0).take(np.arange(18)), np.arange(18))
    assert not found.found and "not checked" in found.describe()
