from dataclasses import replace

import numpy as np
import pytest
from optuna.distributions import CategoricalDistribution

from pcos_automl.components.registry import Step
from pcos_automl.errors import DataError
from pcos_automl.measures.folds import assign_folds
from pcos_automl.papers.definition import Selection, Stacking, Training, Tuning
from pcos_automl.papers.experiment import Method
from pcos_automl.papers.protocol import split_rows
from pcos_automl.papers.workers import open_workers
from pcos_automl.pipeline.classifier import RecipeClassifier
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.pipeline.tasks import unpack

MEDIAN, SMOTE, SMOTEENN = Step("median"), Step("smote"), Step("smoteenn")
REMOVAL = Step("iqr_removal", {"factor": 1.5})
TOP_3 = Selection(selector="anova", count=3)
LEARNERS = ("logistic", "knn", "naive_bayes")


def finish(cohort, work):
    with open_workers(cohort) as workers:
        return workers.gather([work])[0]


def predict(cohort, protocol, steps, model, selection=TOP_3, seed=0, tuned=True):
    training = Training(stacking=Stacking(learners=LEARNERS), tuning=Tuning(trials=5))
    ranges = {"knn": {"n_neighbors": CategoricalDistribution([1, 5, 15])}} if tuned else {}
    method = Method(cohort, steps, selection, training, ranges)
    return finish(cohort, method.score([model], protocol, (0, 1), seed))[model].predictions


def split(cohort, protocol, steps, tenths=(0, 1), inner_folds=5):
    return finish(cohort, split_rows(cohort, protocol, steps, tenths, inner_folds, 0))


def held_out(cohort, *arguments):
    tested = unpack(split(cohort, "leak_free", *arguments).outer.test)
    return np.isin(np.arange(len(cohort.labels)), tested)


@pytest.mark.parametrize(
    ("steps", "selection"),
    [
        ((MEDIAN, SMOTEENN), TOP_3),
        ((Step("ppca"), Step("iqr"), Step("zscore"), SMOTE), Selection(selector="eefoa")),
        ((Step("mean"), REMOVAL, SMOTE), Selection(selector="ensemble_filter", threshold=3)),
        ((Step("zero"), SMOTE, Step("minmax")), Selection(selector="pca_projection", count=3)),
    ],
)
def test_a_leak_free_prediction_ignores_the_other_test_rows(make_cohort, steps, selection):
    cohort = make_cohort(signal=1.5)
    held = np.flatnonzero(held_out(cohort, steps))
    values = cohort.values.copy()
    values[held[5:]] = values[held[5:]] * 50 + 100
    before, after = (
        predict(each, "leak_free", steps, "stack:logistic", selection)
        for each in (cohort, replace(cohort, values=values))
    )
    assert len(before.risks) == len(held)
    np.testing.assert_allclose(before.risks[:5], after.risks[:5], atol=1e-12)
    assert not np.allclose(before.risks[5:], after.risks[5:])


def test_only_resampling_first_finds_signal_in_noise(make_cohort):
    cohort, steps = make_cohort(rows=400), (MEDIAN, SMOTEENN)

    def balanced_accuracy(protocol):
        runs = [predict(cohort, protocol, steps, "knn", Selection(), seed) for seed in range(5)]
        return np.mean([(p.decisions == c)[p.labels == c].mean() for p in runs for c in (0, 1)])

    assert balanced_accuracy("as_published") > 0.8
    assert balanced_accuracy("leak_free") == pytest.approx(0.5, abs=0.08)


def test_only_the_leak_free_split_keeps_patients_together(make_cohort):
    cohort = make_cohort(rows=80, visits=3, missing=0)

    def shared(part):
        train, _, test = part.matrices(cohort)
        return {*map(bytes, train)} & {*map(bytes, test)}

    safe = split(cohort, "leak_free", (MEDIAN, SMOTE))
    assert not any(shared(part) for part in (safe.outer, *safe.inner))
    assert shared(split(cohort, "as_published", (MEDIAN, SMOTE)).outer)


def test_leak_free_inner_folds_score_each_real_training_row_once(make_cohort):
    cohort = make_cohort(missing=0)
    design = (MEDIAN, SMOTE), (0, 1, 2), 3
    inner, held = split(cohort, "leak_free", *design).inner, held_out(cohort, *design)
    scored = [bytes(row) for part in inner for row in part.matrices(cohort)[2]]
    assert sorted(scored) == sorted(map(bytes, cohort.values[~held]))
    assert held.sum() == 60


def test_a_leak_free_stack_is_the_search_s_own_estimator(make_cohort):
    cohort, steps = make_cohort(signal=1.0, missing=0), (MEDIAN, Step("zscore"))
    held = held_out(cohort, steps)
    recipe = Recipe(
        tuple(map(Step, LEARNERS)),
        Step("logistic"),
        selector=Step("anova"),
        feature_count=3,
        calibration="none",
        threshold=Step("fixed", {"risk": 0.5}),
    )
    X, y = cohort.values[~held], cohort.labels[~held]
    reference = RecipeClassifier(recipe).fit(X, y, assign_folds(y, None, 5, 0))
    np.testing.assert_allclose(
        predict(cohort, "leak_free", steps, "stack:logistic", tuned=False).risks,
        reference.predict_proba(cohort.values[held])[:, 1],
        atol=1e-6,
    )


@pytest.mark.parametrize("protocol", ["as_published", "leak_free"])
def test_a_preparation_that_empties_a_class_gives_no_outcome(make_cohort, protocol):
    cohort = make_cohort(signal=1000, missing=0)
    cohort = replace(cohort, labels=cohort.labels * (np.arange(200) < 80))
    cohort.values[cohort.labels == 0, 0] %= 1
    method = Method(cohort, (MEDIAN, REMOVAL), TOP_3, Training(), {})
    assert finish(cohort, method.score(["logistic"], protocol, (0, 1), 0)) == {}


def test_a_step_that_fails_is_one_message(make_cohort):
    cohort = make_cohort()
    method = Method(cohort, (), Selection(), Training(), {})  # Nothing fills the empty cells.
    with pytest.raises(DataError, match=r"A step failed.*NaN"):
        finish(cohort, method.score(["logistic"], "leak_free", (0, 1), 0))
