"""The table of ways to write one measurement other than as a plain number."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from pcos_automl.data.infer.parsing import Labels, Parsed
from pcos_automl.data.read.numbers import AmbiguousNumberError, parse_numbers
from pcos_automl.data.spelling import fold
from pcos_automl.data.spread import Spread
from pcos_automl.data.units import FEET_AND_INCHES, conversion
from pcos_automl.measures.arrays import Floats, Mask

_NUMBER = r"\d+(?:[.,]\d+)*|[.,]\d+"
_UNIT = r"(?: ?(?P<unit>(?:[^\W\d_]|[%°])[\w/%°^]*))"
_BELOW = r"<=?|=<|≤|less than|under|below|up to"
_ABOVE = r">=?|=>|≥|more than|greater than|over|above|at least"
_OR_BEYOND = r"\+|or (?:more|less|older|younger)|and (?:over|above|under|below)"
_FOOT, _INCH = r"['\u2019\u2032]|ft\.?|feet|foot", r"['\u2019\u2032]{2}|[\"\u201d]|in(?:ch(?:es)?)?"
_FEET = re.compile(rf"(?P<a>[1-7]) ?(?:{_FOOT})[ -]*(?:(?P<b>\d\d?(?:\.\d+)?) ?(?:{_INCH})?)?")
# Among heights in feet and inches, a plain number this large is centimetres, and this small feet.
_FEWEST_CENTIMETRES, _MOST_FEET = 100, 7


@dataclass(frozen=True)
class Scale:
    """What a column's numbers are: their unit and spread, and the file's decimal mark."""

    unit: str = ""
    spread: Spread | None = None
    decimal: str | None = None
    molar_mass: float | None = None

    def number(self, text: str) -> float:
        """A number that is part of a cell."""
        if text.isdecimal():
            return float(text)
        try:
            return float(parse_numbers(pa.array([text]), self.decimal)[0])
        except AmbiguousNumberError:
            return math.nan

    def converted(self, number: float, unit: str | None) -> float:
        """A number that was typed with this unit, in the column's; NaN if they are unrelated."""
        if unit == "%" and self.unit in ("", "%"):
            return number / 100 if self._holds_fractions(number) else number
        if unit is None or unit == fold(self.unit):
            return number
        return number * (conversion(unit, self.unit, self.molar_mass) or math.nan)

    def _holds_fractions(self, percentage: float) -> bool:
        """A spreadsheet stores 48% as 0.48, so a table that came out of one may hold either."""
        if self.spread is None or self.spread.maximum > 2:
            return False
        is_nearer = percentage > 10 * self.spread.median
        return is_nearer or (self.spread.maximum <= 1 and self.unit != "%")


@dataclass(frozen=True)
class Notation:
    """`heading` names such cells in a row's note, and `meaning` says how they are read."""

    heading: str
    meaning: str
    pattern: re.Pattern[str]
    read: Callable[[re.Match[str], Scale], float]


def _single(cell: re.Match[str], scale: Scale) -> float:
    return scale.converted(scale.number(cell["a"]), cell["unit"])


def _midpoint(cell: re.Match[str], scale: Scale) -> float:
    low, high = scale.number(cell["a"]), scale.number(cell["b"])
    # Neither a date such as 03-12 nor a file number such as 17-2045 is a range.
    is_range = low < high <= 3 * low + 50 and not re.match(r"0\d", cell["a"])
    return scale.converted((low + high) / 2, cell["unit"]) if is_range else math.nan


def _inches(cell: re.Match[str], scale: Scale) -> float:
    inches = float(cell["b"] or 0)
    return scale.converted(12 * float(cell["a"]) + inches, "in") if inches < 12 else math.nan


_LIMIT = ("at its limit", "limits, each read as the value")
NOTATIONS = (
    Notation(
        *_LIMIT, re.compile(rf"(?:{_BELOW}|{_ABOVE}) ?(?P<a>-?(?:{_NUMBER})){_UNIT}?"), _single
    ),
    Notation(*_LIMIT, re.compile(rf"(?P<a>{_NUMBER}) ?(?:{_OR_BEYOND}){_UNIT}?"), _single),
    Notation(
        "midpoint",
        "ranges, each read as its midpoint",
        re.compile(rf"(?P<a>{_NUMBER}) ?(?:-|~|to) ?(?P<b>{_NUMBER}){_UNIT}?"),
        _midpoint,
    ),
    Notation("converted", "feet and inches, each read as one length", _FEET, _inches),
    Notation(
        "converted",
        "numbers with a unit, each read in the column's",
        re.compile(rf"(?P<a>-?(?:{_NUMBER})){_UNIT}"),
        _single,
    ),
)


def is_in_feet(words: Labels) -> bool:
    """Whether most of a column's words are heights such as 5'4"."""
    in_feet = np.array([bool(_FEET.fullmatch(key)) for key in words.keys[:200]])
    return bool(words.counts[:200][in_feet].sum() > words.counts.sum() / 2)


def read_notations(parsed: Parsed, scale: Scale) -> tuple[Parsed, dict[Notation, Mask]]:
    """The column with a number for each word that stands for one, and each notation's cells."""
    if scale.unit == FEET_AND_INCHES:
        parsed = replace(parsed, numbers=_plain_heights(parsed.numbers))
    words = parsed.words
    if words is None:
        return parsed, {}
    readings = [_read(key, scale) for key in words.keys]
    numbers = words.mapped([number for _, number in readings])
    read = ~np.isnan(numbers)
    used = [own for own in NOTATIONS if any(notation is own for notation, _ in readings)]
    cells = {own: words.mapped([notation is own for notation, _ in readings]) == 1 for own in used}
    numbers = np.where(read, numbers, parsed.numbers)
    return Parsed(numbers, words.without(read), parsed.unit), cells


def _read(key: str, scale: Scale) -> tuple[Notation | None, float]:
    for notation in NOTATIONS:
        if (cell := notation.pattern.fullmatch(key)) and not math.isnan(
            number := notation.read(cell, scale)
        ):
            return notation, number
    return None, math.nan


def _plain_heights(numbers: Floats) -> Floats:
    """Inches from plain numbers. 5.4 is left, since it may be 5'4" or 5.4 feet, and so is wild."""
    whole_feet = (numbers <= _MOST_FEET) & (numbers == np.round(numbers))
    centimetres = (numbers >= _FEWEST_CENTIMETRES) & (numbers < 3 * _FEWEST_CENTIMETRES)
    return np.where(whole_feet, numbers * 12, np.where(centimetres, numbers / 2.54, numbers))
