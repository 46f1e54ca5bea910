from dataclasses import replace

import numpy as np

from pcos_automl.pipeline.stages import STAGES
from pcos_automl.search import loop
from pcos_automl.search.proposals import Proposer
from pcos_automl.search.settings import Settings
from pcos_automl.space.definition import load_space
from pcos_automl.space.grid import Grid
from tests.cohorts import cohort
from tests.search.trials import scored

MENU = {
    "sampler": ["none", "random_over", "random_under", "smote"],
    "learners": {"logistic": {"C": {"low": 1e-3, "high": 1e3, "log": True}}},
}


def test_proposals_reach_every_entry_of_the_default_space_and_never_repeat():
    space = load_space("default")
    grid, trials, tried = Grid(space, cohort()), [], set()
    proposer = Proposer(grid, Settings(space), 500)
    for number in range(300):
        params = proposer.propose(number, trials[: loop.horizon(number, 8)], tried)
        recipe = grid.recipe(params)
        tried.add(recipe)
        trials.append(replace(scored(number, 0.3 + number / 1000, 0.5, 3), params=params))
    assert len(tried) == 300
    for key in STAGES:
        steps = [r.learners if key == "learners" else [getattr(r, key)] for r in tried]
        assert {step.name for some in steps for step in some} == set(space.choices(key))


def test_tpe_learns_what_scores_well():
    space = load_space({"learners": {"logistic": {"C": {"low": 1e-3, "high": 1e3, "log": True}}}})
    proposer, trials = Proposer(Grid(space, cohort()), Settings(space), 500), []
    for number in range(60):
        params = proposer.propose(number, trials, set())
        miss = abs(np.log10(params["base.logistic.C"]) - 2)
        trials.append(replace(scored(number, miss, 0, 3), params=params))
    assert np.median([trial.loss for trial in trials[30:]]) < 0.7


def share_without_sampler(space, loss):
    space = load_space(space)
    proposer, trials = Proposer(Grid(space, cohort()), Settings(space), 500), []
    noise = 0.001 * np.random.default_rng(0).normal(size=100)
    for number in range(100):
        params = proposer.propose(number, trials, set())
        trials.append(replace(scored(number, loss(params) + noise[number], 0, 3), params=params))
    return np.mean([trial.params["sampler"] == "none" for trial in trials[40:]])


def test_a_favoured_entry_gets_most_turns_until_the_evidence_is_against_it():
    favouring = MENU | {"favoured": {"sampler": "none"}}
    assert share_without_sampler(MENU, lambda params: 0.3) < 0.45
    assert share_without_sampler(favouring, lambda params: 0.3) > 0.6
    assert share_without_sampler(favouring, lambda p: 0.3 - 0.02 * (p["sampler"] == "smote")) < 0.25
