"""Reach the database that holds studies: one SQLite file, PostgreSQL, or memory."""

import hashlib
import os
import re
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import sqlalchemy as sql

from pcos_automl.errors import OptionError, StudyError, import_library
from pcos_automl.study.advisory_lock import AdvisoryLock

DEFAULT_FILE = Path("studies", "studies.db")
MEMORY = "sqlite://"
# Seconds to wait for another study's writer, or for the dashboard's reader.
_BUSY_TIMEOUT = 120
# What SQLite says of a file whose bytes have changed.
_DAMAGE = re.compile("malformed|not a database|no such|has no column|not decode|unsupported file")


class Database:
    """An engine, a name that is safe to print, and errors that a user can act on.

    `storage` is a URL or the path of an SQLite file; None means `DEFAULT_FILE`.
    """

    def __init__(self, storage: str | Path | None, *, create: bool = False) -> None:
        self.url = _parse(str(storage or DEFAULT_FILE))
        self.in_memory = self.url.drivername == "sqlite" and not self.url.database
        is_file = self.url.drivername == "sqlite" and not self.in_memory
        self.file = Path(str(self.url.database)) if is_file else None
        secrets = [key for key in self.url.query if re.search("pass|pwd|secret", key, re.I)]
        shown = self.url.difference_update_query(secrets)
        self.label = f"sqlite:///{self.file}" if self.file else shown.render_as_string()
        if self.file and create:
            with self.guard():
                self.file.parent.mkdir(parents=True, exist_ok=True)
                # Closing an existing file would drop the locks that this process holds on it.
                if not self.file.is_file():
                    os.close(os.open(self.file, os.O_CREAT | os.O_WRONLY, 0o600))
        elif self.file and not self.file.is_file():
            raise StudyError(
                f"There are no studies at {self.file}. Search first, or give --storage."
            )
        self.engine = sql.create_engine(self.url, **self.engine_options)
        self._held: list[AdvisoryLock] = []
        weakref.finalize(self, self.engine.dispose)

    @property
    def engine_options(self) -> dict[str, Any]:
        # Without hide_parameters, an error would quote the patients' rows.
        if self.url.drivername != "sqlite":
            # A server or a firewall may close a connection that sat idle through a long trial.
            arguments = {"connect_timeout": 20}
            return {"hide_parameters": True, "pool_pre_ping": True, "connect_args": arguments}
        # A file is open only during a transaction: Windows cannot move or delete an open one.
        pool = sql.StaticPool if self.in_memory else sql.NullPool
        arguments = {"timeout": _BUSY_TIMEOUT, "check_same_thread": False}
        return {"hide_parameters": True, "poolclass": pool, "connect_args": arguments}

    def make_private(self) -> None:
        """Before patients' rows go in. SQLite gives its journal the file's permissions."""
        if self.file:
            with suppress(PermissionError):  # A USB stick or a share may have no permissions.
                self.file.chmod(0o600)

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        with self.guard(), self.engine.begin() as connection:
            yield connection
            for lock in self._held:  # Nothing is committed by a writer that has lost its lock.
                lock.confirm()

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Turn a failure of the database or the disk into a `StudyError`."""
        try:
            yield
        except Exception as error:
            # Optuna wraps the driver's error in one of its own.
            cause = error.__cause__ if isinstance(error.__cause__, sql.exc.DBAPIError) else error
            if not isinstance(cause, sql.exc.DBAPIError | OSError):
                raise
            raise StudyError(self._explain(str(getattr(cause, "orig", cause)))) from None

    @contextmanager
    def lock(self, study: str, *, wait: bool = False) -> Iterator[None]:
        """Be the study's only writer. The lock goes with the process, however that ends."""
        digest = hashlib.sha256(study.encode()).hexdigest()[:15]
        busy = StudyError(f"Study {study!r} is already running. Wait, or give another --study.")
        if self.file:
            path = self.file.resolve()
            lock = filelock.FileLock(path.with_name(f".{path.name}.{digest}.lock"))
            with self.guard():
                try:
                    lock.acquire(blocking=wait)
                except filelock.Timeout:
                    raise busy from None
            try:
                yield
            finally:
                lock.release()
        elif self.in_memory:
            yield
        else:
            with self.guard():
                held = AdvisoryLock(self.engine, int(digest, 16), study)
                if not held.acquire(wait=wait):
                    raise busy
            self._held.append(held)
            try:
                yield
            finally:
                self._held.remove(held)
                held.release()

    def _explain(self, cause: str) -> str:
        cause = cause.strip().partition("\n")[0]
        if self.file and _DAMAGE.search(cause):
            cause = cause.partition(" with text")[0]  # The rest quotes the damaged cell.
            remedy = "The file is damaged or holds no studies: restore a copy, or move it away."
        elif "duplicate key" in cause:
            remedy = "Another run has written to this study meanwhile. Run the command again."
        elif "is locked" in cause:
            remedy = "Close the program that holds it, and run the command again."
        elif self.file:
            remedy = (
                "Check that the disk has room and that the folder can be written to, then run the "
                "command again: finished trials are kept."
            )
        else:
            remedy = "Check the server and the --storage URL; finished trials are kept."
        return f"Cannot use {self.label}: {cause}. {remedy}"


def _parse(storage: str) -> sql.URL:
    # A mistyped URL must not become the name of a file, with the password in it.
    if not re.search(r"://|^postgres(ql)?(:|//)|^[\w+]{2,}:.*@|password=", storage):
        return sql.URL.create("sqlite", database=str(Path(storage).expanduser()))
    try:
        url = sql.make_url(storage)
    except (sql.exc.ArgumentError, ValueError):
        url = sql.URL.create("unknown")
    if url.get_backend_name() == "sqlite":
        return url.set(
            drivername="sqlite",
            database=url.database.removeprefix(":memory:") if url.database else "",
        )
    if url.get_backend_name() not in ("postgresql", "postgres") or storage.count("@") > 1:
        # The text is not repeated, as it may hold a password.
        raise OptionError(
            "--storage takes a file, sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE. "
            "Write an @ in the password as %40."
        )
    import_library("psycopg")
    return url.set(drivername="postgresql+psycopg")
