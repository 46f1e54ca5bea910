from dataclasses import replace

import numpy as np
import pytest

from pcos_automl.errors import StudyError
from pcos_automl.measures.intervals import standard_error
from pcos_automl.search.choice import best_by_count, choose, pareto_front
from tests.search.trials import additive, scored

SHORT = additive(scored(0, 0.300, 0.5, 8, preset=True, default_for=("stable", "readable")))
WHOLE = scored(1, 0.296, 0.0, 30, preset=True, default_for=("score",))


def test_the_rules_in_a_space_without_defaults():
    trials = [
        scored(0, 0.300, 0.2, 30),
        scored(1, 0.301, 0.9, 12),
        scored(2, 0.302, 0.9, 8),
        scored(3, 0.302, 0.5, 5),
        scored(4, 0.400, 1.0, 1),
        replace(scored(5, 0.1, 1.0, 1), state="pruned"),
    ]
    assert [choose(trials, rule).number for rule in ("score", "stable", "small")] == [0, 2, 3]
    assert [trial.number for trial in pareto_front(trials)] == [0, 1, 4]
    assert [trial.number for trial in best_by_count(trials)] == [4, 3, 1, 0]


def test_a_shorter_list_may_not_give_up_much_of_a_weak_signal():
    best, stabler = scored(0, 0.300, 0.2, 30), scored(1, 0.302, 0.9, 3)
    chosen = [choose([replace(best, gain=gain), stabler], "stable") for gain in (0.3, 0.01, -0.01)]
    assert [trial.number for trial in chosen] == [1, 0, 0]


def chosen(trials, rules=("stable", "readable", "score")):
    return [choose(trials, rule).number for rule in rules]


def test_the_luckiest_of_many_equal_trials_unseats_no_default():
    luck = 0.005 * np.random.default_rng(0).normal(size=500)
    others = [scored(2 + at, 0.302 + own, 0.5, 8) for at, own in enumerate(luck)]
    assert min(trial.loss for trial in others) < WHOLE.loss - 0.01
    assert chosen([SHORT, WHOLE, *others]) == [0, 0, 1]


def test_a_clear_gain_unseats_the_defaults_but_readable_stays_additive():
    assert chosen([SHORT, WHOLE, scored(400, 0.24, 0.5, 8)]) == [400, 0, 400]
    assert chosen([SHORT, WHOLE, additive(scored(400, 0.24, 0.5, 8))]) == [400, 400, 400]


def test_the_same_gain_counts_for_less_among_more_trials():
    error = standard_error(np.subtract(scored(2, 0, 0, 30).jackknife, WHOLE.jackknife))
    early = scored(2, WHOLE.loss - 3 * error, 0.0, 30)
    late = replace(early, number=500)
    assert chosen([SHORT, WHOLE, early], ["score"]) == [2]
    assert chosen([SHORT, WHOLE, late], ["score"]) == [1]


def test_once_the_default_is_clearly_beaten_a_later_trial_needs_a_smaller_lead():
    early = scored(2, 0.24, 0.5, 8)
    error = standard_error(np.subtract(scored(500, 0, 0, 8).jackknife, early.jackknife))
    for lead, expected in ((1, 2), (2, 500)):
        late = scored(500, early.loss - lead * error, 0.5, 8)
        assert chosen([SHORT, WHOLE, early, late], ["stable", "score"]) == [expected] * 2


def test_of_equal_predictions_the_default_rule_takes_the_stabler_cheaper_additive_one():
    default = replace(SHORT, price=60.0)
    twin = replace(default, number=9, default_for=(), preset=False)
    assert chosen([default, twin], ["stable"]) == [0]
    for better in ({"price": 10.0}, {"stability": scored(0, 0, 0.9, 8).stability}):
        assert chosen([default, replace(twin, **better)], ["stable"]) == [9]
    opaque = replace(twin, recipe=WHOLE.recipe, loss=0.299)
    assert chosen([default, opaque], ["stable"]) == [0]


@pytest.mark.parametrize("losses", [(0.300, 0.304), (0.304, 0.300)])
def test_the_default_is_on_the_better_backbone_whatever_their_order(losses):
    def preset(number, loss, backbone):
        trial = scored(number, loss, 0.0, 30, preset=True, default_for=("score",))
        return replace(trial, recipe=replace(trial.recipe, backbone=backbone))

    trials = [preset(0, 0.299, "a"), preset(1, 0.299, "b")]
    trials += [preset(2, losses[0], "a"), preset(3, losses[1], "b")]
    assert choose(trials, "score").loss == 0.300


def test_readable_says_what_it_lacks():
    with pytest.raises(StudyError, match="no completed trial with an additive model"):
        choose([WHOLE], "readable")


def test_a_cheaper_trial_is_on_the_front_although_it_is_worse_otherwise():
    trials = [
        scored(at, 0.3 + at / 10, 0.9 - at / 10, 5, price=p) for at, p in enumerate((50, 1, 2))
    ]
    assert [trial.number for trial in pareto_front(trials)] == [0, 1]
