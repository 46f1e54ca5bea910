from optuna_dashboard import get_note, save_note

from pcos_automl.study.study import Study, open_study
from tests.study.dashboard.views import resume, trial_in, view_of


def test_the_note_gives_the_estimate_and_calls_the_rest_search_scores(file):
    note, estimate = get_note(view_of(file)), open_study(storage=file).estimate
    assert str(estimate.metrics["roc_auc"]) in note and estimate.design() in note
    assert estimate.agreement_verdict() in note and "Tuned penalised" in note
    assert "stability among them, are search scores" in note
    assert r"\<img src=x" in note


def test_a_search_withdraws_the_estimate_and_keeps_the_users_words(file):
    view, mine, seen = view_of(file), "\n\nAsk about the north ward. " * 100, []
    save_note(view, get_note(view) + mine)
    resume(file, 5, lambda number: seen.append(get_note(view)))
    assert len(seen) == 2 and seen[0] == seen[1] and "AUC" not in seen[0]
    note = get_note(view)
    assert "after 5 trials" in note and "no estimate" in note and note.endswith(mine)


def test_only_the_selected_trial_is_marked(file, monkeypatch):
    def marked():
        return [at for at in range(3) if "selected model" in get_note(trial_in(file, at))]

    first = open_study(storage=file).chosen().number
    assert marked() == [first]
    save_note(trial_in(file, first), get_note(trial_in(file, first)) + "Mine.")
    other = (first + 1) % 3
    monkeypatch.setattr(Study, "chosen", lambda study, rule=None: study.trials[other])
    resume(file, 3)
    assert marked() == [other] == [view_of(file).user_attrs["selected trial"]]
    assert get_note(trial_in(file, first)) == "Mine."
