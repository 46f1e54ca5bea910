"""A sheet's cells before its header is known."""

from dataclasses import dataclass

from pcos_automl.data.read.cells import Cells
from pcos_automl.measures.arrays import Ints

# The header is looked for among this many filled rows.
HEAD_ROWS = 60


@dataclass(frozen=True, eq=False)
class Grid:
    """Columns of cells from row `first_row` on. In a text file, `widths` counts each row's."""

    name: str
    columns: list[Cells]
    first_row: int = 1
    widths: Ints | None = None
