"""Named columns of cells: what every format is read into."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.names import Header
from pcos_automl.data.read.cells import Cells, from_frame, texts
from pcos_automl.data.read.limits import require_within_limits
from pcos_automl.data.wording import listed, quoted
from pcos_automl.measures.arrays import Ints, Mask

# The column that is added to stacked sheets, so that it can be the target or the site.
SHEET = "Source sheet"


@dataclass(frozen=True, eq=False)
class Table:
    """A table with its header found and its empty rows gone.

    Attributes
    ----------
    rows
        Each row's number as the user sees it in a spreadsheet; in a DataFrame, its position.
    decimal
        "point" or "comma", as the user said or most of the table's numbers show; else None.
    """

    name: str
    names: tuple[str, ...]
    cells: tuple[Cells, ...]
    rows: Ints
    decimal: str | None = None
    findings: tuple[Finding, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def header(self) -> Header:
        return Header(self.names)

    def text(self, name: str) -> list[str]:
        """A column's cells as they were typed, with "" for an empty one."""
        return texts(self.cells[self.header.require(name, "The command")])

    def without(self, name: str) -> "Table":
        """The table less one column."""
        at = self.header.require(name, "The command")
        names, cells = self.names, self.cells
        return replace(self, names=names[:at] + names[at + 1 :], cells=cells[:at] + cells[at + 1 :])

    def take(self, positions: Ints) -> "Table":
        """The table of the rows at these positions."""
        if np.array_equal(positions, np.arange(len(self))):
            return self
        cells = tuple(column.take(positions) for column in self.cells)
        return replace(self, cells=cells, rows=self.rows[positions])

    def place(self, position: int) -> str:
        """Where the user finds a row, such as "row 12"."""
        place = f"row {self.rows[position]}"
        if self.names[-1:] == (SHEET,):
            place += f" of {quoted(texts(self.cells[-1].take([position]))[0])}"
        return place

    def quote(self, column: int, which: Mask) -> str:
        """The first few of the marked cells, each with its row."""
        positions = np.flatnonzero(which)
        first = positions[:10]
        shown = zip(texts(self.cells[column].take(first)), first, strict=True)
        return listed((f"{quoted(text)} in {self.place(at)}" for text, at in shown), len(positions))


def frame_table(frame: pd.DataFrame, name: str = "frame") -> Table:
    """A DataFrame as a table, with every row and with its names as they are."""
    require_within_limits(rows=frame.shape[0], columns=frame.shape[1])
    names = tuple(map(str, frame.columns))
    return Table(name, names, tuple(from_frame(frame)), np.arange(len(frame)))
