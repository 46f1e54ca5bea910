"""Parsed cells as a column's numbers: which it allows, and which count as not measured."""

from dataclasses import dataclass

import numpy as np

from pcos_automl.data.infer.labels import NO, NO_NUMBER, YES, answer, spaceless
from pcos_automl.data.infer.parsing import Parsed, is_among, value_key
from pcos_automl.data.read.cells import number_text
from pcos_automl.data.schema import Column
from pcos_automl.measures.arrays import Floats, Mask

# Larger values count as infinite: the learners work in single precision, where they overflow.
LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Reading:
    """Cells as a column's numbers.

    Attributes
    ----------
    numbers
        The number in each cell, if it holds one, whether or not the column allows it.
    unread
        The cells whose content means nothing to the model.
    coded, wild
        The numbers that stand for "not measured", and those that are not plausible.
    """

    values: Floats
    numbers: Floats
    unread: Mask
    coded: Mask
    wild: Mask


def is_yes_no(column: Column) -> bool:
    """Whether the column's two labels are ways of saying no and yes."""
    return [answer(value_key(label)) for label in column.labels] == [NO, YES]


def encode_cells(parsed: Parsed, column: Column) -> Reading:
    """The cells as the column's numbers."""
    if column.kind == "numeric" and not column.allowed:
        return _encode_measurement(parsed, column)
    labels, values_of = parsed.labels(), _values_by_key(column)
    loosely = yes_or_no if is_yes_no(column) else spaceless
    values = labels.mapped(
        [values_of.get(key, values_of.get(loosely(key), np.nan)) for key in labels.keys]
    )
    says_something = labels.mapped([key not in NO_NUMBER for key in labels.keys]) == 1
    nowhere = np.zeros(len(values), dtype=bool)
    return Reading(values, parsed.numbers, np.isnan(values) & says_something, nowhere, nowhere)


def yes_or_no(key: str) -> str:
    """The word "yes" or "no" for any word that says so. A dash is a no only as a label."""
    if key in (YES, NO, "-"):
        return ""
    return {YES: "yes", NO: "no"}.get(answer(key), "")


def _values_by_key(column: Column) -> dict[str, float]:
    """Every way to type each of a coded column's values. The later entries win."""
    levels = column.allowed
    values: dict[str, float] = {}
    for level in levels:
        if level.meaning:
            values |= dict.fromkeys((level.meaning, level.meaning[0]), level.value)
    if is_yes_no(column):
        values |= {"no": 0.0, "yes": 1.0} | ({} if column.codes else {NO: 0.0, YES: 1.0})
    if column.categories:
        values |= {number_text(code): float(at) for at, code in enumerate(column.codes or ())}
    values |= {spaceless(value_key(level.typed)): level.value for level in levels}
    return values | {value_key(level.typed): level.value for level in levels}


def _encode_measurement(parsed: Parsed, column: Column) -> Reading:
    numbers, spread = parsed.numbers, column.spread
    lowest, highest = (spread.minimum, spread.maximum) if spread else (-LARGEST, LARGEST)
    # Whatever training had is a measurement, so only the few other numbers need a look.
    rows = np.flatnonzero((numbers < lowest) | (numbers > highest))
    infinite, coded, wild = np.zeros((3, len(numbers)), dtype=bool)
    values = numbers
    if len(rows):
        beyond, (floor, ceiling) = numbers[rows], column.plausible
        infinite[rows] = np.abs(beyond) >= LARGEST
        coded[rows] = is_among(beyond, column.missing_values)
        wild[rows] = ((beyond < floor) | (beyond > ceiling)) & ~coded[rows] & ~infinite[rows]
        values = np.where(infinite | coded | wild, np.nan, numbers)
    return Reading(values, numbers, infinite | parsed.strays, coded, wild)
