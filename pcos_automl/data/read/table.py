"""Named columns of cells: what every format is read into."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.names import Header
from pcos_automl.data.read.cells import Cells, from_frame, from_values, texts
from pcos_automl.data.read.limits import require_within_limits
from pcos_automl.data.read.variable import UNDESCRIBED, Variable
from pcos_automl.data.spelling import fold
from pcos_automl.data.wording import listed, named, quoted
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
    variables
        What the file says about its columns, by name.
    verbatim
        As in `DataOptions`.
    """

    name: str
    names: tuple[str, ...]
    cells: tuple[Cells, ...]
    rows: Ints
    decimal: str | None = None
    findings: tuple[Finding, ...] = ()
    variables: Mapping[str, Variable] = field(default_factory=dict)
    verbatim: bool = False

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def header(self) -> Header:
        return Header(self.names)

    def variable(self, position: int) -> Variable:
        return self.variables.get(self.names[position], UNDESCRIBED)

    def describing(self, names: Iterable[str], **facts: Any) -> "Table":
        """The table with these fields set in the variables of these columns."""
        known = {name: replace(self.variables.get(name, UNDESCRIBED), **facts) for name in names}
        return replace(self, variables={**self.variables, **known})

    def with_distinct_names(self) -> "Table":
        """The table with each repeat of a header numbered, as in "Town (2)"."""
        repeats = self.header.repeats()
        if not repeats:
            return self
        names, taken = list(self.names), set(map(fold, self.names))
        for positions in repeats:
            first = names[positions[0]]
            numbers = (n for n in itertools.count(2) if fold(f"{first} ({n})") not in taken)
            for at in positions[1:]:
                names[at] += f" ({next(numbers)})"
        numbered = named(names[at] for positions in repeats for at in positions[1:])
        message = f"Headers that repeat an earlier one were numbered: {numbered}."
        findings = (*self.findings, Finding("repeated_headers", message, shareable=True))
        table = replace(self, names=tuple(names), findings=findings)
        return table.describing([names[positions[0]] for positions in repeats], repeated=True)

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

    def quote(self, column: int, which: Mask, most: int = 10) -> str:
        """The first few of the marked cells, each with its row."""
        positions = np.flatnonzero(which)
        first = positions[:most]
        shown = zip(texts(self.cells[column].take(first)), first, strict=True)
        cells = (f"{quoted(text)} in {self.place(at)}" for text, at in shown)
        return listed(cells, len(positions), most)


def frame_table(frame: pd.DataFrame, name: str = "frame") -> Table:
    """A DataFrame as a table, with every row and with its names as they are."""
    require_within_limits(rows=frame.shape[0], columns=frame.shape[1])
    names = tuple(map(str, frame.columns))
    variables = {
        own: Variable(order=tuple(texts(from_values(list(dtype.categories)))))
        if dtype.ordered
        else Variable(nominal=True)
        for own, dtype in zip(names, frame.dtypes, strict=True)
        if isinstance(dtype, pd.CategoricalDtype)
    }
    return Table(name, names, tuple(from_frame(frame)), np.arange(len(frame)), variables=variables)
