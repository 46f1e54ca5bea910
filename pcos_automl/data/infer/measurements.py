"""Type a column of numbers: a measurement, a few codes, or two."""

import re
from dataclasses import replace

import numpy as np

from pcos_automl.data.infer.candidate import Candidate, Typed, Verdict
from pcos_automl.data.infer.known import known_facts
from pcos_automl.data.infer.labels import NO, YES
from pcos_automl.data.infer.oddities import (
    code_findings,
    doubt_findings,
    spread_of,
    wild_finding,
    without_codes,
    without_wild,
)
from pcos_automl.data.infer.readings import LARGEST, encode_cells
from pcos_automl.data.read.cells import number_text
from pcos_automl.data.spelling import words
from pcos_automl.data.spread import is_never_zero
from pcos_automl.data.units import split_unit
from pcos_automl.measures.arrays import Floats

_FEWEST_FOR_CODES = 30
_MOST_CODES = 7
# If this share of the patients has the highest value, a higher one would have been seen.
_COMMON_SHARE = 0.1
_COUNT = re.compile(r"no|num|number|count|n|parity|para|gravida|births|pregnancies|children|times")


def type_numbers(cells: Candidate, *, may_be_codes: bool = True) -> Verdict:
    """The column of the cells' numbers, without the codes and wild values among them."""
    name, numbers = cells.name, cells.parsed.numbers
    ordered, codes = cells.ordered, list[float]()
    if not cells.as_typed:
        ordered, codes = without_codes(name, ordered)
    spread = spread_of(ordered)
    if not cells.as_typed and len(kept := without_wild(ordered, spread)) < len(ordered):
        ordered, spread = kept, spread_of(kept)
    found = tuple(map(number_text, codes))
    if may_be_codes and (pair := _two_codes(ordered)):
        column = cells.column("binary", pair, found_codes=found)
    else:
        allowed = _allowed_codes(cells, ordered) if may_be_codes else ()
        column = cells.column("numeric", spread=spread, codes=allowed, found_codes=found)
    findings = list(code_findings(cells.feature, numbers, codes))
    values = numbers
    if cells.parsed.words or len(ordered) < len(numbers) or column.kind == "binary":
        measured = np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers
        reading = encode_cells(replace(cells.parsed, numbers=measured), column)
        values = reading.values
        # In a coded column, a number that is not one of the codes is unread.
        wild = reading.wild | (reading.unread & (np.abs(numbers) < LARGEST))
        findings += cells.unread_findings(reading.unread & ~wild)
        if wild.any():
            findings.append(wild_finding(cells.table, cells.feature, spread, numbers, wild))
    if column.spread:
        findings += doubt_findings(cells.table, cells.feature, spread, numbers)
    return Verdict([Typed(column, values)], findings)


def _two_codes(ordered: Floats) -> tuple[str, ...] | None:
    """The labels of a column that holds just two whole numbers, such as 0/1 or 1/2."""
    low, high = float(ordered[0]), float(ordered[-1])
    if not (low.is_integer() and high.is_integer()) or ((ordered > low) & (ordered < high)).any():
        return None
    if {low, high} <= {0, 1}:
        return NO, YES
    # Two values in a handful of rows, or far apart, may well be a measurement.
    coded = 0 < high - low <= 4 and len(ordered) >= 20
    return (number_text(low), number_text(high)) if coded else None


def _allowed_codes(cells: Candidate, ordered: Floats) -> tuple[float, ...]:
    """The values of a column that holds a closed set of codes, and no count or measurement."""
    if len(ordered) < _FEWEST_FOR_CODES or not float(ordered[0]).is_integer():
        return ()
    starts = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if not 0 < len(starts) < _MOST_CODES:
        return ()
    values = ordered[np.r_[0, starts]]
    if (values % 1).any() or _is_named_as_quantity(cells):
        return ()
    common = np.diff(np.r_[0, starts, len(ordered)]) >= _COMMON_SHARE * len(ordered)
    if np.abs(values).max() <= 10:
        skips_a_value = (common[:-1] & common[1:] & (np.diff(values) > 1)).any()
        is_closed = common[-1] or skips_a_value
    else:
        is_closed = len(values) <= 4 and common.all() and (np.diff(values) > 1).all()
    return tuple(values.tolist()) if is_closed else ()


def _is_named_as_quantity(cells: Candidate) -> bool:
    name, facts = cells.name, known_facts(cells.name)
    has_unit = bool(split_unit(name)[1] or cells.variable.unit)
    is_count = any(_COUNT.fullmatch(word) for word in words(name))
    return has_unit or is_count or is_never_zero(name) or bool(facts and "meanings" not in facts)
