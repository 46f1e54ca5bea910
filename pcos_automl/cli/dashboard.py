"""`pcos-automl dashboard`."""

from contextlib import suppress
from typing import Annotated

import typer

from pcos_automl.cli import options


def dashboard(
    storage: options.Storage = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Default: 8080, or else any free port."),
    ] = None,
) -> None:
    """Browse the studies in optuna-dashboard, on this computer only."""
    from pcos_automl.study.dashboard.server import serve
    from pcos_automl.study.database import Database

    database = Database(storage)

    def announce(address: str) -> None:
        typer.echo(f"Dashboard of {database.label}. Ctrl-C stops it.", err=True)
        typer.echo(address)

    with suppress(KeyboardInterrupt):
        serve(database, port, announce)
