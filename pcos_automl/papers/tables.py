"""What `replicate` and `stability` find, and its tables as cells of text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isnan, nan
from statistics import fmean
from typing import Any

import pandas as pd

from pcos_automl.papers.protocol import PROTOCOLS
from pcos_automl.report.canvas import Chart

# A title, the headers and the rows.
Section = tuple[str, list[str], list[list[str]]]

# Every other measure is shown as a percentage.
_DECIMALS = ("MCC", "p", "corrected p")


def summary(values: Sequence[float]) -> tuple[float, float, float]:
    """The mean, the lowest and the highest of the defined values; NaN where there are none."""
    defined = [value for value in values if not isnan(value)]
    return (fmean(defined), min(defined), max(defined)) if defined else (nan, nan, nan)


def summary_columns(name: str, values: Sequence[float]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), summary(values), strict=True))


@dataclass(frozen=True)
class PaperRow:
    """One figure of a paper, and ours for each seed under both protocols, as shares."""

    labels: Mapping[str, str]
    published: float | None
    as_published: tuple[float, ...]
    leak_free: tuple[float, ...]
    metric: str

    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = {**self.labels, "metric": self.metric, "published": self.published}
        for protocol in PROTOCOLS:
            record |= summary_columns(protocol, getattr(self, protocol))
        return record | {"seeds": max(len(self.as_published), len(self.leak_free))}

    def cells(self) -> list[str]:
        ours = map(self._spread, (self.as_published, self.leak_free))
        published, seeds = self._number(self.published, digits=2), str(self.record()["seeds"])
        return [*self.labels.values(), published, *ours, seeds]

    def _number(self, value: float | None, digits: int = 1) -> str:
        if value is None or isnan(value):
            return "-"
        return f"{value:.3f}" if self.metric in _DECIMALS else f"{100 * value:.{digits}f}"

    def _spread(self, values: Sequence[float]) -> str:
        mean, low, high = map(self._number, summary(values))
        return mean if len(values) < 2 or mean == "-" else f"{mean} ({low} to {high})"


@dataclass(frozen=True)
class PaperTable:
    """A table of the paper beside ours. All rows have the same headings; `name` names its files."""

    name: str
    title: str
    rows: Sequence[PaperRow]
    note: str = ""

    def to_frame(self, protocols: Sequence[str]) -> pd.DataFrame:
        frame = pd.DataFrame([row.record() for row in self.rows])
        return frame.assign(as_published_protocol=protocols[0], leak_free_protocol=protocols[1])

    def sections(self, protocols: Sequence[str]) -> list[Section]:
        """One for each measure. `protocols` are the headings of our two columns."""
        headers = [*map(_heading, self.rows[0].labels), "Published", *protocols, "Seeds"]
        return [
            (
                f"{self.title}: {metric}" + ("" if metric in _DECIMALS else ", %"),
                headers,
                [row.cells() for row in self.rows if row.metric == metric],
            )
            for metric in dict.fromkeys(row.metric for row in self.rows)
        ]


@dataclass(frozen=True, eq=False)
class OtherTable:
    """A table of any other shape.

    Only its CSV file has the `file_only` columns. A `long` table is not printed in the terminal.
    """

    name: str
    title: str
    frame: pd.DataFrame
    note: str = ""
    file_only: Sequence[str] = ()
    long: bool = False

    def to_frame(self, protocols: Sequence[str]) -> pd.DataFrame:
        return self.frame

    def sections(self, protocols: Sequence[str]) -> list[Section]:
        frame = self.frame.drop(columns=list(self.file_only))
        rows = [list(map(_cell, row)) for row in frame.itertuples(index=False)]
        return [(self.title, list(map(_heading, frame.columns)), rows)]


@dataclass(frozen=True)
class Findings:
    tables: Sequence[PaperTable | OtherTable] = ()
    charts: Sequence[Chart] = ()
    notes: Sequence[str] = ()

    def __add__(self, other: "Findings") -> "Findings":
        return Findings(
            [*self.tables, *other.tables],
            [*self.charts, *other.charts],
            [*self.notes, *other.notes],
        )


def _heading(name: str) -> str:
    """Capitalised, unless it is a symbol such as p."""
    return name if len(name) == 1 else name[0].upper() + name[1:].replace("_", " ")


def _cell(value: object) -> str:
    if isinstance(value, float):
        # Above 1 it is no share, but a mean count or a score.
        return "-" if isnan(value) else format(value, ".3f" if abs(value) <= 1 else ".4g")
    return "-" if value is None else str(value)
