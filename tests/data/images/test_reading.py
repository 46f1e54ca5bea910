import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import ImageOps

from pcos_automl.api.dataset import load_dataset
from pcos_automl.data.options import DataOptions
from pcos_automl.errors import EXTRAS, DataError
from tests.data.images.phantoms import phantom, save


def audit(path, **options):
    return load_dataset(path, DataOptions(**options), embed=False)


def findings(dataset):
    return {finding.kind: finding for finding in dataset.findings}


@pytest.fixture
def folder(torch_extra, scan_folder, tmp_path):
    return shutil.copytree(scan_folder, tmp_path / "scans")


@pytest.fixture
def records(folder):
    paths = sorted(path.relative_to(folder.parent) for path in folder.rglob("*.png"))
    patients = np.arange(40) // 2
    return pd.DataFrame(
        {
            "Patient ID": patients + 100,
            "Scan": [str(path).replace("/", "\\") for path in paths],
            "AMH": np.random.default_rng(0).normal(4, 1, 20).round(2)[patients],
            "PCOS": patients // 10,
        }
    )


def test_a_clean_folder_lacks_only_its_patients(folder):
    dataset = audit(folder)
    assert dataset.schema.target.positive == ("pcos",)
    assert (dataset.labels.sum(), len(set(dataset.groups))) == (20, 40)
    assert set(findings(dataset)) == {"no_patients"}


@pytest.mark.slow
def test_a_messy_split_folder_is_accounted_for(folder, tmp_path):
    root = tmp_path / "split"
    shutil.copytree(folder, root / "train")
    save(phantom(0), root / "test/normal/same.bmp")
    save(ImageOps.mirror(phantom(1)).rotate(10), root / "val/pcos/turned.jpg")
    save(phantom(77), root / "test/pcos/new.png")
    save(phantom(78), root / "cover.png")
    (root / "train/pcos/broken.png").write_text("junk")
    (root / "README.txt").touch()
    dataset = audit(root)
    said = {kind: finding.message for kind, finding in findings(dataset).items()}
    assert (len(dataset.labels), len(set(dataset.groups))) == (43, 41)
    assert "1 exact and 1 near" in said["image_copies"]
    assert said["copies_across_split"].startswith("2 of the 3 ")
    assert "normal (1).png" in said["conflicting_labels"]
    assert "turned.jpg" in said["conflicting_labels"]
    assert "broken.png" in said["unreadable_images"]
    assert "README.txt" in said["stray_files"]
    assert "1 with no label" in said["rows_left_out"]


def test_a_shortcut_stops_a_search_until_it_is_kept(folder):
    for path in folder.glob("pcos/*"):
        path.rename(path.with_name(path.name.replace("pcos", "Screenshot")))
    with pytest.raises(DataError, match="--keep file-name"):
        load_dataset(folder, DataOptions())
    kept = audit(folder, keep=("file-name",))
    assert not any(finding.blocking for finding in kept.findings)
    assert "file names" in kept.caveats[0]


@pytest.mark.slow
def test_copies_of_a_few_scans_stop_a_search_until_they_are_kept(torch_extra, tmp_path):
    for at in range(20):
        save(phantom(at % 4).rotate(at), tmp_path / ("normal", "pcos")[at % 2] / f"{at}.png")
    assert findings(audit(tmp_path))["few_scans"].blocking
    kept = audit(tmp_path, keep=("few-scans",))
    assert not any(finding.blocking for finding in kept.findings)
    assert "only 4" in kept.caveats[0]


def test_patients_in_file_names_are_grouped(folder):
    for at, path in enumerate(sorted(folder.rglob("*.png"))):
        path.rename(path.with_name(f"P{at // 2}_{at % 2}.png"))
    unasked = audit(folder)
    assert (len(set(unasked.groups)), set(findings(unasked))) == (20, {"identifier_families"})
    grouped = audit(folder, group_pattern=r"(P\d+)_")
    assert (len(set(grouped.groups)), set(findings(grouped))) == (20, {"repeated_patients"})


@pytest.mark.slow
def test_a_table_joins_scan_and_record(mobilenet, records, tmp_path):
    records.loc[39, "Scan"] = None
    records.to_csv(tmp_path / "cohort.csv", index=False)
    dataset = load_dataset(tmp_path / "cohort.csv", DataOptions(), ["mobilenet"])
    features = dataset.features("mobilenet")
    assert features.names[:2] == ["AMH", "mobilenet[0]"]
    assert features.values.shape == (39 * 4, 1281)
    assert np.array_equal(features.values[39:, 0], records["AMH"][dataset.parents])
    assert np.array_equal(dataset.groups, np.arange(39) // 2)
    assert "row 41 names no image" in findings(dataset)["unreadable_images"].message
    assert dataset.caveats == []


def test_a_table_whose_images_are_elsewhere_says_what_to_do(records, tmp_path):
    (tmp_path / "moved").mkdir()
    records.to_csv(path := tmp_path / "moved/cohort.csv", index=False)
    with pytest.raises(DataError, match='--drop "Scan"'):
        audit(path)
    assert audit(path, drop=("Scan",)).schema.imaging is None


def test_a_folder_without_classes_is_refused(folder):
    with pytest.raises(DataError, match="subfolder of images for each class"):
        audit(folder / "pcos")


@pytest.mark.slow
def test_only_images_need_the_extra(cli, scan_folder, tmp_path):
    # The command runs in this folder, so these stand in for the installed libraries.
    for name in EXTRAS["torch"]:
        (tmp_path / f"{name}.py").write_text("raise ImportError('not installed')")
    assert 'pip install ".[torch]"' in cli("search", scan_folder, status=2).stderr
    assert "synthetic" in cli("inspect").stdout


@pytest.mark.slow
def test_the_kaggle_ovaries_are_stopped_for_both_reasons(torch_extra, real_data):
    dataset = audit(real_data / "ultrasound/pcos_kaggle")
    assert {f.kind for f in dataset.findings if f.blocking} == {"shortcut", "few_scans"}
    assert len(set(dataset.groups)) <= 20


@pytest.mark.slow
def test_the_breast_scans_pass_with_their_conflicts_named(torch_extra, real_data):
    dataset = audit(real_data / "ultrasound/busi")
    assert set(findings(dataset)) == {"image_copies", "conflicting_labels", "no_patients"}
    assert 400 <= len(set(dataset.groups)) <= 550
