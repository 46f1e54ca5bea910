"""A study and a model of every released format open, whole."""

import gzip
import json
from pathlib import Path

import pytest

from pcos_automl import load_model, open_study
from pcos_automl.data.patients import read_patients
from pcos_automl.model import manifest
from pcos_automl.model.prediction import validate
from pcos_automl.search.settings import Goal, Resources
from pcos_automl.study import store
from pcos_automl.study.export import fit_trial
from pcos_automl.study.run import run_study

RELEASED = [Path(__file__).parent / str(n + 1) for n in range(max(store.FORMAT, manifest.FORMAT))]


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_study_shows_exports_and_resumes(folder, tmp_path):
    path = tmp_path / "studies.db"
    path.write_bytes(gzip.decompress((folder / "studies.db.gz").read_bytes()))
    study, was = open_study(storage=path), expected(folder)["summary"]
    now = json.loads(json.dumps(study.summary()))
    assert {key: now[key] for key in was} == was
    assert len(study.store.risks(0)) == len(study.store.predictions()[0].risks) == 100
    assert fit_trial(study, study.chosen()).features == was["chosen"]["features"]
    study, view = run_study(study, Goal(4), Resources())
    assert len(study.trials) == len(view.trials) == study.estimate.trials == 4


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_model_gives_the_same_risks_and_knows_its_rows(folder):
    model = load_model(folder / "model")
    patients = read_patients(folder / "patients.csv", model.manifest.schema, labelled=True)
    result = validate(model, folder / "model", patients)
    assert result.predictions.risks == pytest.approx(expected(folder)["risks"], abs=1e-6)
    assert len(result.trained_on) == 8
