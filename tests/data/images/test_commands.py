"""From a folder, and from a table of scans and records, to an exported model and its use."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from pcos_automl.model.folder import load_model
from tests.conftest import run_cli
from tests.data.images.phantoms import phantom, save

pytestmark = pytest.mark.slow
QUICK = ("--trials", 4, "--jobs", 1, "--json")


@pytest.fixture(scope="module")
def workspace(mobilenet, scan_folder, tmp_path_factory):
    """A folder whose file names are a shortcut, searched with local weights that then vanish."""
    root = tmp_path_factory.mktemp("workspace")
    shutil.copytree(scan_folder, root / "scans")
    for path in root.glob("scans/pcos/*"):
        path.rename(path.with_name(path.name.replace("pcos", "Screenshot")))
    (root / "own.safetensors").write_bytes(mobilenet.weights())
    options = ("--backbone", "mobilenet=own.safetensors", "--keep", "file-name")
    (root / "study.json").write_text(run_cli("search", "scans", *options, *QUICK, cwd=root).stdout)
    (root / "scans").rename(root / "trained")
    run_cli("export", "-o", "exported", cwd=root)
    (root / "exported").rename(root / "model")
    (root / "own.safetensors").unlink()
    for at in range(12):
        label = ("normal", "pcos")[at % 2]
        save(phantom(500 + at, follicles=6 * (at % 2)), root / "new" / label / f"{at}.png")
    return root


@pytest.fixture(autouse=True)
def offline(mobilenet, request, tmp_path, monkeypatch):
    if "workspace" in request.fixturenames:
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")


def test_a_search_learns_the_follicles_and_keeps_naming_the_shortcut(workspace):
    study = json.loads((workspace / "study.json").read_text())
    assert (study["rows"], study["trials"]["failed"]) == (40, 0)
    assert study["estimate"]["roc_auc"]["value"] > 0.9
    assert "Shortcut" in study["caveats"][0]
    assert "Shortcut" in (workspace / "model/MODEL_CARD.md").read_text()
    assert "own.safetensors" not in (workspace / "model/recipe.json").read_text()


def test_a_moved_model_predicts_a_folder_offline_as_python_does(workspace):
    done = run_cli("predict", "model", "new", "-o", "risks.csv", cwd=workspace)
    risks = pd.read_csv(workspace / "risks.csv")
    assert "Shortcut" in done.stderr
    assert (risks["prediction"] == risks["image"].str.startswith("pcos")).mean() > 0.9
    one = pd.DataFrame({"image": [workspace / "new" / risks["image"][3]]})
    risk = load_model(workspace / "model").pipeline.predict_proba(one)[0, 1]
    assert risk == pytest.approx(risks["probability"][3], abs=1e-4)


def test_evaluate_recognises_a_training_image_under_another_name(workspace, tmp_path):
    shutil.copytree(workspace / "new", tmp_path / "outside")
    save(phantom(3), tmp_path / "outside/normal/0 again.bmp")
    (tmp_path / "outside/pcos/cut.png").touch()
    done = run_cli("evaluate", workspace / "model", "outside", "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (result["rows"], result["trained_on"]) == (13, [1])
    assert result["roc_auc"]["value"] > 0.9
    assert "cut.png" in done.stdout


def test_refit_takes_the_weights_from_the_model(workspace, tmp_path):
    run_cli("refit", "model", "trained", "-o", tmp_path / "again", cwd=workspace)
    again, first = (load_model(path).manifest for path in (tmp_path / "again", workspace / "model"))
    assert again.probe == pytest.approx(first.probe, abs=1e-4)


def test_one_model_reads_both_scan_and_record(cli, scan_folder, tmp_path):
    paths = sorted(scan_folder.rglob("*.png"))
    labels = np.array([path.parent.name == "pcos" for path in paths])
    amh = np.random.default_rng(0).normal(4 + labels, 1).round(2)
    table = pd.DataFrame({"Patient ID": range(40), "Scan": paths, "AMH": amh, "PCOS": labels})
    table.to_csv(tmp_path / "cohort.csv", index=False)
    options = ("--backbone", "mobilenet", "--require", "AMH", "--estimate", "none")
    cli("search", "cohort.csv", *options, *QUICK)
    assert "features from mobilenet), AMH" in cli("export").stdout
    cli("predict", "model", "cohort.csv", "-o", "risks.csv")
    risks = pd.read_csv(tmp_path / "risks.csv")
    assert list(risks.columns[:3]) == ["Patient ID", "Scan", "probability"]
    assert (risks["prediction"] == labels).mean() > 0.9
    table.loc[5, "Scan"] = "lost.png"
    table.to_csv(tmp_path / "lost.csv", index=False)
    assert "lost.png" in cli("predict", "model", "lost.csv", status=2).stderr


def test_the_heat_map_lies_on_the_follicles(workspace, tmp_path):
    save(phantom(900, follicles=4, region=(0.15, 0.35)), tmp_path / "scan.png")
    done = run_cli(
        "explain", workspace / "model", "scan.png", "-o", "why.html", "--json", cwd=tmp_path
    )
    cells = np.array(json.loads(done.stdout)["heat_maps"][0]["log_odds"])
    assert max(np.unravel_index(cells.argmax(), cells.shape)) < len(cells) / 2
    page = (tmp_path / "why.html").read_text()
    assert 'id="heat-map-1"' in page and "Shortcut" in page


def test_the_report_names_the_shortcut_and_no_embedding_column(workspace, tmp_path):
    run_cli("report", "-o", tmp_path / "report.html", cwd=workspace)
    page = (tmp_path / "report.html").read_text()
    assert "Shortcut" in page and "mobilenet[" not in page
