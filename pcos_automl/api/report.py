"""Write a study's report, with its figures and tables."""

from collections.abc import Sequence
from pathlib import Path

from pcos_automl.data.output import Writer
from pcos_automl.errors import OptionError
from pcos_automl.report import files
from pcos_automl.report.study_report import study_document
from pcos_automl.report.subgroups import dataset_column
from pcos_automl.report.subject import Subject
from pcos_automl.report.tables import table_files
from pcos_automl.study.study import Study


def write_report(
    study: Study,
    output: str | Path = "report.html",
    *,
    figures: str | Path | None = None,
    tables: str | Path | None = None,
    subgroups: str | Sequence[str] = (),
    force: bool = False,
) -> list[Path]:
    """Write the report as one HTML file or, if `output` ends in .docx, for Word.

    Parameters
    ----------
    figures, tables
        Folders for each figure as PDF and PNG, and for each table as CSV. Of all these files,
        only predictions.csv among the tables holds patients' rows.
    subgroups
        Columns in whose groups to give the performance.
    force
        Replace an `output` that is not an unchanged report.

    Returns
    -------
    The files that were written.
    """
    path, writer = Path(output), Writer("report", force)
    writer.check(path, files.DOCUMENT_SUFFIXES)
    folders = {
        option: files.Folder(Path(folder), f"report {option}")
        for option, folder in (("--figures", figures), ("--tables", tables))
        if folder is not None
    }
    subject = _subject(study, [subgroups] if isinstance(subgroups, str) else subgroups)
    document = study_document(subject, manuscript=files.is_for_word(path))
    contents = {}
    if "--tables" in folders:
        contents[folders["--tables"]] = table_files(subject, document)
    if "--figures" in folders:
        drawn = (chart.files(document.caveats) for chart in document.charts())
        contents[folders["--figures"]] = {name: own[name] for own in drawn for name in own}
    for folder, held in contents.items():
        folder.require_room(held)
    files.write_document(document, path, writer)
    return [path, *(file for folder, held in contents.items() for file in folder.fill(held))]


def _subject(study: Study, subgroups: Sequence[str]) -> Subject:
    dataset = study.dataset
    if subgroups and not study.estimate:
        raise OptionError(
            f"--subgroup needs the study's estimate. `{study.estimate_command}` makes one."
        )
    names = [dataset.site, *subgroups] if dataset.site else subgroups
    columns = {typed.column.name: typed for typed in (dataset_column(dataset, n) for n in names)}
    return Subject(study, list(columns.values()))
