"""What an export takes from its study."""

import json

import pytest

from pcos_automl import PipelineSearch, export_model, open_study
from pcos_automl.cli.export import export
from pcos_automl.model.export import CARD
from pcos_automl.study.export import fit_trial
from tests.model.calculator.cohort import FORMULA, cohort

# One column tells by its spread, which naive Bayes can use and a logistic regression cannot.
SPACE = {
    "selector": ["anova", "none"],
    "feature_count": [1, 2],
    "learners": {"logistic": {}, "naive_bayes": {}},
    "portfolio": [
        {"learners": ["logistic"], "selector": "anova", "feature_count": 2},
        {"learners": ["logistic"], "selector": "anova", "feature_count": 1},
        {"learners": ["naive_bayes"], "selector": "none"},
    ],
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    storage, frame = tmp_path_factory.mktemp("export") / "studies.db", cohort(300)
    X = frame[[FORMULA, "Cycle(R/I)", "smoker", "BMI"]].rename(columns={"BMI": "size"})
    y = frame["sick"].rename("PCOS")
    search = PipelineSearch(trials=3, space=SPACE, choose="score", storage=storage)
    search.set_params(study="first", trials=1, estimate="none").fit(X, y)
    search.set_params(study="second", trials=3, estimate="full").fit(X, y)
    return open_study("second", storage)


def test_each_rule_carries_its_own_estimate_and_another_trial_none(study):
    rules, readable = study.estimate.rules, study.chosen("readable")
    assert rules["readable"].metrics != rules["score"].metrics
    assert fit_trial(study, study.chosen()).manifest.expected == rules["score"].metrics
    for rule in ("readable", None):
        assert fit_trial(study, readable, rule).manifest.expected == rules["readable"].metrics
    (other,) = {0, 1, 2} - {study.chosen(rule).number for rule in rules}
    assert fit_trial(study, study.trial(other)).manifest.expected == {}


def test_the_card_leads_with_the_agreement_and_names_the_criteria(study, tmp_path):
    export_model(study, tmp_path / "model", choose="readable")
    card = (tmp_path / "model" / CARD).read_text("utf-8")
    agreement = f"agree by {study.estimate.rules['readable'].agreement:.2f}"
    assert card.index(agreement) < card.index("That is a search score")
    assert '"Cycle(R/I)" (irregular cycles)' in card


def test_the_command_names_its_study_and_the_way_to_a_calculator(study, tmp_path, capsys):
    options = {"output": tmp_path / "model", "storage": str(study.database.file)}
    export(**options)
    said = capsys.readouterr().out
    assert "Took study second, the latest of 2" in said
    assert "pcos-automl export second --choose readable" in said
    readable, own = (
        study.estimate.rules[r].metrics["roc_auc"].value for r in ("readable", "score")
    )
    assert f"AUC {readable:.3f} against this model's {own:.3f}" in said
    export(**options, as_json=True)
    document = json.loads(capsys.readouterr().out)
    assert (document["study"], document["calculator"]) == ("second", None)
