"""The study as Optuna and its dashboard see it. Whatever it lacks is rebuilt from our tables."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

import optuna
from optuna.storages import InMemoryStorage

from pcos_automl.search.proposals import quiet_optuna
from pcos_automl.search.trial import Trial
from pcos_automl.space.grid import Grid
from pcos_automl.study.dashboard.mirror import Mirror, Times
from pcos_automl.study.dashboard.note import publish, withdraw
from pcos_automl.study.dashboard.storage import (
    FINISHED,
    SEARCHING,
    STATUS,
    optuna_storage,
)
from pcos_automl.study.study import Study

_log = logging.getLogger(__name__)


class View:
    """Follows a running search in Optuna. No method raises: a failure is logged, once."""

    def __init__(self, study: Study, grid: Grid, trials: Sequence[Trial]) -> None:
        """`trials` are those that the study has so far. The caller holds the study's lock."""
        self._study, self._grid, self._trials = study, grid, list(trials)
        self._times: Times = {}
        self._mirror: Mirror | None = None
        self._withdrawn = self._failed = False
        with self._harmless():
            self._update()

    def add(self, trial: Trial, seconds: float) -> None:
        """Show a trial that took so long."""
        self._trials.append(trial)
        self._times[trial.number] = datetime.now() - timedelta(seconds=seconds), datetime.now()
        if self._failed:
            return
        with self._harmless():
            mirror = self._update()
            if not self._withdrawn and not self._study.database.in_memory:
                mirror.view.set_user_attr(STATUS, SEARCHING)
                withdraw(self._study, mirror.storage)
                self._withdrawn = True

    def finish(self, finished: Study) -> optuna.Study | None:
        """Write the rest, with the note and figures. If the database fails, it is in memory."""
        with self._harmless():
            mirror = self._update()
            mirror.view.set_user_attr(STATUS, FINISHED)
            if not finished.database.in_memory:  # No dashboard could show them.
                publish(finished, mirror.storage)
            return mirror.view
        with self._harmless():
            self._mirror = Mirror(self._study, self._grid, InMemoryStorage())
            return self._update().view
        return None

    def _update(self) -> Mirror:
        study = self._study
        self._mirror = self._mirror or Mirror(study, self._grid, optuna_storage(study.database))
        self._mirror.update(self._trials, self._times)
        return self._mirror

    @contextmanager
    def _harmless(self) -> Iterator[None]:
        try:
            with quiet_optuna(), self._study.database.guard():
                yield
        except Exception as error:  # Whatever went wrong, the trials are safe in our own tables.
            # A Ctrl-C during an import can arrive wrapped in an error of the library's.
            if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            if not self._failed:
                _log.warning(
                    "The dashboard's view of this study cannot be written, and the search does "
                    "not need it. `resume` tries again. %s",
                    str(error).partition("\n")[0] or type(error).__name__,
                )
            self._failed, self._mirror = True, None
