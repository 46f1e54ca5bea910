"""calculator.xlsx, as it is written and as LibreOffice computes it."""

import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pcos_automl.model.calculator.formulas import RESULTS
from tests.model.calculator.cohort import (
    FORMULA,
    MARKUP,
    borderline_patients,
    new_patients,
    predicted,
)


def test_names_and_labels_are_text_and_no_patient_is_in_it(exported):
    book = openpyxl.load_workbook(exported / "calculator.xlsx", read_only=True)
    cells = [cell for sheet in book for row in sheet.iter_rows(max_row=200) for cell in row]
    book.close()
    assert {cell.data_type for cell in cells if cell.value in (FORMULA, MARKUP)} == {"s"}
    assert not [cell for cell in cells if "MRN-" in str(cell.value)]


@pytest.mark.slow
def test_200_patients_get_the_risks_of_predict(exported, tmp_path):
    if not (soffice := shutil.which("soffice")):
        pytest.skip("soffice is not on PATH")
    patients = pd.concat([new_patients(), borderline_patients(exported)], ignore_index=True)
    patients.loc[:3, "smoker"], patients.loc[:1, "Cycle(R/I)"] = [" YES", "n", 1, True], "4"
    book = openpyxl.load_workbook(exported / "calculator.xlsx")
    headings = [cell.value for cell in book["Patients"][1]]
    for name in patients.columns[1:]:
        for row, value in enumerate(patients[name], start=2):
            cell = book["Patients"].cell(row, headings.index(name) + 1, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    percentage = book["Patients"].cell(2, headings.index("Body fat (%)") + 1)
    percentage.value, percentage.number_format = percentage.value / 100, "0%"
    book.save(tmp_path / "filled.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "computed", "filled.xlsx"]
    subprocess.run([soffice, profile, *convert], cwd=tmp_path, check=True, timeout=300)

    sheet = openpyxl.load_workbook(tmp_path / "computed/filled.xlsx", data_only=True)["Patients"]
    first = headings.index(RESULTS[0])
    rows = [row[first : first + len(RESULTS)] for row in sheet.values][1:]
    found = np.array([[np.nan if x in ("", None) else x for x in row[:4]] for row in rows], float)
    expected = predicted(exported, patients, tmp_path)
    np.testing.assert_allclose(found[: len(patients)], expected, rtol=0, atol=1e-6)
    assert np.isnan(found[len(patients) :]).all()
    withheld = np.flatnonzero(np.isnan(expected[:, 0]))[0]
    assert rows[withheld][4].startswith("Too little is known")
