from dataclasses import replace

import numpy as np

from pcos_automl.search.choice import best_by_count, pareto_front
from pcos_automl.search.race import allowed_gap, find_rival
from pcos_automl.search.settings import Goal
from tests.cohorts import cohort
from tests.search.test_invariants import run
from tests.search.trials import additive, scored

HISTORY = [
    scored(0, 0.30, 0.2, 30),
    scored(1, 0.32, 0.8, 10),
    additive(scored(2, 0.35, 0.5, 4)),
    replace(scored(3, 0.10, 1.0, 1), state="pruned"),
]


def test_the_rival_is_the_weaker_of_the_best_as_stable_and_the_best_as_small():
    def rival(stability, features):
        found = find_rival(scored(9, 0, stability, features), HISTORY)
        return found and found.number

    assert [rival(0.1, 30), rival(0.7, 30), rival(0.1, 10), rival(0.7, 5)] == [0, 1, 1, 2]
    assert rival(0.9, 30) is None and rival(0.1, 3) is None


def test_an_additive_or_a_cheap_trial_is_held_to_its_own_kind():
    assert find_rival(additive(scored(9, 0, 0.1, 30)), HISTORY).number == 2
    priced = [replace(trial, price=50 - 10 * trial.number) for trial in HISTORY]
    assert find_rival(scored(9, 0, 0.1, 30, price=45), priced).number == 1
    assert find_rival(scored(9, 0, 0.1, 30, price=5), priced) is None


def test_the_allowed_gap_is_a_quantile_of_that_rounds_gaps_and_never_negative():
    history = [scored(at, 0.3, 0, 1, gaps=(at / 100, -1.0)) for at in range(11)]
    history.append(scored(11, 0.3, 0, 1, gaps=(None,)))
    assert allowed_gap(history, 0, 0.5) == 0.05
    assert allowed_gap(history, 1, 0.5) == 0
    assert allowed_gap(history[:3], 0, 0.5) == np.inf


def test_pruning_spares_the_front():
    goals = [Goal(40, estimate="none")]
    pruned, whole = (
        run(cohort(300), goals, proposals="random", pruning=on) for on in (True, False)
    )
    assert [t.recipe for t in pruned.trials] == [t.recipe for t in whole.trials]
    assert pruned.counts()["pruned"] >= 10
    for front in (pareto_front, best_by_count):
        assert all(pruned.trials[t.number].state == "complete" for t in front(whole.trials))
