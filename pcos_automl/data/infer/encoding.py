"""Between users' cells and a model's numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Block
from pcos_automl.data.infer.compounds import part_of
from pcos_automl.data.infer.known import molar_mass
from pcos_automl.data.infer.locating import (
    locate,
    require_present,
    require_unambiguous,
    stated_unit,
    unit_factor,
)
from pcos_automl.data.infer.names import Header
from pcos_automl.data.infer.notations import Scale, read_notations
from pcos_automl.data.infer.parsing import Parsed, is_among, parse, value_key
from pcos_automl.data.infer.readings import LARGEST, Reading, encode_cells, is_yes_no, yes_or_no
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.schema import Column, Ratio
from pcos_automl.data.units import FEET_AND_INCHES
from pcos_automl.measures.arrays import Floats, Mask

# 99 may be a true value in another unit.
_SMALLEST_SURE_CODE = 999


@dataclass(frozen=True, eq=False)
class Encoded:
    """A column of another table, read as in training.

    Attributes
    ----------
    position
        None for a derived column that the table lacks.
    values
        The reading's, with the `recomputed` cells filled from `sources`.
    unit, factor
        The unit that the table states, and what its numbers were multiplied by. The factor is
        None, and the numbers are as they were typed, if there is no converting that unit.
    notations
        The cells that were no plain numbers, by the heading of their note.
    """

    column: Column
    position: int | None
    reading: Reading
    values: Floats
    recomputed: Mask
    sources: tuple["Encoded", ...] = ()
    unit: str = ""
    factor: float | None = 1.0
    notations: dict[str, Mask] = field(default_factory=dict)


def compute_ratio(ratio: Ratio, numerator: Floats, denominator: Floats) -> Floats:
    """A derived column's values; NaN where a source is missing, or the divisor is zero."""
    with np.errstate(all="ignore"):
        values = ratio.factor * numerator / denominator**ratio.power
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def encode_columns(
    table: Table, columns: Sequence[Column], trusted: Sequence[str] = ()
) -> list[Encoded]:
    """Read these columns of a table, and no others, as they were read in training.

    In the columns that are named `trusted`, no value counts as wild.
    """
    positions = locate(table.header, columns)
    hint = "".join(f" {own.message}" for own in table.findings if own.kind == "encoding")
    require_present(table.names, columns, positions, hint)

    def encode(column: Column) -> Encoded:
        own = _encode_column(table, positions.get(column.name), column)
        if column.name in trusted:
            own = _with_wild_values(own)
        if column.ratio is None or not np.isnan(own.values).any():
            return own
        sources = encode(column.ratio.numerator), encode(column.ratio.denominator)
        computed = compute_ratio(column.ratio, sources[0].values, sources[1].values)
        floor, ceiling = (-np.inf, np.inf) if trusted else column.plausible
        recomputed = np.isnan(own.values) & (computed >= floor) & (computed <= ceiling)
        values = np.where(recomputed, computed, own.values)
        return replace(own, values=values, recomputed=recomputed, sources=sources)

    return [encode(column) for column in columns]


def _with_wild_values(encoded: Encoded) -> Encoded:
    reading = encoded.reading
    values = np.where(reading.wild, reading.numbers, reading.values)
    reading = replace(reading, values=values, wild=np.zeros(len(values), dtype=bool))
    return replace(encoded, reading=reading, values=values)


def _encode_column(table: Table, at: int | None, column: Column) -> Encoded:
    nowhere = np.zeros(len(table), dtype=bool)
    if at is None:
        empty = np.full(len(table), np.nan)
        return Encoded(column, at, Reading(empty, empty, nowhere, nowhere, nowhere), empty, nowhere)
    require_unambiguous(table, at, column)
    unit = stated_unit(table, at)
    factor = unit_factor(unit, column)
    parsed = parse(table, at, column.missing_codes, column.unit if factor == 1 else "")
    if column.part and not Header([table.names[at]]).has(column.name):
        parsed = part_of(parsed, column.part)
    if not any(label[:1].isalpha() for label in column.categories):
        parsed = _with_codes_for_labels(parsed, table.variable(at).codes, column)
    notations: dict[str, Mask] = {}
    if column.kind == "numeric" and not column.allowed:
        parsed, notations = _as_measurements(parsed, column, unit, factor, table.decimal)
    reading = encode_cells(parsed, column)
    return Encoded(column, at, reading, reading.values, nowhere, (), unit, factor, notations)


def _with_codes_for_labels(parsed: Parsed, codes: dict[str, float], column: Column) -> Parsed:
    """A labelled file's own numbers, for a model that was trained on numbers."""
    if not codes or parsed.words is None:
        return parsed
    numbers = {value_key(label): code for label, code in codes.items()}
    is_readable = (is_yes_no(column) and any(map(yes_or_no, numbers))) or any(
        value_key(label) in numbers for label in column.categories
    )
    if is_readable:
        return parsed
    coded = parsed.words.mapped([numbers.get(key, np.nan) for key in parsed.words.keys])
    known = ~np.isnan(coded)
    return Parsed(np.where(known, coded, parsed.numbers), parsed.words.without(known))


def _as_measurements(
    parsed: Parsed, column: Column, unit: str, factor: float | None, decimal: str | None
) -> tuple[Parsed, dict[str, Mask]]:
    """The cells as plain numbers in the model's unit, and those that were typed otherwise."""
    if factor == 1:
        unit = column.unit if column.unit == FEET_AND_INCHES else column.measured_in
    mass = molar_mass(column.name) if parsed.words else None
    parsed, cells = read_notations(parsed, Scale(unit, column.spread, decimal, mass))
    notations: dict[str, Mask] = {}
    for notation, which in cells.items():
        notations[notation.heading] = notations.get(notation.heading, which) | which
    if factor is None or factor == 1:
        return parsed, notations
    # A code is the same in any unit: 999 pounds is no more a weight than 999 kilograms.
    numbers = parsed.numbers
    codes = [code for code in column.missing_values if code < 0 or code >= _SMALLEST_SURE_CODE]
    is_code = is_among(numbers, codes)
    notations["converted"] = ~np.isnan(numbers) & ~is_code
    return replace(parsed, numbers=np.where(is_code, numbers, numbers * factor)), notations


def as_matrix(columns: Sequence[Floats], rows: int) -> Floats:
    """Columns side by side; there may be none."""
    return np.ascontiguousarray(np.array(columns, dtype=float).reshape(len(columns), rows).T)


def encode_table(table: Table, columns: Sequence[Column]) -> Floats:
    """The matrix of these columns. A cell that is empty, unseen or unreadable is NaN."""
    return as_matrix([encoded.values for encoded in encode_columns(table, columns)], len(table))


def table_of(frame: pd.DataFrame, columns: Sequence[Column]) -> Table:
    """The part of a DataFrame that these columns are read from."""
    names = [str(name) for name in frame.columns]
    needed = locate(Header(names), columns)
    require_present(names, columns, needed)
    return frame_table(frame.iloc[:, sorted(set(needed.values()))])


def decode_block(block: Block) -> pd.DataFrame:
    """A block in the user's own values."""
    decoded: dict[str, object] = {}
    for column, values in zip(block.columns, block.values.T, strict=True):
        if column.kind == "numeric" and not column.categories:
            decoded[column.name] = values
            continue
        labels = pd.Series([*column.labels, None], dtype="str")
        numbers = pd.to_numeric(labels, errors="coerce")
        own = numbers if numbers.count() == labels.count() else labels
        decoded[column.name] = own.array[np.nan_to_num(values, nan=-1).astype(np.int64)]
    return pd.DataFrame(decoded, index=range(len(block.values)))
