"""The boxes of a calculator: what may be typed in each, and how it is read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pcos_automl.data.infer.encoding import encode_table
from pcos_automl.data.infer.readings import LARGEST
from pcos_automl.data.read.table import frame_table
from pcos_automl.data.schema import Column

# Other ways to type a choice into the workbook. The reader says which of them it takes.
_SPELLINGS = ("0", "1", "no", "yes", "n", "y", "false", "true", "negative", "positive", "m", "f")


@dataclass(frozen=True)
class Choice:
    """An allowed value: its `label` in a table, as `shown` to a reader, and the model's number."""

    label: str
    shown: str
    value: float


@dataclass(frozen=True)
class Derivation:
    """`factor * numerator / denominator ** power`, of the fields at these positions."""

    numerator: int
    denominator: int
    power: int
    factor: float


@dataclass(frozen=True)
class Field:
    """One box: a list of `choices`, or else a number.

    Attributes
    ----------
    possible, missing_codes
        A number outside the range, or among the codes, counts as not measured.
    seen
        The cohort's range. A number outside it is used, with a remark.
    optional
        It is needed only to compute another field.
    """

    name: str
    title: str
    hint: str
    unit: str
    choices: tuple[Choice, ...]
    possible: tuple[float, float]
    missing_codes: tuple[float, ...]
    seen: tuple[float, float] | None
    optional: bool
    ratio: Derivation | None = None


def form_fields(columns: Sequence[Column]) -> tuple[Field, ...]:
    """A field for each column, followed by those of its sources that the model itself lacks."""
    own = {column.name for column in columns}
    ordered: dict[str, Column] = {}
    for column in columns:
        ordered[column.name] = column
        if ratio := column.ratio:
            sources = (ratio.numerator, ratio.denominator)
            ordered |= {source.name: source for source in sources if source.name not in own}
    position = {name: at for at, name in enumerate(ordered)}
    fields = []
    for column in ordered.values():
        field = _field(column, optional=column.name not in own)
        if (ratio := column.ratio) and not field.optional:
            above, below = (position[name] for name in column.sources)
            field = replace(
                field,
                hint=f"{field.hint} Or give {' and '.join(column.sources)}.".lstrip(),
                ratio=Derivation(above, below, ratio.power, ratio.factor),
            )
        fields.append(field)
    return tuple(fields)


def _field(column: Column, *, optional: bool) -> Field:
    choices = tuple(Choice(level.typed, level.shown, level.value) for level in column.allowed)
    spread = None if choices else column.spread
    low, high = np.clip(column.plausible, -LARGEST, LARGEST).tolist()
    hint = ""
    if spread:
        hint = (
            f"Allowed: {short_number(low)} to {short_number(high)}. "
            f"Most of the cohort: {short_number(spread.low, 3)} to {short_number(spread.high, 3)}."
        )
    return Field(
        column.name,
        column.title,
        hint,
        column.measured_in,
        choices,
        (low, high),
        column.missing_values,
        (spread.minimum, spread.maximum) if spread else None,
        optional,
    )


def short_number(value: float, digits: int = 4) -> str:
    """So many significant digits, or a whole number, and never an exponent."""
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:.0f}"
    return np.format_float_positional(value + 0.0, precision=digits, fractional=False, trim="-")


def spellings(column: Column) -> dict[str, float]:
    """Texts in lower case that stand for an allowed value of the column."""
    name = "cells"
    cells = pd.DataFrame({name: _SPELLINGS, "row": range(len(_SPELLINGS))})
    alone = replace(column, name=name, part=None, ratio=None, repeated=False)
    values = encode_table(frame_table(cells), [alone])[:, 0].tolist()
    allowed = {level.value for level in column.allowed}
    found = {text: code for text, code in zip(_SPELLINGS, values, strict=True) if code in allowed}
    for level in column.allowed:
        # A spreadsheet turns a number into text with its own language's decimal mark.
        for text in (level.typed.replace(".", ","), level.shown, level.typed):
            found[text.lower()] = level.value
    return found
