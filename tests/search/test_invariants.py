"""No leak, an exact fast path, a fixed sequence of trials, and a model that needs only its list."""

from dataclasses import replace

import numpy as np
import pytest

from pcos_automl import DataOptions, PipelineSearch, Recipe, RecipeClassifier, Step, demo_frame
from pcos_automl.data.dataset import TABLE, Block
from pcos_automl.engine.lanes import InlineLane
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.errors import DataError
from pcos_automl.pipeline.crossfit import cross_fit
from pcos_automl.pipeline.plan import make_plan
from pcos_automl.pipeline.tasks import Fit, Workbench
from pcos_automl.search import nesting
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.serial import to_json
from pcos_automl.space.definition import load_space
from pcos_automl.study.database import MEMORY, Database
from pcos_automl.study.run import run_study
from pcos_automl.study.study import begin_study
from tests.cohorts import TINY_SPACE, cohort, finish

LOGISTIC, TREE = Step("logistic"), Step("decision_tree", {"max_depth": 3})
RECIPES = [
    Recipe(
        (LOGISTIC, Step("knn"), Step("svm")),
        meta=TREE,
        imputer=Step("ppca"),
        outliers=Step("iqr"),
        sampler=Step("smoteenn"),
        selector=Step("ensemble_filter"),
        feature_count=4,
        required=("kind",),
    ),
    Recipe(
        (TREE, Step("naive_bayes")),
        meta=LOGISTIC,
        scaler=Step("quantile"),
        sampler=Step("adasyn"),
        selector=Step("lasso"),
        feature_count=3,
        rank_after_sampling=True,
        threshold=Step("sensitivity", {"at_least": 0.9}),
    ),
    Recipe((LOGISTIC,), selector=Step("pca_projection"), feature_count=3, augment=True),
    Recipe(
        (Step("additive"), Step("gaussian_process")),
        meta=Step("blend"),
        selector=Step("projection", {"retained": 0.95}),
        feature_count=5,
        calibration="shrunk",
        distilled=True,
        prices=(("dear", 9, ("a",)), ("form", 1, tuple(cohort().features().names[1:]))),
        budget=5,
    ),
]


def run(dataset, goals, *, space=TINY_SPACE, storage=MEMORY, jobs=None, **options):
    settings, database = Settings(load_space(space), **options), Database(storage, create=True)
    for goal in goals:
        study = begin_study(database, None, dataset, settings, goal, DataOptions())
        study, _ = run_study(study, goal, Resources(jobs))
    return study


def plainly(recipe, dataset, folds):
    """Out-of-fold risks and decisions of the plain estimator, fitted fold by fold."""
    block, y = dataset.features(), dataset.labels
    X, extra = np.split(block.values, [len(y)])
    risks, decisions = np.empty((2, len(y)))
    for fold in range(5):
        train = folds != fold
        kept = train[dataset.parents]
        copies = extra[kept], (np.cumsum(train) - 1)[dataset.parents[kept]]
        model = RecipeClassifier(recipe, block.levels, names=block.names)
        model.fit(X[train], y[train], folds=folds[train], copies=copies)
        risks[~train], decisions[~train] = (
            model.predict_proba(X[~train])[:, 1],
            model.predict(X[~train]),
        )
    return risks, decisions


def tampered(dataset, held):
    """Every held row's label flipped, and all but the first one's values and copies replaced."""
    others = np.flatnonzero(held)[1:]
    copies = len(held) + np.flatnonzero(held[dataset.parents])
    values = dataset.features().values.copy()
    values[np.append(others, copies), :6] = 99.0
    block = Block(dataset.features().columns, values)
    return replace(
        dataset, blocks={TABLE: block}, labels=np.where(held, 1 - dataset.labels, dataset.labels)
    )


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_prediction_ignores_its_folds_labels_and_other_rows(recipe):
    dataset = cohort(copies=60)
    plan = make_plan(dataset, 0)
    held = plan.folds == 2
    changed = tampered(dataset, held)
    before = finish(dataset, cross_fit(recipe, plan))
    after = finish(changed, cross_fit(recipe, replace(plan, dataset=changed)))
    first = held.argmax()
    assert (after.risks[first], after.decisions[first]) == (
        before.risks[first],
        before.decisions[first],
    )
    assert not np.allclose(after.risks[~held], before.risks[~held])


