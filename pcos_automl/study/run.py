"""Run a study to its goal: the search and its outer searches, then the estimate."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import optuna

from pcos_automl.components.registry import LEARNERS
from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.infer.names import Header
from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.errors import OptionError
from pcos_automl.pipeline.plan import Plan, make_plan
from pcos_automl.pipeline.tasks import Workbench
from pcos_automl.search.choice import RULES, choose, eligible
from pcos_automl.search.held_out import make_estimate
from pcos_automl.search.loop import Lockstep, Result, Search
from pcos_automl.search.nesting import OuterFolds, outer_budget, outer_plans
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.search.trial import Trial
from pcos_automl.space.budgets import budgets_for
from pcos_automl.space.grid import Grid
from pcos_automl.study.dashboard.view import View
from pcos_automl.study.store import MAIN
from pcos_automl.study.study import Study

# Under a time limit, what is kept back for the last refits, for the bootstrap, and for the view.
_REFIT_SHARE = 0.05
_BOOTSTRAP_SECONDS_PER_ROW, _MOST_BOOTSTRAP_SECONDS = 0.002, 15.0
_VIEW_SECONDS = 0.5


@dataclass(frozen=True)
class Progress:
    """How many trials are done, each with its outer trials.

    `trial` is the study's own that has just been stored. `total` is None under a time limit alone.
    """

    done: int
    total: int | None
    trial: Trial | None = None


def check_fit(dataset: Dataset, settings: Settings, goal: Goal) -> tuple[Grid, list[Plan]]:
    """The space fitted to the data, and the outer plans. Refuses options that do not fit."""
    required = tuple(dict.fromkeys(_feature_named(name, dataset) for name in settings.require))
    grid = Grid(
        settings.space,
        dataset,
        settings.max_features,
        required,
        settings.threshold,
        settings.prices,
        budgets_for(settings.prices, required, settings.max_price),
    )
    has_additive = any(LEARNERS[name].additive for name in settings.space.learners)
    if RULES[goal.choose].only_additive and (dataset.backbones or not has_additive):
        raise OptionError(
            f"--choose {goal.choose} takes an additive model, which needs a table without images "
            "and a space with the learner `additive` or `logistic`. Take another --choose."
        )
    if goal.estimate == "none":
        return grid, []
    return grid, outer_plans(dataset, settings.seed, settings.scheme)


def _feature_named(name: str, dataset: Dataset) -> str:
    features = list(dict.fromkeys(column.feature for column in dataset.blocks[TABLE].columns))
    header = Header([*features, *(column.name for column in dataset.dropped)])
    at = header.require(name, "--require")
    if at >= len(features):
        reason = dataset.dropped[at - len(features)].reason
        raise OptionError(f"--require names {name!r}, which is no feature: {reason}.")
    return features[at]


def run_study(
    study: Study,
    goal: Goal,
    resources: Resources,
    report: Callable[[Progress], None] = lambda progress: None,
    spent: float = 0.0,
) -> tuple[Study, optuna.Study | None]:
    """Go on until the goal is met, and return the study as it then stands, with Optuna's view.

    `spent` is the part of the time limit, in seconds, that the caller has used or keeps back.
    """
    dataset, settings, store = study.dataset, study.settings, study.store
    deadline = time.monotonic() - spent + _seconds_to_search(goal, len(dataset.labels))
    grid, plans = check_fit(dataset, settings, goal)
    with (
        study.database.lock(study.name),
        open_lanes(Workbench(dataset), resources.jobs, resources.cluster) as lanes,
    ):
        scheduler = Scheduler(lanes, resources.task_timeout)
        plan = make_plan(dataset, settings.seed, scheme=settings.scheme)
        search = Search(grid, plan, settings, store.trials())
        outer = [Search(grid, each, settings, store.trials(at)) for at, each in enumerate(plans)]
        view = View(study, grid, list(search.trials))
        store.set_header(replace(study.header, goal=goal))
        total = goal.budget and max(goal.budget, search.taken)

        def record(own: list[Result], others: list[list[Result]]) -> None:
            rows = [(at, new.trial, None) for at, results in enumerate(others) for new in results]
            store.add_trials([*((MAIN, new.trial, new.risks) for new in own), *rows])
            for new in own:
                view.add(new.trial, new.seconds)
            done = lockstep.steps or search.taken
            report(Progress(done, total, search.trials[done - 1]))

        lockstep = Lockstep(search, outer, partial(outer_budget, method=goal.estimate), record)
        report(Progress(lockstep.steps, total))
        folds = OuterFolds(plans, settings, scheduler) if plans else None
        if folds and lockstep.steps != total:
            folds.start_comparator()
        lockstep.run(scheduler, goal.budget, settings.window, deadline)
        trials = search.trials[: search.taken]
        choose(trials, goal.choose)  # Says why, if there is nothing to choose.
        if folds:
            _store_estimate(study, goal, grid, lockstep, folds)
        finished = Study(study.database, study.name)
        finished.dataset, finished.trials = dataset, trials
        return finished, view.finish(finished)


def _seconds_to_search(goal: Goal, rows: int) -> float:
    if not goal.time_limit:
        return float("inf")
    if goal.estimate == "none":
        return goal.time_limit - _VIEW_SECONDS
    bootstrap = min(_BOOTSTRAP_SECONDS_PER_ROW * rows, _MOST_BOOTSTRAP_SECONDS)
    return (1 - _REFIT_SHARE) * goal.time_limit - bootstrap - _VIEW_SECONDS


def _store_estimate(
    study: Study, goal: Goal, grid: Grid, lockstep: Lockstep, folds: OuterFolds
) -> None:
    """Score the outer searches' choices, unless that is stored already or they have none yet."""
    trials = lockstep.search.trials[: lockstep.search.taken]
    budget, cut_short = outer_budget(lockstep.steps, goal.estimate), lockstep.steps < len(trials)
    outer = [each.trials[:budget] for each in lockstep.outer]
    stored = study.store.estimate()
    subject = (goal.estimate, len(trials), tuple(map(len, outer)))
    same = stored and (stored.method, stored.trials, stored.outer_trials) == subject
    if stored and same and (ruled := stored.for_rule(goal.choose)):
        if ruled is not stored:
            study.store.set_rule(ruled)
        return
    if goal.time_limit and not all(eligible(each, goal.choose) for each in outer):
        return  # Time ran out, and `resume` goes on from here.
    for each in outer:
        choose(each, goal.choose)
    metric = study.settings.metric
    made = make_estimate(folds, goal, metric, trials, outer, grid.budgets, cut_short=cut_short)
    study.store.set_estimate(*made)
