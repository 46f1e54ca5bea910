"""The weighted average of base learners' scores."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from pcos_automl.components.weighted_average import WeightedAverage
from pcos_automl.errors import OptionError
from pcos_automl.measures.outcome.calibration import expit


def opinions(rows, weights, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(rows, len(weights))) * 2
    return scores, (rng.random(rows) < expit(scores @ weights - 0.5)).astype(int)


def test_many_rows_give_a_logistic_regressions_weights():
    scores, labels = opinions(20_000, [0.7, 0.2, 0.1])
    ours, free = WeightedAverage().fit(scores, labels), LogisticRegression(C=np.inf)
    expected = free.fit(scores, labels).decision_function(scores)
    assert ours.decision_function(scores) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_a_harder_pull_draws_the_weights_together(seed):
    scores, labels = opinions(80, [0.8, 0.2, 0.0], seed)
    spreads = [WeightedAverage(pull).fit(scores, labels).weights_.std() for pull in (0, 8, 1e5)]
    assert spreads[0] > spreads[1] > 0.01 > spreads[2]


def test_a_learner_that_looks_reversed_is_ignored_and_never_reversed():
    weights = WeightedAverage().fit(*opinions(500, [0.8, -0.5])).weights_
    assert 0 < weights[1] < 0.01 < weights[0]


def test_scores_that_separate_the_classes_give_no_certainty():
    labels = np.arange(20) % 2
    scores = np.column_stack([labels - 0.5] * 2)
    assert np.abs(WeightedAverage().fit(scores, labels).decision_function(scores)).max() < 3


def test_a_negative_pull_is_refused():
    with pytest.raises(OptionError, match="at least 0"):
        WeightedAverage(-1).fit(*opinions(50, [1.0]))
