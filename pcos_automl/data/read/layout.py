"""Find the table in a sheet: its header, and which rows are patients."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.labels import NO_NUMBER, is_missing, label_key
from pcos_automl.data.read.cells import as_text, filled, texts
from pcos_automl.data.read.grid import HEAD_ROWS, Grid
from pcos_automl.data.read.numbers import decimal_mark, is_number
from pcos_automl.data.read.table import Table
from pcos_automl.data.spelling import fold, tidy
from pcos_automl.data.wording import counted, listed
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints, Mask

_TOTAL = re.compile(r"((grand |sub ?)?totals?|sum|mean|average|avg|median|summe|gesamt):?")
# These may be a patient's name or initials, so they count only beside a total.
_STATISTIC = re.compile(r"(sd|std|min|max|count|n):?")
_SUMMARY_ROWS = 8


@dataclass(frozen=True, eq=False)
class _Head:
    """The first filled rows of a sheet: their texts, and which of those are numbers."""

    texts: list[list[str]]
    filled: Mask
    numeric: Mask
    decimal: str | None


def find_table(grid: Grid) -> Table:
    """The table in a sheet, without its titles, empty rows, units row and totals."""
    present = np.array([filled(column) for column in grid.columns])
    used = np.flatnonzero(present.any(axis=0))
    if not len(used):
        raise DataError("The file is empty. Export the table again.")
    head = _head(grid, used[:HEAD_ROWS], present)
    top = _header_row(head)
    names, header_rows = _names(head, top)
    body = used[top + header_rows :]
    if len(grid.columns) == 1 and len(body):
        # In a table of one column, an empty row is a patient with no value.
        body = np.arange(used[top + header_rows - 1] + 1, body[-1] + 1)
    skipped = {
        "above the header": used[:top],
        "a second header row": used[top + 1 : top + header_rows],
        "the header again": _repeated_headers(grid, head.texts[top], body),
        "totals": _summary_rows(grid, body),
    }
    body = body[~np.isin(body, np.concatenate(list(skipped.values())))]
    findings = [
        Finding("layout", f"Not read as patients ({why}): {_rows(rows + grid.first_row)}.")
        for why, rows in skipped.items()
        if len(rows)
    ]
    if grid.widths is not None and len(body):
        names, short = _align(names, grid.widths[used[top]], grid, body, present)
        findings += short
    kept = [at for at, name in enumerate(names) if name or present[at, body].any()]
    taken = set(names)
    whole = len(body) and body[-1] - body[0] + 1 == len(body)
    return Table(
        grid.name,
        tuple(names[at] or _placeholder(at, taken) for at in kept),
        tuple(
            grid.columns[at][body[0] : body[-1] + 1] if whole else grid.columns[at].take(body)
            for at in kept
        ),
        body + grid.first_row,
        head.decimal,
        tuple(findings),
    )


def _placeholder(position: int, taken: set[str]) -> str:
    """What pandas calls a column without a name; a file that it saved twice has that already."""
    names = (f"Unnamed: {position}" + (f".{copy}" if copy else "") for copy in itertools.count())
    return next(name for name in names if name not in taken)


def _rows(numbers: Ints) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + listed(map(str, numbers), len(numbers))


def _head(grid: Grid, rows: Ints, present: Mask) -> _Head:
    positions = pa.array(rows)
    cells = pa.concat_arrays([as_text(column.take(positions)) for column in grid.columns])
    flat = texts(cells)
    return _Head(
        [flat[row :: len(rows)] for row in range(len(rows))],
        present[:, rows].T,
        is_number(cells).reshape(-1, len(rows)).T,
        decimal_mark(cells),
    )


def _header_row(head: _Head) -> int:
    """The first row that is nearly as full as the table is wide."""
    counts = head.filled.sum(axis=1)
    # The unnamed index of a table that pandas saved counts as a header cell.
    first = head.filled.any(axis=0).argmax()
    credited = counts + (~head.filled[:, first] & (counts > 1))
    usual = min(counts.max(), np.sort(counts)[::-1][: max(len(counts) // 2, 1)].mean())
    candidates = np.flatnonzero(credited > usual * 2 / 3)
    top = int(candidates[0])
    # A title with commas in it can be as wide as the table, but does not line up with it.
    for row in candidates[1:]:
        if not _names_every_column(head, row):
            break
        if (head.filled[top] != head.filled[row]).any():
            top = int(row)
    numbers = [head.texts[top][at] for at in np.flatnonzero(head.numeric[top])]
    if len(numbers) * 2 >= counts[top] and not _over_numbers(head, top) and not _is_series(numbers):
        raise DataError(
            "The table has no header: its first full row holds values, not column names. Add a "
            "row of names above the data, or pass --separator if the columns were split wrongly."
        )
    return top


def _over_numbers(head: _Head, row: int) -> list[str]:
    """The keys of the words that a row has above columns of numbers."""
    numeric = head.numeric[row + 1 :].sum(axis=0) > 0.8 * head.filled[row + 1 :].sum(axis=0)
    worded = np.flatnonzero(head.filled[row] & ~head.numeric[row] & numeric)
    keys = (label_key(head.texts[row][at]) for at in worded)
    return [key for key in keys if not is_missing(key) and key not in NO_NUMBER]


def _names_every_column(head: _Head, row: int) -> bool:
    names = [text for text in head.texts[row] if text.strip()]
    unnamed = head.filled[row + 1 :].any(axis=0) & ~head.filled[row]
    return _continues_header(head, row) and not unnamed.any() and len(set(names)) == len(names)


def _is_series(numbers: list[str]) -> bool:
    """Whether numbers could be names, as the wavelengths of a spectrum or pandas' 0, 1, 2 are."""
    steps = np.diff([float(number.replace(",", ".")) for number in numbers])
    if len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return bool(len(steps) >= 10 or (steps == steps[0]).all())


