"""Find a sheet's header among its first rows, and the names that it gives."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from pcos_automl.data.infer.labels import NO_NUMBER, is_missing, label_key
from pcos_automl.data.read.cells import as_text, texts
from pcos_automl.data.read.grid import CellGrid
from pcos_automl.data.read.numbers import decimal_mark, is_number
from pcos_automl.data.read.variable import Variable
from pcos_automl.data.spelling import tidy
from pcos_automl.data.units import is_unit
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints, Mask

# Qualtrics writes the names, then the questions, then a row of cells that begin like this.
_QUALTRICS_ROW = '{"ImportId"'
_COMPARED_COLUMNS = 200
# Such as <0.5, 8-10 or 48%.
_NEARLY_A_NUMBER = re.compile(r"\W*\d[\d\W]*")


@dataclass(frozen=True, eq=False)
class Head:
    """The first filled rows of a sheet: their texts, and which of those are numbers."""

    texts: list[list[str]]
    filled: Mask
    numeric: Mask
    decimal: str | None


@dataclass(frozen=True)
class HeaderRows:
    """A header of `height` rows from row `top` of the head on, and what it says of the columns."""

    top: int
    height: int
    names: list[str]
    variables: dict[str, Variable]


def head_of(grid: CellGrid, rows: Ints, present: Mask) -> Head:
    positions = pa.array(rows)
    cells = pa.concat_arrays([as_text(column.take(positions)) for column in grid.columns])
    flat = texts(cells)
    return Head(
        [flat[row :: len(rows)] for row in range(len(rows))],
        present[:, rows].T,
        is_number(cells).reshape(-1, len(rows)).T,
        decimal_mark(cells),
    )


def positional_header(head: Head) -> HeaderRows:
    """Names for a table that has none. Every row is data, but for a title of one cell."""
    counts = head.filled.sum(axis=1)
    used = np.flatnonzero(head.filled.any(axis=0))
    names = [f"column {at + 1}" if at <= used[-1] else "" for at in range(head.filled.shape[1])]
    is_title = (counts == 1) & ~head.numeric.any(axis=1)
    return HeaderRows(int(is_title.argmin()), 0, names, {})


def find_header(head: Head) -> HeaderRows:
    """The header, with a row of groups above it or of units or questions below."""
    top = _header_row(head)
    if _holds_values(head, top):
        raise DataError(
            "The table has no header: its first full row holds values, not column names. Pass "
            "--no-header, or --separator if the columns were split wrongly."
        )
    names = [tidy(text).strip('" ') for text in head.texts[top]]
    below = head.texts[top + 1 : top + 3]
    if len(below) == 2 and below[1][0].startswith(_QUALTRICS_ROW):
        return HeaderRows(top, 3, names, _described(names, below[0]))
    if _continues_header(head, top + 1):
        lower = [tidy(text) for text in below[0]]
        spans = any(under and not over for over, under in zip(names, lower, strict=True))
        repeats = len(set(filter(None, names))) < len(list(filter(None, names)))
        if spans or repeats:
            return HeaderRows(top, 2, _merge(names, lower), {})
        return HeaderRows(top, 2, names, _described(names, lower))
    if top and head.filled[top - 1].sum() > 1:
        used = np.asarray(head.filled[top:].any(axis=0))
        upper = [tidy(text) if used[at] else "" for at, text in enumerate(head.texts[top - 1])]
        names = _merge(upper, names)
    return HeaderRows(top, 1, names, {})


def _described(names: list[str], row: list[str]) -> dict[str, Variable]:
    """What a second header row says: a unit, or else a label."""
    variables = {}
    for name, text in zip(names, map(tidy, row), strict=True):
        if is_unit(unit := text.strip("()[] ")):
            variables[name] = Variable(unit=unit)
        elif " " in text and text != name:
            variables[name] = Variable(label=text)
    return variables


def _header_row(head: Head) -> int:
    """The first row that is nearly as full as the table is wide."""
    counts = head.filled.sum(axis=1)
    # The unnamed index of a table that pandas saved counts as a header cell.
    first = head.filled.any(axis=0).argmax()
    credited = np.where(~head.filled[:, first] & (counts > 1), counts + 1, counts)
    usual = min(counts.max(), np.sort(counts)[::-1][: max(len(counts) // 2, 1)].mean())
    candidates = np.flatnonzero(credited > usual * 2 / 3)
    top = int(candidates[0])
    # A title with commas in it can be as wide as the table, but does not line up with it.
    for row in candidates[1:]:
        if not _names_every_column(head, row):
            break
        if (head.filled[top] != head.filled[row]).any():
            top = int(row)
    return top


def _holds_values(head: Head, row: int) -> bool:
    """Whether half of a row's cells are numbers, or words that the rows below have too."""
    if _over_numbers(head, row):
        return False
    numbers = [head.texts[row][at] for at in np.flatnonzero(head.numeric[row])]
    values = _recurring(head, row) + (0 if _is_series(numbers) else len(numbers))
    return bool(values * 2 >= head.filled[row].sum())


