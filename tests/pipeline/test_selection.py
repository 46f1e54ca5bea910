"""Required columns, columns that count as one feature, prices and stability."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcos_automl import Recipe, RecipeClassifier, Step, jensen_shannon_stability
from pcos_automl.errors import DataError
from pcos_automl.measures.stability import paired_set_stability
from pcos_automl.pipeline.crossfit import stability
from pcos_automl.pipeline.plan import make_plan
from pcos_automl.pipeline.selection import Candidates, Ranking, price_of
from tests.cohorts import cohort, finish

ANOVA = Recipe((Step("logistic"),), selector=Step("anova"), feature_count=2)


def frame():
    y = np.arange(80) % 2
    values = np.random.default_rng(0).normal(size=(80, 4)) + np.outer(y, [3, 2, 1, 0])
    return pd.DataFrame(values, columns=list("abcd")), y


def test_a_required_column_stays_out_of_the_stability():
    dataset = cohort()
    recipe = Recipe((), selector=Step("anova"), feature_count=2, required=("a", "yes"))
    assert finish(dataset, stability(recipe, make_plan(dataset, 0), 2)).corrected == 0
    free = replace(recipe, feature_count=3)
    assert finish(dataset, stability(free, make_plan(dataset, 0), 3)).corrected > 0.7


def test_a_frames_columns_are_checked_by_name_and_a_required_one_is_kept():
    X, y = frame()
    model = RecipeClassifier(replace(ANOVA, required=("d",))).fit(X, y)
    assert list(X.columns[model.columns_]) == ["a", "d"]
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(X[list("dcba")])
    with pytest.raises(DataError, match="requires 'd'"):
        RecipeClassifier(replace(ANOVA, required=("d",))).fit(X.to_numpy(), y)


def test_the_parts_of_one_column_are_kept_together_and_count_once():
    X, y = frame()
    model = RecipeClassifier(ANOVA, names=("pressure", "b", "c", "pressure")).fit(X.to_numpy(), y)
    assert list(model.columns_) == [0, 1, 3]


def test_a_budget_passes_over_a_dear_test_and_pays_once_for_a_shared_one():
    X, y = frame()
    prices = (("scan", 50, ("a",)), ("blood", 10, ("b", "c")), ("form", 1, ("d",)))
    kept = {
        budget: "".join(
            X.columns[
                RecipeClassifier(replace(ANOVA, prices=prices, budget=budget)).fit(X, y).columns_
            ]
        )
        for budget in (1, 10, 51, 60)
    }
    assert kept == {1: "d", 10: "bc", 51: "ad", 60: "ab"}


@given(
    st.permutations(range(6)),
    st.lists(st.integers(0, 9), min_size=4, max_size=4),
    st.integers(0, 30),
)
def test_what_a_budget_buys_never_costs_more(order, amounts, budget):
    prices = tuple(zip("wxyz", amounts, ("ab", "bc", "de", "f"), strict=True))
    bought = Candidates("abcdef", [], prices).affordable(Ranking(np.array(order), 6), budget)
    assert price_of(np.array(list("abcdef"))[bought], prices) <= budget


@given(st.permutations(range(1, 10)), st.permutations(range(1, 10)), st.integers(1, 8))
def test_the_paired_stability_is_the_corrected_set_form(first, second, k):
    quick = paired_set_stability(np.array([first]) <= k, np.array([second]) <= k)
    assert quick[0] == pytest.approx(
        jensen_shannon_stability([first, second], k, corrected=True), abs=1e-6
    )


def test_a_whole_number_and_a_share_are_different_settings():
    one, every = (
        Step("random_forest", {"max_features": 1}),
        Step("random_forest", {"max_features": 1.0}),
    )
    assert len({one, every, Step("random_forest", {"max_features": 1})}) == 2
