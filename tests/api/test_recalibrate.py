import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pcos_automl import load_model
from pcos_automl.api.evaluate import evaluate_model
from pcos_automl.api.recalibrate import recalibrate_model
from pcos_automl.api.refit import refit_model
from pcos_automl.errors import DataError, ModelError, OptionError
from pcos_automl.measures.outcome.calibration import logistic_line, logit
from tests.model.clinics import COUNT, OUTCOME, clinic, exported

RELEASED = Path(__file__).parents[1] / "formats" / "1"
TRAINING, ELSEWHERE = clinic(2000, 0), clinic(20_000, 1, prevalence=0.08)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return exported(TRAINING, tmp_path_factory.mktemp("recalibrate") / "model")


def risks(folder, frame=ELSEWHERE):
    return load_model(folder).pipeline.predict_proba(frame)[:, 1]


def intercept(folder, frame=ELSEWHERE):
    scores, labels = logit(risks(folder, frame)), frame[OUTCOME].to_numpy()
    return logistic_line(scores, labels, np.ones((1, len(labels))), 1.0)[0][0]


def test_a_stated_prevalence_moves_the_risks_and_keeps_the_decisions(folder, tmp_path):
    moved = recalibrate_model(folder, output=tmp_path / "moved", prevalence=0.08).folder
    assert intercept(folder) < -1
    assert abs(intercept(moved)) < 0.15
    assert abs(intercept(moved, ELSEWHERE.assign(**{COUNT: np.nan}))) < 0.15
    before, after = (load_model(path).pipeline.predict(ELSEWHERE) for path in (folder, moved))
    assert (before == after).all()
    assert "prevalence of 8" in (moved / "MODEL_CARD.md").read_text("utf-8")


@pytest.mark.parametrize(("rate", "method"), [(0.1, "intercept"), (0.5, "intercept and slope")])
def test_new_rows_fit_the_slope_only_with_enough_events(folder, tmp_path, rate, method):
    local = clinic(200, 2, prevalence=rate)
    (change,) = recalibrate_model(folder, local, output=tmp_path / "new").changes
    assert (change.method, change.slope == 1) == (method, method == "intercept")
    assert risks(tmp_path / "new", local).mean() == pytest.approx(local[OUTCOME].mean(), abs=0.005)
    in_sample = evaluate_model(tmp_path / "new", local)
    assert change.performance["log_loss"].value > in_sample.metrics["log_loss"].value
    assert "recalibrated on 200 of" in in_sample.caveats[0]


@pytest.mark.slow
def test_a_sample_of_cases_and_controls_goes_with_a_prevalence(folder, tmp_path):
    sample, new = clinic(600, 3, prevalence=0.5), tmp_path / "new"
    result = recalibrate_model(folder, sample, output=new, prevalence=0.08, threshold=0.1)
    # Three standard errors of so small a sample. Its own prevalence would leave -2.4.
    assert abs(intercept(new)) < 0.4
    assert load_model(new).manifest.threshold == 0.1
    assert list(result.model.manifest.expected) == ["roc_auc"]


@pytest.mark.parametrize("local", [None, clinic(400, 4, prevalence=0.7)])
def test_another_sensitivity_is_reached_on_new_cases(folder, tmp_path, local):
    recalibrate_model(folder, local, output=tmp_path / "new", sensitivity=0.95)
    cases = ELSEWHERE[ELSEWHERE[OUTCOME] == 1]
    assert load_model(tmp_path / "new").pipeline.predict(cases).mean() == pytest.approx(
        0.95, abs=0.03
    )


@pytest.mark.slow
def test_the_command_says_what_it_did(folder, cli, tmp_path):
    clinic(200, 2, prevalence=0.1).to_csv(tmp_path / "local.csv", index=False)
    said = cli("recalibrate", folder, "local.csv", "-o", "new").stdout
    assert "The intercept was fitted again on 200 new rows" in said
    assert "cross-validation on the new rows" in said
    done = cli("recalibrate", "new", "-o", "cut", "--threshold", 0.2, "--json")
    assert json.loads(done.stdout)["threshold"] == 0.2


@pytest.mark.slow
def test_a_refit_keeps_the_prevalence_and_the_threshold(folder, tmp_path):
    TRAINING.to_csv(tmp_path / "training.csv", index=False)
    recalibrate_model(folder, output=tmp_path / "moved", prevalence=0.08, threshold=0.2)
    again = refit_model(tmp_path / "moved", tmp_path / "training.csv", output=tmp_path / "again")
    assert risks(tmp_path / "again") == pytest.approx(risks(tmp_path / "moved"), abs=1e-6)
    assert again.manifest.threshold == 0.2


def test_a_released_model_is_recalibrated_into_the_present_format(tmp_path):
    old, patients = RELEASED / "every_learner", pd.read_csv(RELEASED / "patients.csv")
    recalibrate_model(old, output=tmp_path / "new", prevalence=0.08)
    shift = logit(risks(tmp_path / "new", patients)) - logit(risks(old, patients))
    assert shift == pytest.approx(np.diff(logit(np.array([0.27, 0.08])))[0])
    with pytest.raises(ModelError, match="export it again"):
        recalibrate_model(old, output=tmp_path / "other", sensitivity=0.9)


@pytest.mark.parametrize(
    ("data", "options", "error", "said"),
    [
        (None, {}, OptionError, "nothing to change"),
        (None, {"prevalence": 8}, OptionError, "0.08"),
        (None, {"sensitivity": 0.9, "threshold": 0.1}, OptionError, "not both"),
        (clinic(50, 5, 0.08), {}, DataError, "needs 10 patients.*--prevalence"),
        (TRAINING[:200], {}, DataError, "trained on 200 of these 200"),
        (clinic(90, 6).assign(PCOS=lambda frame: 1 - frame["PCOS"]), {}, DataError, "--positive"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(folder, tmp_path, data, options, error, said):
    with pytest.raises(error, match=said):
        recalibrate_model(folder, data, output=tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()
