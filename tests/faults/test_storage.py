"""Full disks, damaged files, moved folders, and several users of one database."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
import urllib.request
from contextlib import closing
from dataclasses import replace

import pytest

from pcos_automl.data.demo import demo_frame
from pcos_automl.errors import OptionError, StudyError
from pcos_automl.study.database import Database
from pcos_automl.study.study import open_study
from tests.cohorts import cohort
from tests.faults.processes import alive, posix_only
from tests.faults.studies import (
    SPACE,
    optuna_trials,
    search,
    search_command,
    stored_trials,
    trials_so_far,
)

slow = pytest.mark.slow


@pytest.fixture
def copy(unbroken_file, tmp_path):
    return shutil.copy(unbroken_file, tmp_path / "copy.db")


@pytest.fixture
def small_disk(tmp_path):
    """A real file system, and a function that mounts it again with other options."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield (
        disk,
        lambda options: subprocess.run(["mount", "-o", f"remount,{options}", disk], check=True),
    )
    subprocess.run(["umount", "--lazy", disk], check=True)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@slow
def test_a_full_or_read_only_disk_leaves_a_study_that_resumes(cli, small_disk, tmp_path):
    disk, remount = small_disk
    storage = "--storage", disk / "studies.db"
    cli(*search_command(3, *storage, "--jobs", 1))
    cli("export", "-o", disk / "model", *storage)
    model = {path: path.read_bytes() for path in (disk / "model").iterdir()}

    remount(f"size={shutil.disk_usage(disk).used + 120_000}")
    error = cli("resume", "--trials", 40, "--jobs", 1, *storage, status=2).stderr
    assert "disk is full" in error and "finished trials are kept" in error
    assert 3 < trials_so_far(storage[1]) < 40
    remount(f"size={shutil.disk_usage(disk).used + 4096}")
    error = cli("export", "-o", disk / "model", "--force", *storage, status=2).stderr
    assert "No space left" in error
    assert {path: path.read_bytes() for path in (disk / "model").iterdir()} == model

    remount("ro,size=4m")
    assert "can be written to" in cli("resume", *storage, status=2).stderr
    assert "Pareto front" in cli("show", *storage).stdout

    remount("rw")
    cli("resume", "--jobs", 1, *storage)
    cli(*search_command(40, "--storage", "whole.db", "--jobs", 1))
    assert stored_trials(storage[1]) == stored_trials(tmp_path / "whole.db")
    assert optuna_trials(storage[1]) == optuna_trials(tmp_path / "whole.db")


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE pcos_studies SET header = substr(header, 20)",
        "UPDATE pcos_studies SET format = 'x'",
        "UPDATE pcos_datasets SET arrays = substr(arrays, 1, 500)",
        "UPDATE pcos_trials SET trial = '{}' WHERE number = 2",
        "UPDATE pcos_trials SET trial = CAST(x'ff00fe' AS TEXT) WHERE number = 2",
        "DELETE FROM pcos_trials WHERE number = 2",
        "DELETE FROM pcos_datasets",
        "DROP TABLE pcos_trials",
    ],
)
def test_a_damaged_row_is_named(copy, statement):
    execute(copy, statement)
    with pytest.raises(StudyError, match=r"copy\.db.*damaged"):
        study = open_study(storage=copy)
        study.summary(), study.dataset


def test_a_page_of_zeros_is_named_or_changes_nothing(copy):
    def content():
        study = open_study(storage=copy)
        return study.summary(), study.dataset.blocks["table"].values.tobytes()

    whole, expected, named = copy.read_bytes(), content(), 0
    for start in range(0, len(whole), 4096):
        copy.write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        try:
            assert content() == expected
        except StudyError as error:
            assert "copy.db" in str(error) and "damaged" in str(error)
            named += 1
    assert named


