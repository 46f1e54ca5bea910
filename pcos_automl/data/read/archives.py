"""Compressed files, held to the size limit while they unpack."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from pcos_automl.data.read.limits import require_within_limits
from pcos_automl.data.wording import named
from pcos_automl.errors import DataError

_COMPRESSIONS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
# What travels in an archive beside its table.
_COMPANION = re.compile(r"(?i)(^|/)(\.|__MACOSX|readme|licen[cs]e)|\.(names|md|pdf|docx?)$")
# zipfile raises RuntimeError for a password, and for a method that it lacks.
_FAULTS = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_BYTES_AT_ONCE = 2**24


def unpack(content: bytes) -> bytes:
    """The file inside a gzip, bzip2, xz or zip file. Any other content is returned as it is."""
    try:
        for signature, open_stream in _COMPRESSIONS.items():
            if re.match(signature, content):
                return _read_within_limit(open_stream(io.BytesIO(content)))
        return _only_member(content) if content.startswith(b"PK\x03\x04") else content
    except _FAULTS as error:
        raise DataError(
            f"The file is damaged, or cannot be unpacked ({error}). Save or unpack it again."
        ) from None


def _only_member(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        require_within_limits(size=sum(member.file_size for member in archive.infolist()))
        files = [member.filename for member in archive.infolist() if not member.is_dir()]
        if any(name.startswith("word/") for name in files):
            raise DataError("The file is a Word document. Copy its table into a spreadsheet.")
        if _WORKBOOK_PARTS.intersection(files):
            return content
        tables = [name for name in files if not _COMPANION.search(name)]
        if len(tables) != 1:
            held = named(PurePosixPath(name).name for name in files) or "nothing"
            raise DataError(f"The archive holds {held}. Unpack it, and give the path of one table.")
        return _read_within_limit(archive.open(tables[0]))


def _read_within_limit(stream: Any) -> bytes:
    content = io.BytesIO()
    with stream:
        while chunk := stream.read(_BYTES_AT_ONCE):
            require_within_limits(size=content.tell() + len(chunk))
            content.write(chunk)
    return content.getvalue()
