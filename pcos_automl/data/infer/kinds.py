"""What kind of column some cells make."""

import re
from dataclasses import dataclass

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.encoding import LARGEST, encode_cells
from pcos_automl.data.infer.labels import NO, NO_NUMBER, YES, answer
from pcos_automl.data.infer.parsing import Labels, Parsed
from pcos_automl.data.read.cells import number_text
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Column
from pcos_automl.data.spelling import words
from pcos_automl.data.spread import Spread
from pcos_automl.data.wording import counted, quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Mask

DATES, FREE_TEXT, PARTLY_NUMERIC, EMPTY = "dates", "free text", "only partly numeric", "empty"
MOST_CATEGORIES = 50
_MOST_DECLARED_CATEGORIES = 1000
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|\d{{1,2}}[-/ ]?{_MONTH}([-/, ]*\d{{2,4}})?"
    rf"|{_MONTH}[-/ ]\d{{1,4}}(,? \d{{4}})?|(19|20)\d\d[-/]\d\d|\d\d?/(19|20)\d\d"
    r"|\d\d?:\d\d(:\d\d)?)(,?[ t].*)?"
)
_DATE_WORDS = {"date", "dob", "timestamp", "datetime", "datum", "fecha"}


@dataclass(frozen=True, eq=False)
class Typed:
    """A column that could be a feature, and its cells as numbers."""

    column: Column
    values: Floats


def spread_of(ordered: Floats) -> Spread:
    """The spread of sorted values."""
    last = len(ordered) - 1
    return Spread(*ordered[[0, last // 20, last // 2, last - last // 20, last]].tolist())


def sorted_numbers(numbers: Floats) -> Floats:
    """The finite numbers, in order."""
    return np.sort(numbers[np.abs(numbers) < LARGEST])


def infer_kind(
    table: Table,
    position: int,
    parsed: Parsed,
    *,
    missing_codes: tuple[str, ...] = (),
    categorical: bool = False,
    keep: bool = False,
) -> tuple[Typed | str, list[Finding]]:
    """Type a column, or give the reason why it can be no feature."""
    name = table.names[position]
    ordered = sorted_numbers(parsed.numbers)
    strays = int(parsed.strays.sum()) if parsed.words else 0
    findings = []
    categories: tuple[str, ...] | None = None
    if not len(ordered) and not strays:
        return EMPTY, []
    if categorical:
        categories = _declared_categories(name, parsed)
    elif answers := _yes_no(parsed):
        categories = answers
    elif strays < len(ordered) and (keep or _are_few(strays, len(ordered))):
        if not keep and ordered[0] > 10_000 and _DATE_WORDS.intersection(words(name)):
            return DATES, []
        categories = _two_codes(ordered)
    elif _share_of_dates(parsed) > 0.8:
        return DATES, []
    else:
        labels = parsed.labels()
        partly = len(ordered) >= strays / 4
        usable = keep or _are_categories(labels, 10 if partly else MOST_CATEGORIES)
        if partly:
            findings.append(_partly_numeric(table, position, parsed, usable))
        if not usable:
            return PARTLY_NUMERIC if partly else FREE_TEXT, findings
        categories = _declared_categories(name, parsed)

    if categories is None:
        column = Column(name, "numeric", (), missing_codes, parsed.unit, spread_of(ordered))
    else:
        binary = len(categories) == 2 and not categorical
        column = Column(
            name, "binary" if binary else "category", categories, missing_codes, parsed.unit
        )
    values, unread = encode_cells(parsed, column)
    if unread.any():
        findings += _unread(table, position, parsed, unread)
    return Typed(column, values), findings


def _are_few(strays: int, others: int) -> bool:
    return strays <= max(0.05 * (strays + others), min(3, others / 4))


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


def _yes_no(parsed: Parsed) -> tuple[str, ...] | None:
    """The usual spellings of no and yes, if nearly all the labels are one or the other."""
    if parsed.words is None or not {YES, NO} & set(map(answer, set(parsed.words.keys) - {"-"})):
        return None
    labels = parsed.labels()
    counts = labels.counts
    spellings = {}
    answered = strays = 0
    for code in np.argsort(counts, kind="stable"):
        key = labels.keys[code]
        if answer(key) in (YES, NO) and (key != "-" or "+" in labels.keys):
            spellings[answer(key)] = labels.spellings[code]
            answered += counts[code]
        elif key not in NO_NUMBER:
            strays += counts[code]
    # A third answer that many gave, such as "sometimes", makes a category.
    if strays > min(3, answered / 10) + answered / 100 or (
        spellings.keys() <= {YES} and "none" in labels.keys
    ):
        return None
    return spellings.get(NO, "No"), spellings.get(YES, "Yes")


def _share_of_dates(parsed: Parsed) -> float:
    assert parsed.words is not None
    dates = parsed.words.mapped([bool(_DATE.fullmatch(key)) for key in parsed.words.keys])
    return float(np.nansum(dates) / (parsed.strays | ~np.isnan(parsed.numbers)).sum())


def _are_categories(labels: Labels, most: int) -> bool:
    counts = labels.counts
    # Comments are mostly said once; categories recur.
    if len(counts) > most:
        return False
    once = [len(key) for key, count in zip(labels.keys, counts, strict=True) if count == 1]
    return max(once, default=0) <= 100 and (len(counts) <= 4 or len(once) <= counts.sum() / 5)


def _declared_categories(name: str, parsed: Parsed) -> tuple[str, ...]:
    labels = parsed.labels()
    if len(labels.keys) > _MOST_DECLARED_CATEGORIES:
        raise DataError(
            f"{quoted(name)} has {len(labels.keys):,} different values, and a category may have "
            f"{_MOST_DECLARED_CATEGORIES:,}. Merge them into fewer, or --drop the column."
        )
    pairs = zip(labels.keys, labels.spellings, strict=True)
    return tuple(spelling for key, spelling in pairs if key != "-" or "+" in labels.keys)


def _partly_numeric(table: Table, position: int, parsed: Parsed, usable: bool) -> Finding:
    name = quoted(table.names[position])
    cause = " The spreadsheet seems to have made dates of some." * (_share_of_dates(parsed) > 0)
    remedy = (
        "It is read as a category. For a measurement, type one number in each cell."
        if usable
        else f"It is left out. Type one number in each cell, or pass --keep {name} to read these "
        f"cells as empty, or --categorical {name}."
    )
    return Finding(
        "partly_numeric",
        f"{name} is only partly numeric: {table.quote(position, parsed.strays)}.{cause} {remedy}",
    )


def _unread(table: Table, position: int, parsed: Parsed, unread: Mask) -> list[Finding]:
    infinite = np.abs(parsed.numbers) >= LARGEST
    faults = (("infinite", "infinite value", infinite), ("stray_text", "stray text", ~infinite))
    return [
        Finding(
            kind,
            f"{quoted(table.names[position])} has {counted(int(cells.sum()), noun)}, read as "
            f"missing: {table.quote(position, cells)}.",
        )
        for kind, noun, which in faults
        if (cells := unread & which).any()
    ]
