"""CSV and TSV files."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pcos_automl.data.read.grid import HEAD_ROWS, CellGrid
from pcos_automl.data.read.limits import require_within_limits
from pcos_automl.errors import DataError

# A table's few words are too little to tell code pages apart: offered several, chardet takes
# most Western headers for another. So any other code page has to be named.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEPARATORS = [",", ";", "\t", "|"]
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " "}
_SNIFFED_LETTERS = 20_000
# Lines that wrap a table and are no part of it: Excel's "sep=;", and a Markdown fence.
_WRAPPER = re.compile(r"\A(\"?sep=.\"?|```\w*)(?=\n)")


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text of a file, and the encoding that it was read in."""
    encoding = encoding or chardet.detect(
        content, max_bytes=len(content) + 1, prefer_superset=True, include_encodings=_ENCODINGS
    ).get("encoding")
    if encoding is None:
        raise DataError(
            "The file is neither text nor in a format that is read. Save it as CSV (UTF-8) or "
            "xlsx, or name its encoding with --encoding."
        )
    try:
        return content.decode(encoding), encoding
    except (LookupError, UnicodeError) as error:
        raise DataError(
            f"The file cannot be read as {encoding} ({error}). Name its encoding with --encoding."
        ) from None


def text_grid(text: str, separator: str | None = None) -> CellGrid:
    """Split a text into cells."""
    text = text.removeprefix("\ufeff").replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = _WRAPPER.sub("", text)
    text = text.rstrip("\n\x1a").removesuffix("```") + "\n"
    lines = text.count("\n")
    require_within_limits(rows=lines - 1)
    separator = _SPELLED.get(separator, separator) if separator else _sniff(text[:_SNIFFED_LETTERS])
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise DataError("--separator takes one character, such as ; or the word tab or space.")
    head = (line[0] for line in re.finditer(r".+\n", text))
    width = max(map(len, islice(_records(head, separator), HEAD_ROWS)), default=1)
    require_within_limits(rows=lines - 1, columns=width)
    grid = _split(text, separator, width)
    if len(grid.columns[0]) < lines:
        _require_closed_quotes(grid, separator)
    return grid


def _sniff(sample: str) -> str:
    try:
        dialect = clevercsv.Sniffer().sniff(sample.rpartition("\n")[0] or sample, _SEPARATORS)
    except clevercsv.Error as error:
        raise DataError(f"The file is not a table ({error}). Save it as CSV or xlsx.") from None
    return (dialect and dialect.delimiter) or ","


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise DataError(f"The file is not a table, or a quote is never closed: {error}.") from None


def _split(text: str, separator: str, width: int) -> CellGrid:
    # Arrow is fast, but takes only rows of one width; the others are put back in their places.
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    content = text.encode(errors="replace")
    even = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(
            column_names=names, use_threads=False, block_size=min(len(content) + 1, 2**26)
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in even.columns]
    widths = np.full(len(even) + len(ragged), width)
    if ragged:
        records = [next(_records(io.StringIO(row), separator), []) for row in ragged.values()]
        for record in records:
            while len(record) > width and not record[-1].strip():
                record.pop()
        widths[list(ragged)] = [len(record) for record in records]
        is_ragged = np.zeros(len(widths), dtype=bool)
        is_ragged[list(ragged)] = True
        order = np.argsort(np.argsort(is_ragged, kind="stable"))
        for at, column in enumerate(columns):
            rest = [(record[at] or None) if at < len(record) else None for record in records]
            columns[at] = pa.concat_arrays([column, pa.array(rest, pa.string())]).take(order)
    return CellGrid("", columns, widths=widths)


def _require_closed_quotes(grid: CellGrid, separator: str) -> None:
    """An open quote swallows the rows after it, which would otherwise vanish unnoticed."""
    for column in grid.columns:
        for row in np.flatnonzero(pc.match_substring(column, "\n").fill_null(False)):
            swallowed = column[row].as_py().partition("\n")[2]
            if swallowed.count(separator) >= max(len(grid.columns) - 1, 3):
                raise DataError(
                    f'A quote (") in row {row + 1} is never closed, so the rows after it would '
                    "be lost. Close or delete it."
                )
