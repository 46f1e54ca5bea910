"""The trial loop: propose, evaluate side by side, and record in order."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from pcos_automl.engine.scheduler import Scheduler
from pcos_automl.errors import StudyError
from pcos_automl.measures.arrays import Floats
from pcos_automl.pipeline.plan import Plan
from pcos_automl.search.proposals import Proposer
from pcos_automl.search.race import Outcome, run_trial
from pcos_automl.search.settings import Settings
from pcos_automl.search.trial import Trial
from pcos_automl.space.cost import cost_limit, predicted_seconds
from pcos_automl.space.grid import Grid

_FAILURES_IN_A_ROW = 8


def horizon(number: int, window: int) -> int:
    """How many results trial `number` is proposed and pruned from.

    Later ones may still be running. The lag starts short, so early trials have rivals.
    """
    return max(number + 1 - window, number // 2)


@dataclass(frozen=True)
class Result:
    """A finished trial, its out-of-fold risks if it completed, and the seconds that it took."""

    trial: Trial
    risks: Floats | None
    seconds: float


class Search:
    """One search on one plan. Its trials depend on neither timing nor the number of workers.

    Attributes
    ----------
    trials
        The finished trials, in order and without gaps.
    taken
        How many of them were stored before, or have been handed over by `take`.
    """

    def __init__(self, grid: Grid, plan: Plan, settings: Settings, trials: Sequence[Trial]) -> None:
        self.plan, self.trials, self.taken = plan, list(trials), len(trials)
        self._grid, self._settings = grid, settings
        self._rows = int(plan.rows.sum())
        self._proposer = Proposer(grid, settings, self._rows)
        self._tried = {trial.recipe for trial in trials}
        self._next, self._end = len(trials), inf
        self._results: dict[int, Result] = {}
        self._first_cost = trials[0].cost if trials else 0.0
        self._failures = 0

    @property
    def exhausted(self) -> bool:
        """Whether every recipe of the space has been tried."""
        return len(self.trials) >= self._end

    def take(self, count: int) -> list[Result]:
        """Hand over the results among the first `count` that have not been handed over yet."""
        numbers = range(self.taken, min(count, len(self.trials)))
        self.taken += len(numbers)
        return [self._results.pop(number) for number in numbers]

    def propose(self, scheduler: Scheduler, budget: int) -> None:
        """Start the next trial, if it is within `budget` and the results that it needs are in."""
        number, known = self._next, horizon(self._next, self._settings.window)
        if number >= min(budget, self._end) or known > len(self.trials):
            return
        grid, history = self._grid, self.trials[:known]
        params = self._proposer.propose(number, history, self._tried)
        if params is None:
            self._end = number
            return
        recipe = grid.recipe(params)
        self._tried.add(recipe)
        self._next += 1
        width = grid.width(recipe.backbone)
        trial = Trial(number, params, recipe, predicted_seconds(recipe, self._rows, width))
        if number < len(grid.presets):
            trial = replace(trial, preset=True, default_for=grid.presets[number].default_for)
        # A space of nothing but costly recipes must still get its trials.
        self._first_cost = self._first_cost or trial.cost
        limit = max(cost_limit(self._rows, width), 2 * self._first_cost)
        work = run_trial(trial, self.plan, self._settings, history, limit)
        scheduler.start(work, partial(self._finish, time.monotonic()), priority=number)

    def _finish(self, started: float, outcome: Outcome) -> None:
        self._results[outcome[0].number] = Result(*outcome, time.monotonic() - started)
        while len(self.trials) in self._results:
            trial = self._results[len(self.trials)].trial
            self.trials.append(trial)
            self._failures = self._failures + 1 if trial.state == "failed" else 0
            if self._failures >= _FAILURES_IN_A_ROW:
                raise StudyError(
                    f"{self._failures} trials in a row failed. The last: {trial.reason}"
                )


class Lockstep:
    """A study's search and its outer searches, which advance together.

    Step n is done when the search has n trials and each outer search has `outer_budget(n)`.
    `record` is then called with the new results of the search and of each outer search. So
    wherever a run stops, its outer searches describe the search as it stands.
    """

    def __init__(
        self,
        search: Search,
        outer: Sequence[Search],
        outer_budget: Callable[[int], int],
        record: Callable[[list[Result], list[list[Result]]], None],
    ) -> None:
        self.search, self.outer, self.steps = search, outer, 0
        self._outer_budget, self._record = outer_budget, record
        self._has_model = any(trial.state == "complete" for trial in search.trials)
        while self._is_done(self.steps + 1):
            self.steps += 1

    def run(self, scheduler: Scheduler, trials: int | None, window: int, deadline: float) -> None:
        """Run to `trials`, or to `deadline` on the monotonic clock once there is a model."""
        search = self.search
        goal = max(trials, search.taken) if trials else sys.maxsize
        while self.steps < (len(search.trials) if search.exhausted else goal):
            if time.monotonic() >= deadline and self._has_model:
                break
            reach = min(goal, self.steps + window)
            search.propose(scheduler, reach)
            for each in self.outer:
                each.propose(scheduler, self._outer_budget(reach))
            if scheduler.busy:
                scheduler.step()
            self._advance()
        scheduler.clear()

    def _is_done(self, step: int) -> bool:
        budget = self._outer_budget(step)
        caught_up = all(len(each.trials) >= budget or each.exhausted for each in self.outer)
        return caught_up and len(self.search.trials) >= step

    def _advance(self) -> None:
        search = self.search
        # The first model is kept at once, so that a run which is stopped early still has one.
        while not self._has_model and search.taken < len(search.trials):
            self._has_model = search.trials[search.taken].state == "complete"
            self._record(search.take(search.taken + 1), [])
        while self._is_done(self.steps + 1):
            self.steps += 1
            budget = self._outer_budget(self.steps)
            self._record(search.take(self.steps), [each.take(budget) for each in self.outer])
