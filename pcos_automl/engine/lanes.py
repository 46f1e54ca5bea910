"""Places where a batch of tasks can run: this process, or a worker process."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, Protocol, cast

from threadpoolctl import threadpool_limits

from pcos_automl.engine import worker
from pcos_automl.engine.tasks import Task, run_batch

# Thread pools make small fits many times slower when several run at once.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_LONGEST_START_UP = 300


class Lane(Protocol):
    """Runs batches one after another, and accepts up to `depth` at a time."""

    depth: int

    @property
    def starting(self) -> bool:
        """Whether its worker is still loading, which is no sign of a hang."""

    def submit(self, tasks: list[Task]) -> Future[list[Any]]: ...

    def abandon(self) -> None:
        """Give up whatever was submitted. The lane can be used again."""


class InlineLane:
    """Runs each batch at once, in this process."""

    depth = 1
    starting = False

    def __init__(self, bench: object) -> None:
        self._bench = bench

    def submit(self, tasks: list[Task]) -> Future[list[Any]]:
        future: Future[list[Any]] = Future()
        future.set_result(run_batch(self._bench, tasks))
        return future

    def abandon(self) -> None:
        """Nothing is ever pending."""


class _Process:
    """A worker behind two pipes, with a thread for each so that the caller never blocks.

    A process pool would not do: it waits for ever for a worker that died halfway through an
    answer, as it holds that pipe's other end too.
    """

    def __init__(self, bench: object) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # In a group of its own, it leaves Ctrl-C to its parent.
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self._writer, self._reader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._began, self._loaded = time.monotonic(), self.ask(bench)

    @property
    def starting(self) -> bool:
        return not self._loaded.done() and time.monotonic() - self._began < _LONGEST_START_UP

    def ask(self, message: object) -> Future[list[Any]]:
        self._writer.submit(self._write, pickle.dumps(message))
        return self._reader.submit(self._read)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        for threads, pipe in ((self._writer, self._requests), (self._reader, self._answers)):
            threads.shutdown(cancel_futures=True)
            with suppress(OSError):  # Closing flushes, and nobody reads any more.
                pipe.close()

    def _write(self, message: bytes) -> None:
        pickle.dump(message, self._requests)
        self._requests.flush()

    def _read(self) -> list[Any]:
        try:
            return cast(list[Any], pickle.load(self._answers))
        except (EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            cause = f"signal {-status}" if status < 0 else f"exit status {status}"
            raise ChildProcessError(cause) from None


class ProcessLane:
    """One worker process, started when it is first needed. Its death costs only its own batch."""

    # A second batch waits at the worker, which so stays busy while a trial is being proposed.
    depth = 2

    def __init__(self, bench: object) -> None:
        self._bench = bench
        self._process: _Process | None = None

    @property
    def starting(self) -> bool:
        return bool(self._process and self._process.starting)

    def submit(self, tasks: list[Task]) -> Future[list[Any]]:
        self._process = self._process or _Process(self._bench)
        return self._process.ask(tasks)

    def abandon(self) -> None:
        if self._process:
            self._process.kill()
        self._process = None


@contextmanager
def open_lanes(bench: object, jobs: int | None, cluster: str | None) -> Iterator[list[Lane]]:
    """A lane for each of a cluster's threads, or `jobs` processes, or with None this process.

    Negative `jobs` count back from the number of cores, as in scikit-learn.
    """
    with ExitStack() as stack:
        lanes: list[Lane]
        if cluster:
            from pcos_automl.engine.cluster import cluster_lanes

            lanes = [*stack.enter_context(cluster_lanes(bench, cluster))]
        elif jobs is None:
            import sklearn  # noqa: F401  Its thread pools must be loaded before they are limited.

            lanes = [InlineLane(bench)]
        else:
            lanes = [ProcessLane(bench) for _ in range(_worker_count(jobs))]
            for lane in lanes:
                stack.callback(lane.abandon)
        stack.enter_context(threadpool_limits(1))
        yield lanes


def _worker_count(jobs: int) -> int:
    if jobs > 0:
        return jobs
    # Unlike the standard library's, this count heeds a container's or a batch job's limits.
    from joblib import cpu_count

    return max(1, int(cpu_count()) + 1 + jobs)
