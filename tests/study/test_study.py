from dataclasses import replace

import numpy as np
import optuna
import pandas as pd
import pytest

from pcos_automl import PipelineSearch, demo_frame
from pcos_automl.errors import DataError, OptionError
from pcos_automl.measures.outcome.metrics import OBJECTIVES, as_loss
from pcos_automl.search import loop
from pcos_automl.search.estimate import Site
from pcos_automl.search.settings import Goal
from pcos_automl.study.export import fit_trial
from tests.cohorts import TINY_SPACE, cohort
from tests.faults.studies import search as search_in
from tests.search.test_invariants import run


@pytest.mark.parametrize(
    ("metric", "blind"),
    [("roc_auc", 0.5), ("mcc", 0.0), ("balanced_accuracy", 0.5), ("average_precision", None)],
)
def test_a_trials_gain_is_over_knowing_nothing(tmp_path, metric, blind):
    (trial,) = search_in(tmp_path / "s.db", 1, metric=metric).trials
    blind = cohort().labels.mean() if blind is None else blind
    assert trial.gain == pytest.approx(trial.metrics[metric] - blind)


@pytest.mark.parametrize("metric", OBJECTIVES)
def test_each_metric_is_optimised_the_right_way_up(metric):
    study = run(
        cohort(), [Goal(5, choose="score", estimate="none")], metric=metric, stability=False
    )
    scores = [trial.metrics[metric] for trial in study.trials if trial.state == "complete"]
    best = min(scores) if metric in ("log_loss", "brier") else max(scores)
    assert study.chosen().loss == as_loss(metric, best)
    assert study.chosen().stability is None


def test_a_small_space_is_used_up_and_not_repeated():
    study = run(cohort(), [Goal(50, estimate="none")], space={"learners": ["logistic", "knn"]})
    assert len(study.trials) == 3


def test_a_costly_recipe_is_pruned_with_its_reason(monkeypatch):
    monkeypatch.setattr(loop, "cost_limit", lambda rows, width: 1.0)
    space = {"learners": {"logistic": {}, "random_forest": {"n_estimators": 300}}}
    trials = run(cohort(), [Goal(3, estimate="none")], space=space).trials
    assert [trial.state for trial in trials] == ["complete", "pruned", "pruned"]
    assert "predicted to cost" in trials[1].reason


def test_an_estimate_is_shown_only_for_what_it_estimates():
    study = run(cohort(), [Goal(6)])
    assert study.estimate.outer_trials == (6,) * 5
    picks = [study.chosen(rule) for rule in study.estimate.rules]
    other = next(t for t in study.trials if t.state == "complete" and t not in picks)
    assert fit_trial(study, study.chosen()).manifest.origin.estimate == study.estimate.metrics
    assert fit_trial(study, other).manifest.origin.estimate is None

    study.store.add_trials([(-1, replace(other, number=6), None)])
    assert type(study)(study.database, study.name).estimate is None


def test_extending_a_study_gives_the_estimate_of_an_unbroken_one():
    extended, unbroken = run(cohort(), [Goal(2), Goal(5)]), run(cohort(), [Goal(5)])
    assert extended.estimate.trials == 5
    assert extended.estimate == unbroken.estimate


def test_sites_are_left_out_one_at_a_time():
    frame = demo_frame(300).assign(clinic=np.array(["north", "south", "east"])[np.arange(300) % 3])
    y = frame.pop("PCOS (Y/N)")
    search = PipelineSearch(2, space=TINY_SPACE, site="clinic", sensitivity=0.95).fit(frame, y)
    sites = search.estimate_["sites"]
    assert sorted((site["name"], site["rows"]) for site in sites) == [
        ("east", 100),
        ("north", 100),
        ("south", 100),
    ]
    assert "clinic" not in search.selected_features_
    assert search.estimate_["sensitivity"]["value"] > 0.88


def test_rows_that_another_site_repeats_are_not_trained_on():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(150, 8))).add_prefix("m").assign(y=rng.random(150) < 0.5)
    frame = pd.concat([noise[:100].assign(clinic="north"), noise[50:].assign(clinic="south")])
    memoriser = {"learners": {"knn": {"n_neighbors": 5, "weights": "distance"}}}
    search = PipelineSearch(1, space=memoriser, site="clinic", keep="resampled")
    y = frame.pop("y")
    assert search.fit(frame, y).estimate_["roc_auc"]["value"] < 0.65
    with pytest.raises(DataError, match="no copies of its own"):
        search.fit(frame[50:150], y[50:150])


def test_optuna_sees_the_same_front_with_named_objectives():
    frame = demo_frame(200)
    search = PipelineSearch(12, space=TINY_SPACE, estimate="none").fit(
        frame, frame.pop("PCOS (Y/N)")
    )
    study = search.study_
    assert study.metric_names == ["log_loss (search score)", "stability (search score)"]
    assert {tuple(t.values) for t in study.best_trials} == {
        (p["score"], p["stability"]) for p in search.pareto_front_
    }
    done = study.get_trials(states=[optuna.trial.TrialState.COMPLETE])[-1].user_attrs
    assert {"roc_auc", "mcc", "stability_raw", "stability_nogueira"} < set(done["search scores"])
    assert done["features"] and done["recipe"]["learners"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "auc"}, "--metric must be one of"),
        ({"trials": 0}, "--trials must be"),
        ({"sensitivity": 90}, "such as 0.9"),
        ({"space": "nowhere"}, "There is no space"),
        ({"max_features": 1, "require": ["BMI", "Blood Group"]}, "--max-features is below"),
        ({"require": "Patient File No."}, "is no feature: identifier"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    frame = demo_frame(100)
    with pytest.raises(OptionError, match=message):
        PipelineSearch(**options).fit(frame, frame.pop("PCOS (Y/N)"))


def test_an_estimate_says_when_time_or_a_one_sided_site_limits_it():
    estimate = replace(run(cohort(), [Goal(2)]).estimate, withheld=0)
    assert estimate.caveats() == []
    sites = (Site("cases", 90, 90, {}), Site("mixed", 8, 3, {}))
    late, lopsided = replace(estimate, trials=9, cut_short=True, sites=sites).caveats()
    assert "2 trials in each, where the study has 9" in late
    assert "8 rows only" in lopsided and "cases" in lopsided and "mixed" not in lopsided
