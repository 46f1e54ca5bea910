"""terms.csv, with the lines of R that the manual gives."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pcos_automl.data.patients import read_patients
from pcos_automl.model.folder import load_model
from tests.model.calculator.cohort import new_patients, predicted

MANUAL = Path(__file__).parents[3] / "docs" / "clinic.md"


@pytest.mark.slow
def test_the_manuals_r_gives_the_risks_of_complete_rows_and_no_others(exported, tmp_path):
    if not (rscript := shutil.which("Rscript")):
        pytest.skip("Rscript is not on PATH")
    patients = new_patients().iloc[:80].assign(**{"Weight (kg)": 60, "Height (cm)": None})
    patients = patients.replace(["<0.5", ">20", "\u22655", "pending"], [0.5, 20, 5, None])
    expected = predicted(exported, patients, tmp_path)[:, 0]
    schema = load_model(exported).manifest.schema
    values = read_patients(tmp_path / "patients.csv", schema, allow_scale_shift=True).values
    expected[np.isnan(values).any(axis=1)] = np.nan
    assert 10 < np.isnan(expected).sum() < 70

    (tmp_path / "model").mkdir()
    shutil.copy(exported / "terms.csv", tmp_path / "model")
    lines = re.search(r"```r\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1]
    (tmp_path / "risk.R").write_text(lines + 'cat(sprintf("%.12f", risk))\n')
    printed = subprocess.check_output([rscript, "risk.R"], cwd=tmp_path, text=True)
    found = np.array(printed.replace("NA", "nan").split(), dtype=float)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)
