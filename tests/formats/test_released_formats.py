"""A study of every released format opens whole, and goes on with what it stored."""

import gzip
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pcos_automl import DataOptions, export_model, load_model, open_study, resume_study
from pcos_automl.api.dataset import load_dataset
from pcos_automl.api.search import SearchRequest, begin_search, continue_study
from pcos_automl.data.dataset import TABLE, Block
from pcos_automl.errors import StudyError
from pcos_automl.search.settings import Goal, Resources
from pcos_automl.study.missed_leaks import with_missed_leaks

RELEASED = sorted(Path(__file__).parent.glob("[0-9]"))
FIRST = RELEASED[0]


def unpacked(archive, tmp_path):
    path = tmp_path / "studies.db"
    path.write_bytes(gzip.decompress(archive.read_bytes()))
    return path


def assert_holds(now, was):
    """Keys may have been added since, at any depth."""
    if isinstance(was, dict):
        for key, value in was.items():
            assert_holds(now[key], value)
    elif isinstance(was, list):
        for pair in zip(now, was, strict=True):
            assert_holds(*pair)
    else:
        assert now == was


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_study_shows_exports_and_resumes(folder, tmp_path):
    path = unpacked(folder / "studies.db.gz", tmp_path)
    study, was = open_study(storage=path), json.loads((folder / "expected.json").read_text())
    assert_holds(json.loads(json.dumps(study.summary())), was["summary"])
    assert len(study.store.risks(0)) == len(study.store.predictions()[0].risks) == 100
    export_model(study, tmp_path / "model")
    assert load_model(tmp_path / "model").features == was["summary"]["chosen"]["features"]
    resumed = resume_study(storage=path, trials=4)
    assert len(resumed.trials) == resumed.estimate.trials == 4
    assert resumed.settings == study.settings


def search_again(tmp_path, data=FIRST / "cohort.csv", drop=(), **options):
    """`search cohort.csv --study cohort`, on the study that the first release made of it."""
    options |= {"study": "cohort", "storage": unpacked(FIRST / "default.db.gz", tmp_path)}
    return begin_search(data, SearchRequest.of(options, DataOptions(drop=drop)))[0]


def test_the_same_command_goes_on_with_the_stored_space(tmp_path):
    study, was = search_again(tmp_path), json.loads((FIRST / "default.json").read_text())
    assert_holds(json.loads(json.dumps(study.summary())), was | {"storage": study.database.label})
    assert study.is_format_1 and study.versions == {}
    space, trials = study.settings.space, study.trials
    continue_study(study, Goal(7, estimate="none"), Resources())
    stored = open_study("cohort", tmp_path / "studies.db")
    assert stored.trials[:-1] == trials and stored.settings.space == space
    assert stored.is_format_1 and stored.versions["numpy"] == np.__version__


def test_a_cell_that_is_now_read_as_missing_is_still_the_same_file(tmp_path):
    frame = pd.read_csv(FIRST / "cohort.csv")
    frame.loc[3, "FSH(mIU/mL)"] = np.nan
    frame.to_excel(tmp_path / "cohort.xlsx", index=False)
    values = search_again(tmp_path, tmp_path / "cohort.xlsx").dataset.blocks[TABLE]
    assert not np.isnan(values.values[3, values.names.index("FSH(mIU/mL)")])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"space": "quick"}, "another --space"),
        ({"space": {"extends": "default", "learners": "knn"}}, "another --space"),
        ({"seed": 1}, "another --seed"),
        ({"drop": ("BMI",)}, "another --drop"),
        ({"baseline": "BMI"}, "another --baseline"),
    ],
)
def test_another_command_is_refused(tmp_path, options, cause):
    with pytest.raises(StudyError, match=cause):
        search_again(tmp_path, **options)


@pytest.mark.parametrize("change", ["value", "column", "row"])
def test_another_file_is_refused(tmp_path, change):
    frame = pd.read_csv(FIRST / "cohort.csv")
    changed = {
        "value": frame.assign(BMI=frame["BMI"].mask(frame.index == 5, 30.25)),
        "column": frame.assign(Insulin=frame["BMI"][::-1].to_numpy()),
        "row": frame[1:],
    }
    changed[change].to_csv(tmp_path / "cohort.csv", index=False)
    with pytest.raises(StudyError, match="other data"):
        search_again(tmp_path, tmp_path / "cohort.csv")


def test_a_file_that_shows_the_stored_folds_to_leak_is_refused(tmp_path):
    frame = pd.read_csv(shutil.copy(FIRST / "cohort.csv", tmp_path))
    frame["Patient File No."] = frame.index // 2
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    with pytest.raises(StudyError, match=r"missed a leak: .*100 rows of 50 patients"):
        search_again(tmp_path, tmp_path / "cohort.csv")


def test_stored_visits_that_were_taken_for_patients_get_a_caveat():
    sound = load_dataset(FIRST / "cohort.csv", DataOptions())
    assert with_missed_leaks(sound, DataOptions()).caveats == []
    block, rng = sound.blocks[TABLE], np.random.default_rng(0)
    noise = 0.05 * np.nanstd(block.values, axis=0) * (np.array(block.levels) == 0)
    visits = np.repeat(block.values, 4, axis=0) + noise * rng.normal(size=(400, len(noise)))
    leaky = replace(
        sound,
        blocks={TABLE: Block(block.columns, visits)},
        labels=np.repeat(sound.labels, 4),
        groups=np.arange(400),
        identified=False,
    )
    (caveat,) = with_missed_leaks(leaky, DataOptions()).caveats
    assert "missed a leak" in caveat
