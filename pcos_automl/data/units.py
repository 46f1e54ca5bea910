"""The unit that a header or a cell states, and the factor from one unit to another."""

import re
from functools import lru_cache

from pcos_automl.data.spelling import fold, tidy

# The unit of a column that was typed as 5'4", and is held in inches.
FEET_AND_INCHES = "ft/in"

_PREFIXES = {"": 1, "k": 1e3, "d": 0.1, "c": 0.01, "m": 1e-3, "μ": 1e-6, "n": 1e-9, "p": 1e-12}
_PREFIXES |= {"u": 1e-6, "mc": 1e-6, "micro": 1e-6}
_PREFIX = "|".join(_PREFIXES)
# "g" is tried before "gm", so that "ngml" is ng/mL.
_CONCENTRATION = re.compile(rf"({_PREFIX})(g|gm|mol|i?u|eq)(?:/|per|_| )?(d|m|)l")
_AMOUNTS = {"g": "mass", "gm": "mass", "mol": "moles", "iu": "activity", "u": "activity"}
# For each quantity: the spellings of a unit, and its size in the quantity's base unit.
_SIZES: dict[str, dict[str, float]] = {
    "length": {
        "m metres meters": 1,
        "cm cms": 0.01,
        "mm": 0.001,
        f"in inch inches {FEET_AND_INCHES}": 0.0254,
        "ft feet": 0.3048,
    },
    "weight": {"kg kgs": 1, "g gm grams": 1e-3, "mg": 1e-6, "lb lbs pounds": 0.45359237},
    "time": {
        "years year yrs yr": 365.25,
        "months month": 365.25 / 12,
        "weeks week wks": 7,
        "days day": 1,
        "hours hrs": 1 / 24,
        "minutes mins": 1 / 1440,
    },
    "pressure": {"mmhg": 1, "kpa": 7.50062},
    "volume": {"ml cm3 cc": 1, "litres liters": 1000},
    "rate": {"bpm /min beats/min breaths/min": 1},
    "body mass index": {"kg/m2 kg/m^2": 1},
    "percentage": {"% percent": 1},
    "mole fraction": {"mmol/mol": 1},
    "Celsius": {"°c celsius": 1},
    "Fahrenheit": {"°f fahrenheit": 1},
    "cells per volume": {"10^9/l x10^9/l 10^3/μl 10^3/ul": 1000, "/μl /ul /mm3": 1},
    "mass per litre": {"g% gm%": 10, "mg%": 0.01},
}
_UNITS = {
    spelling: (quantity, size)
    for quantity, sizes in _SIZES.items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_BRACKETED = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]+?)\s*[)\]]\W*$")
_LAST_WORDS = re.compile(r"[\s_,.]+(?:in[\s_])?(?=\S)")
# Without brackets these end other names: "follicles_L", "sex_m", "check_in".
_NEEDS_BRACKETS = {"m", "g", "in", "day", "week", "month", "year", "cc", "ul"}


def _measure(unit: str) -> tuple[str, float] | None:
    key = fold(unit).rstrip(".")
    if known := _UNITS.get(key.replace(" ", "")):
        return known
    if found := _CONCENTRATION.fullmatch(re.sub(r" ?/ ?", "/", key)):
        amount = _AMOUNTS.get(found[2], found[2])
        return f"{amount} per litre", _PREFIXES[found[1]] / _PREFIXES[found[3]]
    return None


def is_unit(text: str) -> bool:
    """Whether a text is a unit of measurement that is known here."""
    return _measure(text) is not None


@lru_cache(maxsize=2**17)
def split_unit(header: str) -> tuple[str, str]:
    """A header's name and its unit, as in "AMH (ng/mL)" or "weight_kg". The unit may be ""."""
    header = tidy(header)
    if (found := _BRACKETED.search(header)) and is_unit(found[1]):
        return header[: found.start()].strip(), found[1]
    for gap in _LAST_WORDS.finditer(header):
        unit = header[gap.end() :]
        if gap.start() and fold(unit) not in _NEEDS_BRACKETS and is_unit(unit):
            return header[: gap.start()], unit
    return header, ""


def conversion(given: str, wanted: str, molar_mass: float | None = None) -> float | None:
    """What a value in the `given` unit is multiplied by; None where no factor is known."""
    source, target = _measure(given), _measure(wanted)
    if source is None or target is None:
        return None
    factors = {(source[0], source[0]): 1.0}
    if molar_mass:
        factors["moles per litre", "mass per litre"] = molar_mass
        factors["mass per litre", "moles per litre"] = 1 / molar_mass
    factor = factors.get((source[0], target[0]))
    # Rounded, so that two spellings of one unit give exactly 1.
    return None if factor is None else float(f"{factor * source[1] / target[1]:.12g}")
