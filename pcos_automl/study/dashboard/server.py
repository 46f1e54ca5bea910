"""Serve optuna-dashboard to this computer only, and keep the studies' notes and figures fresh."""

import logging
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import optuna
import optuna_dashboard
from optuna.storages import BaseStorage

from pcos_automl.errors import OptionError, StudyError
from pcos_automl.study.dashboard.note import publish
from pcos_automl.study.dashboard.storage import STATUS, is_view, name_objectives, optuna_storage
from pcos_automl.study.database import Database
from pcos_automl.study.store import study_names
from pcos_automl.study.study import Study

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8080
_SECONDS_BETWEEN_REFRESHES = 10
_WRAP_LINES = b"<style>main p { white-space: normal !important; overflow-wrap: anywhere }</style>"
_log = logging.getLogger(__name__)


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    # Elsewhere this frees a port that was just closed. On Windows it shares one that is in use.
    allow_reuse_address = sys.platform != "win32"
    allow_reuse_port = False


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *arguments: Any) -> None:
        """The page polls, so a line for each request would flood the terminal."""


@contextmanager
def serving(database: Database, port: int | None) -> Iterator[str]:
    """Serve in the background until the block ends, and give the address."""
    storage = optuna_storage(database)
    published: dict[str, str] = {}
    stopped = threading.Event()

    def keep_fresh() -> None:
        while not stopped.wait(_SECONDS_BETWEEN_REFRESHES):
            with suppress(StudyError):  # The database may be back by the next round.
                _refresh(database, storage, published)

    app = _local_only(_mended(optuna_dashboard.wsgi(storage)))
    with _listen(app, port) as server, warnings.catch_warnings():
        # The importance plot warns of each setting that few trials tried, at every refresh.
        warnings.filterwarnings("ignore", category=UserWarning, module="optuna")
        _refresh(database, storage, published)
        threads = [
            threading.Thread(target=job, daemon=True) for job in (server.serve_forever, keep_fresh)
        ]
        for thread in threads:
            thread.start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}/"
        finally:
            stopped.set()
            server.shutdown()
            for thread in threads:
                thread.join()


def _refresh(database: Database, storage: BaseStorage, published: dict[str, str]) -> None:
    for name in study_names(database):
        try:
            _refresh_study(Study(database, name), storage, published)
        except Exception as error:  # One damaged study or view must not hide the others.
            if published.get(name) != str(error):
                _log.warning("The note and figures of %r are not up to date. %s", name, error)
            published[name] = str(error)


def _refresh_study(study: Study, storage: BaseStorage, published: dict[str, str]) -> None:
    with study.database.guard():
        if not is_view(storage, study.name, study.header.fingerprint):
            return
        view, store = optuna.Study(study.name, storage), study.store
        status = view.user_attrs.get(STATUS)
        state = repr((status, study.header, store.trial_count(), store.estimate()))
        if published.get(study.name) != state:
            name_objectives(view, study.settings)
            publish(study, storage)
            published[study.name] = state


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


def _mended(app: WSGIApplication) -> WSGIApplication:
    """Work round two faults of the dashboard's page, by adding to the end of an answer.

    Long lines do not wrap. And the page reads every answer as JSON, so an empty one makes a note
    that was saved look unsaved, and its next save is refused.
    """

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
        ending = b""

        def start(status: str, headers: list[tuple[str, str]], error: Any = None) -> Any:
            nonlocal ending
            if status.startswith("204"):
                status, ending = "200 OK", b"{}"
            elif status.startswith("200") and "text/html" in dict(headers).get("Content-Type", ""):
                ending = _WRAP_LINES
            if ending:
                headers = [header for header in headers if header[0] != "Content-Length"]
            return start_response(status, headers, error)

        body = app(environ, start)
        try:
            yield from body
            yield ending
        finally:
            if hasattr(body, "close"):  # As WSGI asks: it may hold a file.
                body.close()

    return answer
