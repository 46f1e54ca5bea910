"""Data frames of other libraries."""

from typing import Any

import pandas as pd
import pyarrow as pa


def as_pandas(frame: Any) -> Any:
    """A polars or Arrow frame or series as pandas'; anything else as it is."""
    if type(frame).__module__.partition(".")[0] == "polars":
        collected = frame.collect() if hasattr(frame, "collect") else frame
        return collected.to_pandas()
    return frame.to_pandas() if isinstance(frame, pa.Table) else frame


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame that keeps its rows' names, which often name the patient, in a column."""
    if frame.index.dtype.kind in "iuf":
        return frame
    return frame.reset_index(names="row names", allow_duplicates=True)
