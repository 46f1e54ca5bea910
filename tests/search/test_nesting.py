"""The outer searches: their budget, their folds, and what the estimate makes of them."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from pcos_automl.components import elastic_net
from pcos_automl.data.dataset import TABLE, Block
from pcos_automl.engine.lanes import InlineLane
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.pipeline.crossfit import cross_fit
from pcos_automl.pipeline.plan import make_plan
from pcos_automl.pipeline.recipe import Recipe, Step
from pcos_automl.pipeline.tasks import Fit, Workbench
from pcos_automl.search import loop
from pcos_automl.search.choice import RULES
from pcos_automl.search.nesting import outer_budget, outer_plans
from pcos_automl.search.settings import Goal
from pcos_automl.serial import to_json
from tests.cohorts import cohort
from tests.search.test_invariants import run


@pytest.mark.parametrize(("trials", "preview"), [(5, 5), (13, 13), (500, 13), (2000, 50)])
def test_the_outer_budget(trials, preview):
    assert outer_budget(trials, "full") == trials
    assert outer_budget(trials, "nested") == preview


def test_six_searches_share_twenty_five_fits():
    dataset, fits = cohort(), []

    class Counting(InlineLane):
        def submit(self, tasks):
            fits.extend(task for task in tasks if isinstance(task, Fit))
            return super().submit(tasks)

    plans = [make_plan(dataset, 0), *outer_plans(dataset, 0)]
    works = [cross_fit(Recipe((Step("logistic"),)), plan) for plan in plans]
    Scheduler([Counting(Workbench(dataset))]).finish(works)
    assert len(fits) == 25


def test_by_default_the_outer_searches_get_every_trial_and_a_preview_says_that_it_is_shorter():
    full, preview = (
        run(cohort(), [goal]).estimate for goal in (Goal(15), Goal(15, estimate="nested"))
    )
    assert (full.outer_trials, preview.outer_trials) == ((15,) * 5, (13,) * 5)
    assert not full.shorter
    assert "shorter search" in preview.caveats()[0]


def test_under_a_time_limit_all_searches_stop_at_the_same_trial(monkeypatch):
    now, ticks = loop.time.monotonic(), count()
    monkeypatch.setattr(loop, "time", type("clock", (), {"monotonic": lambda: now + next(ticks)}))
    timed = run(cohort(), [Goal(time_limit=1500)])
    trials = len(timed.trials)
    assert 2 < trials < 40
    assert timed.estimate.outer_trials == (trials,) * 5
    assert [len(timed.store.trials(at)) for at in range(5)] == [trials] * 5
    assert to_json(timed.estimate) == to_json(run(cohort(), [Goal(trials)]).estimate)


def test_one_set_of_outer_searches_serves_every_rule_and_count():
    study = run(cohort(), [Goal(8)])
    estimate = study.estimate
    assert set(estimate.rules) == set(RULES)
    for rule in ("score", "small"):
        asked = run(cohort(), [Goal(8, choose=rule)])
        assert to_json(estimate.for_rule(rule)) == to_json(asked.estimate)
        np.testing.assert_equal(
            study.store.predictions(rule)[0].risks, asked.store.predictions()[0].risks
        )
    assert len(estimate.by_count) > 1
    for capped in estimate.by_count:
        lists = [*capped.outer_features, study.trials[capped.trial].features]
        assert max(map(len, lists)) <= capped.limit


def test_the_estimate_withholds_and_counts_rows_with_nothing_known():
    dataset = cohort()
    block = dataset.features()
    values = block.values.copy()
    values[[10, 20]] = np.nan
    study = run(replace(dataset, blocks={TABLE: Block(block.columns, values)}), [Goal(2)])
    withheld = study.store.predictions()[0].withheld
    assert withheld[[10, 20]].all()
    assert study.estimate.withheld == withheld.sum() < 10
    assert np.isfinite(study.estimate.metrics["log_loss"].value)
    assert f"leaves out {withheld.sum()} rows" in study.estimate.caveats()[0]


@pytest.mark.parametrize(("mix", "strength"), [(0, 3), (1, 6), (3, 0)])
def test_the_comparators_penalties_are_scikit_learns(mix, strength):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 8)) @ (np.eye(8) + 0.3) * np.arange(1, 9)
    y = (X[:, 0] + rng.logistic(size=200) > 0.5).astype(int)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    C = 1 / (200 * elastic_net.STRENGTHS[strength])
    theirs = LogisticRegression(
        C=C, l1_ratio=elastic_net.MIXES[mix], solver="saga", tol=1e-7, max_iter=5000
    )
    ours = elastic_net.elastic_net_scores(X, y, X)[:, mix * len(elastic_net.STRENGTHS) + strength]
    assert ours == pytest.approx(theirs.fit(Z, y).decision_function(Z), abs=0.02)
