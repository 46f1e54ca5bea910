"""The commands of the README, as subprocesses."""

import json
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from pcos_automl import demo_frame, load_model
from tests.conftest import run_cli

SEARCH = ("search", "--space", "quick", "--max-features", 8, "--jobs", 1)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    done = run_cli(*SEARCH, "--trials", 4, "--json", cwd=folder)
    run_cli("export", "-o", "model", cwd=folder)
    demo_frame(300, seed=1).to_csv(folder / "patients.csv", index=False)
    return folder, json.loads(done.stdout), done.stderr


def test_search_prints_one_document_and_show_repeats_it(work):
    folder, found, progress = work
    assert found["synthetic"] and "synthetic" in progress and "best search score" in progress
    assert sum(found["trials"].values()) == 4
    assert {"trial", "features", "stability", "recipe"} <= set(found["chosen"])
    assert set(found["front"][0]) == {"trial", "score", "stability", "feature_count"}
    auc = found["estimate"]["roc_auc"]
    assert 0.8 < auc["low"] < auc["value"] < auc["high"] < 0.99
    assert json.loads(run_cli("show", "--json", cwd=folder).stdout) == found
    text = run_cli("show", cwd=folder).stdout
    for part in ("Synthetic", "feature count buys", "logistic regression", f"{auc['value']:.3f}"):
        assert part in text
    assert found["study"] in run_cli("list", cwd=folder).stdout


def test_a_hold_out_and_a_marker_are_shown_and_compare_prints_one_document(work):
    folder, found, _ = work
    validated = "--hold-out", 0.25, "--baseline", "amh", "--storage", "held.db"
    text = run_cli(*SEARCH, "--trials", 1, *validated, cwd=folder).stdout
    for part in ("135 held-out rows", '"AMH(ng/mL)" counts as positive at', "criteria by which"):
        assert part in text
    names = found["study"], found["study"]
    compared = json.loads(run_cli("compare", *names, "--json", cwd=folder).stdout)
    assert (compared["first"], compared["second"]) == names
    assert compared["difference"]["roc_auc"] == {"value": 0, "low": 0, "high": 0}


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_that_cannot_be_written_is_one_message(work):
    command = [sys.executable, "-m", "pcos_automl", "list", "--json"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, cwd=work[0], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_predict_needs_only_the_listed_columns_and_names_an_absent_one(work):
    folder, found, _ = work
    patients, listed = pd.read_csv(folder / "patients.csv"), found["chosen"]["features"]
    patients[["Patient File No.", *listed[::-1]]].to_csv(folder / "few.csv", index=False, sep=";")
    run_cli("predict", "model", "few.csv", "-o", "risks.csv", cwd=folder)
    risks, model = pd.read_csv(folder / "risks.csv"), load_model(folder / "model")
    assert list(risks) == ["Patient File No.", "probability", "prediction", "notes"]
    assert risks["probability"].to_numpy() == pytest.approx(
        model.pipeline.predict_proba(patients)[:, 1]
    )
    assert (risks["prediction"] == model.pipeline.predict(patients)).all()

    patients[listed[:-1]].to_csv(folder / "short.csv", index=False)
    assert listed[-1] in run_cli("predict", "model", "short.csv", cwd=folder, status=2).stderr


def test_evaluate_flags_training_rows_and_a_shift(work):
    folder, found, _ = work
    fresh = json.loads(run_cli("evaluate", "model", "patients.csv", "--json", cwd=folder).stdout)
    assert fresh["roc_auc"]["value"] > 0.85
    assert fresh["trained_on"] == []
    assert "shift" not in [finding["kind"] for finding in fresh["findings"]]

    moved = next(name for name in found["chosen"]["features"] if name.startswith("Follicle"))
    outside = demo_frame(300, seed=1)
    outside[moved] += 3
    pd.concat([demo_frame()[:3], outside]).to_csv(folder / "mixed.csv", index=False)
    mixed = json.loads(run_cli("evaluate", "model", "mixed.csv", "--json", cwd=folder).stdout)
    assert mixed["trained_on"] == [2, 3, 4]
    assert [moved in f["message"] for f in mixed["findings"] if f["kind"] == "shift"] == [True]


def test_the_script_and_refit_rebuild_the_same_model(work, monkeypatch):
    folder = work[0]
    exported = load_model(folder / "model").manifest
    monkeypatch.setattr(sys, "argv", ["pipeline.py"])
    rebuilt = runpy.run_path(folder / "model" / "pipeline.py", run_name="__main__")["model"]
    run_cli("refit", "model", "-o", "again", cwd=folder)
    for manifest in (rebuilt.manifest, load_model(folder / "again").manifest):
        assert manifest.probe == pytest.approx(exported.probe)
        assert manifest.threshold == pytest.approx(exported.threshold)
    assert "Synthetic" in (folder / "model" / "MODEL_CARD.md").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_stops_cleanly_and_both_ways_of_resuming_go_on(cli, tmp_path):
    options = (*SEARCH, "--estimate", "none")
    command = [sys.executable, "-m", "pcos_automl", *map(str, options), "--trials", "5000"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as search:
        next(line for line in search.stderr if line.startswith("Search:"))
        search.send_signal(signal.SIGINT)
        rest = search.stderr.read()
    assert search.returncode == 130
    assert "resume" in rest and "Traceback" not in rest
    done = sum(json.loads(cli("show", "--json").stdout)["trials"].values())
    for more, command in ((2, options), (4, ["resume"])):
        found = json.loads(cli(*command, "--trials", done + more, "--json").stdout)
        assert sum(found["trials"].values()) == done + more
        assert found["estimate"] is None


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["show"], "Search first"),
        (["search", "absent.csv"], "absent.csv"),
        (["predict", ".", "x.csv"], "no model"),
    ],
)
def test_a_mistake_is_one_message(cli, tmp_path, command, message):
    assert message in cli(*command, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_help_loads_no_heavy_library():
    code = "import sys, pcos_automl.cli as c\ntry: c.main()\nfinally: print(sorted(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code, "--help"], capture_output=True, text=True)
    assert "'typer'" in done.stdout
    assert "'numpy'" not in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "rows"),
    [
        ("kerala/PCOS_data_without_infertility.xlsx", 541),
        ("kerala_as_saved/extended_2000.csv", 2000),
    ],
)
def test_the_kerala_table_scores_as_it_should_even_when_padded(cli, real_data, file, rows):
    found = json.loads(cli("search", real_data / file, "--trials", 8, "--json").stdout)
    assert found["rows"] == rows
    assert 0.92 < found["estimate"]["roc_auc"]["value"] < 0.975
