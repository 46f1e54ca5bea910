"""What a table's columns mean: enough to read another file the way the training file was read."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pcos_automl.data.infer.known import header_unit, known_facts
from pcos_automl.data.spread import USUAL_CODES, Spread
from pcos_automl.data.units import FEET_AND_INCHES, is_unit

Kind = Literal["numeric", "binary", "category"]
_ASKS_YES_OR_NO = re.compile(r"(?i)\by(es)? ?/ ?no?\b|_yn$")


@dataclass(frozen=True)
class Level:
    """One of the values that a coded column allows.

    `typed` is what stands in a cell, `value` the number in the model's matrix, and `meaning` what
    a code stands for, where that is known.
    """

    typed: str
    value: float
    meaning: str = ""

    @property
    def shown(self) -> str:
        """Such as "never" or "4 (irregular)"."""
        return f"{self.typed} ({self.meaning})" if self.meaning else self.typed


@dataclass(frozen=True)
class Part:
    """Which piece of the cells of the user's column `source` a column holds.

    `key` is one of `keys`: the two numbers of a pressure, or the answers that could be ticked.
    With `empty_is_no`, an empty cell means that nothing was ticked.
    """

    source: str
    kind: Literal["pressure", "ticks"]
    key: str
    keys: tuple[str, ...]
    empty_is_no: bool = False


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
        The labels as the training file spelled them. A yes/no column has its no first. Ordered
        answers are a numeric column that has categories, lowest first.
    missing_codes
        Values that were declared or found to stand for an empty cell.
    unit
        A unit that may be typed after a number.
    ratio
        How the column's empty cells are filled from other columns.
    codes
        With categories, the number that the training file stored for each. Without, the only
        numbers that the column allows, if it is so limited. None if that was never looked into.
    label
        The variable's description in the training file.
    part
        Set if the user's column holds several values in a cell, and this is one of them.
    repeated
        Whether a later column of the training file had the same header.
    """

    name: str
    kind: Kind = "numeric"
    categories: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()
    unit: str = ""
    spread: Spread | None = None
    ratio: Ratio | None = None
    codes: tuple[float, ...] | None = None
    label: str = ""
    part: Part | None = None
    repeated: bool = False

    @property
    def feature(self) -> str:
        """The user's column that this one is read from, and counts as."""
        return self.part.source if self.part else self.name

    @property
    def title(self) -> str:
        """The name for a reader: with the variable's label, if it has one."""
        return f"{self.label} ({self.name})" if self.label else self.name

    @property
    def measured_in(self) -> str:
        """The unit of the model's numbers, as the header or the cells stated it; or ""."""
        if self.unit == FEET_AND_INCHES:
            return "in"
        return header_unit(self.feature) or (self.unit if is_unit(self.unit) else "")

    @property
    def allowed(self) -> tuple[Level, ...]:
        """The only values that can be read. Empty for a measurement."""
        meanings = self._known_meanings()
        if self.kind != "numeric" or self.categories:
            return tuple(
                Level(label, float(code), meanings.get(label, ""))
                for code, label in enumerate(self.labels)
            )
        codes = self.codes or ()
        if self.codes is None and meanings and self.spread:
            codes = tuple(sorted({*map(float, meanings), self.spread.maximum}))
        return tuple(
            Level(f"{code:.15g}", code, meanings.get(f"{code:.15g}", "")) for code in codes
        )

    @property
    def plausible(self) -> tuple[float, float]:
        """The closed range outside which a measurement counts as not measured."""
        return self.spread.plausible if self.spread else (-math.inf, math.inf)

    @property
    def missing_values(self) -> tuple[float, ...]:
        """The numbers that count as not measured, declared or by standing apart."""
        values = set()
        for code in self.missing_codes:
            with suppress(ValueError):
                values.add(float(code.replace(",", ".")))
        if self.spread and not self.categories:
            values.update(filter(self.spread.stands_apart, USUAL_CODES))
            if not self.codes and self.spread.excludes_zero(self.name):
                values.add(0.0)
        return tuple(sorted(filter(math.isfinite, values)))

    def show(self, value: float) -> str:
        """A number of the model's matrix as the user knows it, such as "4 (irregular)"."""
        if math.isnan(value):
            return "not measured"
        return next((level.shown for level in self.allowed if level.value == value), f"{value:g}")

    def _known_meanings(self) -> dict[str, str]:
        """What the codes of a known column mean, if this table uses those codes."""
        meanings: dict[str, str] = known_facts(self.name).get("meanings", {})
        if _ASKS_YES_OR_NO.search(self.name):
            meanings = {"0": "no", "1": "yes"}
        used = self.categories
        if not used and self.spread and self.spread.maximum <= self.spread.high + 1:
            used = (f"{self.spread.minimum:g}", f"{self.spread.high:g}")
        # A 0, 1 and 2 under such a header are not no and yes.
        is_graded = self.kind == "numeric" and "0" in meanings
        return meanings if tuple(meanings) == used and not is_graded else {}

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
        """How many values a yes/no or category column can take; 0 for a numeric one."""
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
