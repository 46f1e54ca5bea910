import numpy as np
import pandas as pd
import pytest

from pcos_automl.api.recalibrate import recalibrate_model
from pcos_automl.measures.outcome.calibration import logit
from pcos_automl.model.calculator import calculator as calculators
from pcos_automl.model.calculator.files import DOCUMENTS, PARTS
from pcos_automl.model.folder import load_model
from tests.model.calculator.cohort import cohort, new_patients, predicted


def test_a_recalibrated_model_gets_files_of_its_own(exported, tmp_path):
    moved = tmp_path / "moved"
    change = recalibrate_model(exported, cohort(400, seed=5), output=moved).changes[0]
    assert change.slope != pytest.approx(1, abs=0.01)
    assert {path.name for path in moved.iterdir()} >= {*DOCUMENTS, *PARTS}
    old, new = (pd.read_csv(f / "terms.csv").log_odds.to_numpy() for f in (exported, moved))
    np.testing.assert_allclose(new[:2], change.intercept + change.slope * old[:2])
    np.testing.assert_allclose(new[2:], change.slope * old[2:], atol=1e-12)

    patients = new_patients().iloc[:5].fillna({"AMH (ng/mL)": 3})
    old, new = (logit(predicted(f, patients, tmp_path)[:, 2:]) for f in (exported, moved))
    np.testing.assert_allclose(new, change.intercept + change.slope * old)
    old, new = (calculators.load_calculator(f, load_model(f)) for f in (exported, moved))
    old, new = (logit(own.chart.risks(own.equation, np.arange(30))) for own in (old, new))
    np.testing.assert_allclose(new, change.intercept + change.slope * old)
    for name in ("MODEL_CARD.md", "calculator.html"):
        assert "fitted again on 400 new rows" in (moved / name).read_text("utf-8")


def test_no_file_names_a_patient(exported):
    assert not [path for path in exported.iterdir() if b"MRN-" in path.read_bytes()]
