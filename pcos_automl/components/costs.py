"""Formulas for the seconds that one core needs for a fit.

They read the rows, the columns and the settings alone: the search leans on them and prunes by them,
and must never read a clock.
"""

from collections.abc import Callable, Mapping
from typing import Any

Cost = Callable[[int, int, Mapping[str, Any]], float]

# Selectors other than the one-column filters see only the best columns by ANOVA, and some rows.
SELECTOR_COLUMNS = 300
SELECTOR_ROWS = 2000


def linear(fixed: float, cell: float) -> Cost:
    return lambda rows, columns, _: fixed + cell * rows * columns


def pairwise(fixed: float, pair: float) -> Cost:
    return lambda rows, columns, _: fixed + pair * rows**2 * (columns + 10)


def trees(tree: float, cell: float, column: float = 0.0, power: float = 1.0) -> Cost:
    """The cost of an ensemble whose splits each look at `columns ** power` columns."""

    def cost(rows: int, columns: int, params: Mapping[str, Any]) -> float:
        share = params.get("max_features")
        seen = columns * share if isinstance(share, float) else columns**power
        each = tree + cell * rows * (seen + 2) + column * columns
        return float(0.004 + params.get("n_estimators", 100) * each)

    return cost


def curves(fixed: float, centres: int) -> Cost:
    """The cost of Newton's method on a line and bumps for each column, and some centres."""

    def cost(rows: int, columns: int, params: Mapping[str, Any]) -> float:
        terms = min(columns, 2000) + 4 * min(columns, 60) + centres
        return fixed + 3e-10 * rows * terms * (min(rows, terms) + 100)

    return cost


def selection(fixed: float, cell: float) -> Cost:
    return lambda rows, columns, _: (
        fixed + 6e-8 * rows * columns
        + cell * min(rows, SELECTOR_ROWS) * min(columns, SELECTOR_COLUMNS)
    )  # fmt: skip
