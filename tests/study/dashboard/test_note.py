from optuna_dashboard import get_note, save_note

from pcos_automl.study.study import open_study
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


def test_only_the_selected_trial_is_marked(file):
    first = open_study(storage=file).chosen().number
    save_note(trial_in(file, first), get_note(trial_in(file, first)) + "Mine.")
    chosen = set()
    for rule in ("score", "small"):
        number = resume(file, 6, choose=rule)[0].chosen().number
        marked = [at for at in range(6) if "selected model" in get_note(trial_in(file, at))]
        assert marked == [number] == [view_of(file).user_attrs["selected trial"]]
        chosen.add(number)
    assert chosen != {first}
    assert get_note(trial_in(file, first)).endswith("Mine.")
