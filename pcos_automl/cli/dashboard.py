"""`pcos-automl dashboard`."""

import time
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
    from pcos_automl.api.dashboard import serve_dashboard

    with suppress(KeyboardInterrupt), serve_dashboard(storage, port=port) as address:
        typer.echo("The dashboard is running. Ctrl-C stops it.", err=True)
        typer.echo(address)
        while True:  # On Windows, Ctrl-C ends a sleep but not a wait for a thread.
            time.sleep(3600)
