"""Models of format 1 open whole, and format 2 stores what lasts."""

import json
import runpy
import shutil
import sys
import zipfile
from dataclasses import fields
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pcos_automl import Recipe, load_model
from pcos_automl.model.archive import pack, unpack

RELEASED = Path(__file__).parent / "1"
RISKS = json.loads((RELEASED / "risks.json").read_text())
TABLES = [name for name in RISKS if name != "image"]
PATIENTS = pd.read_csv(RELEASED / "patients.csv")


@pytest.fixture(scope="module")
def every_learner():
    return load_model(RELEASED / "every_learner")


@pytest.mark.parametrize("name", TABLES)
def test_complete_rows_keep_their_risks(name):
    model = load_model(RELEASED / name)
    complete = PATIENTS[model.features].notna().all(axis=1).to_numpy()
    assert complete.sum() >= 4
    risks = model.pipeline.predict_proba(PATIENTS)[complete, 1]
    assert risks == pytest.approx(np.array(RISKS[name])[complete], abs=1e-6)
    assert all(hasattr(model.classifier.recipe, field.name) for field in fields(Recipe))


@pytest.mark.slow
def test_an_image_model_keeps_its_risks(tmp_path, monkeypatch):
    pytest.importorskip("timm")
    monkeypatch.setenv("PCOS_AUTOML_CACHE", str(tmp_path))
    model = load_model(RELEASED / "image")
    scans = {model.manifest.schema.imaging.column: sorted((RELEASED / "scans").iterdir())}
    risks = model.pipeline.predict_proba(pd.DataFrame(scans))[:, 1]
    assert risks == pytest.approx(RISKS["image"], abs=1e-4)


@pytest.mark.parametrize("name", ["model", "logistic", "projection", "every_learner"])
def test_the_script_of_an_old_export_refits(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["pipeline.py", str(RELEASED / "cohort.csv")])
    refitted = runpy.run_path(str(RELEASED / name / "pipeline.py"), run_name="__main__")["model"]
    assert "Threshold:" in capsys.readouterr().out
    assert "Follicle No. (R)" in refitted.features


@pytest.mark.parametrize("with_background", [True, False])
def test_an_old_model_is_not_confident_about_an_empty_row(with_background, tmp_path):
    folder = shutil.copytree(RELEASED / "logistic", tmp_path / "model")
    if not with_background:
        (folder / "background.json").unlink()
    model = load_model(folder)
    nothing = np.full((1, len(model.features)), np.nan)
    assert model.classifier.predict_proba(nothing)[0, 1] < 0.12
    assessed = model.assess(nothing)
    assert assessed.withheld[0]
    assert assessed.risks[0] == pytest.approx(model.manifest.prevalence, abs=0.05)


def test_stored_type_names_hold_no_module_and_xgboost_is_in_its_model_format(every_learner):
    archive = pack(every_learner.pipeline)
    schema = zipfile.ZipFile(BytesIO(archive)).read("schema.json").decode()
    assert '"__module__": "pcos_automl"' in schema
    assert '"__module__": "pcos_automl.' not in schema
    assert '"__module__": "xgboost' not in schema
    again = unpack(archive)
    assert again.predict_proba(PATIENTS)[:, 1] == pytest.approx(RISKS["every_learner"], abs=1e-6)
    assert again["model"].classifier_.pipeline_["combine"].models_[0].n_jobs == 1
