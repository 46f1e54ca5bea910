"""Score a recipe with as few fits as exactness allows.

Each function is a generator: it yields the tasks that it needs and is sent their results, so a
scheduler can cache them and run many trials' tasks side by side.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from pcos_automl.components.registry import Step, member_steps
from pcos_automl.engine.tasks import Work
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.outcome.calibration import average_scores, expit, platt_line
from pcos_automl.measures.outcome.decision import choose_threshold
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.measures.stability import jensen_shannon_stability, nogueira_stability, ranks_of
from pcos_automl.pipeline.plan import Plan
from pcos_automl.pipeline.recipe import Recipe, chosen_columns
from pcos_automl.pipeline.tasks import Combine, Fit, Rank, Table, pack


@dataclass(frozen=True)
class Stability:
    """How well a recipe's selection repeats.

    Attributes
    ----------
    corrected
        Chance-corrected Jensen-Shannon stability between disjoint halves: the study's objective.
    raw, nogueira
        The papers' uncorrected measure and Nogueira's index, over the overlapping training folds.
    """

    corrected: float
    raw: float | None = None
    nogueira: float | None = None


def rankings(recipe: Recipe, plan: Plan, row_sets: Sequence[Mask]) -> Work[list[Ints]]:
    """The selector's order of the columns on each set of rows."""
    tasks = [
        Rank(recipe.backbone, pack(rows), recipe.selector, recipe.ranking_sampler, plan.seed)
        for rows in row_sets
    ]
    if members := member_steps(recipe.selector):
        known = iter((yield [replace(task, selector=step) for task in tasks for step in members]))
        tasks = [replace(t, orders=tuple(next(known).tobytes() for _ in members)) for t in tasks]
    return (yield tasks)


def selections(recipe: Recipe, plan: Plan, row_sets: Sequence[Mask]) -> Work[list[Ints]]:
    """The columns that the recipe keeps on each set of rows."""
    if not recipe.selects:
        return [np.arange(len(plan.names(recipe.backbone)))] * len(row_sets)
    orders = yield from rankings(recipe, plan, row_sets)
    required = _required(recipe, plan)
    return [chosen_columns(order, required, recipe.feature_count) for order in orders]


def stability(recipe: Recipe, plan: Plan, *, over_folds: bool = False) -> Work[Stability]:
    """The stability of the columns that were free to be chosen."""
    required = _required(recipe, plan)
    free = min(recipe.feature_count or 0, len(plan.names(recipe.backbone))) - len(required)
    if not recipe.selects or free <= 0:
        return Stability(0.0, 0.0, 0.0)
    folds = [plan.without(fold) for fold in plan.fold_numbers] if over_folds else []
    orders = yield from rankings(recipe, plan, plan.halves + folds)
    ranks = ranks_of([order[~np.isin(order, required)] for order in orders])
    halves, on_folds = np.split(ranks, [len(plan.halves)])
    pairs = halves.reshape(-1, 2, ranks.shape[1])
    agreement = np.mean([jensen_shannon_stability(pair, free, corrected=True) for pair in pairs])
    # Rounded so that equal overlaps tie exactly, and the smaller list wins the tie.
    corrected = round(float(agreement), 9)
    if not over_folds:
        return Stability(corrected)
    raw = jensen_shannon_stability(on_folds, free)
    return Stability(corrected, raw, nogueira_stability(on_folds <= free))


def base_scores(
    recipe: Recipe, plan: Plan, splits: Sequence[tuple[Mask, Mask]]
) -> Work[list[Floats]]:
    """For each (train, held) split: every base learner's scores, NaN outside the held rows."""
    kept = yield from selections(recipe, plan, [train for train, _ in splits])
    tables = [_table(recipe, plan, *split, at) for split, at in zip(splits, kept, strict=True)]
    fitted = iter((yield [Fit(table, step) for table in tables for step in recipe.learners]))
    results = []
    for _, held in splits:
        scores = np.full((len(held), len(recipe.learners)), np.nan)
        scores[held] = np.column_stack([next(fitted) for _ in recipe.learners])
        results.append(scores)
    return results


