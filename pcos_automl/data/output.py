"""Write results about patients: whole or not at all, private, and never as a formula."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pcos_automl.errors import OptionError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_XLSX_ROWS = 1_048_575
# A spreadsheet set to another separator starts a new cell after a semicolon or a tab, too.
_FORMULA = r"(^|[;\t\r\n])([\pZ\pC]*[=+\-@])"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"


def require_table_path(path: Path | None) -> None:
    """Refuse a path that `write_table` could not write, so that no work is done in vain."""
    if path is None:
        return
    if path.suffix.lower() not in (*_SEPARATORS, ".xlsx") or path.is_dir():
        raise OptionError(f"Cannot write {path}: name a .csv, .tsv or .xlsx file.")
    if not path.parent.is_dir():
        raise OptionError(f"Cannot write {path}: the folder {path.parent} does not exist.")


def write_table(frame: pd.DataFrame, path: Path | None) -> None:
    """Write CSV, TSV or xlsx as the suffix says; with no path, CSV to standard output."""
    require_table_path(path)
    if path is None:
        _defused(frame).to_csv(sys.stdout, index=False, lineterminator="\n")
        return
    suffix = path.suffix.lower()
    with replacing(path) as draft:
        if suffix == ".xlsx":
            _write_xlsx(frame, draft)
        else:
            _defused(frame).to_csv(draft, sep=_SEPARATORS[suffix], index=False, encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if all goes well."""
    # A temporary file is readable by its owner only, and keeps that mode when it is renamed.
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
        draft = Path(file.name)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _defuse(cells: "pd.Series[str]") -> "pd.Series[str]":
    text = pa.array(cells.astype("str"))
    marked = pc.replace_substring_regex(text, _FORMULA, r"\1'\2")
    return pd.Series(pc.if_else(pc.match_substring_regex(text, _NUMBER), text, marked), dtype="str")


def _defused(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with an apostrophe before any text that a spreadsheet would run."""
    safe = frame.reset_index(drop=True)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            safe.isetitem(position, _defuse(safe.iloc[:, position]).array)
    return safe.set_axis(_defuse(pd.Series(frame.columns)).tolist(), axis=1)


def _write_xlsx(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(frame) > _XLSX_ROWS:
        raise OptionError(f"An xlsx sheet holds {_XLSX_ROWS:,} rows. Write a .csv file instead.")
    with xlsxwriter.Workbook(path, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        # Left to itself, the library writes "=..." and "{=...}" as formulas.
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        sheet.write_row(0, 0, [str(name) for name in frame.columns])
        cells = frame.astype(object).where(frame.notna(), None)
        for row, values in enumerate(cells.itertuples(index=False), start=1):
            sheet.write_row(row, 0, values)
