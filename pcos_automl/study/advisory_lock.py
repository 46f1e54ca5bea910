"""A PostgreSQL advisory lock that outlasts the loss of its connection."""

import threading
from contextlib import suppress

import sqlalchemy as sql

from pcos_automl.errors import StudyError

_SECONDS_BETWEEN_CHECKS = 1.0
# Written so as to do nothing before PostgreSQL 14, which has no such setting.
_NO_IDLE_TIMEOUT = sql.text(
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'"
)


class AdvisoryLock:
    """The server frees a lock when its session ends, as a restart, a proxy or a timeout ends it.

    So a thread keeps the session from idling, and takes the lock again if it has gone.
    """

    def __init__(self, engine: sql.Engine, key: int, study: str) -> None:
        self._engine, self._key, self._study = engine, sql.cast(key, sql.BigInteger), study
        self._session: sql.Connection | None = None
        self._mutex, self._released, self._lost = threading.Lock(), threading.Event(), False

    def acquire(self, *, wait: bool) -> bool:
        taken = self._take(wait)
        if taken:
            threading.Thread(target=self._keep, daemon=True).start()
        return taken

    def confirm(self) -> None:
        """Return only if the lock is held now. Once another has taken it, it is lost for good."""
        with self._mutex:
            if not (self._released.is_set() or self._lost or self._is_alive()):
                self._lost = not self._take(wait=False)
        if self._lost:
            raise StudyError(
                f"The server closed the connection that held study {self._study!r}, and another "
                "run has taken it over. This one stops; finished trials are kept."
            )

    def release(self) -> None:
        self._released.set()
        with self._mutex:
            self._close()

    def _take(self, wait: bool) -> bool:
        self._close()
        session = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        self._session, taken = session, False
        try:
            session.execute(_NO_IDLE_TIMEOUT)
            take = sql.func.pg_advisory_lock if wait else sql.func.pg_try_advisory_lock
            taken = session.scalar(sql.select(take(self._key))) is not False
        finally:
            if not taken:
                self._close()
        return taken

    def _is_alive(self) -> bool:
        if self._session is None:
            return False
        try:
            self._session.execute(sql.select(1))
        except sql.exc.DBAPIError:
            self._close()
            return False
        return True

    def _keep(self) -> None:
        while not self._released.wait(_SECONDS_BETWEEN_CHECKS):
            with suppress(StudyError, sql.exc.DBAPIError):  # The next write reports either.
                self.confirm()

    def _close(self) -> None:
        if self._session is not None:
            self._session.invalidate()  # Ending the session frees its lock.
            self._session.close()
            self._session = None
