"""The table of file formats: how each begins, and what reads it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pcos_automl.data.dataset import Finding
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.delimited import decode, text_grid
from pcos_automl.data.read.layout import find_table
from pcos_automl.data.read.packages import read_arff, read_parquet, read_r, read_statistical
from pcos_automl.data.read.sheets import choose_sheets
from pcos_automl.data.read.table import Table
from pcos_automl.data.read.workbook import workbook_grids

# From a file's content, the options, and the columns that the caller will look for.
Reader = Callable[[bytes, DataOptions, Sequence[str]], Table]
_SIGNATURE_BYTES = 2**16


@dataclass(frozen=True)
class Format:
    """A kind of file. `signature` is a regular expression; without `read` it is only named."""

    name: str
    signature: bytes
    read: Reader | None = None
    has_sheets: bool = False


def _text(content: bytes, options: DataOptions, wanted: Sequence[str]) -> Table:
    text, encoding = decode(content, options.encoding)
    table = find_table(text_grid(text, options.separator), no_header=options.no_header)
    if options.encoding or text.isascii() or encoding.lower().startswith("utf"):
        return table
    message = (
        f"The file is not UTF-8 and was read as Western text ({encoding}). If its letters look "
        "wrong, name its encoding, such as --encoding cp1251."
    )
    return replace(table, findings=(Finding("encoding", message, shareable=True), *table.findings))


def _workbook(content: bytes, options: DataOptions, wanted: Sequence[str]) -> Table:
    return choose_sheets(workbook_grids(content), options, wanted)


def _statistical(reader: str) -> Reader:
    return lambda content, options, _: read_statistical(reader, content, options.encoding)


def _r(content: bytes, options: DataOptions, wanted: Sequence[str]) -> Table:
    return read_r(content, options.sheet, options.encoding)


def _arff(content: bytes, options: DataOptions, wanted: Sequence[str]) -> Table:
    return read_arff(decode(content, options.encoding)[0])


FORMATS = (
    Format("a workbook", rb"PK\x03\x04|\xd0\xcf\x11\xe0", _workbook, has_sheets=True),
    Format("a Parquet file", rb"PAR1\x15", lambda content, *_: read_parquet(content)),
    Format("an SPSS file", rb"\$FL[23]", _statistical("read_sav")),
    Format("an SPSS portable file", rb".{40}ASCII SPSS PORT FILE", _statistical("read_por")),
    Format("a Stata file", rb"<stata_dta>|[\x66-\x73][\0-\x02]\x01", _statistical("read_dta")),
    Format("a SAS file", rb"\0{12}\xc2\xea\x81\x60", _statistical("read_sas7bdat")),
    Format("a SAS transport file", rb"HEADER RECORD\*{7}LIB", _statistical("read_xport")),
    Format("an R file", rb"RD[ABX][23]\n|[BX]\n[\0\x02\x03]|A\r?\n[23]\r?\n\d{6}\r?\n", _r, True),
    Format("an ARFF file", rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*+@relation\s", _arff),
    Format("a PDF", rb"%PDF"),
    Format("an image", rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\0|MM\0\*"),
    Format("an archive", rb"Rar!|7z\xbc\xaf|\x28\xb5\x2f\xfd|\x1f\x8b|.{257}ustar[\0 ]"),
    Format("a web page or XML", rb"(?i)<(!doctype|html|\?xml|table)"),
    Format("JSON", rb'\{["\n\r]|\[[{\n\r]'),
    Format("a database", rb"SQLite format|\0\x01\0\0Standard (Jet|ACE) DB"),
    Format("a MATLAB or HDF5 file", rb"MATLAB \d|\x89HDF"),
    Format("a Feather file", rb"ARROW1\0|FEA1\0"),
    Format("a NumPy or pickle file", rb"\x93NUMPY|\x80[\x04\x05]\x95"),
    Format("a SAS catalogue or CPORT file", rb"\0{12}\xc2\xea\x81\x63|\*\*COMPRESSED\*\*"),
    Format("a Git LFS pointer", rb"version https://git-lfs"),
    Format("a text file", rb"", _text),
)


def format_of(content: bytes) -> Format:
    """The first format that the content begins as."""
    start = content[:_SIGNATURE_BYTES]
    return next(kind for kind in FORMATS if re.match(kind.signature, start, re.DOTALL))
