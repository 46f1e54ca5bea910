import json

import optuna
import pytest
from optuna_dashboard import get_note, save_note
from optuna_dashboard._custom_plot_data import get_plotly_graph_objects

from pcos_automl.cli import progress
from pcos_automl.search.settings import Goal, Resources
from pcos_automl.study.dashboard.note import write_note
from pcos_automl.study.dashboard.view import optuna_storage
from pcos_automl.study.study import open_study
from tests.report.clinic import searched


@pytest.fixture
def own_study(study, tmp_path):
    (tmp_path / "copy.db").write_bytes(study.database.file.read_bytes())
    return open_study(storage=tmp_path / "copy.db")


def noted(study):
    storage = optuna_storage(study.database)
    write_note(study, storage)
    return optuna.load_study(study_name=study.name, storage=storage), storage


def figures(view, storage):
    attributes = storage.get_study_system_attrs(storage.get_study_id_from_name(view.study_name))
    return {name: json.loads(text) for name, text in get_plotly_graph_objects(attributes).items()}


def test_the_dashboard_reads_our_note_and_figures(own_study):
    plotly = pytest.importorskip("plotly.graph_objects")
    view, storage = noted(own_study)
    assert str(own_study.estimate.metrics["roc_auc"]) in get_note(view)
    assert r"\<img src=x" in get_note(view)
    drawn = {name: plotly.Figure(figure) for name, figure in figures(view, storage).items()}
    assert drawn["front"].data[-1].y[0] == pytest.approx(own_study.chosen().loss, abs=1e-5)
    assert drawn["features"].layout.xaxis.ticktext[0].startswith("&lt;img")
    assert optuna.get_all_study_names(storage) == [own_study.name]


def test_a_search_withdraws_the_estimate_and_keeps_the_users_words(own_study, monkeypatch):
    view, _ = noted(own_study)
    mine = "\n\nAsk about the north ward. " * 100
    save_note(view, get_note(view) + mine)
    seen = []
    monkeypatch.setattr(progress._Meter, "__call__", lambda *_: seen.append(get_note(view)))
    progress.run_and_show(own_study, Goal(4, estimate="none"), Resources(), as_json=True)
    assert seen and all("AUC" not in note for note in seen)
    note = get_note(view)
    assert "after 4 trials" in note and "no estimate" in note and note.endswith(mine)


def test_without_stability_the_front_is_over_feature_counts(dataset, tmp_path):
    study = searched(dataset, tmp_path / "s.db", 1, "none", stability=False)
    front = figures(*noted(study))["front"]
    assert front["data"][-1]["x"] == [len(study.chosen().features)]
