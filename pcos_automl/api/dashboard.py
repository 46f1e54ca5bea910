"""Browse stored studies in optuna-dashboard."""

from contextlib import AbstractContextManager
from pathlib import Path

from pcos_automl.study.dashboard.server import serving
from pcos_automl.study.database import Database


def serve_dashboard(
    storage: str | Path | None = None, *, port: int | None = None
) -> AbstractContextManager[str]:
    """Serve the dashboard to this computer for the length of a `with` block, and give its address.

    Parameters
    ----------
    storage
        An SQLite file or a PostgreSQL URL; by default `studies/studies.db`.
    port
        By default 8080, or any free port if that is taken.
    """
    return serving(Database(storage), port)
