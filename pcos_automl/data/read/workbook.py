"""xlsx, xls and ods workbooks."""

import io
import zipfile
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pcos_automl.data.read.appearance import Appearance, appearances
from pcos_automl.data.read.cells import Cells, cell_text, from_values
from pcos_automl.data.read.grid import CellGrid, Merge
from pcos_automl.data.read.limits import TOO_LARGE, require_within_limits
from pcos_automl.errors import DataError


def workbook_grids(content: bytes) -> list[CellGrid]:
    """The cells of each worksheet that has any."""
    parts: dict[str, Appearance] = {}
    is_ods = False
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_within_limits(size=sum(part.file_size for part in archive.infolist()))
            parts, is_ods = appearances(archive), "content.xml" in archive.namelist()
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            grids = [
                _grid(book, sheet, parts.get(sheet.name, Appearance()), is_ods)
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
            ]
    except PasswordError:
        raise DataError("The workbook is protected by a password. Save a copy without.") from None
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise DataError(f"{error}. {TOO_LARGE}") from None
        raise
    return [grid for grid in grids if grid.columns]


def _grid(
    book: CalamineWorkbook, facts: SheetMetadata, shown: Appearance, is_ods: bool
) -> CellGrid:
    sheet = book.get_sheet_by_name(facts.name, load_merged_cells=not is_ods)
    require_within_limits(rows=sheet.height, columns=sheet.width)
    rows = sheet.to_python(empty_as_none=True, preserve_errors=False)
    top, left = sheet.start or (0, 0)
    columns = [
        _cells(values, [row - top for row in shown.percentages.get(left + at, ())])
        for at, values in enumerate(zip(*rows, strict=True))
    ]
    merges = shown.merges
    if not is_ods:
        merges = [Merge(start[1], start[0], end[0]) for start, end in sheet.merged_cell_ranges]
    hidden = np.zeros(top + len(rows), dtype=bool)
    for span in shown.hidden_rows:
        hidden[span.start : span.stop] = True
    return CellGrid(
        facts.name,
        columns,
        top + 1,
        hidden=facts.visible != SheetVisibleEnum.Visible,
        hidden_rows=np.flatnonzero(hidden[top:]),
        merges=[Merge(own.column - left, own.first - top, own.last - top) for own in merges],
    )


def _cells(values: tuple[Any, ...], percentages: list[int]) -> Cells:
    """A percentage is read as it is shown, 48% and not 0.48, as it would be from a CSV."""
    cells = list(values)
    for row in percentages:
        if 0 <= row < len(cells) and type(cells[row]) in (float, int):
            cells[row] = f"{cell_text(round(cells[row] * 100.0, 10))}%"
    return from_values(cells)
