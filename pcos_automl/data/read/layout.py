"""Find the table in a sheet: its header, and which rows are patients."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from pcos_automl.data.dataset import Finding
from pcos_automl.data.read.cells import filled, texts
from pcos_automl.data.read.grid import HEAD_ROWS, CellGrid
from pcos_automl.data.read.header import find_header, head_of, positional_header
from pcos_automl.data.read.table import Table
from pcos_automl.data.spelling import fold
from pcos_automl.data.wording import counted, listed, named
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints, Mask

_TOTAL = re.compile(r"((grand |sub ?)?totals?|sum|mean|average|avg|median|summe|gesamt):?")
# These may be a patient's name or initials, so they count only beside a total.
_STATISTIC = re.compile(r"(sd|std|min|max|count|n):?")
_SUMMARY_ROWS = 8


def find_table(grid: CellGrid, *, no_header: bool = False) -> Table:
    """The table in a sheet, without its titles, empty rows, units row and totals."""
    present = np.array([filled(column) for column in grid.columns])
    used = np.flatnonzero(present.any(axis=0))
    if not len(used):
        raise DataError("The file is empty. Export the table again.")
    head = head_of(grid, used[:HEAD_ROWS], present)
    header = positional_header(head) if no_header else find_header(head)
    names, top, end = header.names, header.top, header.top + header.height
    body = used[end:]
    if len(grid.columns) == 1 and len(body):
        # In a table of one column, an empty row is a patient with no value.
        body = np.arange(body[0] if no_header else used[end - 1] + 1, body[-1] + 1)
    skipped = {
        "above the header": used[:top],
        "further header rows": used[top + 1 : end],
        "the header again": body[:0]
        if no_header
        else _repeated_headers(grid, head.texts[top], body),
        "totals": _summary_rows(grid, body),
    }
    body = body[~np.isin(body, np.concatenate(list(skipped.values())))]
    findings = [
        Finding("layout", f"Not read as patients ({why}): {_rows(rows + grid.first_row)}.")
        for why, rows in skipped.items()
        if len(rows)
    ]
    if grid.widths is not None and len(body):
        width = len(names) if no_header else grid.widths[used[top]]
        names, short = _align(names, width, grid, body, present)
        findings += short
    merged = grid.filled_down(body[0]) if len(body) else {}
    findings += _sheet_findings(grid, body, [names[at] for at in merged])
    kept = [at for at, name in enumerate(names) if name or present[at, body].any()]
    columns = [merged[at] if at in merged else grid.columns[at] for at in kept]
    taken = set(names)
    whole = len(body) and body[-1] - body[0] + 1 == len(body)
    return Table(
        grid.name,
        tuple(names[at] or _placeholder(at, taken) for at in kept),
        tuple(cells[body[0] : body[-1] + 1] if whole else cells.take(body) for cells in columns),
        body + grid.first_row,
        head.decimal,
        tuple(findings),
        header.variables,
    )


def _sheet_findings(grid: CellGrid, body: Ints, merged: list[str]) -> Iterator[Finding]:
    if merged:
        message = f"Cells of {named(merged)} are merged down their rows; each row has the value."
        yield Finding("merged_cells", message, shareable=True)
    if len(hidden := grid.hidden_rows[np.isin(grid.hidden_rows, body)]):
        yield Finding(
            "hidden_rows",
            f"The sheet has {counted(len(hidden), 'hidden row')}, read like the others: "
            f"{_rows(hidden + grid.first_row)}. To leave a row out, delete it.",
        )


def _placeholder(position: int, taken: set[str]) -> str:
    """What pandas calls a column without a name; a file that it saved twice has that already."""
    names = (f"Unnamed: {position}" + (f".{copy}" if copy else "") for copy in itertools.count())
    return next(name for name in names if name not in taken)


def _rows(numbers: Ints) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + listed(map(str, numbers), len(numbers))


def _repeated_headers(grid: CellGrid, header: list[str], body: Ints) -> Ints:
    for at in [at for at, name in enumerate(header) if name.strip()][:5]:
        if isinstance(grid.columns[at], np.ndarray):
            return body[:0]
        same = pc.equal(grid.columns[at].take(body), header[at]).fill_null(False)
        body = body[np.asarray(same, dtype=bool)]
    return body


def _summary_rows(grid: CellGrid, body: Ints) -> Ints:
    """The last rows, if they begin with a word such as "Total" that no patient's row has."""
    last = body[-_SUMMARY_ROWS:]
    columns = grid.columns[:10]
    summaries: dict[int, str] = {}
    rows = zip(*(texts(column.take(last)) for column in columns), strict=True)
    for row, cells in zip(last, rows, strict=True):
        at, first = next(((at, cell) for at, cell in enumerate(cells) if cell.strip()), (0, ""))
        word = fold(first)
        is_summary = _TOTAL.fullmatch(word) or _STATISTIC.fullmatch(word)
        if is_summary and pc.sum(pc.equal(columns[at], first)).as_py() == 1:
            summaries[row] = word
        elif sum(bool(cell.strip()) for cell in cells) > 1:
            summaries.clear()
    found = len(body) > 2 and any(map(_TOTAL.fullmatch, summaries.values()))
    return np.array(list(summaries) if found else [], dtype=np.int64)


def _align(
    names: list[str], width: int, grid: CellGrid, body: Ints, present: Mask
) -> tuple[list[str], list[Finding]]:
    """Hold each row of a text file to the header's width, since a cell too many shifts the rest."""
    assert grid.widths is not None
    widths = grid.widths[body]
    long = present[width:, body].any(axis=0) | (widths > len(names))
    row_names = len(body) > 2 and (widths == width + 1).all() and long.any()
    if row_names and len(grid.columns[0].take(body).unique()) == len(body):
        # R writes row names with no header cell above them.
        return ["", *names[:-1]], []
    if long.any():
        raise DataError(
            f"The header has {counted(width, 'cell')}, and there are more in "
            f"{_rows(body[long] + grid.first_row)}. Put any value that holds the separator in "
            "quotes, or pass --separator if the columns were split wrongly."
        )
    last = max((at for at, name in enumerate(names) if name), default=0)
    short = body[widths <= last]
    message = (
        f"There are fewer cells than in the header in {_rows(short + grid.first_row)}. The last "
        "columns were read as empty; check that no separator is missing."
    )
    return names, [Finding("short_rows", message)] if len(short) else []
