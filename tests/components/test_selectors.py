import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import pcos_automl
from pcos_automl import PPCAImputer, Recipe, Step
from pcos_automl.components import selectors
from pcos_automl.components.registry import SELECTORS
from pcos_automl.components.robust import robust_copy
from pcos_automl.components.selectors._eels import forage
from pcos_automl.data.demo import demo_dataset
from pcos_automl.engine.lanes import InlineLane
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.pipeline.crossfit import stability
from pcos_automl.pipeline.plan import make_plan
from pcos_automl.pipeline.tasks import Workbench

PUBLIC = [getattr(pcos_automl, name) for name in selectors.__all__ if name != "RankingSelector"]
SUPERVISED = [name for name, entry in SELECTORS.items() if entry.path and name != "pca_ranking"]
COSTLY = ("forest", "rfe_forest", "rfe_extra_trees", "ensemble_wrapper")


def planted(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    X = rng.normal(size=(rows, columns))
    X[:, -3:] += 1.5 * y[:, None]
    return X, y


@pytest.mark.parametrize(
    "estimator",
    [
        pytest.param(kind, marks=[pytest.mark.slow] * ("Wrapper" in kind.__name__))
        for kind in [*PUBLIC, PPCAImputer]
    ],
)
def test_scikit_learn_checks(estimator):
    results = check_estimator(estimator(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("name", SUPERVISED)
def test_planted_columns_come_first_in_a_wide_table_with_a_typo(name):
    X, y = planted(160, 400)
    X[0, -1], X[1, -2] = 5052, np.nan
    order = SELECTORS[name].build({}, 0).fit(X, y).order_
    assert sorted(order) == list(range(400))
    assert set(order[:10]) >= {397, 398, 399}


def test_a_selector_keeps_a_dataframes_names():
    X, y = planted(100, 6)
    frame = pd.DataFrame(X, columns=list("abcdef"))
    pipeline = make_pipeline(pcos_automl.MRMRSelector(3), LogisticRegression())
    pipeline.set_output(transform="pandas").fit(frame, np.array(["no", "yes"])[y])
    assert list(pipeline[-1].feature_names_in_) == ["d", "e", "f"]


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in COSTLY)) for name in SUPERVISED]
)
def test_stability_is_near_zero_without_signal(name):
    found = []
    for seed in range(4):
        dataset = demo_dataset(300, seed, signal=0)
        recipe, plan = Recipe((), selector=Step(name)), make_plan(dataset, seed)
        works = [stability(recipe, plan, count) for count in (3, 10, 20, 30)]
        results = Scheduler([InlineLane(Workbench(dataset))]).finish(works)
        found += [result.corrected for result in results]
    assert abs(np.mean(found)) < 0.1


def test_anova_is_scikit_learns_f():
    X, y = planted(80, 6)
    expected = f_classif(robust_copy(X, [0] * 6), y)[0]
    assert pcos_automl.AnovaSelector().fit(X, y).scores_ == pytest.approx(expected)


def test_relieff_is_skrebates():
    from skrebate import ReliefF

    X, y = planted(60, 6)
    expected = ReliefF(n_neighbors=10).fit(robust_copy(X, [0] * 6), y).feature_importances_
    assert pcos_automl.ReliefFSelector(debias=False).fit(X, y).scores_ == pytest.approx(
        expected, abs=1e-6
    )


def test_mrmr_passes_over_a_copy():
    X, y = planted(300, 6)
    X[:, 5] += 0.4 * y
    X[:, 0] = X[:, 5]
    assert set(pcos_automl.AnovaSelector().fit(X, y).order_[:2]) == {0, 5}
    assert set(pcos_automl.MRMRSelector().fit(X, y).order_[:2]) != {0, 5}


def test_each_intersection_of_an_ensemble_is_a_prefix():
    fitted = pcos_automl.EnsembleFilterSelector().fit(*planted(100, 20))
    for threshold in (5, 10, 15):
        agreed = np.flatnonzero((fitted.member_rankings_ <= threshold).all(axis=0))
        assert set(fitted.order_[: len(agreed)]) == set(agreed)


def test_eels_find_a_shifted_minimum():
    def sphere(positions):
        return ((positions - np.linspace(-50, 50, 10)) ** 2).sum(axis=1)

    for seed in range(5):
        rng = np.random.default_rng(seed)
        assert forage(sphere, 10, (-100, 100), eels=30, sweeps=200, rng=rng)[1][0] < 10
