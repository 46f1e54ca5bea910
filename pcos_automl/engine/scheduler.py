"""Run many generators' tasks side by side, each task once."""

import heapq
import time
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, TypeVar

from cachetools import LRUCache

from pcos_automl.engine.lanes import Lane
from pcos_automl.engine.tasks import Failure, Task, Work
from pcos_automl.errors import LibraryError

T = TypeVar("T")

CACHE_BYTES = 512 * 2**20


class TaskError(Exception):
    """Raised inside a generator when a task that it waits for has failed."""


@dataclass(eq=False)
class _Waiter:
    work: Work[Any]
    priority: int
    done: Callable[[Any], None]
    tasks: Sequence[Task] | None = None
    results: dict[Task, Any] = field(default_factory=dict)
    missing: int = 0


@dataclass(order=True)
class _Batch:
    priority: int
    serial: int
    tasks: list[Task] = field(compare=False)
    retried: bool = field(default=False, compare=False)


@dataclass
class _Track:
    """A lane, what it has been given, and when the first of that began."""

    lane: Lane
    given: deque[tuple[_Batch, Future[list[Any]]]] = field(default_factory=deque)
    since: float = 0.0


class Scheduler:
    """Owns the cache and the queue. Results never depend on either, only the time taken does.

    A batch whose worker dies, hangs or runs out of memory is tried once more, task by task.
    """

    def __init__(self, lanes: Sequence[Lane], task_timeout: float = float("inf")) -> None:
        self._tracks = [_Track(lane) for lane in lanes]
        self._timeout = task_timeout
        self._cache: LRUCache[Task, Any] = LRUCache(CACHE_BYTES, _entry_bytes)
        self._waiting: dict[Task, list[_Waiter]] = {}
        self._ready: deque[_Waiter] = deque()
        self._queue: list[_Batch] = []
        self._serial = count()

    @property
    def busy(self) -> bool:
        return bool(self._ready or self._waiting)

    def start(self, work: Work[T], done: Callable[[T], None], priority: int = 0) -> None:
        """Begin a generator. `done` gets its result during a `step`. Low priorities go first."""
        self._ready.append(_Waiter(work, priority, done))

    def finish(self, works: Sequence[Work[T]]) -> list[T]:
        """Run generators to their end, and return their results."""
        results: dict[int, T] = {}
        for at, work in enumerate(works):
            self.start(work, partial(results.__setitem__, at))
        while len(results) < len(works):
            self.step()
        return [results[at] for at in range(len(works))]

    def step(self) -> None:
        """Advance one generator, or wait a moment for a worker."""
        self._dispatch()
        if self._ready:
            self._resume(self._ready.popleft())
        else:
            heads = [track.given[0][1] for track in self._tracks if track.given]
            wait(heads, timeout=0.1, return_when=FIRST_COMPLETED)
        for track in self._tracks:
            self._collect(track)

    def clear(self) -> None:
        """Forget every generator. Batches that are already running still reach the cache."""
        running = [
            task for track in self._tracks for batch, _ in track.given for task in batch.tasks
        ]
        self._waiting = {task: [] for task in running}
        self._ready.clear()
        self._queue.clear()

    def _resume(self, waiter: _Waiter) -> None:
        results = [waiter.results[task] for task in waiter.tasks or ()]
        failure = next((result for result in results if isinstance(result, Failure)), None)
        try:
            if failure:
                tasks = waiter.work.throw(TaskError(failure.reason))
            else:
                tasks = next(waiter.work) if waiter.tasks is None else waiter.work.send(results)
        except StopIteration as end:
            waiter.done(end.value)
        else:
            self._request(waiter, tasks)

    def _request(self, waiter: _Waiter, tasks: Sequence[Task]) -> None:
        waiter.tasks, waiter.results, waiter.missing = tasks, {}, 0
        batches: dict[Hashable, list[Task]] = defaultdict(list)
        for task in dict.fromkeys(tasks):
            if (known := self._cache.get(task)) is not None:
                waiter.results[task] = known
                continue
            if task not in self._waiting:
                batches[task.batch].append(task)
            self._waiting.setdefault(task, []).append(waiter)
            waiter.missing += 1
        for batch in batches.values():
            heapq.heappush(self._queue, _Batch(waiter.priority, next(self._serial), batch))
        if not waiter.missing:
            self._ready.append(waiter)

    def _dispatch(self) -> None:
        while self._queue:
            track = min(self._tracks, key=lambda track: len(track.given))
            if len(track.given) >= track.lane.depth:
                return
            batch = heapq.heappop(self._queue)
            if not track.given:
                track.since = time.monotonic()
            track.given.append((batch, track.lane.submit(batch.tasks)))

    def _collect(self, track: _Track) -> None:
        while track.given:
            batch, future = track.given[0]
            if not (done := future.done()):
                if track.lane.starting:
                    track.since = time.monotonic()
                if time.monotonic() - track.since < self._timeout:
                    return
            track.given.popleft()
            track.since = time.monotonic()
            if not done:
                cause = f"gave no answer in {self._timeout:g} seconds"
            elif error := "cancelled" if future.cancelled() else future.exception():
                cause = f"died ({str(error)[:200]})"
            else:
                self._deliver(batch, future.result())
                continue
            track.lane.abandon()
            while track.given:  # These had not begun, so they keep their second chance.
                heapq.heappush(self._queue, track.given.pop()[0])
            self._deliver(batch, [Failure(f"a worker {cause}", lost=True)] * len(batch.tasks))

    def _deliver(self, batch: _Batch, results: list[Any]) -> None:
        for task, result in zip(batch.tasks, results, strict=True):
            if isinstance(result, Failure):
                if result.fatal:
                    raise LibraryError(result.reason)
                if result.lost and not batch.retried:
                    heapq.heappush(self._queue, _Batch(batch.priority, batch.serial, [task], True))
                    continue
            elif task.cached and _entry_bytes(result) < CACHE_BYTES:
                self._cache[task] = result
            for waiter in self._waiting.pop(task):
                waiter.results[task] = result
                waiter.missing -= 1
                if not waiter.missing:
                    self._ready.append(waiter)


def _entry_bytes(result: Any) -> int:
    """A result's size, with an allowance for its key."""
    return int(1.5 * result.nbytes) + 1000