def test_an_outer_search_ignores_the_rows_that_score_it(monkeypatch):
    dataset = cohort()
    folds = nesting.outer_folds(dataset, 0)
    monkeypatch.setattr(nesting, "outer_folds", lambda *_: folds)
    before, after = (run(data, [Goal(6)]) for data in (dataset, tampered(dataset, folds == 0)))
    first = (folds == 0).argmax()
    assert to_json(before.store.trials(0)) == to_json(after.store.trials(0))
    assert to_json(before.store.trials(1)) != to_json(after.store.trials(1))
    assert before.store.predictions()[0].risks[first] == after.store.predictions()[0].risks[first]


def test_no_split_parts_a_patient():
    dataset = cohort()
    assert dataset.groups.max() + 1 < len(dataset.groups)
    for plan in [make_plan(dataset, 0), *nesting.outer_plans(dataset, 0)]:
        for rows in [*plan.halves[0], *(plan.folds == fold for fold in range(-1, 5))]:
            assert not set(dataset.groups[rows]) & set(dataset.groups[~rows])


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_fast_path_equals_the_plain_estimator(recipe):
    dataset = cohort(copies=60)
    plan = make_plan(dataset, 0)
    fast = finish(dataset, cross_fit(recipe, plan))
    risks, decisions = plainly(recipe, dataset, plan.folds)
    assert fast.risks == pytest.approx(risks, abs=1e-6)
    assert (fast.decisions == decisions).all()


@pytest.mark.parametrize(
    ("space", "trials"), [(TINY_SPACE, 12), pytest.param("default", 60, marks=pytest.mark.slow)]
)
def test_stored_risks_equal_the_plain_estimators(space, trials):
    dataset = cohort()
    study = run(dataset, [Goal(trials, estimate="none")], space=space)
    assert study.counts()["failed"] == 0
    assert study.counts()["complete"] >= 5
    for trial in study.trials:
        if trial.state == "complete":
            risks, _ = plainly(trial.recipe, dataset, make_plan(dataset, 0).folds)
            assert study.store.risks(trial.number) == pytest.approx(risks, abs=1e-6)


def test_a_stack_costs_fifteen_fits_and_a_new_meta_learner_none():
    dataset, fits = cohort(), []

    class Counting(InlineLane):
        def submit(self, tasks):
            fits.extend(task for task in tasks if isinstance(task, Fit))
            return super().submit(tasks)

    recipes = [Recipe((LOGISTIC,)), Recipe((LOGISTIC,), meta=TREE)]
    Scheduler([Counting(Workbench(dataset))]).finish(
        [cross_fit(r, make_plan(dataset, 0)) for r in recipes]
    )
    assert len(fits) == 15


def test_a_seed_fixes_the_trials_across_workers_and_stops():
    dataset, whole = cohort(), Goal(26, estimate="none")
    unbroken = run(dataset, [whole]).trials
    stops = [
        replace(whole, trials=3),
        replace(whole, time_limit=0.01),
        replace(whole, trials=17),
        whole,
    ]
    assert {trial.state for trial in unbroken} == {"complete", "pruned"}
    assert len({trial.recipe for trial in unbroken}) == 26
    assert to_json(run(dataset, stops).trials) == to_json(unbroken)
    assert to_json(run(dataset, [whole], jobs=2).trials) == to_json(unbroken)
    assert to_json(run(dataset, [replace(whole, trials=5)], seed=1).trials) != to_json(unbroken[:5])


def test_a_model_needs_only_the_columns_that_it_lists():
    frame = demo_frame(200)
    y = frame.pop("PCOS (Y/N)")
    search = PipelineSearch(
        4, space=TINY_SPACE, max_features=4, require=["blood group", "BMI"], estimate="none"
    )
    listed = search.fit(frame, y).selected_features_
    assert len(listed) <= 4
    assert {"Blood Group", "BMI"} < set(listed)
    assert (search.predict_proba(frame[listed[::-1]]) == search.predict_proba(frame)).all()
    with pytest.raises(DataError, match=r"absent.*Blood Group"):
        search.predict(frame.drop(columns="Blood Group"))
