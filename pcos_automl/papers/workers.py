"""Run generators of tasks on the search's workers, and count those that have finished."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from pcos_automl.engine.lanes import open_lanes
from pcos_automl.engine.scheduler import Scheduler, TaskError
from pcos_automl.engine.tasks import Work
from pcos_automl.errors import DataError
from pcos_automl.search.settings import Resources

T = TypeVar("T")
# Called with the steps done and the steps in all.
OnProgress = Callable[[int, int], None]


@dataclass(frozen=True)
class Workers:
    scheduler: Scheduler
    progress: OnProgress | None

    def gather(self, works: Sequence[Work[T]]) -> list[T]:
        """The results, in order."""
        results: dict[int, T] = {}
        for at, work in enumerate(works):
            self.scheduler.start(work, partial(results.__setitem__, at), priority=at)
        while len(results) < len(works):
            try:
                self.scheduler.step()
            except TaskError as error:
                raise DataError(
                    f"A step failed on these data: {error}. If memory ran out, lower --jobs."
                ) from None
            if self.progress:
                self.progress(len(results), len(works))
        return [results[at] for at in range(len(works))]


@contextmanager
def open_workers(
    bench: object, jobs: int | None = None, progress: OnProgress | None = None
) -> Iterator[Workers]:
    """`jobs` is a number of processes, -1 for one a core, or None for this process itself."""
    with open_lanes(bench, Resources(jobs).jobs, None) as lanes:
        yield Workers(Scheduler(lanes), progress)
