"""A column while it is being typed, and what becomes of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.parsing import Labels, Parsed
from pcos_automl.data.infer.readings import LARGEST, encode_cells
from pcos_automl.data.read.table import Table
from pcos_automl.data.read.variable import Variable
from pcos_automl.data.schema import Column, Kind, Part
from pcos_automl.data.spread import Spread
from pcos_automl.data.wording import counted, quoted
from pcos_automl.measures.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Typed:
    """A column that could be a feature, and its cells as numbers."""

    column: Column
    values: Floats


@dataclass(frozen=True)
class Verdict:
    """The features that one of the user's columns makes, or the `reason` why it makes none."""

    typed: Sequence[Typed] = ()
    findings: Sequence[Finding] = ()
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column's cells, or one `part` of each, with what the user said of the column."""

    table: Table
    position: int
    parsed: Parsed
    missing_codes: tuple[str, ...] = ()
    categorical: bool = False
    keep: bool = False
    part: Part | None = None

    @property
    def feature(self) -> str:
        return self.table.names[self.position]

    @property
    def name(self) -> str:
        return f"{self.feature}: {self.part.key}" if self.part else self.feature

    @property
    def variable(self) -> Variable:
        return self.table.variable(self.position)

    @property
    def as_typed(self) -> bool:
        """Whether codes and wild values are to stay."""
        return self.keep or self.table.verbatim

    @cached_property
    def ordered(self) -> Floats:
        """The finite numbers, in order."""
        numbers = self.parsed.numbers
        return np.sort(numbers[np.abs(numbers) < LARGEST])

    @property
    def strays(self) -> int:
        return int(self.parsed.strays.sum()) if self.parsed.words else 0

    @cached_property
    def labels(self) -> Labels:
        return self.parsed.labels()

    def column(
        self,
        kind: Kind,
        categories: tuple[str, ...] = (),
        *,
        spread: Spread | None = None,
        codes: tuple[float, ...] = (),
        found_codes: tuple[str, ...] = (),
    ) -> Column:
        """The column of this kind, with all that the file and the user say about it."""
        variable = self.variable
        if categories and variable.codes.keys() >= set(categories):
            codes = tuple(variable.codes[label] for label in categories)
        return Column(
            self.name,
            kind,
            categories,
            (*self.missing_codes, *variable.missing_codes, *found_codes),
            variable.unit or self.parsed.unit,
            spread,
            codes=codes,
            label=variable.label,
            part=self.part,
            repeated=variable.repeated,
        )

    def encoded(self, column: Column) -> Verdict:
        """The verdict that the cells are this column."""
        reading = encode_cells(self.parsed, column)
        return Verdict([Typed(column, reading.values)], list(self.unread_findings(reading.unread)))

    def unread_findings(self, unread: Mask) -> Iterator[Finding]:
        if not unread.any():
            return
        infinite = np.abs(self.parsed.numbers) >= LARGEST
        for kind, noun, cells in (
            ("infinite", "infinite value", unread & infinite),
            ("stray_text", "stray text", unread & ~infinite),
        ):
            if cells.any():
                message = (
                    f"{quoted(self.feature)} has {counted(int(cells.sum()), noun)}, read as "
                    f"missing: {self.table.quote(self.position, cells)}."
                )
                yield Finding(kind, message, column=self.feature)
