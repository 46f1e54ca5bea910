"""The order in time of a table's rows, from the column that `--date` names."""

import numpy as np
import pandas as pd

from pcos_automl.data.infer.labels import NO_NUMBER, is_missing, label_key
from pcos_automl.data.read.cells import texts
from pcos_automl.data.read.table import Table
from pcos_automl.data.spelling import fold
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats

# A day and a month in either order, then the year.
_YEAR_LAST = r"^(\d\d?)\s*([-/. ])\s*(\d\d?)\s*[-/. ]\s*(\d\d|\d{4})(?!\d)"
_FULL_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b"
_SHORT_YEAR_LAST = r"([0-3]?\d)([0-3]\d)(\d\d)"
_SERIAL = r"\d{5}(\.\d+)?"
_EXCEL_EPOCH = pd.Timestamp("1899-12-30")
# Spellings that pandas' general parser would misread, each with its format.
_FORMATS = {r"[a-z]{3}-\d\d": "%b-%y"}
_REMEDY = "Write the dates as 2024-03-31."


def date_ranks(table: Table, name: str) -> Floats:
    """Each row's rank in time, equal for equal dates, and NaN for a row without one.

    A column of numbers, such as years or Excel's serial days, is taken in their order.
    """
    at = table.header.require(name, "--date")
    codes, distinct = pd.factorize(pd.Series(texts(table.cells[at]), dtype="str"))
    cells = pd.Series([fold(text) for text in distinct], dtype="str")
    keys = map(label_key, cells)
    filled = cells[[not is_missing(key) and key not in NO_NUMBER for key in keys]]
    column = quoted(table.names[at])
    times = _times(_with_separators(filled), column)
    if times.isna().any():
        unread = table.quote(at, np.isin(codes, times.index[times.isna()]))
        raise DataError(f"--date {column} has cells that are no date: {unread}. {_REMEDY}")
    if times.nunique() < 2:
        raise DataError(f"--date {column} does not hold two different dates. Name another column.")
    return np.asarray(times.rank(method="dense").reindex(cells.index), dtype=float)[codes]


def _with_separators(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Put separators into 2024年3月31日, and into 31032024, which as a number sorts by the day."""
    cells = cells.str.replace(r"\s*[年月년월]\s*", "-", regex=True)
    cells = cells.str.replace("[日일]|-$", "", regex=True)
    if cells.str.fullmatch(_SHORT_YEAR_LAST).all():
        # 310324 and its like vary most at their start, unlike 240331, registers or serial days.
        pairs = cells.str.extract(_SHORT_YEAR_LAST)
        if pairs[0].nunique() > max(pairs[2].nunique(), 2):
            return cells.str.replace(_SHORT_YEAR_LAST, r"\1/\2/\3", regex=True)
    if not cells.str.fullmatch(r"\d{7,8}").all():
        return cells
    for pattern, spelled in (
        (r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)", r"\1-\2-\3"),
        (r"([0-3]?\d)([0-3]\d)((?:19|20)\d\d)", r"\1/\2/\3"),
    ):
        if cells.str.fullmatch(pattern).all():
            return cells.str.replace(pattern, spelled, regex=True)
    return cells


def _times(cells: "pd.Series[str]", column: str) -> "pd.Series[float]":
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.notna().all():
        return numbers
    parts = cells.str.extract(_YEAR_LAST).dropna()
    if parts[3].astype(int).between(pd.Timestamp.now().year % 100 + 2, 31).any():
        raise DataError(f"--date {column} seems to have a two-digit year first. {_REMEDY}")
    day_first, month_first = (parts[0].astype(int) > 12).any(), (parts[2].astype(int) > 12).any()
    if day_first and month_first:
        raise DataError(
            f"--date {column} has the day first in some cells and the month first in others. "
            + _REMEDY
        )
    # Where dates are written with points, the day comes first.
    if day_first or month_first or (parts[1] == ".").all():
        return _seconds(cells, day_first=not month_first)
    one, other = _seconds(cells, day_first=True), _seconds(cells, day_first=False)
    if not one.rank().equals(other.rank()):
        raise DataError(
            f"--date {column} could have the day or the month first, and the order of the rows "
            f"depends on which. {_REMEDY}"
        )
    return one


def _seconds(cells: "pd.Series[str]", *, day_first: bool) -> "pd.Series[float]":
    """Seconds since Excel's epoch; NaN for a cell that is no date."""

    def read(some: "pd.Series[str]", form: str, dayfirst: bool = False) -> "pd.Series[float]":
        dates = pd.to_datetime(some, format=form, dayfirst=dayfirst, errors="coerce", utc=True)
        # A day and month without a year land in the year 1.
        known = dates.dt.tz_localize(None).where(dates.dt.year >= _EXCEL_EPOCH.year)
        return (known - _EXCEL_EPOCH).dt.total_seconds()

    # pandas reads a date that begins with its year much faster.
    cells = cells.str.replace(
        _FULL_YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2", regex=True
    )
    serial, year_last = cells.str.fullmatch(_SERIAL), cells.str.match(_YEAR_LAST)
    parts = [cells[serial].astype(float) * 86_400, read(cells[year_last], "mixed", day_first)]
    rest = cells[~serial & ~year_last]
    for pattern, form in _FORMATS.items():
        matched = rest.str.fullmatch(pattern)
        parts.append(read(rest[matched], form))
        rest = rest[~matched]
    # A time of day alone would be taken for today's.
    parts.append(read(rest[~rest.str.match(r"\d\d?:")], "mixed"))
    return pd.concat(parts).reindex(cells.index)
