"""A sheet's cells before its header is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pcos_automl.data.read.cells import Cells
from pcos_automl.measures.arrays import Ints

# The header is looked for among this many filled rows.
HEAD_ROWS = 60


class Merge(NamedTuple):
    """A cell of a column that is merged from its `first` row down to its `last`."""

    column: int
    first: int
    last: int


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Columns of cells from row `first_row` on. In a text file, `widths` counts each row's.

    `hidden_rows` and `merges` count rows and columns within the grid, from 0.
    """

    name: str
    columns: list[Cells]
    first_row: int = 1
    widths: Ints | None = None
    hidden: bool = False
    hidden_rows: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    merges: Sequence[Merge] = ()

    def filled_down(self, start: int) -> dict[int, Cells]:
        """The columns with cells merged from row `start` on, with the value in each merged row."""
        sources: dict[int, Ints] = {}
        for column, first, last in self.merges:
            if start <= first < min(last, len(self.columns[0])) and 0 <= column < len(self.columns):
                if column not in sources:
                    sources[column] = np.arange(len(self.columns[column]))
                sources[column][first : last + 1] = first
        return {column: self.columns[column].take(rows) for column, rows in sources.items()}
