"""Score a recipe with as few fits as exactness allows.

Each function is a generator: it yields the tasks that it needs and is sent their results, so a
scheduler can cache them and run many trials' tasks side by side.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from pcos_automl.components.registry import LEARNERS, NONE, SELECTORS, member_steps
from pcos_automl.data.dataset import TABLE
from pcos_automl.engine.tasks import Work
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.outcome.calibration import average_scores, expit, platt_line
from pcos_automl.measures.outcome.decision import choose_threshold
from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.measures.stability import (
    jensen_shannon_stability,
    nogueira_stability,
    paired_set_stability,
    ranks_of,
)
from pcos_automl.pipeline.plan import Plan
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.pipeline.selection import Ranking
from pcos_automl.pipeline.tasks import Assess, Combine, Fit, Rank, Reference, Split, pack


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


def references(recipe: Recipe, plan: Plan, row_sets: Sequence[Mask]) -> Work[list[Floats]]:
    """The reference model's risks for each set of rows."""
    return (yield [Reference(recipe.backbone, pack(rows), plan.seed) for rows in row_sets])


def rankings(recipe: Recipe, plan: Plan, row_sets: Sequence[Mask]) -> Work[list[Ranking]]:
    """The selector's order on each set of rows: of the columns that the budget buys, if any."""
    tasks = [
        Rank(recipe.backbone, pack(rows), recipe.selector, recipe.ranking_sampler, plan.seed)
        for rows in row_sets
    ]
    if SELECTORS[recipe.selector.name].follows_reference:
        risks = yield from references(recipe, plan, row_sets)
        tasks = [replace(t, known={"reference": r}) for t, r in zip(tasks, risks, strict=True)]
    if members := member_steps(recipe.selector):
        ranked = iter((yield [replace(task, selector=step) for task in tasks for step in members]))
        orders = [[next(ranked).order for _ in members] for _ in tasks]
        found = yield [replace(t, known={"orders": o}) for t, o in zip(tasks, orders, strict=True)]
    else:
        found = yield tasks
    if recipe.budget is None:
        return found
    bought = [plan.candidates(recipe).affordable(ranking, recipe.budget) for ranking in found]
    return (yield [replace(t, among=pack(b)) for t, b in zip(tasks, bought, strict=True)])


def selections(recipe: Recipe, plan: Plan, row_sets: Sequence[Mask]) -> Work[list[Ints]]:
    """The features that the recipe keeps on each set of rows."""
    candidates = plan.candidates(recipe)
    if not recipe.selects:
        return [np.arange(len(candidates.names))] * len(row_sets)
    found = yield from rankings(recipe, plan, row_sets)
    return [candidates.kept(ranking, recipe.feature_count) for ranking in found]


def stability(recipe: Recipe, plan: Plan, size: int, *, rough: bool = False) -> Work[Stability]:
    """The stability of the first `size` features, less the required ones.

    A `rough` one compares a single pair of halves.
    """
    candidates = plan.candidates(recipe)
    free, total = size - len(candidates.required), len(candidates.names) - len(candidates.required)
    if not recipe.selects or not 0 < free < total:
        return Stability(0.0, 0.0, 0.0)
    halves, pairs = plan.halves
    folds = [plan.without(fold) for fold in plan.fold_numbers]
    if rough:
        halves, pairs, folds = [halves[at] for at in pairs[0]], [(0, 1)], []
    found = yield from rankings(recipe, plan, halves + folds)
    ranks = ranks_of([candidates.optional(ranking.order) for ranking in found])
    first, second = (ranks[list(side)] <= free for side in zip(*pairs, strict=True))
    # Rounded so that equal overlaps tie exactly, and the smaller list wins the tie.
    corrected = round(float(paired_set_stability(first, second).mean()), 9)
    if rough:
        return Stability(corrected)
    on_folds = ranks[len(halves) :]
    raw = jensen_shannon_stability(on_folds, free)
    return Stability(corrected, raw, nogueira_stability(on_folds <= free))


def base_scores(recipe: Recipe, plan: Plan, trains: Sequence[Mask]) -> Work[list[Floats]]:
    """For each set of training rows: every base learner's scores, NaN in those rows."""
    kept = yield from selections(recipe, plan, trains)
    risks = (yield from references(recipe, plan, trains)) if recipe.distilled else None
    tasks = []
    for at, train in enumerate(trains):
        split = make_split(recipe, plan, train, kept[at])
        for step in recipe.learners:
            if risks and LEARNERS[step.name].follows_reference:
                tasks.append(Fit(split, step, distilled=True, reference=risks[at]))
            else:
                tasks.append(Fit(split, step))
    fitted = iter((yield tasks))
    results = []
    for train in trains:
        scores = np.full((len(train), len(recipe.learners)), np.nan)
        scores[~train] = np.column_stack([next(fitted) for _ in recipe.learners])
        results.append(scores)
    return results


