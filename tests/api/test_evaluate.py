import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pcos_automl import DataOptions, Step
from pcos_automl.api.evaluate import evaluate_model
from pcos_automl.errors import DataError, OptionError
from tests.model.clinics import AMH, COUNT, OUTCOME, clinic, exported

RELEASED = Path(__file__).parents[1] / "formats" / "1"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate") / "model"
    return exported(clinic(300, 0), folder, selector=Step("anova"), feature_count=3)


def test_rows_without_a_risk_are_counted_and_left_out(folder):
    frame = clinic(120, 1)
    frame.iloc[:7, 1:-1] = np.nan
    result = evaluate_model(folder, frame)
    assert (result.as_json()["rows"], result.as_json()["withheld"]) == (120, 7)
    assert (
        result.metrics["roc_auc"].value
        == evaluate_model(folder, frame[7:]).metrics["roc_auc"].value
    )
    assert "7 of 120 rows" in result.caveats[0]
    frame.iloc[:, 1:-1] = np.nan
    with pytest.raises(DataError, match="too little is known"):
        evaluate_model(folder, frame)


def test_a_reversed_outcome_names_the_option_that_mends_it(folder):
    frame = clinic(80, 2)
    frame[OUTCOME] = 1 - frame[OUTCOME]
    assert "--positive" in evaluate_model(folder, frame).caveats[0]
    mended = evaluate_model(folder, frame, options=DataOptions(positive=("0",)))
    assert mended.caveats == []
    assert mended.metrics["roc_auc"].value > 0.8


@pytest.mark.slow
def test_the_command_compares_with_a_marker_and_writes_a_report(folder, cli, tmp_path):
    clinic(150, 3).to_csv(tmp_path / "new.csv", index=False)
    done = cli("evaluate", folder, "new.csv", "--baseline", AMH, "-o", "page.html", "--json")
    said, page = json.loads(done.stdout), (tmp_path / "page.html").read_text("utf-8")
    assert said["marker"]["difference"]["roc_auc"]["low"] > 0
    assert 2 < said["marker"]["cutoff"]["value"] < 7
    assert f"{said['roc_auc']['value']:.2f}"[:3] in page
    assert "counts as positive at" in page
    assert "P3-" not in page
    (tmp_path / "page.html").write_text("mine")
    with pytest.raises(OptionError, match="--force"):
        evaluate_model(folder, tmp_path / "new.csv", output=tmp_path / "page.html")


def test_a_released_model_still_knows_its_rows():
    frame = pd.read_csv(RELEASED / "cohort.csv")[:30]
    assert len(evaluate_model(RELEASED / "logistic", frame).trained_on) == 30
    frame[COUNT] += 1
    assert evaluate_model(RELEASED / "logistic", frame).trained_on == []
