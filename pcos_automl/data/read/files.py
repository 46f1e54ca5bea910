"""From a file of any supported format to a table."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.read.archives import unpack
from pcos_automl.data.read.formats import format_of
from pcos_automl.data.read.limits import require_within_limits
from pcos_automl.data.read.orientation import require_patients_in_rows
from pcos_automl.data.read.surveys import tidy_survey
from pcos_automl.data.read.table import Table
from pcos_automl.errors import DataError

_COMPRESSED = (".gz", ".bz2", ".xz", ".zip")


def read_table(
    path: Path | str, options: DataOptions = NO_OPTIONS, wanted: Sequence[str] = ()
) -> Table:
    """Read a file in any of `FORMATS`, compressed or not, going by its content.

    Of several sheets, one with the `wanted` columns is preferred.
    """
    path = Path(path)
    # A name that is not UTF-8 could be neither printed nor stored.
    shown = Path(os.fsencode(path).decode(errors="replace"))
    if options.decimal not in (None, "point", "comma"):
        raise DataError(f"--decimal takes point or comma, not {options.decimal}.")
    if not path.is_file():
        what = "is not a file" if path.exists() else "does not exist"
        raise DataError(f"{shown} {what}. Give the path of a table.")
    require_within_limits(size=path.stat().st_size)
    wanted = [*wanted, *filter(None, [options.target])]
    table = _read(unpack(path.read_bytes()), shown.name, options, wanted)
    if not len(table):
        raise DataError(f"{shown.name} has a header and no rows of data. Export the table again.")
    require_patients_in_rows(table, wanted)
    table = tidy_survey(table.with_distinct_names())
    name = Path(shown.stem).stem if shown.suffix.lower() in _COMPRESSED else shown.stem
    decimal = options.decimal or table.decimal
    return replace(table, name=name, decimal=decimal, verbatim=options.verbatim)


def _read(content: bytes, name: str, options: DataOptions, wanted: Sequence[str]) -> Table:
    kind = format_of(content)
    if kind.read is None:
        raise DataError(
            f"{name} is {kind.name}, which is not read as a table. Save the data as CSV or xlsx."
        )
    if options.sheet and not kind.has_sheets:
        raise DataError(f"{name} is not a workbook and has no sheets. Leave out --sheet.")
    try:
        return kind.read(content, options, wanted)
    except (DataError, MemoryError):
        raise
    # Each library has errors of its own, and on a damaged file some raise the built-in ones.
    except Exception as error:
        raise DataError(
            f"{name} is damaged, or is {kind.name} that cannot be read ({error}). Save it again, "
            "as CSV or xlsx if that fails."
        ) from error
