"""The report of `evaluate`, and what a study's report says of a hold-out and a marker."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from pcos_automl import PipelineSearch, open_study
from pcos_automl.api.evaluate import evaluate_model
from pcos_automl.model.export import save_model
from pcos_automl.report.document import Document
from pcos_automl.report.sections.methods import methods
from pcos_automl.report.sections.performance import hold_out
from pcos_automl.report.sections.summary import summary
from pcos_automl.report.subject import Subject
from pcos_automl.report.tables import table_files
from tests.report.clinic import PLANTED, PRICE, SPACE, clinic, fitted
from tests.report.test_report import said, section, words


def test_a_validation_has_its_curves_subgroups_and_no_patient(dataset, tmp_path):
    model, fresh = fitted(dataset), clinic(seed=1)
    fresh.loc[:3, model.features] = None
    save_model(model, dataset, tmp_path / "model")
    found = evaluate_model(tmp_path / "model", fresh, subgroup="ward", output=tmp_path / "v.html")
    page = (tmp_path / "v.html").read_text(encoding="utf-8")
    results, withheld = words(section(page, "performance")), found.predictions.withheld.sum()
    assert all(f'<figure id="{name}"' in page for name in ("calibration", "decision_curve"))
    assert str(found.metrics["roc_auc"]) in results and "Performance by ward" in results
    assert withheld >= 4 and f"risk in {withheld} rows" in words(section(page, "summary"))
    assert PLANTED in words(section(page, "methods")) and "outer fold" not in page
    assert "MRN-" not in page and " --" not in words(page)


def test_a_study_reports_its_hold_out_and_marker_and_lists_every_row(tmp_path):
    frame = clinic(200).drop(columns="Patient ID")
    search = PipelineSearch(
        space=SPACE, trials=1, hold_out=0.25, baseline=PRICE, storage=tmp_path / "s.db"
    ).fit(frame.drop(columns="sick"), frame["sick"])
    study = open_study(None, search.storage)
    subject = Subject(study)
    text = said([*summary(subject), *hold_out(subject), *methods(subject)])
    for fact in (study.hold_out.describe(), study.marker.describe(), study.drift.describe()):
        assert fact in text
    assert f"The model against {PRICE}" in text and f"numpy {np.__version__}" in text
    written = table_files(subject, Document("", "", [], []))
    rows = pd.read_csv(io.BytesIO(written["predictions.csv"]))
    assert rows["outcome"].tolist() == frame["sick"].tolist() and rows["patient"].is_unique
    held = rows[rows["fold"] == "hold-out"].dropna(subset="risk")
    auc = study.hold_out.metrics["roc_auc"].value
    assert roc_auc_score(held["outcome"], held["risk"]) == pytest.approx(auc)
