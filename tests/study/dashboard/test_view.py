import gzip
import shutil
from pathlib import Path

import optuna
import pytest
from optuna_dashboard import get_note, save_note

from pcos_automl.study.dashboard import mirror
from pcos_automl.study.dashboard.storage import optuna_storage, renamed_from
from pcos_automl.study.database import Database
from tests.study.dashboard.views import described, pipelines, resume, trial_in, view_of


def delete(file):
    optuna.delete_study(study_name="clinic", storage=optuna_storage(Database(file)))


def test_our_inserts_store_what_optuna_itself_would(file, tmp_path, monkeypatch):
    other = shutil.copy(file, tmp_path / "other.db")
    assert mirror.has_known_tables(optuna_storage(Database(file)))
    resume(file, 6)
    monkeypatch.setattr(mirror, "has_known_tables", lambda storage: False)
    resume(other, 6)
    for ours, theirs in zip(view_of(file).trials, view_of(other).trials, strict=True):
        for part in ("number", "state", "values", "params", "distributions", "user_attrs"):
            assert getattr(ours, part) == getattr(theirs, part)
        assert abs((ours.datetime_complete - theirs.datetime_complete).total_seconds()) < 600


@pytest.mark.parametrize("during", [False, True])
def test_a_deleted_view_comes_back(file, during):
    if not during:
        delete(file)
    study, _ = resume(file, 5, lambda number: during and number == 3 and delete(file))
    assert pipelines(view_of(file)) == described(study)


@pytest.mark.parametrize("during", [False, True])
def test_trials_added_through_optuna_are_set_aside_and_notes_kept(file, during, caplog):
    def add(number=3):
        if number == 3:
            theirs = view_of(file)
            theirs.add_trials([optuna.trial.create_trial(values=[0.1, 0.9]), theirs.trials[0]])
            theirs.enqueue_trial({"x": 1})

    save_note(view_of(file), get_note(view_of(file)) + "On the study.")
    save_note(trial_in(file, 1), "On a trial.")
    view_of(file).set_user_attr("owner", "Ann")
    began = view_of(file).trials[0].datetime_start
    if not during:
        add()
    study, _ = resume(file, 6, add if during else lambda number: None)
    assert pipelines(view_of(file)) == described(study)
    assert view_of(file).trials[0].datetime_start == began
    assert view_of(file).user_attrs["owner"] == "Ann"
    assert get_note(view_of(file)).endswith("On the study.")
    assert get_note(trial_in(file, 1)).endswith("On a trial.")
    aside = view_of(file, "clinic (added trials 1)").trials
    assert len(aside) == 3 and aside[0].values == [0.1, 0.9]
    assert "clinic (added trials 1)" in caplog.text


def test_a_renamed_view_is_traced_to_its_study_and_made_again(file):
    storage, old = optuna_storage(Database(file)), view_of(file)
    new = optuna.create_study(storage=storage, study_name="new", directions=old.directions)
    new.add_trials(old.trials)  # These steps are the dashboard's.
    for name, value in old.user_attrs.items():
        new.set_user_attr(name, value)
    delete(file)
    assert [renamed_from(Database(file), name) for name in ("new", "other")] == ["clinic", None]
    study, _ = resume(file, 4)
    assert pipelines(view_of(file)) == described(study)
    assert len(view_of(file, "new").trials) == 3


def test_somebody_elses_study_is_left_alone_and_the_search_goes_on(file, caplog):
    delete(file)
    storage = optuna_storage(Database(file))
    theirs = optuna.create_study(storage=storage, study_name="clinic")
    theirs.add_trial(optuna.trial.create_trial(value=1.0))
    study, in_memory = resume(file, 5)
    assert pipelines(in_memory) == described(study) and len(study.trials) == 5
    assert [trial.value for trial in view_of(file).trials] == [1.0]
    assert caplog.text.count("Another Optuna study") == 1


@pytest.mark.parametrize(
    "part", ["mirror.optuna_trial", "view.optuna_storage", "view.withdraw", "view.publish"]
)
def test_no_failure_of_the_view_stops_a_search(file, part, monkeypatch, caplog):
    def fail(*arguments):
        raise ZeroDivisionError("on purpose")

    with monkeypatch.context() as patch:
        patch.setattr(f"pcos_automl.study.dashboard.{part}", fail)
        assert len(resume(file, 5)[0].trials) == 5
    assert caplog.text.count("on purpose") == 1
    study, _ = resume(file, 5)
    assert pipelines(view_of(file)) == described(study)


def test_a_ctrl_c_inside_the_view_still_stops_the_search(file, monkeypatch):
    def interrupted(*arguments):
        raise ImportError("initialization failed") from KeyboardInterrupt()

    monkeypatch.setattr("pcos_automl.study.dashboard.view.withdraw", interrupted)
    with pytest.raises(KeyboardInterrupt):
        resume(file, 5)


def test_a_format_1_view_is_brought_up_to_date(tmp_path):
    file, released = tmp_path / "old.db", Path(__file__).parents[2] / "formats/1/default.db.gz"
    file.write_bytes(gzip.decompress(released.read_bytes()))
    before = view_of(file, "cohort").trials
    _, after = resume(file, len(before))
    assert [trial.values for trial in after.trials] == [trial.values for trial in before]
    assert all("roc_auc" in trial.user_attrs["search scores"] for trial in after.trials)
    assert after.metric_names == ["log_loss (search score)", "stability (search score)"]
