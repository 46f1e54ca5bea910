"""The trial loop: propose, evaluate side by side, and record in order."""

import time
from collections.abc import Callable, Sequence
from functools import partial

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


class Search:
    """One search on one plan. Its trials depend on neither timing nor the number of workers.

    `record` is called with each finished trial, in order of number, and with its out-of-fold
    risks and the seconds since it was proposed.
    """

    def __init__(
        self,
        grid: Grid,
        plan: Plan,
        settings: Settings,
        trials: Sequence[Trial],
        budget: int | None,
        record: Callable[[Trial, Floats | None, float], None],
    ) -> None:
        self.plan, self.trials = plan, list(trials)
        self._grid, self._settings, self._record = grid, settings, record
        self._rows = int(plan.rows.sum())
        self._budget = float("inf") if budget is None else budget
        self._proposer = Proposer(grid, settings, self._rows)
        self._tried = {trial.recipe for trial in trials}
        self._next = len(trials)
        self._ahead: dict[int, tuple[Trial, Floats | None, float]] = {}
        self._first_cost = trials[0].cost if trials else 0.0
        self._failures = 0
        self.has_result = any(trial.state == "complete" for trial in trials)

    @property
    def finished(self) -> bool:
        return len(self.trials) >= self._budget

    def propose(self, scheduler: Scheduler) -> None:
        """Start the next trial, if the results that it needs are in."""
        number, known = self._next, horizon(self._next, self._settings.window)
        if number >= self._budget or known > len(self.trials):
            return
        history = self.trials[:known]
        params = self._proposer.propose(number, history, self._tried)
        if params is None:
            self._budget = number
            return
        recipe = self._grid.recipe(params)
        self._tried.add(recipe)
        self._next += 1
        width = self._grid.width(recipe.backbone)
        trial = Trial(number, params, recipe, predicted_seconds(recipe, self._rows, width))
        # A space of nothing but costly recipes must still get its trials.
        self._first_cost = self._first_cost or trial.cost
        limit = max(cost_limit(self._rows, width), 2 * self._first_cost)
        work = run_trial(trial, self.plan, self._settings, history, limit)
        scheduler.start(work, partial(self._finish, time.monotonic()), priority=number)

    def _finish(self, started: float, outcome: Outcome) -> None:
        self._ahead[outcome[0].number] = (*outcome, time.monotonic() - started)
        while len(self.trials) in self._ahead:
            trial, risks, seconds = self._ahead.pop(len(self.trials))
            self._record(trial, risks, seconds)
            self.trials.append(trial)
            self.has_result |= trial.state == "complete"
            self._failures = self._failures + 1 if trial.state == "failed" else 0
            if self._failures >= _FAILURES_IN_A_ROW:
                raise StudyError(
                    f"{self._failures} trials in a row failed. The last: {trial.reason}"
                )


def run_searches(
    searches: Sequence[Search], scheduler: Scheduler, deadline: float, *, need_result: bool
) -> None:
    """Run searches side by side to their budgets, or to `deadline` on the monotonic clock.

    With `need_result`, the deadline waits for each search's first completed trial.
    """
    while not all(search.finished for search in searches):
        waiting = need_result and not all(search.has_result for search in searches)
        if time.monotonic() >= deadline and not waiting:
            break
        for search in searches:
            search.propose(scheduler)
        if scheduler.busy:
            scheduler.step()
    scheduler.clear()
