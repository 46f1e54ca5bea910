"""The additive learner, the Gaussian process, and selection by projection."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks

from pcos_automl.components.additive import AdditiveClassifier
from pcos_automl.components.gaussian_process import GaussianProcessClassifier
from pcos_automl.components.posterior import Posterior
from pcos_automl.components.selectors import ProjectionSelector


def sample(truth, rows, seed=0, columns=6):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    return X, (rng.random(rows) < expit(truth(X))).astype(int)


def bent(X):
    return 1.5 * X[:, 0] + 2 * np.abs(X[:, 1]) - 1.6


def crossed(X):
    return X[:, 0] + X[:, 1] + 2 * X[:, 0] * X[:, 1]


def held_out_loss(model, truth, rows=600):
    X, y = sample(truth, 4000, seed=1)
    return log_loss(y, model.fit(*sample(truth, rows)).predict_proba(X))


@parametrize_with_checks([AdditiveClassifier(), GaussianProcessClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_curves_beat_lines_and_the_process_finds_an_interaction():
    assert (
        held_out_loss(AdditiveClassifier(), bent) < held_out_loss(LogisticRegression(), bent) - 0.05
    )
    additive = held_out_loss(AdditiveClassifier(), crossed)
    assert held_out_loss(GaussianProcessClassifier(), crossed) < additive - 0.05


def test_a_table_of_knots_gives_the_additive_model_exactly():
    model = AdditiveClassifier().fit(*sample(bent, 200))
    new = 5 * sample(bent, 50, seed=2)[0]
    curves = map(np.interp, new.T, model.knots_, model.values_)
    assert model.decision_function(new) == pytest.approx(model.intercept_ + sum(curves), abs=1e-12)


def test_a_fit_to_a_references_risks_follows_them_and_not_the_labels():
    X, y = sample(bent, 400)
    risks = expit(-X[:, 3])
    fitted = AdditiveClassifier().fit(X, y, risks).predict_proba(X)[:, 1]
    assert np.abs(fitted - risks).mean() < 0.01


def test_the_process_keeps_no_row_and_no_more_for_a_larger_table():
    X, y = sample(crossed, 300)
    model = GaussianProcessClassifier().fit(X, y)
    points = np.array(list(map(np.interp, X.T, model.knots_, model.places_))).T
    assert np.linalg.norm(points[:, None] - model.centres_, axis=2).min() > 1e-3
    assert len(GaussianProcessClassifier().fit(*sample(crossed, 6000, columns=2)).centres_) <= 151


@pytest.mark.parametrize("columns", [5, 80])
def test_the_posteriors_mode_is_ridge_regressions_in_both_forms(columns):
    X, y = sample(bent, 40, columns=columns)
    posterior = Posterior(X, y.astype(float))
    posterior.climb(np.full(columns, 0.5))
    ridge = LogisticRegression(C=0.5, tol=1e-10).fit(X, y)
    assert posterior.weights[1:] == pytest.approx(ridge.coef_[0], abs=0.005)


def test_projection_finds_a_bent_column_and_stops_by_itself():
    X, y = sample(bent, 500, columns=20)
    X[:, 2] = X[:, 0] + 0.5 * X[:, 2]  # Related to the outcome, but it adds nothing.
    assert list(ProjectionSelector(retained=0.85).fit(X, y).get_support(indices=True)) == [0, 1]
    assert ProjectionSelector(k=7).fit(X, y).get_support().sum() == 7