@posix_only
def test_a_file_that_is_no_database_is_left_as_it_was(tmp_path):
    path = tmp_path / "patients.csv"
    path.write_text("age,outcome\n" * 100)
    path.chmod(0o640)
    with pytest.raises(StudyError, match=r"patients\.csv.*holds no studies"):
        search(path, 1)
    assert path.read_text() == "age,outcome\n" * 100
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_tables_of_another_optuna_are_named_and_stop_no_search(copy, caplog):
    execute(copy, "UPDATE alembic_version SET version_num = 'v2.4.0.a'")
    assert len(search(copy, 7).trials) == 7
    assert "copy.db" in caplog.text and "optuna storage upgrade" in caplog.text


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"data": cohort(seed=1)}, "other data"),
        ({"data": replace(cohort(), groups=cohort().groups[::-1])}, "other data"),
        ({"space": SPACE.model_copy(update={"feature_count": [2, 4]})}, "--space"),
        ({"metric": "roc_auc"}, "--metric"),
        ({"stability": False}, "--stability"),
        ({"seed": 1}, "--seed"),
    ],
)
def test_nothing_else_is_mixed_into_a_study(copy, unbroken, change, named):
    with pytest.raises(StudyError, match=named):
        search(copy, 9, **change)
    assert stored_trials(copy) == unbroken


def test_a_running_study_refuses_a_second_search_but_not_another_study(storage, unbroken):
    def meanwhile(number):
        if number == 1:
            with pytest.raises(StudyError, match="already running"):
                search(storage, 9)
            search(storage, 2, "other")

    search(storage, 6, on_trial=meanwhile)
    assert stored_trials(storage, "study") == unbroken
    assert stored_trials(storage, "other") == unbroken[:2]


@slow
def test_searches_and_the_dashboard_share_one_file(start, storage):
    first, second = (start(*search_command(10_000, "--jobs", 1, "--study", n)) for n in "ab")
    first.wait_for(lambda: trials_so_far(storage) and stored_trials(storage, "a"), pause=0.1)
    dashboard = start("dashboard", "--port", 0)
    assert "already running" in start("resume", "a").finish(2)
    dashboard.wait_for(lambda: "http://" in dashboard.output())
    address = next(word for word in dashboard.output().split() if word.startswith("http://"))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def trials_shown():
        with opener.open(f"{address.rstrip('/.')}/api/studies/1", timeout=120) as response:
            return len(json.load(response)["trials"])

    shown = trials_shown()
    dashboard.wait_for(lambda: trials_shown() > shown + 5, pause=0.2)
    second.wait_for(lambda: stored_trials(storage, "b"))
    assert alive(first) and alive(second), first.output() + second.output()
    assert not any("locked" in process.output() for process in (first, second, dashboard))
    ours, theirs = stored_trials(storage, "a"), stored_trials(storage, "b")
    assert theirs and ours[: len(theirs)] == theirs[: len(ours)]


@slow
def test_resume_and_export_need_neither_the_data_file_nor_the_old_folder(
    cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")  # As narrow as an old Windows console.
    data, moved = tmp_path / "Größe.csv", tmp_path / "études 100% {new} #2" / "studies"
    demo_frame(150).rename(columns={"Follicle No. (R)": "卵胞 μ"}).to_csv(data, index=False)
    cli(*search_command(3, data, "--jobs", 1, "--require", "卵胞 μ"))
    data.unlink()
    moved.parent.mkdir()
    (tmp_path / "studies").rename(moved)
    assert "卵胞 μ" in cli("resume", "--trials", 5, "--jobs", 1, cwd=moved.parent).stdout
    assert "卵胞 μ" in cli("export", "--storage", moved / "studies.db").stdout
    assert len(optuna_trials(moved / "studies.db")) == 5


def test_any_folder_name_gives_optuna_the_same_file(tmp_path):
    path = tmp_path / ("a b%41{x}#é@" + "?" * (os.name == "posix")) / "studies.db"
    search(path, 1)
    assert len(optuna_trials(path)) == 1
    assert list(tmp_path.rglob("*.db")) == [path]
    assert list(tmp_path.iterdir()) == [path.parent]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql:/ann:hunter2@127.0.0.1/studies",
        "postgresql//ann:hunter2@127.0.0.1/studies",
        "ann:hunter2@127.0.0.1/studies",
        "host=127.0.0.1 password=hunter2",
        "postgresql://ann:hunter2/studies",
        "postgresql://ann:x@localhost/hunter2@127.0.0.1/studies",
        "mysql://ann:hunter2@127.0.0.1/studies",
    ],
)
def test_a_mistyped_url_is_neither_repeated_nor_made_a_file(tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OptionError, match="--storage takes") as refusal:
        Database(url, create=True)
    assert "hunter2" not in str(refusal.value)
    assert not list(tmp_path.iterdir())
