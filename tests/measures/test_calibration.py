import numpy as np
import pytest

from pcos_automl.measures.outcome.calibration import expit, platt_line, shrunk_line


def scored(seed):
    rng = np.random.default_rng(seed)
    scores = 2 * rng.normal(size=300)
    return scores, (rng.random(300) < expit(scores)).astype(int)


def test_calibrated_scores_are_mostly_left_alone():
    assert np.mean([shrunk_line(*scored(seed)) == (0, 1) for seed in range(100)]) > 0.85


def test_badly_calibrated_scores_get_nearly_all_of_platts_line():
    scores, labels = scored(0)
    wrong = 3 * scores + 2
    assert shrunk_line(wrong, labels) == pytest.approx(platt_line(wrong, labels), abs=0.04)
