"""`pcos-automl report`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options


def report(
    study: options.StudyName = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="An .html or a .docx file.")
    ] = Path("report.html"),
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure as PDF and PNG.")
    ] = None,
    tables: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Also save each table as CSV, and each row's held-out prediction."
        ),
    ] = None,
    subgroup: options.Subgroups = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an -o that is not an unchanged report.")
    ] = False,
    storage: options.Storage = None,
) -> None:
    """Write a study's report to pass on, as a page or for Word, with no patient's row in it."""
    from pcos_automl.api.report import write_report
    from pcos_automl.cli.output import out
    from pcos_automl.report.tables import PREDICTIONS
    from pcos_automl.study.study import open_study

    stored = open_study(study, storage)
    written = write_report(
        stored, output, figures=figures, tables=tables, subgroups=subgroup or (), force=force
    )
    folders = {"figures": figures, "tables": tables}
    beside = [f", and its {kind} in {folder}" for kind, folder in folders.items() if folder]
    out.print(f"Wrote {output}, the report of study {stored.name}{''.join(beside)}")
    if tables and tables / PREDICTIONS in written:
        out.print(
            f"{tables / PREDICTIONS} holds patients' rows: do not publish it. No other file does."
        )
    for caveat in stored.caveats:
        out.print(caveat)
