"""From a file of any supported format to a table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from pcos_automl.data.dataset import Finding
from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.read.delimited import decode, text_grid
from pcos_automl.data.read.layout import find_table
from pcos_automl.data.read.limits import require_within_limits
from pcos_automl.data.read.sheets import choose_sheets
from pcos_automl.data.read.table import Table, frame_table
from pcos_automl.data.read.workbook import workbook_grids
from pcos_automl.data.spelling import tidy
from pcos_automl.errors import DataError

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1"
_NOT_TABLES = {
    "a PDF": (b"%PDF",),
    "an image": (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\x00", b"MM\x00*"),
    "a compressed archive": (b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh9"),
    "an SPSS, Stata or SAS file": (b"$FL2", b"$FL3", b"<stata_dta>", b"HEADER RECORD*"),
    "a web page or XML": (b"<!DOCTYPE", b"<!doctype", b"<html", b"<HTML", b"<?xml", b"<table"),
    "JSON": (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"),
    "a database": (b"SQLite format",),
    "a Git LFS pointer": (b"version https://git-lfs",),
}


def read_table(
    path: Path | str, options: DataOptions = NO_OPTIONS, wanted: Sequence[str] = ()
) -> Table:
    """Read a CSV, TSV, xlsx, xls, ods or Parquet file, going by its content.

    Of several sheets, one with the `wanted` columns is preferred.
    """
    path = Path(path)
    if options.decimal not in (None, "point", "comma"):
        raise DataError(f"--decimal takes point or comma, not {options.decimal}.")
    if not path.is_file():
        what = "is not a file" if path.exists() else "does not exist"
        raise DataError(f"{path} {what}. Give the path of a table.")
    require_within_limits(size=path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(32)
    for what, signatures in _NOT_TABLES.items():
        if start.startswith(signatures):
            raise DataError(
                f"{path.name} is {what}, which is not read as a table. Save the data as CSV, TSV, "
                "xlsx, xls, ods or Parquet."
            )
    if start.startswith(_WORKBOOKS):
        wanted = [*wanted, *filter(None, [options.target])]
        table = choose_sheets(workbook_grids(path), options.sheet, wanted)
    elif options.sheet:
        raise DataError(f"{path.name} is not a workbook and has no sheets. Leave out --sheet.")
    elif start.startswith(_PARQUET) and start[4:5] == b"\x15":
        table = _read_parquet(path)
    else:
        table = _read_text(path, options)
    if not len(table):
        raise DataError(f"{path.name} has a header and no rows of data. Export the table again.")
    return replace(table, name=path.stem, decimal=options.decimal or table.decimal)


def _read_text(path: Path, options: DataOptions) -> Table:
    text, encoding = decode(path.read_bytes(), options.encoding)
    table = find_table(text_grid(text, options.separator))
    if options.encoding or text.isascii() or encoding.lower().startswith("utf"):
        return table
    message = f"The file is not UTF-8 and was read as {encoding}. If wrong, pass --encoding."
    return replace(table, findings=(Finding("encoding", message), *table.findings))


def _read_parquet(path: Path) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            facts = file.metadata
            size = sum(facts.row_group(at).total_byte_size for at in range(facts.num_row_groups))
            require_within_limits(rows=facts.num_rows, columns=facts.num_columns, size=size)
            # Without pandas' metadata an index, which often holds the patient, is a column too.
            frame = file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{path.name} is a damaged Parquet file ({error}).") from None
    table = frame_table(frame.rename(columns=tidy))
    return replace(table, rows=table.rows + 1)