def _recurring(head: Head, row: int) -> int:
    """How many of a row's words stand again lower in their columns, as a patient's answers do."""
    own = head.texts[row]
    # Two files that were joined repeat the whole header.
    below = [other for other in head.texts[row + 1 :] if other != own]
    worded = np.flatnonzero(head.filled[row] & ~head.numeric[row])[:_COMPARED_COLUMNS]
    again = [at for at in worded if any(other[at] == own[at] for other in below)]
    return len([at for at in again if own[at].strip() != "-"])


def _over_numbers(head: Head, row: int) -> list[str]:
    """The keys of the words that a row has above columns of numbers."""
    worded = np.flatnonzero(head.filled[row] & ~head.numeric[row] & _numeric_below(head, row))
    keys = (label_key(head.texts[row][at]) for at in worded)
    said = (key for key in keys if not is_missing(key) and key not in NO_NUMBER)
    return [key for key in said if not _NEARLY_A_NUMBER.fullmatch(key)]


def _numeric_below(head: Head, row: int) -> Mask:
    below = slice(row + 1, None)
    return np.asarray(head.numeric[below].sum(axis=0) > 0.8 * head.filled[below].sum(axis=0))


def _names_every_column(head: Head, row: int) -> bool:
    names = [text for text in head.texts[row] if text.strip()]
    unnamed = head.filled[row + 1 :].any(axis=0) & ~head.filled[row]
    return _continues_header(head, row) and not unnamed.any() and len(set(names)) == len(names)


def _is_series(numbers: list[str]) -> bool:
    """Whether numbers could be names, as the wavelengths of a spectrum or pandas' 0, 1, 2 are."""
    steps = np.diff([float(number.replace(",", ".")) for number in numbers])
    if len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return bool(len(steps) >= 10 or (steps == steps[0]).all())


def _merge(upper: list[str], lower: list[str]) -> list[str]:
    """Names from a row of groups over a row of columns. A group tells equal names apart."""
    repeated = {name for name, count in Counter(lower).items() if name and count > 1}
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        names.append(f"{group} {below}".strip() if below in repeated else below or above)
    return names


def _continues_header(head: Head, row: int) -> bool:
    """Whether a row holds units or names above columns of numbers, and is no patient.

    A patient whose results are awaited has words there too, but the same few, beside answers that
    others gave and an identifier shaped like theirs.
    """
    if row + 1 >= len(head.texts) or head.numeric[row].any():
        return False
    if head.filled[row].sum() > 1 and {text.strip() for text in head.texts[row]} <= {"", "-"}:
        return True
    keys = _over_numbers(head, row)
    if not keys or _recurring(head, row):
        return False
    if any(is_unit(key) or key.startswith(("(", "[")) for key in keys):
        return True
    # Where patients are in columns, this row holds their classes under their identifiers.
    if len(set(keys)) * 4 <= len(keys) and head.filled[row - 1, 1:].all():
        return False
    worded_elsewhere = head.filled[row] & ~_numeric_below(head, row)
    if any(_has_shape_of_next(head, row, at) for at in np.flatnonzero(worded_elsewhere)[:10]):
        return False
    return len(set(keys)) > 1


def _has_shape_of_next(head: Head, row: int, at: int) -> bool:
    """Whether a cell and the next look like two of a series, such as P001 and P002, or A and B."""
    own, following = (head.texts[line][at].strip() for line in (row, row + 1))
    is_code = len(own) == 1 or any(letter.isdigit() for letter in own)
    return is_code and own != "-" and len(own) == len(following)
