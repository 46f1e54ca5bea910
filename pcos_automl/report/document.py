"""What a report says, apart from its form: `pages` sets it as HTML, and `word` for Word."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pcos_automl.measures.intervals import Interval

if TYPE_CHECKING:
    from pcos_automl.report.canvas import Chart

NO_DEVICE = "A research model, not a medical device."

Cell = str | int | float | Interval | None


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["plain", "quiet", "caveat"] = "plain"


@dataclass(frozen=True)
class Items:
    lines: Sequence[str]
    numbered: bool = False


@dataclass(frozen=True)
class Headline:
    """A few leading figures, by their titles."""

    figures: dict[str, Interval]


@dataclass(frozen=True)
class Row:
    """A table's row. A `strong` one begins in bold, and a `nested` one belongs to that above."""

    cells: Sequence[Cell]
    style: Literal["plain", "strong", "nested"] = "plain"


@dataclass(frozen=True)
class Tabulation:
    """A table. `name` is its file's stem, and only one with a `title` is numbered and saved."""

    name: str
    title: str
    headers: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    digits: int = 2

    def shown(self, cell: Cell) -> tuple[str, str]:
        """A cell as text: its value, and its interval if it has one."""
        if isinstance(cell, Interval):
            value, low, high = (self.shown(end)[0] for end in (cell.value, cell.low, cell.high))
            return value, "" if math.isnan(cell.value) else f"({low} to {high})"
        if isinstance(cell, float):
            return "-" if math.isnan(cell) else f"{cell:z.{self.digits}f}", ""
        if isinstance(cell, int):
            return f"{cell:,}", ""
        return "-" if cell is None else cell, ""


@dataclass(frozen=True)
class Gallery:
    charts: Sequence["Chart"]


Part = Heading | Paragraph | Items | Headline | Tabulation | Gallery


@dataclass(frozen=True)
class Section:
    """`name` is its anchor in a page."""

    name: str
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    caveats: Sequence[str]
    sections: Sequence[Section]

    def parts(self) -> Iterator[Part]:
        for section in self.sections:
            yield from section.parts

    def charts(self) -> list["Chart"]:
        galleries = (part for part in self.parts() if isinstance(part, Gallery))
        return [chart for gallery in galleries for chart in gallery.charts]

    def tables(self) -> list[Tabulation]:
        return [part for part in self.parts() if isinstance(part, Tabulation) and part.title]
