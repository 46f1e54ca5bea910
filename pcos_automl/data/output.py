"""Write results: whole or not at all, private, never as a formula, and over no file of the user's.

Each folder that a command writes to has a ledger, with the name, the command and the checksum of
every file written. A file that matches an entry is that command's own, unchanged, and may go.
"""

import hashlib
import io
import json
import os
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pcos_automl.errors import OptionError

LEDGER = ".pcos-automl-written"
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_XLSX_ROWS = 1_048_575
# A spreadsheet set to another separator starts a new cell after a semicolon or a tab, too.
_FORMULA = r"(^|[;\t\r\n])([\pZ\pC]*[=+\-@])"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"


@dataclass(frozen=True)
class Writer:
    """Writes a command's files. It replaces only what that command wrote, unless `force`."""

    command: str
    force: bool = False
    remedy: str = "Name another file, or pass --force (force=True in Python) to replace it."

    @classmethod
    def for_folder(cls, command: str) -> Self:
        """For files that the user did not name one by one, and so cannot have agreed to lose."""
        return cls(command, remedy="Move or delete it, or name another folder.")

    def check(self, path: Path | None, suffixes: Collection[str] = ()) -> None:
        """Refuse a path that could not be written, so that no work is done in vain."""
        if path is None:
            return
        if suffixes and (path.suffix.lower() not in suffixes or path.is_dir()):
            raise OptionError(
                f"Cannot write {path}: name a file ending in {' or '.join(suffixes)}."
            )
        if not path.parent.is_dir():
            raise OptionError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        if not path.exists():
            return
        if not path.is_file():
            raise OptionError(f"Cannot write {path}: it is not a file. Give another name.")
        if not self.force and path.stat().st_size and not self.wrote(path):
            raise OptionError(
                f"{path} already exists, and is not as `{self.command}` wrote it. {self.remedy}"
            )

    def wrote(self, path: Path) -> bool:
        """Whether this command wrote the file, and nobody has changed it since."""
        label = self._label(path)
        entries = [entry for entry in _ledger_entries(path.parent) if entry.startswith(label)]
        return bool(entries) and path.is_file() and label + _checksum(path) in entries

    def own_files(self, folder: Path) -> list[Path]:
        """The files in a folder that are as this command wrote them."""
        return sorted(filter(self.wrote, folder.iterdir())) if folder.is_dir() else []

    @contextmanager
    def replacing(self, path: Path) -> Iterator[Path]:
        """A draft to write, which takes the place of `path` only if all goes well."""
        self.check(path)
        try:
            # A temporary file is readable by its owner only, and stays so when it is renamed.
            with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as file:
                draft = Path(file.name)
            try:
                yield draft
                _add_to_ledger(path.parent, self._label(path) + _checksum(draft))
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise OptionError(
                f"Cannot write {path}: {error.strerror or error}. Check that the disk has room, "
                "that the folder can be written to, and that no program has the file open."
            ) from None

    def write(self, path: Path, content: bytes | str) -> None:
        """Write bytes, or text as UTF-8."""
        with self.replacing(path) as draft:
            draft.write_bytes(
                content.encode(errors="replace") if isinstance(content, str) else content
            )

    def write_table(self, frame: pd.DataFrame, path: Path) -> None:
        """Write CSV, TSV or xlsx, as the suffix says."""
        self.check(path, TABLE_SUFFIXES)
        suffix = path.suffix.lower()
        if suffix == ".xlsx":
            self.write(path, _workbook(frame))
            return
        with self.replacing(path) as draft:
            defused(frame).to_csv(draft, sep=_SEPARATORS[suffix], index=False, encoding="utf-8")

    def _label(self, path: Path) -> str:
        return json.dumps([self.command, path.name]) + " "


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _ledger_entries(folder: Path) -> list[str]:
    try:
        return (folder / LEDGER).read_text("ascii", errors="replace").splitlines()
    except OSError:
        return []


def _add_to_ledger(folder: Path, entry: str) -> None:
    """Appending, unlike rewriting, loses nothing when several commands share the folder."""
    if entry in _ledger_entries(folder):
        return
    # Another user's ledger cannot be added to. The file is then replaced only with --force.
    with suppress(PermissionError):
        descriptor = os.open(folder / LEDGER, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        with os.fdopen(descriptor, "w", encoding="ascii") as ledger:
            # The line break comes first, to end any entry that a full disk cut short.
            ledger.write("\n" + entry)


def print_table(frame: pd.DataFrame) -> None:
    """Write CSV to standard output."""
    defused(frame).to_csv(sys.stdout, index=False, lineterminator="\n")


def _defuse(cells: "pd.Series[str]") -> "pd.Series[str]":
    text = pa.array(cells.astype("str"))
    marked = pc.replace_substring_regex(text, _FORMULA, r"\1'\2")
    return pd.Series(pc.if_else(pc.match_substring_regex(text, _NUMBER), text, marked), dtype="str")


def defused(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with an apostrophe before any text that a spreadsheet would run."""
    safe = frame.reset_index(drop=True)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            safe.isetitem(position, _defuse(safe.iloc[:, position]).array)
    return safe.set_axis(_defuse(pd.Series(frame.columns)).tolist(), axis=1)


def _workbook(frame: pd.DataFrame) -> bytes:
    import xlsxwriter

    if len(frame) > _XLSX_ROWS:
        raise OptionError(f"An xlsx sheet holds {_XLSX_ROWS:,} rows. Write a .csv file instead.")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        # Left to itself, the library writes "=..." and "{=...}" as formulas.
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        sheet.write_row(0, 0, [str(name) for name in frame.columns])
        cells = frame.astype(object).where(frame.notna(), None)
        for row, values in enumerate(cells.itertuples(index=False), start=1):
            sheet.write_row(row, 0, values)
    return content.getvalue()
