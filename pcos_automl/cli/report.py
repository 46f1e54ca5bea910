"""`pcos-automl report`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options


def report(
    study: options.StudyName = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The HTML file to write.")
    ] = Path("report.html"),
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure as PDF and PNG.")
    ] = None,
    subgroup: options.Subgroups = None,
    storage: options.Storage = None,
) -> None:
    """Write a study's report: one HTML file to pass on, with no patient's row in it."""
    from pcos_automl.report.study_report import write_report
    from pcos_automl.study.study import open_study

    stored = open_study(study, storage)
    write_report(stored, output, figures, subgroup or ())
    typer.echo(f"Wrote {output}" + (f", and its figures in {figures}" if figures else ""))
    for caveat in stored.caveats:
        typer.echo(caveat)
