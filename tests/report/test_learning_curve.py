import numpy as np
import pandas as pd

from pcos_automl.report.learning_curve import learning_curve, learning_parts
from tests.report.clinic import read, searched


def curve_of(tmp_path, rows, effect):
    """Of a cohort whose outcome follows from 100 weak columns, each with this `effect`."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 100))
    sick = rng.logistic(size=rows) < effect * values.sum(axis=1)
    frame = pd.DataFrame(values).add_prefix("gene ").assign(sick=sick.astype(int))
    space = {"learners": {"logistic": {"C": [1.0]}}}
    study = searched(read(frame), tmp_path / "s.db", 1, space=space, stability=False)
    return learning_curve(study), study


def test_the_curve_rises_to_the_estimate_where_rows_are_scarce(tmp_path):
    curve, study = curve_of(tmp_path, 400, 0.35)
    aucs = [auc.value for auc in curve.aucs.values()]
    assert list(curve.aucs) == [40, 80, 160, 320] and aucs[0] < aucs[-1] - 0.1
    assert abs(aucs[-1] - study.estimate.metrics["roc_auc"].value) < 1e-6
    assert curve.gain.low > 0 and "still rising" in learning_parts(curve)[0].text


def test_noise_stays_at_chance_and_sizes_with_too_few_cases_are_left_out(tmp_path):
    curve, _ = curve_of(tmp_path, 160, 0)
    assert list(curve.aucs) == [32, 64, 128]
    assert all(auc.low < 0.5 < auc.high for auc in curve.aucs.values())
    assert "too wide to tell" in learning_parts(curve)[0].text
