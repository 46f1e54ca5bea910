"""How large a table may be. Each limit is checked before the memory would be spent."""

from pcos_automl.errors import DataError

LIMITS = {"rows": 5_000_000, "columns": 100_000, "cells": 100_000_000, "bytes unpacked": 2**30}
TOO_LARGE = "Keep fewer rows or columns, and clear any stray cell far from the data."


def require_within_limits(*, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    """Refuse a table that is past a limit."""
    for (what, limit), count in zip(
        LIMITS.items(), (rows, columns, rows * columns, size), strict=True
    ):
        if count > limit:
            raise DataError(f"The table has {count:,} {what}; the limit is {limit:,}. {TOO_LARGE}")
