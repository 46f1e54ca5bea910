"""Numbers as people and spreadsheets write them."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcos_automl.data.read.cells import Cells
from pcos_automl.data.spelling import fold
from pcos_automl.measures.arrays import Floats, Mask

_PLAIN = r"^[+-]?(\d+([.,]\d+)?|[.,]\d+)([eE][+-]?\d+)?$"
# Either a number with three decimals, or a whole one with a thousands mark.
_TWO_WAYS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_SHOWS_MARK = {
    "point": r"^[+-]?(\d*\.\d+|\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,}))$",
    "comma": r"^[+-]?(\d*,\d+|\d{1,3}((\.\d{3})+,\d+|(\.\d{3}){2,}))$",
}
_WITH_UNIT = re.compile(r"(.*\d) ?((?:[^\W\d_]|[%°])[\w/%°^]*)")
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", lambda found: "-" + (found[1] or found[2])),
        (r"^[+-]?\d{1,3}([ '\u2019]\d{3})+([.,]\d+)?$", lambda found: re.sub(_GAPS, "", found[0])),
        # Commas may also group in twos, as in India: 1,50,000.
        (
            r"^[+-]?\d{1,3}((,\d{2,3})*,\d{3}\.\d+|(,\d{2,3})+,\d{3})$",
            lambda found: found[0].replace(",", "") + "e0",
        ),
        (
            r"^[+-]?\d{1,3}((\.\d{3})+,\d+|(\.\d{3}){2,})$",
            lambda found: found[0].replace(".", "") + "e0",
        ),
        (r"^([+-]?\d+)\.$", lambda found: found[1]),
        (r"^([+-]?)(inf|infinity|∞)$", lambda found: found[1] + "1e999"),
    )
]
_GAPS = "[ '\u2019]"


class AmbiguousNumberError(Exception):
    """Nothing shows whether the marked texts have decimals or thousands."""

    def __init__(self, which: Mask) -> None:
        self.which = which


def _matches(strings: Cells, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(strings, pattern).fill_null(False), dtype=bool)


def is_number(strings: Cells) -> Mask:
    """Which of the Arrow strings are plainly numbers."""
    return _matches(pc.utf8_trim_whitespace(strings), _PLAIN)


def decimal_mark(strings: Cells) -> str | None:
    """The decimal mark that most of the strings show, "point" or "comma", if they show one."""
    strings = pc.utf8_trim_whitespace(strings)
    clear = ~_matches(strings, _TWO_WAYS)
    point, comma = ((_matches(strings, shows) & clear).sum() for shows in _SHOWS_MARK.values())
    return None if point == comma else "point" if point > comma else "comma"


def common_unit(strings: Iterable[str], count: int) -> str:
    """The unit that is typed after most of `count` values, if there is one."""
    found = (_WITH_UNIT.fullmatch(fold(text)) for text in strings)
    units = Counter(match[2] for match in found if match and re.fullmatch(r"[-\d.,' ]+", match[1]))
    return next((unit for unit, times in units.most_common(1) if times > max(count / 2, 4)), "")


def _respell(text: str, unit: str) -> str:
    text = fold(text).strip("\"' ")
    if unit:
        text = text.removesuffix(unit).rstrip()
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    return text


def parse_numbers(strings: Cells, decimal: str | None, unit: str = "") -> Floats:
    """The number in each of a column's distinct strings, or NaN.

    "1,234" is read by the decimal mark that the other strings show, or else by `decimal`.
    """
    strings = pc.utf8_trim_whitespace(strings)
    shown = decimal_mark(strings)
    odd = ~_matches(strings, _PLAIN) & _matches(strings, r"(?i)^\PL*(\p{Nd}|inf|∞)")
    if odd.any():
        respelled = [_respell(text, unit) for text in strings.filter(odd).to_pylist()]
        strings = pc.replace_with_mask(strings, odd, pa.array(respelled, pa.string()))
        shown = shown or decimal_mark(strings)
    plain = _matches(strings, _PLAIN)
    numbers = np.full(len(strings), np.nan)
    numbers[plain] = pc.replace_substring(strings.filter(plain), ",", ".").cast(pa.float64())

    two_ways = _matches(strings, _TWO_WAYS)
    if two_ways.any():
        with_comma = two_ways & _matches(strings, ",")
        mark = shown or decimal
        # 1.250 is a plain decimal, unless it stands among values such as 950.
        if mark is None and (with_comma.any() or _matches(strings, r"^\d{3}$").any()):
            raise AmbiguousNumberError(two_ways)
        thousands = two_ways & ~with_comma if mark == "comma" else with_comma
        numbers[thousands] = np.round(numbers[thousands] * 1000)
        # Among small decimals, a lone "1,234" is more likely a slip of the mark; nobody can tell.
        others = numbers[plain & ~thousands]
        if shown and len(others) > 10 * thousands.sum() and (np.abs(others) < 100).all():
            numbers[thousands] = np.nan
    return numbers
