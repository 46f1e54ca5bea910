"""A risk is right for what is known about the patient, or it is not given."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics import log_loss

from pcos_automl import Recipe, RecipeClassifier, Step
from pcos_automl.measures.outcome.calibration import expit
from pcos_automl.pipeline.unknown import Assessor
from pcos_automl.pipeline.unknown_classifier import AveragingClassifier
from pcos_automl.pipeline.unknown_mixture import fit_mixture

LEVELS = (0, 0, 2, 2, 0, 3)
LOGISTIC = Recipe((Step("logistic"),))


def patients(rows, seed, rate=0.33):
    """Two counts that go together and decide most, two symptoms, and two columns of noise."""
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < rate).astype(int)
    counts = rng.poisson(rng.gamma(6, (4 + 6 * y) / 6)[:, None], (rows, 2))
    symptoms = rng.random((rows, 2)) < 0.15 + 0.45 * y[:, None]
    noise = rng.normal(size=rows), rng.integers(3, size=rows)
    return np.column_stack([counts, symptoms, *noise]).astype(float), y


def blanked(X, columns):
    return np.where(np.isin(np.arange(X.shape[1]), columns), np.nan, X)


@pytest.fixture(scope="module")
def averaging():
    return AveragingClassifier(RecipeClassifier(LOGISTIC, LEVELS)).fit(*patients(500, 0))


@pytest.mark.parametrize("unknown", [[0], [0, 1], [2, 3], [0, 1, 2]])
def test_risks_are_as_good_as_those_of_a_model_without_the_columns(averaging, unknown):
    (X, y), (new, outcomes) = patients(500, 0), patients(3000, 1)
    rest = [at for at in range(len(LEVELS)) if at not in unknown]
    without = RecipeClassifier(LOGISTIC, [LEVELS[at] for at in rest]).fit(X[:, rest], y)
    risks = averaging.predict_proba(blanked(new, unknown))[:, 1]
    assert risks.mean() == pytest.approx(outcomes.mean(), abs=0.04)
    assert log_loss(outcomes, risks) < 1.1 * log_loss(outcomes, without.predict_proba(new[:, rest]))


def test_a_complete_row_keeps_its_risk(averaging):
    X = patients(50, 2)[0]
    assert (averaging.predict_proba(X) == averaging.classifier_.predict_proba(X))[:, 1].all()


def test_what_is_withheld_and_what_would_settle_it(averaging):
    n = np.nan
    rows = {
        "nothing": [n, n, n, n, n, n],
        "only noise": [n, n, n, n, 0.3, 1],
        "both symptoms": [n, n, 1, 1, 0.3, 1],
        "no symptom": [n, n, 0, 0, 0.3, 1],
        "one count": [14, n, 1, 0, n, n],
    }
    X, assessor = np.array(list(rows.values())), averaging.assessor()
    found = assessor.assess(X)
    assert found.withheld.tolist() == [True, True, False, False, False]
    assert found.risks[0] == pytest.approx(patients(500, 0)[1].mean(), abs=0.03)
    assert found.risks[2] > 0.7 > 0.2 > found.risks[3]
    assert set(assessor.most_needed(X[:2])) <= {0, 1}


@pytest.mark.parametrize("rate", [0.04, 0.33, 0.9])
def test_sparse_gaps_withhold_few_rows_and_an_idle_column_settles_none(rate):
    fitted = AveragingClassifier(RecipeClassifier(LOGISTIC, LEVELS)).fit(*patients(1500, 3, rate))
    X = patients(500, 4, rate)[0]
    sparse = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    assert fitted.assessor().assess(sparse).withheld.mean() < 0.03
    assert fitted.assessor().assess(blanked(X, [0, 1, 2, 3, 5])).withheld.mean() > 0.9


@given(st.integers(0, 10_000))
def test_a_row_alone_gets_what_it_gets_in_a_batch(averaging, seed):
    X = patients(12, seed)[0]
    X[np.random.default_rng(seed).random(X.shape) < 0.4] = np.nan
    assessor = averaging.assessor()
    together, alone = assessor.assess(X), assessor.assess(X[5:6])
    assert alone.risks[0] == pytest.approx(together.risks[5], abs=1e-12)
    assert alone.withheld[0] == together.withheld[5]


def test_only_a_column_that_was_often_empty_is_left_to_the_pipeline(averaging):
    X, y = patients(300, 5)
    X[::3, 0], X[:5, 1] = np.nan, np.nan
    mixture = clone(averaging).fit(X, y).mixture_
    rows = np.vstack([blanked(X[7:8], [0]), blanked(X[7:8], [1]), blanked(X[7:8], range(6))])
    assert mixture.unknown(rows).sum(axis=1).tolist() == [0, 1, 6]


@given(st.integers(0, 10_000), st.integers(6, 90), st.floats(0, 0.9))
def test_any_small_table_gives_finite_risks(seed, rows, empty):
    rng = np.random.default_rng(seed)
    X, y = patients(rows, seed)
    y[:2], X[:, 4] = (0, 1), 7.0
    X[rng.random(X.shape) < empty] = np.nan
    mixture = fit_mixture(X, y, LEVELS)
    assessor = Assessor(mixture, lambda rows: expit(np.nansum(rows, axis=1) / 10))
    assert np.isfinite(mixture.completions).all()
    assert np.isfinite(assessor.assess(X).risks).all()
    assert mixture.shares @ mixture.outcomes == pytest.approx(y.mean())


def test_the_mixture_gives_no_patient_away():
    X, y = patients(300, 6)
    X[0, 4], X[0, 5] = 5052, 3
    mixture = fit_mixture(X, y, (*LEVELS[:5], 4))
    assert (mixture.shares * len(y)).min() >= 9
    assert mixture.completions.max() < 100
    alone = np.full((1, 6), np.nan)
    alone[0, 5] = 3
    assert mixture.class_weights(alone)[0] == pytest.approx(mixture.shares, abs=0.002)
