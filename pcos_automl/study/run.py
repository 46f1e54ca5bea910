"""Run a study to its goal: the search, then the nested estimate."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import optuna

from pcos_automl.data.dataset import TABLE, Dataset
from pcos_automl.data.infer.names import Header
from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats
from pcos_automl.pipeline.plan import Plan, make_plan
from pcos_automl.pipeline.tasks import Workbench
from pcos_automl.search import nesting
from pcos_automl.search.choice import choose
from pcos_automl.search.loop import Search, run_searches
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.search.trial import Trial
from pcos_automl.space.grid import Grid
from pcos_automl.study.dashboard.note import write_note
from pcos_automl.study.dashboard.view import Mirror
from pcos_automl.study.store import MAIN
from pcos_automl.study.study import Study

# Under a time limit with an estimate: the search's share, and the share kept for the last refits.
_SEARCH_SHARE = 0.52
_REFIT_SHARE = 0.06
_SECONDS_FOR_INTERVALS = 1.5


@dataclass(frozen=True)
class Progress:
    """How far a phase is. `trial` has just finished; `total` is None under a time limit alone."""

    phase: Literal["search", "estimate"]
    done: int
    total: int | None
    trial: Trial | None = None


def check_fit(dataset: Dataset, settings: Settings, goal: Goal) -> tuple[Grid, list[Plan]]:
    """The space fitted to the data, and the outer plans. Refuses options that do not fit."""
    required = tuple(dict.fromkeys(_feature_named(name, dataset) for name in settings.require))
    grid = Grid(settings.space, dataset, settings.max_features, required, settings.threshold)
    return grid, [] if goal.estimate == "none" else nesting.outer_plans(dataset, settings.seed)


def _feature_named(name: str, dataset: Dataset) -> str:
    features = dataset.blocks[TABLE].names
    at = Header([*features, *(column.name for column in dataset.dropped)]).require(
        name, "--require"
    )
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
) -> tuple[Study, optuna.Study]:
    """Go on until the goal is met, and return the study as it then stands, with Optuna's view.

    `spent` is the part of the time limit, in seconds, that the caller has used or keeps back.
    """
    began, limit = time.monotonic() - spent, goal.time_limit or float("inf")
    dataset, settings, store = study.dataset, study.settings, study.store
    grid, outer = check_fit(dataset, settings, goal)
    with (
        study.database.lock(study.name),
        open_lanes(Workbench(dataset), resources.jobs, resources.cluster) as lanes,
    ):
        scheduler = Scheduler(lanes, resources.task_timeout)
        trials = store.trials()
        mirror = Mirror(study.database, study.name, study.header.fingerprint, settings, grid)
        mirror.catch_up(trials)
        write_note(study, mirror.storage, searching=True)
        store.set_header(replace(study.header, goal=goal))

        def record(trial: Trial, risks: Floats | None, seconds: float) -> None:
            store.add_trial(MAIN, trial, risks)
            mirror.add(trial, seconds)
            report(Progress("search", trial.number + 1, goal.budget, trial))

        report(Progress("search", len(trials), goal.budget))
        search = Search(
            grid, make_plan(dataset, settings.seed), settings, trials, goal.budget, record
        )
        deadline = began + (_SEARCH_SHARE * limit if outer else limit - 1.0)
        run_searches([search], scheduler, deadline, need_result=True)
        choose(search.trials, goal.choose)  # Says why, if no trial completed.
        if outer:
            deadline = began + (1 - _REFIT_SHARE) * limit - _SECONDS_FOR_INTERVALS
            count = len(search.trials)
            # A search that the clock stopped leaves the outer ones all the time that remains.
            budget = nesting.outer_budget(count, goal.estimate if search.finished else "full")
            searches = _outer_searches(study, grid, outer, budget, report)
            run_searches(searches, scheduler, deadline, need_result=False)
            # Else time ran out, and `resume` goes on from here.
            if all(each.has_result or each.finished for each in searches):
                subject = (
                    goal.estimate,
                    count,
                    goal.choose,
                    tuple(len(s.trials) for s in searches),
                )
                old = store.estimate()
                if not old or (old.method, old.trials, old.choose, old.outer_trials) != subject:
                    made = nesting.make_estimate(goal, settings, count, searches, scheduler)
                    store.set_estimate(*made)
        finished = Study(study.database, study.name)
        finished.dataset, finished.trials = dataset, search.trials
        write_note(finished, mirror.storage)
    return finished, mirror.study


def _outer_searches(
    study: Study, grid: Grid, plans: Sequence[Plan], budget: int, report: Callable[[Progress], None]
) -> list[Search]:
    """A search for each outer fold, from where the study left it."""
    store, total = study.store, budget * len(plans)

    def record(scope: int, trial: Trial, risks: Floats | None, seconds: float) -> None:
        store.add_trial(scope, trial, None)
        report(Progress("estimate", 1 + sum(len(s.trials) for s in searches), total, trial))

    searches = [
        Search(grid, plan, study.settings, store.trials(at)[:budget], budget, partial(record, at))
        for at, plan in enumerate(plans)
    ]
    report(Progress("estimate", sum(len(s.trials) for s in searches), total))
    return searches
