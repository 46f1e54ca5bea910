"""xlsx, xls and ods workbooks."""

import zipfile
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from pcos_automl.data.read.cells import from_values
from pcos_automl.data.read.grid import Grid
from pcos_automl.data.read.limits import TOO_LARGE, require_within_limits
from pcos_automl.errors import DataError


def workbook_grids(path: Path) -> list[Grid]:
    """The cells of each worksheet that has any."""
    try:
        if zipfile.is_zipfile(path):
            _require_small_archive(path)
        # A file object makes calamine go by the content, whatever the suffix says.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            return [grid for name in names if (grid := _grid(book, name)).columns]
    except PasswordError:
        raise DataError(f"{path.name} is protected by a password. Save a copy without.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit exceeded" in str(error):
            raise DataError(f"{error}. {TOO_LARGE}") from None
        raise DataError(
            f"{path.name} is damaged, or is not an xlsx, xls or ods workbook ({error}). If it is "
            "an archive, unpack it; otherwise save it again as xlsx or CSV."
        ) from None


def _require_small_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        require_within_limits(size=sum(part.file_size for part in archive.infolist()))


def _grid(book: CalamineWorkbook, name: str) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    require_within_limits(rows=sheet.height, columns=sheet.width)
    rows = sheet.to_python(empty_as_none=True, preserve_errors=False)
    first_row = sheet.start[0] + 1 if sheet.start else 1
    return Grid(name, [from_values(column) for column in zip(*rows, strict=True)], first_row)
