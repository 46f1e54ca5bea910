"""The table of cell kinds: what a column's cells make, tried in order."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.candidate import Candidate, Typed, Verdict
from pcos_automl.data.infer.categories import (
    as_categories,
    as_declared,
    as_ordered,
    as_yes_no,
    ordered_column,
)
from pcos_automl.data.infer.compounds import COMPOUNDS, part_of
from pcos_automl.data.infer.known import header_unit, molar_mass
from pcos_automl.data.infer.measurements import type_numbers
from pcos_automl.data.infer.notations import Scale, is_in_feet, read_notations
from pcos_automl.data.infer.oddities import spread_of
from pcos_automl.data.infer.parsing import Parsed
from pcos_automl.data.read.table import Table
from pcos_automl.data.spelling import words
from pcos_automl.data.units import FEET_AND_INCHES
from pcos_automl.data.wording import quoted
from pcos_automl.measures.arrays import Floats

__all__ = ["EMPTY", "Typed", "infer_columns", "infer_kind"]

DATES, FREE_TEXT, PARTLY_NUMERIC, EMPTY = "dates", "free text", "only partly numeric", "empty"
_MOST_CATEGORIES, _MOST_AMONG_NUMBERS = 50, 10
# Words are tried as numbers only if a sample of them has digits.
_SAMPLED_WORDS = 200
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|\d{{1,2}}[-/ ]?{_MONTH}([-/, ]*\d{{2,4}})?"
    rf"|{_MONTH}[-/ ]\d{{1,4}}(,? \d{{4}})?|(19|20)\d\d[-/]\d\d|\d\d?/(19|20)\d\d"
    r"|\d\d?:\d\d(:\d\d)?)(,?[ t].*)?"
)
_DATE_WORDS = {"date", "dob", "timestamp", "datetime", "datum", "fecha"}


def _empty(cells: Candidate) -> Verdict | None:
    return None if len(cells.ordered) or cells.strays else Verdict(reason=EMPTY)


def _numbers(cells: Candidate) -> Verdict | None:
    """Plain numbers, or with words only for what was not measured."""
    if cells.strays:
        return None
    # A spreadsheet counts days from 1900.
    if not cells.keep and cells.ordered[0] > 10_000 and _DATE_WORDS & set(words(cells.name)):
        return Verdict(reason=DATES)
    return type_numbers(cells)


def _dates(cells: Candidate) -> Verdict | None:
    return Verdict(reason=DATES) if _share_of_dates(cells.parsed) > 0.8 else None


def _compound(cells: Candidate) -> Verdict | None:
    if cells.strays <= len(cells.ordered) or cells.variable.codes:
        return None
    for compound in COMPOUNDS.values():
        if not (parts := compound.find(cells.name, cells.parsed)):
            continue
        verdicts = []
        for part in parts:
            parsed = replace(part_of(cells.parsed, part), unit=compound.unit)
            own = replace(cells, parsed=parsed, part=part)
            if compound.categories:
                verdicts.append(own.encoded(own.column("binary", compound.categories)))
            else:
                verdicts.append(type_numbers(own, may_be_codes=False))
        message = (
            f"{quoted(cells.name)} holds {compound.meaning}, read as {len(parts)} columns that "
            "count as one feature."
        )
        findings = [Finding("compound", message, column=cells.name, shareable=True)]
        findings += dict.fromkeys(finding for own in verdicts for finding in own.findings)
        return Verdict([typed for own in verdicts for typed in own.typed], findings)
    return None


def _notations(cells: Candidate) -> Verdict | None:
    """Numbers among which are limits, ranges, other units, or a few stray texts."""
    given = cells.parsed
    assert given.words is not None
    if len(given.words.keys) > _SAMPLED_WORDS and not re.search(
        r"\d", "".join(given.words.keys[:: len(given.words.keys) // _SAMPLED_WORDS])
    ):
        return None
    scale = _scale(cells)
    parsed, notations = read_notations(given, scale)
    own = replace(cells, parsed=replace(parsed, unit=scale.unit if notations else given.unit))
    if own.strays >= len(own.ordered) or not (cells.keep or _are_few(own.strays, len(own.ordered))):
        return None
    if notations and (bands := _bands(cells, parsed.numbers)):
        return bands
    if cells.variable.codes:
        return None
    verdict = type_numbers(own, may_be_codes=not notations)
    findings = [
        Finding(
            "notation",
            f"{quoted(cells.name)} has {notation.meaning}: "
            f"{cells.table.quote(cells.position, which, most=3)}.",
            column=cells.name,
        )
        for notation, which in notations.items()
    ]
    return replace(verdict, findings=[*findings, *verdict.findings])


def _scale(cells: Candidate) -> Scale:
    assert cells.parsed.words is not None
    unit = cells.variable.unit or cells.parsed.unit or header_unit(cells.name)
    is_metric = len(cells.ordered) > cells.strays
    if not is_metric and is_in_feet(cells.parsed.words):
        unit = FEET_AND_INCHES
    spread = spread_of(cells.ordered) if len(cells.ordered) else None
    return Scale(unit, spread, cells.table.decimal, molar_mass(cells.name))


def _bands(cells: Candidate, numbers: Floats) -> Verdict | None:
    """Bands that stay labels: "<30" and ">30", which would be one number, and value labels."""
    labels = cells.labels
    are_coded = bool(cells.variable.codes)
    if not are_coded and (
        len(labels.keys) > _MOST_AMONG_NUMBERS or len(cells.ordered) > cells.strays
    ):
        return None
    first_rows = [int(np.argmax(labels.codes == code)) for code in range(len(labels.keys))]
    ranks = {
        code: (float(numbers[row]), not re.match("[<≤]|less|under|below|up", labels.keys[code]))
        for code, row in enumerate(first_rows)
        if not np.isnan(numbers[row])
    }
    if not are_coded and len({number for number, _ in ranks.values()}) == len(set(ranks.values())):
        return None
    order = sorted(ranks, key=ranks.__getitem__)
    return ordered_column(cells, tuple(labels.spellings[code] for code in order))


def _words(cells: Candidate) -> Verdict:
    """What is left: recurring labels, or else text that makes no feature."""
    partly = len(cells.ordered) >= cells.strays / 4
    verdict = as_categories(cells, _MOST_AMONG_NUMBERS if partly else _MOST_CATEGORIES)
    if not partly:
        return verdict or Verdict(reason=FREE_TEXT)
    finding = _partly_numeric(cells, usable=verdict is not None)
    verdict = verdict or Verdict(reason=PARTLY_NUMERIC)
    return replace(verdict, findings=[finding, *verdict.findings])


# Each gives None for cells that are not of its kind. From `_dates` on, some cells are words.
KINDS: tuple[Callable[[Candidate], Verdict | None], ...] = (
    *(_empty, as_declared, as_yes_no, as_ordered, _numbers),
    *(_dates, _compound, _notations),
)


def infer_columns(cells: Candidate) -> Verdict:
    """Type a column as the first kind that its cells are."""
    for kind in KINDS:
        if verdict := kind(cells):
            return verdict
    return _words(cells)


def infer_kind(
    table: Table,
    position: int,
    parsed: Parsed,
    *,
    missing_codes: tuple[str, ...] = (),
    categorical: bool = False,
) -> tuple[Typed | str, list[Finding]]:
    """Type a column as one feature, or give the reason why it can be none."""
    verdict = infer_columns(Candidate(table, position, parsed, missing_codes, categorical))
    return verdict.typed[0] if verdict.typed else verdict.reason, list(verdict.findings)


def _are_few(strays: int, others: int) -> bool:
    return strays <= max(0.05 * (strays + others), min(3, others / 4))


def _share_of_dates(parsed: Parsed) -> float:
    assert parsed.words is not None
    dates = parsed.words.mapped([bool(_DATE.fullmatch(key)) for key in parsed.words.keys])
    return float(np.nansum(dates) / (parsed.strays | ~np.isnan(parsed.numbers)).sum())


def _partly_numeric(cells: Candidate, usable: bool) -> Finding:
    name = quoted(cells.name)
    message = (
        f"{name} is only partly numeric: {cells.table.quote(cells.position, cells.parsed.strays)}."
    )
    if _share_of_dates(cells.parsed) > 0:
        message += " The spreadsheet seems to have made dates of some."
    if usable:
        message += " It is read as a category. For a measurement, type one number in each cell."
    else:
        message += (
            f" It is left out. Type one number in each cell, or pass --keep {name} to read these "
            f"cells as empty, or --categorical {name}."
        )
    return Finding("partly_numeric", message, column=cells.name)
