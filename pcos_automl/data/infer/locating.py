"""Find a model's columns in another table, and the factor between their units."""

from collections.abc import Sequence

from pcos_automl.data.infer.known import header_unit, molar_mass
from pcos_automl.data.infer.names import Header
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Column
from pcos_automl.data.spelling import compact
from pcos_automl.data.units import conversion, split_unit
from pcos_automl.data.wording import named, quoted
from pcos_automl.errors import DataError


def locate(header: Header, columns: Sequence[Column]) -> dict[str, int]:
    """The position of each column that is there, and of its sources, by the column's name.

    A part of a compound cell is found in the user's column, or else under its own name.
    """
    sources = [own for c in columns if c.ratio for own in (c.ratio.numerator, c.ratio.denominator)]
    spelled = {
        column.name: column.feature if header.has(column.feature) else column.name
        for column in (*columns, *sources)
    }
    found = {name: at for name, own in spelled.items() if (at := _find(header, own)) is not None}
    # A column that is one model column by its very name cannot stand in for another.
    exact = {name for name, at in found.items() if header.names[at] == spelled[name]}
    taken = {found[name] for name in exact}
    return {name: at for name, at in found.items() if name in exact or at not in taken}


def _find(header: Header, name: str) -> int | None:
    """By its spelling, or else as the one column of the same name in another unit."""
    if (at := header.find(name)) is not None:
        return at
    bare, unit = split_unit(name)
    if not unit:
        return None
    split = enumerate(map(split_unit, header.names))
    others = [at for at, (own, stated) in split if stated and compact(own) == compact(bare)]
    return others[0] if len(others) == 1 else None


def require_present(
    names: Sequence[str], columns: Sequence[Column], found: dict[str, int], hint: str = ""
) -> None:
    """Refuse a table that lacks a column, unless it has what the column is computed from."""
    absent = [
        column
        for column in columns
        if column.name not in found and not (column.ratio and found.keys() >= set(column.sources))
    ]
    if not absent:
        return
    hints = "".join(
        f" {quoted(column.name)} can also be computed from {named(column.sources)}."
        for column in absent
        if column.ratio
    )
    features = dict.fromkeys(column.feature for column in absent)
    raise DataError(
        f"The model needs columns that are absent: {named(features, 50)}. Add or rename them; a "
        f"measurement that was not taken can stay empty.{hints} The table has {named(names)}.{hint}"
    )


def require_unambiguous(table: Table, position: int, column: Column) -> None:
    """Refuse a column whose header the table has twice, where training had it once."""
    if table.variable(position).repeated and not column.repeated:
        raise DataError(
            f"Duplicate headers: the table has {quoted(table.names[position])} more than once. "
            "Rename or delete all but one of these columns."
        )


def stated_unit(table: Table, position: int) -> str:
    """The unit that a column's header, or the row under it, states; or ""."""
    return header_unit(table.names[position]) or table.variable(position).unit


def unit_factor(stated: str, column: Column) -> float | None:
    """What numbers in the `stated` unit are multiplied by for this column; None if unknown."""
    if column.kind != "numeric" or not stated or not column.measured_in:
        return 1.0
    return conversion(stated, column.measured_in, molar_mass(column.name))
