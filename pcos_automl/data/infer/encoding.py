"""Between users' cells and a model's numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Block
from pcos_automl.data.infer.labels import NO, NO_NUMBER, YES, answer
from pcos_automl.data.infer.names import Header
from pcos_automl.data.infer.parsing import Parsed, parse, value_key
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.schema import Column, Ratio
from pcos_automl.data.wording import named, quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Mask

# Larger values count as infinite: the learners work in single precision, where they overflow.
LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Encoded:
    """A column of another table, read as in training.

    `unread` marks the cells whose content means nothing to the model, and `recomputed` those that
    were filled from `sources`. `position` is None for a derived column that the table lacks.
    """

    column: Column
    position: int | None
    values: Floats
    unread: Mask
    recomputed: Mask
    sources: tuple["Encoded", ...] = ()


def is_yes_no(column: Column) -> bool:
    """Whether the column's two labels are ways of saying no and yes."""
    return [answer(value_key(label)) for label in column.labels] == [NO, YES]


def encode_cells(parsed: Parsed, column: Column) -> tuple[Floats, Mask]:
    """The cells as the column's numbers, and which of them could not be read."""
    if column.kind == "numeric":
        infinite = np.abs(parsed.numbers) >= LARGEST
        return np.where(infinite, np.nan, parsed.numbers), infinite | parsed.strays
    labels = parsed.labels()
    meaning = answer if is_yes_no(column) else str
    codes = {meaning(value_key(label)): code for code, label in enumerate(column.labels)}
    # A dash is a no only where a plus is the yes.
    dash_counts = "-" in column.labels
    values = labels.mapped(
        [
            codes.get(meaning(key), np.nan) if key != "-" or dash_counts else np.nan
            for key in labels.keys
        ]
    )
    return values, np.isnan(values) & (labels.mapped([k not in NO_NUMBER for k in labels.keys]) > 0)


def compute_ratio(ratio: Ratio, numerator: Floats, denominator: Floats) -> Floats:
    """A derived column's values; NaN where a source is missing, or the divisor is zero."""
    with np.errstate(all="ignore"):
        values = ratio.factor * numerator / denominator**ratio.power
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def _locate(header: Header, columns: Sequence[Column]) -> dict[str, int]:
    """The position of each column, and of each source that is there."""
    wanted = dict.fromkeys(name for column in columns for name in (column.name, *column.sources))
    found = {name: at for name in wanted if (at := header.find(name)) is not None}
    # A column that is one model column by its very name cannot stand in for another.
    exact = {at for name, at in found.items() if header.names[at] == name}
    found = {name: at for name, at in found.items() if header.names[at] == name or at not in exact}
    absent = [
        column
        for column in columns
        if column.name not in found and not (column.ratio and found.keys() >= set(column.sources))
    ]
    if absent:
        hints = "".join(
            f" {quoted(column.name)} can also be computed from {named(column.sources)}."
            for column in absent
            if column.ratio
        )
        raise DataError(
            f"The model needs columns that are absent: {named((c.name for c in absent), 50)}. "
            f"Add or rename them; a measurement that was not taken can stay empty.{hints} "
            f"The table has {named(header.names)}."
        )
    return found


def encode_columns(table: Table, columns: Sequence[Column]) -> list[Encoded]:
    """Read these columns of a table, and no others, as they were read in training."""
    positions = _locate(table.header, columns)
    nowhere = np.zeros(len(table), dtype=bool)

    def encode(column: Column) -> Encoded:
        at = positions.get(column.name)
        values: Floats = np.full(len(table), np.nan)
        unread = nowhere
        if at is not None:
            parsed = parse(table, at, column.missing_codes, column.unit)
            values, unread = encode_cells(parsed, column)
        if column.ratio is None or not np.isnan(values).any():
            return Encoded(column, at, values, unread, nowhere)
        sources = encode(column.ratio.numerator), encode(column.ratio.denominator)
        computed = compute_ratio(column.ratio, sources[0].values, sources[1].values)
        recomputed = np.isnan(values) & ~np.isnan(computed)
        values = np.where(recomputed, computed, values)
        return Encoded(column, at, values, unread & ~recomputed, recomputed, sources)

    return [encode(column) for column in columns]


def as_matrix(columns: Sequence[Floats], rows: int) -> Floats:
    """Columns side by side; there may be none."""
    return np.ascontiguousarray(np.array(columns, dtype=float).reshape(len(columns), rows).T)


def encode_table(table: Table, columns: Sequence[Column]) -> Floats:
    """The matrix of these columns. A cell that is empty, unseen or unreadable is NaN."""
    return as_matrix([encoded.values for encoded in encode_columns(table, columns)], len(table))


def table_of(frame: pd.DataFrame, columns: Sequence[Column]) -> Table:
    """The part of a DataFrame that these columns are read from."""
    needed = _locate(Header([str(name) for name in frame.columns]), columns)
    return frame_table(frame.iloc[:, sorted(set(needed.values()))])


def decode_block(block: Block) -> pd.DataFrame:
    """A block in the user's own values."""
    decoded: dict[str, object] = {}
    for column, values in zip(block.columns, block.values.T, strict=True):
        if column.kind == "numeric":
            decoded[column.name] = values
            continue
        labels = pd.Series([*column.labels, None], dtype="str")
        numbers = pd.to_numeric(labels, errors="coerce")
        own = numbers if numbers.count() == labels.count() else labels
        decoded[column.name] = own.array[np.nan_to_num(values, nan=-1).astype(np.int64)]
    return pd.DataFrame(decoded, index=range(len(block.values)))
