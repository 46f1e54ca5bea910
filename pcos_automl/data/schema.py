"""What a table's columns mean: enough to read another file the way the training file was read."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["numeric", "binary", "category"]


@dataclass(frozen=True)
class Spread:
    """Where a measurement lay in training. `low` and `high` are its 5th and 95th percentiles."""

    minimum: float
    low: float
    median: float
    high: float
    maximum: float


@dataclass(frozen=True)
class Ratio:
    """How a derived column is recomputed: `factor * numerator / denominator ** power`."""

    numerator: "Column"
    denominator: "Column"
    power: int = 1
    factor: float = 1.0


@dataclass(frozen=True)
class Column:
    """One feature. Its cells become numbers: a measurement, 0 or 1, or an index of `categories`.

    Attributes
    ----------
    categories
        The labels as the training file spelled them. A yes/no column has its no first.
    missing_codes
        Values that stand for an empty cell.
    unit
        A unit that may be typed after a number.
    ratio
        How the column's empty cells are filled from other columns.
    """

    name: str
    kind: Kind = "numeric"
    categories: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()
    unit: str = ""
    spread: Spread | None = None
    ratio: Ratio | None = None

    @property
    def feature(self) -> str:
        """The user's column that this one is read from, and counts as."""
        return self.name

    @property
    def sources(self) -> tuple[str, ...]:
        """The optional columns that this one is recomputed from."""
        return (self.ratio.numerator.name, self.ratio.denominator.name) if self.ratio else ()

    @property
    def labels(self) -> tuple[str, ...]:
        """What each code of a yes/no or category column stands for."""
        return self.categories or tuple(map(str, range(self.levels)))

    @property
    def levels(self) -> int:
        """How many values the column can take; 0 for a measurement."""
        return 0 if self.kind == "numeric" else max(2, len(self.categories))


@dataclass(frozen=True)
class Target:
    """The outcome column, and which of its labels count as 1 and as 0."""

    name: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]


@dataclass(frozen=True)
class Backbone:
    """A frozen network: its block's name, its timm name, and which weights it had.

    `weights` is a local file, or None for timm's download. `digest` is a hash of their values.
    """

    name: str
    architecture: str
    weights: str | None = None
    digest: str = ""


def image_feature_name(backbone: str, index: int) -> str:
    return f"{backbone}[{index}]"


def image_feature_index(name: str) -> int:
    return int(name.rpartition("[")[2].removesuffix("]"))


def is_image_feature(name: str, backbone: str | None) -> bool:
    return backbone is not None and name.startswith(f"{backbone}[")


@dataclass(frozen=True)
class Imaging:
    """The column of image paths, and the networks that turn those images into features."""

    column: str
    backbones: tuple[Backbone, ...]


@dataclass(frozen=True)
class Schema:
    """The columns that a model reads, in the order of its matrix.

    `group` and `group_pattern` repeat the options of those names, for other labelled files.
    """

    columns: tuple[Column, ...]
    target: Target
    identifiers: tuple[str, ...] = ()
    imaging: Imaging | None = None
    group: str | None = None
    group_pattern: str | None = None

    @property
    def record(self) -> tuple[Column, ...]:
        """The columns that come from the table, and not from an image."""
        names = [backbone.name for backbone in self.imaging.backbones] if self.imaging else []
        return tuple(c for c in self.columns if not any(is_image_feature(c.name, n) for n in names))
