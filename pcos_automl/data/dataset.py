"""A typed, audited cohort, as every later step sees it."""

from dataclasses import dataclass, field, replace

import numpy as np

from pcos_automl.data.schema import Column, Schema
from pcos_automl.data.wording import counted
from pcos_automl.measures.arrays import Floats, Ints

TABLE = "table"


@dataclass(frozen=True, eq=False)
class Block:
    """Features as a matrix with a column for each `Column`. Missing cells are NaN."""

    columns: tuple[Column, ...]
    values: Floats

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def levels(self) -> tuple[int, ...]:
        return tuple(column.levels for column in self.columns)


@dataclass(frozen=True)
class Finding:
    """Something the audit noticed.

    Attributes
    ----------
    blocking
        It stops a search.
    caveat
        It is repeated beside every performance figure, so it must be `shareable`.
    column
        The column that it is about, if it is about one.
    shareable
        The message holds column names and counts only: no cell, row number or file name.
    """

    kind: str
    message: str
    blocking: bool = False
    caveat: bool = False
    column: str | None = None
    shareable: bool = False


@dataclass(frozen=True)
class Dropped:
    """A column that is no feature, and why."""

    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """A cohort.

    Attributes
    ----------
    name
        The file's stem.
    schema
        How the table was read. Its columns are those of the `TABLE` block.
    blocks
        `TABLE` (always there, perhaps with no columns), and one block for each image backbone.
        Each has the real rows first, then one row for each entry of `parents`.
    labels, groups
        For each real row: its 0/1 outcome, and its patient, numbered from 0 without gaps.
    parents
        For each row that is only trained on, the real row that it was made from.
    context
        Columns that are no features but can define subgroups, for the real rows. No identifiers.
    site
        The name of the `context` column, a category, that says where a patient was seen.
    scans
        With images: a digest of each real row's pixels.
    file_rows
        Each real row's number in the user's file, where that is known.
    dates, marker
        For each real row: its `--date` as a number that sorts by time, and its `--baseline`.
    identified
        Whether a column, or the caller, said which patient each row is of.
    """

    name: str
    schema: Schema
    blocks: dict[str, Block]
    labels: Ints
    groups: Ints
    parents: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    context: Block | None = None
    site: str | None = None
    dropped: tuple[Dropped, ...] = ()
    findings: tuple[Finding, ...] = ()
    synthetic: bool = False
    scans: tuple[str, ...] = ()
    file_rows: Ints | None = None
    dates: Floats | None = None
    marker: Floats | None = None
    identified: bool = False

    @property
    def unit(self) -> str:
        """The noun for one of `groups`. It is "patient" only where something identified them."""
        if self.identified:
            return "patient"
        return "row" if self.groups.max() + 1 == len(self.groups) else "group"

    @property
    def size(self) -> str:
        """Such as "240 rows", "240 rows of 60 patients" or "240 rows in 230 groups"."""
        rows, groups = counted(len(self.groups), "row"), int(self.groups.max()) + 1
        if self.unit == "row":
            return rows
        return f"{rows} {'of' if self.identified else 'in'} {counted(groups, self.unit)}"

    @property
    def backbones(self) -> list[str]:
        return [name for name in self.blocks if name != TABLE]

    @property
    def sites(self) -> Ints | None:
        """Each real row's site, as an index of the site column's categories."""
        if self.site is None or self.context is None:
            return None
        return self.context.values[:, self.context.names.index(self.site)].astype(np.int64)

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever a figure from this cohort is shown."""
        synthetic = ["Synthetic demo cohort: these figures describe no real patients."]
        said = [finding.message for finding in self.findings if finding.caveat]
        return synthetic + said if self.synthetic else said

    def without_quotes(self) -> "Dataset":
        """The dataset as a study stores it: a finding that may quote a cell loses its message."""
        findings = (f if f.shareable or f.caveat else replace(f, message="") for f in self.findings)
        return replace(self, findings=tuple(findings))

    def features(self, backbone: str | None = None) -> Block:
        """The candidate features of a recipe: the table's columns, then the backbone's."""
        table = self.blocks[TABLE]
        if backbone is None:
            return table
        scans = self.blocks[backbone]
        return Block(table.columns + scans.columns, np.hstack([table.values, scans.values]))