def out_of_fold_scores(recipe: Recipe, plan: Plan, folds: int | None = None) -> Work[Floats]:
    """Base scores for the plan's rows in its first `folds` folds, each from a fit without it."""
    trains = [plan.without(fold) for fold in plan.fold_numbers[:folds]]
    return merge_folds((yield from base_scores(recipe, plan, trains)))


def score_first_folds(recipe: Recipe, plan: Plan, folds: int) -> Work[Predictions]:
    """Rough predictions for the first folds: a plain average, calibrated on those same rows."""
    rows = np.isin(plan.folds, plan.fold_numbers[:folds])
    scores = average_scores((yield from out_of_fold_scores(recipe, plan, folds))[rows])
    labels = plan.dataset.labels[rows]
    intercept, slope = platt_line(scores, labels)
    risks = expit(intercept + slope * scores)
    cut = choose_threshold(risks, labels, recipe.threshold.params.get("at_least"))
    return plan.predictions(rows, risks, risks >= cut)


def score_all_folds(recipe: Recipe, plan: Plan) -> Work[Predictions]:
    """Close, slightly optimistic predictions from one fit for each fold."""
    scores = yield from out_of_fold_scores(recipe, plan)
    ((risks, decisions),) = yield [_combine(recipe, plan, scores, plan.rows)]
    return plan.predictions(plan.rows, risks, decisions)


def cross_fit(recipe: Recipe, plan: Plan) -> Work[Predictions]:
    """Exact out-of-fold predictions of the whole stack.

    The base fit without folds i and j gives inner scores to outer fold i and to outer fold j, so
    nested stacking on five folds needs 15 fits and not 25.
    """
    outer = yield from out_of_fold_scores(recipe, plan)
    pairs = list(combinations(plan.fold_numbers, 2))
    trains = [plan.without(*pair) for pair in pairs]
    inner = dict(zip(pairs, (yield from base_scores(recipe, plan, trains)), strict=True))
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
    for fold, result in zip(plan.fold_numbers, results, strict=True):
        risks[plan.folds == fold], decisions[plan.folds == fold] = result
    return plan.predictions(plan.rows, risks[plan.rows], decisions[plan.rows])


def refit_and_predict(recipe: Recipe, plan: Plan, new: Mask) -> Work[tuple[Floats, Mask]]:
    """What an export on the plan's rows would give for `new` rows, which lie outside the plan.

    A risk is NaN where `predict` would withhold it.
    """
    scores = yield from out_of_fold_scores(recipe, plan)
    (fresh,) = yield from base_scores(recipe, plan, [plan.rows])
    combine = _combine(recipe, plan, scores, plan.rows, fresh[new])
    ((risks, decisions),) = yield [combine]
    (kept,) = yield from selections(recipe, plan, [plan.rows])
    rows, cells = np.flatnonzero(new), plan.dataset.blocks[TABLE].values
    gappy = plan.incomplete[plan.candidates(recipe).mask(kept)[plan.incomplete]]
    unknown = np.isnan(cells[np.ix_(rows, gappy)]).any(axis=1)
    if unknown.any():
        (reference,) = (
            (yield from references(recipe, plan, [plan.rows])) if recipe.distilled else [None]
        )
        split = make_split(recipe, plan, plan.rows, kept)
        ((risks[unknown], decisions[unknown]),) = yield [
            Assess(split, combine, reference, rows[unknown])
        ]
    return risks, decisions


def merge_folds(parts: Sequence[Floats]) -> Floats:
    """One array from several, each of which is NaN outside its own rows."""
    return np.asarray(np.fmax.reduce(parts))


def make_split(recipe: Recipe, plan: Plan, train: Mask, features: Ints) -> Split:
    kept, preparation = plan.candidates(recipe).mask(features), recipe.preparation
    if not kept[plan.incomplete].any():
        # With nothing to fill, every imputer leaves the matrix as it is, so all share one fit.
        preparation = replace(preparation, imputer=NONE)
    return Split(recipe.backbone, pack(train), recipe.augment, pack(kept), preparation, plan.seed)


def _combine(
    recipe: Recipe, plan: Plan, scores: Floats, rows: Mask, new: Floats | None = None
) -> Combine:
    labels = plan.dataset.labels[rows]
    return Combine(recipe, scores[rows], labels, plan.folds[rows], plan.seed, new)
