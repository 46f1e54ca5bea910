import numpy as np

from pcos_automl.explain.activation import activation_map


def test_a_linear_model_gets_its_class_activation_map():
    rng = np.random.default_rng(0)
    departures, weights = rng.normal(size=(6, 5, 5)), rng.normal(size=6)
    found = activation_map(departures, lambda changes: 3 + changes @ weights)
    np.testing.assert_allclose(found, np.tensordot(weights, departures, 1) / 25)


def test_a_step_is_laid_on_the_cells_that_cross_it():
    departures = np.zeros((1, 7, 7))
    departures[0, 1:3, 4:6] = 49 / 4
    found = activation_map(departures, lambda changes: 1.0 * (changes[:, 0] > -0.6))
    assert np.array_equal(found > 0, departures[0] > 0)
