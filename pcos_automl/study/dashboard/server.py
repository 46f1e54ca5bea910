"""Serve optuna-dashboard to this computer only, and keep the studies' notes fresh."""

import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import optuna_dashboard
from optuna.storages import BaseStorage

from pcos_automl.errors import OptionError, StudyError
from pcos_automl.study.dashboard.note import write_note
from pcos_automl.study.dashboard.view import optuna_storage
from pcos_automl.study.database import Database
from pcos_automl.study.store import study_names
from pcos_automl.study.study import Study

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8080
_SECONDS_BETWEEN_NOTES = 10


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *arguments: Any) -> None:
        """The page polls, so a line for each request would flood the terminal."""


def serve(database: Database, port: int | None, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the address once the server listens."""
    # The importance plot warns once for each setting that few trials tried, at every refresh.
    warnings.filterwarnings("ignore", "Some regimes for parameter")
    storage = optuna_storage(database)
    written: dict[str, object] = {}
    _refresh_notes(database, storage, written)
    stopped = threading.Event()

    def keep_fresh() -> None:
        while not stopped.wait(_SECONDS_BETWEEN_NOTES):
            with suppress(StudyError):  # The database may be back by the next round.
                _refresh_notes(database, storage, written)

    with _listen(_local_only(optuna_dashboard.wsgi(storage)), port) as server:
        threading.Thread(target=keep_fresh, daemon=True).start()
        try:
            announce(f"http://{LOOPBACK}:{server.server_port}/")
            server.serve_forever()
        finally:
            stopped.set()


def _refresh_notes(database: Database, storage: BaseStorage, written: dict[str, object]) -> None:
    for name in study_names(database):
        with suppress(StudyError):  # One damaged study must not hide the others.
            study = Study(database, name)
            state = repr((study.header.goal, study.store.trial_count(), study.store.estimate()))
            if written.get(name) != state:
                write_note(study, storage)
                written[name] = state


def _listen(app: WSGIApplication, port: int | None) -> WSGIServer:
    for candidate in (USUAL_PORT, 0) if port is None else (port,):
        try:
            return make_server(LOOPBACK, candidate, app, _Server, _QuietHandler)
        except OSError as error:
            cause = error.strerror
    raise OptionError(f"Cannot listen on port {candidate}: {cause}. Give another --port.")


def _local_only(app: WSGIApplication) -> WSGIApplication:
    """The dashboard has no login, and a web page can point a name of its own at loopback."""

    def checked(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("HTTP_HOST", "").partition(":")[0] in (LOOPBACK, "localhost"):
            return app(environ, start_response)
        start_response("403 Forbidden", [("Content-Type", "text/plain")])
        return [f"Open the dashboard as {LOOPBACK} or localhost.".encode()]

    return checked
