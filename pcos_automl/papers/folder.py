"""Write tables and figures into a folder, and over no file of the user's."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from pcos_automl.data.output import LEDGER, Writer
from pcos_automl.errors import OptionError
from pcos_automl.model.markdown import markdown_table, markdown_text
from pcos_automl.papers.tables import Findings, Section

_DEFAULT_PARENT = Path("studies")
_PAGE = "README.md"
_DOTS_PER_INCH = 130


def default_folder(name: str, *, force: bool) -> Path:
    """A new folder in studies/, numbered if need be; with `force`, the first of that name."""
    numbered = (_DEFAULT_PARENT / (name if n == 1 else f"{name}-{n}") for n in count(1))
    return next(path for path in numbered if force or not path.exists())


def require_folder(command: str, folder: Path, *, force: bool) -> None:
    """Refuse a folder that could not be written, so that no work is done in vain."""
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise OptionError(f"{nearest} is a file. Name a folder with --output.")
    if folder.exists():
        if not force and any(path.name != LEDGER for path in folder.iterdir()):
            raise OptionError(
                f"{folder} is not empty. Name another folder, or add --force (force=True in "
                "Python), which replaces earlier results and no other file."
            )
        Writer.for_folder(command).check(folder / _PAGE)


def write_findings(
    command: str,
    folder: Path,
    findings: Findings,
    opening: Sequence[str],
    footer: Sequence[str],
    protocols: Sequence[str] = (),
    *,
    force: bool,
) -> None:
    """Write each table as CSV, each chart as PNG, and all of them as README.md.

    `opening` is the page's first blocks of Markdown. `footer` goes under every chart.
    """
    require_folder(command, folder, force=force)
    folder.mkdir(parents=True, exist_ok=True)
    writer, page = Writer.for_folder(command), list(opening)
    tables = {f"{table.name}.csv": table for table in findings.tables}
    charts = {f"{chart.name}.png": chart for chart in findings.charts}
    for name in (*tables, *charts):
        writer.check(folder / name)
    for name, table in tables.items():
        writer.write_table(table.to_frame(protocols), folder / name)
        page += map(markdown_section, table.sections(protocols))
        page.append(f"{markdown_text(table.note)} The figures are in [{name}]({name}).".strip())
    for name, chart in charts.items():
        writer.write(folder / name, chart.png(footer, dpi=_DOTS_PER_INCH))
        page.append(f"![{markdown_text(chart.title)}]({name})")
    writer.write(folder / _PAGE, "\n\n".join(filter(None, page)) + "\n")
    for path in writer.own_files(folder):
        if path.name not in (_PAGE, *tables, *charts):
            path.unlink()


def markdown_section(section: Section) -> str:
    title, headers, rows = section
    return f"## {markdown_text(title)}\n\n{markdown_table(headers, rows)}"


def markdown_list(sentences: Sequence[str]) -> str:
    return "\n".join(f"- {markdown_text(sentence)}" for sentence in sentences)