def _names(head: _Head, top: int) -> tuple[list[str], int]:
    """The column names, and how many rows they take."""
    names = [tidy(text).strip('" ') for text in head.texts[top]]
    if _continues_header(head, top + 1):
        lower = [tidy(text) for text in head.texts[top + 1]]
        spans = any(below and not above for above, below in zip(names, lower, strict=True))
        repeats = len(set(filter(None, names))) < len(list(filter(None, names)))
        return (_merge(names, lower) if spans or repeats else names), 2
    if top and head.filled[top - 1].sum() > 1:
        used = np.asarray(head.filled[top:].any(axis=0))
        upper = [tidy(text) * bool(u) for text, u in zip(head.texts[top - 1], used, strict=True)]
        return _merge(upper, names), 1
    return names, 1


def _merge(upper: list[str], lower: list[str]) -> list[str]:
    """Names from a row of groups over a row of columns. A group tells equal names apart."""
    repeated = {name for name, count in Counter(lower).items() if name and count > 1}
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        names.append(f"{group} {below}".strip() if below in repeated else below or above)
    return names


def _continues_header(head: _Head, row: int) -> bool:
    """Whether a row holds only words, such as units, and has them above columns of numbers."""
    if row + 1 >= len(head.texts) or head.numeric[row].any():
        return False
    keys = _over_numbers(head, row)
    if len(keys) != 1:
        return len(keys) > 1
    # One word may be a first patient's "pending", unless the row has nothing else to say.
    others = sum(text.strip() not in ("", "-") for text in head.texts[row]) - 1
    return not others or keys[0].startswith(("(", "["))


def _repeated_headers(grid: Grid, header: list[str], body: Ints) -> Ints:
    named = [at for at, name in enumerate(header) if name.strip()][:5]
    for at in named:
        if isinstance(grid.columns[at], np.ndarray):
            return body[:0]
        same = pc.equal(grid.columns[at].take(body), header[at]).fill_null(False)
        body = body[np.asarray(same, dtype=bool)]
    return body


def _summary_rows(grid: Grid, body: Ints) -> Ints:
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
    names: list[str], width: int, grid: Grid, body: Ints, present: Mask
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
