"""Choose the data among a workbook's sheets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.known import header_unit
from pcos_automl.data.infer.target import is_usual_target
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.cells import as_text, joined
from pcos_automl.data.read.grid import CellGrid
from pcos_automl.data.read.layout import find_table
from pcos_automl.data.read.limits import require_within_limits
from pcos_automl.data.read.numbers import is_number
from pcos_automl.data.read.table import SHEET, Table
from pcos_automl.data.spelling import compact, fold
from pcos_automl.data.units import conversion
from pcos_automl.data.wording import listed, named, quoted
from pcos_automl.errors import DataError


def choose_sheets(grids: list[CellGrid], options: DataOptions, wanted: Sequence[str]) -> Table:
    """The sheets that the options name, stacked, or else the visible sheet that holds the data."""
    if not grids:
        raise DataError("The workbook is empty. Export the table again.")
    chosen = list(dict.fromkeys(_sheet_name(grids, name) for name in options.sheet))
    hidden = [grid.name for grid in grids if grid.hidden and grid.name not in chosen]
    grids = [grid for grid in grids if grid.name not in hidden]
    if not grids:
        raise DataError(f"Every filled sheet is hidden: {named(hidden)}. Name one with --sheet.")
    tables, faults = {}, {}
    for grid in grids:
        try:
            tables[grid.name] = find_table(grid, no_header=options.no_header).with_distinct_names()
        except DataError as error:
            faults[grid.name] = DataError(f"Sheet {quoted(grid.name)}: {error}")
    names = chosen
    if not names and tables:
        names = [max(tables, key=lambda name: _likelihood_of_data(tables[name], wanted))]
    for name in names or faults:
        if name in faults:
            raise faults[name]

    table = _stack([tables[name] for name in names])
    others = [grid.name for grid in grids if grid.name not in names]
    twins = [name for name in others if name in tables and _are_twins(tables[name], table)]
    if twins and not chosen:
        alike = [grid.name for grid in grids if grid.name in names + twins]
        flags = " ".join(f"--sheet {quoted(name)}" for name in alike)
        raise DataError(
            f"The sheets {named(alike)} have the same headers. Choose one with --sheet, or stack "
            f"them with {flags}."
        )
    if not others and not hidden:
        return table
    unread = [*map(quoted, others), *(f"{quoted(name)} (hidden)" for name in hidden)]
    message = f"Read {named(names)}. Not read: {listed(unread, len(unread))}; --sheet chooses."
    if twins:
        message += f" The same headers are in {named(twins)}."
    return replace(table, findings=(Finding("sheets", message), *table.findings))


def _sheet_name(grids: list[CellGrid], name: str) -> str:
    for grid in grids:
        if fold(grid.name) == fold(name):
            return grid.name
    raise DataError(
        f"--sheet names {quoted(name)}, but the sheets that hold anything are "
        f"{named(grid.name for grid in grids)}."
    )


def _likelihood_of_data(table: Table, wanted: Sequence[str]) -> tuple[bool, int, float]:
    """Instructions and codebooks lack the wanted columns, and are mostly words."""
    own = {compact(name) for name in table.names}
    found = sum(compact(name) in own for name in wanted)
    numbers = sum(is_number(as_text(column[:20])).mean() for column in table.cells if len(column))
    size = len(table) * (numbers + len(table.names) / 10)
    # A sheet with a usual outcome column wins, unless it is a small summary of the data.
    return len(table) > 0, found, size * (10 if any(map(is_usual_target, table.names)) else 1)


def _are_twins(one: Table, other: Table) -> bool:
    first, second = ({compact(name) for name in t.names if name != SHEET} for t in (one, other))
    return len(one) > 0 and len(first & second) >= 0.75 * max(len(first), len(second))


def _stack(tables: list[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    names: dict[str, str] = {}
    for table in tables:
        for name in table.names:
            if tables[0].header.find(name) is None or table is tables[0]:
                names.setdefault(fold(name), name)
    require_within_limits(rows=sum(map(len, tables)), columns=len(names))
    findings = [
        replace(finding, message=f"Sheet {quoted(table.name)}: {finding.message}")
        for table in tables
        for finding in table.findings
    ]
    parts = []
    for table in tables:
        positions = {name: table.header.find(name) for name in names.values()}
        _require_same_units(table, positions)
        empty = np.full(len(table), np.nan)
        cells = [empty if at is None else table.cells[at] for at in positions.values()]
        parts.append([*cells, pa.array([table.name] * len(table), pa.string())])
        if absent := [name for name, at in positions.items() if at is None]:
            message = f"Sheet {quoted(table.name)} lacks {named(absent)}, read there as empty."
            findings.append(Finding("sheets", message))
    return Table(
        tables[0].name,
        (*names.values(), SHEET),
        tuple(joined(column) for column in zip(*parts, strict=True)),
        np.concatenate([table.rows for table in tables]),
        tables[0].decimal,
        tuple(findings),
        tables[0].variables,
    )


def _require_same_units(table: Table, positions: dict[str, int | None]) -> None:
    for name, at in positions.items():
        if at is None:
            continue
        units = header_unit(table.names[at]), header_unit(name)
        if all(units) and conversion(*units) != 1:
            raise DataError(
                f"Sheet {quoted(table.name)} has {quoted(table.names[at])} where another has "
                f"{quoted(name)}. Convert them to one unit before stacking the sheets."
            )
