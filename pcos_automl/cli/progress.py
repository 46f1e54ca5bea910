"""Run a study in the terminal: progress on standard error, then the result."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars

from pcos_automl.api.search import continue_study
from pcos_automl.cli import STARTED
from pcos_automl.cli.output import err
from pcos_automl.cli.summary import show_study
from pcos_automl.search.settings import Goal, Resources
from pcos_automl.search.trial import Trial, loss_of
from pcos_automl.study.run import Progress
from pcos_automl.study.study import Study

_SECONDS_BETWEEN_LINES = 10
_INTERRUPTED = 130


class _Meter:
    """A live bar in a terminal; in a log, a line now and then."""

    def __init__(self, study: Study, bar: bars.Progress, end: float | None) -> None:
        self._metric, self._bar, self._end = study.settings.metric, bar, end
        self._task = bar.add_task("Starting", total=None)
        self._best = min(
            (t for t in study.trials if t.state == "complete"), key=loss_of, default=None
        )
        self._printed = -float("inf")
        self._start = (0, time.monotonic())

    def __call__(self, progress: Progress) -> None:
        now, trial = time.monotonic(), progress.trial
        if trial is None:
            self._start = (progress.done, now)
        else:
            self._consider(trial)
        parts = [f"Search: {progress.done}/{progress.total or '?'} trials"]
        if (left := self._seconds_left(progress, now)) is not None:
            parts.append(f"{left // 60:.0f}:{left % 60 // 1:02.0f} left")
        if self._best:
            score, count = self._best.metrics[self._metric], len(self._best.features)
            parts.append(f"best search score {score:.4f} ({self._metric}, {count} features)")
        line = ", ".join(parts)
        self._bar.update(
            self._task, description=line, completed=progress.done, total=progress.total
        )
        due = now - self._printed >= _SECONDS_BETWEEN_LINES or progress.done == progress.total
        if trial and due and not err.is_terminal:
            err.print(line)
            self._printed = now

    def _consider(self, trial: Trial) -> None:
        if trial.state == "complete" and (not self._best or loss_of(trial) < loss_of(self._best)):
            self._best = trial

    def _seconds_left(self, progress: Progress, now: float) -> float | None:
        bounds = [] if self._end is None else [max(0.0, self._end - now)]
        done, since = progress.done - self._start[0], now - self._start[1]
        if progress.total and done > 0:
            bounds.append(since / done * (progress.total - progress.done))
        return min(bounds, default=None)


@contextmanager
def _ending_on_interrupt(bar: bars.Progress) -> Iterator[None]:
    """End as a kill does, which a study survives. Libraries log or swallow a KeyboardInterrupt."""

    def stop(*_: object) -> None:
        try:
            bar.stop()
            err.print(
                "Stopped. Finished trials are kept: run the same command, or `pcos-automl resume`."
            )
        finally:
            os._exit(_INTERRUPTED)

    former = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, former)


def run_and_show(study: Study, goal: Goal, resources: Resources, *, as_json: bool) -> None:
    """`goal.time_limit` counts from the start of this process."""
    err.print(f"Study {study.name} in {study.database.label}")
    spent = time.monotonic() - STARTED
    end = time.monotonic() + goal.time_limit - spent if goal.time_limit else None
    columns = bars.BarColumn(20), bars.TextColumn("{task.description}", markup=False)
    bar = bars.Progress(*columns, console=err, transient=True, disable=not err.is_terminal)
    with bar, _ending_on_interrupt(bar):
        study, _ = continue_study(study, goal, resources, _Meter(study, bar, end), spent)
    if goal.budget and len(study.trials) < goal.budget and not goal.time_limit:
        err.print(f"The space has no recipe left to try after {len(study.trials)} trials.")
    show_study(study, as_json=as_json)
