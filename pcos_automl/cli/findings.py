"""Show the work of `replicate` and `stability` in the terminal."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich import progress as bars

from pcos_automl.cli.output import err, out, table
from pcos_automl.papers.replication import Replication
from pcos_automl.papers.tables import OtherTable, PaperTable
from pcos_automl.papers.workers import OnProgress

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def counting(title: str) -> Iterator[OnProgress]:
    """Progress as a live bar in a terminal; in a log, as a line now and then."""
    columns = bars.BarColumn(20), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
    with bars.Progress(
        title, *columns, console=err, transient=True, disable=not err.is_terminal
    ) as bar:
        task, printed = bar.add_task(title, total=None), -float("inf")

        def show(done: int, total: int) -> None:
            nonlocal printed
            bar.update(task, completed=done, total=total)
            due = time.monotonic() - printed >= _SECONDS_BETWEEN_LINES or done == total
            if due and not err.is_terminal:
                err.print(f"{title}: {done}/{total}")
                printed = time.monotonic()

        yield show


def show_findings(
    tables: Sequence[PaperTable | OtherTable],
    sentences: Sequence[str],
    protocols: Sequence[str] = (),
) -> None:
    """Print each table's first measure, then the sentences. The files hold the other measures."""
    for found in tables:
        if isinstance(found, OtherTable) and found.long:
            continue
        title, headers, rows = found.sections(protocols)[0]
        out.print(title)
        table(headers, rows)
        out.print(f"{found.note}\n" if found.note else "")
    for sentence in sentences:
        out.print(f"- {sentence}")


def show_replication(replication: Replication) -> None:
    """Print the tables with the headline last, where it stays on the screen."""
    findings, headline = replication.findings, replication.headline_table
    out.print(f"{replication.paper.citation}\nRerun on {replication.data}.\n")
    show_findings(
        [*(found for found in findings.tables if found.name != headline.name), headline],
        [*replication.warnings, *findings.notes, *replication.caveats],
        replication.protocols,
    )
