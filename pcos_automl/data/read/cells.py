"""A column's cells as the file holds them: all numbers, or text."""

import datetime
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pcos_automl.measures.arrays import Mask

# A NumPy array of floats, NaN where empty, or an Arrow array of strings, null where empty.
Cells: TypeAlias = Any

# Larger whole numbers, such as long record numbers, lose digits as floats.
EXACT_INTEGERS = 2**53


def number_text(number: float) -> str:
    """The shortest text of a number, with no ".0"."""
    return repr(float(number) + 0.0).removesuffix(".0")


def cell_text(value: object) -> str | None:
    """The text of a value in a column that also holds words; None for an empty cell."""
    if isinstance(value, str):
        return value or None
    if isinstance(value, float | np.floating):
        text = number_text(float(value))
        # A fourth decimal keeps a true number from being read as thousands, as "1.234" may be.
        if text[-4:-3] == ".":
            return text + "0"
        return None if text == "nan" else text
    if isinstance(value, datetime.datetime) and not pd.isna(value):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return None if value is None or value is pd.NA or value is pd.NaT else str(value)


def from_values(values: Sequence[object]) -> Cells:
    """The cells of a spreadsheet's column, or of any Python objects."""
    if set(map(type, values)) <= {float, type(None)}:
        return np.array(values, dtype=float)
    return pa.array([cell_text(value) for value in values], pa.string())


def from_frame(frame: pd.DataFrame) -> list[Cells]:
    """The cells of each of a DataFrame's columns."""
    kinds = [dtype.kind for dtype in frame.dtypes]
    numeric = [position for position, kind in enumerate(kinds) if kind in "biuf"]
    matrix = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    numbers = dict(zip(numeric, np.ascontiguousarray(matrix.T), strict=True))
    cells = []
    for position, kind in enumerate(kinds):
        column = numbers.get(position)
        if column is None or (kind in "iu" and (np.abs(column) >= EXACT_INTEGERS).any()):
            column = from_values(frame.iloc[:, position].tolist())
        cells.append(column)
    return cells


def as_text(cells: Cells) -> Cells:
    """The cells as Arrow strings."""
    if isinstance(cells, np.ndarray):
        return pa.array([cell_text(value) for value in cells.tolist()], pa.string())
    return cells


def texts(cells: Cells) -> list[str]:
    """The cells as they were typed, with "" for an empty one."""
    if isinstance(cells, np.ndarray):
        return ["" if value != value else number_text(value) for value in cells.tolist()]
    return list(cells.fill_null("").to_pylist())


def filled(cells: Cells) -> Mask:
    """Which cells hold more than spaces."""
    if isinstance(cells, np.ndarray):
        return np.asarray(~np.isnan(cells))
    return ~np.asarray(pc.utf8_is_space(cells).fill_null(True), dtype=bool)


def joined(parts: Sequence[Cells]) -> Cells:
    """One column from the same column of several sheets."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    return pa.concat_arrays([as_text(part) for part in parts])
