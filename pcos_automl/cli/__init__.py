"""The command line. Each command imports its libraries when it runs, so that help is instant."""

import atexit
import gc
import importlib
import io
import sys
import time
from contextlib import suppress

import typer

from pcos_automl.cli.imports import skip_array_adapters
from pcos_automl.errors import PcosAutomlError

STARTED = time.monotonic()
# Each is a module of this package, whose command is the function of the same name.
COMMANDS = (
    "search",
    "resume",
    "show",
    "list_studies",
    "compare",
    "dashboard",
    "export",
    "refit",
    "predict",
    "evaluate",
    "recalibrate",
    "explain",
    "report",
    "inspect",
    "stability",
    "replicate",
)


def main() -> None:
    """Run `pcos-automl`."""
    # Loading the libraries makes many objects and little garbage. Looking for some, while they
    # load and again at exit, would take a quarter of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    skip_array_adapters()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    app = typer.Typer(
        help="AutoML for small clinical data sets. A research tool, not a medical device.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(lambda: None)
    for name in COMMANDS:
        command = getattr(importlib.import_module(f"{__name__}.{name}"), name)
        app.command(name.removesuffix("_studies"))(command)
    try:
        try:
            app(prog_name="pcos-automl")
        finally:
            _flush_output()
    except (PcosAutomlError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _flush_output() -> None:
    """Meet a full disk here, where it becomes one message, and not while Python exits."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()
        raise
