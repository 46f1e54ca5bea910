"""Lanes on a Dask cluster. Workers get the bench once, and need no shared disk."""

import asyncio
import logging
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

from pcos_automl.engine.tasks import Failure, Task, run_batch
from pcos_automl.engine.versions import changed_libraries, library_versions
from pcos_automl.errors import StudyError, import_library

distributed = import_library("distributed")
_PATIENCE = 20
# Which of these notices a lost connection first is a race.
_LOGGERS = ("distributed", "distributed.client", "tornado.application", "asyncio")


class _Bench(distributed.WorkerPlugin):  # type: ignore[name-defined]
    """Dask sets a plugin up on every worker, those that join or restart later included."""

    def __init__(self, name: str, bench: object) -> None:
        self.name, self.bench, self.versions = name, bench, library_versions()

    def setup(self, worker: Any) -> None:
        self.changed = changed_libraries(self.versions)


class _Sweeper(distributed.SchedulerPlugin):  # type: ignore[name-defined]
    """Takes the patients' rows off the cluster when their search ends, even by a kill."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)
            if self.name in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


@cache
def _limit_pools(thread: int) -> None:
    """Once in each of a worker's threads, because OpenMP keeps a limit for each."""
    import sklearn  # noqa: F401  Its thread pools must be loaded before they are limited.

    threadpool_limits(1)


def _run(name: str, tasks: list[Task]) -> list[Any]:
    _limit_pools(threading.get_ident())
    worker = distributed.get_worker()
    plugin = worker.plugins.get(name)
    if plugin is None:
        problem = "has lost the data. Run the command again"
    elif plugin.changed:
        problem = f"has {plugin.changed}, so its results would differ. Install the same versions"
    else:
        return run_batch(plugin.bench, tasks)
    return [Failure(f"The worker at {worker.address} {problem}.", fatal=True)] * len(tasks)


async def _fetch(remote: Any) -> list[Any]:
    return list(await remote)


class ClusterLane:
    """A share of the cluster. Dask picks the worker, and moves a batch whose worker dies."""

    depth = 2
    starting = False

    def __init__(self, client: Any, name: str, address: str) -> None:
        self._client, self._name, self._address = client, name, address
        self._pending: list[Any] = []

    def submit(self, tasks: list[Task]) -> Future[list[Any]]:
        with self._connected():
            remote = self._client.submit(_run, self._name, tasks, pure=False)
        self._pending = [*self._unfinished(), remote]
        # Dask's own executor never settles a future whose result is lost on the way.
        return asyncio.run_coroutine_threadsafe(_fetch(remote), self._client.loop.asyncio_loop)

    def abandon(self) -> None:
        """Restart a worker that hangs: Dask cannot cancel what a thread has begun."""
        unfinished = self._unfinished()
        # If the first batch has ended in an error, the next is at work and not stuck.
        head = None if self._pending[0].done() else self._pending[0].key
        with self._connected():
            stuck = [worker for worker, keys in self._client.processing().items() if head in keys]
            self._client.cancel(unfinished)
            with suppress(ValueError):  # A worker without a nanny cannot be restarted.
                if stuck:
                    self._client.restart_workers(stuck, raise_for_error=False)
            self._client.wait_for_workers(1, timeout=_PATIENCE)

    def _unfinished(self) -> list[Any]:
        return [remote for remote in self._pending if not remote.done()]

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """The loss of the whole cluster is no recipe's fault, so it must fail no trial."""
        lost = StudyError(
            f"The cluster at {self._address} has lost its scheduler or all its workers. Finished "
            "trials are kept: start it again, or leave out --cluster, and run the command again."
        )
        if self._client.status != "running":
            raise lost
        try:
            yield
        except Exception as error:  # Dask has several ways to say that a connection is closed.
            raise lost from error


@contextmanager
def _quiet_client() -> Iterator[None]:
    """Dask logs a lost connection with tracebacks, where our error says it in a sentence."""
    levels = {logger: logger.level for logger in map(logging.getLogger, _LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def cluster_lanes(bench: object, address: str) -> Iterator[list[ClusterLane]]:
    """A lane for each thread that the cluster has now."""
    name = f"pcos-automl-{uuid.uuid4().hex}"
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise StudyError(
            f"No Dask scheduler answers at {address} ({error}). Start one, or check --cluster."
        ) from None
    with _quiet_client(), client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
            client.register_plugin(_Sweeper(name, client.id))
            client.register_plugin(_Bench(name, bench))
            threads = sum(client.nthreads().values())
        except Exception as error:  # Whatever a worker raised on loading the plugin comes back.
            raise StudyError(
                f"The cluster at {address} is not ready ({error}). It needs at least one worker, "
                "and this version of pcos-automl on the scheduler and on every worker."
            ) from None
        yield [ClusterLane(client, name, address) for _ in range(max(1, threads))]