def out_of_fold_scores(recipe: Recipe, plan: Plan, folds: int | None = None) -> Work[Floats]:
    """Base scores for the rows of the first `folds` folds, each from a fit without its fold."""
    splits = [(plan.without(fold), plan.folds == fold) for fold in plan.fold_numbers[:folds]]
    return merge_folds((yield from base_scores(recipe, plan, splits)))


def score_first_folds(recipe: Recipe, plan: Plan, folds: int) -> Work[Predictions]:
    """Rough predictions for the first folds: a plain average, calibrated on those same rows."""
    rows = plan.rows & (plan.folds < folds)
    scores = average_scores((yield from out_of_fold_scores(recipe, plan, folds))[rows])
    labels = plan.dataset.labels[rows]
    intercept, slope = platt_line(scores, labels)
    risks = expit(intercept + slope * scores)
    cut = choose_threshold(risks, labels, recipe.threshold.params.get("at_least"))
    return plan.predictions(rows, risks, risks >= cut)


def score_all_folds(recipe: Recipe, plan: Plan) -> Work[Predictions]:
    """Close, slightly optimistic predictions from the five outer fits alone."""
    scores = yield from out_of_fold_scores(recipe, plan)
    ((risks, decisions),) = yield [_combine(recipe, plan, scores, plan.rows)]
    return plan.predictions(plan.rows, risks, decisions)


def cross_fit(recipe: Recipe, plan: Plan) -> Work[Predictions]:
    """Exact out-of-fold predictions of the whole stack.

    The base fit without folds i and j gives inner scores to outer fold i and to outer fold j, so
    nested stacking needs 15 fits and not 25.
    """
    outer = yield from out_of_fold_scores(recipe, plan)
    pairs = list(combinations(plan.fold_numbers, 2))
    splits = [(plan.without(*pair), np.isin(plan.folds, pair)) for pair in pairs]
    inner = dict(zip(pairs, (yield from base_scores(recipe, plan, splits)), strict=True))
    results = yield [
        _combine(
            recipe,
            plan,
            merge_folds([scores for pair, scores in inner.items() if fold in pair]),
            plan.without(fold),
            outer[plan.folds == fold],
        )
        for fold in plan.fold_numbers
    ]
    risks, decisions = np.empty(len(plan.folds)), np.empty(len(plan.folds), dtype=bool)
    for fold, result in enumerate(results):
        risks[plan.folds == fold], decisions[plan.folds == fold] = result
    return plan.predictions(plan.rows, risks[plan.rows], decisions[plan.rows])


def refit_and_predict(recipe: Recipe, plan: Plan, new: Mask) -> Work[tuple[Floats, Mask]]:
    """Risks and decisions for `new` rows, from what an export on the plan's rows would be."""
    scores = yield from out_of_fold_scores(recipe, plan)
    (fresh,) = yield from base_scores(recipe, plan, [(plan.rows, new)])
    ((risks, decisions),) = yield [_combine(recipe, plan, scores, plan.rows, fresh[new])]
    return risks, decisions


def merge_folds(parts: Sequence[Floats]) -> Floats:
    """One array from several, each of which is NaN outside its own rows."""
    return np.asarray(np.fmax.reduce(parts))


def _required(recipe: Recipe, plan: Plan) -> list[int]:
    return [plan.names(recipe.backbone).index(name) for name in recipe.required]


def _table(recipe: Recipe, plan: Plan, train: Mask, held: Mask, columns: Ints) -> Table:
    kept = np.zeros(len(plan.names(recipe.backbone)), dtype=bool)
    kept[columns] = True
    preparation = recipe.preparation
    if not kept[plan.incomplete].any():
        # With nothing to fill, all imputers give the same matrix, and so share one fit.
        preparation = replace(preparation, imputer=Step("zero"))
    return Table(
        recipe.backbone, pack(train), pack(held), recipe.augment, pack(kept), preparation, plan.seed
    )


def _combine(
    recipe: Recipe, plan: Plan, scores: Floats, rows: Mask, new: Floats | None = None
) -> Combine:
    labels = plan.dataset.labels[rows]
    return Combine(recipe, scores[rows], labels, plan.folds[rows], plan.seed, new)
