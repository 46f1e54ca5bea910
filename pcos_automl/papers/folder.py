"""Write tables and figures into a folder, replacing nothing unasked."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import pandas as pd

from pcos_automl.data.output import write_table
from pcos_automl.errors import OptionError
from pcos_automl.model.markdown import markdown_text
from pcos_automl.papers.figures import save_figure
from pcos_automl.papers.result import Comparison, Findings, Listing, Replication
from pcos_automl.papers.tabulating import (
    markdown_list,
    markdown_section,
    sections,
)

_DEFAULT_PARENT = Path("studies")
# The names of the files that were written, so that --force removes those and no others.
_CONTENTS = ".written"


def choose_folder(given: Path | None, name: str, *, force: bool) -> Path:
    """The folder to write, checked before any work is done. By default a new one in studies/."""
    numbered = (_DEFAULT_PARENT / (name if n == 1 else f"{name}-{n}") for n in count(1))
    folder = given or next(path for path in numbered if force or not path.exists())
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise OptionError(f"{nearest} is a file. Name a folder with --output.")
    if not force and folder.exists() and any(folder.iterdir()):
        raise OptionError(f"{folder} is not empty. Name another folder, or add --force.")
    return folder


def _frame(table: Comparison | Listing, protocols: tuple[str, str]) -> pd.DataFrame:
    if isinstance(table, Listing):
        return table.frame
    frame = pd.DataFrame([row.record() for row in table.rows])
    return frame.assign(as_published_protocol=protocols[0], leak_free_protocol=protocols[1])


def _write(
    findings: Findings,
    folder: Path,
    opening: Sequence[str],
    footer: Sequence[str],
    protocols: tuple[str, str] = ("", ""),
) -> None:
    """Write each table as CSV, each figure as PNG, and all of them as README.md.

    `opening` is the page's first blocks of Markdown. `footer` goes under every figure.
    """
    folder.mkdir(parents=True, exist_ok=True)
    contents = folder / _CONTENTS
    earlier = contents.read_text("utf-8").split() if contents.is_file() else []
    for path in list(folder.iterdir()):
        if path.name in earlier:
            path.unlink()
    tables = {f"{table.name}.csv": table for table in findings.tables}
    figures = {f"{name}.png": figure for name, figure in findings.figures.items()}
    contents.write_text("\n".join(["README.md", *tables, *figures]), "utf-8")
    page = list(opening)
    for name, table in tables.items():
        write_table(_frame(table, protocols), folder / name)
        page += [markdown_section(*section) for section in sections(table, protocols)]
        page.append(f"{markdown_text(table.note)} The figures are in [{name}]({name}).".strip())
    for name, figure in figures.items():
        save_figure(figure, folder / name, footer)
        page.append(f"![{name}]({name})")
    (folder / "README.md").write_text("\n\n".join(filter(None, page)) + "\n", "utf-8")


def write_stability(findings: Findings, folder: Path, data: str, caveats: Sequence[str]) -> None:
    opening = [f"# Stability of feature selection on {markdown_text(data)}", markdown_list(caveats)]
    _write(findings, folder, opening, caveats)


def write_replication(replication: Replication, folder: Path) -> None:
    footer = [*replication.warnings, *replication.caveats]
    opening = [
        f"# {replication.paper} on {markdown_text(replication.data)}",
        markdown_text(replication.citation),
        markdown_section(*sections(replication.headline_table, replication.protocols)[0]),
        markdown_list([*footer, *replication.findings.notes]),
        "## What the paper leaves open",
        markdown_list(replication.guesses),
    ]
    _write(replication.findings, folder, opening, footer, replication.protocols)
