"""What is said of new patients' cells: a note for each row, and findings for each column."""

from collections.abc import Iterator, Sequence

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.encoding import Encoded
from pcos_automl.data.read.table import Table
from pcos_automl.data.spelling import compact
from pcos_automl.data.wording import counted, named, quoted
from pcos_automl.measures.arrays import Mask

_HEADINGS = (
    *("imputed", "unseen", "unreadable", "implausible", "out of range"),
    *("at its limit", "midpoint", "converted", "recomputed"),
)


def _marks(encoded: Encoded) -> dict[str, Mask]:
    """The column's cells under each heading."""
    column, reading, values = encoded.column, encoded.reading, encoded.values
    marks = {"imputed": np.isnan(values), "recomputed": encoded.recomputed, **encoded.notations}
    is_number = column.kind == "numeric" and not column.categories
    marks["unreadable" if is_number else "unseen"] = reading.unread & ~encoded.recomputed
    marks["implausible"] = reading.coded | reading.wild
    if column.spread:
        marks["out of range"] = (values < column.spread.minimum) | (values > column.spread.maximum)
    return marks


def row_notes(encoded: Sequence[Encoded], rows: int) -> list[str]:
    """Such as "imputed: AMH, TSH; out of range: Age". The work grows with the cells noted."""
    marked: dict[str, dict[str, Mask]] = {heading: {} for heading in _HEADINGS}
    for own in encoded:
        for heading, cells in _marks(own).items():
            if cells.any():
                feature = own.column.feature
                marked[heading][feature] = cells | marked[heading].get(feature, False)
    notes = np.full(rows, "", dtype=object)
    for heading, features in marked.items():
        begun = np.zeros(rows, dtype=bool)
        for name, cells in features.items():
            notes[cells & begun] += f", {name}"
            notes[cells & ~begun] += f"; {heading}: {name}"
            begun |= cells
    return [note[2:] for note in notes]


def lost_cells(table: Table, encoded: Encoded) -> Iterator[Finding]:
    """The cells that held something, and count as not measured."""
    column, reading, at = encoded.column, encoded.reading, encoded.position
    kind, what = "stray_text", "cells that are no finite number"
    if column.allowed:
        kind, what = "unseen_category", "values unseen in training"
    for own, said, cells in (
        (kind, what, reading.unread & ~encoded.recomputed),
        ("wild_values", "codes or values that no patient could have", reading.coded | reading.wild),
    ):
        if at is not None and cells.any():
            message = (
                f"{quoted(column.feature)} has {said}, read as missing: {table.quote(at, cells)}."
            )
            yield Finding(own, message, column=column.feature)


def column_findings(table: Table, encoded: Encoded) -> Iterator[Finding]:
    """All that is worth saying about one column."""
    column, at = encoded.column, encoded.position
    lost = list(lost_cells(table, encoded))
    yield from lost
    name, said = quoted(column.feature), []
    if at is not None and encoded.factor not in (None, 1):
        how = f"converted from {encoded.unit} to {column.measured_in} (x {encoded.factor:.4g})"
        said.append(("converted", f"{quoted(table.names[at])} was {how} and read as {name}."))
    elif at is not None and compact(table.names[at]) not in map(
        compact, (column.feature, column.name)
    ):
        said.append(("renamed", f"{quoted(table.names[at])} was read as {name}."))
    if not lost and np.isnan(encoded.values).all():
        said.append(("empty_column", f"{name} is empty in every row."))
    beyond = int(np.sum(_marks(encoded).get("out of range", 0)))
    if beyond >= max(3, len(table) / 5):
        message = f"{name} is outside its training range in {beyond:,} rows. Check its unit."
        said.append(("out_of_range", message))
    if count := int(encoded.recomputed.sum()):
        rows = counted(count, "row")
        said.append(
            ("recomputed", f"{name} was recomputed from {named(column.sources)} in {rows}.")
        )
    for kind, message in said:
        yield Finding(kind, message, column=column.feature, shareable=True)
