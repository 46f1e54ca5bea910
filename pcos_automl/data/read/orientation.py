"""Notice a table that has a column for each patient."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from pcos_automl.data.infer.names import Header
from pcos_automl.data.infer.target import is_usual_target
from pcos_automl.data.read.cells import texts
from pcos_automl.data.read.numbers import is_number
from pcos_automl.data.read.table import Table
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints

# The outcome's row stands at the top or at the bottom.
_END_ROWS = 60
_FEWEST_COLUMNS = 10


def require_patients_in_rows(table: Table, wanted: Sequence[str]) -> None:
    """Refuse a table whose first column holds the names that its header should."""
    if isinstance(table.cells[0], np.ndarray) or len(table.names) < 2:
        return
    ends = np.unique(np.r_[:_END_ROWS, -_END_ROWS:0] % len(table))
    names = texts(table.cells[0].take(ends))
    if len(set(names)) < len(names) or is_number(pa.array(names)).any():
        return
    if len(table.names) > _FEWEST_COLUMNS and len(set(table.names[1:])) == 2:
        raise _transposed(table.names[0])
    side = Header(names)
    found = [name for name in wanted if side.has(name)]
    if not wanted:
        found = list(filter(is_usual_target, names)) or _row_of_classes(table, ends[:3], names)
    if not found or any(map(table.header.has, wanted)) or any(map(is_usual_target, table.names)):
        return
    raise _transposed(found[0])


def _transposed(row: str) -> DataError:
    return DataError(
        f"The patients seem to be in columns: {quoted(row)} names a row. Transpose the table, "
        "so that each patient has a row (in a spreadsheet: Copy, Paste Special, Transpose)."
    )


def _row_of_classes(table: Table, rows: Ints, names: Sequence[str]) -> list[str]:
    """The name of a first row that holds two words in turn, above a row of numbers."""
    if len(table.names) <= _FEWEST_COLUMNS or len(rows) < 2:
        return []
    across = list(zip(*(texts(cells.take(rows)) for cells in table.cells[1:200]), strict=True))
    numeric = [is_number(pa.array(row)) for row in across]
    two_words = len(set(across[0]) - {""}) == 2 and not numeric[0].any()
    return [names[0]] if two_words and numeric[-1].all() else []
